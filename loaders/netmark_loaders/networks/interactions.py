"""Stream the rows of a network in any format, and collect those that pass the filters."""

import re
from collections.abc import Iterable, Sequence
from copy import replace
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray
lazy import networkx as nx

from netmark_loaders.errors import InputError
from netmark_loaders.identifiers.gene_table import GeneTable, strip_id_affixes
from netmark_loaders.io.cells import NumberParser, map_categories, normalize_column_name
from netmark_loaders.io.delimited import TablePreview, read_preview
from netmark_loaders.io.files import InputFile
from netmark_loaders.io.formats import (
    FormattedTable,
    TableFormat,
    create_formatted_table,
    detect_format,
    filter_rows,
    has_required_columns,
)
from netmark_loaders.io.load_log import LoadLog
from netmark_loaders.networks.edge_lists import locate_edge_columns
from netmark_loaders.networks.formats import MITAB, PHYSICAL_TYPE_FILTER, PROVIDER_FORMATS, STRING
from netmark_loaders.networks.graphs import convert_graph, detect_graph_format, read_graph
from netmark_loaders.networks.mitab import convert_mitab_chunks
from netmark_loaders.networks.node_rows import (
    find_adjacency_axes,
    is_sif,
    read_adjacency_matrix,
    read_sif,
)
from netmark_loaders.text import format_truncated_list

MAX_ROW_COUNT = 50_000_000

_UNSPLIT_LINE = re.compile(r"[^#\s,;]+[\s,;]+[^\s,;]+([\s,;]+[\d.]+)?")


@dataclass(frozen=True)
class RowOptions:
    """The options of `read_network` that determine which rows and columns are read."""

    id_type: str | None
    format: str | None
    header_row: int | None
    columns: Sequence[str] | None
    channel: str | None
    all_evidence: bool


@dataclass(frozen=True)
class InteractionRows:
    chunks: Iterable[pd.DataFrame]
    """Categorical text with the columns a, b and, optionally, score."""
    id_label: str = ""
    number_parser: NumberParser = field(default_factory=NumberParser)
    score_divisor: int = 1
    is_string: bool = False
    has_inferred_ends: bool = False
    """Whether neither the format nor the user specified the columns of the ends."""


def open_file_rows(file: InputFile, genes: GeneTable, options: RowOptions) -> InteractionRows:
    format_name = options.format or detect_graph_format(file)
    if format_name in ("graphml", "cx2"):
        return open_graph_rows(read_graph(file, format_name), genes, options, file.log)
    preview = read_preview(file, header_row=options.header_row)
    table = _match_provider_format(preview, options)
    if table is None and format_name is None and not options.columns:
        if is_sif(preview):
            format_name = "sif"
        elif find_adjacency_axes(preview):
            format_name = "adjacency"
    if format_name == "sif":
        return _open_frame_rows(read_sif(preview, genes), "SIF", "", options, file.log)
    if format_name == "adjacency":
        frame = read_adjacency_matrix(preview)
        return _open_frame_rows(frame, "an adjacency matrix", "", options, file.log)
    has_inferred_ends = table is None and not options.columns
    table = table or locate_edge_columns(preview, genes, options.columns)
    if options.channel:
        score_index = _find_channel_column(table.preview, options.channel)
        table = replace(table, columns=table.columns | {"score": score_index})
    rows = _open_table_rows(table, genes, options.all_evidence)
    return replace(rows, has_inferred_ends=has_inferred_ends)


def open_graph_rows(
    graph: nx.Graph, genes: GeneTable, options: RowOptions, log: LoadLog
) -> InteractionRows:
    frame, id_label = convert_graph(graph, genes, options.id_type, options.channel)
    return _open_frame_rows(frame, f"a graph (nodes named by {id_label})", id_label, options, log)


def _match_provider_format(preview: TablePreview, options: RowOptions) -> FormattedTable | None:
    file = preview.file
    if options.format is None:
        if preview.comment[:1] == ["string_protein_id"]:
            raise file.create_error(
                "it is STRING's table of names. Load the links file, with this as `aliases`."
            )
        table = detect_format(preview, PROVIDER_FORMATS.values())
    elif table_format := PROVIDER_FORMATS.get(options.format):
        table = detect_format(preview, [table_format]) or _force_format(preview, table_format)
    else:
        return None
    if table is None or not options.columns:
        return table
    if table.format is STRING:
        return None
    raise file.create_error(
        f"it is {table.format.name}, whose columns are fixed. Omit `columns`, or give "
        "`format='edges'`."
    )


def _force_format(preview: TablePreview, table_format: TableFormat) -> FormattedTable:
    """Apply a format with positional columns, although its row pattern does not match."""
    first_cells = preview.head[0].cells
    if not table_format.row_pattern or not has_required_columns(first_cells, table_format):
        raise preview.file.create_error(
            f"it lacks the columns of {table_format.name}; its first row is "
            f"{format_truncated_list(first_cells, 5)}. Check `format` and `header_row`."
        )
    first_row_index = 1 if preview.header_row else 0
    return create_formatted_table(preview.set_header([], first_row_index), table_format)


