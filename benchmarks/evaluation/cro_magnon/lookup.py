"""The control that looks words up, which is all that a guesser needs in v0."""

import numpy as np

from paleogym.agents.cro_magnon.v1.scripted import load_scripted
from paleogym.core.agent import BatchAgent
from paleogym.core.batch import Batch
from paleogym.core.game import Game
from paleogym.core.state import State
from paleogym.cro_magnon.rules import actions
from paleogym.cro_magnon.rules.deck import AGES
from paleogym.cro_magnon.v1.deck import CARDS
from paleogym.jit.structs import Array


def _key(message: Array) -> tuple[bytes, ...]:
    return tuple(sorted(mark.tobytes() for mark in message["marks"][: message["count"]]))


class Lookup(BatchAgent):
    """Speaks as `heuristic` does, from the speaker's observation of each word.

    As a guesser it names the candidate for which that would give these very marks, and otherwise the first.
    """

    def __init__(self, game: Game, seed: int) -> None:
        super().__init__("lookup", game, seed)
        self._speaker = load_scripted("heuristic", game, seed, None)
        self._cards: dict[tuple[int, tuple[bytes, ...]], list[int]] = {}
        for age in map(AGES.index, game.options["ages"]):
            for card, message in enumerate(self._speaker.messages(age)):
                self._cards.setdefault((age, _key(message)), []).append(card)

    def _guess(self, observation: Array, mask: Array, otherwise: int) -> int:
        seen = observation.view(self.game.internal.rules.observation.dtype)[0]
        places = np.flatnonzero(mask[actions.GUESS :])
        if not len(places):
            return otherwise
        cards = (seen["lineup"]["word"][places] - 1) % CARDS if self.game.options["lineup"] else places
        found = places[np.isin(cards, self._cards.get((seen["age"].argmax(), _key(seen["message"])), []))]
        return actions.GUESS + (found if len(found) else places)[0] if seen["idle"] else actions.WAIT

    def _act(self, state: State) -> int:
        return int(self._guess(state.observation(state.player), state.internal.mask(), self._speaker.act(state)))

    def act_rows(self, batch: Batch, where: Array, actions: Array) -> None:
        self._speaker.act_rows(batch, where, actions)
        for row in np.flatnonzero(where):
            actions[row] = self._guess(batch.latest.observation[row], batch.latest.mask[row], actions[row])
