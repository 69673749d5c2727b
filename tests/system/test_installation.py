"""The wheel, and what a new process imports."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

PROJECT_DIRECTORY = Path(__file__).parents[2]
PYARROW_DIRECTORY = Path(sys.prefix, "pyarrow")  # off sys.path, as netmark does not require it


def run_python(*arguments, **variables):
    result = subprocess.run(
        [sys.executable, *arguments],
        cwd=PROJECT_DIRECTORY,
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_cli_import_loads_no_large_library():
    modules = run_python("-c", "import sys, netmark.cli; print(*sys.modules)").split()
    assert {"numpy", "neo4j", "rich"}.isdisjoint(modules)


def test_wheel_contains_all_package_files(tmp_path):
    run_python("-m", "hatchling", "build", "--target=wheel", f"--directory={tmp_path}")
    expected = {
        path.relative_to(PROJECT_DIRECTORY / name).as_posix()
        for name in ("app", "cypher", "loaders")
        for path in (PROJECT_DIRECTORY / name).glob("netmark*/**/*.*")
        if "__pycache__" not in path.parts
    }
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert expected <= set(wheel.namelist())


@pytest.mark.parametrize("has_pyarrow", [False, True])
def test_gene_table_loads_after_driver_import(store, unique_name, tmp_path, has_pyarrow):
    """The CLI imports the driver with NumPy hidden, which pyarrow must not observe."""
    if has_pyarrow and not PYARROW_DIRECTORY.exists():
        pytest.skip(f"needs pyarrow in {PYARROW_DIRECTORY}: run `make test`")
    path = tmp_path / "edges.tsv"
    path.write_text("source\ttarget\nTP53\tMDM2\n")
    store.load_network(path, unique_name)
    variables = {"PYTHONPATH": str(PYARROW_DIRECTORY)} if has_pyarrow else {}
    arguments = ("neighbors", "ENSG00000141510", "--network", unique_name, "--json")
    assert json.loads(run_python("-m", "netmark", *arguments, **variables))["gene"] == "TP53"
