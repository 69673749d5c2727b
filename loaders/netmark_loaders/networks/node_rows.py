"""Formats in which a line lists all neighbors of one node: SIF and adjacency matrices."""

import math
import re
from collections.abc import Iterator
from copy import replace

import pandas as pd

from netmark_loaders.identifiers.gene_table import GeneTable
from netmark_loaders.io.cells import (
    NumberParser,
    clean_cell,
    is_majority_match,
    is_missing,
    is_number,
    is_total_label,
)
from netmark_loaders.io.delimited import TablePreview
from netmark_loaders.io.formats import find_columns
from netmark_loaders.networks.edge_lists import END_COLUMN
from netmark_loaders.networks.formats import EDGE_ATTRIBUTES

_SIF_RELATION = re.compile(
    r"pp|pd|ppi|pr|rc|cr|gl|pm|mp|gi|(interacts|binds|in-complex|controls|activat|inhibit).*",
    re.IGNORECASE,
)


def is_sif(preview: TablePreview) -> bool:
    """Return whether the lines are `source relation target...`."""
    rows = [cells for _, cells in preview.head if len(cells) > 2 and cells[2]]
    if rows and re.search(r"\.sif(\.|$)", preview.file.name, re.IGNORECASE):
        return True
    if find_columns(preview.head[0].cells, {"type": EDGE_ATTRIBUTES["type"]}):
        return False
    has_scores = is_majority_match(is_number, (cells[-1] for cells in rows if len(cells) > 3))
    has_numeric_ids = is_majority_match(is_number, (cells[0] for cells in rows))
    has_relations = is_majority_match(_SIF_RELATION.fullmatch, (cells[1] for cells in rows))
    return has_relations and (has_numeric_ids or not has_scores)


def read_sif(preview: TablePreview, genes: GeneTable) -> pd.DataFrame:
    """Return the columns a, type and b, with a row for each target of each line."""
    frame = pd.DataFrame(_iter_sif_edges(preview), columns=["a", "type", "b"])
    first_ends = frame[["a", "b"]].head(1).to_numpy().ravel().tolist()
    is_header = preview.header_row or (
        preview.header_row is None
        and all(map(END_COLUMN.fullmatch, first_ends))
        and not frame.iloc[1:].isin(first_ends).any(axis=None)
        and not genes.lookup_ids(first_ends)
    )
    return frame.iloc[1:] if is_header else frame


def _iter_sif_edges(preview: TablePreview) -> Iterator[tuple[str, str, str]]:
    for line_number, cells in preview.iter_rows():
        source, *fields = list(filter(None, map(clean_cell, cells))) or ["#"]
        if source.startswith("#") or not fields:
            continue
        relation, *targets = fields
        if not targets or re.search(r"[][=]", source + targets[-1]):
            raise preview.file.create_error(
                f"line {line_number} is not `source relation target`, as SIF requires. Check that "
                "it is a network, or give `format='edges'`."
            )
        for target in targets:
            if not is_missing(target):
                yield source, relation, target


def find_adjacency_axes(preview: TablePreview) -> tuple[int, int] | None:
    """Locate a row and a column that list the same ids, around a block of numbers.

    Returns:
        The index of that row in the head and the index of that column, or None.
    """
    for row_index, (_, header) in enumerate(preview.head[:5]):
        body = replace(preview, head=preview.head[row_index + 1 :])
        if len(header) < 2 or len(body.head) < 2 or len(body.head[0].cells) < 3:
            continue
        if is_majority_match(is_number, header) and header[0]:
            continue
        if not is_majority_match(is_number, body.head[0].cells):
            continue
        names = set(map(str.casefold, header))
        for column_index in range(body.width):
            ids = [cell.casefold() for cell in body.get_column(column_index) if cell]
            if len(set(ids)) == len(ids) > 1 and is_majority_match(names.__contains__, ids):
                return row_index, column_index
    return None


def read_adjacency_matrix(preview: TablePreview) -> pd.DataFrame:
    """Return the columns a and b for the nonzero cells, and score unless all of them are 1."""
    header_index, id_index = find_adjacency_axes(preview) or (0, 0)
    header = preview.head[header_index].cells
    preview = preview.set_header(header, header_index + 1, allow_row_names=id_index == 0)
    value_indices = [
        index
        for index, name in enumerate(preview.header)
        if index != id_index
        and not is_total_label(name)
        and any(map(is_number, preview.get_column(index)))
    ]
    parser = NumberParser([*cells for _, cells in preview.head], preview.separator)
    edges = []
    for line_number, cells in preview.iter_rows():
        if len(cells) == 1 or is_total_label(cells[id_index]):
            continue
        if len(cells) < preview.width:
            raise preview.file.create_error(
                f"line {line_number} has {len(cells)} cells and the header has {preview.width}. "
                "Correct that line."
            )
        source = clean_cell(cells[id_index])
        for index in (index for index in value_indices if cells[index] not in ("0", "0.0")):
            try:
                score = parser.parse_cell(cells[index])
            except ValueError as error:
                raise preview.file.create_error(f"at line {line_number}, {error}.") from error
            if score != 0 and not math.isnan(score):
                edges.append((source, preview.header[index], repr(score)))
    frame = pd.DataFrame(edges, columns=["a", "b", "score"])
    return frame.drop(columns="score") if (frame["score"] == "1.0").all() else frame
