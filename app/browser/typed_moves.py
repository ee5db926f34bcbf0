"""Moves that a person types, such as a guess."""

import difflib
from collections.abc import Mapping

from paleogym.core.state import State
from paleogym.util import checks

_NEAREST = 3


class NotAWord(ValueError):
    """`nearest` has the words that are spelt most like it."""

    def __init__(self, text: str, nearest: list[str]) -> None:
        super().__init__(f"“{text}” is not a word that can be played now, so it cost you nothing.")
        self.nearest = nearest


def typed_action(state: State, words: Mapping[str, str], text: str) -> str:
    """The name of the action that the text stands for. The text is never itself read as an action's name."""
    legal = {state.game.action_name(action) for action in state.legal_actions()}
    spellings = {checks.plain(word): word for word, action in words.items() if action in legal}
    if not spellings:
        raise ValueError("there is nothing to type now")
    typed = checks.plain(text)
    if typed in spellings:
        return words[spellings[typed]]
    try:
        action = state.game.internal.rules.read_action(state.internal.position, state.player, text)
    except ValueError:
        action = None
    if action is None or action not in legal:
        nearest = difflib.get_close_matches(typed, spellings, _NEAREST, cutoff=0)
        raise NotAWord(text.strip(), [spellings[word] for word in nearest])
    return action
