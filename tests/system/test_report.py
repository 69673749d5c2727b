"""The HTML report, in Chromium without a network."""

import itertools
import re
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from netmark.graph.runs import read_run
from tests.support import simulated
from tests.support.chromium import launch_chromium, open_offline_pages
from tests.support.special_names import SCRIPT, discover_with_special_names
from tests.support.studies import create_study

CYTOSCAPE = "document.querySelector('#graph')._cyreg.cy"
VISIBLE_RANKS = "tr[data-rank]:visible td:first-child"
SELECTED_ROW = "tr[aria-current]"
TITLE = "[data-slot=title]"
FIND_CLIPPED_TEXTS = """markup => {
  const svg = new DOMParser().parseFromString(markup, "image/svg+xml").documentElement;
  document.body.append(svg);
  const frame = svg.getBoundingClientRect();
  const isClipped = ({left, right, top, bottom}) =>
    left < frame.left || right > frame.right || top < frame.top || bottom > frame.bottom;
  const texts = [...svg.querySelectorAll("text")];
  return texts.filter(text => isClipped(text.getBoundingClientRect())).map(text => text.innerHTML);
}"""


@pytest.fixture(scope="module")
def chromium():
    with launch_chromium() as browser:
        yield browser


@pytest.fixture
def open_report(chromium, store, tmp_path):
    """A function that opens a run's report."""

    def open_report(run, width=1280):
        page = open_page(store.report(run["run"], tmp_path / "report.html").file, width)
        expect(page.locator("#null svg" if run.get("scores") else "#activity svg")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        return page

    with open_offline_pages(chromium) as open_page:
        yield open_report


@pytest.fixture(scope="module")
def evaluated_run(store, simulated_inputs):
    run = store.discover(**simulated_inputs, method="greedy", permutations=19)
    store.evaluate(run.run, folds=2, protocol="paper")
    return store.show(run.run)


def get_node_roles(page):
    script = f"{CYTOSCAPE}.nodes().map(node => [node.data('symbol'), node.data('role')])"
    return dict(page.evaluate(script))


def test_parameters_repeat_run(cli, store, simulated_inputs, open_report):
    run = store.discover(**simulated_inputs, method="greedy")
    flags = open_report(run).locator(".record dd").first.text_content().split()
    repeated = cli.get_json("discover", "--cohort=sim", "--label=kind", "--network=sim-net", *flags)
    assert repeated["subnetworks"] == run.subnetworks


def test_demo_report_shows_results_and_provenance(store, demo, open_report):
    page = open_report(demo)
    for result in (demo, *demo["evaluations"]):
        expect(page.locator("#verdict")).to_contain_text(result["verdict"])
    null_scores = read_run(store.graph, demo["run"]).details["best_of_shuffles"]
    point_count = len(demo["subnetworks"]) + sum(map(len, null_scores.values()))
    expect(page.locator("#null circle")).to_have_count(point_count)
    expect(page.locator("#roc-1 polyline")).to_have_count(3 * len(demo["classes"]))
    card = page.locator("#evaluation-1 .card:has(.contingency)")
    assert card.evaluate("card => card.scrollWidth <= card.clientWidth")
    counts = card.locator("td[style]").all_inner_texts()
    assert list(map(float, counts)) == np.ravel(demo["evaluations"][0]["contingency"]).tolist()
    for text in (store.show("demo").sha256, "Erten et al. 2012. Identifying", *demo["versions"]):
        expect(page.locator("#methods")).to_contain_text(text)
    assert Path(demo["report"]).stat().st_size < 10e6


def test_selected_subnetwork_is_drawn(store, demo, open_report):
    page = open_report(demo)
    rank = demo["enrichment"]["terms"][-1]["rank"]
    subnetwork = demo["subnetworks"][rank - 1]
    page.locator("#tabs").get_by_text(subnetwork["target"]).click()
    page.locator(f"tr[data-rank='{rank}']").click()
    graph = store.to_networkx(demo["run"], rank)
    assert get_node_roles(page) == {node["symbol"]: node["role"] for node in graph.nodes.values()}
    assert page.evaluate(f"{CYTOSCAPE}.edges().length") == graph.number_of_edges()
    assert page.evaluate(f"{CYTOSCAPE}.png().length") > 10_000
    expect(page.locator("#heat")).to_contain_text("covered" + subnetwork["symbols"][0])
    colors = page.evaluate(f"{CYTOSCAPE}.nodes().map(node => node.data('color'))")
    cells = page.locator("#members td:nth-child(2)").all_inner_texts()
    for effect, color, cell in zip(subnetwork["effects"], colors, cells, strict=False):
        red, _, blue = map(int, re.findall(r"\d+", color))
        assert (red - blue) * effect >= 0
        assert float(cell.replace("\N{MINUS SIGN}", "-")) == pytest.approx(effect, abs=0.006)
    assert len(cells) == subnetwork["size"]
    expect(page.locator("#activity circle")).to_have_count(demo["samples"])
    expect(page.locator("[data-slot=terms]")).to_contain_text("GO:")


def test_table_sorts_best_first_and_follows_keyboard(evaluated_run, open_report):
    page = open_report(evaluated_run)
    page.get_by_role("button", name="Size").press("Enter")
    by_size = sorted(evaluated_run.subnetworks, key=lambda item: -item["size"])
    expect(page.locator(VISIBLE_RANKS)).to_have_text([str(item["rank"]) for item in by_size])
    page.locator(SELECTED_ROW).focus()
    for key, index in (("Home", 0), ("ArrowDown", 1), ("End", -1), ("ArrowUp", -2)):
        page.keyboard.press(key)
        expect(page.locator(TITLE)).to_contain_text(f"Subnetwork {by_size[index]['rank']}:")


def test_table_shows_direction_term_and_replication(demo, open_report):
    page = open_report(demo)
    term = demo["enrichment"]["terms"][0]
    row = page.locator(f"tr[data-rank='{term['rank']}']")
    replications = {item["rank"]: item for item in demo["evaluations"][1]["subnetworks"]}
    expect(row.locator(".direction")).to_have_text(
        demo["subnetworks"][term["rank"] - 1]["direction"]
    )
    expect(row.locator(".genes small")).to_have_text(term["name"])
    expect(row.locator(".replicated")).to_have_text(
        "yes" if replications[term["rank"]]["replicated"] else "no"
    )
    expect(page.locator("#methods > p")).to_contain_text("where project=READ")
    expect(page.locator("#verdict .explanation")).to_be_visible()
    expect(page.locator("#methods")).not_to_contain_text("use 0 of")


def test_address_restores_view(demo, open_report):
    page = open_report(demo)
    page.locator("#tabs").get_by_text("CMS3").click()
    page.get_by_role("button", name="Size").click()
    page.locator(VISIBLE_RANKS).nth(20).click()
    page.locator("#verdict a").first.click()
    expected_ranks = page.locator(VISIBLE_RANKS).all_inner_texts()
    page.reload()
    expect(page.locator(TITLE)).to_contain_text(f"Subnetwork {expected_ranks[20]}:")
    expect(page.locator(VISIBLE_RANKS)).to_have_text(expected_ranks)


def test_overview_counts_interactions_between_modules(store, demo, open_report):
    page = open_report(demo)
    modules = page.locator("[data-module]")
    ranks = modules.evaluate_all("items => items.map(item => Number(item.dataset.module))")
    subnetworks = [demo["subnetworks"][rank - 1] for rank in ranks]
    assert {item["significant"] for item in subnetworks} == {True}
    rows = store.query(
        "MATCH (a:Protein {network: $name})-[:INTERACTS]->(b) RETURN a.id AS a, b.id AS b",
        {"name": demo["network"]},
    )
    network = nx.Graph([(row["a"], row["b"]) for row in rows])
    pairs = itertools.combinations([set(item["genes"]) for item in subnetworks], 2)
    counts = [(nx.cut_size(network, a - b, b - a), len(a & b)) for a, b in pairs]
    expected = [f"Interactions: {a}. Shared genes: {b}." for a, b in counts if a or b]
    assert expected
    assert page.locator("#overview path title").all_text_contents() == expected
    modules.last.locator("text").first.click()
    expect(page.locator(TITLE)).to_contain_text(f"Subnetwork {ranks[-1]}:")


def test_search_matches_exact_gene(store, demo, open_report):
    page = open_report(demo)
    search_box = page.get_by_label("Find a gene")
    members = {*item["symbols"] for item in demo["subnetworks"]}
    prefix = min(a for a, b in itertools.pairwise(sorted(members)) if b.startswith(a))
    search_box.fill(prefix.lower())
    expected = {item["rank"] for item in demo["subnetworks"] if prefix in item["symbols"]}
    rows = page.locator("tr[data-rank]:not([hidden]) td:first-child")
    assert set(map(int, rows.all_text_contents())) == expected
    assert page.evaluate(f"{CYTOSCAPE}.nodes('.hit').map(node => node.data('symbol'))") == [prefix]
    nodes = store.to_networkx(demo["run"]).nodes(data=True)
    search_box.fill(next(gene_id for gene_id, node in nodes if node["role"] == "bridge"))
    expect(page.locator("#search-result")).to_contain_text("a bridge in")
    search_box.fill(prefix[:2])
    expect(page.locator("#search-result")).to_contain_text("was not measured")
    expect(page.locator("#network")).to_be_hidden()


def test_graph_on_touch_screen_is_locked_and_resets(chromium, store, simulated_run, tmp_path):
    uri = Path(store.report(simulated_run.run, tmp_path / "report.html").file).as_uri()
    viewport = {"width": 375, "height": 700}
    with chromium.new_context(has_touch=True, is_mobile=True, viewport=viewport) as context:
        page = context.new_page()
        page.goto(uri)
        expect(page.locator("#legend svg")).to_be_visible()
        expect(page.locator("#graph")).to_have_css("pointer-events", "none")
        page.locator("#unlock").tap()
        expect(page.locator("#graph")).to_have_css("pointer-events", "auto")
        expected_pan = page.evaluate(f"{CYTOSCAPE}.pan()")
        page.evaluate(f"void {CYTOSCAPE}.panBy({{x: 5000, y: 0}})")
        page.locator("#reset").tap()
        assert page.evaluate(f"{CYTOSCAPE}.pan()") == pytest.approx(expected_pan)


def test_nested_auc_precedes_paper_auc(evaluated_run, open_report):
    first_row = open_report(evaluated_run).locator("#evaluation-1 tbody tr").first
    expect(first_row).to_contain_text(f"{evaluated_run.evaluations[0].nested['auc']:.3f}")


def test_figures_download_as_svg(evaluated_run, open_report):
    page = open_report(evaluated_run)
    seed_gene = evaluated_run.subnetworks[0]["symbols"][0]
    expected_texts = {
        "graph": ["Subnetwork 1: up in b", seed_gene, "log2 fold change, b vs. a", "seed"],
        "heat": ["Subnetwork 1: up in b", seed_gene, "+3"],
        "activity": ["Activity by class", "b (30)"],
        "null": ["19 label permutations"],
        "roc-1": [f"Subnetworks (AUC {evaluated_run.evaluations[0].nested['auc']:.3f})"],
    }
    for figure, texts in expected_texts.items():
        with page.expect_download() as download:
            page.locator(f"[data-save={figure}]").click()
        svg = ElementTree.parse(download.value.path()).getroot()
        assert svg.tag.endswith("}svg")
        for text in (evaluated_run.run, *texts):
            assert text in "".join(svg.itertext())
        assert page.evaluate(FIND_CLIPPED_TEXTS, download.value.path().read_text()) == []


def test_heat_map_shows_z_of_members(simulated_run, open_report):
    page = open_report(simulated_run)
    values = simulated.create_cohort()[0].loc[simulated_run.subnetworks[0]["genes"]].T
    z = (values - values.mean()) / values.std()
    levels = np.rint(4 * z.clip(-3, 3)).to_numpy(int).ravel() + 12
    script = "paths => paths.map(path => path.getAttribute('d'))"
    cell_counts = [path.count("M") for path in page.locator("#heat path").evaluate_all(script)]
    assert cell_counts == np.bincount(levels, minlength=25).tolist()


def test_five_classes_without_significance_fit_narrow_viewport(store, discover_in, open_report):
    cohort = simulated.create_cohort(sample_count=100, classes="abcde", shift=0)
    run = discover_in(*cohort, method="cobalt", permutations=None)
    store.evaluate(run.run, folds=2)
    page = open_report(run, width=360)
    assert run.significant == 0
    expect(page.locator("#verdict")).to_contain_text(run.verdict)
    expect(page.locator("#network")).to_contain_text("Not significant")
    expect(page.locator("#activity rect[stroke]")).to_have_count(5)
    expect(page.locator("#overview-card")).to_be_hidden()
    expect(page.locator("#methods")).to_contain_text("Besag and Clifford 1991. Sequential")


def test_untested_run_lists_best_50_subnetworks(store, simulated_inputs, open_report):
    options = {"method": "greedy", "top": "all", "max_overlap": 1, "permutations": 0}
    run = store.discover(**simulated_inputs, **options)
    page = open_report(run)
    expect(page.locator("tr[data-rank]")).to_have_count(50)
    expect(page.locator("#null")).to_have_count(0)
    count_text = f"50 of {len(run.subnetworks)}"
    for text in (count_text, run.verdict, f"netmark evaluate {run.run}", "--top all"):
        expect(page.locator("body")).to_contain_text(text)
    gene = run.subnetworks[-1]["symbols"][0]
    page.get_by_label("Find a gene").fill(gene)
    expected_count = sum(gene in item["symbols"] for item in run.subnetworks[50:])
    expect(page.locator("#unlisted li mark")).to_have_text([gene] * expected_count)


def test_subnetwork_of_200_genes_is_drawn(store, unique_name, open_report):
    genes = [f"SIM{index:03d}" for index in range(300)]
    samples = simulated.create_cohort(sample_count=30)[1]
    values = np.random.default_rng(0).normal(8 + 2 * (samples["kind"] == "b"), 1, (300, 30))
    store.load_cohort(pd.DataFrame(values, genes, samples.index), unique_name, samples=samples)
    network = store.load_network(nx.star_graph(genes), f"{unique_name}-net").name
    options = {"method": "signed", "max_size": 300, "permutations": 0, "sample_shift": "keep"}
    run = store.discover(unique_name, "kind", network, **options)
    page = open_report(run)
    assert run.subnetworks[0]["size"] >= 200
    assert set(run.subnetworks[0]["symbols"]) <= set(get_node_roles(page))
    expect(page.locator("#if-cut")).to_be_visible()


def test_special_names_are_rendered_as_text(store, unique_name, open_report):
    run = discover_with_special_names(store, unique_name)
    page = open_report(run)
    expect(page.locator("h1")).to_have_text(run.run)
    expect(page.locator("#tabs")).to_contain_text(SCRIPT)
    expect(page.locator("#activity")).to_contain_text(f"{SCRIPT}:")
    page.get_by_label("Find a gene").fill(SCRIPT)
    assert SCRIPT in get_node_roles(page)


@pytest.mark.parametrize("width", [1280, 375])
def test_survival_report_has_curves_and_a_forest_plot(
    store, simulated_inputs, unique_name, open_report, width
):
    names = [f"{unique_name}-{index}" for index in range(3)]
    for seed, name in enumerate(names):
        expression, samples = create_study(seed, prefix=name)
        store.load_cohort(expression, name, samples=samples)
    run = store.discover(
        names[0], network="sim-net", survival="years,dead", adjust="age", permutations=0
    )
    evaluation = store.evaluate(run.run, on=names[1:])
    page = open_report(run, width)
    expect(page.locator("#forest-1-1 circle")).to_have_count(3)
    expect(page.locator("#forest-1-1")).to_contain_text(f"{evaluation.pooled['hazard_ratio']:#.3g}")
    expect(page.locator("#survival-1-2 path")).to_have_count(2)
    for curve in evaluation.cohorts[0]["curves"]:
        expect(page.locator("#survival-1-2")).to_contain_text(
            f"{curve['group']}{curve['at_risk'][0]}"
        )
    expect(page.locator(".replication tbody tr")).to_have_count(len(evaluation.subnetworks))
    expect(page.locator("#methods")).to_contain_text("Freedman and Lane")


def test_report_of_gene_scores_has_no_sample_figures(
    store, open_report, simulated_inputs, unique_name
):
    store.load_scores(pd.DataFrame({"gene": simulated.MODULE}), unique_name)
    page = open_report(store.discover(scores=unique_name, network="sim-net"))
    expect(page.locator("[data-slot=statistics]")).to_contain_text("(connected)")
    expect(page.locator("#members td:last-child").first).to_have_text("1.000")
    expect(page.locator("#graph canvas").first).to_be_visible()
    expect(page.locator("#heat, #activity")).to_have_count(0)
