"""Every address in these tests is a loopback server that the test starts."""

import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from labelfold.data import load_dataset
from labelfold.data.catalog import download, entries
from labelfold.data.catalog.download import fetch_dataset
from labelfold.data.catalog.entries import CatalogEntry, CatalogFile
from labelfold.errors import DataError, DownloadError

FILES = {
    "toy.arff": b"@relation toy\n@attribute x numeric\n@attribute y {0,1}\n@data\n2,1\n3,0\n",
    "toy.xml": b'<labels><label name="y"/></labels>',
}
PUBLIC = "/public/toy.arff"


class Handler(BaseHTTPRequestHandler):
    """Gives a path's scripted replies in turn, and repeats the last."""

    def do_GET(self):
        self.server.seen.append(self.path)
        replies = self.server.replies.get(self.path, [404])
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        if isinstance(reply, int):
            self.send_response(reply)
            if reply == 429:
                self.send_header("Retry-After", "7")
            self.end_headers()
            return
        self.send_response(200)
        if reply == "cut":
            self.send_header("Content-Length", "1000")
        self.end_headers()
        self.wfile.write(b"@rel" if reply == "cut" else reply)

    do_CONNECT = do_GET

    def log_message(self, *args):
        pass


def list_toy(monkeypatch, base_url):
    files = tuple(
        CatalogFile(name, len(content), hashlib.sha256(content).hexdigest(), f"{base_url}/{name}")
        for name, content in FILES.items()
    )
    monkeypatch.setattr(entries, "CATALOG", {"toy": CatalogEntry("text", "", "", files)})


@pytest.fixture(autouse=True)
def server(monkeypatch):
    monkeypatch.delenv("LABELFOLD_MIRROR", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "RETRY", download.RETRY.new(backoff_factor=0))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.seen = []
        server.replies = {f"/public/{name}": [content] for name, content in FILES.items()}
        list_toy(monkeypatch, f"{server.url}/public")
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.shutdown()


def test_files_are_fetched_once_and_again_if_damaged(server, tmp_path):
    paths = fetch_dataset("toy", tmp_path)
    assert {path.name: path.read_bytes() for path in paths} == FILES
    fetch_dataset("toy", tmp_path)
    assert len(server.seen) == 2
    paths[0].write_text("damaged")
    assert fetch_dataset("toy", tmp_path)[0].read_bytes() == FILES["toy.arff"]


@pytest.mark.parametrize("failure", [503, 429, "cut"])
def test_passing_failures_are_retried(server, monkeypatch, tmp_path, failure):
    monkeypatch.setattr("time.sleep", (pauses := []).append)
    server.replies[PUBLIC][:0] = [failure, failure]
    assert fetch_dataset("toy", tmp_path)[0].read_bytes() == FILES["toy.arff"]
    assert pauses == ([7, 7] if failure == 429 else [])


def test_paths_are_as_relative_as_the_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    assert fetch_dataset("toy", Path("here")) == [Path("here", name) for name in FILES]


def test_a_wrong_ca_bundle_is_named(server, monkeypatch, tmp_path):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "absent.pem"))
    list_toy(monkeypatch, server.url.replace("http", "https"))
    with pytest.raises(DownloadError, match=r"CA certificate bundle.*absent\.pem"):
        fetch_dataset("toy", tmp_path)


def test_a_proxys_refusal_is_named(server, monkeypatch, tmp_path):
    address = server.url.replace("http", "https")
    server.replies[address.removeprefix("https://")] = [407]
    monkeypatch.setenv("no_proxy", "example.invalid")
    monkeypatch.setenv("https_proxy", server.url)
    list_toy(monkeypatch, address)
    with pytest.raises(DownloadError, match="407 Proxy Authentication Required"):
        fetch_dataset("toy", tmp_path)


@pytest.mark.parametrize(
    ("reply", "cause", "attempts"),
    [(404, "404 Client", 1), (b"x", "SHA256", 1), (500, "500 Server", 3), ("cut", "broken", 3)],
)
def test_failure_is_explained_and_leaves_no_file(server, tmp_path, reply, cause, attempts):
    server.replies[PUBLIC] = [reply]
    with pytest.raises(DownloadError, match=rf"(?s)dataset 'toy'.*{cause}.*LABELFOLD_MIRROR"):
        fetch_dataset("toy", tmp_path)
    assert len(server.seen) == attempts
    assert not list(tmp_path.iterdir())


def test_no_connection(monkeypatch, tmp_path):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        list_toy(monkeypatch, f"http://127.0.0.1:{not_listening.getsockname()[1]}")
        with pytest.raises(DownloadError, match=r"(?s)dataset 'toy'.*Connection refused"):
            fetch_dataset("toy", tmp_path)
    assert not list(tmp_path.iterdir())


def test_an_overlong_transfer_is_ended(server, tmp_path):
    server.replies[PUBLIC] = [b"x" * 10_000]
    with pytest.raises(DownloadError, match="more than the expected"):
        fetch_dataset("toy", tmp_path)


def test_a_mirror_url_comes_first_and_the_public_address_fills_its_gaps(server, tmp_path):
    server.replies["/mirror/toy.arff"] = [FILES["toy.arff"]]
    fetch_dataset("toy", tmp_path, f"{server.url}/mirror/")
    assert server.seen == ["/mirror/toy.arff", "/mirror/toy.xml", "/public/toy.xml"]


@pytest.mark.parametrize("as_url", [False, True])
def test_a_mirror_folder_passes_the_same_checksum(server, monkeypatch, tmp_path, as_url):
    folder = tmp_path / "my mirror"
    folder.mkdir()
    (folder / "toy.arff").write_bytes(FILES["toy.arff"])
    (folder / "toy.xml").write_text("stale")
    monkeypatch.setenv("LABELFOLD_MIRROR", folder.as_uri() if as_url else str(folder))
    assert fetch_dataset("toy", tmp_path / "out")[1].read_bytes() == FILES["toy.xml"]
    assert server.seen == ["/public/toy.xml"]


def test_a_mirrors_password_stays_out_of_the_message(server, tmp_path):
    server.replies.clear()
    with pytest.raises(DownloadError, match=r"/mirror/toy\.arff") as caught:
        fetch_dataset("toy", tmp_path, f"{server.url}/mirror".replace("//", "//me:sesame@"))
    assert "sesame" not in str(caught.value)


def test_a_folder_that_cannot_be_made(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(DownloadError, match="Not a directory"):
        fetch_dataset("toy", tmp_path / "file" / "folder")


def test_load_dataset_keeps_downloads_in_the_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("LABELFOLD_CACHE", str(tmp_path))
    assert load_dataset("toy").Y.tolist() == [[1], [0]]
    assert (tmp_path / "toy" / "toy.arff").is_file()


def test_an_unknown_name_gets_the_nearest():
    with pytest.raises(DataError, match="Did you mean 'digits'"):
        load_dataset("digit")
