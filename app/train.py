"""`paleogym train`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import progress as bars

from paleogym.app.common import GameName, GameOptions, Players, err, load_game, out, printable
from paleogym.core.extras import require

if TYPE_CHECKING:
    from paleogym.training.run import Progress


def train(
    name: GameName,
    folder: Annotated[Path, typer.Option("--out", help="The run's folder, which then names the agent.")],
    players: Players = None,
    option: GameOptions = None,
    minutes: Annotated[float | None, typer.Option(help="Time to train for.", show_default="5")] = None,
    seed: Annotated[int | None, typer.Option(help="Seeds the weights and the games.", show_default="0")] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Continue the run: for --minutes more, or to the end of its time.")
    ] = False,
) -> None:
    """Train an agent by self-play."""
    game = load_game(name, players, option)
    require("train", "torch")
    from paleogym.training import run

    columns = bars.TextColumn("{task.description}"), bars.BarColumn(), bars.TextColumn("{task.fields[figures]}")
    with bars.Progress(*columns, bars.TaskProgressColumn(), console=err) as bar:
        task = bar.add_task("Preparing", total=None, figures="")
        logged = None

        def report(progress: "Progress") -> None:
            nonlocal logged
            stage, figures = "Imitating" if progress.imitating else "Self-play", _figures(progress)
            bar.update(task, description=stage, completed=progress.elapsed, total=progress.budget, figures=figures)
            if not err.is_terminal and progress.win_rate != logged:  # a log file shows no bar until the end
                logged = progress.win_rate
                err.print(f"{stage} at {progress.elapsed:.0f} of {progress.budget:.0f} s: {figures}", soft_wrap=True)

        done = run.train(game, folder, minutes, seed=seed, resume=resume, report=report)
    # A bare name could be that of a built-in agent.
    agent = str(folder) if len(folder.parts) > 1 else os.path.join(os.curdir, folder)
    out.print(f"Trained on {done.samples:,} decisions. The agent's name is {printable(agent)}", soft_wrap=True)


def _figures(progress: "Progress") -> str:
    speed = f"{progress.samples / progress.elapsed:,.0f} steps/s" if progress.elapsed else ""
    return speed if progress.win_rate is None else f"{speed}, wins {progress.win_rate:.0%} against {progress.rival}"
