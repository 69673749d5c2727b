"""The code blocks of the manual run, each page on a store that has only the demo."""

import contextlib
import re
import shlex
from pathlib import Path

import pytest

from netmark import Store
from tests.support.cli import CliRunner
from tests.support.records import delete_records, list_record_names

CODE_BLOCK = re.compile(r"^```(sh|python|cypher)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in sorted(Path(__file__).parents[2].glob("docs/*.md"))
    if CODE_BLOCK.search(page.read_text())
]


@pytest.fixture(scope="module")
def demo_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("docs")
    with Store(home) as store:
        try:
            with contextlib.chdir(home):
                store.demo()
            yield home
        finally:
            store.stop()


@pytest.fixture
def default_store(demo_home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NETMARK_HOME", str(demo_home))
    monkeypatch.delenv("NEO4J_URI", raising=False)
    with Store() as store:
        demo_names = list_record_names(store)
        yield store
        delete_records(store, demo_names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_code_blocks_run(default_store, page):
    namespace = {}
    for language, code in CODE_BLOCK.findall(page.read_text()):
        if language == "python":
            exec(code, namespace)
        elif language == "cypher":
            assert default_store.query(code), code
        else:
            for line in code.replace("\\\n", "").splitlines():
                program, *arguments = shlex.split(line, comments=True)
                assert program == "netmark"
                assert CliRunner().get_text(*arguments)
    for value in namespace.values():
        if isinstance(value, Store):
            value.close()
