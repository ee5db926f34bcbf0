"""`paleogym evaluate`."""

import json
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer
from rich.progress import Progress

import paleogym
from paleogym.app.commands.common import GameOptions, Players, err, out, parse_options
from paleogym.registry import rules_of


def evaluate(
    name: Annotated[str, typer.Argument(metavar="GAME", show_default=False)],
    entrants: Annotated[list[str] | None, typer.Argument(metavar="[AGENT]...", show_default="champion")] = None,
    players: Players = None,
    option: GameOptions = None,
    trials: Annotated[int | None, typer.Option(help="Cards for each figure.", show_default=False)] = None,
    seed: Annotated[int, typer.Option(help="Seeds the cards and the agents.")] = 0,
    picture: Annotated[Path | None, typer.Option(help="Draw sample messages in this .svg file.")] = None,
    messages: Annotated[Path | None, typer.Option(help="Write the messages to this .jsonl file.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")] = False,
) -> None:
    """Run a game's benchmark."""
    name = rules_of(name).name
    try:
        benchmark = import_module(f"paleogym.benchmarks.evaluation.{name}")
    except ModuleNotFoundError:
        raise ValueError(f"{name} is no game of communication") from None
    for flag, path, suffix in (("--picture", picture, ".svg"), ("--messages", messages, ".jsonl")):
        if path is not None and (path.suffix.lower() != suffix or not path.parent.is_dir() or path.is_dir()):
            raise ValueError(f"{flag} must be an {suffix} file in a folder that exists, not {path}")
    game = paleogym.load(name, players, **(benchmark.OPTIONS | parse_options(option)))
    with Progress(console=err, transient=True, disable=not err.is_terminal) as bar:
        task, own = bar.add_task("Evaluating", total=1), {} if trials is None else {"trials": trials}
        result = benchmark.evaluate(
            game, entrants or ["champion"], seed=seed, progress=lambda share: bar.update(task, completed=share), **own
        )
    if as_json:
        print(json.dumps(result.to_dict(), indent=2))
    else:
        out.print(*result.tables(), sep="\n")
    if picture is not None:
        result.draw(picture)
    if messages is not None:
        result.export(messages)
