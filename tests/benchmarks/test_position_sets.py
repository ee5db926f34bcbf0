import json
import lzma
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nim import STONES, Nim

import paleogym
from paleogym.agents import PromptedAgent
from paleogym.app.cli import main
from paleogym.benchmarks import AgentError, evaluate, make_positions, positions
from paleogym.benchmarks.evaluation.position_sets import finding
from paleogym.benchmarks.evaluation.position_sets.labels import label_from, moves_differ
from paleogym.core.game import Game

pytestmark = pytest.mark.xdist_group("afterstates")
STONE_AGE = paleogym.load("stone_age")
SMALL = {"test": 24, "train": 4, "playouts": 4, "train_playouts": 2, "horizon": 2}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    path = tmp_path_factory.mktemp("set") / "positions.jsonl.xz"
    make_positions(STONE_AGE, path, workers=1, **SMALL)
    return path


def lines_of(path):
    return [json.loads(line) for line in lzma.decompress(path.read_bytes()).splitlines()]


def write(path, lines):
    path.write_bytes(lzma.compress("".join(json.dumps(line) + "\n" for line in lines).encode(), preset=0))
    return path


def run(line, capfd):
    with pytest.raises(SystemExit) as stop:
        main(line.split())
    return stop.value.code, capfd.readouterr()


class FirstLegal:
    def act(self, state):
        return state.legal_actions()[0]


def first_listed(prompt):
    return re.search(r"Legal actions:\n- ([^:\n]*)", prompt)[1]


def test_noise_does_not_flatter_the_best_move():
    noise = np.random.default_rng(0).normal(0.5, 0.1, (2000, 3, 10, 4))  # ten equal moves
    labels = [label_from(*parts) for parts in noise]
    assert np.mean([max(label.worths) - label.worths[0] for label in labels]) > 0.05
    assert abs(np.mean([label.best - label.worths[0] for label in labels])) < 0.003


def test_a_move_that_is_clearly_best_throws_nothing_away():
    parts = np.random.default_rng(0).normal(0, 0.02, (3, 3, 8)) + np.array([[0.2], [0.6], [0.3]])
    label = label_from(*parts)
    assert label.best == label.worths[1] == pytest.approx(0.6, abs=0.02)


def test_moves_differ_by_their_means_and_not_by_the_luck_that_they_share():
    generator = np.random.default_rng(0)
    wins = generator.normal(0, 0.3, 400) + generator.normal(0, 0.05, (5, 400))
    assert not moves_differ(wins)
    assert moves_differ(wins + np.array([[0.04], [0], [0], [0], [0]]))


def test_the_rate_is_the_mean_loss_against_the_best_move_for_every_kind_of_agent(small, tmp_path):
    tasks = positions(STONE_AGE, "test", small)
    losses = np.array([task.best - task.worths[task.state.legal_actions()[0]] for task in tasks])
    prompts = []
    model = PromptedAgent(lambda prompt: prompts.append(prompt) or first_listed(prompt), concurrency=3)
    network = paleogym.agents.from_policy(lambda _, masks: np.zeros(masks.shape) - np.arange(masks.shape[1]))
    result = evaluate(STONE_AGE, [FirstLegal, model, network], positions=small, workers=1)
    assert sorted(prompts) == sorted(task.prompt for task in tasks)
    assert result.agents[1].usage == {"calls": 24, "illegal_replies": 0, "fallbacks": 0}
    for agent in result.agents:
        assert agent.low < agent.error_rate == pytest.approx(losses.mean())
        assert {kind.name: kind.error_rate for kind in agent.kinds} == pytest.approx(
            {task.kind: losses[[each.kind == task.kind for each in tasks]].mean() for task in tasks}
        )
    assert [pair.difference for pair in result.differences] == [0, 0, 0]
    assert len(result.agents[0].kinds) > 2


def test_the_command_tells_random_from_the_champion_that_labelled_the_set(small, capfd):
    code, printed = run(f"evaluate stone_age random champion-v1 --position-set {small} --json --workers 2", capfd)
    result = evaluate(STONE_AGE, ["random", "champion-v1"], positions=small, workers=1)
    assert (code, json.loads(printed.out)) == (0, result.to_dict())
    assert result.differences[0].low > 0
    assert not result.standard
    assert re.search(r"champion-v1 plays on in every seat, for 2 moves", str(result))


def test_a_learners_runs_get_one_rate(small):
    result = evaluate(STONE_AGE, [["random", "heuristic"], ["easy", "hard"]], as_seeds=True, positions=small, workers=1)
    first = result.agents[0]
    assert first.error_rate == pytest.approx(np.mean([each.error_rate for each in first.runs]))
    assert first.high - first.low > max(each.high - each.low for each in first.runs)
    assert result.differences[0].difference == pytest.approx(first.error_rate - result.agents[1].error_rate)
    wins = [one.error_rate < other.error_rate for one in first.runs for other in result.agents[1].runs]
    assert result.differences[0].probability == np.mean(wins) < 0.5
    assert f"with probability {np.mean(wins):.0%}" in str(result)


def test_a_bot_that_hangs_is_stopped_and_named(small, tmp_path):
    (tmp_path / "bot.py").write_text("import time\nclass Slow:\n    def act(self, state):\n        time.sleep(60)\n")
    with pytest.raises(AgentError, match="overran") as failure:
        evaluate(STONE_AGE, [f"{tmp_path}/bot.py:Slow"], positions=small, move_timeout=0.2, workers=1)
    assert STONE_AGE.from_dict(failure.value.position).player >= 0


