"""The entity network, and users' own."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from every_game import each_game
from sealed_bids import SealedBids
from torch import nn

import paleogym
from paleogym.agents.networks.checkpoints import read_checkpoint, tensors_of, write_checkpoint
from paleogym.core.game import Game
from paleogym.training import EntityNetwork, load_network, train
from paleogym.training.networks.mlp import MlpNetwork
from paleogym.training.policy_gradient.settings import PPO

GAME = Game(SealedBids, 2, "win", {"max_rounds": 1})
SMALL = {"shard": 256}
SOURCE = """
import pathlib, torch
pathlib.Path(__file__).with_name("was_run").touch()

class Mine(torch.nn.Module):
    def __init__(self, game):
        super().__init__()
        self.norm, self.drop = torch.nn.BatchNorm1d(game.encoded_size), torch.nn.Dropout(0.1)
        self.layer = torch.nn.Linear(game.encoded_size, game.num_actions + game.num_players)
        self.gain, self.actions = torch.nn.Parameter(torch.tensor(1.0)), game.num_actions

    def forward(self, observations, masks):
        outputs = self.gain * self.layer(self.drop(self.norm(observations)))
        return outputs[:, : self.actions], outputs[:, self.actions :]
"""


class Linear(nn.Module):
    def __init__(self, values=2, change=lambda outputs: outputs):
        super().__init__()
        self.policy, self.value, self.change = nn.Linear(6, 7), nn.Linear(6, values), change

    def forward(self, observations, masks):
        return self.change((self.policy(observations), self.value(observations)))


def midgame(game, moves=40):
    batch = game.batch(6, seed=0)
    for _ in range(moves):
        batch.step(batch.random_actions())
    return batch


def assert_same_policy(first, second, game):
    batch = midgame(game)
    for state in map(batch.get, range(len(batch))):
        ours, theirs = (paleogym.agents.load(agent, game).policy(state) for agent in (first, second))
        assert np.allclose(ours.probabilities, theirs.probabilities, atol=1e-4)
        assert np.allclose(ours.values, theirs.values, atol=1e-5)


@each_game()
def test_numpy_computes_what_the_entity_network_does(game, tmp_path):
    torch.manual_seed(0)
    network = EntityNetwork(game, width=16, depth=3, entity_width=8)
    for parameter in network.parameters():  # the heads begin near 0, which would hide a mistake
        nn.init.normal_(parameter, std=parameter.shape[-1] ** -0.5)
    network.value.weight.data /= 100  # to stay within the range of a return
    write_checkpoint(tmp_path / "net.safetensors", game, tensors_of(network), {}, "entity")
    assert_same_policy(tmp_path / "net.safetensors", paleogym.agents.from_policy(network), game)


def test_the_player_of_an_old_mlp_computes_what_the_module_does(tmp_path):
    game = paleogym.load("stone_age", 3)
    network = MlpNetwork(game, 16, 2)
    write_checkpoint(tmp_path / "net.safetensors", game, tensors_of(network), {}, "mlp")
    assert_same_policy(tmp_path / "net.safetensors", paleogym.agents.from_policy(network), game)


def test_what_is_learnt_of_one_hex_holds_for_another_and_reaches_its_neighbours():
    torch.manual_seed(0)
    game = paleogym.load("rise_of_tribes")
    network, hexes = EntityNetwork(game), game.entities["hexes"]
    with torch.no_grad():  # leave only each hex's own score
        for name, parameter in network.named_parameters():
            parameter *= not any(part in name for part in ("policy", "context", "identity"))
    builds = [game.action_id(f"build on {hex}") for hex in range(15)]
    observations = torch.zeros(16, game.encoded_size)
    observations[range(15), hexes.columns[:, hexes.features.index("mammoth.*")].tolist()] = 1
    logits = network(observations)[0].detach()[:, builds]
    changes = logits[:15] - logits[15]
    for hex, around in enumerate(hexes.neighbours.tolist()):
        assert set(changes[hex].abs().gt(1e-7).nonzero().ravel().tolist()) == {hex, *around} - {-1}
    assert changes.diagonal().tolist() == pytest.approx([changes[0, 0].item()] * 15, abs=1e-6)


@pytest.mark.parametrize("name", ["entity", pytest.param("mlp", marks=pytest.mark.slow)])
def test_a_run_of_one_of_our_modules_plays_without_torch_and_loads_into_its_class(name, tmp_path):
    game = paleogym.load("stone_age", 2, max_rounds=3)
    train(game, tmp_path, steps=256, method="ppo", network=name, settings=SMALL | {"width": 16})
    network = load_network(tmp_path, EntityNetwork(game, width=16) if name == "entity" else MlpNetwork(game, 16, 2))
    assert_same_policy(tmp_path, paleogym.agents.from_policy(network), game)
    script = f"""
