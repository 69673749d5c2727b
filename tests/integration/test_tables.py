"""Tables on standard output."""

import csv
import io

from netmark import OptionError
from tests.support.special_names import FORMULA, SCRIPT, discover_with_special_names


def read_tsv(cli, *arguments):
    return list(
        csv.DictReader(io.StringIO(cli.get_text(*arguments, "--format=tsv")), delimiter="\t")
    )


def test_query_keeps_types_and_text(cli):
    query = """UNWIND [{n: 9007199254740993, text: '=1+1'}, {text: 'a\\tb\\n007'}] AS row
        RETURN row.n AS n, row.text AS `@text`, -0.5 AS x, ['+a', 1] AS items, {k: null} AS map"""
    shared = {"x": "-0.5", "items": "'+a, 1", "map": '{"k": null}'}
    assert read_tsv(cli, "query", query) == [
        {"n": "9007199254740993", "'@text": "'=1+1", **shared},
        {"n": "", "'@text": "a b 007", **shared},
    ]
    assert cli.get_text("query", "UNWIND [] AS x RETURN x", "--format=tsv") == ""
    for options in (["--format=csv"], ["--format=tsv", "--json"]):
        cli.get_error("query", "RETURN 1", *options, error_class=OptionError)


def test_probabilities_are_columns(cli, store, unique_name):
    run = discover_with_special_names(store, unique_name).run
    rows = read_tsv(cli, "predict", run, "--cohort", unique_name, "--scale=training")
    expected = store.predict(run, unique_name, "training").predictions
    assert list(rows[0]) == ["sample", "class", f"p({SCRIPT})", f"p({FORMULA})"]
    assert (f"'{FORMULA}", f"'{FORMULA}") in [(row["sample"], row["class"]) for row in rows]
    assert [float(row[f"p({FORMULA})"]) for row in rows] == [
        row["probabilities"][FORMULA] for row in expected
    ]


def test_enrichment_has_all_terms(cli, demo):
    rows = read_tsv(cli, "enrich", demo["run"])
    terms = demo["enrichment"]["terms"]
    assert [(int(row["rank"]), row["id"], row["genes"]) for row in rows] == [
        (term["rank"], term["id"], ", ".join(term["genes"])) for term in terms
    ]
    assert float(rows[0]["q"]) == terms[0]["q"]


def test_show_prints_directions_and_effects(cli, simulated_run):
    best = simulated_run.subnetworks[0]
    assert f"{best['symbols'][0]} +{best['effects'][0]:.2g}" in cli.get_text("show", "sim-run")
    for subnetwork in (best, simulated_run.subnetworks[-1]):
        members = cli.get_json("show", "sim-run", "--rank", subnetwork["rank"])["members"]
        keys = ("genes", "effects", "statistics", "p_values", "q_values")
        assert [
            (row["gene"], row["effect"], row["statistic"], row["p"], row["q"]) for row in members
        ] == list(zip(*(subnetwork[key] for key in keys), strict=True))
        assert [row["direction"] for row in members] == [
            "up" if effect > 0 else "down" for effect in subnetwork["effects"]
        ]
    assert "log2 fold change of b" in cli.get_text("show", "sim-run", "--rank=1")
    cli.get_error("show", "sim-run", "--rank=0", error_class=OptionError)
