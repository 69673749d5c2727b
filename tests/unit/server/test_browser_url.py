"""The address of Neo4j Browser for a shared server."""

from urllib.parse import parse_qs

import pytest

from netmark.graph.connection import Address
from netmark.report.browser import build_url


@pytest.mark.parametrize(
    ("uri", "override", "expected_page", "expected_login"),
    [
        ("bolt://host:7687", "", "http://host:7474/browser/", "bolt://me@host:7687"),
        ("neo4j+s://[::1]", "", "https://[::1]:7473/browser/", "neo4j+s://me@[::1]"),
        (
            "bolt://neo4j:7687",
            "bolt://localhost:7687",
            "http://localhost:7474/browser/",
            "bolt://me@localhost:7687",
        ),
    ],
)
def test_url_uses_default_port(uri, override, expected_page, expected_login, monkeypatch):
    monkeypatch.setenv("NETMARK_BROWSER_BOLT_URI", override)
    page, query = build_url(Address(uri, "me", "secret"), None).split("?")
    assert page == expected_page
    assert parse_qs(query) == {"dbms": [expected_login]}
