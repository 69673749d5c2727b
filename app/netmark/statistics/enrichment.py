"""Over-representation of terms in gene sets, by one-sided hypergeometric tests."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import scipy.sparse as sp
lazy from scipy.stats import hypergeom


def build_incidence_matrix(lists: Sequence[Sequence[str]], names: pd.Index) -> sp.csr_array:
    """Return lists x `names` of 0 and 1, ignoring other names."""
    columns = names.get_indexer([*items for items in lists])
    rows = np.repeat(np.arange(len(lists)), [len(items) for items in lists])
    is_known = columns >= 0
    entries = np.ones(is_known.sum(), np.int32), (rows[is_known], columns[is_known])
    return sp.csr_array(entries, (len(lists), len(names))).sign()


def propagate_annotations(terms: pd.DataFrame, background: pd.Index) -> sp.csr_array:
    """Return genes x terms, where a gene also has every ancestor of its terms."""
    parents = build_incidence_matrix(terms["parents"].tolist(), terms.index)
    ancestors = sp.eye_array(len(terms), dtype=np.int32, format="csr") + parents
    while (closure := (ancestors @ ancestors).sign()).nnz > ancestors.nnz:
        ancestors = closure
    direct = build_incidence_matrix(terms["genes"].tolist(), background)
    return sp.csr_array(direct.T @ ancestors).sign()


def compute_enrichment(gene_sets: sp.csr_array, annotations: sp.csr_array) -> pd.DataFrame:
    """Return a row for each set and term that share a gene.

    The columns are count, term_size, size, set, term, p and q.
    q is the Benjamini-Hochberg value within the set, over all terms that have a background gene.
    """
    term_sizes = annotations.sum(axis=0)
    overlaps = sp.coo_array(gene_sets @ annotations)
    table = pd.DataFrame(
        {
            "count": overlaps.data,
            "term_size": term_sizes[overlaps.col],
            "size": gene_sets.sum(axis=1)[overlaps.row],
        }
    )
    distinct_index = table.groupby(list(table), sort=False).ngroup().to_numpy()
    count, term_size, size = table.drop_duplicates().to_numpy().T
    p = hypergeom.sf(count - 1, annotations.shape[0], term_size, size)[distinct_index]
    table = table.assign(set=overlaps.row, term=overlaps.col, p=p).sort_values(["set", "p", "term"])
    bound = table["p"] * np.count_nonzero(term_sizes) / (table.groupby("set").cumcount() + 1)
    return table.assign(q=bound[::-1].groupby(table["set"]).cummin().clip(upper=1))


def find_shared_genes(
    gene_sets: sp.csr_array, annotations: sp.csr_array, rows: pd.DataFrame
) -> list[np.ndarray]:
    """Return the genes of the set that have the term, for `rows` of `compute_enrichment`."""
    set_genes = {index: gene_sets[[index]].indices for index in set(rows["set"])}
    hits = {index: annotations[genes].tocsc() for index, genes in set_genes.items()}
    shared_genes = []
    for set_index, term_index in zip(rows["set"], rows["term"], strict=True):
        start, end = hits[set_index].indptr[term_index : term_index + 2]
        shared_genes.append(set_genes[set_index][hits[set_index].indices[start:end]])
    return shared_genes
