"""The migration from formats 1 and 2, and changes to a whole store, on a server of their own.

Earlier releases wrote tests/format-N.backup from simulated inputs. Never regenerate them.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from netmark import ConflictError, DataError, NotFoundError, ServerError, Store
from netmark.workflows.migrate import migrate_store
from netmark_cypher import STORE_FORMAT
from netmark_loaders.identifiers import HUMAN_TAXON
from tests.support import simulated, studies
from tests.support.records import count_graph_elements

FORMAT_1_BACKUP = Path(__file__).parents[1] / "format-1.backup"
FORMAT_2_BACKUP = FORMAT_1_BACKUP.with_name("format-2.backup")
FORMAT_2_RUNS = frozendict(
    classes={"cohort": "study", "label": "site", "method": "greedy", "mode": "all-vs-all"},
    survival={"cohort": "study", "survival": "years,dead", "adjust": "age", "method": "signed"},
    trait={"cohort": "study", "trait": "size", "where": "age>50", "method": "signed"},
    cohorts={"cohort": ["study", "second"], "trait": "size", "method": "signed"},
    scores={"scores": "table"},
)
ACTIVITIES_QUERY = """
MATCH (:Run {name: $run})-[:FOUND]->(s)-[a:HAS_ACTIVITY]->(c)-[:HAS_SAMPLE]->(sample)
WHERE NOT isNaN(a.values[sample.position])
RETURN a.values[sample.position] AS value ORDER BY s.rank, c.name, sample.position
"""
ZEBRAFISH_TAXON = 7955


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("migrated")


@pytest.fixture(scope="module")
def migrated_store(home):
    with Store(home) as store:
        try:
            store.restore(FORMAT_1_BACKUP)
            yield store
        finally:
            store.stop()


@pytest.fixture(scope="module")
def migrated_run(migrated_store):
    return migrated_store.show("run")


@pytest.fixture(scope="module")
def repeated_run(migrated_store, migrated_run):
    """The same search by the current code."""
    names = ("cohort", "label", "network", "method", "top", "max_overlap", "permutations", "seed")
    options = {name: migrated_run[name] for name in names}
    return migrated_store.discover(**options, **migrated_run.parameters)


def set_store_property(store, name, value):
    store.query("MATCH (store:Netmark) SET store += $values", {"values": {name: value}}, write=True)


def test_format_is_updated(migrated_store):
    rows = migrated_store.query("MATCH (store:Netmark) RETURN store.format AS format")
    assert rows == [{"format": STORE_FORMAT}]


def test_subnetworks_match_repeated_search(migrated_run, repeated_run):
    assert set(migrated_run.subnetworks[0]["genes"]) & set(simulated.MODULE)
    assert migrated_run.subnetworks[0]["significant"]
    table = migrated_run.table.dropna(axis=1, how="all")  # format 1 lacks the newer properties
    assert {"genes", "score", "p_label", "p_network", "p_adjusted", "effects"} <= set(table)
    pd.testing.assert_frame_equal(table, repeated_run.table[table.columns])


def test_predictions_match_repeated_search(migrated_store, repeated_run):
    actual = migrated_store.predict("run", "cohort", "training").predictions
    expected = migrated_store.predict(repeated_run.run, "cohort", "training").predictions
    assert len(actual) == 60
    pd.testing.assert_frame_equal(pd.json_normalize(actual), pd.json_normalize(expected), atol=1e-3)


def test_repeated_evaluation_replaces_migrated_one(migrated_store, migrated_run):
    [migrated] = migrated_run.evaluations
    names = ("protocol", "classifier", "features", "folds", "repeats")
    repeated = migrated_store.evaluate("run", **{name: migrated[name] for name in names})
    assert repeated.auc == pytest.approx(migrated.auc)
    assert repeated.verdict == migrated.verdict
    assert migrated_store.show("run").evaluations == [repeated]


def test_collection_network_and_report_are_readable(migrated_store, migrated_run, tmp_path):
    assert migrated_store.enrich("run").terms[0]["id"] == "planted"
    assert migrated_store.neighbors("SIM000", "net").neighbors
    report = Path(migrated_store.report("run", tmp_path / "run.html").file).read_text()
    assert f"{migrated_run.evaluations[0].auc:.3f}" in report


def test_migration_is_idempotent(migrated_store):
    expected = (migrated_store.show("run"), count_graph_elements(migrated_store))
    migrate_store(migrated_store.graph)
    assert (migrated_store.show("run"), count_graph_elements(migrated_store)) == expected


def test_format_2_gains_effects_activities_and_numbers(tmp_path):
    with Store(tmp_path) as store:
        try:
            store.restore(FORMAT_2_BACKUP)
            [row] = store.query(
                "RETURN COUNT { (:Cohort {name: 'study'})-->(s WHERE s.age > 60) } AS n"
            )
            assert row["n"] == (studies.create_study(0, 60)[1]["age"] > 60).sum()
            assert store.show("survival").evaluations
            for name, options in FORMAT_2_RUNS.items():
                check_migrated_run(store, name, options)
        finally:
            store.stop()


def check_migrated_run(store, name, options):
    """Compare each gene's effect with that in a new run, whose members may differ."""
    runs = [store.show(name), store.discover(network="net", permutations=0, top=3, **options)]
    assert runs[0]["effect_name"] == runs[1]["effect_name"]
    keys = ["genes", "effects", "statistics", "p_values", "q_values"]
    migrated, repeated = (run.table[["effect_class", *keys]].explode(keys) for run in runs)
    pairs = migrated.merge(repeated, on=["effect_class", "genes"])
    assert len(pairs) >= 3
    for key in keys[1:]:
        assert pairs[f"{key}_x"].tolist() == pytest.approx(pairs[f"{key}_y"].tolist())
    if name != "scores":
        values = [row["value"] for row in store.query(ACTIVITIES_QUERY, {"run": name})]
        np.testing.assert_allclose(values, store.activity(name).T.to_numpy().ravel())