import sys, paleogym
state = paleogym.load("stone_age", 2).new(0)
assert paleogym.agents.load({str(tmp_path)!r}, state.game).act(state) in state.legal_actions()
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_users_file_trains_and_resumes_and_its_run_plays_without_running_it(tmp_path):
    (tmp_path / "mine.py").write_text(SOURCE)
    name, folder = f"{tmp_path / 'mine.py'}:Mine", tmp_path / "run"
    train(GAME, folder, steps=512, method="ppo", network=name, settings=SMALL)
    train(GAME, folder, steps=512, network=name, resume=True)
    (tmp_path / "was_run").unlink()
    for module in [module for module in sys.modules if module.startswith("paleogym_agent_")]:
        del sys.modules[module]
    agent = paleogym.agents.load(folder, GAME)
    with pytest.raises(ValueError, match="the network 'Mine', but not its code: give --network again"):
        train(GAME, folder, steps=512, resume=True)
    assert not (tmp_path / "was_run").exists()

    exec(SOURCE, scope := {"__file__": str(tmp_path / "mine.py")})
    network = load_network(folder, scope["Mine"](GAME))
    assert (network.gain.item() != 1, network.norm.num_batches_tracked.item()) == (True, 4 * PPO.minibatches)
    assert_same_policy(agent, paleogym.agents.from_policy(network), GAME)


def test_an_instance_is_trained_in_place_even_if_it_cannot_be_exported(tmp_path, caplog, monkeypatch):
    def refuse(*arguments, **keywords):
        raise torch.onnx.OnnxExporterError("an unknown operator")

    monkeypatch.setattr(torch.onnx, "export", refuse)
    network = Linear()
    before = network.policy.bias.clone()
    train(GAME, tmp_path, steps=512, method="ppo", network=network, settings=SMALL | {"past_selves": 1})
    assert not torch.equal(network.policy.bias, before)
    assert np.array_equal(read_checkpoint(tmp_path, GAME).tensors["network.policy.bias"], network.policy.bias.detach())
    assert "an unknown operator" in caplog.text
    with pytest.raises(ValueError, match=r"there is no model\.onnx beside it.*load_network"):
        paleogym.agents.load(tmp_path, GAME)


@pytest.mark.parametrize(
    ("network", "message"),
    [
        (lambda: Linear(values=1), r"gave values of shape \(\d+, 1\), not \(\d+, 2\)"),
        (Linear(change=lambda outputs: outputs[0]), r"Linear must return two tensors"),
        (Linear(change=lambda outputs: (outputs[0] * torch.nan, outputs[1])), "Linear gave NaN"),
        (lambda game: game, "must be or make a torch.nn.Module"),
        (nn.ReLU, "ReLU has no parameters"),
        ("entiti", "did you mean 'entity'"),
        ("none.py:Net", "there is no network file 'none.py'"),
    ],
)
def test_a_wrong_network_is_refused_by_name_before_a_folder_is_made(network, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        train(GAME, tmp_path / "run", steps=1, method="ppo", network=network, settings=SMALL)
    assert not (tmp_path / "run").exists()


def test_maskable_ppo_trains_the_entity_network_and_its_zip_plays_as_trained(tmp_path):
    from sb3_contrib import MaskablePPO

    env = paleogym.training.sb3_vec_env("stone_age", 8, reward="lead", illegal="raise", seed=0)
    sizes = {"game": env.game, "width": 16, "entity_width": 4}
    model = MaskablePPO(paleogym.training.MaskableEntityPolicy, env, n_steps=8, n_epochs=1, policy_kwargs=sizes)
    embedding = next(model.policy.mlp_extractor.network.kinds.parameters())
    before = embedding.detach().clone()
    model.learn(64).save(tmp_path / "model.zip")
    assert not torch.equal(before, embedding)

    batch = env.game.batch(16, seed=0)
    for _ in range(30):
        step = batch.step(batch.random_actions())
    wanted = model.predict(env.game.encode(step.observation), action_masks=step.mask, deterministic=True)[0]
    assert paleogym.agents.load(tmp_path / "model.zip", env.game).act_batch(batch).tolist() == wanted.tolist()
    with pytest.raises(ValueError, match="observations have shape"):
        MaskablePPO(type(model.policy), env, policy_kwargs={"game": paleogym.load("rise_of_tribes")})
