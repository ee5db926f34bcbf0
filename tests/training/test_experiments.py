"""A budget of steps repeats exactly, and a run says what it did."""

import json
import random
from dataclasses import fields
from importlib.metadata import version

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import paleogym
from paleogym.agents.networks.checkpoints import read_checkpoint
from paleogym.training import run, train
from paleogym.training.learner import Run
from paleogym.training.logs import ActionKinds, explained_variance
from paleogym.training.policy_gradient.trainer import Trainer

STONE_AGE = paleogym.load("stone_age", 2, max_rounds=3)
SMALL = {"shard": 256, "imitation_minibatches": 2, "minibatches": 2}
SMALL_TD = {"games": 16, "window": 16, "minibatches": 2, "teacher": "heuristic", "variants": '[{"players": 3}]'}
POOL = {"opponents": "random, heuristic", "past_selves": 2, "updates_a_self": 2, "pool_share": 0.5}


def case(game, method, steps, settings, group, **more):
    plan = {"method": method, "seed": 5, "threads": 2, "settings": settings, "steps": steps, **more}
    return pytest.param(game, plan, id=" ".join([method, *more.values()]), marks=pytest.mark.xdist_group(group))


def differences(first, second):
    ours, theirs = (read_checkpoint(folder, None).tensors for folder in (first, second))
    return [name for name in ours | theirs if not np.array_equal(ours.get(name), theirs.get(name))]


def generators():
    return random.getstate(), np.random.get_state()[1].tobytes(), torch.get_rng_state().numpy().tobytes()


def killed(plan, game, folder, resume, saved, lost):
    """Stop a run after `saved` updates that are in its checkpoint, and `lost` that are not."""
    updates = iter(range(saved + lost))

    def report(progress):
        if (update := next(updates, None)) is None:
            raise KeyboardInterrupt
        patch.setattr(run, "SECONDS_BETWEEN_SAVES", 0 if update == saved - 1 else 1e9)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        run.follow(plan, game, folder, resume, report)
    return read_checkpoint(folder, game).header["training"]["progress"]["samples"]


@pytest.mark.parametrize(
    ("game", "plan"),
    [
        case(STONE_AGE, "td", 5000, {"shard": 200}, "afterstates"),
        case(STONE_AGE, "td", 3200, SMALL_TD, "value", network="value"),
        case(STONE_AGE, "td", 3200, SMALL_TD | {"opponents": "heuristic"}, "value", network="value"),
        case(STONE_AGE, "ppo", 3200, SMALL | POOL, "mmd"),
        case(paleogym.load("cro_magnon", 3, split="train", ages="clay", max_turns=1), "talk", 800, {}, "cro_magnon v1"),
    ],
)
def test_one_seed_gives_the_same_tensors_with_and_without_kills(game, plan, tmp_path):
    whole, again, broken, other = (tmp_path / name for name in "abcd")
    arguments = {name: plan[name] for name in plan.keys() - {"seed"}}
    before = generators()
    train(game, whole, seed=5, **arguments)
    assert generators() == before
    torch.rand(1), np.random.random(), random.random()  # what the caller has drawn does not matter
    train(game, again, seed=5, **arguments)
    train(game, other, seed=6, **arguments)
    first = killed(plan, game, broken, False, saved=2, lost=1)
    second = killed(plan, game, broken, True, saved=6, lost=1)  # the same command, with --resume
    train(game, broken, resume=True)
    assert 0 < first < second < plan["steps"]
    assert (differences(whole, again), differences(whole, broken)) == ([], [])
    assert len(differences(whole, other)) > 5


class Lookup(torch.nn.Module):
    """Every game adds to the gradient of one row. Left to themselves, threads do so in any order, as a GPU's do."""

    def __init__(self, game):
        super().__init__()
        self.table = torch.nn.Parameter(torch.randn(2, 2048))
        self.head = torch.nn.Linear(2048, game.num_actions + game.num_players)
        self.sizes = [game.num_actions, game.num_players]

    def forward(self, observations, masks):
        return self.head(self.table[masks[:, 0].long()]).split(self.sizes, dim=1)


