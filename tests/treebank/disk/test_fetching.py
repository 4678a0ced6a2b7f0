"""Against a server on loopback; the real site is never asked."""

import io
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from zipfile import ZipFile

import pytest

from rehang.treebank.disk.fetching import fetch
from rehang.treebank.errors import RehangError
from rehang.treebank.reading import read

PATH = "/UD_Toy-One/archive/refs/tags/r2.18.zip"
FILES = {
    "UD_Toy-One-r2.18/xx_one-ud-test.conllu": "1\tHello\t_\tINTJ\t_\t_\t0\troot\t_\t_\n\n",
    "UD_Toy-One-r2.18/README.md": "# Summary\n\n=== Metadata ===\nLicense: CC BY-SA 4.0\r\n",
}


def zipped(files):
    with ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return stream.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        site.requests += 1
        if self.path != PATH or site.manner == "fail":
            self.send_error(404 if self.path != PATH else 503)
            return
        if site.manner == "hang up":
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(site.body)))
        self.end_headers()
        self.wfile.write(site.body if site.manner == "serve" else site.body[:100])
        if site.manner == "stall":
            site.stalled.set()
            self.rfile.read(1)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def site(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.body, server.manner, server.requests = zipped(FILES), "serve", 0
        server.stalled = threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("REHANG_UD_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("REHANG_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()


def files_in(folder):
    return sorted(p.name for p in folder.rglob("*") if p.is_file() and p.suffix != ".lock")


def test_it_downloads_once(site, tmp_path):
    fetched = fetch("Toy-One")
    assert fetched == (tmp_path / "cache" / "ud-2.18" / "Toy-One", "CC BY-SA 4.0")
    assert read(fetched.folder)[0].forms == ("Hello",)
    assert fetch("UD_Toy-One", "r2.18") == fetched and site.requests == 1


def test_only_treebank_files_are_unpacked_and_only_into_its_folder(site, tmp_path):
    others = ["top/../../../out.conllu", f"{tmp_path}/out.conllu", "top/old/x.conllu", "top/run.sh"]
    site.body = zipped(FILES | dict.fromkeys(others, "text"))
    fetch("Toy-One")
    assert files_in(tmp_path) == ["README.md", "xx_one-ud-test.conllu"]


@pytest.mark.parametrize(
    ("manner", "body", "message"),
    [
        ("fail", zipped(FILES), "answered 503"),
        ("hang up", zipped(FILES), "connection failed"),
        ("break off", zipped(FILES), "broke off|cut off"),
        ("serve", b"<html>Log in to the wifi</html>", "damaged"),
        ("serve", zipped(FILES).replace(b"Hello", b"Jello"), "damaged"),
        ("serve", zipped({"top/README.md": "Soon"}), "no .conllu file"),
    ],
    ids=["error", "no-answer", "cut-off", "not-an-archive", "changed-byte", "no-data"],
)
def test_a_failure_leaves_nothing_and_the_next_try_works(site, tmp_path, manner, body, message):
    site.manner, site.body = manner, body
    with pytest.raises(RehangError, match=message):
        fetch("Toy-One")
    assert files_in(tmp_path) == []
    site.manner, site.body = "serve", zipped(FILES)
    assert len(read(fetch("Toy-One").folder)) == 1


def test_a_killed_download_is_not_taken_for_a_treebank(site, tmp_path):
    site.manner = "stall"
    code = "from rehang.treebank.disk.fetching import fetch; fetch('Toy-One')"
    with subprocess.Popen([sys.executable, "-c", code]) as process:
        assert site.stalled.wait(30)
        process.kill()
    site.manner = "serve"
    assert len(read(fetch("Toy-One").folder)) == 1
    assert files_in(tmp_path) == ["README.md", "xx_one-ud-test.conllu"]


@pytest.mark.parametrize(
    ("name", "release", "message", "requests"),
    [
        ("Toy-Two", "2.18", "no treebank Toy-Two in release 2.18", 1),
        ("Toy-One", "9.9", "no treebank Toy-One in release 9.9", 1),
        ("../Toy-One", "2.18", "not a treebank's name", 0),
        ("Toy-One", "latest", "not a release", 0),
    ],
)
def test_a_wrong_name_or_release_is_explained(site, name, release, message, requests):
    with pytest.raises(RehangError, match=message):
        fetch(name, release)
    assert site.requests == requests


def test_a_cache_that_cannot_be_written_is_explained(tmp_path):
    (tmp_path / "cache").write_text("a file")
    with pytest.raises(RehangError, match="REHANG_CACHE"):
        fetch("Toy-One")
