"""Several workers under torchrun, on loopback."""

import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from sealed_bids import SealedBids
from torch._subclasses.fake_tensor import FakeTensorMode

import paleogym
from paleogym.agents.networks.checkpoints import read_checkpoint
from paleogym.app.cli import main
from paleogym.core.game import Game
from paleogym.training import distributed, ray_train, run, train

pytestmark = pytest.mark.xdist_group("mmd")

GAME = Game(SealedBids, 2, "win", {"max_rounds": 1})

# Each worker makes its own module, unseeded, and logs its weights and buffers after every update.
WORKER = """
import os, pathlib, sys, time, weakref
from torch import distributed, nn
from sealed_bids import SealedBids
from users_module import Mine
from paleogym.core.game import Game
from paleogym.training import train
from paleogym.training.policy_gradient.trainer import Trainer
from paleogym.training.networks.export import OnnxExport
from paleogym.training import run

kind, trouble, out = sys.argv[1:]
rank, size, attempt = (os.environ[name] for name in ("RANK", "WORLD_SIZE", "TORCHELASTIC_RESTART_COUNT"))
run.SECONDS_BETWEEN_SAVES, run.RATING_GAMES, update = 0, 2, Trainer.update
OnnxExport._export = lambda self: None
groups = weakref.WeakSet()

def watched(self, share, imitating):
    groups.add(distributed.group.WORLD)
    if (trouble, rank, attempt, self.updates) == ("loss", "1", "0", 3):
        os._exit(1)
    if (trouble, size, self.updates) == ("join", "2", 3):
        pathlib.Path("waiting").touch()
        time.sleep(600)
    answer = update(self, share, imitating)
    total = sum(tensor.sum().item() for tensor in self.online.state_dict().values())
    with open(f"{out}{rank}.log", "a") as log:
        print(self.updates, total, answer[1]["value_loss"], file=log)
    return answer

Trainer.update = watched
game, network = Game(SealedBids, 2, "win", {"max_rounds": 1}), None
if kind == "module":
    network = Mine(game)
    network.body.extend([nn.BatchNorm1d(32), nn.Dropout(0.2)])
train(game, out, steps=6000, network=network, settings={"shard": 1024, "minibatches": 2, "past_selves": 1})
assert not groups, "the group's threads outlive the run"
"""


@pytest.fixture
def torchrun(tmp_path):
    (tmp_path / "worker.py").write_text(WORKER)
    variables = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    if sys.platform == "linux":
        variables["GLOO_SOCKET_IFNAME"] = "lo"

    def start(flags, arguments, port=0, **more):
        loopback = ["--rdzv-backend=c10d", f"--rdzv-endpoint=127.0.0.1:{port}", "--local-addr=127.0.0.1"]
        command = [sys.executable, "-m", "torch.distributed.run", *loopback, *flags.split(), "worker.py"]
        process = stack.enter_context(
            subprocess.Popen([*command, *arguments.split()], cwd=tmp_path, env=variables | more)
        )
        stack.callback(process.terminate)
        return process

    with ExitStack() as stack:
        yield start


def test_two_workers_share_a_module_but_not_games_and_survive_a_loss(torchrun, tmp_path):
    assert torchrun("--nproc-per-node=2 --max-restarts=1", "module loss run").wait(600) == 0
    first, second = (np.loadtxt(tmp_path / f"run{rank}.log") for rank in range(2))
    assert first[:, 0].tolist() in ([1, 2, 3, 4, 5, 6], [1, 2, 3, 3, 4, 5, 6])
    assert np.array_equal(first[:, :2], second[:, :2])
    assert (first[:, 2] != second[:, 2]).any()
    assert read_checkpoint(tmp_path / "run", GAME).header["training"]["workers"] == 2


