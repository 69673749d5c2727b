"""Read a protein interaction network in any supported format."""

import hashlib
import os
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
lazy import networkx as nx

from netmark_loaders.errors import InputError
from netmark_loaders.identifiers.gene_table import GeneTable
from netmark_loaders.identifiers.matching import IdMatch, describe_genes, match_ids
from netmark_loaders.identifiers.organisms import suggest_taxon
from netmark_loaders.io.files import InputFile
from netmark_loaders.io.load_log import LoadLog
from netmark_loaders.networks.aliases import apply_aliases, check_string_coverage, find_protein_info
from netmark_loaders.networks.interactions import (
    RowOptions,
    collect_rows,
    open_file_rows,
    open_graph_rows,
)
from netmark_loaders.options import NetworkFormat, check_choice
from netmark_loaders.tables import Network, Source
from netmark_loaders.text import format_truncated_list

STRING_MIN_SCORE = 0.7
MIN_MATCH_FRACTION = 0.1
"""Inferred ends must have this share of their ids in the gene table."""

_MIN_CHECKED_ID_COUNT = 10
_MIN_STAR_EDGE_COUNT = 5


def read_network(
    source: Source | nx.Graph,
    genes: GeneTable,
    *,
    id_type: str | None = None,
    min_score: float | None = None,
    channel: str | None = None,
    all_evidence: bool = False,
    columns: str | Sequence[str] | None = None,
    aliases: Source | None = None,
    format: str | None = None,
    header_row: int | None = None,
) -> Network:
    """Read a file, a DataFrame or a NetworkX graph. Options that are None are inferred.

    Args:
        source: The network.
        genes: The gene table that resolves its ids.
        id_type: The type of the ids, one of `options.IdType`.
        min_score: The lowest score to keep. For STRING, the default is 700, which equals 0.7.
        channel: The column that contains the score, such as STRING's `experimental`.
        all_evidence: Keep genetic and other links that are not physical interactions.
        columns: The names or numbers of an edge list's ends and, optionally, of its score.
        aliases: A table that names the ids, such as STRING's `protein.info`.
        format: The file format, one of `options.NetworkFormat`.
        header_row: The line number of the header, or 0 if there is none.
    """
    check_choice("format", format, NetworkFormat)
    options = RowOptions(
        id_type, format, header_row, _split_columns(columns), channel, all_evidence
    )
    log = LoadLog()
    file = None
    if isinstance(source, str | os.PathLike | pd.DataFrame):
        file = InputFile(source, log)
        rows = open_file_rows(file, genes, options)
    elif isinstance(source, nx.Graph):
        rows = open_graph_rows(source, genes, options, log)
    else:
        raise InputError(f"Expected a path, a DataFrame or a graph; got {type(source).__name__}.")
    if file and rows.is_string:
        min_score = STRING_MIN_SCORE if min_score is None else min_score
        min_score = min_score / 1000 if min_score > 1 else min_score
        aliases = find_protein_info(file) if aliases is None else aliases
        if "physical" not in file.name:
            log.add_note("STRING's links include functional ones, except in its physical network.")

    ids, ends, scores = collect_rows(rows, min_score, log)
    if aliases is not None:
        ids = apply_aliases(ids, InputFile(aliases, log), genes)
    match = match_ids(ids, genes, log, id_type, rows.id_label)
    if aliases is None and id_type is None:
        check_string_coverage(ids, match.unmatched)
    gene_ids, edges = _build_edges([match.resolved.get(key) for key in ids], ends, scores, log)
    network = Network(
        edges=edges,
        genes=describe_genes(gene_ids, genes, id_type),
        resolved=match.resolved,
        unmatched=match.unmatched,
        notes=log.notes,
        counts=log.counts,
        sha256=file.sha256 if file else _hash_edges(gene_ids, edges),
    )
    if rows.has_inferred_ends and id_type != "given":
        _check_usable_rows(len(ends), log)
        _check_match_fraction(match, genes, log)
        _check_not_star(network)
    return network


def _split_columns(columns: str | Sequence[str] | None) -> Sequence[str] | None:
    names = [name.strip() for name in columns.split(",")] if isinstance(columns, str) else columns
    if names and len(names) not in (2, 3):
        raise InputError(
            f"`columns` takes two ends and an optional score, as in 'A,B,score'; got {columns!r}."
        )
    return names


