"""Parse the sample annotations in the header of a GEO series matrix."""

import csv
import re
from collections.abc import Iterable

import pandas as pd

from netmark_loaders.io.cells import clean_cell
from netmark_loaders.io.delimited import TablePreview
from netmark_loaders.io.files import InputFile

_KEPT_FIELDS = ("title", "source_name_ch1", "source_name_ch2", "platform_id", "taxid_ch1")
_ACCESSION_LINE = re.compile(r'[\s"]*!Sample_geo_accession(?! = )', re.IGNORECASE)
_SAMPLE_FIELD = re.compile(r'[\s"]*!Sample[_ ]', re.IGNORECASE)
_NEXT_KEY = re.compile(r";\s*(?=[^;:]+:(?:\s|$))")
_REPLICATE_SUFFIX = re.compile(
    r"[\W_]*((biological |technical )?rep(licate)?)?[\W_]*\d+\W*$", re.IGNORECASE
)


def is_series_matrix(preview: TablePreview) -> bool:
    return any(map(_ACCESSION_LINE.match, preview.lines))


def reject_soft_file(file: InputFile) -> None:
    """Raise if `file` is the SOFT record of a series, a sample or a platform."""
    record = re.search(r"^\^(SERIES|SAMPLE|PLATFORM) = (\w+)", file.leading_text, re.MULTILINE)
    if record:
        series = record[2] if record[1] == "SERIES" else "GSE..."
        raise file.create_error(
            f"it is the GEO SOFT file of {record[2]}, not a table of samples. Use the series "
            f"matrix, which `Store.fetch('{series}')` downloads. A family or platform SOFT file "
            "can serve as `platform`."
        )


def parse_series_samples(preview: TablePreview) -> pd.DataFrame:
    """Return each sample's characteristics and `_KEPT_FIELDS`, indexed by accession."""
    header = "".join(preview.lines).partition("!series_matrix_table_begin")[0]
    fields = []
    for line in re.split(r'\n(?=[^\S\n]*"?!)', header):  # a quoted cell may contain a line break
        if _SAMPLE_FIELD.match(line):
            name, *cells = _split_header_line(line, preview)
            fields.append((_SAMPLE_FIELD.sub("", name).lower(), cells))
    accessions = [cell for cell in dict(fields).get("geo_accession", []) if cell]
    if not accessions:
        raise preview.file.create_error("!Sample_geo_accession is empty. Download it again.")
    fields = [(name, cells[: len(accessions)]) for name, cells in fields]
    for name, cells in fields:
        if name.startswith(("characteristics", *_KEPT_FIELDS)) and len(cells) < len(accessions):
            reason = f"!Sample_{name} lacks some samples. Download it again."
            raise preview.file.create_error(reason)
    table = pd.DataFrame({name: cells for name, cells in fields if name in _KEPT_FIELDS})
    if "title" in table:
        groups = table["title"].map(lambda title: _REPLICATE_SUFFIX.sub("", title))
        if 2 <= groups.nunique() <= len(accessions) / 2:
            table["title_group"] = groups
    table = parse_characteristics(fields).combine_first(table)
    return table.reindex(range(len(accessions))).set_axis(accessions)


def parse_characteristics(fields: Iterable[tuple[str, list[str]]]) -> pd.DataFrame:
    """Return a column for each key of the `key: value` cells, whichever field contains it."""
    spellings: dict[str, str] = {}
    columns: dict[str, dict[int, str]] = {}
    for name, cells in fields:
        if not name.startswith("characteristics_ch"):
            continue
        suffix = " (ch2)" if "ch2" in name else ""
        for sample_index, cell in enumerate(cells):
            for entry in filter(None, _NEXT_KEY.split(cell)):
                key, value = entry.split(":", 1) if ":" in entry else ("characteristics", entry)
                key = spellings.setdefault(key.strip().casefold(), key.strip())
                column = columns.setdefault(key + suffix, {})
                values = filter(None, [column.get(sample_index), value.strip()])
                column[sample_index] = "; ".join(values)
    return pd.DataFrame(columns, dtype=object)


def _split_header_line(line: str, preview: TablePreview) -> list[str]:
    """Split at tabs without a CSV parser, because GEO does not escape the quotes in a cell."""
    if "\t" in line:
        return [clean_cell(cell) for cell in line.split("\t")]
    try:
        cells = next(csv.reader([" ".join(line.splitlines())], delimiter=preview.separator))
    except csv.Error as error:
        raise preview.file.create_error(f"{error} in its header. Download it again.") from error
    return [clean_cell(cell) for cell in cells]
