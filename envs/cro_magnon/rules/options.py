"""The options of Cro-Magnon."""

import re
from dataclasses import dataclass
from typing import Any

from paleogym.cro_magnon.rules.components import MAX_SEATS, POWA_MODES
from paleogym.cro_magnon.rules.deck import AGES, SPLITS
from paleogym.cro_magnon.rules.layout import MAX_TOP, MAX_TURNS, MIN_TOP
from paleogym.util import checks


def _age(value: Any) -> str:
    if isinstance(value, str) and re.fullmatch("[0-9]", value.strip()):
        value = int(value)
    if isinstance(value, str):
        return checks.choice(value, "age", AGES)
    return AGES[checks.integer(value, "an age that is not named", 1, len(AGES)) - 1]


def _ages(value: Any) -> list[str]:
    """From one name or number (1 to 4), a list of them, or a string with commas."""
    if isinstance(value, str):
        value = value.split(",", len(AGES))
    listed = value if isinstance(value, list | tuple) else [value]
    chosen = {_age(item) for item in checks.items(listed, "ages", 1, len(AGES))}
    return [age for age in AGES if age in chosen]


def check_shared_options(options: Any) -> None:
    """Check and tidy the options that mean the same in every version."""
    options.ages = _ages(options.ages)
    options.split = checks.choice(options.split, "split", SPLITS)
    options.top = checks.integer(options.top, "top", MIN_TOP, MAX_TOP)
    options.ritual = checks.boolean(options.ritual, "ritual")
    options.powa = checks.choice(options.powa, "powa", POWA_MODES)
    options.teams = checks.boolean(options.teams, "teams")
    if options.costume is not None:
        options.costume = checks.integer(options.costume, "costume, which is a seat,", 0, MAX_SEATS - 1)
    options.max_turns = checks.integer(options.max_turns, "max_turns", 1, MAX_TURNS)
    options.single_turn = checks.boolean(options.single_turn, "single_turn")


@dataclass
class Options:
    ages: Any = AGES
    split: str = "all"
    view: str = "cross"
    lineup: int = 32
    top: int = 120
    ritual: bool = True
    powa: str = "off"
    teams: bool = False
    costume: int | None = None
    max_turns: int = 60
    single_turn: bool = False

    def __post_init__(self) -> None:
        check_shared_options(self)
        self.view = checks.choice(self.view, "view", ("cross", "same"))
        self.lineup = checks.integer(self.lineup, f"lineup, with split={self.split!r},", 2, len(SPLITS[self.split]))
