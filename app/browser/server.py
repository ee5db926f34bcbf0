"""The web server behind the pages. It answers only those who know its address, and only its own pages."""

import errno
import os
import re
import secrets
import socket
from collections.abc import Callable
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from paleogym.app.browser.bots import AgentFailed
from paleogym.app.browser.lobby import Lobby
from paleogym.app.browser.routes import refusal, routes

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8642
MAX_BODY_BYTES = 65536  # room for the form of a whole position
_PAGES = ("lobby", "play", "replay", "follow", "edit")
_STATIC = Path(__file__).with_name("static")
_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]{1,5})?")  # any port, so that an SSH tunnel works
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _Guard:
    """Keeps out other users by the token, DNS rebinding by Host, and other sites' forged requests by Origin.

    The token is the first part of every path. A cookie would also be sent to whoever listens on another port.
    """

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._objection(scope) or self._app)(scope, receive, send_with_headers)

    def _objection(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if not _HOST.fullmatch(host):
            return refusal(403, f"this server answers only to the hosts {LOOPBACK} and localhost")
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return refusal(403, "this server answers only its own pages")
        if not secrets.compare_digest(scope["path"][1:].partition("/")[0].encode(), self._token):
            return refusal(
                403, "Open the whole address that the terminal shows. It changes each time the server starts."
            )
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return refusal(413, f"a request must state its length, of at most {MAX_BODY_BYTES} bytes")
        return None


def site(lobby: Lobby, home: str) -> FastAPI:
    """The pages and their routes. `home` is the page at the root."""
    app = FastAPI(openapi_url=None)  # which also turns off its documentation, a page of scripts from the network
    token = app.state.token = secrets.token_hex(16)
    app.add_middleware(_Guard, token=token)
    app.mount(f"/{token}/static", StaticFiles(directory=_STATIC))
    app.include_router(routes(lobby), prefix=f"/{token}")
    app.add_api_route(f"/{token}/", _page(home))
    for page in _PAGES:
        app.add_api_route(f"/{token}/{page}", _page(page))

    @app.exception_handler(RequestValidationError)
    def malformed(request: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        return refusal(400, f"{first['loc'][-1]}: {first['msg']}")

    app.add_exception_handler(ValueError, lambda request, error: refusal(400, str(error)))
    for failure in (OSError, AgentFailed):
        app.add_exception_handler(failure, lambda request, error: refusal(500, str(error)))
    return app


def _page(name: str) -> Callable[[], Response]:
    return lambda: FileResponse(_STATIC / f"{name}.html")


def listen(port: int | None) -> socket.socket:
    """A socket on loopback. Without a port: the usual one, or any other if that is busy."""
    listener = socket.socket(proto=socket.IPPROTO_TCP)  # named, or asyncio would leave Nagle's delay on
    if os.name == "posix":  # to start again at once; on Windows it would share a busy port instead
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((LOOPBACK, USUAL_PORT if port is None else port))
        listener.listen()
    except OSError as error:
        listener.close()
        if port is None:
            return listen(0)
        cause = "another program is using it" if error.errno == errno.EADDRINUSE else error.strerror
        raise OSError(f"cannot listen on port {port}: {cause}. Choose another --port, or leave it out") from None
    return listener


def address(app: FastAPI, listener: socket.socket) -> str:
    return f"http://{LOOPBACK}:{listener.getsockname()[1]}/{app.state.token}/"


def server_for(app: FastAPI) -> uvicorn.Server:
    config = uvicorn.Config(app, log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=2)
    return uvicorn.Server(config)
