"""The outputs of finished tasks on disk, so that an interrupted command resumes when repeated.

A checkpoint is named by a hash of everything that determines its outputs, so no other computation
can read it. It is only a cache: a file that is missing or cannot be written costs time, no more.
"""

import itertools
import pickle
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Self

import joblib

from netmark.files import get_cache_directory, write_atomically

MAX_AGE_SECONDS = 14 * 24 * 3600  # of the checkpoints of a command that is never repeated

_open_directories = ContextVar[list[Path] | None]("open_directories", default=None)


@contextmanager
def keep_checkpoints() -> Iterator[None]:
    """Save the outputs of tasks, and delete them once the outermost such block has succeeded."""
    if _open_directories.get() is not None:
        yield
        return
    directories: list[Path] = []
    with _open_directories.set(directories):
        yield
    with suppress(OSError):
        directories += filter(_is_expired, get_cache_directory("checkpoints").iterdir())
    for directory in directories:
        shutil.rmtree(directory, ignore_errors=True)


def _is_expired(directory: Path) -> bool:
    return time.time() - directory.stat().st_mtime > MAX_AGE_SECONDS


@dataclass(frozen=True)
class Checkpoint[Output]:
    """The outputs of one sequence of tasks."""

    directory: Path | None  # None outside `keep_checkpoints`

    @classmethod
    def from_arguments(cls, *arguments: object) -> Self:
        directories = _open_directories.get()
        if directories is not None:
            with suppress(OSError):
                name = joblib.hash((version("netmark"), *arguments), "sha1")
                directory = get_cache_directory("checkpoints") / name
                directory.mkdir(0o700, exist_ok=True)
                directories.append(directory)
                return cls(directory)
        return cls(None)

    def load_outputs(self) -> Iterator[Output]:
        """Yield the saved outputs of the first tasks."""
        if self.directory:
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                for index in itertools.count():
                    yield pickle.loads((self.directory / str(index)).read_bytes())

    def save_output(self, index: int, output: Output) -> None:
        if self.directory:
            with suppress(OSError), write_atomically(self.directory / str(index)) as path:
                path.write_bytes(pickle.dumps(output))