@pytest.mark.usefixtures("without_export")
def test_a_module_whose_gradients_are_summed_in_parallel_repeats(tmp_path):
    for name in "ab":
        train(STONE_AGE, tmp_path / name, steps=2000, method="mmd", network=Lookup, threads=2, settings={"shard": 1024})
    assert differences(tmp_path / "a", tmp_path / "b") == []
    assert not torch.are_deterministic_algorithms_enabled()


def test_a_run_logs_its_figures_and_keeps_its_settings_and_versions(tmp_path):
    train(STONE_AGE, tmp_path, steps=1000, method="ppo", settings=SMALL | {"trace": 0.5}, seed=3)
    board = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    last = {tag: board.Scalars(tag)[-1].value for tag in board.Tags()["scalars"]}
    assert 0 < last["training/entropy"] < np.log(STONE_AGE.num_actions)
    assert 0 <= last["training/approx_kl"] < 0.1
    assert 0 <= last["training/clip_fraction"] < 0.5
    assert 15 < last["training/game_length"] < 90  # three rounds
    assert last["training/explained_variance"] <= 1
    assert min(last["training/gradient_norm"], last["training/samples_a_second"]) > 0
    assert last["actions/place"] > last["actions/decline"] > 0
    kept = json.loads((tmp_path / "run.json").read_text())
    assert (kept["seed"], kept["steps"], kept["network"], kept["settings"]["trace"]) == (3, 1000, "sparse", 0.5)
    assert {field.name for field in fields(Run)} <= kept.keys()
    assert (kept["versions"]["paleogym"], kept["versions"]["torch"]) == (version("paleogym"), torch.__version__)
    assert (kept["num_players"], kept["options"]["max_rounds"]) == (2, 3)


def test_a_kind_of_action_is_counted_where_it_is_legal():
    kinds, ids = ActionKinds(STONE_AGE), STONE_AGE.action_id
    offers = ["pay wood", "pay gold", "decline"], ["pay wood", "decline"], ["pay gold", "starve"], ["build", "decline"]
    slots = np.zeros(4, STONE_AGE.internal.slot_dtype)
    ranks = []
    for legal, names, chosen in zip(slots["legal"], offers, ["pay gold", "decline"] * 2, strict=True):
        for action in map(ids, names):
            legal.view(np.uint64)[action // 64] |= np.uint64(1 << action % 64)
        ranks.append(sorted(map(ids, names)).index(ids(chosen)))
    counts = kinds.count(slots, np.array(ranks), np.array([1, 1, 1, 2]))
    rates = {"pay": 2 / 3, "decline": 3 / 4, "starve": 0, "build": 0}
    assert kinds.rates(counts) == {f"actions/{name}": rate for name, rate in rates.items()}


def test_explained_variance_matches_a_case_worked_on_paper():
    assert explained_variance(torch.tensor([0.0, 2.0]), torch.tensor([0.0, 4.0])) == 0.75


def test_steps_drive_the_schedules_and_a_finished_run_can_be_extended_in_either_unit(tmp_path, monkeypatch):
    monkeypatch.setattr(Trainer, "update", lambda self, share, imitating: seen.append((imitating, share)) or (256, {}))
    seen = []

    def follow(resume, **budget):
        return run.follow({"method": "ppo", **budget}, STONE_AGE, tmp_path, resume)

    assert follow(False, steps=1280).samples == 1280
    assert seen == [(True, 0), (True, 0.5), (False, 0), (False, 1 / 3), (False, 2 / 3)]
    assert follow(True, steps=1280).samples == 2560
    assert follow(True, minutes=1e-9).samples == 2816
    assert follow(True, steps=257).samples == 3328
    assert not any(imitating for imitating, _ in seen[5:])
