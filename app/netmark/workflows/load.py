"""`load`: from files and tables into the store."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path

from netmark.graph import terms
from netmark.graph.cohorts import write_cohort
from netmark.graph.connection import Graph
from netmark.graph.genes import read_gene_table, write_gene_table
from netmark.graph.inputs import Provenance
from netmark.graph.networks import write_network
from netmark.graph.records import (
    CohortRecord,
    InputRecord,
    NetworkRecord,
    ScoresRecord,
    list_records,
)
from netmark.graph.scores import write_scores
from netmark.graph.staging import NameConflictPolicy, NameRequest, open_draft, use_store
from netmark.options import CohortReadOptions, NetworkReadOptions, Options, ScoresReadOptions
from netmark.progress import logger
from netmark.results import Input
from netmark.workflows.catalog import show_input
from netmark_loaders.tables import Annotations, Cohort, Network, Scores, Source
lazy from netmark_loaders.annotations import read_annotations, read_genesets, read_ontology
lazy from netmark_loaders.expression import read_cohort
lazy from netmark_loaders.identifiers import GeneTable, read_genes
lazy from netmark_loaders.networks import read_network
lazy from netmark_loaders.scores import read_scores

RECORD_KINDS = frozendict(
    {Network: NetworkRecord.kind, Cohort: CohortRecord.kind, Scores: ScoresRecord.kind}
)

type ParsedTable = Network | Cohort | Scores


@dataclass(frozen=True)
class ParsedSource[Table: ParsedTable]:
    table: Table
    provenance: Provenance

    @property
    def kind(self) -> str:
        return RECORD_KINDS[type(self.table)]


def parse_cohort(
    graph: Graph, source: Source, options: CohortReadOptions, taxon: int | None
) -> ParsedSource[Cohort]:
    genes = read_gene_table(graph, taxon)
    cohort = read_cohort(source, genes, **options.get_changed_values())
    return ParsedSource(cohort, _create_provenance(source, genes, options))


def parse_network(
    graph: Graph, source: Source, options: NetworkReadOptions, taxon: int | None
) -> ParsedSource[Network]:
    genes = read_gene_table(graph, taxon)
    network = read_network(source, genes, **options.get_changed_values())
    return ParsedSource(network, _create_provenance(source, genes, options))


def parse_scores(
    graph: Graph, source: Source, options: ScoresReadOptions, taxon: int | None
) -> ParsedSource[Scores]:
    genes = read_gene_table(graph, taxon)
    scores = read_scores(source, genes, **options.get_changed_values())
    return ParsedSource(scores, _create_provenance(source, genes, options))


def _create_provenance(source: Source, genes: GeneTable, options: Options) -> Provenance:
    def describe_value(value: object) -> object:
        """Files are recorded by name only, as their directory may be private."""
        if isinstance(value, list | tuple | set):
            return [describe_value(item) for item in value]
        if isinstance(value, PathLike) or (isinstance(value, str) and Path(value).is_file()):
            return Path(value).name
        return value if isinstance(value, str | int | float) else type(value).__name__

    values = {name: describe_value(value) for name, value in options.get_changed_values().items()}
    return Provenance(
        taxon=genes.taxon,
        gene_table=genes.sha256,
        file=Path(source).name if isinstance(source, str | PathLike) else None,
        options=json.dumps(values, sort_keys=True) if values else None,
    )


def get_default_name(source: Source, fallback: str) -> str:
    stem = Path(source).name.split(".")[0] if isinstance(source, str | PathLike) else ""
    return stem or fallback


def write_input[T: ParsedTable](graph: Graph, parsed: ParsedSource[T], name: NameRequest) -> str:
    table: ParsedTable = parsed.table
    with open_draft(graph, parsed.kind, name) as draft:
        if isinstance(table, Network):
            return write_network(draft, table, parsed.provenance)
        if isinstance(table, Scores):
            return write_scores(draft, table, parsed.provenance)
        return write_cohort(draft, table, parsed.provenance)


def find_identical_inputs[T: ParsedTable](graph: Graph, parsed: ParsedSource[T]) -> list[str]:
    """Return the names under which exactly this input is stored."""
    identity = (parsed.table.fingerprint, parsed.table.sha256, parsed.provenance.gene_table, None)
    return [
        record.name
        for record in list_records(graph, InputRecord)
        if (record.fingerprint, record.sha256, record.gene_table, record.derived_from) == identity
    ]


def get_or_create_input[T: ParsedTable](graph: Graph, parsed: ParsedSource[T], name: str) -> str:
    if names := find_identical_inputs(graph, parsed):
        return names[0]
    logger.info("Loading %s %s", parsed.kind.lower(), name)
    return write_input(graph, parsed, NameRequest(name, NameConflictPolicy.ADD_NUMBER))


def request_name(graph: Graph, kind: str, name: str, replace: bool) -> NameRequest:
    """Raise now, before any work, if the name is not available."""
    name_request = NameRequest.from_options(name, replace)
    name_request.resolve_name(graph, kind)
    return name_request


def _load_input[ReadOptions: Options](
    kind: str,
    parse: Callable[[Graph, Source, ReadOptions, int | None], ParsedSource[ParsedTable]],
    graph: Graph,
    source: Source,
    name: str | None,
    replace: bool,
    taxon: int | None,
    options: ReadOptions,
) -> Input:
    name = get_default_name(source, kind.lower()) if name is None else name
    name_request = request_name(graph, kind, name, replace)
    with use_store(graph):
        parsed = parse(graph, source, options, taxon)
        return show_input(graph, write_input(graph, parsed, name_request))


load_cohort = partial(_load_input, CohortRecord.kind, parse_cohort)
load_network = partial(_load_input, NetworkRecord.kind, parse_network)
load_scores = partial(_load_input, ScoresRecord.kind, parse_scores)


def load_genes(graph: Graph, source: Source, taxon: int | None) -> Input:
    with use_store(graph):
        genes = read_genes(source, taxon=taxon)
        graph.run_transaction(lambda transaction: write_gene_table(transaction, genes))
    note = f"Later loads read ids as taxon {genes.taxon}, unless `taxon` is given."
    return Input(
        genes=len(genes.table),
        taxon=genes.taxon,
        sha256=genes.sha256,
        notes=[*genes.notes, note],
        counts=genes.counts,
    )


def load_ontology(graph: Graph, source: Source, name: str, replace: bool) -> Input:
    terms.find_collection(graph, name)
    with use_store(graph):
        ontology = read_ontology(source)
        terms.write_ontology(graph, name, ontology, replace)
    return Input(
        name=name,
        terms=len(ontology.terms),
        links=len(ontology.links),
        sha256=ontology.sha256,
        notes=ontology.notes,
        counts=ontology.counts,
    )


def load_annotations(
    graph: Graph,
    source: Source,
    name: str,
    replace: bool,
    taxon: int | None,
    id_type: str | None = None,
    properties: frozendict[str, object] = frozendict(),
) -> Input:
    """Load a GAF or gene2go file. `properties` are set on the collection."""
    terms.find_collection(graph, name)
    with use_store(graph):
        genes = read_gene_table(graph, taxon)
        annotations = read_annotations(source, genes, id_type=id_type)
        terms.write_annotations(graph, name, annotations, replace, genes.taxon, properties)
    return _describe_annotations(name, annotations)


def load_genesets(
    graph: Graph,
    source: Source,
    name: str | None,
    replace: bool,
    taxon: int | None,
    id_type: str | None,
) -> Input:
    name = get_default_name(source, "genesets") if name is None else name
    terms.find_collection(graph, name)
    with use_store(graph):
        genes = read_gene_table(graph, taxon)
        annotations = read_genesets(source, genes, id_type=id_type)
        terms.write_annotations(graph, name, annotations, replace, genes.taxon, {})
    return _describe_annotations(name, annotations)


def _describe_annotations(name: str, annotations: Annotations) -> Input:
    return Input(
        name=name,
        genes=len(annotations.genes),
        terms=len(annotations.terms),
        annotations=len(annotations.pairs),
        unmatched=len(annotations.unmatched),
        sha256=annotations.sha256,
        notes=annotations.notes,
        counts=annotations.counts,
    )
