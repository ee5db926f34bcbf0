"""How a language model plays v1: one call gives a whole message, or a guess at a finished one."""

import io
import re
from collections import deque
from functools import partial
from typing import Any

import numpy as np
from PIL import Image

from paleogym.agents.cro_magnon.v1.messages import Mark, read_guess, read_message
from paleogym.agents.prompts import Asker
from paleogym.core.state import State
from paleogym.cro_magnon.display.drawing_sheet import draw_sheet
from paleogym.cro_magnon.display.panels import marks_in_words
from paleogym.cro_magnon.rules.components import MAX_TOKENS
from paleogym.cro_magnon.rules.deck import AGES, ANIMATIONS, GRID, MAX_LINES, MAX_SAUSAGES, RADII, TOKENS
from paleogym.cro_magnon.v1.deck import DARKEST
from paleogym.cro_magnon.v1.spelling import card_named
from paleogym.pictures import rgb_array

PATIENCE = 8  # steps for which a speaker waits for a guess before it passes
_GRID = f"x and y are whole numbers from 0 to {GRID - 1}, with 0 0 at the top left"
_MEDIA = {
    "mime": "gestures and noises",
    "clay": f"sausages of clay on a grid ({_GRID}), whose radius is from 0, the thinnest, to {len(RADII) - 1}",
    "language": "primary words",
    "charcoal": f"straight lines on a grid ({_GRID})",
}
_FORMS = {
    "clay": f'up to {MAX_SAUSAGES} sausages as "x0 y0 x1 y1 radius", with semicolons between. The clay is limited, so '
    f"put the most telling first. You may end with one way for the model to move: {', '.join(ANIMATIONS[1:])}",
    "charcoal": f'up to {MAX_LINES} lines as "x0 y0 x1 y1", with semicolons between',
}

_HINTS = {None: "", "naga": "far off", "ouaga": "close"}


def _png(pixels: Any) -> bytes:
    with io.BytesIO() as file:
        Image.fromarray(pixels).save(file, "png")
        return file.getvalue()


def _card_picture(rows: list[str]) -> bytes:
    shades = np.array([[int(digit, 16) for digit in row] for row in rows], np.uint8)
    return _png((255 - shades * (255 // DARKEST)).repeat(5, axis=0).repeat(5, axis=1))


class Prompting:
    """Plays the ritual, the waiting and the steps of a message without asking. It gives no hints and uses no Powa."""

    def __init__(self, agent: Asker) -> None:
        self._agent = agent
        self._asked: dict[int, tuple[Any, Any]] = {}  # by seat: the latest question, and what is left of its answer

    def act(self, state: State) -> str | None:
        view = state.view(state.player)
        legal = set(map(state.game.action_name, state.legal_actions()))
        if view["phase"] == "toipa":
            return "wait" if all(view["toifairs"].values()) else "toipa"
        if ritual := [name for name in ("toifair", "spin") if name in legal]:
            return ritual[0]
        return self._speak(state.player, view, legal) if view["card"] else self._guess(state.player, view, legal)

    def _speak(self, seat: int, view: dict[str, Any], legal: set[str]) -> str | None:
        question = view["turn"], view["card"]["word"]
        if self._asked.get(seat, [None])[0] != question:
            marks = self._message(view)
            self._asked[seat] = question, marks and deque(map(deque, marks))
        if (plan := self._asked[seat][1]) is None:
            return None
        while plan and not (plan[0] and plan[0][0] in legal):  # it is made, or a Powa or the lump of clay forbids it
            if plan.popleft() and (thinnest := min((name for name in legal if name.startswith("radius")), default="")):
                return thinnest
        if plan:
            return str(plan[0].popleft())
        return "pass" if view["idle"] >= PATIENCE and "pass" in legal else "wait"

    def _message(self, view: dict[str, Any]) -> list[Mark] | None:
        age, card = view["age"], view["card"]
        form = _FORMS.get(age) or f"up to {MAX_TOKENS} of these, the most telling first: " + " ".join(
            token for token in TOKENS[AGES.index(age)] if token != view["banned"]
        )
        prompt = (
            f"In a guessing game, you show a word with nothing but {_MEDIA[age]}.\n"
            f"End your reply with the message, alone on the last line: {form}.\n"
            f'Make the others name the word "{card["word"]}".'
        )
        images = [_card_picture(card["picture"])] if "picture" in card and self._agent.takes_images else []
        return self._agent.ask_until(prompt, partial(read_message, age=age), images)

    def _guess(self, seat: int, view: dict[str, Any], legal: set[str]) -> str | None:
        message, age = view["message"], view["age"]
        words = {each["word"]: f"guess {place}" for place, each in enumerate(view["lineup"])}
        words = {word: name for word, name in words.items() if name in legal}
        if not (words and message["marks"] and view["idle"]):
            return "wait"
        own = [guess for guess in view["wrong_guesses"] if guess["seat"] == seat]
        question = view["turn"], view["previous"], message["marks"], len(own)
        if self._asked.get(seat, [None])[0] == question:
            return self._asked[seat][1] and "wait"
        cards = {card_named(word, AGES.index(age)): name for word, name in words.items()}

        def read(answer: str) -> str | None:
            said = read_guess(answer)
            return "wait" if re.fullmatch(r"\W*wait\W*", said) else cards.get(card_named(said, AGES.index(age)))

        wrong = [guess["word"] + f" ({_HINTS[guess['hint']]})" * bool(guess["hint"]) for guess in view["wrong_guesses"]]
        lines = [
            f"In a guessing game, a player shows a word with nothing but {_MEDIA[age]}.",
            'End your reply with your guess, or with "wait" to make none, alone on the last line.',
            f"The message{' (mirrored)' * view['mirrored']}: {marks_in_words(message)}.",
            *[f"Wrong guesses so far: {', '.join(wrong)}."] * bool(wrong),
            f"The word is one of: {', '.join(words)}.",
        ]
        images = []
        if AGES.index(age) not in TOKENS and self._agent.takes_images:
            images.append(_png(rgb_array(draw_sheet([message | {"age": age, "caption": ""}], 1), 400)))
        self._asked[seat] = question, self._agent.ask_until("\n".join(lines), read, images)
        return self._asked[seat][1]
