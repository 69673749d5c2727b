"""Open any source as a text stream: a plain or compressed file, a workbook or a DataFrame."""

import hashlib
import io
import os
import re
import zipfile
import zlib
from collections.abc import Buffer, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, TextIO, cast, override

import chardet
import pandas as pd
from xopen import xopen
lazy from python_calamine import CalamineError, CalamineWorkbook

from netmark_loaders.errors import InputError
from netmark_loaders.io.load_log import LoadLog
from netmark_loaders.io.workbooks import format_worksheet, is_workbook
from netmark_loaders.tables import Source
from netmark_loaders.text import format_truncated_list

GIB = 2**30
MAX_BYTES = 4 * GIB
MAX_BYTES_ALL_SPECIES = 32 * GIB
MAX_BYTES_IN_MEMORY = GIB

_HEAD_BYTES = 2**20
_MAX_COMPRESSED_READ_BYTES = 2**13
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_ARCHIVE_METADATA = re.compile(r"/$|__MACOSX|\.DS_Store")
_WEB_PAGE = re.compile(r"\s*(<(\?xml|!--)[^>]*>\s*)*<(!doctype html|html|head|body)\b", re.I)
_UNSUPPORTED_SIGNATURES = frozendict(
    {
        rb"\x89HDF": "an HDF5 file (.h5, .h5ad or .loom)",
        rb"(RD[XA]\d\n)?X\n\0": "an R data file",
        rb"PAR1\x15": "a Parquet file",
        rb"%%MatrixMarket": "a Matrix Market file",
        rb"(?s:.{257})ustar[ \0]": "a tar archive",
    }
)


class InputFile:
    """A source that can be read repeatedly. `PATH#NAME` selects a zip member or a worksheet."""

    def __init__(
        self, source: Source, log: LoadLog | None = None, max_bytes: int = MAX_BYTES
    ) -> None:
        self.log = log or LoadLog()
        self.max_bytes = max_bytes
        self.name = "the DataFrame"
        self.path: Path | None = None
        self.estimated_size = 0.0
        """The uncompressed size in bytes, extrapolated from the part that has been read."""
        self._converted_text: bytes | None = None
        if isinstance(source, pd.DataFrame):
            has_ids = source.index.name is not None or source.index.dtype.kind != "i"
            text = source.to_csv(sep="\t", index=has_ids, lineterminator="\n")
            self._converted_text = text.encode()
            return
        self.path, self._member_name = _split_path(source)
        self.name = self.path.name
        with self._translate_errors(), self.path.open("rb") as stream:
            if is_workbook(stream):
                self._converted_text = self._read_worksheet(stream).encode()

    def create_error(self, reason: str) -> InputError:
        return InputError(f"Cannot read {self.name}: {reason}")

    @cached_property
    def sha256(self) -> str:
        if self.path is None:
            return hashlib.sha256(self._converted_text or b"").hexdigest()
        with self.path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    @cached_property
    def leading_text(self) -> str:
        """The first characters, by which a format is recognized."""
        with self.open_text() as stream:
            return stream.read(4096).lstrip()

    @contextmanager
    def open_text(self) -> Iterator[TextIO]:
        """Open the decoded content, with universal newlines."""
        encoding = self._encoding
        with (
            self.open_bytes() as stream,
            io.TextIOWrapper(stream, encoding, errors="replace") as text,
        ):
            yield text

    @contextmanager
    def open_bytes(self) -> Iterator[IO[bytes]]:
        """Open the decompressed content."""
        if self.path is None or self._converted_text is not None:
            yield io.BytesIO(self._converted_text or b"")
            return
        with self._translate_errors(), ExitStack() as stack:
            stream = stack.enter_context(self.path.open("rb"))
            if stream.peek(4).startswith(b"PK\x03\x04"):
                archive = stack.enter_context(zipfile.ZipFile(stream))
                yield stack.enter_context(self._open_member(archive))
                return
            # A file opened by descriptor has no suffix, so xopen goes by the content alone.
            raw = stack.enter_context(_SmallReadFile(stream.fileno(), closefd=False))
            raw.seek(0)
            decompressed = stack.enter_context(xopen(raw, "rb", threads=0))
            file_size = self.path.stat().st_size
            if decompressed is raw:
                self.check_size(file_size)
                yield stack.enter_context(self.path.open("rb"))
            else:
                reader = _SizeCheckingReader(self, decompressed, raw, file_size)
                yield io.BufferedReader(reader)

    def check_size(self, size: float, max_bytes: int | None = None) -> None:
        """Record `size` as the uncompressed size, and raise if it exceeds the limit."""
        self.estimated_size = size
        max_bytes = max_bytes or self.max_bytes
        if size > max_bytes:
            raise self.create_error(
                f"its uncompressed size is about {size / GIB:.1f} GiB, and the limit is "
                f"{max_bytes / GIB:g} GiB. Reduce it to the rows that you need."
            )

    def count_lines(self, max_count: int) -> int:
        """Count the lines without parsing them, stopping once there are over `max_count`."""
        line_count = 0
        with self.open_bytes() as stream:
            while line_count <= max_count and (chunk := stream.read(2**22)):
                line_count += chunk.count(b"\n")
        return line_count

    @cached_property
    def _encoding(self) -> str:
        with self.open_bytes() as stream:
            head = stream.read(_HEAD_BYTES)
        for signature, description in _UNSUPPORTED_SIGNATURES.items():
            if re.match(signature, head):
                raise self.create_error(
                    f"it is {description}, which netmark does not read. Export the table as "
                    "tab-separated text, or pass it from Python as a DataFrame."
                )
        detection = chardet.detect(head, include_encodings=_ENCODINGS, max_bytes=_HEAD_BYTES)
        encoding = detection["encoding"]
        if encoding is None:
            raise self.create_error("it is not text. Save it as UTF-8 or as an Excel workbook.")
        text = head.decode(encoding, errors="replace")
        if not text.strip():
            raise self.create_error("it is empty. Export or download it again.")
        if _WEB_PAGE.match(text):
            raise self.create_error("it is a web page. Download the data file that it links to.")
        return encoding

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except PermissionError as error:
            raise self.create_error("permission denied. Check its access rights.") from error
        except (EOFError, OSError, zlib.error, zipfile.BadZipFile) as error:
            reason = f"it is truncated or corrupt ({error}). Download it again."
            raise self.create_error(reason) from error

    def _select_member(self, names: Sequence[str]) -> str:
        """Return the requested member or worksheet, or else the only one."""
        matches = [name for name in names if self._member_name.casefold() in ("", name.casefold())]
        if len(matches) != 1:
            raise self.create_error(
                f"it contains {format_truncated_list(names)}. Select one, as in {self.name}#NAME."
            )
        return matches[0]

    def _open_member(self, archive: zipfile.ZipFile) -> IO[bytes]:
        names = [name for name in archive.namelist() if not _ARCHIVE_METADATA.search(name)]
        member = archive.getinfo(self._select_member(names))
        self.check_size(member.file_size)
        try:
            return archive.open(member)
        except RuntimeError as error:  # encryption, or an unsupported compression method
            raise self.create_error(f"{error}. Extract it first.") from error

    def _read_worksheet(self, stream: IO[bytes]) -> str:
        if zipfile.is_zipfile(stream):
            size = sum(member.file_size for member in zipfile.ZipFile(stream).infolist())
            self.check_size(size, MAX_BYTES_IN_MEMORY)
        stream.seek(0)
        try:
            workbook = CalamineWorkbook.from_filelike(stream)
            names = workbook.sheet_names
            for name in [self._select_member(names)] if self._member_name else names:
                worksheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
                if min(worksheet.height, worksheet.width) < 2:
                    continue
                if len(names) > 1:
                    self.log.add_note(
                        f"Read the worksheet {name!r}; {self.name}#NAME selects another."
                    )
                return format_worksheet(worksheet)
        except CalamineError as error:
            raise self.create_error(f"the workbook is corrupt ({error}). Save it again.") from error
        raise self.create_error("no worksheet contains a table. Check that it is the right file.")


