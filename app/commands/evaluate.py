"""`paleogym evaluate`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from paleogym.app.commands.arena import print_result, printing_to_standard_error
from paleogym.app.commands.common import GameName, GameOptions, Players, load_game, out

_AGENTS = "Built-in names such as heuristic, checkpoints, .onnx or SB3 .zip files, or file.py:NAME."
_VERSUS = "vs"
_TALK = "Games of communication"


def evaluate(
    name: GameName,
    entrants: Annotated[
        list[str] | None, typer.Argument(metavar="[AGENT]...", help=_AGENTS, show_default="champion")
    ] = None,
    players: Players = None,
    option: GameOptions = None,
    games: Annotated[int | None, typer.Option(help="Games against each opponent.", show_default="400")] = None,
    seed: Annotated[
        int | None,
        typer.Option(help="Fixes the deals and the agents' choices.", show_default="0, or fresh for your own code"),
    ] = None,
    as_seeds: Annotated[
        bool,
        typer.Option("--as-seeds", help=f"The agents are one learner's runs. The word {_VERSUS} begins another's."),
    ] = False,
    positions: Annotated[
        bool, typer.Option("--positions", help="Give error rates on the game's test positions, in place of wins.")
    ] = False,
    position_set: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The same, on a set of your own from `paleogym positions`.")
    ] = None,
    curve: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Score each run's saved stages, and draw them beside the baselines."),
    ] = None,
    exploit: Annotated[
        int | None, typer.Option(metavar="STEPS", help="Train a response to each agent for so many decisions.")
    ] = None,
    workers: Annotated[int | None, typer.Option(help="Cores to use.", show_default="all")] = None,
    move_timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Stop if a user's agent takes longer over a move.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")] = False,
    trials: Annotated[
        int | None, typer.Option(help="The most test words for an age.", show_default="all", rich_help_panel=_TALK)
    ] = None,
    picture: Annotated[
        Path | None, typer.Option(help="Draw sample messages in this .svg file.", rich_help_panel=_TALK)
    ] = None,
    messages: Annotated[
        Path | None, typer.Option(help="Write the messages to this .jsonl file.", rich_help_panel=_TALK)
    ] = None,
) -> None:
    """Score agents on a game's standard benchmark, with 95% intervals.

    A board game's is a frozen pool of opponents. A game of communication measures how well words get across.
    """
    from paleogym import benchmarks, training
    from paleogym.agents.registry import agents_of
    from paleogym.benchmarks.tournament.outputs import checked_paths

    with printing_to_standard_error():
        game = load_game(name, players, option)
    communicates = agents_of(game).benchmark is not None
    for flag, path, suffix in (("--picture", picture, ".svg"), ("--messages", messages, ".jsonl")):
        if path is not None and not communicates:
            raise ValueError(f"{flag} shows messages, but {name} is no game of communication")
        if path is not None and (path.suffix.lower() != suffix or not path.parent.is_dir() or path.is_dir()):
            raise ValueError(f"{flag} must be an {suffix} file in a folder that exists, not {path}")
    agents = _learners(entrants or []) if as_seeds else entrants or ["champion"]
    on_positions = position_set or positions
    settings: dict[str, Any] = {"games": games, "as_seeds": as_seeds, "workers": workers, "move_timeout": move_timeout}
    if curve is not None:
        if on_positions or exploit is not None or trials is not None:
            raise ValueError("--curve draws wins against the pool, so it takes no --positions, --exploit or --trials")
        checked_paths(plot=curve)
        with printing_to_standard_error():
            curves = benchmarks.learning_curves(game, agents, seed, progress=True, **settings)
        print_result(curves, as_json)
        curves.draw(curve)
        return
    with printing_to_standard_error():
        exploiter = None if exploit is None else training.Exploiter(exploit, threads=workers)
        result = benchmarks.evaluate(
            game, agents, seed, positions=on_positions, exploit=exploiter, trials=trials, progress=True, **settings
        )
    if communicates and not as_json:
        out.print(*result.tables(), sep="\n")
    else:
        print_result(result, as_json)
    if picture is not None:
        result.draw(picture)
    if messages is not None:
        result.export(messages)


def _learners(words: list[str]) -> list[list[str]]:
    learners: list[list[str]] = [[]]
    for word in words:
        if word.lower() == _VERSUS:
            learners.append([])
        else:
            learners[-1].append(word)
    return learners
