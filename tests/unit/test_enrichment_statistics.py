"""Term propagation and hypergeometric tests, against SciPy."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from scipy import stats

from netmark.statistics import enrichment


def test_annotations_propagate_to_all_ancestors():
    terms = pd.DataFrame(
        {"parents": [[], ["0"], ["1"], ["2", "absent"]], "genes": [[], ["A"], [], ["B", "absent"]]},
        list("0123"),
    )
    annotations = enrichment.propagate_annotations(terms, pd.Index(list("ABC")))
    assert annotations.toarray().tolist() == [[1, 1, 0, 0], [1, 1, 1, 1], [0, 0, 0, 0]]


def test_p_and_q_match_scipy():
    rng = np.random.default_rng(0)
    gene_sets = (rng.random((3, 60)) < 0.2).astype(int)
    annotations = (rng.random((60, 12)) < np.linspace(0, 0.3, 12)).astype(int)
    table = enrichment.compute_enrichment(sp.csr_array(gene_sets), sp.csr_array(annotations))
    term_indices = np.flatnonzero(annotations.any(axis=0))
    tested = annotations[:, term_indices]
    for set_index, genes in enumerate(gene_sets):
        counts = genes @ tested
        p = stats.hypergeom.sf(counts - 1, 60, tested.sum(axis=0), genes.sum())
        rows = table[table["set"] == set_index].sort_values("term")
        assert rows["term"].tolist() == term_indices[counts > 0].tolist()
        assert rows["p"].tolist() == pytest.approx(p[counts > 0])
        assert rows["q"].tolist() == pytest.approx(stats.false_discovery_control(p)[counts > 0])
