"""Neo4j Browser of the private server, in real Chromium."""

import re
from pathlib import Path

from playwright.sync_api import expect

from netmark import Store
from netmark_cypher import load_saved_queries
from tests.support.chromium import launch_chromium

TIMEOUT_MILLISECONDS = 120_000
CREATE_DATA_TRANSFER = """bytes => {
  const transfer = new DataTransfer();
  transfer.items.add(new File([new Uint8Array(bytes)], "queries.zip", {type: "application/zip"}));
  return transfer;
}"""


def test_browser_draws_symbols_and_imports_favorites(populated_server, tmp_path):
    favorites = tmp_path / "queries.zip"
    with Store(populated_server.home) as store:
        link = store.browse("run", favorites=favorites)
        expected_symbols = set(store.show("run")["subnetworks"][0]["symbols"][:15])
    with launch_chromium() as chromium:
        page = chromium.new_page()
        page.set_default_timeout(TIMEOUT_MILLISECONDS)
        page.goto(link["url"])
        page.get_by_test_id("password").fill(Path(link["password_file"]).read_text())
        page.get_by_test_id("connect").click()
        page.get_by_text("node.Protein").first.wait_for()
        page.get_by_test_id("editor-Run").click()
        proteins = page.locator("g.node:has(circle[fill='#56B4E9'])")
        proteins.first.wait_for()
        assert expected_symbols <= {text.strip() for text in proteins.all_text_contents()}
        captions = page.locator("g.relationship").get_by_text(re.compile("^(seed|member) up"))
        expect(captions.first).to_be_attached()  # Browser truncates those of short links

        transfer = page.evaluate_handle(CREATE_DATA_TRANSFER, list(favorites.read_bytes()))
        for event in ("dragenter", "drop"):
            page.get_by_test_id("editor-Run").dispatch_event(event, {"dataTransfer": transfer})
        page.get_by_test_id("navigationFavorites").click()
        for name in load_saved_queries():
            title = page.get_by_text(re.compile(f"^{name}: "))
            expect(title).to_be_visible(timeout=TIMEOUT_MILLISECONDS)