def _build_edges(
    gene_by_index: list[str | None],
    ends: NDArray[np.int32],
    scores: NDArray[np.float64],
    log: LoadLog,
) -> tuple[list[str], pd.DataFrame]:
    """Return the genes that have a partner, and each distinct pair with its highest score."""
    codes, gene_ids = pd.factorize(np.array(gene_by_index, object), sort=True)
    gene_count = len(gene_ids)
    a = np.minimum(codes[ends[:, 0]], codes[ends[:, 1]])
    b = np.maximum(codes[ends[:, 0]], codes[ends[:, 1]])
    has_ids = a >= 0
    is_pair = has_ids & (a != b)
    max_scores = pd.Series(scores[is_pair]).groupby(a[is_pair] * gene_count + b[is_pair]).max()
    log.add_count("rows_without_id", (~has_ids).sum(), "Dropped {} rows without two usable ids.")
    log.add_count("self_interactions", (has_ids & ~is_pair).sum(), "Dropped {} self-interactions.")
    log.add_count("duplicate_rows", is_pair.sum() - len(max_scores), "Merged {} duplicate rows.")
    if max_scores.empty:
        raise InputError(f"The network has no interaction left. {' '.join(log.notes)}")
    pairs = np.column_stack(np.divmod(max_scores.index.to_numpy(), gene_count))
    has_partner = np.bincount(pairs.ravel(), minlength=gene_count) > 0
    new_indices = np.cumsum(has_partner, dtype=np.int32) - 1
    edges = pd.DataFrame(new_indices[pairs], columns=["a", "b"])
    return gene_ids[has_partner].tolist(), edges.assign(score=max_scores.to_numpy())


def _check_usable_rows(row_count: int, log: LoadLog) -> None:
    unusable_count = log.counts["rows_without_id"]
    if 2 * unusable_count > row_count:
        raise InputError(
            f"{unusable_count:,} of the network's {row_count:,} rows lack two usable ids. Name the "
            f"ends, as in `columns='1,2'`, or give the `format`. {log.notes[0]}"
        )


def _check_match_fraction(match: IdMatch, genes: GeneTable, log: LoadLog) -> None:
    matched_count = log.counts["matched_ids"]
    id_count = matched_count + len(match.unmatched)
    if id_count < _MIN_CHECKED_ID_COUNT or matched_count >= MIN_MATCH_FRACTION * id_count:
        return
    if genes.symbols and not _is_serially_named(match.unmatched):
        advice = suggest_taxon(match.unmatched, genes) or (
            "Name other columns, as in `columns='A,B'`, map the ids with `aliases`, or give the "
            "organism's `taxon`."
        )
        raise InputError(
            f"Only {matched_count:,} of the network's {id_count:,} ids are in the gene table; the "
            f"others are {format_truncated_list(match.unmatched, 3)}. {advice} To keep the ids "
            "unchanged, give `id_type='given'`."
        )


def _is_serially_named(ids: list[str]) -> bool:
    """Return whether the ids are numbered consecutively, as simulated ones are (G1, G2, ...)."""
    matches = [re.fullmatch(r"[A-Za-z_]+(\d+)", input_id) for input_id in ids]
    serial_count = sum(int(match[1]) < 2 * len(ids) for match in matches if match)
    return serial_count > 0.9 * len(ids)


def _check_not_star(network: Network) -> None:
    """Raise if one node is in every edge, as happens if a constant column is read as an end."""
    degrees = np.bincount(network.edges[["a", "b"]].to_numpy().ravel())
    if degrees.max() == len(network.edges) >= _MIN_STAR_EDGE_COUNT:
        center = network.genes["symbol"].iloc[int(degrees.argmax())]
        raise InputError(
            f"All {len(network.edges):,} edges contain {center!r}, so a column may have been "
            "mistaken for an end. Name the ends, as in `columns='1,2'`, even if they are right."
        )


def _hash_edges(gene_ids: list[str], edges: pd.DataFrame) -> str:
    return hashlib.sha256("\n".join(gene_ids).encode() + edges.to_numpy().tobytes()).hexdigest()
