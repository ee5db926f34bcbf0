"""Component values: the printed ones, with a user's laid over them and checked.

Every limit here keeps a value inside its field of the observation, so shapes and ranges never depend on the file.
"""

import re
from collections import Counter
from collections.abc import Mapping
from inspect import unwrap
from typing import Any

from paleogym.core.component_files import header, one_of, resolve_components, table, word_of
from paleogym.stone_age.rules.components import (
    BUILDING_NAMES,
    GOODS,
    LARGEST_DIVISOR,
    MAX_PEOPLE,
    MAX_PLAYERS,
    ONE_USE_VALUES,
    RESOURCES,
    STACK_HEIGHT,
    SYMBOLS,
    TRADES,
    WOOD,
    Box,
    Card,
    building_named,
)
from paleogym.stone_age.rules.layout import BuildingFace, Collection, Gain, Tables
from paleogym.stone_age.rules.tribe import worth
from paleogym.util import checks

_HOLDINGS = ("people", *GOODS)
_SINGLE_GAINS = ("extra_card", "two_resources", "one_use_tool")  # a tribe has one place for each
_AMOUNTS = (
    dict.fromkeys(GOODS, (1, Gain.fields["goods"].high))
    | {f"roll_for_{resource}": (1, 1) for resource in RESOURCES}
    | dict.fromkeys(("item_dice", "tool", "agriculture", "extra_card", "two_resources"), (1, 1))
    | {"points": (1, Gain.fields["points"].high), "one_use_tool": (ONE_USE_VALUES[0], ONE_USE_VALUES[-1])}
)


def _plain(box: Box) -> dict[str, Any]:
    return {
        "format": 1,
        "game": "stone_age",
        "version": 0,
        "start": {str(seat): dict(zip(_HOLDINGS, start, strict=True)) for seat, start in enumerate(box.start)},
        "starvation": box.starvation,
        "divisors": dict(zip(GOODS, box.divisors, strict=True)),
        "buildings": dict.fromkeys(BUILDING_NAMES, 0) | {building.name: building.copies for building in box.buildings},
        "cards": {str(number): card._asdict() for number, card in enumerate(box.cards, 1)},
    }


PRINTED = _plain(Box())


def resolve(components: Any) -> dict[str, Any]:
    """Every value, as plain data that resolves to itself, from None, a dictionary or a file's path."""
    return resolve_components(components, lambda changes: _plain(box_of(changes)))


def box_of(changes: Mapping[str, Any]) -> Box:
    given = table(changes, "the top level", PRINTED)
    header(PRINTED | given, PRINTED)
    divisors = PRINTED["divisors"] | table(given.get("divisors", {}), "divisors", GOODS)
    penalty = given.get("starvation", PRINTED["starvation"])
    return Box(
        _start(given.get("start", {})),
        checks.integer(penalty, "starvation", 0, Tables.fields["starvation"].high),
        tuple(checks.integer(divisors[good], f"divisors.{good}", 2, LARGEST_DIVISOR) for good in GOODS),
        tuple(building_named(*entry) for entry in _buildings(given.get("buildings", {})).items()),
        _cards(given.get("cards", {})),
    )


def _numbered(value: Any) -> Any:
    """A dictionary from Python may have numbers as keys, where TOML has only text."""
    if not isinstance(value, Mapping):
        return value
    return {str(key) if checks.is_integer(key) else key: item for key, item in value.items()}


def _start(changes: Any) -> tuple[tuple[int, ...], ...]:
    seats = table(_numbered(changes), "start", PRINTED["start"], "its keys are the seats")
    start = []
    for seat, printed in PRINTED["start"].items():
        held = printed | table(seats.get(seat, {}), f"start.{seat}", _HOLDINGS)
        most = Tables.fields["starting_goods"].high
        goods = (checks.integer(held[good], f"start.{seat}.{good}", 0, most) for good in GOODS)
        start.append((checks.integer(held["people"], f"start.{seat}.people", 1, MAX_PEOPLE), *goods))
    return tuple(start)


