"""What the commands share: the game's arguments, and terminals that treat users' text as text."""

import re
from typing import Annotated, Any

import typer
from rich.console import Console

import paleogym
from paleogym.app.commands.game_files import rules_named
from paleogym.core.game import Game
from paleogym.util import checks

GAME_HELP = f"A game, such as {paleogym.games()[0]}, or the file.py of your own, which is run."
GameName = Annotated[str, typer.Argument(metavar="GAME", help=GAME_HELP, show_default=False)]
Players = Annotated[int | None, typer.Option(help="Seats at the table.", show_default="4")]
GameOptions = Annotated[
    list[str] | None,
    typer.Option("--option", metavar="KEY=VALUE", help="An option of the game, or reward or version; repeatable."),
]
RayAddress = Annotated[
    str | None,
    typer.Option("--ray", metavar="ADDRESS", help="Play on Ray: local, auto, HOST:PORT or ray://HOST:PORT."),
]

# Results go to standard output; progress and errors go to standard error.
out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)


def parse_options(pairs: list[str] | None, flag: str = "--option") -> dict[str, Any]:
    options: dict[str, Any] = {}
    for pair in pairs or ():
        key, equals, text = (part.strip() for part in pair.partition("="))
        key = key.lower().replace("-", "_")
        if not (key and equals):
            raise ValueError(f"{flag} takes key=value, not {checks.show(pair)}")
        if key in options:
            raise ValueError(f"{flag} {key} is given twice")
        if text.lower() in ("true", "false"):
            options[key] = text.lower() == "true"
        elif re.fullmatch(r"[+-]?[0-9]{1,30}", text):
            options[key] = int(text)
        elif re.fullmatch(r"[+-]?([0-9]{1,30}\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,3})?", text):
            options[key] = float(text)
        else:
            options[key] = text
    return options


def load_game(name: str, players: int | None, pairs: list[str] | None) -> Game:
    return game_with(name, players, parse_options(pairs))


def game_with(name: str, players: int | None, options: dict[str, Any]) -> Game:
    return Game(rules_named(name, options.pop("version", None)), players, options.pop("reward", "win"), options)
