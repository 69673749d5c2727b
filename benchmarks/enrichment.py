"""Enrichment of a COBALT run's subnetworks on the full GO, beside goatools. Needs goatools."""

import argparse
import gzip
import tempfile
from pathlib import Path

import pandas as pd
from goatools.go_enrichment import GOEnrichmentStudy
from goatools.obo_parser import GODag

from benchmarks import common
from benchmarks.common import get_data_path, time_call
from netmark import Store
from netmark.defaults import DEFAULT_TOP
from netmark.graph.runs import read_run

ONTOLOGY_PATH = "data/annotation/go.obo.gz"
ANNOTATIONS_PATH = "data/annotation/gene2go.tsv.gz"


def count_with_goatools(
    background: list[str], gene_sets: list[list[str]]
) -> dict[tuple[int, str], tuple[int, int]]:
    """Return by rank and term the number of annotated genes in the set and in the background."""
    with tempfile.TemporaryDirectory() as directory:
        obo_path = Path(directory, "go.obo")
        obo_path.write_bytes(gzip.decompress(get_data_path(ONTOLOGY_PATH).read_bytes()))
        ontology = GODag(str(obo_path), optional_attrs={"relationship"}, prt=None)
    pairs = pd.read_csv(get_data_path(ANNOTATIONS_PATH), sep="\t", dtype=str)
    annotations = pairs.groupby("GeneID")["GO_ID"].agg(set).to_dict()
    study = GOEnrichmentStudy(
        background, annotations, ontology, relationships={"part_of"}, methods=["fdr_bh"], log=None
    )
    return {
        (rank, row.GO): (row.study_count, row.pop_count)
        for rank, genes in enumerate(gene_sets, 1)
        for row in study.run_study(genes, prt=None)
        if row.study_count
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--top", type=int, default=DEFAULT_TOP, help="as in `netmark discover`")
    top = parser.parse_args().top
    with Store() as store:
        store.load_ontology(get_data_path(ONTOLOGY_PATH), replace=True)
        store.load_annotations(get_data_path(ANNOTATIONS_PATH), replace=True)
        cohort = common.open_real_data(store).load_cohort("TCGA_COADREAD")
        network = common.load_network(store, "HPRD")
        run = store.discover(cohort, "dukes", network, method="cobalt", top=top, permutations=0)
        _, seconds = time_call(lambda: store.enrich(run.run, sources="GO"))
        terms = store.enrich(run.run, sources="GO", max_q=1).terms
        background = read_run(store.graph, run.run).details["background"]
        store.delete(run.run)
    gene_sets = [subnetwork["genes"] for subnetwork in run.subnetworks]
    expected, peer_seconds = time_call(lambda: count_with_goatools(background, gene_sets))
    actual = {(term["rank"], term["id"]): (term["count"], term["term_size"]) for term in terms}
    print(f"{len(gene_sets)} subnetworks: {seconds:.1f} s, goatools {peer_seconds:.0f} s")
    print(f"{len(actual)} pairs of a subnetwork and a term; all counts equal: {actual == expected}")


if __name__ == "__main__":
    main()
