"""`--as-seeds`."""

import json
from collections import Counter

import numpy as np
import pytest
from scipy.special import expit, ndtr

import paleogym
from paleogym.app.cli import main
from paleogym.benchmarks import evaluate
from paleogym.benchmarks.evaluation import pools, standard
from paleogym.benchmarks.evaluation.deals import Played
from paleogym.benchmarks.evaluation.learners import learner_difference, learner_of, learner_score
from paleogym.benchmarks.intervals import sum_over_runs

STONE_AGE = paleogym.load("stone_age")
OPPONENTS = np.array([2.0, 0.0, -2.0])[:, None, None]  # as log odds of winning
# How a learner's runs differ in strength, and how much luck of a deal they share.
CASES = {
    "alike": (lambda generator, runs: np.zeros(runs), 0),
    "alike on lucky deals": (lambda generator, runs: np.zeros(runs), 2),
    "normal": (lambda generator, runs: generator.normal(0, 0.4, runs), 1),
    "skewed": (lambda generator, runs: generator.gumbel(0, 0.3, runs), 1),
}


def study(generator, strengths, luck, deals=40):
    """Shares of wins by run, opponent and deal."""
    odds = strengths[:, None, None, None] + OPPONENTS + generator.normal(0, luck, (3, deals, 1))
    return (generator.random((len(strengths), 3, deals, 4)) < expit(odds)).mean(axis=3)


def coverage(draw, luck, studies):
    generator = np.random.default_rng(0)
    truth = expit(draw(generator, 10**6) + OPPONENTS + generator.normal(0, luck, 10**6)).mean()
    found = [sum_over_runs([study(generator, draw(generator, 5), luck)], 1 / 4) for _ in range(studies)]
    return np.mean([abs(mean - truth) <= reach for mean, reach in found])


@pytest.mark.parametrize("case", CASES)
def test_the_interval_over_five_seeds_covers_the_truth(case):
    covered = coverage(*CASES[case], 2000)
    print(case, covered)
    assert 0.92 < covered < 0.99


def test_a_collapse_that_no_seed_shows_is_missed_as_the_manual_says():
    covered = coverage(lambda generator, runs: -3.0 * (generator.random(runs) < 0.2), 1, 2000)
    print("collapsing", covered)
    assert covered == pytest.approx(0.67, abs=0.03)


def learner(name, wins):
    played = [[Played("", 4, row[None], 10 * row[None], Counter()) for row in run] for run in wins]
    return learner_of([f"{name}{seed}" for seed in range(len(wins))], played)


def test_a_difference_and_the_probability_of_a_better_run_are_covered():
    generator, covered = np.random.default_rng(0), []
    odds = generator.normal(0, np.hypot(0.4, 1), 10**6) + OPPONENTS
    gap, chance = (expit(odds + 0.4) - expit(odds)).mean(), ndtr(0.4 / np.hypot(0.4, 0.4))
    for _ in range(500):
        wins = study(generator, generator.normal([0.4] * 5 + [0] * 3, 0.4), 1)
        found = learner_difference(learner("a", wins[:5]), learner("b", wins[5:]))
        covered.append(
            [
                found.low <= gap <= found.high,
                found.margin_low <= 10 * gap <= found.margin_high,
                found.probability_low <= chance <= found.probability_high,
            ]
        )
    assert np.mean(covered, axis=0).min() > 0.93


def test_runs_that_win_nothing_still_have_an_interval_and_tie():
    lost = learner("runs/a-1", np.zeros((3, 2, 5)))
    found = learner_score(lost)
    assert (found.name, found.low) == ("runs/a-* (3 seeds)", 0)
    assert found.high > 0
    assert learner_difference(lost, lost).probability == 0.5


def test_the_command_gives_each_learner_one_result(capfd, monkeypatch):
    monkeypatch.setattr(standard, "pool_of", lambda game: pools.pool_of(game)._replace(opponents=("heuristic",)))
    strong, weak = ["heuristic", "heuristic:builder", "heuristic:farmer"], ["random", "heuristic:starver"]
    with pytest.raises(SystemExit, match="0"):
        main(["evaluate", "stone_age", *strong, "vs", *weak, "--as-seeds", "--games", "40", "--json"])
    result = evaluate(STONE_AGE, [strong, weak], games=40, as_seeds=True)
    assert json.loads(capfd.readouterr().out) == result.to_dict()
    apart = evaluate(STONE_AGE, strong + weak, games=40).agents
    first, second = result.agents
    assert first.runs + second.runs == apart
    assert evaluate(STONE_AGE, strong, games=40, as_seeds=True).agents == [first]
    assert first.low < first.win_rate == pytest.approx(np.mean([run.win_rate for run in first.runs]))
    assert first.margin_low < first.margin == pytest.approx(np.mean([run.margin for run in first.runs]))
    (gap,) = result.differences
    beats = [(one.win_rate >= two.win_rate) + (one.win_rate > two.win_rate) for one in apart[:3] for two in apart[3:]]
    assert gap.probability == pytest.approx(np.mean(beats) / 2)
    assert (first.name, second.name) == ("heuristic* (3 seeds)", "random and others (2 seeds)")
    assert f"{first.name} beats a run of {second.name} with probability {gap.probability:.0%}" in str(result)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"agents": ["random"]}, "runs must be a list of 2"),
        ({"agents": [["random", "easy"], "hard"]}, "runs must be a list of 2"),
        ({"agents": ["runs/a", "./runs/a/"]}, "given twice"),
        ({"exploit": paleogym.training.Exploiter(1000)}, "cannot go with as_seeds"),
        ({"game": paleogym.load("cro_magnon")}, "does not take as_seeds"),
    ],
)
def test_bad_input_is_refused(change, message):
    with pytest.raises(ValueError, match=message):
        evaluate(**{"game": STONE_AGE, "agents": ["random", "easy"], "as_seeds": True} | change)
