"""Serve the page on this computer alone, to whoever has its secret address."""

import mimetypes
import secrets
import socket
import threading
from collections.abc import Callable
from typing import Any

from flask import Flask, Response, abort, redirect, request
from waitress.server import create_server
from werkzeug.exceptions import HTTPException, ServiceUnavailable

from neurochaos.web.rendering import in_page_terms
from neurochaos.web.routes import routes
from neurochaos.web.session import Session

_HOST = "127.0.0.1"
_THREADS = 24  # each open tab keeps one waiting for news
_LARGEST_REQUEST = 200_000_000
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data:; media-src 'self'; connect-src 'self'; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # the user's data stays out of the browser's cache on disk
}


class Doorway:
    """A WSGI application that lets requests through to another, until it is closed."""

    def __init__(self, app: Callable[..., Any]) -> None:
        self._app, self._changed = app, threading.Condition()
        self._is_open, self._n_inside = True, 0

    def __call__(self, *request: Any) -> Any:
        with self._changed:
            if not self._is_open:
                return ServiceUnavailable()(*request)
            self._n_inside += 1
        try:
            return self._app(*request)
        finally:
            with self._changed:
                self._n_inside -= 1
                self._changed.notify_all()

    def close(self, wake: Callable[[], None]) -> None:
        """Return once no request is inside. `wake` ends those that only wait for news."""
        with self._changed:
            self._is_open = False
        wake()
        with self._changed:
            self._changed.wait_for(lambda: not self._n_inside)


class Server:
    """`address` has the secret. `ticket` is an address that leads there once.

    A browser is started with the ticket, as other users of the computer can read its arguments.
    """

    def __init__(self, session: Session, port: int = 0) -> None:
        try:
            listener = socket.create_server((_HOST, port))
        except (OSError, OverflowError):
            raise ValueError(f"Port {port} cannot be used: name another, or none.") from None
        port, token, ticket = listener.getsockname()[1], _secret(), _secret()
        self.address, self.ticket = (
            f"http://{_HOST}:{port}/{secret}/" for secret in (token, ticket)
        )
        self._session, self._doorway = session, Doorway(make_app(session, port, token, ticket))
        self._server = create_server(
            self._doorway,
            sockets=[listener],
            threads=_THREADS,
            max_request_body_size=_LARGEST_REQUEST,
            ident="neurochaos",
        )

    def start(self) -> None:
        """Serve on other threads."""
        threading.Thread(target=self._server.run, daemon=True).start()

    def stop(self) -> None:
        """Finish the requests that have begun, and refuse the rest. The ledger may then close."""
        self._doorway.close(self._session.announce)


def make_app(session: Session, port: int, token: str, ticket: str) -> Flask:
    mimetypes.add_type("text/javascript", ".js")  # some Windows machines call it plain text
    app = Flask(__name__, static_url_path=f"/{token}/static")
    app.register_blueprint(routes(session), url_prefix=f"/{token}")
    hosts, tickets = {f"{_HOST}:{port}", f"localhost:{port}"}, [ticket]

    @app.before_request
    def guard() -> Any:
        # Another Host is a site that has pointed its own name at this computer.
        host = request.headers.get("Host")
        own_origin = f"http://{host}"
        origin = request.headers.get("Origin", None if request.method == "POST" else own_origin)
        if host not in hosts or origin != own_origin:
            abort(403, "Only the page itself may ask this.")
        given = request.path.split("/")[1].encode(errors="replace")
        if tickets and secrets.compare_digest(given, ticket.encode()):
            tickets.clear()
            return redirect(f"/{token}/")
        if not secrets.compare_digest(given, token.encode()):
            abort(403, "Use the whole address that `neurochaos open` printed.")
        return None

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> Response:
        return _sentence(error.description or error.name, error.code or 500)

    @app.errorhandler(ValueError)
    def refuse_bad_input(error: ValueError) -> Response:
        return _sentence(in_page_terms(str(error)), 400)

    @app.errorhandler(OSError)
    def report_disk(error: OSError) -> Response:
        return _sentence(
            f"{error.filename}: {error.strerror}." if error.filename else str(error), 507
        )

    return app


def _sentence(text: str, status: int) -> Response:
    return Response(text.encode(errors="replace"), status, mimetype="text/plain")


def _secret() -> str:
    return secrets.token_hex(16)
