"""The log of Cro-Magnon: each word, guess and square, with its cause."""

from collections import Counter
from collections.abc import Iterator, Sequence

from paleogym.authoring import Change, Event, Remark, View, counted, listing, sentence, whom, whose
from paleogym.cro_magnon.display.drawing_message import spoken
from paleogym.cro_magnon.display.views import why_over
from paleogym.cro_magnon.rules.components import ARRIVAL, FREEZE_TIME, LONGEST_MOVE, TRIBES
from paleogym.pictures.parts import emblem

CHANNELS = {"mime": "by mime", "clay": "in clay", "language": "in primary words", "charcoal": "in charcoal"}
HINTS = {"naga": "Naga (far off)", "ouaga": "Ouaga (close)"}
_TOKENS_TOLD = {"mime": "mimed", "language": "said"}
_EFFECTS = {tribe.name: tribe.effect for tribe in TRIBES}
_POWAS = {
    "embezzle": "take half of the speaker's clay",
    "shorten": "make the top stop a sixth sooner",
    "lengthen": "make the top spin a sixth longer",
    "shake": "make each new line or sausage of this turn slip by up to a cell",
    "drop": "drown one in three of this turn's further gestures or words",
    "ban": "strike out the latest gesture or word, and ban it for this turn",
    "erase": "erase the latest mark",
    "cover": "hide the picture's top left quarter from the other guessers",
    "mirror": "show the other guessers the message reversed",
    "freeze": f"freeze the leading other guesser for {FREEZE_TIME} ticks",
    "extra guess": "take an extra guess",
    "extra pass": "take an extra pass",
    "halve": "rule out half of the words on each card of this turn",
}


def powa_words(view: View, tribe: View) -> str:
    """What a tribe's Powa does in the present age."""
    effect = _EFFECTS[tribe["name"]]
    return "steal one of the speaker's words" if effect == "embezzle" and view["age"] != "clay" else _POWAS[effect]


