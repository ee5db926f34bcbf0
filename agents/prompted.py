"""An agent made of any function from a prompt to a reply, such as a language model."""

import copy
import inspect
import json
import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self, TypeVar

from filelock import FileLock

from paleogym.agents.loading import load
from paleogym.agents.registry import agents_of
from paleogym.agents.replies import CutOff, answer_of, named_action, words_of
from paleogym.agents.scripted import USAGE, Prompted
from paleogym.core.agent import BatchAgent
from paleogym.core.game import Game
from paleogym.core.state import State
from paleogym.util import checks
from paleogym.util.errors import IllegalAction
from paleogym.util.notices import say_once

MAX_TRIES = 100
MAX_CONCURRENCY = 256

Parsed = TypeVar("Parsed")


def labels_of(state: State) -> dict[str, str]:
    """What each legal action does, by its name."""
    game, seat = state.game, state.player
    rules, view = game.internal.rules, state.view(seat)
    commentary = rules.commentary(seat, [f"seat {other}" for other in range(game.num_players)], rules)
    return {name: commentary.label(view, name) for name in map(game.action_name, state.legal_actions())}


def prompt_for(state: State, labels: Mapping[str, str]) -> str:
    """The rules, what the seat knows, and each of its legal actions with what it does."""
    rules, seat = state.game.internal.rules, state.player
    listed = [
        f"- {name}" if words_of(label) == words_of(name) else f"- {name}: {label}" for name, label in labels.items()
    ]
    parts = [
        rules.summary,
        f"You are seat {seat}.\n{rules.describe(state.view(seat), seat)}",
        "\n".join(["Legal actions:", *listed]),
        "End your reply with the name of one legal action, alone on the last line.",
    ]
    return "\n\n".join(parts)


def _read(reply: str, parse: Callable[[str], Parsed | None]) -> tuple[Parsed | None, str]:
    """What `parse` makes of a reply's answer or, beside None, why there is nothing."""
    answer = answer_of(reply)
    if isinstance(reply, CutOff) or answer is None:
        cause = reply.cause if isinstance(reply, CutOff) else "a token limit, since it ends inside its thinking"
        say_once(f"a model's reply was cut off by {cause}, so it counts as illegal")
        return None, f"which was cut off by {cause}"
    if not answer:
        return None, "which has no answer"
    return parse(answer), "whose last line is not what was asked for"


class PromptedAgent(Prompted):
    """An agent that asks a function, such as a language model, for each move.

    Args:
        ask: Takes a prompt and returns the reply. If it has a parameter `images`, a game may also give it a list of PNG
            files as bytes.
        tries: How many replies it may take to name a legal action. Each new prompt says what was wrong.
        fallback: The agent that moves after the last try. Without one, `IllegalAction` is raised.
        transcript: A JSON Lines file, to which each call adds its `prompt`, its `reply` and whether that was `legal`.
            Only one tournament at a time may write to it.
        concurrency: How many games may call `ask` at once, each from its own thread.

    Attributes:
        usage: The `calls`, `illegal_replies` and `fallbacks` of this object. The arena plays with copies, and gives
            their totals in its result.
    """

    name: str  # if it is set, results use it in place of the class's name

    def __init__(
        self,
        ask: Callable[..., str | None],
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
        self._seed = 0  # of the fallback
        self._last_failure = ""

    def __deepcopy__(self, memo: Any) -> Self:
        twin = copy.copy(self)  # `ask` is shared, since a model's client often cannot be copied
        twin._forget()
        return twin

    def reset(self, game: Game, seat: int, seed: int) -> None:
        """Forget any move of several steps that was begun in another game, and seed the fallback."""
        self._players.clear()
        self._stand_ins.clear()
        self._seed = seed

    def act(self, state: State) -> int | str:
        """The action that a reply names, or else the fallback's."""
        game, prompting = state.game, agents_of(state.game).prompting
        if prompting is None:
            labels = labels_of(state)
            action = self.ask_until(prompt_for(state, labels), lambda answer: named_action(answer, labels))
        else:
            if game not in self._players:
                self._players[game] = prompting(self)
            action = self._players[game].act(state)
        if action is not None:
            return action
        if self._fallback is None:
            raise IllegalAction(f"{self._tries} replies named no legal action, and the last was {self._last_failure}")
        if game not in self._stand_ins:
            self._stand_ins[game] = load(copy.deepcopy(self._fallback), game, self._seed)
        say_once(f"{self._stand_ins[game].name} moves wherever the model names no legal action")
        self.usage["fallbacks"] += 1
        return self._stand_ins[game].act(state)

    def ask_until(
        self, prompt: str, parse: Callable[[str], Parsed | None], images: Sequence[bytes] = ()
    ) -> Parsed | None:
        """Ask until `parse` makes something of a reply, without its thinking. After the last try, return None."""
        pictures = {"images": list(images)} if images and self.takes_images else {}
        for _ in range(self._tries):
            self.usage["calls"] += 1
            reply = self._ask(prompt, **pictures)
            if reply is None:  # a chat API's content, when the model gave none
                reply = ""
            if not isinstance(reply, str):
                raise ValueError(f"the reply to a prompt must be text, not {checks.show(reply)}")
            parsed, fault = _read(reply, parse)
            if self.transcript is not None:
                line = json.dumps({"prompt": prompt, "reply": reply, "legal": parsed is not None})
                with FileLock(f"{self.transcript}.lock"), self.transcript.open("a", encoding="utf-8") as file:
                    file.write(line + "\n")
            if parsed is not None:
                return parsed
            self.usage["illegal_replies"] += 1
            self._last_failure = f"{checks.show(str(reply))}, {fault}"
            prompt += f"\n\nYou replied {self._last_failure}. Try again, and give only the answer on the last line."
        return None

    @property
    def takes_images(self) -> bool:
        """Whether `ask` has a parameter called `images`."""
        try:
            return "images" in inspect.signature(self._ask).parameters
        except ValueError:  # a built-in function, such as `input`
            return False
