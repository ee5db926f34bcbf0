"""An agent made of any function from a prompt to a reply, such as a language model."""

import re
from collections.abc import Callable
from typing import Any

from paleogym.core.state import State
from paleogym.util import checks
from paleogym.util.errors import IllegalAction
from paleogym.util.notices import say_once

MAX_TRIES = 100
LONGEST_REPLY = 10_000  # characters; only the end of a longer one is read


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def _named_action(reply: str, names: list[str]) -> str | None:
    """The one legal action on the reply's last line, whatever its case, punctuation and decoration."""
    lines = [words for line in reply[-LONGEST_REPLY:].splitlines() if (words := _words(line))]
    if not lines:
        return None
    found = {words: name for name in names if f" {(words := _words(name))} " in f" {lines[-1]} "}
    whole = [name for words, name in found.items() if sum(f" {words} " in f" {other} " for other in found) == 1]
    return whole[0] if len(whole) == 1 else None


class PromptedAgent:
    """Asks again, with the reason, while the reply is no legal action. After `tries` it raises IllegalAction, or
    lets the agent `fallback` move if one is named."""

    def __init__(self, ask: Callable[[str], str], tries: int = 3, fallback: Any = None) -> None:
        if not callable(ask):
            raise ValueError(f"ask must be a function from a prompt to a reply, not {checks.show(ask)}")
        self._ask, self._tries, self._fallback = ask, checks.integer(tries, "tries", 1, MAX_TRIES), fallback

    def __deepcopy__(self, memo: Any) -> "PromptedAgent":
        return self  # it keeps nothing between moves, and a model's client often cannot be copied

    def act(self, state: State) -> int | str:
        names = [state.game.action_name(action) for action in state.legal_actions()]
        prompt = (
            f"{state.game.summary}\n\nYou are seat {state.player}.\n{state.describe(state.player)}\n\n"
            f"Legal actions: {'; '.join(names)}\n\nEnd your reply with one legal action, alone on the last line."
        )
        for _ in range(self._tries):
            reply = self._ask(prompt)
            if not isinstance(reply, str):
                raise ValueError(f"the reply to a prompt must be text, not {checks.show(reply)}")
            if action := _named_action(reply, names):
                return action
            prompt += f"\n\nYou replied {checks.show(reply)}, which does not end with one legal action. Try again."
        failure = f"{self._tries} replies named no legal action, and the last was {checks.show(reply)}"
        if self._fallback is None:
            raise IllegalAction(failure)
        from paleogym.agents import load

        stand_in = load(self._fallback, state.game, 0)
        say_once(f"{stand_in.name} moves wherever {self._tries} replies name no legal action")
        return stand_in.act(state)
