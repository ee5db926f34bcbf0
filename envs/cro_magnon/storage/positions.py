"""Positions as plain JSON, with words, tokens and actions by name."""

from collections.abc import Mapping, Sequence
from typing import Any

from paleogym.cro_magnon.display import views
from paleogym.cro_magnon.rules import actions
from paleogym.cro_magnon.rules.deck import AGES, ANIMATIONS, CLAY, GRID, MARK_FIELDS, MAX_LINES, RADII, TOKENS
from paleogym.cro_magnon.rules.layout import (
    CUT_PLACES,
    CUTS,
    MAX_WRONG,
    PHASES,
    STATUSES,
    USED,
    WRONG,
    Position,
    Tribe,
    Turn,
)
from paleogym.cro_magnon.storage import soundness
from paleogym.jit import structs
from paleogym.util import checks

_NUMBERS = ("speaker", "turns", "solved")
_KEYS = (
    *("phase", *_NUMBERS, "tribes", "turn", "word", "message"),
    *("lineups", "used", "wrong_guesses", "previous", "moves", "cuts"),
)


def _action_names(tables: Any) -> list[str]:
    return actions.names(tables.lineup or tables.deck)


def to_dict(position: Any, tables: Any) -> dict[str, Any]:
    age, players, cuts = int(position.turn.age), int(tables.players), int(position.cuts)
    words, names = views.words_of(tables, age), _action_names(tables)
    lineups = position.lineups[:players, : tables.lineup].tolist() if soundness.has_lineups(position, tables) else []
    given, moves = int(position.given), position.moves[:players].tolist()
    return {
        "phase": PHASES[position.phase],
        **{key: int(position[key]) for key in _NUMBERS},
        "tribes": [structs.to_plain(Tribe, position.tribes[index]) for index in range(tables.tribes)],
        "turn": structs.to_plain(Turn, position.turn),
        "word": words[position.word] if position.word >= 0 else None,
        "message": views.message_of(position.message, age),
        "lineups": [[words[card] for card in order] for order in lineups],
        "used": [words[card] for card in (position.status == USED).nonzero()[0]],
        "wrong_guesses": views.wrong_guesses(position, tables),
        "previous": views.previous_word(position, tables),
        "moves": [names[move] if given >> seat & 1 else None for seat, move in enumerate(moves)],
        "cuts": [int(position.shuffle) // CUT_PLACES**digit % CUT_PLACES for digit in reversed(range(cuts))],
    } | ({"partner_pen": views.points_of(position.partner_pen, position.partner_points)} if tables.together else {})


def _index(value: Any, name: str, known: Sequence[str]) -> int:
    if isinstance(value, str) and value in known:  # the usual case, kept quick
        return known.index(value)
    return known.index(checks.choice(value, name, known))


def _read_pen(data: Any, name: str, pen: Any) -> int:
    points = checks.items(data, name, 0, 2)
    for index, point in enumerate(points):
        pen[2 * index : 2 * index + 2] = checks.integers(point, f"{name}[{index}]", 2, 2, 0, GRID - 1)
    return len(points)


def _read_message(data: Any, age: int, message: Any) -> None:
    checks.table(data, "message", ("marks", "animation", "pen"))
    marks, fields = checks.items(data["marks"], "message.marks", 0, MAX_LINES), MARK_FIELDS[age]
    for index, mark in enumerate(marks):
        name = f"message.marks[{index}]"
        if age in TOKENS:
            message.marks[index, 0] = _index(mark, name, TOKENS[age])
            continue
        message.marks[index, :fields] = checks.integers(mark, name, fields, fields, 0, GRID - 1)
        if age == CLAY:
            checks.integer(mark[4], f"the radius of {name}", 0, len(RADII) - 1)
    if data["animation"] is not None:
        message.animation = 1 + _index(data["animation"], "animation", ANIMATIONS[1:])
    message.count, message.points = len(marks), _read_pen(data["pen"], "message.pen", message.pen)


def _read_cards(data: Mapping[str, Any], position: Any, tables: Any) -> None:
    words, players, size = views.words_of(tables, position.turn.age), int(tables.players), int(tables.lineup)
    position.word = -1 if data["word"] is None else _index(data["word"], "word", words)
    orders = players * soundness.has_lineups(position, tables)
    for seat, order in enumerate(checks.items(data["lineups"], "lineups", orders, orders)):
        listed = checks.items(order, f"lineups[{seat}]", size, size)
        position.lineups[seat, :size] = [_index(word, f"word in lineups[{seat}]", words) for word in listed]
    for word in checks.items(data["used"], "used", 0, len(words)):
        position.status[_index(word, "used word", words)] = USED
    guesses = checks.items(data["wrong_guesses"], "wrong_guesses", 0, MAX_WRONG)
    for index, guess in enumerate(guesses):
        name = f"wrong_guesses[{index}]"
        checks.table(guess, name, ("word", "seat", "hint"))
        card = position.wrong_cards[index] = _index(guess["word"], f"{name}.word", words)
        position.wrong_seats[index] = checks.integer(guess["seat"], f"{name}.seat", 0, players - 1)
        hint = guess["hint"]
        status = WRONG if hint is None else WRONG + 1 + _index(hint, f"{name}.hint", STATUSES[WRONG + 1 :])
        checks.possible(position.status[card] in (0, status), f"{words[card]} is used, or has two different hints")
        position.status[card] = status
    position.wrong = len(guesses)


def _read_previous(data: Any, position: Any, tables: Any) -> None:
    position.previous = position.solver = -1
    if data is not None:
        checks.table(data, "previous", ("word", "age", "solver"))
        age = _index(data["age"], "previous.age", AGES)
        words = views.words_of(tables, age)
        position.previous = age * len(words) + _index(data["word"], "previous.word", words)
        if data["solver"] is not None:
            position.solver = checks.integer(data["solver"], "previous.solver", 0, int(tables.players) - 1)


def from_dict(data: Mapping[str, Any], position: Any, tables: Any) -> None:
    checks.table(data, "the position", (*_KEYS, "partner_pen") if tables.together else _KEYS)
    players, tribes = int(tables.players), int(tables.tribes)
    position.phase = _index(data["phase"], "phase", PHASES)
    for key in _NUMBERS:
        position[key] = checks.integer(data[key], key, 0, tribes - 1 if key == "speaker" else Position.fields[key].high)
    for index, tribe in enumerate(checks.items(data["tribes"], "tribes", tribes, tribes)):
        structs.from_plain(Tribe, tribe, position.tribes[index], f"tribes[{index}]")
    structs.from_plain(Turn, data["turn"], position.turn, "turn")
    _read_message(data["message"], int(position.turn.age), position.message)
    if tables.together:
        position.partner_points = _read_pen(data["partner_pen"], "partner_pen", position.partner_pen)
    _read_cards(data, position, tables)
    _read_previous(data["previous"], position, tables)
    for seat, move in enumerate(checks.items(data["moves"], "moves", players, players)):
        if move is not None:
            names = _action_names(tables)
            checks.possible(move in names, f"moves[{seat}] is {checks.show(move)}, which is no action")
            position.moves[seat] = names.index(move)
            position.given |= 1 << seat
    for cut in checks.integers(data["cuts"], "cuts", 0, CUTS - 1, 0, CUT_PLACES - 1):
        position.shuffle = position.shuffle * CUT_PLACES + cut
        position.cuts += 1
    soundness.check(position, tables)
