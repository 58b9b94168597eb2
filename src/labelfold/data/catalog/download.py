"""Fetching the files of a catalog dataset, from a mirror or from their public address."""

import os
import shutil
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname

import pooch
import requests
from tqdm import tqdm

from labelfold.data.catalog.entries import CatalogFile, catalog_entry
from labelfold.errors import DownloadError
from labelfold.files import atomic_path, sha256_of

TIMEOUT_SECONDS = 30
# Generous, since pooch counts a short chunk as a full one.
MAX_EXCESS_BYTES = 2**24
# One pause before each further attempt.
RETRY_PAUSES_SECONDS = (1.0, 3.0)


class _SourceFailed(Exception):
    """One source did not deliver the file; the next may."""


def fetch_dataset(name: str, directory: Path, mirror: str | None = None) -> list[Path]:
    """Put a catalog dataset's files into ``directory``, unless they are there and intact.

    Parameters
    ----------
    name : str
        An id in the catalog.
    directory : Path
    mirror : str, optional
        A folder or base URL that holds the files under their own names. It is tried before the
        public address. The default is the environment variable ``LABELFOLD_MIRROR``.

    Returns
    -------
    list of Path
        The files, in the catalog's order, each with the right checksum.
    """
    mirror = mirror or os.environ.get("LABELFOLD_MIRROR")
    return [_fetch_file(name, file, Path(directory), mirror) for file in catalog_entry(name).files]


def _fetch_file(dataset: str, file: CatalogFile, directory: Path, mirror: str | None) -> Path:
    target = directory / file.name
    if target.is_file() and sha256_of(target) == file.sha256:
        return target
    failures = []
    for source in [_in_mirror(str(mirror), file), file.url] if mirror else [file.url]:
        try:
            _receive(source, file, target)
        except _SourceFailed as failure:
            failures.append(f"  {_without_password(source)}: {failure}\n")
        except OSError as error:
            raise DownloadError(
                f"Could not store the dataset {dataset!r} in {directory}: "
                f"{error.strerror or error}. Free some space or choose another folder."
            ) from error
        else:
            return target
    raise DownloadError(
        f"Could not fetch {file.name} of the dataset {dataset!r}.\n{''.join(failures)}"
        "Check the connection and try again, or get the file elsewhere and set LABELFOLD_MIRROR "
        "(or `mirror:` in the config) to the folder or base URL that holds it."
    )


def _in_mirror(mirror: str, file: CatalogFile) -> str | Path:
    address = urlsplit(mirror)
    if address.scheme in ("http", "https"):
        return f"{mirror.rstrip('/')}/{quote(file.name)}"
    folder = url2pathname(address.path) if address.scheme == "file" else mirror
    return Path(folder).expanduser() / file.name


def _receive(source: str | Path, file: CatalogFile, target: Path) -> None:
    with atomic_path(target) as received:
        if isinstance(source, str):
            _with_retries(partial(_download, source, file, received))
        elif source.is_file() and os.access(source, os.R_OK):
            shutil.copyfile(source, received)
        else:
            raise _SourceFailed("no such file, or no permission to read it")
        if (checksum := sha256_of(received)) != file.sha256:
            raise _SourceFailed(f"wrong checksum (SHA-256 {checksum}, expected {file.sha256})")


def _download(url: str, file: CatalogFile, destination: Path) -> None:
    with tqdm(total=file.size, desc=file.name, unit="B", unit_scale=True, disable=None) as bar:
        download = pooch.HTTPDownloader(progressbar=_Progress(bar, file), timeout=TIMEOUT_SECONDS)
        download(url, str(destination), None)


class _Progress:
    """The bar as pooch drives it. It ends a transfer that is far longer than the file."""

    # pooch stores the server's Content-Length here, which may be absent or that of gzipped data.
    total = 0

    def __init__(self, bar: tqdm, file: CatalogFile) -> None:
        self.bar, self.size, self.received = bar, file.size, 0

    def update(self, n_bytes: int) -> None:
        self.bar.update(min(n_bytes, self.size - self.bar.n))
        self.received += n_bytes
        if self.received > self.size + MAX_EXCESS_BYTES:
            raise _SourceFailed(f"wrong content, far more than the expected {self.size:,} bytes")

    def reset(self) -> None:
        self.received = 0

    def close(self) -> None:
        self.bar.close()


def _with_retries(download: Callable[[], None]) -> None:
    for pause in (*RETRY_PAUSES_SECONDS, None):
        try:
            return download()
        except requests.RequestException as error:
            reason, may_pass = _diagnose(error)
            if pause is None or not may_pass:
                raise _SourceFailed(reason) from error
            time.sleep(pause)
    return None


def _diagnose(error: requests.RequestException) -> tuple[str, bool]:
    """What went wrong, and whether another attempt could succeed."""
    if isinstance(error, requests.HTTPError) and error.response is not None:
        status = error.response.status_code
        return f"HTTP {status} {error.response.reason}", status >= 500 or status in (408, 429)
    if isinstance(error, requests.Timeout):
        return f"no answer within {TIMEOUT_SECONDS} seconds", True
    if isinstance(error, requests.exceptions.SSLError):
        return "the secure connection could not be verified", False
    if isinstance(error, requests.ConnectionError):
        return "no connection", True
    if isinstance(error, ValueError):
        return "not a valid address", False
    return "the transfer broke off", True


def _without_password(source: str | Path) -> str:
    """Messages end up in logs, and a mirror's address may hold a login."""
    if isinstance(source, Path):
        return str(source)
    address = urlsplit(source)
    return address._replace(netloc=address.netloc.rpartition("@")[2]).geturl()
