"""Every request goes to a server of the test's own, on the loopback address."""

import gzip
import hashlib
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from netmark_loaders.errors import InputError
from netmark_loaders.expression import read_cohort
from netmark_loaders.networks import read_network
from netmark_loaders.providers import fetch_files

GENES = "/gene/DATA/GENE_INFO/Mammalia/Homo_sapiens.gene_info.gz"
TABLE = gzip.compress(b"#tax_id\tGeneID\tSymbol\n9606\t1\tA\n")
SERIES = b"""\
!Sample_geo_accession\tGSM1\tGSM2
!Sample_platform_id\tGPL1234\tGPL1234
!series_matrix_table_begin
ID_REF\tGSM1\tGSM2
p\t1.5\t2.5
!series_matrix_table_end
"""
PLATFORM = b"ID\tGene ID\np\t7157\n"


class Truncated(bytes):
    """A response body of which the server sends only the first 100,000 requested bytes."""


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serve `files`, whose values are bytes, a status, or a list of those to send in order."""
    files = {}
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.headers)
            response = files.get(self.path, 404)
            response = response.pop(0) if isinstance(response, list) else response
            if "python" in self.headers["User-Agent"].lower():
                response = 403
            if isinstance(response, int):
                self.send_response(response)
                if response == 429:
                    self.send_header("Retry-After", "7")
                self.end_headers()
                return
            start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if state.has_ranges else 0
            self.send_response(206 if start else 200)
            self.send_header("Content-Range", f"bytes {start}-{len(response) - 1}/{len(response)}")
            self.send_header("Content-Length", str(len(response) - start))
            self.send_header("Last-Modified", "Mon, 12 Sep 2022 10:00:00 GMT")
            self.end_headers()
            self.wfile.write(
                response[start:][: 100_000 if isinstance(response, Truncated) else None]
            )

        def log_message(self, *_):
            pass

    delays = []
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("urllib3.util.retry.time", SimpleNamespace(sleep=delays.append))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{http.server_port}"
        state = SimpleNamespace(
            files=files,
            requests=requests,
            delays=delays,
            has_ranges=True,
            url=url,
            fetch=partial(fetch_files, cache=tmp_path, url=url),
        )
        yield state
        http.shutdown()


def test_cache_record_and_corruption(server):
    server.files[GENES] = TABLE
    first = server.fetch("genes", progress=True)["genes"]
    assert (first.url, first.date) == (server.url + GENES, "2022-09-12")
    assert first.sha256 == hashlib.sha256(TABLE).hexdigest()
    assert (server.fetch("genes")["genes"], len(server.requests)) == (first, 1)
    first.path.write_bytes(b"damaged")
    assert server.fetch("genes")["genes"].path.read_bytes() == TABLE


def test_transient_failures_are_retried(server):
    server.files[GENES] = [503, 429, TABLE]
    assert server.fetch("genes")["genes"].path.read_bytes() == TABLE
    assert server.delays == [7]


@pytest.mark.parametrize("has_ranges", [True, False])
def test_interrupted_download_is_resumed(has_ranges, server):
    server.has_ranges = has_ranges
    table = b"".join(b"9606\t%d\tA\n" % index for index in range(20_000))
    server.files[GENES] = [Truncated(table), table]
    assert server.fetch("genes")["genes"].path.read_bytes() == table
    assert 0 < int(server.requests[1]["Range"][6:-1]) <= 100_000
    assert server.requests[1]["If-Range"] == "Mon, 12 Sep 2022 10:00:00 GMT"


@pytest.mark.parametrize("build", ["GRCh38.p13", "GRCm39"])
def test_rnaseq_series_includes_counts(build, server, human_genes):
    name = f"GSE781_raw_counts_{build}_NCBI.tsv.gz"
    counts_path = f"/geo/download/?type=rnaseq_counts&acc=GSE781&format=file&file={name}"
    matrix = SERIES.replace(b"p\t1.5\t2.5\n", b"")
    server.files["/geo/series/GSEnnn/GSE781/matrix/GSE781_series_matrix.txt.gz"] = matrix
    server.files["/geo/download/?acc=GSE781"] = f'<a href="{counts_path}">'.encode()
    server.files[counts_path] = gzip.compress(b"GeneID\tGSM1\tGSM2\n7157\t50\t90\n4193\t70\t80\n")
    files = server.fetch("GSE781")
    cohort = read_cohort(files["cohort"].path, human_genes, samples=files["samples"].path)
    assert files["cohort"].path.name == name
    assert cohort.genes["symbol"].tolist() == ["MDM2", "TP53"]
    assert cohort.samples["platform_id"].to_dict() == {"GSM1": "GPL1234", "GSM2": "GPL1234"}


@pytest.mark.parametrize(
    ("response", "cause", "request_count"),
    [
        (404, "status 404", 1),
        (500, "status 500", 4),
        (b"<html><body>Are you a robot?</body></html>", "web page", 1),
        (TABLE[:-9], "truncated", 1),
    ],
    ids=range(4),
)
def test_failed_refresh_keeps_cached_file(response, cause, request_count, server):
    server.files[GENES] = TABLE
    server.fetch("genes")
    server.files[GENES] = response
    with pytest.raises(InputError, match=cause):
        server.fetch("genes", refresh=True)
    assert server.fetch("genes")["genes"].path.read_bytes() == TABLE
    assert len(server.requests) == 1 + request_count


@pytest.mark.parametrize(
    "platform",
    [
        "/geo/platforms/GPL1nnn/GPL1234/annot/GPL1234.annot.gz",
        "/geo/query/acc.cgi?targ=self&acc=GPL1234&form=text&view=full",
    ],
)
def test_series_includes_platform(platform, server, human_genes):
    server.files["/geo/series/GSEnnn/GSE781/matrix/GSE781_series_matrix.txt.gz"] = SERIES
    server.files[platform] = PLATFORM
    files = server.fetch("gse781")
    cohort = read_cohort(files["cohort"].path, human_genes, platform=files["platform"].path)
    assert cohort.genes["symbol"].tolist() == ["TP53"]
    assert files["platform"].path.name.startswith("GPL1234")
    server.files.clear()
    assert server.fetch("GSE781") == files


def test_multi_platform_series_requires_choice(server):
    directory = "/geo/series/GSE14nnn/GSE14520/matrix/"
    names = [f"GSE14520-GPL{number}_series_matrix.txt.gz" for number in (571, 3921)]
    server.files[directory] = " ".join(f'<a href="{name}">' for name in names).encode()
    server.files[directory + names[0]] = SERIES.replace(b"p\t1.5\t2.5\n", b"")
    with pytest.raises(InputError, match="GSE14520-GPL3921, GSE14520-GPL571"):
        server.fetch("GSE14520")
    assert list(server.fetch("GSE14520-GPL571")) == ["cohort"]


def test_string_includes_aliases(server, human_genes, list_pairs):
    path = "/download/{0}.v12.5/9606.{0}.v12.5.txt.gz".format
    links = b"protein1 protein2 combined_score\n9606.ENSP1 9606.ENSP2 900\n"
    server.files[path("protein.physical.links.detailed")] = links
    server.files[path("protein.info")] = b"9606.ENSP1\tTP53\n9606.ENSP2\tMDM2\n"
    files = server.fetch("string")
    network = read_network(files["network"].path, human_genes, aliases=files["aliases"].path)
    assert list_pairs(network) == {"MDM2-TP53"}


def test_single_file_url(server):
    server.files["/old/go.obo"] = b"[Term]\nid: GO:1\n"
    files = server.fetch("go", url=f"{server.url}/old/go.obo")
    assert {role: file.path.name for role, file in files.items()} == {"ontology": "go.obo"}


def test_invalid_source_and_url(server):
    with pytest.raises(InputError, match="biogrid, string"):
        server.fetch("kegg")
    with pytest.raises(InputError, match="must start with http"):
        server.fetch("genes", url="mirror")
    assert not server.requests
