"""One seat of a game as a Gymnasium environment on strings, for training language models."""

import os
import string
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium.vector.utils import create_shared_memory

from paleogym.adapters import rendering
from paleogym.adapters.common import IllegalActions
from paleogym.adapters.gym import Info, SeatEnv, seed_for_reset
from paleogym.agents import transcripts
from paleogym.agents.environments import one_seat_games
from paleogym.agents.prompts import MAX_TRIES, asked_again, checked_reply, prompting_of, read_reply
from paleogym.core.game import Game
from paleogym.core.rows import MOST_DEALS
from paleogym.core.state import State
from paleogym.util import checks
from paleogym.util.errors import IllegalAction

LONGEST_TEXT = 1_000_000
_SAMPLED_LENGTH = 20
_HOW_TO_REPLY = "The last line of a reply must be what the prompt asks for"


class AnyText(gymnasium.spaces.Text):
    """Text in any script. Its samples are short, and in ASCII."""

    def __init__(self) -> None:
        super().__init__(LONGEST_TEXT, min_length=0, charset=string.printable)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and len(x) <= self.max_length

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        if mask is None and probability is None:
            mask = _SAMPLED_LENGTH, None
        return super().sample(mask, probability)


@create_shared_memory.register(AnyText)
def _refuse_shared_memory(space: AnyText, *details: Any, **settings: Any) -> None:
    """It holds only the characters of a fixed set. `AsyncVectorEnv` then tells the user how to do without it."""
    raise gymnasium.error.CustomSpaceError("text in any script cannot be kept in shared memory")


class _Question(NamedTuple):
    prompt: str
    parse: Callable[[str], Any]
    failures: int = 0


class _Unanswered(Exception):
    """Carries a `_Question` out of a game's prompting, which expects an answer on the spot."""


class _Relay:
    """Gives a game's prompting the answers that it has had for this move, and interrupts it at a new question."""

    takes_images = False

    def __init__(self) -> None:
        self.answers: deque[Any] = deque()

    def ask_until(self, prompt: str, parse: Callable[[str], Any], images: Sequence[bytes] = ()) -> Any:
        if not self.answers:
            raise _Unanswered(_Question(prompt, parse))
        return self.answers.popleft()


