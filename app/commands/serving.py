"""What `play` and `replay` share: opening a page, and serving it until Ctrl-C."""

import os
import signal
import socket
import sys
import tempfile
import threading
import webbrowser
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paleogym.app.commands.common import err, out
from paleogym.util import checks
from paleogym.util.extras import require

if TYPE_CHECKING:
    from fastapi import FastAPI

Port = Annotated[int | None, typer.Option(help="The port on 127.0.0.1; 0 for any.", show_default="8642, if free")]
Browser = Annotated[bool, typer.Option(help="Open the page in your browser.")]
_BROWSER_START = 60  # seconds, at most


def listen(port: int | None) -> socket.socket:
    require("web", "fastapi", "uvicorn")
    from paleogym.app.browser import server

    return server.listen(None if port is None else checks.integer(port, "port", 0, 65535))


def serve(site: "FastAPI", listener: socket.socket, browser: bool) -> None:
    from paleogym.app.browser import server

    address = server.address(site, listener)
    out.print(f"Open {address} in a browser. Ctrl-C stops the server.", soft_wrap=True)
    for name in ("SIGTERM", "SIGHUP"):  # so that a game is saved as after Ctrl-C; nohup is left alone
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), lambda *_: signal.raise_signal(signal.SIGINT))
    with suppress(KeyboardInterrupt), ExitStack() as cleanup:
        if browser and _has_screen():
            _open_in_browser(address, cleanup)
        server.server_for(site).run([listener])


def _open_in_browser(address: str, cleanup: ExitStack) -> None:
    """By way of a private file that leads there, since every user can read a browser's command line."""
    try:  # in the home folder, because a sandboxed browser can read neither hidden folders nor the temporary one
        handle, name = tempfile.mkstemp(".html", "paleogym-open-", Path.home())
    except OSError as error:
        err.print(f"Warning: cannot open the browser for you: {error.strerror}: {Path.home()}", soft_wrap=True)
        return
    remove = partial(Path(name).unlink, missing_ok=True)
    cleanup.callback(remove)
    with open(handle, "w") as file:
        file.write(f'<!doctype html><meta http-equiv="refresh" content="0; url={address}"><title>paleogym</title>')
    expiry = threading.Timer(_BROWSER_START, remove)
    expiry.start()
    cleanup.callback(expiry.cancel)
    threading.Thread(target=webbrowser.open, args=(Path(name).as_uri(),), daemon=True).start()


def _has_screen() -> bool:
    """Without one, `webbrowser` would start a text browser in the terminal."""
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