def _find_channel_column(preview: TablePreview, channel: str) -> int:
    """Find a score column, allowing for STRING's different channel names in different files."""
    names = [normalize_column_name(name) for name in preview.header]
    requested_name = normalize_column_name(channel)
    stem = re.sub(r"^(experiment|cooccur).*", r"\1", requested_name)
    indices = [index for index, name in enumerate(names) if name == requested_name] or [
        index for index, name in enumerate(names) if stem in name and "transferred" not in name
    ]
    if len(indices) != 1:
        raise preview.file.create_error(
            f"it has no single column for `channel={channel!r}`. Its columns are "
            f"{format_truncated_list(preview.header) or 'unnamed'}; STRING's channels are in "
            "links.detailed."
        )
    preview.file.log.add_note(f"Read the scores from {preview.header[indices[0]]!r}.")
    return indices[0]


def _open_table_rows(
    table: FormattedTable, genes: GeneTable, all_evidence: bool
) -> InteractionRows:
    preview = table.preview
    chunks = table.iter_chunks(genes.taxon, all_evidence=all_evidence)
    example_scores = preview.get_column(table.columns["score"]) if "score" in table.columns else []
    number_parser = NumberParser(example_scores, preview.separator)
    rows = InteractionRows(chunks, table.format.id_label, number_parser)
    if table.format is MITAB:
        return replace(rows, chunks=convert_mitab_chunks(chunks, genes))
    if table.format is STRING:
        names = [normalize_column_name(name) for name in preview.header]
        combined_scores = map(strip_id_affixes, preview.get_column(names.index("combinedscore")))
        is_per_mille = any(score.isdigit() and int(score) > 1 for score in combined_scores)
        return replace(rows, score_divisor=1000 if is_per_mille else 1, is_string=True)
    return rows


def _open_frame_rows(
    frame: pd.DataFrame, format_name: str, id_label: str, options: RowOptions, log: LoadLog
) -> InteractionRows:
    table_format = TableFormat(format_name, {}, filters=(PHYSICAL_TYPE_FILTER,))
    chunks = filter_rows([frame.astype("category")], table_format, 0, options.all_evidence, log)
    return InteractionRows(chunks, id_label)


def collect_rows(
    rows: InteractionRows, min_score: float | None, log: LoadLog
) -> tuple[list[str], NDArray[np.int32], NDArray[np.float64]]:
    """Return the distinct ids, and the ends (as indices of them) and score of each kept row."""
    index_by_id: dict[str, int] = {}

    def get_id_index(input_id: str) -> int:
        return index_by_id.setdefault(input_id, len(index_by_id))

    end_blocks = []
    score_blocks = []
    row_count = 0
    has_scores = False
    for chunk in rows.chunks:
        row_count += len(chunk)
        if row_count > MAX_ROW_COUNT:
            raise InputError(f"The network exceeds the limit of {MAX_ROW_COUNT:,} rows. Filter it.")
        scores = _parse_scores(chunk, rows)
        has_scores |= bool(np.isfinite(scores).any())
        if min_score is not None:
            chunk = chunk[scores >= min_score]
            scores = scores[scores >= min_score]
        _check_separators(chunk)
        ends = [chunk[end].cat.remove_unused_categories() for end in "ab"]
        end_blocks.append(
            np.column_stack([map_categories(end, get_id_index, np.int32) for end in ends])
        )
        score_blocks.append(scores)
    scores = np.concatenate(score_blocks)
    if min_score is not None:
        if not has_scores:
            raise InputError(
                "The network has no scores. Omit `min_score`, or name their column as `channel`."
            )
        note = f"Dropped {{}} rows with a score under {min_score:g} (`min_score`)."
        log.add_count("low_score_rows", row_count - len(scores), note)
    return list(index_by_id), np.concatenate(end_blocks), scores


def _parse_scores(chunk: pd.DataFrame, rows: InteractionRows) -> NDArray[np.float64]:
    if "score" not in chunk:
        return np.full(len(chunk), np.nan)
    cells = chunk["score"].cat.remove_unused_categories()
    try:
        scores = map_categories(cells, rows.number_parser.parse_cell, np.float64)
    except ValueError as error:
        raise InputError(f"Among the network's scores, {error}. Correct that cell.") from error
    return scores / rows.score_divisor


def _check_separators(chunk: pd.DataFrame) -> None:
    """Raise on a line with a different separator, whose edge would be lost."""
    for cell in chunk["a"][chunk["b"] == ""].unique():
        if _UNSPLIT_LINE.fullmatch(cell):
            raise InputError(
                f"The network's line {cell!r} has a different separator from the other lines. Use "
                "one separator."
            )