@pytest.mark.slow
def test_a_node_that_joins_goes_on_with_the_run_and_a_new_command_does_not(torchrun, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = "--nnodes=1:2 --rdzv-id=job --rdzv-conf=last_call_timeout=1,keep_alive_interval=1 --nproc-per-node="
    elastic = {"port": port, "TORCH_DISABLE_SHARE_RDZV_TCP_STORE": "1"}
    nodes = [torchrun(f"{flags}2", "built-in join run", **elastic)]
    while nodes[0].poll() is None and not (tmp_path / "waiting").exists():
        time.sleep(0.1)
    nodes.append(torchrun(f"{flags}1", "built-in join run", **elastic))
    assert [node.wait(600) for node in nodes] == [0, 0]
    logs = [np.loadtxt(tmp_path / f"run{rank}.log") for rank in range(3)]
    assert logs[0][:, 0].tolist() in ([1, 2, 3, 4, 5, 6], [1, 2, 3, 3, 4, 5, 6])
    assert len({log[-1, 1] for log in logs}) == 1

    before = read_checkpoint(tmp_path / "run", GAME).header["training"]
    assert torchrun("--rdzv-id=job --max-restarts=1", "built-in none run").wait(600) != 0
    train(GAME, tmp_path / "run", steps=1, resume=True)
    after = read_checkpoint(tmp_path / "run", GAME).header["training"]
    assert (before["workers"], after["workers"]) == (3, 1)
    assert 6000 <= before["progress"]["samples"] < after["progress"]["samples"] < 7500


TD_WORKER = """
import os, sys, paleogym
from paleogym.training import run, train
from paleogym.training.td.loop import Loop

run.SECONDS_BETWEEN_SAVES, run.RATING_GAMES, advance = 0, 2, Loop.advance
trouble, out = sys.argv[1:]

def watched(self, progress):
    if (trouble, os.environ["RANK"], os.environ["TORCHELASTIC_RESTART_COUNT"], self.updates) == ("loss", "1", "0", 3):
        os._exit(1)
    return advance(self, progress)

Loop.advance = watched
settings = {"games": 15, "window": 16, "minibatches": 2, "variants": '[{"players": 3}]'}
train(paleogym.load("stone_age", 2, max_rounds=3), out, steps=1400, network="value", settings=settings)
"""


@pytest.mark.slow
def test_workers_of_td_have_games_of_their_own_and_repeat_a_run_after_a_loss(torchrun, tmp_path):
    (tmp_path / "worker.py").write_text(TD_WORKER)
    for arguments in ("none whole", "loss broken"):
        assert torchrun("--nproc-per-node=2 --max-restarts=1", arguments).wait(600) == 0
    whole, broken = (read_checkpoint(tmp_path / name, None).tensors for name in ("whole", "broken"))
    assert len({*whole["resume.games.0.key"], *whole["resume.games.1.key"]}) == 15
    assert [name for name in whole if not np.array_equal(whole[name], broken[name])] == []


def test_a_method_with_one_learner_refuses_several_workers(tmp_path, monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    with pytest.raises(ValueError, match="td has one learner, which workers of Ray or torchrun cannot share"):
        run.settled({}, paleogym.load("stone_age"), tmp_path / "run", False)


def test_only_the_first_worker_reports(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("WORLD_SIZE", "2")
    monkeypatch.setenv("RANK", "1")
    monkeypatch.setattr("paleogym.training.run.follow", lambda *arguments: SimpleNamespace(samples=0))
    with pytest.raises(SystemExit) as stopped:
        main(["train", "stone_age", "--method", "mmd", "--out", str(tmp_path / "run")])
    assert (stopped.value.code, *capsys.readouterr()) == (0, "", "")


@pytest.mark.parametrize(
    ("backends", "device", "sent"),
    [
        ("meta:nccl", "cpu", "meta"),  # for a GPU, to which torch cannot even pretend to copy without CUDA
        ("cpu:gloo,cuda:nccl", "cpu", "cpu"),
        ("cpu:gloo,cuda:nccl", "cuda", "cuda"),
        ("cpu:gloo,cuda:gloo", "mps", "cpu"),
    ],
)
def test_a_message_is_on_a_device_that_the_group_serves(backends, device, sent, monkeypatch):
    monkeypatch.setattr(torch.distributed, "get_backend_config", lambda: backends)
    with FakeTensorMode():
        assert distributed._sendable(torch.empty(2, device=device)).device.type == sent


@pytest.mark.parametrize(
    ("gpus", "other_node", "backend"),
    [(2, "nccl", "cpu:gloo,cuda:nccl"), (1, "nccl", "gloo"), (0, "nccl", "gloo"), (2, "gloo", "gloo")],
)
def test_nccl_serves_only_workers_that_all_have_a_gpu_of_their_own(gpus, other_node, backend, monkeypatch):
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "2")
    monkeypatch.setattr(torch.distributed, "is_nccl_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    store = torch.distributed.HashStore()
    store.set("backend 1", "nccl")
    store.set("backend 2", other_node)
    assert distributed._backend(store, 0, 3) == backend


def test_rays_workers_get_a_gpu_only_for_a_module_and_the_driver_needs_none(tmp_path, monkeypatch):
    requests = []
    monkeypatch.setattr(ray_train, "_launch", lambda follow, request, *rest: requests.append(request))
    train(GAME, tmp_path, steps=1, ray="local")
    train(GAME, tmp_path, steps=1, network=torch.nn.Identity, device="cuda", ray="local")
    assert [request["device"] for request in requests] == ["cpu", "cuda"]
    with pytest.raises(ValueError, match="mmd trains on the CPU alone"):
        train(GAME, tmp_path, steps=1, device="cuda", ray="local")
