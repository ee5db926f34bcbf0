"""A seat's view in words."""

from typing import Any

from paleogym.cro_magnon.display.views import why_over
from paleogym.cro_magnon.rules.components import ARRIVAL

_WAITING_FOR = {
    "opening": "The speaker may do the Toifair before spinning.",
    "respin": "The spin has failed. The speaker may spin again.",
    "closing": "The speaker may do the Toifair again.",
    "toipa": "Rivals may call Toipa.",
}


def _mark(mark: Any) -> str:
    if isinstance(mark, str):
        return mark
    x0, y0, x1, y1, *radius = mark
    return f"({x0} {y0})-({x1} {y1})" + "".join(f" radius {index}" for index in radius)


def marks_in_words(message: dict[str, Any]) -> str:
    text = ", ".join(map(_mark, message["marks"])) or "nothing"
    return text + (f"; animation: {message['animation']}" if message["animation"] else "")


def _tribe(view: dict[str, Any], index: int, seat: int) -> str:
    tribe = view["tribes"][index]
    seats = " and ".join(f"{each}" + " (you)" * (each == seat) for each in tribe["seats"])
    facts = [f"square {tribe['square']} of {ARRIVAL}", f"words this turn {tribe['words']}"]
    facts.append("speaking" if index == view["speaker"] else f"wrong guesses left {tribe['guesses']}")
    if tribe["frozen"]:
        facts.append("frozen")
    if tribe["powa"]:
        facts.append(f"Powa{' (used)' * tribe['powa_used']}: {tribe['powa']}")
    return f"Seat{'s' * (len(tribe['seats']) > 1)} {seats}, {tribe['name'] or 'no tribe yet'}: {'; '.join(facts)}."


def _card(view: dict[str, Any]) -> list[str]:
    lines, message = [], view["message"]
    if card := view["card"]:
        advice = f" One way to show it: {marks_in_words(card)}." if card["marks"] else ""
        lines.append(f"Your word: {card['word']}.{advice} Passes left: {view['passes']}.")
    marred = [note for note in ("mirrored", "covered") if view[note]]
    lines.append(f"Message{''.join(f' ({note})' for note in marred)}: {marks_in_words(message)}.")
    for key, title in (("pen", "Mark in progress"), ("other_pen", "The other speaker's mark in progress")):
        if message.get(key):
            lines.append(f"{title}: {'-'.join(f'({x} {y})' for x, y in message[key])}.")
    if view["idle"]:
        lines.append(f"Steps for which the speaker has only waited or hinted: {view['idle']}.")
    if message["clay_left"] is not None:
        lines.append(f"Clay left: {message['clay_left']}.")
    if view["banned"]:
        lines.append(f"Banned: {view['banned']}.")
    words = (
        f"{place} {each['word']}" + f" ({each['status']})" * (each["status"] != "open")
        for place, each in enumerate(view["lineup"])
    )
    if not view.get("any_word"):
        lines.append(f"Line-up: {', '.join(words)}.")
    elif not card:
        lines.append('Name any word of this age, as in "guess cat".')
    if view["wrong_guesses"]:
        wrong = (
            f"{guess['word']} by seat {guess['seat']}"
            + f" ({guess['hint']})" * bool(view.get("any_word") and guess["hint"])
            for guess in view["wrong_guesses"]
        )
        lines.append(f"Wrong guesses: {', '.join(wrong)}.")
    return lines


def describe(view: dict[str, Any], seat: int) -> str:
    lines = [f"Turn {view['turn']} of at most {view['max_turns']}, in the age of {view['age']}."]
    lines += [_tribe(view, index, seat) for index in range(len(view["tribes"]))]
    if previous := view["previous"]:
        solver = "nobody" if previous["solver"] is None else f"seat {previous['solver']}"
        lines.append(f"The last word was {previous['word']}, solved by {solver}.")
    if (top := view["top"])["spinning"]:
        lines.append(
            f"The top is {top['wobble']} after {top['gone']} ticks; it lasts {top['shortest']} to {top['longest']}."
        )
    if view["lineup"]:
        lines += _card(view)
    if view["phase"] == "toipa":
        lines += [f"The {when} Toifair was {'done' if done else 'missed'}." for when, done in view["toifairs"].items()]
    if view["phase"] == "closing":
        lines.append(f"{why_over(view)}. {_WAITING_FOR['closing']}")
    elif view["phase"] in _WAITING_FOR:
        lines.append(_WAITING_FOR[view["phase"]])
    return "\n".join(lines)
