"""Scores entrants, the baseline and the controls with the panel, and entrants with each other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats
from scipy.spatial.distance import pdist

from paleogym import agents
from paleogym.agents.cro_magnon.sketches import sketch_messages
from paleogym.agents.cro_magnon.v1.network import meanings_of
from paleogym.benchmarks.evaluation.cro_magnon import panel
from paleogym.benchmarks.evaluation.cro_magnon.lookup import Lookup
from paleogym.benchmarks.evaluation.cro_magnon.results import Accuracy, Evaluation, Row
from paleogym.benchmarks.evaluation.cro_magnon.trials import guesses_of, messages_from
from paleogym.core.agent import BatchAgent
from paleogym.core.game import Game
from paleogym.cro_magnon.display.views import marks_of
from paleogym.cro_magnon.rules.deck import AGES
from paleogym.cro_magnon.v1.deck import SPLITS, load_rows, load_words
from paleogym.jit.structs import Array, Named
from paleogym.util import checks

BENCHMARK = {"name": "strangers", "version": 1}
CANDIDATES, MAX_TRIALS, RESAMPLES = 32, 10_000, 2000
ALWAYS = ("heuristic", "heuristic:code", "random")  # and the lookup
TEST = np.array(SPLITS["test"])


def hits(scores: Array, cards: Array, candidates: Array | None) -> Array:
    """For each trial, whether its card has the highest score of its candidates. A tie is shared."""
    own = scores[np.arange(len(cards)), cards][:, None]
    rivals = scores if candidates is None else np.take_along_axis(scores, candidates, axis=1)
    return ~(rivals > own).any(axis=1) / (rivals == own).sum(axis=1)


def accuracy(right: Array, groups: Array, seed: int) -> Accuracy:
    """The interval resamples whole groups of near-synonyms, each with all of its trials."""
    _, group = np.unique(groups, return_inverse=True)
    sums, sizes = np.bincount(group, right), np.bincount(group)
    drawn = np.random.default_rng(seed).integers(len(sums), size=(RESAMPLES, len(sums)))
    low, high = np.quantile(sums[drawn].sum(axis=1) / sizes[drawn].sum(axis=1), [0.025, 0.975])
    return Accuracy(float(np.mean(right)), float(low), float(high))


def topographic_similarity(messages: Array, cards: Array, age: int) -> float | None:
    spoken = messages["count"] > 0
    vectors = meanings_of(age)[cards[spoken]], sketch_messages(messages[spoken], age)
    meant, said = (pdist(each, "cosine").round(6) for each in vectors)
    return float(stats.spearmanr(meant, said).statistic) if len(set(said)) > 1 else None


@dataclass
class _Trials:
    """The same cards and candidates for every agent: each test word in turn, among other test words."""

    age: int
    cards: Array
    candidates: Array
    seed: int

    @classmethod
    def deal(cls, age: int, rounds: int, count: int, seed: int) -> "_Trials":
        random, cards = np.random.default_rng([seed, age]), np.tile(TEST, rounds)
        lots = np.where(cards[:, None] == TEST, -1, random.random((len(cards), len(TEST))))
        return cls(age, cards, random.permuted(TEST[lots.argsort(axis=1)[:, :count]], axis=1), seed)

    def accuracy(self, *right: Array) -> Accuracy:
        groups = np.array([row["group"] for row in load_rows(self.age)])
        return accuracy(np.mean(right, axis=0), groups[self.cards], self.seed)

    def messages(self, speaker: BatchAgent) -> Array:
        shown = self.candidates if speaker.game.options["lineup"] else None
        return messages_from(speaker, self.age, self.cards, shown, self.seed)

    def right(self, guesser: BatchAgent, messages: Array, all_words: bool = False) -> Array:
        candidates = None if all_words else self.candidates
        return guesses_of(guesser, self.age, self.cards, messages, candidates, self.seed) == self.cards

    def row(self, agent: BatchAgent, messages: Array) -> Row:
        scores, first = panel.listen(messages, self.age), slice(len(TEST))
        heard = {name: hits(each, self.cards, self.candidates) for name, each in scores.items()}
        frozen = {name: each[self.cards] for name, each in panel.speak(self.age).items()}
        guessed = {name: self.right(agent, each) for name, each in frozen.items()}
        any_word = agent.game.options["lineup"] is None
        return Row(
            agent.name,
            AGES[self.age],
            self.accuracy(*heard.values()),
            self.accuracy(*guessed.values()),
            {name: self.accuracy(right) for name, right in heard.items()},
            {name: self.accuracy(right) for name, right in guessed.items()},
            self.accuracy(*(hits(each, self.cards, None) for each in scores.values())),
            self.accuracy(*(self.right(agent, each, True) for each in frozen.values())) if any_word else None,
            self.accuracy(self.right(agent, messages)),
            topographic_similarity(messages[first], self.cards[first], self.age),
            float(messages["count"].mean()),
        )


def _table_for(game: Game) -> Game:
    """The game, with every word of the age there to be named."""
    if game.options["split"] not in ("test", "all"):
        raise ValueError(f"the benchmark is on test words, so it cannot use split={game.options['split']!r}")
    if game.options["powa"] != "off":
        raise ValueError('the benchmark has no Powas, so it needs powa="off"')
    if game.options["split"] == "all":
        return game
    return Game(type(game.internal.rules), game.num_players, game.reward, game.options | {"split": "all"})


def evaluate(
    game: Game, entrants: Sequence[Any], trials: int, seed: int, progress: Callable[[float], None]
) -> Evaluation:
    """Each test word gets the same number of trials, so `trials` is rounded up."""
    game, rounds = _table_for(game), -(-checks.integer(trials, "trials", 1, MAX_TRIALS) // len(TEST))
    loaded = [agents.load(entrant, game, seed) for entrant in entrants]
    names, count = [agent.name for agent in loaded], game.options["lineup"] or CANDIDATES
    everyone = [*loaded, *(agents.load(name, game, seed) for name in ALWAYS if name not in names), Lookup(game, seed)]
    by_age = [_Trials.deal(AGES.index(age), rounds, count, seed) for age in game.options["ages"]]
    rows, exported = [], []
    cross_play: dict[str, list[list[float]]] = {age: [] for age in game.options["ages"]}
    for index, agent in enumerate(everyone):
        for each in by_age:
            messages, age, words = each.messages(agent), AGES[each.age], load_words()[each.age]
            rows.append(each.row(agent, messages))
            if index < len(loaded):
                cross_play[age].append([float(each.right(guesser, messages).mean()) for guesser in loaded])
                exported += [
                    {"agent": agent.name, "age": age, "word": words[card]} | marks_of(Named(messages[row]), each.age)
                    for row, card in enumerate(TEST)
                ]
            progress(len(rows) / (len(everyone) * len(by_age)))
    return Evaluation(BENCHMARK, game.options, rounds * len(TEST), count, 1 / count, names, rows, cross_play, exported)
