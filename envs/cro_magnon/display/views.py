"""What a seat knows, as plain data. Whatever differs between seats is read from the observation."""

from inspect import unwrap
from typing import Any

from paleogym.cro_magnon.rules.components import COVER, EFFECTS, MIRROR, TRIBES, WOBBLES
from paleogym.cro_magnon.rules.deck import (
    AGES,
    ANIMATIONS,
    CARDS,
    CHARCOAL,
    CLAY,
    MARK_FIELDS,
    TOKENS,
    load_deck,
)
from paleogym.cro_magnon.rules.layout import CALLING, ENDED, FAR, NEAR, PHASES, STATUSES
from paleogym.cro_magnon.rules.top import budget_range, stops_at
from paleogym.cro_magnon.v1.deck import load_words


def words_of(tables: Any, age: int) -> tuple[str, ...]:
    """By card, in the deck of the game's version."""
    return load_deck()[age].words if tables.deck == CARDS else load_words()[age]


def seats_of(tables: Any, tribe: int) -> list[int]:
    teams = int(tables.teams)
    return list(range(tribe << teams, min((tribe + 1) << teams, tables.players)))


def marks_of(message: Any, age: int) -> dict[str, Any]:
    marks = message.marks[: message.count, : MARK_FIELDS[age]].tolist()
    return {
        "marks": marks if age in (CLAY, CHARCOAL) else [TOKENS[age][token] for (token,) in marks],
        "animation": ANIMATIONS[message.animation] if message.animation else None,
    }


def points_of(pen: Any, points: int) -> list[list[int]]:
    return pen.reshape(2, 2)[:points].tolist()


def message_of(message: Any, age: int) -> dict[str, Any]:
    return marks_of(message, age) | {"pen": points_of(message.pen, message.points)}


def wrong_guesses(position: Any, tables: Any) -> list[dict[str, Any]]:
    words, count = words_of(tables, position.turn.age), position.wrong
    return [
        {"word": words[card], "seat": seat, "hint": STATUSES[status] if status in (FAR, NEAR) else None}
        for card, seat in zip(position.wrong_cards[:count].tolist(), position.wrong_seats[:count].tolist(), strict=True)
        for status in [position.status[card]]
    ]


def previous_word(position: Any, tables: Any) -> dict[str, Any] | None:
    if position.previous < 0:
        return None
    age, card = divmod(int(position.previous), int(tables.deck))
    solver = int(position.solver) if position.solver >= 0 else None
    return {"word": words_of(tables, age)[card], "age": AGES[age], "solver": solver}


def _tribe(position: Any, tables: Any, index: int) -> dict[str, Any]:
    card, square, words, guesses, _ = position.tribes[index].record.item()
    dealt = card >= 0
    return {
        "seats": seats_of(tables, index),
        "name": TRIBES[card].name if dealt else None,
        "toifair": TRIBES[card].toifair if dealt else None,
        "powa": TRIBES[card].powa if dealt and tables.powa else None,
        "square": square,
        "words": words,
        "guesses": guesses,
        "powa_used": dealt and bool(position.turn.powas[card]),
        "frozen": bool(position.turn.frozen == index),
    }


def _top(position: Any, tables: Any, observation: Any) -> dict[str, Any]:
    turn = position.turn
    shortest, longest = (int(unwrap(stops_at)(turn, tables, each)) for each in unwrap(budget_range)(turn, tables))
    return {
        "spinning": bool(observation.wobble.any()),
        "gone": int(turn.gone),
        "wobble": WOBBLES[observation.wobble.argmax()],
        "failed": bool(turn.failed),
        "shortest": shortest,
        "longest": longest,
    }


def _lineup(observation: Any, words: tuple[str, ...]) -> list[dict[str, Any]]:
    return [
        {
            "word": words[(row - 1) % len(words)],
            "row": row,
            "status": "open" if is_open else "naga" if naga else "ouaga" if ouaga else "wrong" if wrong else "out",
        }
        for row, is_open, wrong, naga, ouaga in observation.lineup.record.tolist()
        if row
    ]


def why_over(view: dict[str, Any], guesses_left: int | None = None) -> str:
    """What ended the talk. In v1, whose views have `any_word`, it also ends with the last guess."""
    if guesses_left is None:
        guesses_left = sum(tribe["guesses"] for tribe in view["tribes"])
    if "any_word" in view and not guesses_left:
        return "The guesses have run out"
    return "The top has stopped"


def view(position: Any, tables: Any, seat: int, observation: Any, card: dict[str, Any]) -> dict[str, Any]:
    """`card` is what the speaker is shown beside its word."""
    turn, phase, age = position.turn, int(position.phase), int(position.turn.age)
    words, tribe, speaker = words_of(tables, age), seat >> int(tables.teams), int(position.speaker)
    word = int(observation.word)

    def suffers(effect: int) -> bool:
        return bool(turn.powas[effect] and tribe != speaker and position.tribes[tribe].card != effect)

    return {
        "phase": PHASES[phase] if phase <= CALLING else "chance" if phase < ENDED else "over",
        "turn": int(position.turns),
        "max_turns": 1 if tables.single_turn else int(tables.max_turns),
        "age": AGES[age],
        "track": [AGES[each] for each in tables.track.tolist()],
        "tribe": tribe,
        "speaker": speaker,
        "hand": seats_of(tables, speaker)[-int(turn.hand)],
        "role": "speaker" if tribe == speaker else "guesser",
        "solved": int(position.solved),
        "passes": int(turn.passes),
        "idle": int(turn.idle),
        "tribes": [_tribe(position, tables, index) for index in range(tables.tribes)],
        "top": _top(position, tables, observation),
        "toifairs": {"opening": bool(turn.opened), "closing": bool(turn.closed)},
        "message": message_of(observation.message, age)
        | {"clay_left": int(observation.clay_left) if age == CLAY and position.word >= 0 else None},
        "card": {"word": words[(word - 1) % len(words)], **card} if word else None,
        "lineup": _lineup(observation, words),
        "wrong_guesses": wrong_guesses(position, tables),
        "previous": previous_word(position, tables),
        "effects": [effect for effect, used in zip(EFFECTS, turn.powas.tolist(), strict=True) if used],
        "banned": TOKENS[age][turn.banned] if turn.banned >= 0 else None,
        "mirrored": suffers(MIRROR),
        "covered": suffers(COVER),
    }
