"""Cro-Magnon as it is put to a person."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence

from paleogym.authoring import Board, Chip, Commentary, Event, Offer, Panel, Remark, View, counted, sentence
from paleogym.cro_magnon.display import drawing, guide, panels
from paleogym.cro_magnon.display.drawing_message import TOKENS, spoken
from paleogym.cro_magnon.display.narration import HINTS, Narration, powa_words
from paleogym.cro_magnon.display.views import why_over
from paleogym.cro_magnon.rules.components import CARD_COST, LONGEST_MOVE, MAX_TOKENS

# Seconds for a guesser to take in what has just appeared.
_NEW_LINEUP, _TOKEN, _POINT, _TOIPA, _RITUAL = 5.0, 2.5, 0.6, 4.0, 1.0

_VERBS = {"mime": "Mime", "clay": "Model", "language": "Say", "charcoal": "Draw"}
# By the points of the mark in progress.
_HOW = {
    "mime": ["choose gestures one by one, then wait for a guess"],
    "clay": ["drag out a sausage, or choose where it starts", "choose where it ends", "choose how thick it is"],
    "language": ["choose primary words one by one, then wait for a guess"],
    "charcoal": ["drag out a line, or choose where it starts", "choose where it ends"],
}
_THICKNESS = ("Thinnest", "Thin", "Medium", "Thick", "Thicker", "Thickest")
_LABELS = {
    "spin": "Spin again",
    "keep spin": "Keep the short spin",
    "pass": f"Pass this card ({CARD_COST} ticks)",
    "clear": "Clear the message",
}


class CroMagnonCommentary(Commentary):
    title = "Cro-Magnon"
    blurb = "Get words across by mime, clay, a tiny language and charcoal, before the top stops spinning."
    emblem = "art"
    variants = {  # noqa: RUF012
        "Practice: the card shows the clues to send": {},
        "Practice, with Powas (one trick for each tribe)": {"powa": "any"},
    }
    real_time = True
    plurals = {"word": "words", "square": "squares", "guess": "guesses"}  # noqa: RUF012
    false_toipa_costs = True

    def prompt(self, view: View) -> str:
        match view["phase"]:
            case "opening":
                return "You speak next. Do your ritual, the Toifair: if you skip it, rivals can cost you a word."
            case "respin":
                return "Your spin failed, so the top will stop much sooner. You may spin once more."
            case "closing":
                return f"{why_over(view)}. Do your Toifair again: if you skip it, rivals can cost you a word."
            case "toipa":
                risk = " A false call costs you a word." * self.false_toipa_costs
                return f"Did the speaker miss a Toifair? Then call Toipa, and they lose a word.{risk}"
        if view["card"] is None:
            left = view["tribes"][view["tribe"]]["guesses"]
            if not left:
                return "You have no guesses left this turn, but you may use your Powa."
            return f"Name the word as soon as you know it. You are out after {counted(left, 'wrong word')}."
        how = _HOW[view["age"]][len(view["message"]["pen"])]
        if view["age"] in TOKENS and len(view["message"]["marks"]) == MAX_TOKENS:
            how = "the message is full, so wait for a guess or clear it"
        return f"{_VERBS[view['age']]} “{view['card']['word']}”: {how}."

    def meanwhile(self, view: View) -> str:
        own = view["tribes"][view["tribe"]]
        if view["phase"] == "talking" and view["role"] == "speaker":
            return "Your partner adds to the message."
        if view["phase"] == "talking" and own["frozen"]:
            return "A Powa has frozen you for a while."
        if view["phase"] == "talking" and own["guesses"] < 2:
            return "The last guess is your partner's." if own["guesses"] else "You have no guesses left this turn."
        return "The game is over." if view["phase"] == "over" else super().meanwhile(view)

    def label(self, view: View, action: str) -> str:
        own = view["tribes"][view["tribe"]]
        match action.split():
            case ["guess", _]:
                return sentence(str(self.called_out(view, action)))
            case ["mime" | "say" as verb, token]:
                return f"{sentence(verb)} “{spoken(token)}”"
            case ["point", x, y]:
                return f"The point {x} across and {y} down"
            case ["radius", index]:
                return _THICKNESS[int(index)]
            case ["animate", animation]:
                return f"Make it {animation}"
            case ["naga" | "ouaga" as hint]:
                asked = [guess["word"] for guess in view["wrong_guesses"] if not guess["hint"]][-1]
                return f"{HINTS[hint]} to “{asked}”"
            case ["toifair"]:
                return f"Do the Toifair: {own['toifair']}"
            case ["toipa"]:
                return "Call Toipa"
            case ["spin"] if view["phase"] == "opening":
                return "Spin the top without it"
            case ["powa"]:
                return f"Use your Powa: {powa_words(view, own)}"
            case ["wait"] if view["phase"] != "talking":
                return "Skip it" if view["phase"] == "closing" else "Say nothing"
            case ["wait"]:
                return "Wait for a guess" if view["role"] == "speaker" else "Wait to see more"
        return _LABELS.get(action) or sentence(action)

    def offer(self, view: View, action: str) -> Offer | None:
        verb, _, rest = action.partition(" ")
        prefix = {"guess": "word", "mime": "token", "say": "token", "animate": "animate", "radius": "radius"}.get(verb)
        return Offer(f"{prefix} {rest}", direct=True) if prefix else None

    def panels(self, view: View) -> Iterable[Panel]:
        return panels.panels(view, self.names)

    def board(self, view: View, narrow: bool) -> Board:
        return drawing.board(view, self.names, narrow)

    def status(self, view: View) -> Sequence[Chip]:
        own, top = view["tribes"][view["tribe"]], view["top"]
        chips = [Chip(text=f"Turn {view['turn']}"), Chip(f"pawn {view['tribe']}", f"square {own['square']}")]
        if view["phase"] != "over":
            capped = f" ({LONGEST_MOVE} count)" * (own["words"] > LONGEST_MOVE)
            chips.append(Chip(text=f"{counted(own['words'], 'word')} won{capped}"))
        clock = f"{top['wobble']}: tick {top['gone']} of {top['shortest']} to {top['longest']}"
        return chips + [Chip("top", clock, f"the top is {clock}")] * top["spinning"]

    def guide(self) -> Iterable[Panel]:
        return guide.guide(self.rules.options, is_practice=self.rules.version == 0)

    def unsettled(self, view: View) -> bool:
        return view["phase"] == "chance"

    def tell(self, before: View, events: Sequence[Event], after: View) -> Iterator[Remark]:
        return iter(Narration(before, events, after, self.names, self.false_toipa_costs))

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
        return _TOKEN if view["age"] in TOKENS else _POINT

    def called_out(self, view: View, action: str) -> str | None:
        verb, _, place = action.partition(" ")
        return f"guess “{view['lineup'][int(place)]['word']}”" if verb == "guess" else None

    def continues(self, view: View, action: str) -> bool:
        pen = view["message"]["pen"]
        if action.startswith("point"):
            return view["age"] == "clay" or not pen
        return bool(view["card"] and pen) and action.split()[0] not in ("radius", "clear", "pass")

    def episode(self, view: View) -> Hashable:
        """One card, or one part of the ritual. A word that has been shown cannot be taken back."""
        return view["turn"], view["phase"], view["solved"], str(view["previous"])

    def has_secret(self, view: View) -> bool:
        return bool(view["card"])


class CroMagnonV1Commentary(CroMagnonCommentary):
    variants = {  # noqa: RUF012
        "Invent the clues, and guess from a line-up": {"lineup": 16},
        "The full game: invent the clues, and guess any word": {},
        "The full game, with Powas (one trick for each tribe)": {"powa": "any"},
    }
    false_toipa_costs = False

    def offer(self, view: View, action: str) -> Offer | None:
        return None if view["any_word"] and action.startswith("guess") else super().offer(view, action)

    def typed(self, view: View) -> Mapping[str, str]:
        if not view["any_word"] or view["card"]:
            return {}
        words = enumerate(view["lineup"])
        return {each["word"]: f"guess {place}" for place, each in words if each["status"] == "open"}


def _nothing_to_answer(waited: View, view: View) -> bool:
    """A speaker who has chosen to wait goes on waiting until somebody guesses or uses a Powa."""
    return all(waited[key] == view[key] for key in ("card", "solved", "wrong_guesses", "effects"))
