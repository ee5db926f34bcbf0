"""The runs of release 0.2.0 and before, in today's terms."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from paleogym.agents.networks.checkpoints import CUSTOM, Checkpoint, prefixed, section
from paleogym.agents.sparse.advice import ADVISOR, CONTRASTS, embedded_advisor, reads_contrasts
from paleogym.agents.sparse.layout import Layout
from paleogym.core.game import Game
from paleogym.training.networks.choice import OUR_MODULES, SIZES
from paleogym.training.policy_gradient.settings import MOST_DECISIONS_A_SHARD, MOST_MINIBATCHES
from paleogym.util import checks
from paleogym.util.notices import say_once

_PPO_SIZES = {"games": 256, "steps": 128, "minibatch": 2048, "imitation_minibatch": 512}  # with their defaults
RETIRED = {"ppo": {*_PPO_SIZES, "entropy_weight", "max_grad_norm"}, "mmd": {CONTRASTS}}


def method_of(header: Mapping[str, Any]) -> str:
    """That of a checkpoint's run. The oldest name none."""
    return str(header["training"].get("method", "ppo"))


def migrated_checkpoint(checkpoint: Checkpoint, game: Game) -> Checkpoint:
    """As today's learners resume it or start from it. The file is not changed."""
    training = checkpoint.header["training"] | {"method": method_of(checkpoint.header)}
    training["settings"] = migrated_settings(training["method"], training.get("settings", {}))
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


def migrated_settings(method: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    kept = {name: value for name, value in settings.items() if name not in RETIRED.get(method, ())}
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
