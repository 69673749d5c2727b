"""The backup file: a zip of a Neo4j dump and the store's format, whose checksums detect damage."""

import struct
import tarfile
import zipfile
from compression import zstd
from pathlib import Path
from typing import IO

from netmark.files import write_atomically

DUMP_ENTRY = "neo4j.dump"
FORMAT_ENTRY = "format"


def write_archive(data_directory: Path, path: Path, store_format: int) -> None:
    """Back up the database in `data_directory`, whose server must not be running."""
    with write_atomically(path) as temporary_path, zipfile.ZipFile(temporary_path, "w") as archive:
        archive.writestr(FORMAT_ENTRY, str(store_format))
        with archive.open(DUMP_ENTRY, "w", force_zip64=True) as dump:
            _write_dump(data_directory, dump)


def _write_dump(data_directory: Path, dump: IO[bytes]) -> None:
    """Write the store files and transaction logs in the format of `neo4j-admin database dump`.

    That command refuses a store after a crash until a server has recovered it, and a newer server
    would also upgrade it. `database load` accepts one, and the next start recovers it.
    """
    roots = [data_directory / name / "neo4j" for name in ("databases", "transactions")]
    entries = {path: path.relative_to(root) for root in roots for path in sorted(root.rglob("*"))}
    sizes = [path.stat().st_size for path in entries if path.is_file()]
    dump.write(b"DZV1")
    with zstd.open(dump, "wb") as stream:
        # The header has a magic number, its own version, the file count and the byte count.
        stream.write(struct.pack(">4siqq", b"zstd", 1, len(sizes), sum(sizes)))
        with tarfile.open(fileobj=stream, mode="w|", bufsize=1 << 20) as tar:
            for path, name in entries.items():
                tar.add(path, name, recursive=False)
