"""Over-representation of GO terms and gene sets."""

import pytest
from scipy import stats

from netmark import ConflictError
from netmark.graph.runs import read_run
from netmark.workflows.enrich import list_default_collections
from tests.support import simulated
from tests.support.records import delete_records, list_record_names

ROOT_TERM = """format-version: 1.2

[Term]
id: GO:0008150
name: biological_process
namespace: biological_process
"""
TERM_LINKS = {
    1: "is_a: GO:0008150",
    2: "is_a: GO:0000001\nalt_id: GO:0000009",
    3: "is_a: GO:0008150\nrelationship: part_of GO:0000001",
    4: "is_a: GO:0008150\nrelationship: regulates GO:0000001",
}
ONTOLOGY = ROOT_TERM + "".join(
    f"\n[Term]\nid: GO:{term:07d}\nname: term {term}\nnamespace: biological_process\n{links}\n"
    for term, links in TERM_LINKS.items()
)
OTHER_GENES = simulated.GENES[50:90]
DIRECT_GENES = {9: simulated.MODULE[:3], 3: simulated.MODULE[3:], 4: [*OTHER_GENES, "UNSEEN0"]}
PROPAGATED_GENES = {
    "GO:0000001": simulated.MODULE,
    "GO:0000002": DIRECT_GENES[9],
    "GO:0000003": DIRECT_GENES[3],
    "GO:0000004": OTHER_GENES,
    "GO:0008150": simulated.MODULE + OTHER_GENES,
}
ANNOTATIONS = "!gaf-version: 2.2\n" + "".join(
    f"DB\t{gene}\t{gene}\tinvolved_in\tGO:{term:07d}\tREF\tIDA\t\tP\t\t\tprotein\ttaxon:9606"
    "\t20200101\tDB\t\t\n"
    for term, genes in DIRECT_GENES.items()
    for gene in genes
)


@pytest.fixture
def collection_name(store, untested_run, unique_name):
    """A name whose collection is deleted afterwards, as it would be a default of other runs."""
    kept_names = set(list_record_names(store)) - {untested_run.run}
    yield unique_name
    delete_records(store, kept_names)


@pytest.fixture
def load_go(cli, collection_name, tmp_path):
    def load_go(kinds=("ontology", "annotations")):
        for kind in kinds:
            (tmp_path / kind).write_text(ONTOLOGY if kind == "ontology" else ANNOTATIONS)
            cli.get_text("load", kind, tmp_path / kind, "--name", collection_name)
        return collection_name

    return load_go


@pytest.mark.parametrize("kinds", [("ontology", "annotations"), ("annotations", "ontology")])
def test_propagated_terms_are_tested_against_run_background(cli, untested_run, load_go, kinds):
    result = cli.get_json("enrich", untested_run.run, "--source", load_go(kinds), "--max-q", 1)
    members = set(untested_run.subnetworks[0]["genes"])
    shared_genes = {term: members & set(genes) for term, genes in PROPAGATED_GENES.items()}
    p_values = [
        stats.hypergeom.sf(len(shared_genes[term]) - 1, 120, len(genes), len(members))
        for term, genes in PROPAGATED_GENES.items()
    ]
    q_values = stats.false_discovery_control(p_values)
    expected = {
        term: (pytest.approx(p), pytest.approx(q), genes)
        for (term, genes), p, q in zip(shared_genes.items(), p_values, q_values, strict=True)
        if genes
    }
    rows = [row for row in result["terms"] if row["rank"] == 1]
    assert {row["id"]: (row["p"], row["q"], set(row["genes"])) for row in rows} == expected
    assert result["categories"][0]["id"] in ("GO:0000001", "GO:0000004")


def test_enriched_terms_are_stored_and_printed(cli, store, untested_run, load_go):
    arguments = ("enrich", untested_run.run, "--source", load_go())
    assert "term 1" in cli.get_text(*arguments)
    terms = cli.get_json(*arguments)["terms"]
    rows = store.query(
        "MATCH (:Run {name: $run})-[:FOUND]->()-[e:ENRICHED_IN]->(:Term) RETURN count(e) AS count",
        {"run": untested_run.run},
    )
    assert rows == [{"count": len(terms)}]


def test_cited_collection_is_protected(store, untested_run, load_go):
    collection = load_go()
    store.enrich(untested_run.run, sources=collection)
    with pytest.raises(ConflictError, match=untested_run.run):
        store.delete(collection)


def test_changed_gene_sets_need_replace(store, untested_run, collection_name, tmp_path):
    def list_enriched_terms():
        terms = store.enrich(untested_run.run).terms
        return {term["id"] for term in terms if term["source"] == collection_name}

    path = tmp_path / "sets.gmt"
    path.write_text("\t".join(["planted", "simulated", *simulated.MODULE]))
    for _ in range(2):
        store.load_genesets(path, collection_name)
    assert list_enriched_terms() == {"planted"}
    path.write_text("\t".join(["other", "simulated", *simulated.GENES[100:]]))
    with pytest.raises(ConflictError, match="`replace=True`"):
        store.load_genesets(path, collection_name)
    store.load_genesets(path, collection_name, replace=True)
    assert list_enriched_terms() == set()


def test_demo_collection_is_default_only_for_demo(store, demo, simulated_run):
    def list_default_names(run_name):
        cohort = read_run(store.graph, run_name).cohorts[0]
        return [record.name for record in list_default_collections(store.graph, cohort)]

    assert list_default_names(demo["run"]) == ["demo-GO"]
    assert "demo-GO" not in list_default_names(simulated_run.run)
