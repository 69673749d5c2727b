"""Tab-separated exports, in which users' text stays text."""

import re
from collections.abc import Sequence

import pandas as pd

from netmark.results import Subnetwork

LEADING_COLUMNS = ("rank", "target", "direction", "class_rank", "size", "score")
LIST_COLUMNS = ("symbols", "genes")
EFFECT_KEYS = frozendict(effect="effects", statistic="statistics", p="p_values", q="q_values")
MEMBER_COLUMNS = ("rank", "target", "gene", "symbol", "role", *EFFECT_KEYS, "weight")


def format_subnetworks(subnetworks: Sequence[Subnetwork]) -> bytes:
    columns = None if subnetworks else list(Subnetwork.__annotations__)
    table = pd.DataFrame(subnetworks, columns=columns).drop(
        columns=["weights", *EFFECT_KEYS.values()]
    )
    other_columns = table.columns.drop([*LEADING_COLUMNS, *LIST_COLUMNS])
    return format_table(table[[*LEADING_COLUMNS, *other_columns, *LIST_COLUMNS]])


def format_members(subnetworks: Sequence[Subnetwork]) -> bytes:
    """`target` is the class of the effect, and `weight` the linear term of the activity."""
    rows = [
        {
            "rank": subnetwork["rank"],
            "target": subnetwork.get("effect_class"),
            "gene": subnetwork["genes"][index],
            "symbol": subnetwork["symbols"][index],
            "role": "member" if index else "seed",
            **effects,
            "weight": subnetwork["weights"][index][1],
        }
        for subnetwork in subnetworks
        for index, effects in enumerate(list_member_effects(subnetwork))
    ]
    return format_table(pd.DataFrame(rows, columns=MEMBER_COLUMNS))


def list_member_effects(subnetwork: Subnetwork) -> list[dict[str, float]]:
    """Return each member's values by the keys of EFFECT_KEYS."""
    columns = (
        subnetwork["effects"],
        subnetwork["statistics"],
        subnetwork["p_values"],
        subnetwork["q_values"],
    )
    return [dict(zip(EFFECT_KEYS, row, strict=True)) for row in zip(*columns, strict=True)]


def format_table(table: pd.DataFrame) -> bytes:
    """Return any table as TSV. A list is joined by commas."""
    return _format_tsv(table.map(_escape_cell).rename(columns=_escape_text))


def format_gmt(run_name: str, subnetworks: Sequence[Subnetwork]) -> bytes:
    lines = []
    for subnetwork in subnetworks:
        target = f"{subnetwork['target'] or 'all classes'} {subnetwork['direction'] or ''}".strip()
        description = f"netmark: {target}, score {subnetwork['score']:.4g}"
        cells = [f"{run_name}_{subnetwork['rank']}", description, *subnetwork["symbols"]]
        lines.append("\t".join(map(_escape_text, cells)) + "\n")
    return "".join(lines).encode()


def format_activities(activities: pd.DataFrame) -> bytes:
    return _format_tsv(activities.rename(index=_escape_text).reset_index())


def replace_control_characters(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _escape_text(text: str) -> str:
    """Prefix an apostrophe to text that a spreadsheet would evaluate as a formula."""
    return re.sub(r'^(?= *[=+\-@"])', "'", replace_control_characters(text))


def _escape_cell(value: object) -> object:
    if isinstance(value, list):
        return ", ".join(str(_escape_cell(item)) for item in value)
    return _escape_text(value) if isinstance(value, str) else value


def _format_tsv(table: pd.DataFrame) -> bytes:
    return str(table.to_csv(sep="\t", index=False, lineterminator="\n")).encode()
