"""Single trials, in positions made to order: an agent finishes a message, or names the word of a finished one."""

import numpy as np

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


def _deal(agent: BatchAgent, seat: int, age: int, cards: Array, candidates: Array | None, seed: int) -> Batch:
    """A first turn with each card in play. Only seat 1 may guess, and only once. `candidates` is (trial, place)."""
    game, rows = agent.game, np.arange(len(cards))
    batch, tables = game.batch(len(cards), seed, autoreset=False), game.internal.rules.tables
    agent.begin(rows, np.full(len(cards), 1 << seat), branches(seed, rows))
    position = Named(batch.internal.slots["position"])
    position.phase, position.word = TALKING, cards
    position.turn.age, position.turn.budget, position.turn.opened = age, tables.top, tables.ritual
    position.turn.failed = position.turn.passes = 0
    position.tribes.square[:, _SPEAKER] = 0 if tables.single_turn else tables.track.tolist().index(age)
    position.tribes.guesses = np.arange(position.tribes.guesses.shape[1]) == _GUESSER
    if candidates is not None and tables.lineup:
        position.lineups[:, : game.num_players, : tables.lineup] = candidates[:, None]
    elif candidates is not None:  # the other words count as played, which leaves the game's shapes as they are
        position.status = USED
        position.status[rows[:, None], candidates] = OPEN
    no_moves = np.full(len(cards), -1)  # playing them finds the seat to move and its legal actions
    play_rows(batch.internal.slots, game.internal.configs, no_moves, np.ones(len(cards), np.bool_))
    return batch


def _play(batch: Batch, moves: Array | int, where: Array) -> None:
    batch.step(np.broadcast_to(moves, batch.size).copy(), where=where)
    batch.internal.slots["position"]["turn"]["gone"] = 0  # the top does not run


def messages_from(speaker: BatchAgent, age: int, cards: Array, candidates: Array | None, seed: int) -> Array:
    """The message for each card, as it stands when the speaker first waits."""
    batch, going = _deal(speaker, _SPEAKER, age, cards, candidates, seed), np.ones(len(cards), np.bool_)
    batch.internal.show(going)
    for _ in range(SPEAKER_STEPS):
        moves = speaker.act_batch(batch, going)
        if not (going := going & (moves != actions.WAIT)).any():
            break
        _play(batch, moves, going)
        _play(batch, actions.WAIT, going)
    messages = batch.internal.slots["position"]["message"].copy()
    messages["pen"] = messages["points"] = 0
    return messages


def guesses_of(
    guesser: BatchAgent, age: int, cards: Array, messages: Array, candidates: Array | None, seed: int
) -> Array:
    """The card that the guesser names for each message, or -1 if it only waits."""
    batch, going = _deal(guesser, _GUESSER, age, cards, candidates, seed), np.ones(len(cards), np.bool_)
    position, guesses = Named(batch.internal.slots["position"]), np.full(len(cards), -1)
    position.message, position.turn.idle = messages, 1
    for _ in range(GUESSER_STEPS):
        position.turn.gone = position.turn.idle
        batch.internal.play(np.full(len(cards), actions.WAIT), going & (batch.internal.slots["player"] == _SPEAKER))
        batch.internal.show(going)
        places = guesser.act_batch(batch, going) - actions.GUESS
        named = np.flatnonzero(going & (places >= 0))
        has_lineup = guesser.game.options["lineup"] is not None
        guesses[named] = position.lineups[named, _GUESSER, places[named]] if has_lineup else places[named]
        if not (going := going & (places < 0)).any():
            break
        _play(batch, actions.WAIT, going)
    return guesses
