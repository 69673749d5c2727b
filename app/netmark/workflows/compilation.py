"""Compiling the kernels of `run` and `demo` into numba's cache, by searching simulated data."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy.sparse as sp

from netmark.kernels.arrays import IntArray
from netmark.kernels.communities import find_communities
from netmark.methods.registry import DEFAULT_METHOD
from netmark.model.transformer import CompleteTopology, GeneAlignment, SubnetworkTransformer

GENE_COUNT = 100
SAMPLE_COUNT = 40
SHIFTED_GENE_COUNT = 10


@dataclass(frozen=True)
class RingTopology(CompleteTopology):
    """Each gene interacts with the previous and the next, in arrays typed as a stored network's."""

    def get_degrees(self) -> IntArray:
        return np.full(self.gene_count, 2, np.int32)

    def get_adjacency(self) -> sp.csr_array:
        shift = np.roll(np.eye(self.gene_count, dtype=bool), 1, axis=1)
        return sp.csr_array(shift | shift.T)

    def get_communities(self) -> IntArray:
        return find_communities(self.get_adjacency())


def compile_kernels() -> None:
    labels = np.arange(SAMPLE_COUNT) % 2
    values = np.random.default_rng(0).normal(size=(SAMPLE_COUNT, GENE_COUNT))
    values[:, :SHIFTED_GENE_COUNT] += 3 * labels[:, None]
    gene_ids = pd.Index(np.arange(GENE_COUNT).astype(str))
    alignment = GeneAlignment(list(gene_ids), gene_ids, gene_ids, RingTopology(GENE_COUNT))
    for method in ("cobalt", "signed", DEFAULT_METHOD):  # in the order of the demo's use
        SubnetworkTransformer(method, alignment).fit_transform(values, labels)
