"""`fetch`: public data from its provider into the store."""

import copy
import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from netmark.errors import OptionError
from netmark.files import get_cache_directory
from netmark.graph.connection import Graph
from netmark.graph.genes import get_default_taxon
from netmark.graph.staging import NameRequest
from netmark.options import CohortReadOptions, NetworkReadOptions
from netmark.progress import logger
from netmark.results import Input
from netmark.workflows import load
from netmark.workflows.catalog import show_input
from netmark_loaders.providers import fetch_files
from netmark_loaders.tables import Cohort, Network


@dataclass(frozen=True)
class FetchRequest:
    what: str
    name: str | None
    url: str | None
    taxon: int | None
    refresh: bool
    replace: bool
    cohort_options: CohortReadOptions
    network_options: NetworkReadOptions


def fetch_input(graph: Graph, request: FetchRequest) -> Input:
    what = request.what.lower()
    _check_options(request, what)
    taxon = request.taxon or get_default_taxon(graph)
    downloads = fetch_files(
        request.what,
        cache=get_cache_directory("downloads"),
        taxon=taxon,
        url=request.url,
        refresh=request.refresh,
        progress=logger.isEnabledFor(logging.INFO),
    )
    sources = [f"{item.url} ({item.date}, SHA-256 {item.sha256})" for item in downloads.values()]
    paths = {role: download.path for role, download in downloads.items()}
    if "genes" in paths:
        result = load.load_genes(graph, paths["genes"], taxon)
    elif "ontology" in paths:
        result = _load_ontology(graph, request, paths, taxon, sources)
    elif "cohort" in paths:
        path = paths.pop("cohort")
        options = request.cohort_options.add_defaults(paths)
        if "samples" in paths:  # the series matrix of RNA-seq counts precedes the user's tables
            tables = request.cohort_options.samples
            tables = tables if isinstance(tables, list | tuple) else [tables]
            options = copy.replace(options, samples=[paths["samples"], *tables])
        cohort = load.parse_cohort(graph, path, options, taxon)
        result = _write_input(graph, cohort, request.name or what.upper(), request.replace, sources)
    else:
        path = paths.pop("network")
        network_options = request.network_options.add_defaults(paths)
        network = load.parse_network(graph, path, network_options, taxon)
        result = _write_input(graph, network, request.name or what, request.replace, sources)
    notes = [*(f"From {source}." for source in sources), *(result.notes or ())]
    return Input.from_mappings(result, {"sources": sources, "notes": notes})


def _check_options(request: FetchRequest, what: str) -> None:
    cohort_values = request.cohort_options.get_changed_values()
    network_values = request.network_options.get_changed_values()
    unused = cohort_values.keys() | network_values.keys()
    if what.startswith("gse"):
        unused -= cohort_values.keys()
    elif what.startswith(("biogrid", "string")):
        unused -= network_values.keys()
    elif what == "genes" and request.name is not None:
        unused.add("name")
    if unused:
        raise OptionError(f"`{min(unused)}` does not apply to {request.what!r}.")


def _load_ontology(
    graph: Graph, request: FetchRequest, paths: Mapping[str, Path], taxon: int, sources: list[str]
) -> Input:
    name = request.name or "GO"
    result = load.load_ontology(graph, paths["ontology"], name, request.replace)
    if "annotations" not in paths:
        return result
    properties = frozendict[str, object](sources=sources)
    return load.load_annotations(
        graph, paths["annotations"], name, request.replace, taxon, None, properties
    )


def _write_input[T: Network | Cohort](
    graph: Graph, parsed: load.ParsedSource[T], name: str, replace: bool, sources: list[str]
) -> Input:
    """Fetching the same data under the same name again changes nothing."""
    if name not in load.find_identical_inputs(graph, parsed):
        parsed = copy.replace(parsed, provenance=copy.replace(parsed.provenance, sources=sources))
        load.write_input(graph, parsed, NameRequest.from_options(name, replace))
    return show_input(graph, name)
