"""Runs and settings files of release 0.2.0 and before, in today's terms."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from paleogym.agents.networks.checkpoints import Checkpoint, read_checkpoint
from paleogym.agents.sparse.advice import ADVISOR, CONTRASTS, embedded_advisor, reads_contrasts
from paleogym.agents.sparse.layout import Layout
from paleogym.core.game import Game
from paleogym.training.methods import default_method, methods_that_learn
from paleogym.training.model import prefixed, section
from paleogym.training.networks.choice import CUSTOM, OUR_MODULES, SIZES
from paleogym.training.policy_gradient.settings import MOST_DECISIONS_A_SHARD, MOST_MINIBATCHES
from paleogym.training.runs.requests import Request
from paleogym.util import checks
from paleogym.util.notices import say_once

_RENAMED = {
    "td": {
        "batch_size": "minibatch",
        "ema_window": "averaged",
        "td_lambda": "trace",
        "prior_weight": "advice",
        "prior_cutoff": "reach",
        "epsilon": "exploration",
        "sample_rate": "kept",
        "heuristic_share": "scripted",
    },
    "ppo": {
        "num_envs": "games",
        "n_steps": "steps",
        "batch_size": "minibatch",
        "n_epochs": "epochs",
        "gae_lambda": "trace",
        "clip_range": "clip",
        "ent_coef": "entropy_weight",
        "vf_coef": "value_weight",
        "snapshot_every": "updates_a_self",
    },
    "mmd": {"gae_lambda": "trace"},
}
_PPO_SIZES = {"games": 256, "steps": 128, "minibatch": 2048, "imitation_minibatch": 512}  # with their defaults
_RETIRED = {"ppo": {*_PPO_SIZES, "entropy_weight", "max_grad_norm"}, "mmd": {CONTRASTS}}


def method_of(header: Mapping[str, Any]) -> str:
    """That of a checkpoint's run. The oldest name none."""
    return str(header["training"].get("method", "ppo"))


def migrated_checkpoint(checkpoint: Checkpoint, game: Game) -> Checkpoint:
    """As today's learners resume it or start from it. The file is not changed."""
    training = checkpoint.header["training"] | {"method": method_of(checkpoint.header)}
    training["settings"] = _migrated_settings(training["method"], training.get("settings", {}))
    checkpoint = checkpoint._replace(header=checkpoint.header | {"training": training})
    if checkpoint.header["network"] in OUR_MODULES or "yardsticks" in training:
        return _as_module(checkpoint)
    if reads_contrasts(embedded_advisor(checkpoint)):
        return _without_contrasts(checkpoint, game)
    return checkpoint


def _as_module(checkpoint: Checkpoint) -> Checkpoint:
    """The first `ppo` had another optimizer and critic, which start afresh."""
    kind = checkpoint.header["network"]
    training = dict(checkpoint.header["training"])
    if kind == CUSTOM:
        weights = section("network", checkpoint.tensors)
        training["settings"] = {name: value for name, value in training["settings"].items() if name not in SIZES}
    else:
        weights = checkpoint.tensors
        training["network"] = kind
    spread = training.pop("yardsticks", {}).get("score_spread", 1.0)
    unit = {"spread": np.array([spread], np.float32), "fitted": np.zeros(1, np.float32)}
    tensors = prefixed("network", weights) | unit
    return Checkpoint(checkpoint.path, checkpoint.header | {"network": CUSTOM, "training": training}, tensors)


def _without_contrasts(checkpoint: Checkpoint, game: Game) -> Checkpoint:
    """Their matrix is the last of the weights."""
    say_once(f"the network in {checkpoint.path} reads contrasts, and trains on without them")
    layout = Layout(game)
    last = f"optimizer.{len(layout.matrices)}."
    tensors = {name: tensor for name, tensor in checkpoint.tensors.items() if not name.startswith(last)}
    for name in tensors.keys() & {"weights", "resume.online.weights"}:
        tensors[name] = tensors[name][: layout.weights]
    training = checkpoint.header["training"]
    training = training | {ADVISOR: training[ADVISOR] | {CONTRASTS: 0}}
    return Checkpoint(checkpoint.path, checkpoint.header | {"training": training}, tensors)


def migrated_file(written: Request, game: Game, method: str | None, resume: bool) -> Request:
    """`method` is that of a flag, or of the run that is resumed."""
    method = checks.plain(method or written.get("method") or _meant_method(written, game))
    settings = _renamed(method, written.get("settings", {}))
    request = {"method": method, **written, "settings": _migrated_settings(method, settings)}
    if method == "td" and checks.plain(written.get("start", "")) == "champion":
        request["start"] = "champion-v0"
    sizes_a_module = method in _RETIRED and settings.keys() & {*SIZES, *_RETIRED["ppo"]}
    if sizes_a_module and not resume and "start" not in written:
        request.setdefault("network", "entity")  # which was the default of `ppo`
    return request


def _meant_method(written: Request, game: Game) -> str:
    """The game's own, unless only another takes all that the file gives."""
    default = default_method(game)
    methods = methods_that_learn(game)
    kind = CUSTOM if "network" in written else None
    if kind is None and "start" in written and (start := Path(written["start"]).expanduser()).exists():
        kind = migrated_checkpoint(read_checkpoint(start, game), game).header["network"]
    for name in sorted(methods, key=lambda name: (name != default, name == "mmd")):
        known = {*vars(methods[name].defaults), *_RENAMED.get(name, ()), *_RETIRED.get(name, ())}
        if written.get("settings", {}).keys() <= known and kind in (None, *methods[name].learner.networks):
            if name != default:
                say_once(f'the settings file names no method, and is read as having method = "{name}"')
            return name
    return default


def _renamed(method: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    names = _RENAMED.get(method, {})
    for old, new in names.items():
        if old in settings and new in settings:
            raise ValueError(f"{old} and {new} are the same setting: give only {new}")
    return {names.get(name, name): value for name, value in settings.items()}


def _migrated_settings(method: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    kept = {name: value for name, value in settings.items() if name not in _RETIRED.get(method, ())}
    if method == "mmd" and settings.get(CONTRASTS):
        say_once("networks no longer learn from contrasts, so that setting is left out")
    if method != "ppo":
        return kept
    meant = {}
    if "entropy_weight" in settings:  # a bonus for entropy is a pull towards the uniform policy
        meant["magnet_weight"] = meant["final_magnet_weight"] = settings["entropy_weight"]
    if settings.keys() & _PPO_SIZES:
        sizes = {
            name: checks.integer(settings.get(name, default), f"the setting {name}", 1, 1 << 32)
            for name, default in _PPO_SIZES.items()
        }
        meant["shard"] = min(sizes["games"] * sizes["steps"], MOST_DECISIONS_A_SHARD)
        for name in ("minibatch", "imitation_minibatch"):
            meant[f"{name}es"] = min(max(meant["shard"] // sizes[name], 1), MOST_MINIBATCHES)
    return meant | kept
