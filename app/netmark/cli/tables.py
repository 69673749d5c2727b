"""Results as TSV on standard output."""

import json
import sys
from collections.abc import Mapping

import pandas as pd

from netmark import results
from netmark.cli.terminal import escape_control_characters
from netmark.messages import to_cli_syntax
from netmark.report.tables import format_table


def print_tsv(result: object) -> None:
    """Print the `table` of a result, or the rows of a query. Notes go to standard error."""
    if isinstance(result, results.Result):
        table = result.table
        for note in filter(None, [result.get("verdict"), *getattr(result, "notes", ())]):
            print(escape_control_characters(to_cli_syntax(str(note))), file=sys.stderr)
    else:
        table = pd.DataFrame(result, dtype=object)
    if len(table.columns):
        sys.stdout.write(format_table(table.astype(object).map(_format_cell)).decode())


def _format_cell(value: object) -> object:
    """A missing value becomes empty text, as NaN would turn a column of integers into floats."""
    items = value if isinstance(value, list) else ()
    if isinstance(value, Mapping) or any(isinstance(item, Mapping | list) for item in items):
        return json.dumps(value, ensure_ascii=False)
    return "" if not isinstance(value, list) and pd.isna(value) else value
