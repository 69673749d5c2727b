"""Download files into a cache, and record the URL, date and hash of each."""

import hashlib
import json
import re
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from pathlib import Path
from typing import BinaryIO
from urllib.parse import parse_qs, urlsplit

import requests
from requests.adapters import HTTPAdapter
from rich.console import Console
from rich.progress import DownloadColumn, Progress
from urllib3 import Retry

from netmark_loaders.errors import InputError
from netmark_loaders.io.files import MAX_BYTES_ALL_SPECIES, InputFile

RETRY_POLICY = Retry(
    total=3,
    backoff_factor=1,
    status_forcelist=(408, 429, 500, 502, 503, 504),
    raise_on_status=False,
    retry_after_max=300,
)
MAX_RESUME_COUNT = 20

_TIMEOUT_SECONDS = 60
# The Gene Ontology's server rejects Python's default user agent. Byte ranges need the identity
# encoding.
_HEADERS = frozendict({"User-Agent": "netmark", "Accept-Encoding": "identity"})


@dataclass(frozen=True)
class Download:
    path: Path
    url: str
    date: str
    """The server's Last-Modified date, or else the date of the download."""
    sha256: str


class RemoteFileNotFoundError(InputError):
    """The server responded with status 404, or with something other than a data file."""


def redact_url(url: str) -> str:
    """Remove the credentials, which must not appear in messages, records or reports."""
    return re.sub(r"(?<=//)[^/]*@", "", url, count=1)


@dataclass(frozen=True)
class Downloader:
    cache_directory: Path
    mirror_url: str | None
    """Replaces the scheme and host of every URL."""
    refresh: bool
    show_progress: bool

    def fetch_file(self, *urls: str) -> Download:
        """Return the first of `urls` that is cached, or else the first that the server has."""
        urls = tuple(map(self._apply_mirror, urls))
        for url in () if self.refresh else urls:
            if download := self._read_cache(url):
                return download
        for url in urls[:-1]:
            with suppress(RemoteFileNotFoundError):
                return self._download_file(url)
        return self._download_file(urls[-1])

    def fetch_page(self, url: str) -> str:
        """Return the text of an index page, or "" if the request fails."""
        with suppress(requests.RequestException), _create_session() as session:
            return session.get(self._apply_mirror(url), timeout=_TIMEOUT_SECONDS).text
        return ""

    def _apply_mirror(self, url: str) -> str:
        if not self.mirror_url:
            return url
        return f"{self.mirror_url.rstrip('/')}/{url.split('/', 3)[3]}"

    def _get_cache_paths(self, url: str) -> tuple[Path, Path]:
        """Return the paths of the cached file and of its record."""
        directory = self.cache_directory / hashlib.sha256(redact_url(url).encode()).hexdigest()[:16]
        parts = urlsplit(url)
        query = parse_qs(parts.query)
        names = query.get("file") or query.get("acc") or [parts.path]
        name = re.search(r"\w([\w.-]*\w)?$", names[0])
        return directory / (name[0] if name else "download"), directory / ".source.json"

    def _read_cache(self, url: str) -> Download | None:
        path, record_path = self._get_cache_paths(url)
        with suppress(OSError, TypeError, ValueError):
            download = Download(path, **json.loads(record_path.read_bytes()))
            if download.sha256 == InputFile(path).sha256:
                return download
        return None

    def _download_file(self, url: str) -> Download:
        """Download to a temporary file, which enters the cache only if it is complete data."""
        path, record_path = self._get_cache_paths(url)
        public_url = redact_url(url)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path.parent) as temporary_directory:
                partial_path = Path(temporary_directory, path.name)
                with partial_path.open("wb") as output:
                    date = self._write_response(url, output, path.name)
                sha256 = _verify_and_hash(partial_path, public_url)
                partial_path.replace(path)
            record_path.write_text(json.dumps({"url": public_url, "date": date, "sha256": sha256}))
        except requests.RequestException as error:
            status = getattr(error.response, "status_code", None)
            cause = f"status {status}" if status else type(error).__name__
            error_class = RemoteFileNotFoundError if status == HTTPStatus.NOT_FOUND else InputError
            raise error_class(
                f"Cannot download {public_url} ({cause}). Check the name and the connection, "
                "give another `url`, or download the file manually and load it."
            ) from None  # the cause contains the credentials
        except OSError as error:
            message = f"Cannot write to {self.cache_directory}: {error.strerror}."
            raise InputError(message) from error
        return Download(path, public_url, date, sha256)

    def _write_response(self, url: str, output: BinaryIO, title: str) -> str:
        """Write the body to `output` and return its date. An interrupted body is resumed.

        urllib3 retries the failures that precede the body, and honors Retry-After.
        """
        progress = Progress(
            *Progress.get_default_columns(),
            DownloadColumn(),
            console=Console(stderr=True),
            disable=not self.show_progress,
            transient=True,
        )
        task = progress.add_task(title, total=None)
        range_headers: dict[str, str] = {}
        resume_count = 0
        with _create_session() as session, progress:
            while True:
                with session.get(
                    url, headers=range_headers, timeout=_TIMEOUT_SECONDS, stream=True
                ) as response:
                    response.raise_for_status()
                    output.seek(_get_range_start(response))
                    output.truncate()
                    if length := response.headers.get("Content-Length"):
                        progress.update(task, total=output.tell() + int(length))
                    try:
                        for chunk in response.iter_content(2**16):
                            output.write(chunk)
                            progress.update(task, completed=output.tell())
                            if output.tell() > MAX_BYTES_ALL_SPECIES:
                                break  # _verify_and_hash rejects the file
                    except requests.RequestException:
                        resume_count += 1
                        if resume_count > MAX_RESUME_COUNT:
                            raise
                        range_headers = _create_range_headers(response, output.tell())
                    else:
                        return _get_modification_date(response)


def _create_session() -> requests.Session:
    session = requests.Session()
    session.headers.update(_HEADERS)
    for prefix in ("http://", "https://"):
        session.mount(prefix, HTTPAdapter(max_retries=RETRY_POLICY))
    return session


def _create_range_headers(response: requests.Response, offset: int) -> dict[str, str]:
    """Request the rest of the body. With If-Range, a file that has changed is sent in full."""
    if "Content-Encoding" in response.headers:
        return {}
    headers = {"Range": f"bytes={offset}-"}
    if validator := response.headers.get("ETag") or response.headers.get("Last-Modified"):
        headers["If-Range"] = validator
    return headers


def _get_range_start(response: requests.Response) -> int:
    start = re.match(r"bytes (\d+)-", response.headers.get("Content-Range", ""))
    return int(start[1]) if start and response.status_code == HTTPStatus.PARTIAL_CONTENT else 0


def _get_modification_date(response: requests.Response) -> str:
    with suppress(ValueError):
        return parsedate_to_datetime(response.headers.get("Last-Modified", "")).date().isoformat()
    return datetime.now(UTC).date().isoformat()


def _verify_and_hash(path: Path, url: str) -> str:
    """Read the file to its end, which rejects web pages and corrupt archives."""
    try:
        file = InputFile(path, max_bytes=MAX_BYTES_ALL_SPECIES)
        with file.open_text() as stream:
            while stream.read(2**22):
                pass
    except InputError as error:
        message = f"{url} did not send a data file; `url` sets another address. {error}"
        raise RemoteFileNotFoundError(message) from error
    return file.sha256
