"""Serving the review page to its owner alone: on loopback, and only with a token."""

from __future__ import annotations

import secrets
import socket
import threading
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from flask import Flask, Response, request
from pydantic import BaseModel, NonNegativeInt, ValidationError
from werkzeug.serving import WSGIRequestHandler, make_server

from rehang.audit.review.sitting import Answer, Sitting
from rehang.harness.store.run_folder import read_manifest
from rehang.reports.html.review_page import PageData
from rehang.treebank.errors import RehangError

LOOPBACK = "127.0.0.1"
MAX_REQUEST_BYTES = 32 << 20
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
        "img-src data:; connect-src 'self'; frame-ancestors 'none'; form-action 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _Steps(BaseModel):
    steps: list[list[Answer]]
    sentences: NonNegativeInt
    """How many the page has already."""


class _QuietHandler(WSGIRequestHandler):
    def log(self, type: str, message: str, *args: Any) -> None:
        """An address holds the token, so none is logged."""


def review(folder: str | Path, *, port: int = 0) -> ReviewServer:
    """Serve the review page of an `audit` or `agree` folder, in the background.

    Open the result's `url` in a browser, and `close` it when done, or use it in a `with` block.
    Each answer is saved at once to the folder's `suggestions.tsv`. Port 0 is any free one.
    """
    return ReviewServer(Path(folder), port)


class ReviewServer:
    def __init__(self, folder: Path, port: int) -> None:
        read_manifest(folder)
        # The token is no cookie, which a browser would also send to other users' ports.
        self._token = secrets.token_urlsafe(32)
        self._turn = threading.Lock()
        with ExitStack() as opened:
            try:
                lock = FileLock(folder / ".rehang-review-lock", thread_local=False)
                opened.enter_context(lock.acquire(blocking=False))
            except Timeout:
                raise RehangError(
                    f"{folder} is being reviewed already. Use that page, or stop its server."
                ) from None
            self._sitting = Sitting(folder)
            self._data = PageData(self._sitting.sheet)
            self._sitting.listed()
            with _listening(port) as listener:
                self._server = make_server(
                    LOOPBACK, port, self._app(), True, 1, _QuietHandler, fd=listener.fileno()
                )
                self.url = f"http://{LOOPBACK}:{listener.getsockname()[1]}/?token={self._token}"
            self._opened = opened.pop_all()
        self.file = self._sitting.sheet.file
        self._is_closed = False
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.1,), daemon=True)
        self._thread.start()

    def __repr__(self) -> str:
        return f"<Review at {self.url}>"

    def __enter__(self) -> ReviewServer:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def wait(self) -> None:
        """Block until it is closed or interrupted."""
        while self._thread.is_alive():
            self._thread.join(1)

    def close(self) -> None:
        self._server.shutdown()
        self._thread.join()
        with self._turn:  # An answer that is being saved is saved whole.
            self._is_closed = True
            self._opened.close()

    def _app(self) -> Flask:
        app = Flask(__name__, static_folder=None)
        app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
        app.before_request(self._turn_away_strangers)
        app.after_request(_with_headers)
        app.get("/")(self._page)
        app.post("/answers")(self._answer)
        app.register_error_handler(RehangError, lambda error: _plain(str(error), 409))
        app.register_error_handler(ValidationError, lambda _: _plain("These are no answers.", 400))
        app.register_error_handler(OSError, self._unwritable)
        return app

    def _turn_away_strangers(self) -> Response | None:
        """The host stops a site whose name was pointed at this machine. A tunnel's port is free."""
        host = request.headers.get("Host", "")
        is_local = host.partition(":")[0] in (LOOPBACK, "localhost")
        is_own_page = request.headers.get("Origin", f"http://{host}") == f"http://{host}"
        token = request.args.get("token", "").encode()
        if is_local and is_own_page and secrets.compare_digest(token, self._token.encode()):
            return None
        return _plain("Open the whole address that `rehang review` printed, with its token.", 403)

    def _rows(self) -> list[dict[str, Any]]:
        rows = self._data.rows(self._sitting.listed())
        return [row | {"version": self._sitting.versions[row["id"]]} for row in rows]

    def _page(self) -> str:
        with self._turn:
            return self._data.page(self._rows(), "server_store.js")

    def _answer(self) -> dict[str, Any]:
        sent = _Steps.model_validate_json(request.get_data())
        with self._turn:
            if self._is_closed:
                raise RehangError("The review has been stopped.")
            self._sitting.answer(sent.steps)
            return {"rows": self._rows(), "sentences": self._data.sentences(sent.sentences)}

    def _unwritable(self, error: OSError) -> Response:
        cure = "Close it in other programs, and check its rights and the free space."
        return _plain(f"{self.file}: {error.strerror}. {cure}", 500)


def _listening(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except (OSError, OverflowError):
        raise RehangError(f"Port {port} cannot be used. Name another, or none.") from None


def _plain(text: str, status: int) -> Response:
    return Response(text, status, mimetype="text/plain")


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response
