"""When `export` and `report` may overwrite a file, and the text of a report."""

from pathlib import Path
from typing import get_args

import pytest

from netmark import ConflictError, OptionError
from netmark.options import ClassifierName
from netmark.workflows.output_files import SUFFIXES
from tests.support.special_names import discover_with_special_names


@pytest.fixture(autouse=True)
def use_temporary_directory(store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_output(store, run, file_format, path=None, **options):
    if file_format == "report":
        return Path(store.report(run.run, path, **options).file)
    return Path(store.export(run.run, file_format, path, **options).file)


def assert_needs_replace(store, run, file_format, path):
    content = path.read_bytes()
    with pytest.raises(ConflictError, match="`replace=True`"):
        write_output(store, run, file_format, path)
    assert path.read_bytes() == content
    write_output(store, run, file_format, path, replace=True)
    assert path.read_bytes() != content
    assert list(Path().iterdir()) == [path]


@pytest.mark.parametrize("file_format", SUFFIXES)
def test_unedited_output_is_overwritten(store, simulated_run, file_format):
    for _ in range(2):
        path = write_output(store, simulated_run, file_format)
        assert path == Path("sim-run" + SUFFIXES[file_format])


def test_outdated_report_of_same_run_is_overwritten(store, untested_run):
    outdated = write_output(store, untested_run, "report").read_bytes()
    store.evaluate(untested_run.run, on="sim-2")
    assert write_output(store, untested_run, "report").read_bytes() != outdated


@pytest.mark.parametrize("file_format", SUFFIXES)
def test_edited_output_needs_replace(store, simulated_run, file_format):
    path = write_output(store, simulated_run, file_format)
    path.write_bytes(path.read_bytes() + b"\n")
    assert_needs_replace(store, simulated_run, file_format, path)


@pytest.mark.parametrize("file_format", ["report", "tsv"])
def test_output_of_other_run_needs_replace(store, simulated_run, untested_run, file_format):
    path = write_output(store, untested_run, file_format)
    assert_needs_replace(store, simulated_run, file_format, path)


@pytest.mark.parametrize("file_format", ["report", "tsv"])
def test_output_of_replaced_run_needs_replace(store, simulated_inputs, untested_run, file_format):
    path = write_output(store, untested_run, file_format)
    run = store.discover(**simulated_inputs, name=untested_run.run, permutations=0, replace=True)
    assert_needs_replace(store, run, file_format, path)


@pytest.mark.parametrize("file_format", SUFFIXES)
def test_output_of_other_format_is_kept(store, simulated_run, file_format):
    path = write_output(store, simulated_run, file_format)
    content = path.read_bytes()
    for other_format in SUFFIXES.keys() - {file_format}:
        with pytest.raises(ConflictError):
            write_output(store, simulated_run, other_format, path)
    assert path.read_bytes() == content


def test_cli_replaces_user_file_only_on_request(cli, simulated_run):
    path = Path("notes.html")
    path.write_text("<!DOCTYPE html>")
    arguments = ("report", "sim-run", "-o", path)
    assert "--replace" in cli.get_error(*arguments, error_class=ConflictError)
    assert path.read_text() == "<!DOCTYPE html>"
    assert cli.get_json(*arguments, "--replace") == {"file": "notes.html"}


def test_directory_is_never_replaced(store, simulated_run, tmp_path):
    with pytest.raises(OptionError):
        store.report("sim-run", tmp_path, replace=True)


def test_output_has_default_permissions(store, simulated_run):
    reference = Path("reference")
    reference.touch()
    assert write_output(store, simulated_run, "report").stat().st_mode == reference.stat().st_mode


def test_default_path_stays_in_working_directory(store, unique_name, tmp_path):
    path = write_output(store, discover_with_special_names(store, unique_name), "report")
    assert path.resolve().parent == tmp_path.resolve()


def test_report_describes_each_protocol_and_classifier(store, simulated_inputs):
    classifiers = get_args(ClassifierName.__value__)
    run = store.discover(**simulated_inputs, method="affinity", permutations=0)
    for classifier in classifiers:
        store.evaluate(run.run, on="sim-2", classifier=classifier)
    store.evaluate(run.run, on="sim-2", protocol="refit", folds=2, repeats=2)
    text = write_output(store, run, "report").read_text()
    assert "2-fold cross-validation, repeated 2 times" in text
    assert "doi:10.1186" in text
    assert text.count("was frozen and applied to 60 other samples") == len(classifiers)
    assert [name for name in classifiers if f"A model of {name} on" in text] == []
