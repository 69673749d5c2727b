"""Tasks resume from their checkpoints."""

import os

import pytest

from netmark.execution.checkpoints import keep_checkpoints
from netmark.execution.executor import Executor

started_tasks = []


def multiply(factor, task):
    started_tasks.append(task)
    return factor * task


def run_tasks(factor, interrupt_at=None):
    started_tasks.clear()
    outputs = []
    with keep_checkpoints():
        for output in Executor().map_tasks(multiply, factor, range(5), ""):
            outputs.append(output)
            if len(outputs) == interrupt_at:
                raise KeyboardInterrupt
    return outputs


@pytest.fixture
def checkpoint_directory(monkeypatch, tmp_path):
    """That of three of five tasks with the factor 2."""
    monkeypatch.setattr("netmark.execution.checkpoints.get_cache_directory", lambda _: tmp_path)
    with pytest.raises(KeyboardInterrupt):
        run_tasks(2, interrupt_at=3)
    (directory,) = tmp_path.iterdir()
    return directory


def test_only_the_remaining_tasks_run(checkpoint_directory):
    assert run_tasks(2) == [0, 2, 4, 6, 8]
    assert started_tasks == [3, 4]
    assert not checkpoint_directory.exists()


def test_other_arguments_do_not_resume(checkpoint_directory):
    assert run_tasks(3) == [0, 3, 6, 9, 12]
    assert checkpoint_directory.exists()


def test_truncated_output_is_computed_again(checkpoint_directory):
    (checkpoint_directory / "1").write_bytes(b"\x80")
    assert run_tasks(2) == [0, 2, 4, 6, 8]
    assert started_tasks == [1, 2, 3, 4]


def test_old_checkpoint_expires(checkpoint_directory):
    os.utime(checkpoint_directory, (0, 0))
    run_tasks(3)
    assert not checkpoint_directory.exists()
