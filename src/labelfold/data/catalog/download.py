"""Fetching the files of a catalog dataset, from a mirror or from their public address."""

import os
import re
import shutil
from functools import partial
from pathlib import Path
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname

import pooch
import requests
from requests.adapters import HTTPAdapter
from tqdm import tqdm
from urllib3 import Retry

from labelfold.data.catalog.entries import CatalogFile, catalog_entry
from labelfold.errors import DownloadError
from labelfold.files import atomic_path

TIMEOUT_SECONDS = 30
RETRY = Retry(
    total=2,
    other=0,
    backoff_factor=1,
    status_forcelist=(408, 429, 500, 502, 503, 504),
    raise_on_status=False,
    retry_after_max=120,
)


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
    failures = []
    for source in [_in_mirror(str(mirror), file), file.url] if mirror else [file.url]:
        receive = partial(_receive, source, file)
        try:
            pooch.retrieve(file.name, file.sha256, file.name, directory, downloader=receive)
            return directory / file.name
        except (OSError, ValueError) as error:
            # Messages end up in logs, and an address may hold a login.
            failures.append(re.sub(r"//[^/\s]*@", "//", f"  {source}: {error}\n"))
    raise DownloadError(
        f"Could not fetch {file.name} of the dataset {dataset!r} into {directory}.\n"
        f"{''.join(failures)}If you can get the file elsewhere, set LABELFOLD_MIRROR "
        "(or `mirror:` in the config) to the folder or base URL that holds it."
    )


def _in_mirror(mirror: str, file: CatalogFile) -> str | Path:
    address = urlsplit(mirror)
    if address.scheme in ("http", "https"):
        return f"{mirror.rstrip('/')}/{quote(file.name)}"
    folder = url2pathname(address.path) if address.scheme == "file" else mirror
    return Path(folder).expanduser() / file.name


def _receive(source: str | Path, file: CatalogFile, _name: str, target: str, _pooch: None) -> None:
    """pooch's downloader. Its own cannot take a ``Retry``, and its file is for the owner only."""
    with atomic_path(Path(target)) as received:
        if isinstance(source, Path):
            shutil.copyfile(source, received)
        else:
            _download(source, file, received, RETRY)


def _download(url: str, file: CatalogFile, target: Path, retry: Retry) -> None:
    bar = tqdm(total=file.size, desc=file.name, unit="B", unit_scale=True, disable=None)
    try:
        with bar, requests.Session() as session, target.open("wb") as output:
            for scheme in ("http://", "https://"):
                session.mount(scheme, HTTPAdapter(max_retries=retry))
            response = session.get(url, stream=True, timeout=TIMEOUT_SECONDS)
            response.raise_for_status()
            for chunk in response.iter_content(2**16):
                bar.update(output.write(chunk))
                if output.tell() > file.size:
                    raise ValueError(f"wrong content, more than the expected {file.size:,} bytes")
    except requests.exceptions.ChunkedEncodingError:
        # A Retry ends with the headers, and does not see a body that breaks off.
        if not retry.total:
            raise
        _download(url, file, target, retry.new(total=retry.total - 1))