class TextEnv(gymnasium.Env[str, str]):
    """What `text_env` returns."""

    metadata = dict(rendering.METADATA)  # noqa: RUF012

    def __init__(self, seat: SeatEnv, tries: int, illegal: str, transcript: str | os.PathLike[str] | None) -> None:
        self.game = seat.game
        self.render_mode = seat.render_mode
        self.observation_space = AnyText()
        self.action_space = AnyText()
        self._seat = seat
        self._tries = checks.integer(tries, "tries", 1, MAX_TRIES)
        self._illegal = IllegalActions(illegal, _HOW_TO_REPLY)
        self._transcript = transcripts.checked_path(transcript)
        self._generator: np.random.Generator | None = None
        self._question: _Question | None = None
        self._calls: list[transcripts.Call] = []

    @property
    def game_state(self) -> State:
        """A copy of the game as a `State`, secrets included."""
        return self._seat.game_state

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[str, Info]:
        """Start an episode, as the one-seat environment does, and give its first prompt."""
        self._write_calls(None)
        self._question = None
        seed = seed_for_reset(self, seed, self._generator)
        self._generator = self.np_random
        for _ in range(MOST_DEALS):
            self._info = self._seat.reset(seed=seed, options=options)[1]
            self._episode = transcripts.new_name()
            self._relay = _Relay()
            self._prompting = prompting_of(self.game, self._relay)
            self._answers: list[Any] = []
            self._paid = self.game_state.returns()[self._info["seat"]] if (options or {}).get("state") else 0.0
            self._unpaid = 0.0
            self._play_to_question()
            if self._question is not None:
                return self._question.prompt, self._shown(True)
            seed = None
        raise RuntimeError(f"{MOST_DEALS} games in a row ended before the model was asked anything")

    def step(self, action: str) -> tuple[str, float, bool, bool, Info]:
        """Take the reply to the last prompt, and give the next prompt or, at the end, the final position in words."""
        question = self._question
        if question is None:
            raise gymnasium.error.ResetNeeded("no prompt is waiting for a reply, so call reset()")
        reply = checked_reply(action)
        answer, fault = read_reply(reply, question.parse)
        seat, is_legal = self._info["seat"], answer is not None
        if self._transcript is not None:
            self._calls.append(transcripts.call(self.game.name, seat, self._episode, question.prompt, reply, is_legal))
        if not is_legal and question.failures + 1 == self._tries:
            return self._forfeit(f"{self._tries} replies named no legal action, and the last was {fault}")
        if not is_legal:
            self._question = _Question(asked_again(question.prompt, fault), question.parse, question.failures + 1)
            return self._question.prompt, 0.0, False, False, self._shown(False)
        self._answers.append(answer)
        terminated, truncated = self._play_to_question()
        reward = self._unpaid
        self._paid += reward
        self._unpaid = 0.0
        if self._question is not None:
            return self._question.prompt, reward, False, False, self._shown(True)
        state = self.game_state
        win = 1 / len(state.winners()) if seat in state.winners() else 0.0
        self._write_calls(transcripts.result(win, state.scores(), "terminated" if terminated else "truncated"))
        return state.describe(seat), reward, terminated, truncated, self._shown(True)

    def _play_to_question(self) -> tuple[bool, bool]:
        """Make the moves that need no new answer. Returns whether the episode has terminated, and is truncated."""
        self._question = None
        while True:
            self._relay.answers = deque(self._answers)
            try:
                move = self._prompting.act(self.game_state)
            except _Unanswered as unanswered:
                self._question = unanswered.args[0]
                return False, False
            self._answers.clear()
            _, reward, terminated, truncated, self._info = self._seat.step(move)
            self._unpaid += reward
            if terminated or truncated:
                return terminated, truncated

    def _forfeit(self, reason: str) -> tuple[str, float, bool, bool, Info]:
        if not self._illegal.forfeit:
            raise IllegalAction(reason)
        state, seat = self.game_state, self._info["seat"]
        self._question = None
        self._write_calls(transcripts.result(0.0, state.scores(), "forfeited"))
        reward = self._illegal.returns(state, [seat])[seat] - self._paid
        return f"The game is forfeited: {reason}.", reward, True, False, self._shown(False)

    def _shown(self, is_legal: bool) -> Info:
        return {"seat": self._info["seat"], "scores": self._info["scores"].copy(), "legal": is_legal}

    def _write_calls(self, result: dict[str, Any] | None) -> None:
        if self._transcript is not None and self._calls:
            transcripts.append(self._transcript, [call | {"result": result} for call in self._calls])
        self._calls = []

    def render(self) -> Any:
        """The game as the model's seat knows it."""
        return self._seat.render()

    def close(self) -> None:
        """Write the calls of an unfinished episode to the transcript, and close any window."""
        self._write_calls(None)
        self._seat.close()


def text_env(
    game: str | Game,
    *,
    tries: int = 3,
    illegal: str = "forfeit",
    transcript: str | os.PathLike[str] | None = None,
    render_mode: str | None = None,
    **keywords: Any,
) -> TextEnv:
    """A Gymnasium environment for one seat, in which an observation is a prompt and an action is a reply.

    The prompts and the reading of replies are those of `paleogym.agents.PromptedAgent`. `info` has the `seat`, the
    publicly known `scores`, and whether the reply was `legal`.

    Args:
        game: A name or a `Game`.
        tries: How many replies a move may take. After a bad one the prompt comes again with the reason, and no reward.
        illegal: What the last bad reply does: `"forfeit"` or `"raise"`.
        transcript: A JSON Lines file, which gets each episode's prompts and replies with its result when it ends.
        render_mode: `"ansi"`, `"rgb_array"` or `"human"`.
        **keywords: `opponents`, `seat`, `role` and `max_episode_steps`, as for `gymnasium.make`. Any others, such as
            `players` and `reward`, go to `paleogym.load`.
    """
    seat = SeatEnv(one_seat_games(game, 1, illegal="raise", **keywords), render_mode)
    return TextEnv(seat, tries, illegal, transcript)
