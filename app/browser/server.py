"""The web server behind both pages. It answers only this machine, and only its own pages."""

import errno
import os
import re
import socket
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, Response
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, ConfigDict
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from paleogym.app.browser.replay import Replay
from paleogym.app.browser.table import AgentFailed, Stale, Table
from paleogym.app.commands.common import err, printable

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8642
MAX_BODY_BYTES = 1024
_STATIC = Path(__file__).with_name("static")
_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]{1,5})?")  # any port, so that an SSH tunnel works
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _refusal(status: int, reason: str, **more: Any) -> JSONResponse:
    return JSONResponse({"error": printable(reason), **more}, status)


class _Guard:
    """Keeps other sites' pages out: by Host against DNS rebinding, and by Origin against forged requests."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._objection(Headers(scope=scope)) or self._app)(scope, receive, send_with_headers)

    @staticmethod
    def _objection(headers: Headers) -> Response | None:
        host = headers.get("host", "").lower()
        if not _HOST.fullmatch(host):
            return _refusal(403, f"this server answers only to the hosts {LOOPBACK} and localhost")
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return _refusal(403, "this server answers only its own pages")
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return _refusal(413, f"a request must state its length, of at most {MAX_BODY_BYTES} bytes")
        return None


def _site(page: str) -> FastAPI:
    app = FastAPI(openapi_url=None)  # which also turns off its documentation, a page of scripts from the network
    app.add_middleware(_Guard)
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.get("/")(lambda: FileResponse(_STATIC / page))

    @app.exception_handler(RequestValidationError)
    def malformed(request: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        return _refusal(400, f"{first['loc'][-1]}: {first['msg']}")

    return app


class _Order(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")
    revision: str  # of the position that the page shows
    told: int = 0  # how many remarks its log has


class _Move(_Order):
    action: int


class _Advance(_Order):
    stride: str = "all"


def table_site(table: Table) -> FastAPI:
    app, lock = _site("play.html"), threading.Lock()

    def obey(order: _Order, command: Callable[[], None]) -> Response:
        with lock:
            try:
                table.check(order.revision)
                command()
            except Stale as error:
                return _refusal(409, str(error), table=table.snapshot())
            except ValueError as error:
                return _refusal(400, str(error), table=table.snapshot())
            except (AgentFailed, OSError) as error:
                if error.__cause__ is not None:
                    err.print(printable("".join(traceback.format_exception(error.__cause__))), soft_wrap=True)
                return _refusal(500, str(error), table=table.snapshot())
            return JSONResponse({"table": table.snapshot(order.told)})

    @app.get("/api/table")
    def look() -> Response:
        with lock:
            return JSONResponse({"table": table.snapshot()})

    @app.post("/api/act")
    def act(order: _Move) -> Response:
        return obey(order, lambda: table.act(order.action))

    @app.post("/api/advance")
    def advance(order: _Advance) -> Response:
        return obey(order, lambda: table.advance(order.stride))

    def add(name: str, command: Callable[[], None]) -> None:
        @app.post(f"/api/{name}")
        def plain(order: _Order) -> Response:
            return obey(order, command)

    for command in (table.hint, table.undo, table.save, table.again):
        add(command.__name__, command)
    return app


def replay_site(replay: Replay) -> FastAPI:
    app, lock = _site("replay.html"), threading.Lock()

    @app.get("/api/frame")
    def frame(game: int | None = None, seat: int | None = None, step: int = 0, told: int = 0) -> Response:
        with lock:
            try:
                return JSONResponse(replay.frame(game, seat, step, told))
            except ValueError as error:
                return _refusal(400, str(error))

    return app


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


def address(listener: socket.socket) -> str:
    return f"http://{LOOPBACK}:{listener.getsockname()[1]}/"


def server_for(app: FastAPI) -> uvicorn.Server:
    config = uvicorn.Config(app, log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=2)
    return uvicorn.Server(config)
