"""Collections of terms: an ontology with its annotations, or gene sets.

A collection is changed in place, in one transaction, so that stored results keep their terms.
"""

import uuid
from collections.abc import Mapping, Sequence

import pandas as pd

from netmark.errors import ConflictError
from netmark.graph.connection import Graph, Reader, Transaction, find_document
from netmark.graph.genes import get_gene_key_prefix, merge_genes
from netmark.graph.records import CollectionRecord, RunRecord, find_record
from netmark.graph.runs import write_attachment
from netmark.graph.staging import NameRequest
from netmark.results import Enrichment
lazy from netmark_loaders.tables import Annotations, Ontology


def write_ontology(graph: Graph, name: str, ontology: Ontology, replace: bool) -> None:
    def write_terms(transaction: Transaction) -> None:
        key, is_current = _open_collection(transaction, name, "ontology", ontology.sha256, replace)
        if is_current:
            return
        terms = ontology.terms.to_dict("records")
        transaction.run_query("terms/merge_terms", key=key, name=name, terms=terms, overwrite=True)
        transaction.run_query("terms/clear_links", key=key)
        for relation, links in ontology.links.groupby("relation"):
            transaction.run_query(
                "terms/create_links",
                key=key,
                relation=str(relation).upper(),
                children=links["child"].tolist(),
                parents=links["parent"].tolist(),
            )
        transaction.run_query("terms/merge_aliases", key=key, aliases=ontology.aliases)
        transaction.write_document(f"{key}/aliases", ontology.aliases)

    graph.run_transaction(write_terms)


def write_annotations(
    graph: Graph,
    name: str,
    annotations: Annotations,
    replace: bool,
    taxon: int,
    properties: Mapping[str, object],
) -> None:
    def write_pairs(transaction: Transaction) -> None:
        part = f"annotations_{taxon}"
        key, is_current = _open_collection(transaction, name, part, annotations.sha256, replace)
        transaction.run_query(
            "terms/merge_collection", key=key, name=name, properties=dict(properties)
        )
        if is_current:
            return
        term_genes = _group_genes(annotations, find_document(transaction, f"{key}/aliases") or {})
        names = dict(annotations.terms[["id", "name"]].to_numpy().tolist())
        terms = [{"id": term, "name": names.get(term) or term} for term in term_genes]
        transaction.run_query("terms/merge_terms", key=key, name=name, terms=terms, overwrite=False)
        transaction.run_query("terms/clear_annotations", key=key, taxon=taxon)
        merge_genes(transaction, annotations.genes, taxon)
        prefix = get_gene_key_prefix(taxon)
        transaction.run_query("terms/create_annotations", key=key, prefix=prefix, genes=term_genes)

    graph.run_transaction(write_pairs)


def _group_genes(annotations: Annotations, aliases: Mapping[str, str]) -> dict[str, list[str]]:
    term_genes: dict[str, set[str]] = {}
    pairs = annotations.pairs
    for gene, term in zip(pairs["gene"].tolist(), pairs["term"].tolist(), strict=True):
        term_genes.setdefault(aliases.get(term, term), set()).add(gene)
    return {term: sorted(genes) for term, genes in term_genes.items()}


def find_collection(reader: Reader, name: str) -> CollectionRecord | None:
    """Return the collection of this name, if any. Raise if the name cannot be a collection's."""
    record = find_record(reader, name)
    if isinstance(record, CollectionRecord):
        return record
    NameRequest.from_options(name, replace=False).resolve_name(reader, CollectionRecord.kind)
    return None


def _open_collection(
    transaction: Transaction, name: str, part: str, sha256: str, replace: bool
) -> tuple[str, bool]:
    """Record `sha256` for `part`. Return the collection's key, and whether it had that part."""
    collection = find_collection(transaction, name)
    stored_sha256 = collection.properties.get(part) if collection else None
    if stored_sha256 not in (None, sha256) and not replace:
        raise ConflictError(
            f"{name!r} already has its {part.split('_')[0]} from another file. Add `replace=True`,"
            " or choose another `name`."
        )
    key = collection.key if collection else uuid.uuid4().hex
    transaction.run_query("terms/merge_collection", key=key, name=name, properties={part: sha256})
    return key, stored_sha256 is not None and not replace


def read_terms(graph: Graph, collection: CollectionRecord, taxon: int) -> pd.DataFrame:
    """Return name, namespace, parents and directly annotated genes, indexed by id."""
    rows = graph.run_query("terms/read_terms", key=collection.key, taxon=taxon)
    return pd.DataFrame(rows).set_index("id")


def write_enrichment(
    graph: Graph, run: RunRecord, collections: Sequence[CollectionRecord], enrichment: Enrichment
) -> None:
    """Replace the enrichment of `run`."""

    def write_terms(transaction: Transaction) -> None:
        write_attachment(transaction, run, "enrichment", enrichment)
        transaction.run_query("terms/clear_enrichment", key=run.key)
        for collection in collections:
            terms = enrichment.terms + enrichment.run_terms
            transaction.run_query(
                "terms/create_enrichment",
                key=run.key,
                collection=collection.key,
                rows=[term for term in terms if term["source"] == collection.name],
            )

    graph.run_transaction(write_terms)
