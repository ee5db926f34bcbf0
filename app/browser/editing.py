"""A game's form for a position: as the page gets it, and read back with refusals in a player's words."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from paleogym.app.browser import scene
from paleogym.core.commentary import counted, listing, sentence, whose
from paleogym.core.following import Following, FormField
from paleogym.core.state import State
from paleogym.util import checks


def shown_form(words: Following, state: State, since: int) -> dict[str, Any]:
    """`since` is how many entries the person has made after that state."""
    sections = [
        section._asdict() | {"fields": [field._asdict() for field in section.fields]} for section in words.form(state)
    ]
    moment = words.moment
    if since:
        moment += f" The form has the last such moment, {counted(since, 'entry', 'entries')} ago. You go on from there."
    return {"moment": moment, "sections": sections, "scene": board_of(words, state)}


def board_of(words: Following, state: State) -> dict[str, Any]:
    """What the page draws beside the form."""
    commentary = words.rules.commentary(words.seat, words.names, words.rules)
    board = scene.scene(state, commentary, state.view(words.seat), in_parts=True)
    return scene.about(state.game, words.names) | board | {"last_moves": {}}


def entered_state(words: Following, state: State, values: Mapping[str, Any]) -> State:
    """The position that the form of this state describes, if a game can be played on from it."""
    fields = [(section.title, field) for section in words.form(state) for field in section.fields]
    checks.table(values, "the form", [field.key for _, field in fields])
    for title, field in fields:
        _check(field, values[field.key], f"{title}: “{field.label}”")
    try:
        entered = state.game.from_dict(words.position(state, values) | {"manual_chance": True, "auto_forced": False})
    except ValueError as error:
        raise ValueError(f"That cannot be: {_in_words(str(error), words.names)}.") from None
    if entered.internal.over:
        raise ValueError("In that position the game is over, so there is nothing to follow.")
    return entered


def _check(field: FormField, value: Any, name: str) -> None:
    if field.kind == "number":
        checks.integer(value, name, field.low, field.high)
    elif field.kind == "flag":
        checks.boolean(value, name)
    elif field.kind == "one":
        if value not in field.options and not (value is None and field.nothing):
            raise ValueError(f"{name} needs one of its choices")
    else:
        chosen = checks.items(value, name, 0, len(field.options))
        if not all(isinstance(item, str) for item in chosen) or Counter(chosen) - Counter(field.options):
            raise ValueError(f"{name} has something that is not among its choices, or has it too often")


def _in_words(refusal: str, names: Sequence[str]) -> str:
    """The rules refuse a stored position by its keys and its seats' numbers."""

    def owner(match: re.Match[str]) -> str:
        seat = int(match[1] or match[2])
        return f"{whose(names[seat])} {match[3].replace('_', ' ') if match[3] else 'side'}"

    def items(match: re.Match[str]) -> str:
        return listing(f"“{sentence(name.replace('_', ' '))}”" for name in re.findall(r"'([^']*)'", match[0]))

    refusal = refusal.removeprefix("impossible position: ")
    refusal = re.sub(r"(?: in phase '[^']*')$", " at this point of the game", refusal)
    refusal = re.sub(r"\[('[^']*'(, )?)+\]", items, refusal)
    return re.sub(r"(?:players\[(\d+)\]|\bseat (\d+))(?:\.(\w+))?", owner, refusal)
