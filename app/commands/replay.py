"""`paleogym replay`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import track

from paleogym.app.commands import serving
from paleogym.app.commands.common import err, out
from paleogym.app.commands.game_files import advising, rules_named
from paleogym.registry import HOW_TO_REGISTER
from paleogym.util import checks
from paleogym.util.checks import printable

if TYPE_CHECKING:
    from paleogym.app.browser.replay import Replay

_FAULTS_SHOWN = 10
_HOW_TO_ADD = "give the file.py of your own as --rules"


def replay(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Records, as play or arena --record saves them.")],
    game: Annotated[int, typer.Option(help="Which game of the file, from 1.")] = 1,
    seat: Annotated[int | None, typer.Option(help="Whose view to show, from 0.", show_default="yours, or 0")] = None,
    gif: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a GIF instead of opening a page.")] = None,
    steps: Annotated[
        str | None, typer.Option(metavar="FIRST:LAST", help="The steps in the GIF.", show_default="all")
    ] = None,
    every: Annotated[
        int | None, typer.Option(help="Steps from frame to frame.", show_default="for 200 frames or fewer")
    ] = None,
    seconds: Annotated[float, typer.Option(help="How long each frame lasts.")] = 0.5,
    width: Annotated[int, typer.Option(help="The GIF's width in pixels.")] = 720,
    port: serving.Port = None,
    browser: serving.Browser = True,
    rules: Annotated[str | None, typer.Option(metavar="FILE", help="The file.py of a game of your own.")] = None,
) -> None:
    """Step through and review recorded games in your browser, or export one as a GIF."""
    if rules is not None:
        rules_named(rules)
    if gif is not None:
        if gif.suffix.lower() != ".gif":
            raise ValueError(f"--gif takes a name that ends in .gif, not {checks.show(str(gif))}")
        progress = partial(track, description="Drawing", console=err, disable=not err.is_terminal)
        count = _opened(file, game, seat).reel().write_gif(gif, steps, every, seconds, width, progress)
        out.print(f"Wrote {count} frame{'s' * (count != 1)} to {printable(str(gif))}", soft_wrap=True)
        return
    if steps is not None or every is not None:
        raise ValueError("--steps and --every choose the frames of a GIF, so add --gif FILE")
    with serving.listen(port) as listener:
        from paleogym.app.browser import server
        from paleogym.app.browser.lobby import Lobby

        serving.serve(server.site(Lobby(replay=_opened(file, game, seat)), "replay"), listener, browser)


def _opened(file: Path, game: int, seat: int | None) -> "Replay":
    from paleogym.app.browser.replay import Replay

    with advising(_HOW_TO_ADD):
        opened = Replay(file, game, seat)
    for fault in opened.faults[:_FAULTS_SHOWN]:
        err.print(f"Warning: {printable(fault.replace(HOW_TO_REGISTER, _HOW_TO_ADD))}", soft_wrap=True)
    return opened
