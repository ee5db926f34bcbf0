"""Single trials, in positions made to order: an agent finishes a message, or names the word of a finished one."""

import hashlib
from collections import Counter

import numpy as np

from paleogym.agents.scripted import ScriptedAgent
from paleogym.core.agent import BatchAgent
from paleogym.core.batch import Batch
from paleogym.core.chance import branches
from paleogym.core.rows import play_rows
from paleogym.cro_magnon.rules import actions
from paleogym.cro_magnon.rules.layout import OPEN, TALKING, USED
from paleogym.jit.structs import Array, Named

SPEAKER_STEPS = 100  # enough for the longest model twice over
GUESSER_STEPS = 16  # in which the speaker is idle
_SPEAKER, _GUESSER = range(2)  # their seats


class Examinee:
    """An agent under trial. A user's bot gets a new instance for every trial.

    Attributes:
        usage: What a prompted agent has counted so far.
    """

    def __init__(self, agent: BatchAgent, seed: int) -> None:
        self.name = agent.name
        self.game = agent.game
        self.usage = Counter[str]()
        self._agent = agent
        self._seed = seed

    def speak(self, age: int, lineups: Array) -> Array:
        """(line-up, place): its message for each word, as it stands when it first waits or passes."""
        cards = lineups.ravel()
        shown = lineups.repeat(lineups.shape[1], axis=0) if self.game.options["lineup"] else None
        batch = self._deal(age, cards, shown)
        agent = self._begin(_SPEAKER, branches(self._seed, 1000 * age + cards))
        going = np.ones(batch.size, np.bool_)
        batch.internal.show(going)
        for _ in range(SPEAKER_STEPS):
            moves = agent.act_batch(batch, going)
            going &= ~np.isin(moves, (actions.WAIT, actions.PASS))
            if not going.any():
                break
            _play(batch, moves, going)
            _play(batch, actions.WAIT, going)
        self._end(agent)
        messages = batch.internal.slots["position"]["message"].copy()
        messages["pen"] = messages["points"] = 0
        return messages.reshape(lineups.shape)

    def guess(self, age: int, lineups: Array, messages: Array) -> Array:
        """(speaker, line-up, place), like `messages`: whether it names the word in that place.

        Each message is shown once. A call holds one trial of each line-up, and those share no word. The order comes
        from the system's entropy, since the seed is public. It changes nothing for an agent without a memory.
        """
        speakers, count, size = messages.shape
        rows = np.arange(count)
        order = np.random.default_rng().permuted(np.tile(np.arange(speakers * size), (count, 1)), axis=1)
        right = np.zeros(messages.shape, np.bool_)
        for drawn in order.T:
            speaker, place = np.divmod(drawn, size)
            named = self._name_words(age, lineups, messages[speaker, rows, place])
            right[speaker, rows, place] = named == lineups[rows, place]
        return right

    def _name_words(self, age: int, lineups: Array, messages: Array) -> Array:
        """The card that it names in each line-up, or -1 if it only waits. Nothing in here knows the answers."""
        batch = self._deal(age, lineups[:, 0], lineups)
        keys = [_digest(age, lineup, message) for lineup, message in zip(lineups, messages, strict=True)]
        agent = self._begin(_GUESSER, branches(self._seed, np.array(keys)))
        slots = batch.internal.slots
        position = Named(slots["position"])
        position.message = messages
        position.turn.idle = 1
        going = np.ones(batch.size, np.bool_)
        guesses = np.full(batch.size, -1)
        for _ in range(GUESSER_STEPS):
            position.turn.gone = position.turn.idle
            batch.internal.play(np.full(batch.size, actions.WAIT), going & (slots["player"] == _SPEAKER))
            batch.internal.show(going)
            places = agent.act_batch(batch, going) - actions.GUESS
            named = np.flatnonzero(going & (places >= 0))
            guesses[named] = lineups[named, places[named]] if self.game.options["lineup"] else places[named]
            going[named] = False
            if not going.any():
                break
            _play(batch, actions.WAIT, going)
        self._end(agent)
        return guesses

    def _begin(self, seat: int, keys: Array) -> BatchAgent:
        agent = self._agent
        if isinstance(agent, ScriptedAgent):
            agent = ScriptedAgent(agent.name, agent.game, self._seed, agent.make)
        agent.begin(np.arange(len(keys)), np.full(len(keys), 1 << seat), keys)
        return agent

    def _end(self, agent: BatchAgent) -> None:
        if isinstance(agent, ScriptedAgent):
            self.usage.update(agent.take_usage())

    def _deal(self, age: int, cards: Array, lineups: Array | None) -> Batch:
        """A first turn with each card in play. Only seat 1 may guess, and only once. `lineups` is (trial, place)."""
        game = self.game
        tables = game.internal.rules.tables
        batch = game.batch(len(cards), self._seed, autoreset=False)
        position = Named(batch.internal.slots["position"])
        position.phase = TALKING
        position.word = cards
        position.turn.age = age
        position.turn.budget = tables.top
        position.turn.opened = tables.ritual
        position.turn.failed = position.turn.passes = 0
        position.tribes.square[:, _SPEAKER] = 0 if tables.single_turn else tables.track.tolist().index(age)
        position.tribes.guesses = np.arange(position.tribes.guesses.shape[1]) == _GUESSER
        if lineups is not None and tables.lineup:
            position.lineups[:, : game.num_players, : tables.lineup] = lineups[:, None]
        elif lineups is not None:  # the other words count as played, which leaves the game's shapes as they are
            position.status = USED
            np.put_along_axis(position.status, lineups, OPEN, axis=1)
        no_moves = np.full(len(cards), -1)  # playing them finds the seat to move and its legal actions
        play_rows(batch.internal.slots, game.internal.configs, no_moves, np.ones(len(cards), np.bool_))
        return batch


def _digest(age: int, lineup: Array, message: Array) -> int:
    """A number for a trial, made only of what its guesser is shown."""
    shown = age, lineup.tolist(), message["marks"].tolist(), int(message["animation"])
    return int.from_bytes(hashlib.blake2b(repr(shown).encode(), digest_size=7).digest())


def _play(batch: Batch, moves: Array | int, where: Array) -> None:
    batch.step(np.broadcast_to(moves, batch.size).copy(), where=where)
    batch.internal.slots["position"]["turn"]["gone"] = 0  # the top does not run
