"""An agent made of any function from a prompt to a reply, such as a language model."""

import copy
import inspect
import os
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from typing import Any, Self

from paleogym.agents import transcripts
from paleogym.agents.loading import load
from paleogym.agents.prompts import MAX_TRIES, Parsed, asked_again, checked_reply, prompting_of, read_reply
from paleogym.agents.scripted import USAGE, Prompted
from paleogym.core.agent import BatchAgent
from paleogym.core.game import Game
from paleogym.core.state import State
from paleogym.util import checks
from paleogym.util.errors import IllegalAction
from paleogym.util.notices import say_once

MAX_CONCURRENCY = 256


class PromptedAgent(Prompted):
    """An agent that asks a function, such as a language model, for each move.

    Args:
        ask: Takes a prompt and returns the reply. If it has a parameter `images`, a game may also give it a list of PNG
            files as bytes.
        tries: How many replies it may take to name a legal action. Each new prompt says what was wrong.
        fallback: The agent that moves after the last try. Without one, `IllegalAction` is raised.
        transcript: A JSON Lines file, to which each call adds its `prompt`, its `reply`, whether that was `legal`,
            and the `game`, `episode`, `seat` and `result`. Only one tournament at a time may write to it.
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
        self.transcript = transcripts.checked_path(transcript)
        self._forget()

    def _forget(self) -> None:
        self.usage = Counter(dict.fromkeys(USAGE, 0))
        self._players: dict[Game, Any] = {}
        self._stand_ins: dict[Game, BatchAgent] = {}
        self._seed = 0  # of the fallback
        self._last_failure = ""
        self._mover = "", 0  # the game's name and the seat
        self.begin_episode(None, ())

    def begin_episode(self, episode: str | None, recorded: Sequence[transcripts.Recorded]) -> None:
        """The arena names each game for the transcript, and gives the replies of an interrupted run of it."""
        self._episode = episode
        self._recorded: dict[bytes, deque[str]] = defaultdict(deque)
        for prompt, reply in recorded:
            self._recorded[prompt].append(reply)

    def __deepcopy__(self, memo: Any) -> Self:
        twin = copy.copy(self)  # `ask` is shared, since a model's client often cannot be copied
        twin._forget()
        return twin

    def reset(self, game: Game, seat: int, seed: int) -> None:
        """Forget any move of several steps that was begun in another game, and seed the fallback."""
        self._players.clear()
        self._stand_ins.clear()
        self._seed = seed
        self.begin_episode(transcripts.new_name(), ())

    def act(self, state: State) -> int | str:
        """The action that a reply names, or else the fallback's."""
        game = state.game
        if game not in self._players:
            self._players[game] = prompting_of(game, self)
        self._mover = game.name, state.player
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
            recorded = self._recorded.get(transcripts.digest(prompt)) if self._recorded else None
            is_new = not recorded
            reply = recorded.popleft() if recorded else checked_reply(self._ask(prompt, **pictures))
            parsed, self._last_failure = read_reply(reply, parse)
            if self.transcript is not None and is_new:
                call = transcripts.call(*self._mover, self._episode, prompt, reply, parsed is not None)
                transcripts.append(self.transcript, [call])
            if parsed is not None:
                return parsed
            self.usage["illegal_replies"] += 1
            prompt = asked_again(prompt, self._last_failure)
        return None

    @property
    def takes_images(self) -> bool:
        """Whether `ask` has a parameter called `images`."""
        try:
            return "images" in inspect.signature(self._ask).parameters
        except ValueError:  # a built-in function, such as `input`
            return False
