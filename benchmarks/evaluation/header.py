"""What the result of every benchmark begins with."""

import platform
from dataclasses import asdict, dataclass
from importlib import metadata
from typing import Any

import numpy as np

from paleogym.core.game import Game


@dataclass(frozen=True)
class Header:
    """What was measured, and all that it takes to repeat it.

    Attributes:
        benchmark: Its `name` and `version`, and whatever else defines it.
        game: The game's name.
        version: The version of its rules.
        players: The seats at a table.
        options: The game's options.
        seed: The seed of the agents' choices, and of any deals.
        standard: Whether the settings are those of published scores.
        software: The versions of paleogym, NumPy and Python.
    """

    benchmark: dict[str, Any]
    game: str
    version: int
    players: int
    options: dict[str, Any]
    seed: int
    standard: bool
    software: dict[str, str]

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON, as `paleogym evaluate --json` prints it."""
        return asdict(self)

    def heading(self) -> str:
        """The benchmark and the game, with their versions."""
        unusual = "" if self.standard else " (not its standard settings)"
        return f"{self.benchmark['name']} v{self.benchmark['version']}{unusual}: {self.game} v{self.version}"


def header_fields(benchmark: dict[str, Any], game: Game, seed: int, standard: bool) -> dict[str, Any]:
    """For the constructor of a subclass of `Header`."""
    software = {"paleogym": metadata.version("paleogym"), "numpy": np.__version__, "python": platform.python_version()}
    return vars(Header(benchmark, game.name, game.version, game.num_players, game.options, seed, standard, software))
