"""Backup and restore of the private server's store."""

import shutil
import zipfile
from pathlib import Path

from netmark.errors import InputError
from netmark.server.archive import DUMP_ENTRY, FORMAT_ENTRY, write_archive
from netmark.server.java import run_admin_tool
from netmark.server.local import Server, record_neo4j_version
from netmark_cypher import STORE_FORMAT


def write_backup(server: Server, path: Path) -> None:
    """Stop the server and write its store to `path`."""
    with server.suspend_server():
        write_archive(server.data_directory, path, STORE_FORMAT)


def check_backup(path: Path) -> None:
    """Raise unless `path` is an intact backup in a store format that this version can read."""
    try:
        with zipfile.ZipFile(path) as archive:
            store_format = int(archive.read(FORMAT_ENTRY))
            archive.getinfo(DUMP_ENTRY)
            if damaged_entry := archive.testzip():
                raise zipfile.BadZipFile(f"{damaged_entry} fails its checksum")
    except (zipfile.BadZipFile, KeyError, ValueError, EOFError, RuntimeError) as error:
        raise InputError(
            f"{path} is damaged, or was not written by `Store.backup()` ({error}). Nothing was"
            " changed; use another copy."
        ) from None
    if store_format > STORE_FORMAT:
        raise InputError(f"{path} has the newer store format {store_format}; upgrade netmark.")


def restore_backup(server: Server, path: Path) -> None:
    """Stop the server and load `path` beside its store, which the next start replaces with it."""
    with server.suspend_server(), zipfile.ZipFile(path) as archive:
        directory = server.directory / "scratch"
        shutil.rmtree(directory, ignore_errors=True)  # left by a killed restore
        try:
            archive.extract(DUMP_ENTRY, directory)
            run_admin_tool(directory, "database", "load", "neo4j", f"--from-path={directory}")
            record_neo4j_version(directory / "data")  # `path` is the backup for any upgrade
            (directory / "data").rename(server.restored_directory)
        finally:
            shutil.rmtree(directory, ignore_errors=True)
