"""Cro-Magnon as it is put to a person."""

from collections import Counter
from collections.abc import Iterator

from paleogym.core.commentary import Commentary, Remark, View, counted, sentence
from paleogym.core.records import Event
from paleogym.cro_magnon.rules.deck import AGES, CHARCOAL, CLAY, LANGUAGE, MIME, RADII

# Seconds for a guesser to take in what has just appeared.
_NEW_LINEUP, _TOKEN, _POINT, _TOIPA, _RITUAL = 5.0, 2.5, 0.6, 4.0, 1.0

_VERBS = {AGES[MIME]: "mime", AGES[CLAY]: "model", AGES[LANGUAGE]: "say", AGES[CHARCOAL]: "draw"}
_TOKENS_TOLD = {AGES[MIME]: "mimed", AGES[LANGUAGE]: "said"}
# By the points of the mark in progress.
_HOW = {
    AGES[MIME]: ["click gestures, one by one"],
    AGES[CLAY]: ["drag out a sausage, or click where it starts", "click where it ends", "choose how thick it is"],
    AGES[LANGUAGE]: ["click primary words, one by one"],
    AGES[CHARCOAL]: ["drag out a line, or click where it starts", "click where it ends"],
}
_LABELS = {
    "spin": "Spin again",
    "keep spin": "Keep this spin",
    "pass": "Pass this card",
    "clear": "Clear and start again",
    "naga": "Naga: that guess is far off",
    "ouaga": "Ouaga: that guess is close",
    "toipa": "Call Toipa",
}


class CroMagnonCommentary(Commentary):
    title = "Cro-Magnon"
    real_time = True

    def prompt(self, view: View) -> str:
        match view["phase"]:
            case "opening":
                return "You speak next. Do your tribe's ritual, the Toifair, or risk losing a word."
            case "respin":
                return "Your spin failed, and will be short. You may spin once more."
            case "closing":
                return "The top has stopped. Do your Toifair again, or risk losing a word."
            case "toipa":
                return "Did the speaker miss a Toifair, before or after? Then call Toipa. A false call costs a word."
        if view["card"] is None:
            left = view["tribes"][view["tribe"]]["guesses"]
            if not left:
                return "You have no guesses left this turn, but you may use your Powa."
            return f"Click the word as soon as you know it. You are out after {counted(left, 'wrong word')}."
        how = _HOW[view["age"]][len(view["message"]["pen"])]
        return f"{sentence(_VERBS[view['age']])} “{view['card']['word']}”: {how}. The top runs as you move or wait."

    def meanwhile(self, view: View) -> str:
        own = view["tribes"][view["tribe"]]
        if view["phase"] == "talking" and view["role"] == "speaker":
            return "Your partner adds to the message."
        if view["phase"] == "talking" and own["frozen"]:
            return "A Powa has frozen you for a while."
        if view["phase"] == "talking" and own["guesses"] < 2:
            return "The last guess is your partner's." if own["guesses"] else "You have no guesses left this turn."
        return super().meanwhile(view)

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
            case ["spin"] if view["phase"] == "opening":
                return "Spin the top without it"
            case ["powa"]:
                return f"Powa: {own['powa']}"
            case ["wait"] if view["phase"] == "closing":
                return "Skip it"
            case ["wait"] if view["phase"] == "toipa":
                return "Say nothing"
            case ["wait"] if view["role"] == "speaker":
                return "Wait for a guess"
        return _LABELS.get(action) or sentence(action)

    def tick(self, view: View, waited: View | None) -> float | None:
        if view["phase"] == "toipa":
            return _TOIPA if view["role"] == "guesser" else None
        if view["phase"] == "over":
            return None
        if view["hand"] == self.seat:
            return _POINT if waited and view["card"] and _nothing_to_answer(waited, view) else None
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


def _nothing_to_answer(waited: View, view: View) -> bool:
    """A speaker who has chosen to wait goes on waiting until somebody guesses or uses a Powa."""
    return all(waited[key] == view[key] for key in ("card", "solved", "wrong_guesses", "effects"))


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
        yield Remark(solver, "got it:", word, halts=True)
    elif after["passes"] < before["passes"]:
        yield Remark(before["hand"], "passed on", word, halts=True)
    else:
        yield Remark(None, f"The top stopped before anyone got {word}", halts=True)
