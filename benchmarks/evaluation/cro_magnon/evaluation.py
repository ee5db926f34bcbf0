"""Scores entrants, the baseline and the controls with the panel, and entrants with each other."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats
from scipy.spatial.distance import pdist
from scipy.special import comb

import paleogym.agents
from paleogym.agents.cro_magnon.sketches import sketch_messages
from paleogym.agents.cro_magnon.v1.network import meanings_of
from paleogym.agents.loading import is_built_in
from paleogym.agents.networks.checkpoints import FILE_NAME, read_checkpoint
from paleogym.benchmarks.evaluation.cro_magnon import panel
from paleogym.benchmarks.evaluation.cro_magnon.lineups import TEST, lineups_of
from paleogym.benchmarks.evaluation.cro_magnon.lookup import Lookup
from paleogym.benchmarks.evaluation.cro_magnon.results import Accuracy, Evaluation, Row
from paleogym.benchmarks.evaluation.cro_magnon.trials import Examinee
from paleogym.benchmarks.evaluation.header import header_fields
from paleogym.core.agent import BatchAgent
from paleogym.core.game import Game
from paleogym.cro_magnon.display.views import marks_of
from paleogym.cro_magnon.rules.deck import AGES
from paleogym.cro_magnon.v1.deck import CARDS, load_rows, load_words
from paleogym.jit.structs import Array, Named

BENCHMARK = {"name": "strangers", "version": 2}
CANDIDATES = 32
RESAMPLES = 2000
ALWAYS = ("heuristic", "heuristic:code", "random")  # and the lookup


def chance_of_first(own: Array, scores: Array, candidates: int) -> Array:
    """For each trial, the chance that its word scores highest in a random line-up of so many. A tie is shared.

    `scores` is (trial, word) for all the words from which the line-up is drawn, the trial's own included.
    """
    tied = (scores == own[:, None]).sum(axis=1, keepdims=True) - 1
    lower = (scores < own[:, None]).sum(axis=1, keepdims=True)
    ties = np.arange(candidates)
    ways = comb(tied, ties) * comb(lower, candidates - 1 - ties)
    return (ways / (1 + ties)).sum(axis=1) / comb(scores.shape[1] - 1, candidates - 1)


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
class _Test:
    """One age's words, which are the same for every agent. Messages and results are (line-up, place)."""

    age: int
    lineups: Array
    seed: int

    def accuracy(self, *right: Array) -> Accuracy:
        groups = np.array([row["group"] for row in load_rows(self.age)])
        return accuracy(np.mean(right, axis=0).ravel(), groups[self.lineups.ravel()], self.seed)

    def guessed(self, guesser: Examinee, messages: Array) -> Array:
        return guesser.guess(self.age, self.lineups, messages[None])[0]

    def heard(self, scores: Array, among: Array, candidates: int) -> Array:
        """From a listener's scores for (message, card), with line-ups drawn from the cards `among`."""
        cards = self.lineups.reshape(-1, 1)
        own = np.take_along_axis(scores, cards, axis=1)[:, 0]
        return chance_of_first(own, np.take_along_axis(scores, np.atleast_2d(among), axis=1), candidates)

    def guessed_of_panel(self, guesser: Examinee) -> dict[str, Array]:
        """For each of the panel's speakers."""
        frozen = panel.speak(self.age)
        messages = np.array([each[self.lineups] for each in frozen.values()])
        return dict(zip(frozen, guesser.guess(self.age, self.lineups, messages), strict=True))

    def row(self, agent: Examinee, guessed: dict[str, Array], messages: Array) -> Row:
        size = self.lineups.shape[1]
        scores = panel.listen(messages.ravel(), self.age)
        # A speaker that is shown no line-up is scored on every one, so it cannot aim at the guessers' few.
        among = self.lineups.repeat(size, axis=0) if agent.game.options["lineup"] else TEST
        heard = {name: self.heard(each, among, size) for name, each in scores.items()}
        return Row(
            agent=agent.name,
            age=AGES[self.age],
            words=self.lineups.size,
            speaker=self.accuracy(*heard.values()),
            guesser=self.accuracy(*guessed.values()),
            listeners={name: self.accuracy(right) for name, right in heard.items()},
            speakers={name: self.accuracy(right) for name, right in guessed.items()},
            speaker_all_words=self.accuracy(*(self.heard(each, np.arange(CARDS), CARDS) for each in scores.values())),
            self_play=self.accuracy(self.guessed(agent, messages)),
            topographic_similarity=topographic_similarity(messages.ravel(), self.lineups.ravel(), self.age),
            length=float(messages["count"].mean()),
        )

    def exported(self, agent: Examinee, messages: Array) -> list[dict[str, Any]]:
        words = load_words()[self.age]
        return [
            {"agent": agent.name, "age": AGES[self.age], "word": words[card]} | marks_of(Named(message), self.age)
            for card, message in zip(self.lineups.flat, messages.ravel(), strict=True)
        ]