def test_a_task_rewards_a_reply_with_its_moves_worth(small):
    tasks = positions(STONE_AGE, file=small)
    assert len(tasks) == 4
    for task in tasks:
        task.state.step(task.state.legal_actions()[0])  # which is a copy
        for action, worth in task.worths.items():
            name = STONE_AGE.action_name(action)
            assert f"\n- {name}" in task.prompt
            assert task.reward(f"<think>Hm.</think> I choose: **{name}**") == worth
        assert task.reward("I resign") == 0 < max(task.worths.values())


def test_an_interrupted_command_goes_on_and_gives_the_same_set(small, tmp_path, monkeypatch, capfd):
    path = tmp_path / "set.xz"
    find = finding.Finder.__call__
    found = []

    def failing(finder, place):
        if place == ("test", 20) and not path.with_suffix(".again").exists():
            raise OSError("the power failed")
        found.append(place)
        return find(finder, place)

    monkeypatch.setattr(finding.Finder, "__call__", failing)
    line = f"positions stone_age {path} " + " ".join(f"--{k.replace('_', '-')} {v}" for k, v in SMALL.items())
    assert run(f"{line} --workers 1", capfd)[0] == 2
    path.with_suffix(".again").touch()
    with open(f"{path}.unfinished", "ab") as journal:
        journal.write(b'{"number":20,"split":"te')
    assert "begun with labels.seed=0, not labels.seed=1" in run(f"{line} --seed 1", capfd)[1].err
    assert run(f"{line} --workers 2", capfd)[0] == 0
    assert len(found) == len(set(found)) == 28
    assert path.read_bytes() == small.read_bytes()
    assert sorted(file.name for file in tmp_path.iterdir()) == ["set.again", "set.xz"]
    assert "already exists" in run(line, capfd)[1].err


class OpenNim(Nim):
    name, why_no_search = "open_nim", ""


def test_an_outside_game_gets_its_true_worths_and_no_test_position_is_trained_on(tmp_path):
    game = Game(OpenNim, 2, "win", {})
    make_positions(game, tmp_path / "nim.xz", test=5, train=20, playouts=2000, workers=1)
    worth = [0.0, 1.0]  # to a random mover, by the stones left
    for _ in range(STONES):
        worth.append(1 - (worth[-1] + worth[-2]) / 2)
    test, train = (positions(game, split, tmp_path / "nim.xz") for split in ("test", "train"))
    for task in test:
        left = task.state.observation(0).argmax()
        assert task.worths == pytest.approx({0: 1 - worth[left - 1], 1: 1 - worth[left - 2]}, abs=0.04)
        assert task.kind == "take"
    assert len(train) < 20
    assert not {task.state.key() for task in test} & {task.state.key() for task in train}
    assert "random plays on in every seat, to the end" in str(evaluate(game, ["random"], positions=tmp_path / "nim.xz"))


def test_a_table_without_a_set_is_told_how_to_make_one(capfd):
    code, printed = run("evaluate stone_age random --positions --players 2", capfd)
    assert (code, "no position set ships for stone_age with 2 players" in " ".join(printed.err.split())) == (2, True)
    with pytest.raises(ValueError, match=r"and these options\. Make one .* `paleogym positions GAME FILE`"):
        positions(paleogym.load("stone_age", open_cards=False))


def test_what_cannot_be_done_is_refused(small, tmp_path):
    with pytest.raises(ValueError, match="playouts cannot rate the moves of cro_magnon"):
        make_positions(paleogym.load("cro_magnon"), tmp_path / "set.xz")
    with pytest.raises(ValueError, match="So it has no position sets"):
        evaluate(paleogym.load("cro_magnon"), positions=True)
    with pytest.raises(ValueError, match="must be the path of a file, not None"):
        evaluate(STONE_AGE, positions=None)
    with pytest.raises(ValueError, match="there is no folder"):
        make_positions(STONE_AGE, tmp_path / "missing" / "set.xz")
    with pytest.raises(ValueError, match="an error rate does not take games"):
        evaluate(STONE_AGE, positions=small, games=8)
    with pytest.raises(ValueError, match="num_players=4, but this game has num_players=2"):
        positions(paleogym.load("stone_age", 2), file=small)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("line", "change", "message"),
    [
        (0, {"format": 2}, "line 1: the set's format must be 1"),
        (1, {"best": 1.5}, "line 2: a worth must be a number from 0 to 1"),
        (2, {"best": float("nan")}, "line 3: a worth must be"),
        (1, {"worths": [0.5] * 90}, "line 2: it has .* legal moves, but 90 worths"),
        (1, {"position": {}}, "line 2: .*lacks"),
        (1, {"kind": "x" * (1 << 20)}, "too large"),
    ],
)
def test_a_wrong_line_is_named(line, change, message, small, tmp_path):
    lines = lines_of(small)
    lines[line] |= change
    with pytest.raises(ValueError, match=message):
        evaluate(STONE_AGE, ["random"], positions=write(tmp_path / "set.xz", lines))


@given(data=st.data())
def test_a_damaged_file_is_refused(data, small):
    whole = small.read_bytes()
    place = data.draw(st.integers(0, len(whole) - 1))
    flipped = whole[:place] + bytes([whole[place] ^ data.draw(st.integers(1, 255))]) + whole[place + 1 :]
    damaged = small.with_name("damaged.xz")
    damaged.write_bytes(data.draw(st.sampled_from([whole[:place], flipped])))
    with pytest.raises(ValueError, match=r"damaged\.xz"):
        positions(STONE_AGE, "test", damaged)
