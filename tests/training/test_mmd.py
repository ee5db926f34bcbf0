"""Runs of the general learner."""

import pickle

import numpy as np
import pytest
from sealed_bids import SealedBids
from users_module import Mine

import paleogym
from paleogym.agents.champions import weights_of
from paleogym.agents.networks.checkpoints import read_checkpoint
from paleogym.agents.sparse.advice import contrast_size
from paleogym.agents.sparse.layout import Layout
from paleogym.core.game import Game
from paleogym.testing.play import samples
from paleogym.training import run, train

pytestmark = pytest.mark.xdist_group("mmd")

GAME = Game(SealedBids, 2, "win", {"max_rounds": 1})
SMALL = {"shard": 512, "minibatches": 2}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return train(GAME, tmp_path_factory.mktemp("run"), steps=40_000, method="mmd", settings=SMALL, threads=1)


def tensors(folder):
    return {name: tensor.tobytes() for name, tensor in read_checkpoint(folder, None).tensors.items()}


def bid_for(agent, worth, rivals=3):
    state = GAME.from_dict(GAME.new(0).to_dict() | {"worth": [worth, rivals, 0], "bids": [0, 0, 0]})
    return paleogym.agents.load(agent, GAME, 0).policy(state).probabilities.argmax()


def beats_random(agent):
    """By points, since a game that is cut off after one round has no winner."""
    learner, rival = paleogym.benchmarks.arena(GAME, [agent, "random"], 4000, workers=1).agents
    return learner.mean_score > rival.mean_score + 0.1


def test_it_learns_a_game_of_secrets_and_simultaneous_moves(trained):
    assert beats_random(trained)
    assert 0 < bid_for(trained, 6) < 6


@pytest.mark.parametrize("name", ["{}", "mcts:20:{}"])
def test_its_agent_ignores_secrets_and_pickles(trained, name):
    agent = paleogym.agents.load(name.format(trained), GAME, 0)
    for seed in range(30):
        if (state := GAME.new(seed)).player >= 0:
            twin, policy = pickle.loads(pickle.dumps(agent)), agent.policy(state)
            action = agent.act(state)
            assert action == twin.act(state.resample(state.player, seed))
            assert (policy.probabilities.sum(), policy.values.sum()) == pytest.approx((1, 0), abs=1e-6)
            assert policy.probabilities[action] > 0


def test_one_seed_gives_the_same_tensors_with_and_without_a_kill(tmp_path, monkeypatch):
    plan = {"seed": 5, "threads": 3, "settings": SMALL, "steps": 4000}
    updates = iter(range(4))

    def report(progress):
        if next(updates, None) is None:
            raise KeyboardInterrupt

    run.follow(plan, GAME, tmp_path / "whole", False)
    with monkeypatch.context() as patch:
        patch.setattr(run, "SECONDS_BETWEEN_SAVES", 0)
        with pytest.raises(KeyboardInterrupt):
            run.follow(plan, GAME, tmp_path / "broken", False, report)
    assert tensors(tmp_path / "broken") != tensors(tmp_path / "whole")
    run.follow(plan, GAME, tmp_path / "broken", True)
    assert tensors(tmp_path / "broken") == tensors(tmp_path / "whole")


def test_a_users_network_learns_and_its_run_is_an_agent(tmp_path):
    pytest.importorskip("onnxscript")
    train(GAME, tmp_path, steps=40_000, method="mmd", network=Mine, settings={"shard": 2048})
    assert beats_random(tmp_path)


@pytest.mark.usefixtures("without_export")
@pytest.mark.parametrize("network", [None, Mine])
def test_a_shard_smaller_than_its_steps_trains_and_resumes(tmp_path, network):
    train(GAME, tmp_path, steps=6, method="mmd", network=network, settings={"shard": 1, "minibatches": 8})
    before = tensors(tmp_path)
    train(GAME, tmp_path, steps=6, network=network, resume=True)
    assert tensors(tmp_path).keys() == before.keys()
    assert tensors(tmp_path) != before


def test_a_run_with_an_advisor_begins_as_it_and_needs_its_file_no_more(tmp_path):
    game, copy = paleogym.load("stone_age", 3), tmp_path / "advisor.safetensors"
    copy.write_bytes(weights_of(game, "champion-v0").read_bytes())
    settings = {"advisor": str(copy), "shard": 1, "learning_rate": 0}
    train(game, tmp_path / "run", steps=1, method="mmd", settings=settings, threads=1)
    copy.unlink()
    train(game, tmp_path / "run", steps=1, resume=True)
    del settings["advisor"]
    train(game, tmp_path / "next", steps=1, method="mmd", start=tmp_path / "run", settings=settings)
    ours, theirs = (paleogym.agents.load(name, game, 0) for name in (tmp_path / "next", "champion-v0"))
    states = [state for state in samples(game, 60, games=1) if state.player >= 0]
    assert np.mean([ours.act(state) == theirs.act(state) for state in states]) > 0.8
    assert ours.policy(states[0]).values == pytest.approx(theirs.policy(states[0]).values, abs=1e-6)


def test_a_run_from_a_champion_with_contrasts_keeps_all_its_other_weights(tmp_path, caplog):
    game = paleogym.load("rise_of_tribes", 2)
    _, _, weights = run.settled({"method": "mmd", "start": "champion"}, game, tmp_path, False)
    layout = Layout(game, contrast_size(paleogym.agents.load("champion-v1", game).params.advisor))
    stored = read_checkpoint(weights_of(game, "champion-v1"), game).tensors["weights"]
    assert np.array_equal(weights.tensors["weights"], stored[: layout.matrices["contrasts"].start])
    assert layout.matrices["contrasts"].row(layout.matrices["contrasts"].rows) == len(stored)
    assert "trains on without them" in caplog.text


def test_an_advisor_that_cannot_advise_is_refused(trained, tmp_path):
    with pytest.raises(ValueError, match="must be a network of the method td"):
        train(GAME, tmp_path / "run", steps=1, settings={"advisor": str(trained)})
    with pytest.raises(ValueError, match="only the built-in network takes an advisor"):
        train(
            paleogym.load("stone_age"),
            tmp_path / "run",
            method="mmd",
            network=Mine,
            settings={"advisor": "champion-v0"},
        )
    assert not (tmp_path / "run").exists()
