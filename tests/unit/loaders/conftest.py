"""Fixtures for the readers' tests, all of whose inputs are simulated."""

import pytest

from netmark_loaders.identifiers import load_human_genes


@pytest.fixture(scope="session")
def human_genes():
    return load_human_genes()


@pytest.fixture(scope="session")
def symbols(human_genes):
    """300 unambiguous human symbols."""
    table = human_genes.table.drop_duplicates("symbol", keep=False)
    candidates = table["symbol"][table["symbol"].str.fullmatch(r"[A-Z]{4}\d")]
    return candidates.tolist()[::7][:300]


@pytest.fixture
def write_file(tmp_path):
    """Write bytes, or text in which `|` stands for a tab and `¦` for a bar."""

    def write_file(content, name="table.txt"):
        if isinstance(content, str):
            content = content.replace("|", "\t").replace("¦", "|").encode()
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return write_file


@pytest.fixture
def list_pairs():
    """Return a network's interactions as a set of `A-B`, by symbol."""

    def list_pairs(network):
        symbols = network.genes["symbol"].to_numpy()
        return {"-".join(sorted(ends)) for ends in symbols[network.edges[["a", "b"]].to_numpy()]}

    return list_pairs
