import pytest

from tests.support.isolated_server import IsolatedServer


@pytest.fixture(scope="session")
def populated_server(tmp_path_factory):
    """A private server that tests may stop or kill, with the records of `populate_store`."""
    with IsolatedServer(tmp_path_factory.mktemp("populated")) as isolated:
        isolated.populate_store()
        yield isolated
