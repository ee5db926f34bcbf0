"""An agent made of any function from a prompt to a reply, such as a language model."""

import copy
import inspect
import json
import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self, TypeVar

from filelock import FileLock

from paleogym.agents.loading import load
from paleogym.agents.registry import agents_of
from paleogym.agents.scripted import USAGE, Prompted
from paleogym.core.agent import BatchAgent
from paleogym.core.game import Game
from paleogym.core.state import State
from paleogym.util import checks
from paleogym.util.errors import IllegalAction
from paleogym.util.notices import say_once

MAX_TRIES = 100
MAX_CONCURRENCY = 256
LONGEST_REPLY = 10_000  # characters; only the end of a longer one is read

Parsed = TypeVar("Parsed")


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def last_line(reply: str) -> str:
    """The last line that has a letter or a digit."""
    return next((line for line in reversed(reply[-LONGEST_REPLY:].splitlines()) if _words(line)), "")


def named_action(reply: str, names: Sequence[str]) -> str | None:
    """The one name on the reply's last line, whatever its case, punctuation and decoration."""
    line = _words(last_line(reply))
    found = {words: name for name in names if f" {(words := _words(name))} " in f" {line} "}
    whole = [name for words, name in found.items() if sum(f" {words} " in f" {other} " for other in found) == 1]
    return whole[0] if len(whole) == 1 else None


def prompt_for(state: State, names: Sequence[str]) -> str:
    """The rules, what the seat knows, and each of its legal actions with what it does."""
    rules, seat = state.game.internal.rules, state.player
    view, seats = state.view(seat), [f"seat {other}" for other in range(state.game.num_players)]
    commentary, listed = rules.commentary(seat, seats, rules), []
    for name in names:
        label = commentary.label(view, name)
        listed.append(f"- {name}" if _words(label) == _words(name) else f"- {name}: {label}")
    closing = "End your reply with the name of one legal action, alone on the last line."
    parts = rules.summary, f"You are seat {seat}.\n{rules.describe(view, seat)}", "\n".join(["Legal actions:", *listed])
    return "\n\n".join([*parts, closing])


class PromptedAgent(Prompted):
    """An agent that asks a function, such as a language model, for each move.

    Args:
        ask: Takes a prompt and returns the reply. If it has a parameter `images`, a game may also give it a list of PNG
            files as bytes.
        tries: How many replies it may take to name a legal action. Each new prompt says what was wrong.
        fallback: The agent that moves after the last try. Without one, `IllegalAction` is raised.
        transcript: A JSON Lines file, to which each call adds its `prompt`, its `reply` and whether that was `legal`.
        concurrency: How many games may call `ask` at once, each from its own thread.

    Attributes:
        usage: The `calls`, `illegal_replies` and `fallbacks` of this object. The arena plays with copies, and gives
            their totals in its result.
    """

    name: str  # if it is set, results use it in place of the class's name

    def __init__(
        self,
        ask: Callable[..., str],
        tries: int = 3,
        fallback: Any = None,
        *,
        transcript: str | os.PathLike[str] | None = None,
        concurrency: int = 1,
    ) -> None:
        if not callable(ask):
            raise ValueError(f"ask must be a function from a prompt to a reply, not {checks.show(ask)}")
        self._ask, self._tries, self._fallback = ask, checks.integer(tries, "tries", 1, MAX_TRIES), fallback
        self.concurrency = checks.integer(concurrency, "concurrency", 1, MAX_CONCURRENCY)
        self.transcript = None if transcript is None else Path(transcript).expanduser().resolve()
        if self.transcript is not None:
            self.transcript.touch()  # so that a bad path fails before any call is paid for
        self._forget()

    def _forget(self) -> None:
        self.usage = Counter(dict.fromkeys(USAGE, 0))
        self._players: dict[Game, Any] = {}
        self._stand_ins: dict[Game, BatchAgent] = {}
        self._last_reply = ""

    def __deepcopy__(self, memo: Any) -> Self:
        twin = copy.copy(self)  # `ask` is shared, since a model's client often cannot be copied
        twin._forget()
        return twin

    def reset(self, game: Game, seat: int, seed: int) -> None:
        """Forget any move of several steps that was begun in another game."""
        self._players.clear()

    def act(self, state: State) -> int | str:
        """The action that a reply names, or else the fallback's."""
        game, prompting = state.game, agents_of(state.game).prompting
        if prompting is None:
            names = [game.action_name(action) for action in state.legal_actions()]
            action = self.ask_until(prompt_for(state, names), lambda reply: named_action(reply, names))
        else:
            if game not in self._players:
                self._players[game] = prompting(self)
            action = self._players[game].act(state)
        if action is not None:
            return action
        if self._fallback is None:
            last = checks.show(self._last_reply)
            raise IllegalAction(f"{self._tries} replies named no legal action, and the last was {last}")
        if game not in self._stand_ins:
            self._stand_ins[game] = load(copy.deepcopy(self._fallback), game, 0)
        say_once(f"{self._stand_ins[game].name} moves wherever the model names no legal action")
        self.usage["fallbacks"] += 1
        return self._stand_ins[game].act(state)

    def ask_until(
        self, prompt: str, parse: Callable[[str], Parsed | None], images: Sequence[bytes] = ()
    ) -> Parsed | None:
        """Ask until `parse` makes something of a reply. After the last try, return None."""
        pictures = {"images": list(images)} if images and self.takes_images else {}
        for _ in range(self._tries):
            self.usage["calls"] += 1
            reply = self._ask(prompt, **pictures)
            if not isinstance(reply, str):
                raise ValueError(f"the reply to a prompt must be text, not {checks.show(reply)}")
            self._last_reply, parsed = reply, parse(reply)
            if self.transcript is not None:
                line = json.dumps({"prompt": prompt, "reply": reply, "legal": parsed is not None})
                with FileLock(f"{self.transcript}.lock"), self.transcript.open("a", encoding="utf-8") as file:
                    file.write(line + "\n")
            if parsed is not None:
                return parsed
            self.usage["illegal_replies"] += 1
            prompt += f"\n\nYou replied {checks.show(reply)}, whose last line is not what was asked for. Try again."
        return None

    @property
    def takes_images(self) -> bool:
        """Whether `ask` has a parameter called `images`."""
        try:
            return "images" in inspect.signature(self._ask).parameters
        except ValueError:  # a built-in function, such as `input`
            return False
