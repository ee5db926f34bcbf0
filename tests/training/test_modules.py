"""What people do to their modules: each trains, resumes exactly and exports, or is told of before it trains."""

import numpy as np
import pytest
import torch
from sealed_bids import SealedBids
from torch import nn
from torch._subclasses.fake_tensor import FakeTensorMode
from users_module import Mine

import paleogym
from paleogym.agents.networks.checkpoints import WIN_VALUES, read_checkpoint, write_checkpoint
from paleogym.agents.networks.onnx import read_model
from paleogym.core.game import Game
from paleogym.training import load_network, run, train
from paleogym.training.networks.custom import example_inputs
from paleogym.training.networks.export import OnnxExport
from paleogym.training.soap import Soap

pytestmark = pytest.mark.xdist_group("mmd")

GAME = Game(SealedBids, 2, "win", {"max_rounds": 1})
SMALL = {"shard": 256}


class Awkward(Mine):
    """Names that the exporter uses too, a buffer that no state_dict has, tied weights and a number that changes."""

    def __init__(self, game):
        super().__init__(game)
        self.register_buffer("mean", torch.zeros(game.encoded_size))
        self.register_buffer("shift", torch.zeros(()), persistent=False)
        self.logits, self.observations = nn.Parameter(torch.zeros(())), nn.Parameter(torch.ones(()))
        self.first, self.second = nn.Linear(32, 32), nn.Linear(32, 32)
        self.second.weight = self.first.weight
        self.temperature = 1.0

    def forward(self, observations, masks):
        centred = self.observations * observations - self.mean - observations.mean(dim=1, keepdim=True) + self.shift
        self.hidden = self.second(self.first(self.body(centred)))
        logits = self.policy(self.hidden) / self.temperature + self.logits
        return logits.masked_fill(~masks, -torch.inf), self.value(self.hidden).tanh()


class Double(Mine):
    def __init__(self, game):
        super().__init__(game)
        self.double()

    def forward(self, observations, masks):
        return super().forward(observations.double(), masks)


class Autocast(Mine):
    def forward(self, observations, masks):
        with torch.autocast("cpu", torch.bfloat16):
            return super().forward(observations, masks)


class AlwaysRandom(Mine):
    def forward(self, observations, masks):
        return super().forward(observations + torch.randn_like(observations), masks)


class Batchwise(Mine):
    def forward(self, observations, masks):
        return super().forward(observations * len(observations.tolist()), masks)


def with_layers(*layers):
    network = Mine(GAME)
    network.body.extend(layers)
    return network


def column_major():
    network = Mine(GAME)
    network.body[2].weight = nn.Parameter(torch.linalg.qr(torch.randn(32, 32))[0])
    assert not network.body[2].weight.is_contiguous()
    return network


def assert_exported(folder, network):
    observations, masks = example_inputs(GAME)
    logits, values = read_model(folder / "model.onnx", GAME)(observations, masks)
    with torch.no_grad():
        expected = network.eval()(torch.tensor(observations), torch.tensor(masks))
    assert logits[masks] == pytest.approx(expected[0].numpy()[masks], abs=1e-4)
    assert values == pytest.approx(expected[1].clamp(-1, 1).numpy(), abs=1e-4)


def test_an_export_follows_every_change_of_its_module(tmp_path):
    network = Awkward(GAME)
    export = OnnxExport("Awkward", network, GAME, mixes=False)
    network(*map(torch.tensor, example_inputs(GAME)))  # which leaves a tensor with a history in it
    for tensor in (network.mean, network.shift, network.first.weight.data, network.observations.data):
        tensor += 0.5
    export.write(tmp_path)
    assert_exported(tmp_path, network)
    network.temperature = 0.5
    export.write(tmp_path)
    assert_exported(tmp_path, network)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(
    "make",
    [
        pytest.param(lambda: Awkward(GAME), id="awkward"),
        pytest.param(lambda: Double(GAME), id="double"),
        pytest.param(lambda: nn.DataParallel(torch.compile(Mine(GAME), backend="eager")), id="wrappers"),
        pytest.param(
            lambda: with_layers(
                nn.LazyLinear(32),
                nn.BatchNorm1d(32),
                nn.Dropout(0.2),
                nn.utils.weight_norm(nn.Linear(32, 32)),
                nn.utils.parametrizations.spectral_norm(nn.Linear(32, 32)),
            ),
            id="layers",
        ),
    ],
)
def test_its_run_plays_as_the_trained_module_does(make, tmp_path):
    network = make()
    train(GAME, tmp_path, steps=600, network=network, settings=SMALL)
    assert_exported(tmp_path, network)


