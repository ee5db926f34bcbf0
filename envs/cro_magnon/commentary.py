"""Cro-Magnon as it is put to a person."""

from collections import Counter
from collections.abc import Iterator

from paleogym.core.commentary import Commentary, Remark, View, counted, sentence
from paleogym.core.records import Event
from paleogym.cro_magnon.deck import AGES, CHARCOAL, CLAY, LANGUAGE, MIME, RADII

# Seconds for a guesser to take in what has just appeared.
_NEW_LINEUP, _TOKEN, _POINT, _TOIPA, _RITUAL = 4.0, 2.0, 0.5, 2.5, 0.8

_VERBS = {AGES[MIME]: "mime", AGES[CLAY]: "model", AGES[LANGUAGE]: "say", AGES[CHARCOAL]: "draw"}
_TOKENS_TOLD = {AGES[MIME]: "mimed", AGES[LANGUAGE]: "said"}
# By the points of the mark in progress.
_HOW = {
    AGES[MIME]: ["click gestures, one by one"],
    AGES[CLAY]: ["click where a sausage starts", "click where it ends", "choose how thick it is"],
    AGES[LANGUAGE]: ["click primary words, one by one"],
    AGES[CHARCOAL]: ["click where a line starts", "click where it ends"],
}
_LABELS = {
    "spin": "Spin the top",
    "keep spin": "Keep this spin",
    "pass": "Pass this card",
    "clear": "Clear and start again",
    "naga": "Naga: that guess is far off",
    "ouaga": "Ouaga: that guess is close",
    "toipa": "Call Toipa",
}


class CroMagnonCommentary(Commentary):
    title = "Cro-Magnon"

    def prompt(self, view: View) -> str:
        match view["phase"]:
            case "opening":
                return "You speak. Begin with your Toifair, or risk losing a word."
            case "respin":
                return "Your spin failed, and will be short. You may spin once more."
            case "closing":
                return "The top has stopped. End with your Toifair, or risk losing a word."
            case "toipa":
                return "Call Toipa if the speaker missed a Toifair. A false call costs you a word."
        if view["card"] is None:
            left = view["tribes"][view["tribe"]]["guesses"]
            return f"Click the word as soon as you know it. You can afford {counted(left, 'wrong word')}."
        how = _HOW[view["age"]][len(view["message"]["pen"])]
        return f"{sentence(_VERBS[view['age']])} “{view['card']['word']}”: {how}. The top turns only when you move."

    def label(self, view: View, action: str) -> str:
        own = view["tribes"][view["tribe"]]
        match action.split():
            case ["guess", place]:
                return f"Guess “{view['lineup'][int(place)]['word']}”"
            case ["point", x, y]:
                return f"The point {x} across and {y} down"
            case ["radius", index]:
                return f"Thickness {int(index) + 1} of {len(RADII)}"
            case ["toifair"]:
                return f"Toifair: {own['toifair']}"
            case ["powa"]:
                return f"Powa: {own['powa']}"
            case ["wait"] if view["phase"] == "closing":
                return "Skip it"
        return _LABELS.get(action) or sentence(action)

    def tick(self, view: View) -> float | None:
        if view["phase"] == "toipa":
            return _TOIPA if view["role"] == "guesser" else None
        if view["hand"] == self.seat or view["phase"] == "over":
            return None
        if view["phase"] != "talking":
            return _RITUAL
        if view["role"] == "speaker" or not view["tribes"][view["tribe"]]["guesses"]:
            return _POINT
        if not (view["message"]["marks"] or view["message"]["pen"]):
            return _NEW_LINEUP
        return _TOKEN if view["age"] in _TOKENS_TOLD else _POINT

    def tell(self, before: View, event: Event, after: View) -> Iterator[Remark]:
        speaker = before["hand"]
        match event.name:
            case "toifair":
                yield Remark(speaker, "did the Toifair")
            case "toipa":
                yield Remark(event.seat, "called Toipa")
            case "powa" if event.seat is not None:
                tribe = next(tribe for tribe in before["tribes"] if event.seat in tribe["seats"])
                yield Remark(event.seat, "used the Powa to", tribe["powa"])
        if after["top"]["failed"] and not before["top"]["failed"]:
            yield Remark(speaker, "fumbled the spin")
        if before["lineup"]:
            yield from _talk(before, after) if after["lineup"] else _outcome(before, after)
        for was, now in zip(before["tribes"], after["tribes"], strict=True):
            if now["square"] > was["square"]:
                yield Remark(now["seats"][0], "moved", counted(now["square"] - was["square"], "square"))
        if after["turn"] > before["turn"]:
            yield Remark(None, f"Turn {after['turn']}: {self.names[after['hand']]} to speak", heading=True)


def _talk(before: View, after: View) -> Iterator[Remark]:
    """What a step added to a card that stays in play."""
    if verb := _TOKENS_TOLD.get(before["age"]):
        for token in Counter(after["message"]["marks"]) - Counter(before["message"]["marks"]):
            yield Remark(before["hand"], verb, token)
    hints = {guess["word"]: guess["hint"] for guess in before["wrong_guesses"]}
    for word, hint in {guess["word"]: guess["hint"] for guess in after["wrong_guesses"]}.items():
        if hint != hints.get(word):
            yield Remark(before["hand"], f"answered {sentence(hint)} to", f"“{word}”")
    for guess in after["wrong_guesses"][len(before["wrong_guesses"]) :]:
        yield Remark(guess["seat"], "wrongly guessed", f"“{guess['word']}”")


def _outcome(before: View, after: View) -> Iterator[Remark]:
    """How a card left play."""
    word, solver = f"“{after['previous']['word']}”", after["previous"]["solver"]
    if solver is not None:
        yield Remark(solver, "got it:", word)
    elif after["passes"] < before["passes"]:
        yield Remark(before["hand"], "passed on", word)
    else:
        yield Remark(None, f"The top stopped before anyone got {word}")
