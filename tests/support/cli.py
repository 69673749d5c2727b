"""Running the command line in the test process."""

import contextlib
import io
import json
import logging
from typing import NamedTuple

import pytest

from netmark.cli import main
from netmark.errors import NetmarkError
from netmark.progress import logger


class CliResult(NamedTuple):
    exit_code: int
    stdout: str
    stderr: str
    error: NetmarkError | None  # the exception that the command reported


class CliRunner:
    def invoke(self, *arguments):
        stdout = io.StringIO()
        stderr = io.StringIO()
        with (
            restore_logging(),
            contextlib.redirect_stdout(stdout),
            contextlib.redirect_stderr(stderr),
            pytest.raises(SystemExit) as exit_info,
        ):
            main([str(argument) for argument in arguments])
        error = exit_info.value
        while error is not None and not isinstance(error, NetmarkError):
            error = error.__context__
        return CliResult(exit_info.value.code, stdout.getvalue(), stderr.getvalue(), error)

    def get_text(self, *arguments):
        """Return the standard output of a command that must succeed."""
        result = self.invoke(*arguments)
        assert result.exit_code == 0, result.stderr
        return result.stdout

    def get_json(self, *arguments):
        return json.loads(self.get_text(*arguments, "--json"))

    def get_error(self, *arguments, error_class=object):
        """Return the standard error of a command that must fail with one message."""
        result = self.invoke(*arguments)
        assert result.exit_code == 1, result
        assert result.stdout == ""
        assert result.stderr.count("Error: ") == 1, result.stderr
        assert isinstance(result.error, error_class), repr(result.error)
        return result.stderr


@contextlib.contextmanager
def restore_logging():
    """Undo the logging configuration of a command."""
    level = logger.level
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(logging.root, "handlers", logging.root.handlers)
        patch.setattr(logger, "handlers", logger.handlers)
        patch.setattr(logger, "propagate", logger.propagate)
        try:
            yield
        finally:
            logger.setLevel(level)
