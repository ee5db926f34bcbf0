"""What `play` and `replay` share: opening a page, and serving it until Ctrl-C."""

import os
import signal
import socket
import sys
import threading
import webbrowser
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from paleogym.app.commands.common import out
from paleogym.util import checks
from paleogym.util.extras import require

if TYPE_CHECKING:
    from fastapi import FastAPI

Port = Annotated[int | None, typer.Option(help="The port on 127.0.0.1; 0 for any.", show_default="8642, if free")]
Browser = Annotated[bool, typer.Option(help="Open the page in your browser.")]


def listen(port: int | None) -> socket.socket:
    require("web", "fastapi", "uvicorn")
    from paleogym.app.browser import server

    return server.listen(None if port is None else checks.integer(port, "port", 0, 65535))


def serve(site: "FastAPI", listener: socket.socket, browser: bool) -> None:
    from paleogym.app.browser import server

    address = server.address(listener)
    out.print(f"Open {address} in a browser. Ctrl-C stops the server.", soft_wrap=True)
    if browser and _has_screen():
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    for name in ("SIGTERM", "SIGHUP"):  # so that a game is saved as after Ctrl-C; nohup is left alone
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), lambda *_: signal.raise_signal(signal.SIGINT))
    with suppress(KeyboardInterrupt):
        server.server_for(site).run([listener])


def _has_screen() -> bool:
    """Without one, `webbrowser` would start a text browser in the terminal."""
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