def _building_name(typed: Any) -> str:
    word = word_of(typed) if isinstance(typed, str) else ""
    if re.fullmatch("1_to_[2-7]", word):
        return word.replace("_", " ")
    if (numbers := re.fullmatch("([1-7])_of_([1-4])_kinds?", word)) and numbers[2] <= numbers[1]:
        return f"{numbers[1]} of {numbers[2]} kind{'s' * (numbers[2] > '1')}"
    if not re.fullmatch("[wbsg]{1,8}", word):
        raise ValueError(
            f"buildings has an unknown key {checks.show(typed)}: give a cost by its initials, such as WWB, "
            'or a name such as "4 of 2 kinds" or "1 to 7", with at most 7 resources'
        )
    name = "".join(sorted(word.upper(), key="WBSG".index))
    most, highest = BuildingFace.fields["cost"].high, BuildingFace.fields["points"].high
    if max(building_named(name).cost) > most or points_of(building_named(name).cost) > highest:
        raise ValueError(f"buildings.{name} may take at most {most} of a resource, and score at most {highest}")
    return name


def points_of(cost: tuple[int, ...]) -> int:
    return sum(count * unwrap(worth)(WOOD + resource) for resource, count in enumerate(cost))


def _buildings(changes: Any) -> dict[str, int]:
    """Copies by name. A new kind takes the place of a printed one that has no copies."""
    if not isinstance(changes, Mapping):
        raise ValueError(f"buildings must be a table, not {checks.show(changes)}")
    given: dict[str, int] = {}
    for typed, copies in changes.items():
        if (name := _building_name(typed)) in given:
            raise ValueError(f"buildings has the key {name!r} twice")
        given[name] = checks.integer(copies, f"buildings.{name}", 0, Tables.fields["building_copies"].high)
    new = sorted(name for name, copies in given.items() if copies and name not in BUILDING_NAMES)
    kinds = {}
    for name in BUILDING_NAMES:
        copies = given.get(name, PRINTED["buildings"][name])
        name = new.pop(0) if new and not copies else name
        kinds[name] = given.get(name, copies)
    if new:
        raise ValueError(f"buildings.{new[0]} is new, so set a printed kind to 0: there is room for {len(kinds)} kinds")
    if (tiles := sum(kinds.values())) < MAX_PLAYERS * STACK_HEIGHT:
        raise ValueError(f"buildings has {tiles} tiles in all, but the stacks need {MAX_PLAYERS * STACK_HEIGHT}")
    return kinds


def _cards(changes: Any) -> tuple[Card, ...]:
    given = table(_numbered(changes), "cards", PRINTED["cards"], "its keys are the numbers")
    cards, totals = [], Counter[Any]()
    for number in sorted(PRINTED["cards"], key=lambda number: number in given):  # so that an excess names a changed one
        path, printed = f"cards.{number}", PRINTED["cards"][number]
        face = printed | table(given.get(number, {}), path, Card._fields)
        gain = one_of(face["gain"], f"{path}.gain", _AMOUNTS)
        amount = checks.integer(face["amount"], f"{path}.amount, for {gain},", *_AMOUNTS[gain])
        scores = one_of(face["scores"], f"{path}.scores", (*SYMBOLS, *TRADES))
        most = Collection.fields["symbols" if scores in SYMBOLS else "trades"].high
        figures = checks.integer(face["figures"], f"{path}.figures, for {scores},", 1, 1 if scores in SYMBOLS else most)
        totals.update({scores: figures, (gain, amount): 1})
        if totals[scores] > most:
            raise ValueError(f"{path} brings the deck's {scores} to {totals[scores]}, above {most}")
        if gain in _SINGLE_GAINS and totals[gain, amount] > 1:
            raise ValueError(f"{path}.gain is {gain} with amount {amount}, which only one card may have")
        cards.append((int(number), Card(gain.replace("roll_for_", "roll for "), amount, scores, figures)))
    return tuple(card for _, card in sorted(cards))
