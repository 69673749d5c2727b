"""The template of a new store."""

import pytest

from netmark.server.startup_cache import StartupCache

CONTENT = bytes(range(256))


@pytest.fixture
def cache(tmp_path):
    for name in ("databases/neo4j/nodes", "databases/system/users", "dbms/auth.ini"):
        path = tmp_path / "data" / name
        path.parent.mkdir(parents=True)
        path.write_bytes(CONTENT)
    cache = StartupCache(tmp_path / "classes.aot", tmp_path / "template.zip")
    cache.write_template(tmp_path / "data")
    return cache


def test_template_excludes_user_accounts(cache, tmp_path):
    assert cache.extract_template(tmp_path / "new")
    files = {path: path.read_bytes() for path in (tmp_path / "new").rglob("*") if path.is_file()}
    assert files == {tmp_path / "new/databases/neo4j/nodes": CONTENT}


@pytest.mark.parametrize("index", [100, -22])
def test_damaged_template_is_deleted(cache, tmp_path, index):
    content = bytearray(cache.template_file.read_bytes())
    content[index] ^= 1
    cache.template_file.write_bytes(content)
    assert not cache.extract_template(tmp_path / "new")
    assert not cache.template_file.exists()
