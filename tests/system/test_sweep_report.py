"""The report of a sweep, in Chromium without a network."""

from xml.etree import ElementTree

from playwright.sync_api import expect

from tests.support.chromium import launch_chromium, open_offline_pages
from tests.support.special_names import SCRIPT, discover_with_special_names

PHONE_WIDTH = 390


def test_line_plot_has_method_without_varied_option(store, simulated_inputs, tmp_path):
    vary = ["method=signed,greedy,affinity", "hops=1,2"]
    sweep = store.sweep(**simulated_inputs, vary=vary, folds=2, report=tmp_path / "sweep.html")
    with launch_chromium() as browser, open_offline_pages(browser) as open_page:
        plot = open_page(sweep.report, 1280).locator("figure", has_text="AUC by method")
        expect(plot).to_contain_text("Subnetworks")  # the series of affinity, which has no hops


def test_plots_fit_and_save_with_titles(store, unique_name, tmp_path):
    run = discover_with_special_names(store, unique_name)
    vary = ["hops=1,2", "features=1,2"]
    options = {"method": "cobalt", "alpha": 1, "folds": 2, "report": tmp_path / "sweep.html"}
    sweep = store.sweep(run.cohort, "kind", run.network, vary=vary, name=SCRIPT, **options)
    with launch_chromium() as browser, open_offline_pages(browser) as open_page:
        page = open_page(sweep.report, PHONE_WIDTH)
        expect(page.locator("h1")).to_have_text(SCRIPT)
        expect(page.locator("#verdict")).to_contain_text("itself a selection")
        expect(page.locator("#accuracy tbody tr").last).to_contain_text(
            f"{sweep.runs[3]['auc']:.3f}"
        )
        assert page.locator("figure svg").count() == page.locator("figure").count() == 8
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE_WIDTH
        with page.expect_download() as download:
            page.get_by_label("Save as SVG: AUC by hops").click()
        texts = set(ElementTree.parse(download.value.path()).getroot().itertext())
    assert {"AUC by hops, with 95% intervals", "features 1", "features 2", "hops", "AUC"} <= texts