@pytest.mark.parametrize(
    "kind", [AlwaysRandom, *(pytest.param(kind, marks=pytest.mark.slow) for kind in (Autocast, Batchwise))]
)
def test_a_module_without_a_true_export_is_named_before_it_trains_and_leaves_no_model(kind, tmp_path, caplog):
    def report(progress):
        assert f"the network {kind.__name__} cannot be exported" in caplog.text

    run.follow({"steps": 1, "network": kind, "settings": SMALL}, GAME, tmp_path, False, report)
    assert not (tmp_path / "model.onnx").exists()


@pytest.mark.parametrize(
    ("dtype", "message"),
    [(torch.float16, "make it float32"), (torch.bfloat16, "make it float32"), (torch.float64, "fails on float32")],
)
def test_another_precision_is_refused_by_name(dtype, message, tmp_path):
    with pytest.raises(ValueError, match=f"network Mine.*{message}"):
        train(GAME, tmp_path / "run", steps=1, network=Mine(GAME).to(dtype))


@pytest.mark.usefixtures("without_export")
def test_a_column_major_parameter_resumes_as_if_unbroken(tmp_path, monkeypatch):
    def stop_halfway(progress):
        if progress.samples > 500:
            raise KeyboardInterrupt

    pool = {"past_selves": 1}
    plan = {"method": "ppo", "steps": 1200, "network": column_major, "settings": SMALL | pool, "threads": 1}
    run.follow(plan, GAME, tmp_path / "whole", False)
    monkeypatch.setattr(run, "SECONDS_BETWEEN_SAVES", 0)
    with pytest.raises(KeyboardInterrupt):
        run.follow(plan, GAME, tmp_path / "broken", False, stop_halfway)
    run.follow(plan, GAME, tmp_path / "broken", True)
    np.testing.assert_equal(*(read_checkpoint(tmp_path / name, GAME).tensors for name in ("whole", "broken")))


@pytest.mark.usefixtures("without_export")
def test_under_mmd_a_modules_values_learn_the_returns_of_winning(tmp_path):
    game = Game(SealedBids, 2, "win", {})
    train(game, tmp_path, steps=150_000, network=Mine, settings={"shard": 2048}, threads=1)
    agent = paleogym.agents.from_policy(load_network(tmp_path, Mine(game)))
    ahead, level = (
        agent.policy(game.from_dict(game.new(0).to_dict() | {"points": points, "worth": [3, 3, 0], "bids": [0, 0, 0]}))
        for points in ([7, 1, 0], [2, 2, 0])
    )
    assert ahead.values[0] > 0.4  # a value of the points still to come would be about 0 here too
    assert ahead.values[1] < -0.4
    assert level.values == pytest.approx([0, 0], abs=0.3)


def test_an_older_mmd_run_of_a_module_gives_no_values_and_still_resumes(tmp_path):
    train(GAME, tmp_path, steps=1, network=Mine, settings=SMALL)
    path, header, tensors = read_checkpoint(tmp_path, GAME)
    del header["training"][WIN_VALUES]
    own = len(list(Mine(GAME).parameters()))
    critics = ("resume.online.critic.", *(f"optimizer.{own + index}." for index in range(6)))
    older = {name: tensor for name, tensor in tensors.items() if not name.startswith(critics)}
    write_checkpoint(path, GAME, older, header["training"], "custom")
    state = GAME.from_dict(GAME.new(0).to_dict() | {"worth": [4, 3, 0], "bids": [0, 0, 0]})
    assert paleogym.agents.load(tmp_path, GAME).policy(state).values is None
    with pytest.raises(ValueError, match="searches, so its policy must return"):
        paleogym.agents.load(f"mcts:16:{tmp_path}", GAME).act(state)
    train(GAME, tmp_path, steps=1, network=Mine, resume=True)
    assert read_checkpoint(tmp_path, GAME).tensors.keys() == tensors.keys()


def test_soap_asks_apples_gpu_for_no_eigenvectors(monkeypatch):
    asked, eigh = [], torch.linalg.eigh
    monkeypatch.setattr(torch.linalg, "eigh", lambda matrix: asked.append(matrix.device.type) or eigh(matrix))
    optimizer = Soap([torch.zeros(3, 3)])
    with FakeTensorMode():
        state = {name: torch.empty(3, 3, device="mps") for name in ("left", "left_covariance", "variance")}
        optimizer._refresh(state, {"left": 3})
    assert (asked, state["left"].device.type) == (["cpu"], "mps")
