"""What a language model is asked for a move, and what is made of its reply."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol, TypeVar

from paleogym.agents.registry import agents_of
from paleogym.agents.replies import CutOff, answer_of, named_action, words_of
from paleogym.core.game import Game
from paleogym.core.prose import commentary_for
from paleogym.core.state import State
from paleogym.util import checks
from paleogym.util.notices import say_once

MAX_TRIES = 100

Parsed = TypeVar("Parsed")


class Asker(Protocol):
    """Whatever stands between a game's prompts and the model."""

    @property
    def takes_images(self) -> bool: ...

    def ask_until(
        self, prompt: str, parse: Callable[[str], Parsed | None], images: Sequence[bytes] = ()
    ) -> Parsed | None: ...


def labels_of(state: State) -> dict[str, str]:
    """What each legal action does, by its name."""
    game, seat = state.game, state.player
    view = state.view(seat)
    commentary = commentary_for(game.internal.rules, seat)
    return {name: commentary.label(view, name) for name in map(game.action_name, state.legal_actions())}


def prompt_for(state: State, labels: Mapping[str, str]) -> str:
    """All that never changes comes first, so that a server can cache it."""
    rules, seat = state.game.internal.rules, state.player
    view = state.view(seat)
    listed = [
        f"- {name}" if words_of(label) == words_of(name) else f"- {name}: {label}" for name, label in labels.items()
    ]
    parts = [
        state.game.summary,
        "End your reply with the name of one legal action, alone on the last line.",
        f"You are seat {seat}.\n{rules.describe(view, seat)}\n{commentary_for(rules, seat).prompt(view)}",
        "\n".join(["Legal actions:", *listed]),
    ]
    return "\n\n".join(parts)


class _PromptForEachAction:
    def __init__(self, asker: Asker) -> None:
        self._asker = asker

    def act(self, state: State) -> str | None:
        labels = labels_of(state)
        return self._asker.ask_until(prompt_for(state, labels), lambda answer: named_action(answer, labels))


def prompting_of(game: Game, asker: Asker) -> Any:
    """Its `act(state)` gives an action, or None if no reply led to one."""
    return (agents_of(game).prompting or _PromptForEachAction)(asker)


def read_reply(reply: str, parse: Callable[[str], Parsed | None]) -> tuple[Parsed | None, str]:
    """What `parse` makes of a reply's answer and, for when that is None, the reply with its fault."""
    answer = answer_of(reply)
    shown = checks.show(str(reply))
    if isinstance(reply, CutOff) or answer is None:
        cause = reply.cause if isinstance(reply, CutOff) else "a token limit, since it ends inside its thinking"
        say_once(f"a model's reply was cut off by {cause}, so it counts as illegal")
        return None, f"{shown}, which was cut off by {cause}"
    if not answer:
        return None, f"{shown}, which has no answer"
    return parse(answer), f"{shown}, whose last line is not what was asked for"


def checked_reply(reply: Any) -> str:
    if reply is None:  # a chat API's content, when the model gave none
        return ""
    if not isinstance(reply, str):
        raise ValueError(f"the reply to a prompt must be text, not {checks.show(reply)}")
    return reply


def asked_again(prompt: str, fault: str) -> str:
    return f"{prompt}\n\nYou replied {fault}. Try again, and give only the answer on the last line."
