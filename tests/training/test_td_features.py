import json
from pathlib import Path

import numpy as np
import pytest
import torch
from every_game import BOARD_GAMES, each_game

import paleogym
from paleogym.agents.networks.afterstates import WIN, Prior, appraise, connect_features, new_evaluator
from paleogym.agents.networks.checkpoints import tensors_of
from paleogym.training import run
from paleogym.training.td_features import trainer as td
from paleogym.training.td_features.games import Trajectory, fill_targets, play_shard

pytestmark = pytest.mark.xdist_group("afterstates")
GOLDEN = Path(__file__).parents[1] / "golden"


def test_targets_match_a_case_worked_on_paper():
    # The second of three moves explores: it is worth 2 where the best was worth 6. The game ends at 8.
    best, played = (np.array(values, float).reshape(-1, 1, 1) for values in ([1, 6, 4, 0], [1, 2, 4, 8]))
    targets = np.zeros((2, 1, 1))
    fill_targets(Trajectory(best, played, np.array([0, 1, -1]), np.zeros(1)), 3, 0.5, targets)
    after_second = 4 + (8 - 4) / 2
    assert targets.ravel().tolist() == [6 + (after_second - 2) / 2, after_second]


@each_game(BOARD_GAMES)
def test_numba_computes_what_torch_does(game):
    model = td.Trainer(game, td.Settings(), 1).model
    torch.nn.init.normal_(model.last.weight, generator=torch.Generator().manual_seed(0))
    connect_features(game)
    evaluator, batch = new_evaluator(game, tensors_of(model), Prior(0.0, 0.0, 0.0)), game.batch(1, seed=0)
    evaluator.workings["seats"]["wide"] = evaluator.workings["biases"]["wide"]
    for _ in range(200):
        batch.step(batch.random_actions())
        appraise(evaluator, batch.internal.slots[0], game.internal.configs[0])
        log_wins, margins = model(torch.from_numpy(evaluator.features[None, :, : len(model.input.mean)]))
        assert np.allclose(
            evaluator.workings["values"][0, :, :4], torch.cat([log_wins.exp(), margins]).detach(), atol=2e-3
        )


def test_a_shard_depends_on_its_weights_and_key_alone_and_teaches_who_wins():
    game = paleogym.load("stone_age", 2, max_rounds=30)
    trainer = td.Trainer(game, td.Settings(trace=1, minibatch=64), 1)
    one, same, other = (play_shard(game, tensors_of(trainer.model), trainer.behaviour, 3000, key) for key in (1, 1, 2))
    assert np.array_equal(one.targets, same.targets)
    assert not np.array_equal(one.features[:99], other.features[:99])
    assert np.allclose(one.targets[:, WIN].sum(axis=1), 1, atol=1e-4)
    losses = [figures["win_loss"] + figures["margin_loss"] for figures in (trainer.learn(one, 0) for _ in range(8))]
    assert losses[-1] < losses[0] / 2


def test_it_is_the_default_resumes_and_can_start_from_the_champion(tmp_path, monkeypatch):
    monkeypatch.setattr(run, "RATING_GAMES", 200)
    game = paleogym.load("stone_age", 2)
    first = run.follow({"steps": 1, "start": "champion-v0"}, game, tmp_path, False)
    assert first.win_rate > 0.5
    assert run.follow({"steps": 1}, game, tmp_path, True).samples > first.samples


@each_game(BOARD_GAMES)
def test_the_features_of_stored_networks_keep_their_meaning(game):
    """A change needs a new `Features.version`, kept beside the old one."""
    connect_features(game)
    evaluator = new_evaluator(game, tensors_of(td.Trainer(game, td.Settings(), 1).model), Prior(0.0, 0.0, 0.0))
    total = np.zeros(evaluator.features.shape[1])
    for state, _, _ in paleogym.read_records(GOLDEN / f"{game.name}_v0.jsonl")[0].replay():
        appraise(evaluator, state.internal.slots[0], state.game.internal.configs[0])
        total += np.arange(1, 5) @ evaluator.features
    assert total == pytest.approx(json.loads((GOLDEN / f"{game.name}_features_1.json").read_text()), rel=1e-3, abs=0.1)
