"""Read a table with one statistic for each gene, or a list of genes."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from netmark_loaders.errors import InputError
from netmark_loaders.identifiers.gene_table import GeneTable
from netmark_loaders.identifiers.matching import combine_id_columns, describe_genes, match_ids
from netmark_loaders.io.cells import (
    NumberParser,
    clean_cell,
    is_id_column,
    is_majority_match,
    is_missing,
    is_number,
    normalize_column_name,
)
from netmark_loaders.io.delimited import TablePreview, read_preview
from netmark_loaders.io.files import MAX_BYTES_IN_MEMORY, InputFile
from netmark_loaders.scores.statistics import (
    LISTED_GENE_Z,
    ColumnRole,
    Values,
    ZScores,
    convert_p_values,
    convert_statistics,
)
from netmark_loaders.tables import Scores, Source
from netmark_loaders.text import format_truncated_list

# Matched against the start of the normalized name, so that a suffix can name the comparison.
_ROLE_PATTERNS = frozendict(
    {
        ColumnRole.P: re.compile(r"p$|pval(?!.*adj)"),
        ColumnRole.STATISTIC: re.compile(r"([tz]|wald)?(stat(istic)?|score|value)?$"),
        ColumnRole.ADJUSTED_P: re.compile(r"adj(usted)?p|p(val(ue)?)?adj|fdr|q$|qval"),
        ColumnRole.EFFECT: re.compile(
            r"(avg)?log2?(fc|foldchange|ratio)|lfc$|beta$|effect(size)?$"
        ),
    }
)

type Columns = list[tuple[str, list[str]]]


def read_scores(
    source: Source,
    genes: GeneTable,
    *,
    columns: str | Sequence[str] | None = None,
    id_type: str | None = None,
) -> Scores:
    """Read a limma, DESeq2 or edgeR table, a .rnk file, p-values alone, or a list of genes.

    Args:
        columns: The column of gene ids, that of the statistic, and optionally one whose sign gives
            the direction of p-values. By default they are recognized by their names.
    """
    file = InputFile(source, max_bytes=MAX_BYTES_IN_MEMORY)
    preview = read_preview(file)
    if all(not any(cells[1:]) for _, cells in preview.head) and columns is None:
        ids = [clean_cell(cells[0]) for _, cells in preview.iter_rows() if cells]
        id_label = ids.pop(0) if is_id_column(ids[0]) or ids[0] == "x" else ""
        z_scores = ZScores(np.full(len(ids), LISTED_GENE_Z), is_signed=False, is_complete=False)
        statistic = "a list of genes"
    else:
        preview = preview.detect_header(_is_data_row, allow_row_names=True)
        table = _read_columns(preview)
        id_columns, value_columns = _select_columns(file, table, columns)
        id_label, ids = combine_id_columns(id_columns, genes, id_type)
        values = np.array([_parse_column(preview, *column) for column in value_columns])
        is_scored = ~np.isnan(values).any(axis=0)
        if not is_scored.any():
            raise file.create_error(f"{value_columns[0][0]!r} has no values. Export it again.")
        file.log.add_count("unscored_rows", (~is_scored).sum(), "Dropped {} rows without a value.")
        ids = np.array(ids, object)[is_scored].tolist()
        names = [name for name, _ in value_columns]
        z_scores, statistic = _convert_values(file, names, values[:, is_scored])
    match = match_ids(ids, genes, file.log, id_type, id_label)
    by_gene = pd.Series(z_scores.values).groupby(np.array(list(map(match.resolved.get, ids))))
    if not by_gene.ngroups:
        raise file.create_error("no row has a usable gene id. Check that it is the right file.")
    file.log.add_count("repeated_genes", (by_gene.size() > 1).sum(), "Averaged {} repeated genes.")
    file.log.add_note(f"The scores are from {statistic}.")
    if z_scores.assumption:
        file.log.add_note(z_scores.assumption)
    gene_table = describe_genes(by_gene.groups, genes, id_type)
    return Scores(
        z_scores=by_gene.mean()[gene_table["id"]].to_numpy(),
        statistic=statistic,
        is_signed=z_scores.is_signed,
        is_complete=z_scores.is_complete,
        genes=gene_table,
        resolved=match.resolved,
        unmatched=match.unmatched,
        notes=file.log.notes,
        counts=file.log.counts,
        sha256=file.sha256,
    )


def _is_data_row(cells: list[str]) -> bool:
    return any(is_number(cell) or (cell and is_missing(cell)) for cell in cells[1:])


def _read_columns(preview: TablePreview) -> Columns:
    """Return the name and the cells of each column; without a header, names are numbers."""
    names = preview.header or [str(index + 1) for index in range(preview.width)]
    rows = [cells + [""] * (len(names) - len(cells)) for _, cells in preview.iter_rows()]
    rows = [cells for cells in rows if any(cells)]
    return [(name, [clean_cell(row[index]) for row in rows]) for index, name in enumerate(names)]


def _get_role(name: str) -> ColumnRole | None:
    name = normalize_column_name(name)
    roles = (role for role, pattern in _ROLE_PATTERNS.items() if name and pattern.match(name))
    return next(roles, None)


def _select_columns(
    file: InputFile, table: Columns, requested: str | Sequence[str] | None
) -> tuple[Columns, Columns]:
    """Return the candidate id columns, and the statistic followed by any column for its sign."""
    names = [name for name, _ in table]
    by_role = {role: [item for item in table if _get_role(item[0]) is role] for role in ColumnRole}
    sign_candidates = by_role[ColumnRole.EFFECT] or by_role[ColumnRole.STATISTIC]
    if requested is not None:
        requested = requested.split(",") if isinstance(requested, str) else requested
        selected = [_find_column(file, table, name) for name in requested]
        if len(selected) not in (2, 3):
            raise InputError(f"`columns` should be GENE,STATISTIC[,SIGN]; got {requested!r}.")
        id_columns = selected[:1]
        candidates = selected[1:2]
        sign_candidates = selected[2:] or sign_candidates
    else:
        id_columns = [
            (name, cells)
            for index, (name, cells) in enumerate(table)
            if not _get_role(name)
            and (not index or is_id_column(name) or not is_majority_match(is_number, cells[:100]))
        ]
        candidates = next(filter(None, by_role.values()), table[1:] if len(table) == 2 else [])
    if not candidates or not id_columns:
        raise file.create_error(
            f"it has no column of genes with one of p-values, t or fold changes (it has"
            f" {format_truncated_list(names, 6)}). Name them, as in `columns='GENE,STATISTIC'`."
            " An expression matrix is a cohort, and needs a `label`."
        )
    has_p_values = _get_role(candidates[0][0]) in (ColumnRole.P, ColumnRole.ADJUSTED_P)
    if not has_p_values and len(requested or ()) < 3:
        sign_candidates = []
    for group in (candidates, sign_candidates):
        if len(group) > 1:
            raise file.create_error(
                f"it has several comparisons ({format_truncated_list([n for n, _ in group], 4)})."
                " Select one, as in `columns='GENE,P_VALUE,FOLD_CHANGE'`."
            )
    return id_columns, candidates + sign_candidates


def _find_column(file: InputFile, table: Columns, name: str) -> tuple[str, list[str]]:
    """Find a column by its name, or else by its number from 1."""
    matches = [item for item in table if item[0].casefold() == name.strip().casefold()]
    if not matches and name.isdecimal() and 1 <= int(name) <= len(table):
        return table[int(name) - 1]
    if len(matches) != 1:
        raise file.create_error(
            f"it has {len(matches) or 'no'} columns named {name!r}. Give `columns` names or numbers"
            f" of these: {format_truncated_list([item[0] for item in table], 12)}."
        )
    return matches[0]


def _parse_column(preview: TablePreview, name: str, cells: list[str]) -> Values:
    parser = NumberParser(cells, preview.separator)
    try:
        return np.array([parser.parse_cell(cell.lstrip("<")) for cell in cells])
    except ValueError as error:
        raise preview.file.create_error(f"in column {name!r}, {error}. Correct it.") from None


def _convert_values(file: InputFile, names: list[str], values: Values) -> tuple[ZScores, str]:
    """Convert the statistic `values[0]`, signed by `values[1]` if present, and describe it."""
    role = _get_role(names[0])
    is_probability = bool(((values[0] >= 0) & (values[0] <= 1)).all())
    if len(names) == 2 or (role is None and is_probability):
        role = role if role is ColumnRole.ADJUSTED_P else ColumnRole.P
    description = f"column {names[0]!r}, read as {role or ColumnRole.STATISTIC}"
    if role not in (ColumnRole.P, ColumnRole.ADJUSTED_P):
        return convert_statistics(values[0], is_effect=role is ColumnRole.EFFECT), description
    if not is_probability:
        raise file.create_error(
            f"column {names[0]!r} should have p-values, but ranges from {values[0].min():g} to"
            f" {values[0].max():g}. Give untransformed p-values, or another column in `columns`."
        )
    signs = values[1] if len(names) == 2 else None
    description += f" with the sign of {names[1]!r}" if len(names) == 2 else " without a direction"
    return convert_p_values(
        values[0], signs, is_adjusted=role is ColumnRole.ADJUSTED_P
    ), description