def test_newer_format_is_refused(migrated_store, home):
    expected_counts = count_graph_elements(migrated_store)
    set_store_property(migrated_store, "format", STORE_FORMAT + 1)
    try:
        with Store(home) as store, pytest.raises(ServerError, match=f"format {STORE_FORMAT + 1}"):
            store.delete("run")
    finally:
        set_store_property(migrated_store, "format", STORE_FORMAT)
    assert count_graph_elements(migrated_store) == expected_counts


def test_output_of_other_store_needs_replace(store, untested_run, migrated_store, tmp_path):
    migrated_store.discover("cohort", "kind", "net", name=untested_run.run, permutations=0)
    path = tmp_path / "subnetworks.tsv"
    store.export(untested_run.run, "tsv", path)
    with pytest.raises(ConflictError):
        migrated_store.export(untested_run.run, "tsv", path)


@pytest.fixture
def load_zebrafish_genes(migrated_store, tmp_path):
    """A function that loads a simulated gene table, which changes the store's default taxon."""

    def load_zebrafish_genes(gene_ids):
        columns = {"#tax_id": ZEBRAFISH_TAXON, "GeneID": gene_ids, "Symbol": simulated.GENES}
        columns |= {"Synonyms": "-", "dbXrefs": "-", "description": "simulated"}
        pd.DataFrame(columns).to_csv(tmp_path / "gene_info", sep="\t", index=False)
        assert migrated_store.load_genes(tmp_path / "gene_info").taxon == ZEBRAFISH_TAXON

    yield load_zebrafish_genes
    set_store_property(migrated_store, "taxon", HUMAN_TAXON)


@pytest.fixture
def zebrafish_cohort(migrated_store, load_zebrafish_genes, unique_name):
    load_zebrafish_genes(range(900_000, 900_120))
    expression, samples = simulated.create_cohort()
    return migrated_store.load_cohort(expression, f"{unique_name}-cohort", samples=samples).name


def test_conflicting_gene_tables_are_refused(
    migrated_store, zebrafish_cohort, load_zebrafish_genes, unique_name
):
    load_zebrafish_genes(range(900_119, 899_999, -1))
    migrated_store.load_network(simulated.create_network(), unique_name)
    with pytest.raises(DataError, match="gene tables"):
        migrated_store.discover(zebrafish_cohort, "kind", unique_name)


def test_different_organisms_are_refused(migrated_store, zebrafish_cohort, unique_name):
    migrated_store.load_network(simulated.create_network(), unique_name, taxon=HUMAN_TAXON)
    with pytest.raises(DataError, match=f"{ZEBRAFISH_TAXON} and {HUMAN_TAXON}"):
        migrated_store.discover(zebrafish_cohort, "kind", unique_name)


def test_enrichment_needs_annotations_of_organism(migrated_store, zebrafish_cohort, unique_name):
    migrated_store.load_network(simulated.create_network(), unique_name)
    run = migrated_store.discover(zebrafish_cohort, "kind", unique_name, permutations=0)
    with pytest.raises(NotFoundError, match=str(ZEBRAFISH_TAXON)):
        migrated_store.enrich(run.run)