class _SmallReadFile(io.FileIO):
    """Limits a decompressor's read-ahead, so that `tell` reflects what it has consumed."""

    @override
    def read(self, size: int | None = -1, /) -> bytes:
        return super().read(min(size or 0, _MAX_COMPRESSED_READ_BYTES))

    @override
    def readinto(self, buffer: Buffer, /) -> int:
        return super().readinto(memoryview(buffer)[:_MAX_COMPRESSED_READ_BYTES])


class _SizeCheckingReader(io.RawIOBase):
    """Extrapolates the uncompressed size while reading, to reject an oversized file early."""

    def __init__(
        self, file: InputFile, decompressed: IO[bytes], raw: io.FileIO, raw_size: int
    ) -> None:
        self._file = file
        self._decompressed = cast(io.BufferedIOBase, decompressed)
        self._raw = raw
        self._raw_size = raw_size
        self._byte_count = 0

    @override
    def readable(self) -> bool:
        return True

    @override
    def readinto(self, buffer: Buffer, /) -> int:
        try:
            byte_count = self._decompressed.readinto(buffer)
        except Exception as error:  # each decompression backend has its own exception class
            raise OSError(error) from error
        self._byte_count += byte_count
        self._file.check_size(self._byte_count * self._raw_size / self._raw.tell())
        return byte_count


def _split_path(source: str | os.PathLike[str]) -> tuple[Path, str]:
    """Return the path of an existing file, and the member name that follows `#`."""
    path = Path(source).expanduser()
    if path.is_file():
        return path, ""
    file_path, _, member_name = str(path).rpartition("#")
    if Path(file_path).is_file():
        return Path(file_path), member_name
    if path.is_dir():
        raise InputError(f"{path} is a directory. Give the path of a file in it.")
    raise InputError(f"There is no file {path}. Check the file name and the directory.")