class Narration:
    """One step of all the seats, and the chance that follows it. Iterating gives the remarks.

    A turn's end wipes its words from the position, so this keeps count of them as it tells.
    """

    def __init__(
        self, before: View, events: Sequence[Event], after: View, names: Sequence[str], false_toipa_costs: bool
    ) -> None:
        self.before, self.after, self.names, self.false_toipa_costs = before, after, names, false_toipa_costs
        self.moves = {event.seat: event.name or "" for event in events if event.seat is not None}
        self.outcomes = [event.name for event in events if event.seat is None]
        self.speaker = before["hand"]
        self.tribe_of = {seat: index for index, tribe in enumerate(before["tribes"]) for seat in tribe["seats"]}
        self.words = [tribe["words"] for tribe in before["tribes"]]
        self.turn_over = after["turn"] > before["turn"] or after["phase"] == "over"

    def __iter__(self) -> Iterator[Remark]:
        for part in (self._talk if self.before["phase"] == "talking" else self._ritual, self._race, self._opening):
            for remark in part():
                for change in remark.changes:
                    self.words[self.tribe_of[change.seat]] += change.amount * (change.thing == "word")
                yield remark

    def _ritual(self) -> Iterator[Remark]:
        phase, move = self.before["phase"], self.moves.get(self.speaker)
        if phase in ("opening", "closing"):
            yield Remark(self.speaker, f"{'did' if move == 'toifair' else 'skipped'} the {phase} Toifair")
        elif phase == "respin":
            yield Remark(self.speaker, "spun again" if move == "spin" else "kept the short spin")
        callers = [seat for seat, move in self.moves.items() if move == "toipa"]
        missed = [when for when, done in self.before["toifairs"].items() if not done]
        if callers and missed:
            yield from (Remark(seat, "called Toipa, rightly") for seat in callers)
            yield self._fined(self.speaker, f"missed the {listing(missed)} Toifair and got caught")
        for seat in {self.tribe_of[seat]: seat for seat in callers}.values() if not missed else ():
            words = "called Toipa although both Toifairs were done"
            yield self._fined(seat, words) if self.false_toipa_costs else Remark(seat, f"{words}, at no cost")

    def _fined(self, seat: int, cause: str) -> Remark:
        if not self.words[self.tribe_of[seat]]:
            return Remark(seat, f"{cause}, but had no word to lose")
        return Remark(seat, f"{cause}, which costs a word", [Change(seat, "word", -1)])

    def _talk(self) -> Iterator[Remark]:
        before, after, speaker = self.before, self.after, self.speaker
        solved, stopped = after["solved"] > before["solved"], self.turn_over or after["phase"] != "talking"
        passed = not solved and ("pass" in self.moves.values() or (not stopped and after["passes"] < before["passes"]))
        word = f"“{after['previous']['word']}”" if solved or passed or stopped else None
        guesses = {seat: move.removeprefix("guess ") for seat, move in self.moves.items() if move.startswith("guess ")}
        if word is None:
            yield from self._message()
        left = sum(tribe["guesses"] for tribe in before["tribes"])
        for seat, guess in guesses.items():
            if not (solved and guess == word):
                left -= 1
                yield Remark(seat, "wrongly guessed", [Change(seat, "guess", -1)], guess)
        if solved:
            solver = after["previous"]["solver"]
            gains = [Change(solver, "word", 1), Change(speaker, "word", 1)]
            tied = [seat for seat, guess in guesses.items() if guess == word and seat != solver]
            rivals = [whom(self.names[seat]) for seat in tied]
            draw = f", and won a random tie-break against {listing(rivals)}" if tied else ""
            words = f"got {whose(self.names[speaker])} word {word}{draw}"
            yield Remark(solver, words, gains, halts=True, picture=emblem("points"))
            yield from (Remark(seat, f"also guessed {word} in the same step, but lost the tie-break") for seat in tied)
        elif passed:
            yield Remark(speaker, f"passed on {word}", halts=True)
        for remark in self._powas():
            left += sum(change.amount for change in remark.changes if change.thing == "guess")
            yield remark
        if stopped and (solved or passed):
            yield Remark(None, f"{why_over(before, left)}.")
        elif stopped:
            yield Remark(None, f"{why_over(before, left)}, and nobody got {word}.", halts=True, picture=emblem("top"))

    def _message(self) -> Iterator[Remark]:
        before, after, move = self.before, self.after, self.moves.get(self.speaker)
        was, now = before["message"]["marks"], after["message"]["marks"]
        if move == "clear":
            yield Remark(self.speaker, "cleared the message")
        elif verb := _TOKENS_TOLD.get(before["age"]):
            for token in Counter(now) - Counter(was):
                yield Remark(self.speaker, verb, item=f"“{spoken(token)}”")
        elif len(now) > len(was):
            clay = before["age"] == "clay"
            yield Remark(self.speaker, "modelled" if clay else "drew", item="a sausage" if clay else "a line")
        if "token lost" in self.outcomes:
            yield Remark(None, "A Powa drowned what the speaker added.")
        if (animation := after["message"]["animation"]) not in (None, before["message"]["animation"]):
            yield Remark(self.speaker, f"made the model {animation}")
        hints = {guess["word"]: guess["hint"] for guess in before["wrong_guesses"]}
        for word, hint in {guess["word"]: guess["hint"] for guess in after["wrong_guesses"]}.items():
            if hint and hint != hints.get(word):
                yield Remark(self.speaker, f"answered {HINTS[hint]} to “{word}”")

    def _powas(self) -> Iterator[Remark]:
        for was, now in zip(self.before["tribes"], self.after["tribes"], strict=True):
            users = [seat for seat in was["seats"] if self.moves.get(seat) == "powa"]
            if was["powa_used"] or not (users or now["powa_used"]):
                continue
            seat, effect, changes = [*users, *was["seats"]][0], _EFFECTS[was["name"]], []
            words = powa_words(self.before, was)
            if effect == "embezzle" and self.before["age"] != "clay":
                changes = [Change(seat, "word", 1), Change(self.speaker, "word", -1)]
            elif effect == "extra guess":
                changes = [Change(seat, "guess", 1)]
            elif effect in ("ban", "erase") and self.after["previous"] != self.before["previous"]:
                words += ", just as the card ended"
            for tribe in self.after["tribes"] if effect == "freeze" else ():
                if tribe["frozen"]:
                    words = words.replace("the leading other guesser", whom(self.names[tribe["seats"][0]]))
            yield Remark(seat, f"used a Powa to {words}", changes)

    def _race(self) -> Iterator[Remark]:
        for was, now, words in zip(self.before["tribes"], self.after["tribes"], self.words, strict=True):
            seat, squares = now["seats"][0], now["square"] - was["square"]
            won = f"won {counted(words, 'word')} this turn"
            if squares:
                cap = f" (a turn is worth at most {LONGEST_MOVE} squares)" * (words > LONGEST_MOVE)
                goal = "the finish" if now["square"] == ARRIVAL else f"square {now['square']}"
                yield Remark(seat, f"{won}{cap}, and moved to {goal}", [Change(seat, "square", squares)])
            elif words and self.turn_over:
                yield Remark(seat, f"{won}, but another tribe had reached the finish first")

    def _opening(self) -> Iterator[Remark]:
        after = self.after
        if after["turn"] > self.before["turn"]:
            words = f"Turn {after['turn']}: {whose(self.names[after['hand']])} words, {CHANNELS[after['age']]}"
            yield Remark(None, sentence(words), heading=True)
        if "failed spin" in self.outcomes:
            yield Remark(after["hand"], "fumbled the spin, so the top will stop much sooner")