def _table_for(game: Game) -> Game:
    """The game, with every word of the age there to be named."""
    if game.version == 0:
        raise ValueError("cro_magnon v0 has no benchmark, since its cards show what to send: use v1, the default")
    if game.options["teams"]:
        raise ValueError("the benchmark has one speaker and one guesser, so it cannot use teams=True")
    if game.options["split"] not in ("test", "all"):
        raise ValueError(f"the benchmark is on test words, so it cannot use split={game.options['split']!r}")
    if game.options["powa"] != "off":
        raise ValueError('the benchmark has no Powas, so it needs powa="off"')
    if game.options["split"] == "all":
        return game
    return Game(type(game.internal.rules), game.num_players, game.reward, game.options | {"split": "all"})


def _check_words_are_new(entrant: Any, game: Game) -> None:
    """A checkpoint names the split that it was trained on. `talk` leaves out the test words of any split."""
    name = entrant.name if isinstance(entrant, BatchAgent) else entrant
    if not isinstance(name, str | os.PathLike) or (isinstance(name, str) and is_built_in(name, game)):
        return
    path = Path(os.path.expanduser(name))
    if os.path.isdir(path):
        path /= FILE_NAME
    if path.suffix != Path(FILE_NAME).suffix or not os.path.isfile(path):
        return
    header = read_checkpoint(path, game).header
    split = header["options"].get("split", "all")
    if header["network"] != "talk" and split in ("all", "test"):
        raise ValueError(
            f"{name} was trained with split={split!r}, so the benchmark's test words are not new to it: "
            'train it with split="train", the default'
        )


def evaluate(
    game: Game, entrants: Sequence[Any], trials: int, seed: int, progress: Callable[[float], None]
) -> Evaluation:
    """`trials` is the most words to take from an age, rounded up to whole line-ups."""
    game = _table_for(game)
    size = game.options["lineup"] or CANDIDATES
    ages = game.options["ages"]
    tests = [_Test(age, lineups_of(age, size)[: ceil(trials / size)], seed) for age in map(AGES.index, ages)]
    for entrant in entrants:
        _check_words_are_new(entrant, game)
    loaded = [Examinee(paleogym.agents.load(entrant, game, seed), seed) for entrant in entrants]
    controls = [
        *(paleogym.agents.load(name, game, seed) for name in ALWAYS if name not in entrants),
        Lookup(game, seed),
    ]
    everyone = [*loaded, *(Examinee(control, seed) for control in controls)]
    rows: list[Row] = []
    exported = []
    cross_play: dict[str, list[list[float]]] = {age: [] for age in ages}
    steps = 2 * len(everyone) * len(tests)
    guessed = {}
    # All guess before any speaks, since a speaker's card has a picture that no guesser is meant to have.
    for agent, test in product(everyone, tests):
        guessed[agent, test.age] = test.guessed_of_panel(agent)
        progress(len(guessed) / steps)
    for agent in everyone:
        for test in tests:
            messages = agent.speak(test.age, test.lineups)
            row = test.row(agent, guessed[agent, test.age], messages)
            rows.append(row)
            if agent in loaded:
                exported += test.exported(agent, messages)
                cross_play[row.age].append(
                    [row.self_play.mean if each is agent else test.guessed(each, messages).mean() for each in loaded]
                )
            progress((len(guessed) + len(rows)) / steps)
    usual = Game(type(game.internal.rules), None, game.reward, {"ages": ages})
    helped = any(agent.usage["fallbacks"] for agent in loaded)
    standard = game == usual and seed == 0 and trials >= len(TEST) and not helped
    return Evaluation(
        **header_fields(BENCHMARK, game, seed, standard),
        trials=min(trials, len(TEST)),
        candidates=size,
        chance=1 / size,
        agents=[agent.name for agent in loaded],
        usage=[dict(agent.usage) or None for agent in loaded],
        rows=rows,
        cross_play={age: np.array(shares).tolist() for age, shares in cross_play.items()},
        messages=exported,
    )
