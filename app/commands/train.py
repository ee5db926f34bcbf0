"""`paleogym train`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich import progress as bars

from paleogym.agents.networks.checkpoints import FILE_NAME, read_checkpoint
from paleogym.app.commands.common import (
    GameName,
    GameOptions,
    Players,
    RayAddress,
    err,
    game_with,
    out,
    parse_options,
)
from paleogym.app.commands.game_files import rules_named
from paleogym.core.game import Game
from paleogym.core.internal.game import stored_options
from paleogym.registry import versions_of
from paleogym.util.checks import printable
from paleogym.util.extras import require

if TYPE_CHECKING:
    from paleogym.training.learner import Progress
    from paleogym.training.request import Request
    from paleogym.training.starts import Stage


def train(
    name: GameName,
    folder: Annotated[Path, typer.Option("--out", help="The run's folder, which then names the agent.")],
    players: Players = None,
    option: GameOptions = None,
    minutes: Annotated[float | None, typer.Option(help="Time to train for.", show_default="5")] = None,
    steps: Annotated[
        float | None, typer.Option(metavar="N", help="Decisions to train on, in place of --minutes; repeats exactly.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Seeds the weights and the games.", show_default="0")] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Continue the run: to the end of its budget, or for a further one.")
    ] = False,
    method: Annotated[str | None, typer.Option(help="mmd, td, ppo or talk.", show_default="the game's own")] = None,
    network: Annotated[
        str | None,
        typer.Option(help="Your file.py:Class, entity or mlp; or for td, value.", show_default="built in"),
    ] = None,
    setting: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A setting of the method; repeatable.")
    ] = None,
    file: Annotated[Path | None, typer.Option("--settings", help="A TOML file of these; flags override it.")] = None,
    start: Annotated[
        str | None, typer.Option(help="The first weights: a run, `champion`, or a settings file to train first.")
    ] = None,
    threads: Annotated[
        int | None, typer.Option(help="Threads, or Ray's workers.", show_default="the cores, up to 8")
    ] = None,
    device: Annotated[
        str | None, typer.Option(help="Where a module or the value network trains.", show_default="a module's: any GPU")
    ] = None,
    ray: RayAddress = None,
) -> None:
    """Train an agent by self-play."""
    require("train", "torch")
    from paleogym.training.folder import saved_progress
    from paleogym.training.request import checked_request
    from paleogym.training.request_files import read_request
    from paleogym.training.starts import Stage, stages_of

    flags = checked_request(
        {
            "players": players,
            "options": parse_options(option),
            "minutes": minutes,
            "steps": steps,
            "seed": seed,
            "method": method,
            "network": network,
            "settings": parse_options(setting, "--set"),
            "start": start,
            "threads": threads,
            "device": device,
            "ray": ray,
        }
    )
    first, *later = stages_of(Stage({} if file is None else read_request(file), flags, folder), resume)
    if not later:
        _train(name, first, resume)
        return
    begun = saved_progress(first.folder, None) if resume else None
    if begun is None:
        _check_ahead(name, first, later)
        _train(name, first, resume=False)
    elif not begun.is_finished:
        _train(name, first, resume=True)
    for stage in later:
        _train(name, stage, resume=False)


def _check_ahead(name: str, first: "Stage", later: Sequence["Stage"]) -> None:
    """So that a mistake in a late stage's file shows before hours of training."""
    from paleogym.training.request import check_ahead, settled

    game, request = _asked(name, first, resume=False)
    run, _, _ = settled({**request, "device": "cpu"}, game, first.folder, resume=False)  # only workers need the device
    for stage in later:
        check_ahead(*_asked(name, stage, resume=False), run.kind)


def _asked(name: str, stage: "Stage", resume: bool) -> tuple[Game, "Request"]:
    from paleogym.agents.value.player import NETWORK
    from paleogym.training import migrations
    from paleogym.training.request import kind_asked
    from paleogym.training.request_files import migrated_file, overridden

    written, flags, folder = stage
    request = overridden(written, flags)
    header = read_checkpoint(folder / FILE_NAME, None).header if resume else None
    game = _new_game(name, request) if header is None else _resumed_game(name, request, folder, header)
    if written:
        known_method = flags.get("method") if header is None else migrations.method_of(header)
        if kind_asked(flags, None) == NETWORK:  # which no old file was written for
            written = {**written, "network": NETWORK}
        request = overridden(migrated_file(written, game, known_method, resume), flags)
    return game, request


def _train(name: str, stage: "Stage", resume: bool) -> None:
    from paleogym.training import distributed, run

    game, request = _asked(name, stage, resume)
    folder = stage.folder
    if distributed.rank() > 0:  # the first worker reports for all
        run.follow(request, game, folder, resume, lambda progress: None)
        return
    columns = bars.TextColumn("{task.description}"), bars.BarColumn(), bars.TextColumn("{task.fields[figures]}")
    with bars.Progress(*columns, bars.TaskProgressColumn(), console=err) as bar:
        task = bar.add_task("Preparing", total=None, figures="")
        logged = None

        def report(progress: "Progress") -> None:
            nonlocal logged
            doing = "Imitating" if progress.imitating else "Self-play"
            figures = _figures(progress)
            bar.update(task, description=doing, completed=progress.spent, total=progress.budget, figures=figures)
            if not err.is_terminal and progress.win_rate != logged:  # a log file shows no bar until the end
                logged = progress.win_rate
                done = f"{progress.spent:,.0f} of {progress.budget:,.0f} {progress.unit}"
                err.print(f"{doing} at {done}: {figures}", soft_wrap=True)

        done = run.follow(request, game, folder, resume, report)
    # A bare name could be that of a built-in agent.
    agent = str(folder) if len(folder.parts) > 1 else os.path.join(os.curdir, folder)
    out.print(f"Trained on {done.samples:,} decisions. The agent's name is {printable(agent)}", soft_wrap=True)


def _new_game(name: str, request: "Request") -> Game:
    """A request that names no version is for the latest that has all its options, as an old settings file may be."""
    rules = rules_named(name)
    wanted = request["options"].keys() - {"reward", "version"}
    fitting = [
        version
        for version in versions_of(rules.name)
        if version <= rules.version and wanted <= {field.name for field in fields(rules_named(name, version).Options)}
    ]
    return game_with(name, request.get("players"), {"version": max(fitting, default=None), **request["options"]})


def _resumed_game(name: str, request: "Request", folder: Path, header: Mapping[str, Any]) -> Game:
    """The run's own table. The run refuses it if the request has changed anything."""
    rules = rules_named(name)
    if header["game"] != rules.name:
        raise ValueError(f"the run in {folder} is of {header['game']}, not {rules.name}")
    rules = rules_named(name, header["version"])
    options = {"version": header["version"], **stored_options(rules, header["options"]), **request["options"]}
    return game_with(name, request.get("players", header["num_players"]), options)


def _figures(progress: "Progress") -> str:
    speed = f"{progress.samples / progress.elapsed:,.0f} steps/s" if progress.elapsed else ""
    return speed if progress.win_rate is None else f"{speed}, wins {progress.win_rate:.0%} against {progress.rival}"
