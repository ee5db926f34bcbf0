"""Trials of Cro-Magnon: how often a guesser's first guess is right, and how many words a table solves in a turn."""

from typing import NamedTuple

import numpy as np

from paleogym.core.agent import BatchAgent
from paleogym.core.batch import Batch
from paleogym.core.chance import branches
from paleogym.core.game import Game
from paleogym.cro_magnon.rules import actions
from paleogym.cro_magnon.rules.layout import MESSAGE, TALKING
from paleogym.jit.structs import Array

_SPEAKER, _GUESSER = range(2)  # their seats in a single turn


class Trials(NamedTuple):
    cards: Array
    guesses: Array  # the card first named, or -1
    messages: Array  # as they stood then

    @property
    def right(self) -> Array:
        return self.cards == self.guesses


def _start(game: Game, size: int, seed: int, speaker: BatchAgent, guesser: BatchAgent) -> Batch:
    rows = np.arange(size)
    speaker.begin(rows, np.full(size, 1 << _SPEAKER), branches(seed, rows))
    guesser.begin(rows, np.full(size, (1 << game.num_players) - 2), branches(seed, ~rows))
    return game.batch(size, seed, autoreset=False)


def _speak(batch: Batch, speaker: BatchAgent, where: Array, swapped: bool) -> Array:
    """With `swapped`, the speaker is shown the first other word of its line-up in place of its own."""
    if not swapped:
        return speaker.act_batch(batch, where)
    position = batch.internal.slots["position"]
    words, (first, second) = position["word"].copy(), position["lineups"][:, _SPEAKER, :2].T
    position["word"] = np.where(where & (words >= 0), np.where(first == words, second, first), words)
    batch.internal.show(where)
    moves = speaker.act_batch(batch, where)
    position["word"] = words
    return moves


def first_guesses(
    game: Game, speaker: BatchAgent, guesser: BatchAgent, size: int, seed: int, swapped: bool = False
) -> Trials:
    """The first card of so many single turns. One seat guesses, and the others wait."""
    batch, going = _start(game, size, seed, speaker, guesser), np.ones(size, np.bool_)
    position, player = batch.internal.slots["position"], batch.internal.slots["player"]
    cards, guesses = np.full((2, size), -1)
    messages = np.zeros(size, MESSAGE)
    while (going := going & (position["previous"] < 0)).any():
        talking, listens = going & (position["phase"] == TALKING), going & (player == _GUESSER)
        cards[talking], messages[talking] = position["word"][talking], position["message"][talking]
        moves = _speak(batch, speaker, going & (player == _SPEAKER), swapped)
        moves[listens] = guesser.act_batch(batch, listens)[listens]
        named = moves >= actions.GUESS
        guesses[named] = position["lineups"][named, _GUESSER, moves[named] - actions.GUESS]
        going &= ~named
        batch.step(moves, where=going)
    return Trials(cards, guesses, messages)


def words_solved(
    game: Game, speaker: BatchAgent, guesser: BatchAgent, size: int, seed: int, swapped: bool = False
) -> Array:
    """In each of so many single turns, with `guesser` in every other seat."""
    batch = _start(game, size, seed, speaker, guesser)
    player, guessers = batch.internal.slots["player"], np.full(size, (1 << game.num_players) - 2)
    while (player >= 0).any():
        guesser.take_turns(batch, guessers)
        speaks = player == _SPEAKER
        batch.internal.show(speaks)
        batch.internal.play(_speak(batch, speaker, speaks, swapped), speaks)
    return batch.internal.slots["position"]["solved"].astype(np.int64)
