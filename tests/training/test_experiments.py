"""A budget of steps repeats exactly, and a run says what it did."""

import json
import random
from importlib.metadata import version

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import paleogym
from paleogym.agents.networks.checkpoints import read_checkpoint
from paleogym.training import train
from paleogym.training.figures import ActionKinds, explained_variance
from paleogym.training.runs import run
from paleogym.training.runs.plans import Plan

STONE_AGE = paleogym.load("stone_age", 2, max_rounds=3)
SMALL = {"width": 16, "entity_width": 4, "games": 16, "steps": 16, "minibatch": 64}
POOL = {"opponents": "random, heuristic", "past_selves": 2, "updates_a_self": 2, "pool_share": 0.5}


def case(game, method, steps, settings, group):
    plan = Plan(method, seed=5, threads=2 if method == "td" else 1, settings=settings, steps=steps)
    return pytest.param(game, plan, id=method, marks=pytest.mark.xdist_group(group))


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
        case(STONE_AGE, "ppo", 2800, SMALL | POOL, "ppo"),
        case(paleogym.load("cro_magnon", 3, split="train", ages="clay", max_turns=1), "talk", 800, {}, "cro_magnon v1"),
    ],
)
def test_one_seed_gives_the_same_tensors_with_and_without_kills(game, plan, tmp_path):
    whole, again, broken, other = (tmp_path / name for name in "abcd")
    arguments = {name: getattr(plan, name) for name in ("steps", "method", "settings", "threads")}
    before = generators()
    train(game, whole, seed=5, **arguments)
    assert generators() == before
    torch.rand(1), np.random.random(), random.random()  # what the caller has drawn does not matter
    train(game, again, seed=5, **arguments)
    train(game, other, seed=6, **arguments)
    first = killed(plan, game, broken, False, saved=2, lost=1)
    second = killed(plan, game, broken, True, saved=6, lost=1)  # the same command, with --resume
    train(game, broken, resume=True)
    assert 0 < first < second < plan.steps
    assert (differences(whole, again), differences(whole, broken)) == ([], [])
    assert len(differences(whole, other)) > 5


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
    assert (kept["seed"], kept["budget"], kept["network"], kept["settings"]["trace"]) == (
        3,
        {"steps": 1000},
        "entity",
        0.5,
    )
    assert (kept["versions"]["paleogym"], kept["versions"]["torch"]) == (version("paleogym"), torch.__version__)
    assert (kept["num_players"], kept["options"]["max_rounds"]) == (2, 3)


def test_a_kind_of_action_is_counted_where_it_is_legal():
    kinds, ids = ActionKinds(STONE_AGE), STONE_AGE.action_id
    offers = ["pay wood", "pay gold", "decline"], ["pay wood", "decline"], ["pay gold", "starve"], ["build", "decline"]
    masks = np.array([np.isin(range(STONE_AGE.num_actions), [*map(ids, names)]) for names in offers])
    counts = kinds.count(masks, np.array([*map(ids, ["pay gold", "decline", "pay gold", "decline"])]))
    rates = {"pay": 2 / 3, "decline": 2 / 3, "starve": 0, "build": 0}
    assert kinds.rates(counts) == {f"actions/{name}": rate for name, rate in rates.items()}


def test_explained_variance_matches_a_case_worked_on_paper():
    assert explained_variance(torch.tensor([0.0, 2.0]), torch.tensor([0.0, 4.0])) == 0.75


def test_steps_drive_the_schedules_and_a_finished_run_can_be_extended_in_either_unit(tmp_path):
    seen = []

    def follow(resume, **budget):
        plan = Plan("ppo", settings=SMALL, **budget)
        return run.follow(
            plan, STONE_AGE, tmp_path, resume, lambda now: seen.append((now.imitating, now.share_of_stage))
        )

    assert follow(False, steps=1280).samples == 1280
    assert seen == [(True, 0), (True, 0.5), (False, 0), (False, 1 / 3), (False, 2 / 3), (False, 1)]
    assert follow(True, steps=1280).samples == 2560
    assert follow(True, minutes=1e-9).samples == 2816
    assert follow(True, steps=257).samples == 3328
    assert not any(imitating for imitating, _ in seen[6:])
