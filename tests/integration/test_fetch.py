"""`fetch`, from a local mirror into the store."""

import functools
import hashlib
import http.server
import threading

import pytest

from netmark import InputError, OptionError
from tests.support import simulated


@pytest.fixture
def mirror_url(tmp_path, monkeypatch):
    """A URL with a password, at which the files in `tmp_path` are served."""
    monkeypatch.setattr("netmark.workflows.fetch.get_cache_directory", lambda _: tmp_path / "cache")
    simulated.write_inputs(tmp_path)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://user:secret@127.0.0.1:{server.server_port}"
        server.shutdown()


def test_source_is_recorded_without_password(cli, store, mirror_url, unique_name, tmp_path):
    url = f"{mirror_url}/edges.tsv"
    fetched = cli.get_json("fetch", "biogrid", "--url", url, "--name", unique_name)
    stored = store.show(unique_name)
    assert fetched["interactions"] == len(simulated.create_network())
    assert hashlib.sha256((tmp_path / "edges.tsv").read_bytes()).hexdigest() in stored.sources[0]
    assert "secret" not in str([fetched, dict(stored)])


def test_repeated_fetch_uses_cache(store, mirror_url, unique_name, tmp_path):
    expected = store.fetch("biogrid", url=f"{mirror_url}/edges.tsv", name=unique_name)
    (tmp_path / "edges.tsv").unlink()
    assert store.fetch("biogrid", url=f"{mirror_url}/edges.tsv", name=unique_name) == expected


def test_download_error_omits_password(cli, mirror_url):
    arguments = ("fetch", "biogrid", "--url", f"{mirror_url}/absent.tsv")
    assert "secret" not in cli.get_error(*arguments, error_class=InputError)


def test_cohort_option_is_refused_for_network(store, mirror_url, tmp_path):
    with pytest.raises(OptionError, match="`platform`"):
        store.fetch("biogrid", url=f"{mirror_url}/edges.tsv", platform=tmp_path / "edges.tsv")


def test_id_type_applies_to_network(store, mirror_url, unique_name, tmp_path):
    (tmp_path / "numeric.tsv").write_text("source\ttarget\n7157\t4193\n")
    store.fetch("biogrid", url=f"{mirror_url}/numeric.tsv", name=unique_name, id_type="entrez")
    assert store.neighbors("TP53", unique_name).neighbors[0]["symbol"] == "MDM2"
