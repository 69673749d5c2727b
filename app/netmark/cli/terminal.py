"""Lines and tables for a terminal. Everything is printed as plain text, never as markup."""

import sys
from collections.abc import Mapping, Sequence

lazy from rich import box
lazy from rich.console import Console
lazy from rich.table import Table
lazy from rich.text import Text

MAX_WRAPPED_ROWS = 50  # wrapping cells to the terminal's width is too slow for more
MAX_COLUMN_WIDTH = 80  # a longer cell shifts only its own row


def escape_control_characters(text: str) -> str:
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def print_line(text: str = "") -> None:
    print(escape_control_characters(text))


def print_heading(text: str) -> None:
    if sys.stdout.isatty():
        Console().print(Text(escape_control_characters(text), "bold"), soft_wrap=True)
    else:
        print_line(text)


def print_table(rows: Sequence[Mapping[str, object]], max_rows: int | None = None) -> None:
    if not rows:
        print_line("No rows.")
        return
    printed_rows = rows[:max_rows]
    examples = {**row for row in printed_rows}
    is_numeric = [type(value) in (int, float) for value in examples.values()]
    cells = [
        list(examples),
        *([format_value(row.get(key)) for key in examples] for row in printed_rows),
    ]
    cells = [list(map(escape_control_characters, row)) for row in cells]
    if sys.stdout.isatty() and len(printed_rows) <= MAX_WRAPPED_ROWS:
        _print_wrapped(cells, is_numeric)
    else:
        _print_aligned(cells, is_numeric)
    if len(printed_rows) < len(rows):
        print_line(f"... and {len(rows) - len(printed_rows):,} more; --json gives all.")


def format_value(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.3g}" if abs(value) < 100 else f"{value:.1f}"
    if isinstance(value, Mapping):
        return ", ".join(f"{key}: {format_value(item)}" for key, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(format_value, value))
    return "" if value is None else str(value)


def _print_wrapped(cells: list[list[str]], is_numeric: list[bool]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for name, is_right_aligned in zip(cells[0], is_numeric, strict=True):
        table.add_column(
            Text(name), justify="right" if is_right_aligned else "left", overflow="fold"
        )
    for row in cells[1:]:
        table.add_row(*map(Text, row))
    Console().print(table)


def _print_aligned(cells: list[list[str]], is_numeric: list[bool]) -> None:
    fields = []
    for column, is_right_aligned in zip(zip(*cells, strict=True), is_numeric, strict=True):
        width = min(max(map(len, column)), MAX_COLUMN_WIDTH)
        fields.append(f"{{:{'>' if is_right_aligned else '<'}{width}}}")
    template = "   ".join(fields)
    print("\n".join(template.format(*row).rstrip() for row in cells))
