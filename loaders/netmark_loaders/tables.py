"""The typed tables that the readers return."""

import hashlib
import os
from dataclasses import dataclass, field
from functools import cached_property

lazy import numpy as np
lazy import pandas as pd
lazy from numpy.typing import NDArray

type Source = str | os.PathLike[str] | pd.DataFrame


@dataclass(frozen=True, eq=False, kw_only=True)
class ParsedInput:
    """The fields that the result of every reader has."""

    notes: list[str]
    """Sentences on what was matched, what was dropped and which defaults were applied."""
    sha256: str
    """The hash of the source's content."""
    counts: dict[str, int] = field(default_factory=dict)
    """The numbers of rows, ids and samples that were matched and dropped."""


@dataclass(frozen=True, eq=False, kw_only=True)
class GeneInput(ParsedInput):
    """An input whose ids were resolved through a gene table."""

    genes: pd.DataFrame
    """id, symbol, name; sorted by id as text. The id is the Entrez id, or else the input id."""
    resolved: dict[str, str]
    """The gene id of each input id that was kept."""
    unmatched: list[str]
    """The input ids that resolve to no single gene of the table."""

    def _hash_with_gene_ids(self, *buffers: bytes | memoryview) -> str:
        digest = hashlib.sha256("\n".join(self.genes["id"].tolist()).encode())
        for buffer in buffers:
            digest.update(buffer)
        return digest.hexdigest()


@dataclass(frozen=True, eq=False, kw_only=True)
class Network(GeneInput):
    """Undirected interactions, without self-loops or duplicates."""

    edges: pd.DataFrame
    """a < b (int32 row indices of `genes`, sorted) and score (NaN if there is none)."""

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the gene pairs that is independent of the file format."""
        return self._hash_with_gene_ids(self.edges[["a", "b"]].to_numpy("<i4").tobytes())


@dataclass(frozen=True, eq=False, kw_only=True)
class Cohort(GeneInput):
    """Expression values with their sample table."""

    values: NDArray[np.float32]
    """Genes x samples on a log scale; NaN is missing."""
    samples: pd.DataFrame
    """Text columns, indexed and sorted by sample id; "" is missing."""

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the samples and values that is independent of the file format."""
        sample_table = self.samples.to_csv(lineterminator="\n").encode()
        return self._hash_with_gene_ids(sample_table, np.ascontiguousarray(self.values, "<f4").data)


@dataclass(frozen=True, eq=False, kw_only=True)
class Scores(GeneInput):
    """One z-score for each gene."""

    z_scores: NDArray[np.float64]
    statistic: str
    """The columns that they were computed from, in words."""
    is_signed: bool
    is_complete: bool
    """False for a list of genes, or a table that was cut to its significant ones."""

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the z-scores that is independent of the file format."""
        flags = bytes([self.is_signed, self.is_complete])
        return self._hash_with_gene_ids(flags, self.z_scores.astype("<f8").tobytes())


@dataclass(frozen=True, eq=False, kw_only=True)
class Ontology(ParsedInput):
    """The non-obsolete terms of an ontology."""

    terms: pd.DataFrame
    """id, name, namespace."""
    links: pd.DataFrame
    """child, parent, relation (is_a or part_of)."""
    aliases: dict[str, str]
    """The current term for each alternative or replaced id."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Annotations(GeneInput):
    """The membership of genes in terms or gene sets."""

    pairs: pd.DataFrame
    """gene (its id), term."""
    terms: pd.DataFrame
    """id, name."""
