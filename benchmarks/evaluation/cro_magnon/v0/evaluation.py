"""The evaluation of Cro-Magnon's players: with strangers, with themselves, and with their messages swapped."""

import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from rich.table import Table
from scipy import stats
from scipy.spatial.distance import pdist

from paleogym import agents
from paleogym.agents.cro_magnon.sketches import sketch_parts, sketch_words
from paleogym.benchmarks.evaluation.cro_magnon.files import write_lines, write_sheet
from paleogym.benchmarks.evaluation.cro_magnon.v0.first_guesses import Trials, first_guesses, words_solved
from paleogym.benchmarks.intervals import win_interval
from paleogym.core.game import Game
from paleogym.cro_magnon import CroMagnon
from paleogym.cro_magnon.display.views import marks_of
from paleogym.cro_magnon.rules.deck import AGES, SPLITS, load_deck
from paleogym.jit.structs import Named
from paleogym.util.checks import printable

PARTNER = "heuristic"
CONTROLS = ("heuristic:blind", "heuristic:index")
_RATES = ("speaker", "guesser", "together", "on_training_words", "swapped")
SAMPLES = 6  # messages kept of each agent in each age


class Rate(NamedTuple):
    """The share of first guesses that are right, with its 95% interval."""

    mean: float
    low: float
    high: float


@dataclass
class Row:
    agent: str
    age: str
    speaker: Rate  # to the scripted guesser
    guesser: Rate  # of the scripted speaker
    together: Rate
    on_training_words: Rate  # together
    swapped: Rate  # together, with the message of another card
    words_a_turn: float  # in every seat
    topographic_similarity: float | None  # None if all its messages are equally far apart
    samples: list[dict[str, Any]]


@dataclass
class Evaluation:
    options: dict[str, Any]
    trials: int
    chance: float
    rows: list[Row]
    agents: list[str]
    cross_play: list[list[float]]  # [speaker][guesser] of `agents`, over all the ages

    def to_dict(self) -> dict[str, Any]:
        rows = [asdict(row) | {key: getattr(row, key)._asdict() for key in _RATES} for row in self.rows]
        return asdict(self) | {"rows": rows}

    def tables(self) -> list[str | Table]:
        parts: list[str | Table] = [
            f"Right first guesses in {self.trials:,} cards, with split={self.options['split']} and "
            f"view={self.options['view']}. Chance is {self.chance:.1%}.\n"
            "The headline is `speaker` and `guesser`, where the partner is `heuristic`."
        ]
        for agent in dict.fromkeys(row.agent for row in self.rows):
            table = Table("age", title=f"\n{printable(agent)}", title_justify="left", box=None, pad_edge=False)
            for heading in ("speaker", "guesser", "together", "training", "swapped", "words/turn", "topsim"):
                table.add_column(heading, justify="right")
            for row in (row for row in self.rows if row.agent == agent):
                similarity = "none" if row.topographic_similarity is None else f"{row.topographic_similarity:.2f}"
                rates = (f"{getattr(row, key).mean:.1%}" for key in _RATES)
                table.add_row(row.age, *rates, f"{row.words_a_turn:.2f}", similarity)
            parts.append(table)
        if len(self.agents) > 1:
            numbers = [str(number) for number in range(1, len(self.agents) + 1)]
            table = Table("speaker", *numbers, title="\nCross-play, by guesser", title_justify="left", box=None)
            for number, agent, shares in zip(numbers, self.agents, self.cross_play, strict=True):
                table.add_row(f"{number} {printable(agent)}", *(f"{share:.1%}" for share in shares))
            parts.append(table)
        return parts

    def _messages(self) -> list[dict[str, Any]]:
        rows = (row for row in self.rows if row.agent in self.agents)
        return [{"agent": row.agent, "age": row.age} | sample for row in rows for sample in row.samples]

    def draw(self, path: str | os.PathLike[str]) -> None:
        """Write the sample messages as SVG."""
        messages = self._messages()
        write_sheet(path, [each | {"caption": f"{each['word']} → {each['guess'] or 'no guess'}"} for each in messages])

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write the sample messages as lines of JSON."""
        write_lines(path, self._messages())


def _rate(trials: Trials) -> Rate:
    return Rate(float(trials.right.mean()), *win_interval(trials.right.astype(float), np.ones(len(trials.right))))


def topographic_similarity(trials: Trials, age: int) -> float | None:
    """The rank correlation of the distances between words with those between their first messages."""
    spoken = trials.messages["count"] > 0
    cards, first = np.unique(trials.cards[spoken], return_index=True)
    messages = sketch_parts(trials.messages[spoken][first], age).sum(axis=1)
    meant, said = (pdist(each, "cosine").round(6) for each in (sketch_words()[age, 0, cards], messages))
    return float(stats.spearmanr(meant, said).statistic) if len(set(said)) > 1 and len(set(meant)) > 1 else None


def _samples(trials: Trials, age: int) -> list[dict[str, Any]]:
    words, first = load_deck()[age].words, np.sort(np.unique(trials.cards, return_index=True)[1])[:SAMPLES]
    return [
        {"word": words[trials.cards[row]], "guess": words[guess] if (guess := trials.guesses[row]) >= 0 else None}
        | marks_of(Named(trials.messages[row]), age)
        for row in first
    ]


def _row(entrant: Any, game: Game, trials: int, seed: int) -> Row:
    def pair(table: Game, speaker: Any, guesser: Any) -> tuple[Any, ...]:
        return table, agents.load(speaker, table, seed), agents.load(guesser, table, seed), trials, seed

    age, lineup = game.options["ages"][0], min(game.options["lineup"], len(SPLITS["train"]))
    training = Game(CroMagnon, game.num_players, "win", game.options | {"split": "train", "lineup": lineup})
    spoken, own = first_guesses(*pair(game, entrant, PARTNER)), pair(game, entrant, entrant)
    return Row(
        own[1].name,
        age,
        _rate(spoken),
        _rate(first_guesses(*pair(game, PARTNER, entrant))),
        _rate(first_guesses(*own)),
        _rate(first_guesses(*pair(training, entrant, entrant))),
        _rate(first_guesses(*own, swapped=True)),  # type: ignore[misc]
        float(words_solved(*own).mean()),
        topographic_similarity(spoken, AGES.index(age)),
        _samples(spoken, AGES.index(age)),
    )


def evaluate(
    table: Game, entrants: Sequence[Any], trials: int, seed: int, progress: Callable[[float], None]
) -> Evaluation:
    """Rate each entrant and the controls, on the words of the game's split."""
    players = table.num_players
    whole = Game(CroMagnon, players, "win", table.options | {"single_turn": True})
    names = [agents.load(entrant, whole, seed).name for entrant in entrants]
    games = [Game(CroMagnon, players, "win", whole.options | {"ages": age}) for age in whole.options["ages"]]
    cases = list(product([*entrants, *(name for name in CONTROLS if name not in names)], games))
    rows = []
    for entrant, game in cases:
        rows.append(_row(entrant, game, trials, seed))
        progress(len(rows) / len(cases))
    right = np.zeros((len(entrants), len(entrants)))
    for (row, speaker), (column, guesser), game in product(enumerate(entrants), enumerate(entrants), games):
        pair = agents.load(speaker, game, seed), agents.load(guesser, game, seed)
        right[row, column] += first_guesses(game, *pair, trials, seed).right.mean() / len(games)
    return Evaluation(whole.options, trials, 1 / whole.options["lineup"], rows, names, right.tolist())
