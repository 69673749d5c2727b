"""Writing reports and exports without destroying the user's files.

A run records the hash of each file written for it. Only a file with such a hash, or an empty one,
is overwritten without `replace`.
"""

import hashlib
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from netmark.errors import ConflictError, OptionError, QueryError, ResourceError
from netmark.files import to_file_stem, write_atomically
from netmark.graph.connection import Graph
from netmark.graph.records import RunRecord
from netmark.graph.runs import find_attachment, write_attachment

SUFFIXES = frozendict(
    report=".html",
    tsv=".tsv",
    members="-members.tsv",
    gmt=".gmt",
    graphml=".graphml",
    cx2=".cx2",
    activity="-activity.tsv",
)


def get_output_path(file: str | Path | None, name: str, format: str) -> Path:
    """Return `file`, or else a path in the working directory that is named after `name`."""
    return Path(file or to_file_stem(name) + SUFFIXES[format]).expanduser()


@dataclass(frozen=True)
class OutputTarget:
    graph: Graph
    run: RunRecord | None  # None if the output belongs to no run, or the run does not exist yet
    format: str
    path: Path
    replace: bool

    def check_path(self, content: bytes | None = None) -> None:
        """Raise if the file cannot be written, or writing `content` to it would lose data."""
        if self.path.exists() and not self.path.is_file():
            raise OptionError(f"{self.path} is not a regular file. Name a file.")
        directory = next(parent for parent in self.path.resolve().parents if parent.exists())
        try:
            tempfile.TemporaryFile(dir=directory).close()
        except OSError as error:
            raise OptionError(
                f"Cannot write {self.path} ({error.strerror}). Name another file."
            ) from None
        if not self.replace and self.path.exists() and not self._is_reproducible(content):
            raise ConflictError(
                f"{self.path} already exists, and is not an unedited {self.format} file of this"
                " run. Name another file, or add `replace=True`."
            )

    def write_content(self, content: bytes) -> None:
        self.check_path(content)
        if run := self.run:
            name = self._get_attachment_name(hashlib.sha256(content).hexdigest())
            with suppress(QueryError, ResourceError):  # a read-only store can still export
                self.graph.run_transaction(lambda writer: write_attachment(writer, run, name, True))
        with write_atomically(self.path.resolve()) as temporary_path:
            temporary_path.unlink()  # a new file gets the user's default permissions
            temporary_path.write_bytes(content)

    def _is_reproducible(self, content: bytes | None) -> bool:
        with self.path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        if digest in (hashlib.sha256().hexdigest(), hashlib.sha256(content or b"").hexdigest()):
            return True
        return bool(
            self.run and find_attachment(self.graph, self.run, self._get_attachment_name(digest))
        )

    def _get_attachment_name(self, digest: str) -> str:
        return f"output/{self.format}/{digest}"
