"""Neo4j's jars. They are GPL-3, so they are downloaded at first use and never bundled.

jars.txt lists the run-time dependencies of org.neo4j:neo4j and org.neo4j.client:neo4j-browser as
Maven resolves them, except parquet-floor, which only the Parquet importer needs.
"""

import hashlib
import os
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock
lazy from jgo.maven import MavenContext

from netmark.errors import ServerError
from netmark.files import get_cache_directory
from netmark.progress import logger, track_progress

NEO4J_VERSION = "2026.10.2"
THREAD_COUNT = 8
STARTUP_CACHE_DIRECTORY = "startup"  # valid only for jars with unchanged timestamps


class Jar(NamedTuple):
    path: Path
    coordinates: str
    sha256: str


def get_jar_directory() -> Path:
    return get_cache_directory(f"neo4j-{NEO4J_VERSION}").resolve()


def install_jars() -> Path:
    """Download each jar that is missing or fails its checksum, and return their directory."""
    directory = get_jar_directory()
    jars = _list_jars(directory)
    with FileLock(directory / "lock"), ThreadPoolExecutor(THREAD_COUNT) as executor:
        for unlisted_path in set(directory.glob("*.jar")) - {jar.path for jar in jars}:
            unlisted_path.unlink()
        for partial_download in directory.glob("tmp*"):
            shutil.rmtree(partial_download)
        checksums = executor.map(_compute_sha256, [jar.path for jar in jars])
        missing = [jar for jar, actual in zip(jars, checksums, strict=True) if actual != jar.sha256]
        if missing:
            shutil.rmtree(directory / STARTUP_CACHE_DIRECTORY, ignore_errors=True)
            logger.info("Downloading %d Neo4j jars (173 MB in all) to %s", len(missing), directory)
            downloads = executor.map(_download_jar, missing)
            list(track_progress(downloads, "Downloading Neo4j", len(missing)))
    return directory


def _list_jars(directory: Path) -> list[Jar]:
    jars = []
    for line in Path(__file__).with_name("jars.txt").read_text().splitlines():
        sha256, coordinates = line.split()
        file_name = coordinates.strip(":").replace(":", "_") + ".jar"
        jars.append(Jar(directory / file_name, coordinates, sha256))
    return jars


def _compute_sha256(path: Path) -> str | None:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.exists() else None


def _download_jar(jar: Jar) -> None:
    group, artifact, version, classifier = jar.coordinates.split(":")
    mirror_url = os.environ.get("NETMARK_MAVEN_URL")
    repositories = {"mirror": mirror_url.rstrip("/")} if mirror_url else None
    with tempfile.TemporaryDirectory(dir=jar.path.parent) as temporary_directory:
        maven = MavenContext(None, Path(temporary_directory), [], repositories, timeout=60)
        try:
            component = maven.project(group, artifact).at_version(version)
            downloaded_path = component.artifact(classifier=classifier).resolve()
            if _compute_sha256(downloaded_path) != jar.sha256:
                raise RuntimeError("checksum mismatch")
        except (OSError, RuntimeError) as error:
            # Other messages can contain the mirror's URL, and with it a password.
            cause = str(error) if "checksum" in str(error) else type(error).__name__
            raise ServerError(
                f"Could not download Neo4j ({artifact} {version}: {cause}). Check the connection"
                " and the free disk space and repeat the command; or set NETMARK_MAVEN_URL to a"
                " Maven mirror, or NEO4J_URI to a server that you run."
            ) from None
        downloaded_path.replace(jar.path)
