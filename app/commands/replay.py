"""`paleogym replay`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import track

from paleogym.app.commands import serving
from paleogym.app.commands.common import err, out, printable
from paleogym.app.commands.game_files import advising, rules_named
from paleogym.registry import HOW_TO_REGISTER
from paleogym.util import checks

if TYPE_CHECKING:
    from paleogym.app.browser.replay import Replay

_USUAL_FRAMES = 200
_FAULTS_SHOWN = 10
_HOW_TO_ADD = "give the file.py of your own as --rules"


def replay(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Records, as play or arena --record saves them.")],
    game: Annotated[int, typer.Option(help="Which game of the file, from 1.")] = 1,
    seat: Annotated[int | None, typer.Option(help="Whose view to show.", show_default="yours, or 0")] = None,
    gif: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a GIF instead of opening a page.")] = None,
    steps: Annotated[
        str | None, typer.Option(metavar="FIRST:LAST", help="The steps in the GIF.", show_default="all")
    ] = None,
    every: Annotated[
        int | None, typer.Option(help="Steps from frame to frame.", show_default=f"for {_USUAL_FRAMES} frames or fewer")
    ] = None,
    seconds: Annotated[float, typer.Option(help="How long each frame lasts.")] = 0.5,
    width: Annotated[int, typer.Option(help="The GIF's width in pixels.")] = 720,
    port: serving.Port = None,
    browser: serving.Browser = True,
    rules: Annotated[str | None, typer.Option(metavar="FILE", help="The file.py of a game of your own.")] = None,
) -> None:
    """Step through recorded games in your browser, or export one as a GIF."""
    if rules is not None:
        rules_named(rules)
    if gif is not None:
        if gif.suffix.lower() != ".gif":
            raise ValueError(f"--gif takes a name that ends in .gif, not {checks.show(str(gif))}")
        count = _export(_opened(file, game, seat), gif, steps, every, seconds, width)
        out.print(f"Wrote {count} frame{'s' * (count != 1)} to {printable(str(gif))}", soft_wrap=True)
        return
    if steps is not None or every is not None:
        raise ValueError("--steps and --every choose the frames of a GIF, so add --gif FILE")
    with serving.listen(port) as listener:
        from paleogym.app.browser.server import replay_site

        serving.serve(replay_site(_opened(file, game, seat)), listener, browser)


def _opened(file: Path, game: int, seat: int | None) -> "Replay":
    from paleogym.app.browser.replay import Replay

    with advising(_HOW_TO_ADD):
        opened = Replay(file, game, seat)
    for fault in opened.faults[:_FAULTS_SHOWN]:
        err.print(f"Warning: {printable(fault.replace(HOW_TO_REGISTER, _HOW_TO_ADD))}", soft_wrap=True)
    return opened


def _export(opened: "Replay", path: Path, steps: str | None, every: int | None, seconds: float, width: int) -> int:
    from paleogym.app.browser.replay import positions
    from paleogym.app.browser.scene import seat_names
    from paleogym.pictures import write_gif

    game, seat = opened.first
    record = opened.records[game - 1]
    states = [seat_history.state.copy() for seat_history in positions(record)]
    names = seat_names(record.agents, record.game.num_players)
    chosen = track(_frames(len(states) - 1, steps, every), "Drawing", console=err, disable=not err.is_terminal)
    return write_gif(path, (states[step].draw(seat, names) for step in chosen), seconds=seconds, width=width)


def _frames(end: int, steps: str | None, every: int | None) -> list[int]:
    """The steps to draw, which always include the first and the last."""
    bounds = re.fullmatch(r"\s*([0-9]{0,9})\s*[:-]\s*([0-9]{0,9})\s*", ":" if steps is None else steps)
    if bounds is None:
        raise ValueError(f"--steps takes FIRST:LAST, such as 0:40, not {checks.show(steps)}")
    first = checks.integer(int(bounds[1] or 0), "the first step", 0, end)
    last = checks.integer(int(bounds[2] or end), "the last step", first, end)
    if every is None:
        every = max(1, -((first - last) // (_USUAL_FRAMES - 1)))
    return [*range(first, last, checks.integer(every, "--every", 1, 10**9)), last]
