"""`enrich`: the GO terms and gene sets that are over-represented in a run's subnetworks."""

from collections.abc import Sequence
from typing import cast

import pandas as pd
import scipy.sparse as sp

from netmark.errors import NotFoundError
from netmark.graph import runs, terms
from netmark.graph.connection import Graph
from netmark.graph.records import CollectionRecord, InputRecord, list_records
from netmark.graph.staging import get_record, use_store
from netmark.model.features import get_member_symbols
from netmark.options import EnrichmentOptions
from netmark.results import EnrichedTerm, Enrichment
from netmark.statistics import enrichment

GO_ROOTS = frozenset({"GO:0008150", "GO:0003674", "GO:0005575"})  # parents of the categories


def enrich_run(graph: Graph, run_name: str, options: EnrichmentOptions) -> Enrichment:
    with use_store(graph):
        run = runs.read_run(graph, run_name)
        collections = _get_collections(graph, run.inputs[0], options.sources)
        subnetworks = runs.read_subnetworks(graph, run.record, with_weights=False)
        background = pd.Index(run.details["background"])
        member_symbols = get_member_symbols(subnetworks)
        symbols = pd.Series(member_symbols).reindex(background)
        # Set 0 is all genes of the run, and set k is the subnetwork of rank k.
        gene_lists = [list(member_symbols), *(subnetwork["genes"] for subnetwork in subnetworks)]
        gene_sets = enrichment.build_incidence_matrix(gene_lists, background)
        result = Enrichment(
            run=run_name,
            sources=[collection.name for collection in collections],
            background=len(background),
            max_q=options.max_q,
            notes=[],
            terms=[],
            run_terms=[],
            categories=[],
        )
        for collection in collections:
            term_table = terms.read_terms(graph, collection, run.inputs[0].taxon)
            _add_collection(result, collection.name, term_table, gene_sets, symbols)
        result.terms.sort(key=lambda term: (term["rank"], term["q"], term["p"]))
        terms.write_enrichment(graph, run.record, collections, result)
    return result


def list_default_collections(graph: Graph, cohort: InputRecord) -> list[CollectionRecord]:
    """An excerpt that was cut for one cohort is the default for that cohort and for no other."""
    collections = [
        item for item in list_records(graph, CollectionRecord) if item.has_annotations(cohort.taxon)
    ]
    excerpts = [item for item in collections if item.only_for == cohort.fingerprint]
    return excerpts or [item for item in collections if item.only_for is None]


def _get_collections(
    graph: Graph, cohort: InputRecord, names: Sequence[str]
) -> list[CollectionRecord]:
    collections = [get_record(graph, name, CollectionRecord) for name in sorted(set(names))]
    for collection in collections:
        if not collection.has_annotations(cohort.taxon):
            raise NotFoundError(
                f"Collection {collection.name!r} has no annotations for taxon {cohort.taxon}. Load"
                " them with `Store.load_annotations()`."
            )
    collections = collections or list_default_collections(graph, cohort)
    if not collections:
        raise NotFoundError(
            f"There are no annotations for taxon {cohort.taxon}. Run `Store.fetch('go')`, or"
            " `Store.load_genesets()` with a GMT file."
        )
    return collections


def _add_collection(
    result: Enrichment,
    source: str,
    term_table: pd.DataFrame,
    gene_sets: sp.csr_array,
    symbols: pd.Series,
) -> None:
    def describe_rows(rows: pd.DataFrame) -> list[EnrichedTerm]:
        names = term_table[["name", "namespace"]].iloc[rows["term"]].astype(object)
        names = names.where(names.notna(), None).reset_index().to_dict("records")
        statistics = rows.drop(columns=["set", "term"]).to_dict("records")
        shared_genes = enrichment.find_shared_genes(gene_sets, annotations, rows)
        return [
            cast(
                EnrichedTerm,
                {
                    "rank": rank or None,
                    **name,
                    "source": source,
                    **values,
                    "genes": sorted(symbol_array[genes]),
                },
            )
            for rank, name, values, genes in zip(
                rows["set"].tolist(), names, statistics, shared_genes, strict=True
            )
        ]

    symbol_array = symbols.to_numpy()
    annotations = enrichment.propagate_annotations(term_table, symbols.index)
    table = enrichment.compute_enrichment(gene_sets, annotations)
    is_category = ~term_table["parents"].map(GO_ROOTS.isdisjoint).to_numpy(bool)
    categories = table[(table["set"] == 0) & is_category[table["term"]]]
    result.categories.extend(describe_rows(categories.sort_values("count", ascending=False)))
    for term in describe_rows(table[table["q"] <= result.max_q]):
        (result.terms if term["rank"] else result.run_terms).append(term)
    annotated_count = int((annotations.sum(axis=1) > 0).sum())
    result.notes.append(
        f"{source} covers {annotated_count:,} of {len(symbols):,} background genes."
    )
