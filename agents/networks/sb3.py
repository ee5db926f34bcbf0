"""A model that Stable-Baselines3 saved, as a player. Loading one runs the pickles inside it."""

import pickle
import sys
from pathlib import Path
from typing import Any

import numpy as np

from paleogym.core.game import Game
from paleogym.jit.structs import Array
from paleogym.util.extras import require

# Rounding in a matrix product depends on its shape. One fixed shape keeps a move the same in any batch.
_BLOCK = 64


class SB3Policy:
    """The logits of MaskablePPO, PPO or A2C. There are no values, since its critic values only its own seat."""

    def __init__(self, path: Path, game: Game) -> None:
        require("train", "torch", "stable_baselines3", "sb3_contrib")
        settings, self._network = _load_network(path, game)
        self._normalizer = _load_normalizer(path, game, settings)
        try:
            self(np.zeros((1, game.encoded_size), np.float32), None)
        except Exception as error:
            raise ValueError(f"the model in {path} cannot play from one observation: {error!r}") from error

    def __call__(self, observations: Array, masks: Any) -> Array:
        import torch

        rows = len(observations)
        inputs = np.zeros((rows + -rows % _BLOCK, observations.shape[1]), np.float32)
        inputs[:rows] = observations if self._normalizer is None else self._normalizer(observations)
        threads = torch.get_num_threads()
        torch.set_num_threads(1)  # blocks are too small to share, and on a busy machine threads wait for each other
        try:
            with torch.no_grad():
                blocks = torch.from_numpy(inputs).split(_BLOCK)
                logits = [self._network.get_distribution(block).distribution.logits.numpy() for block in blocks]
        finally:
            torch.set_num_threads(threads)
        return np.concatenate(logits)[:rows]


class _Normalizer:
    """What `VecNormalize` does to observations. That class cannot be pickled again once it is loaded without an env."""

    def __init__(self, saved: Any) -> None:
        self.mean, self.deviation = saved.obs_rms.mean, np.sqrt(saved.obs_rms.var + saved.epsilon)
        self.clip = saved.clip_obs

    def __call__(self, observations: Array) -> Array:
        return np.clip((observations - self.mean) / self.deviation, -self.clip, self.clip)


def _load_normalizer(path: Path, game: Game, settings: dict[str, Any]) -> _Normalizer | None:
    """A model keeps the last observations that it saw and, under `VecNormalize`, the raw ones of its first step."""
    from stable_baselines3.common.vec_env import VecNormalize

    seen, (low, high) = settings.get("_last_obs"), game.internal.encoded_range
    if seen is not None and np.all((low - 1e-4 <= seen) & (seen <= high + 1e-4)):
        return None
    if settings.get("_last_original_obs") is None:
        if seen is None:
            return None
        raise ValueError(
            f"the model in {path} was trained on observations that a wrapper changed: "
            "give paleogym.agents.from_policy a function that makes the same change and calls the model"
        )
    file = path.with_name(f"{path.stem}_vecnormalize.pkl")
    if not file.is_file():
        raise ValueError(
            f"the model in {path} was trained under VecNormalize, so it needs its statistics: "
            f"save them beside it with env.save({file.name!r})"
        )
    try:
        saved = pickle.loads(file.read_bytes())
    except Exception as error:  # a damaged pickle can raise anything
        raise ValueError(f"{file} is damaged: {error!r}") from error
    if not isinstance(saved, VecNormalize) or saved.observation_space.shape != (game.encoded_size,):
        raise ValueError(f"{file} does not hold VecNormalize's statistics for {game.name}")
    if not saved.norm_obs:
        if seen is None:
            return None
        raise ValueError(f"the model in {path} was trained on normalised observations, but {file} has none")
    return _Normalizer(saved)


def _load_network(path: Path, game: Game) -> tuple[dict[str, Any], Any]:
    import torch
    from gymnasium import spaces
    from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
    from stable_baselines3.common.policies import ActorCriticPolicy
    from stable_baselines3.common.save_util import load_from_zip_file

    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)  # as for a script, the modules beside it can be imported
    try:
        with path.open("rb") as file:
            saved: Any = load_from_zip_file(file, device="cpu")
        settings, weights = saved[0], saved[1]["policy"]
        kind, seen, played = (settings[key] for key in ("policy_class", "observation_space", "action_space"))
        has_logits = issubclass(kind, ActorCriticPolicy | MaskableActorCriticPolicy)
    except ModuleNotFoundError as error:
        raise ValueError(f"the model in {path} needs the module {error.name}: install it, or put it beside") from error
    except Exception as error:  # a damaged archive or pickle can raise anything
        raise ValueError(f"{path} is damaged or is not a Stable-Baselines3 model: {error!r}") from error
    if not has_logits:
        raise ValueError(f"{path} holds a {kind.__name__}; only MaskablePPO, PPO and A2C models can play")
    if seen.shape != (game.encoded_size,) or played != spaces.Discrete(game.num_actions):
        raise ValueError(
            f"the model in {path} takes observations of shape {seen.shape} and plays {played}, "
            f"but {game.name} has shape ({game.encoded_size},) and Discrete({game.num_actions})"
        )
    try:
        options = settings.get("policy_kwargs", {}) | {"optimizer_class": _no_optimizer}
        with torch.random.fork_rng(devices=[]):  # new layers draw from the user's generator
            network = kind(seen, played, lambda progress: 0.0, **options)
        network.load_state_dict(weights)
    except Exception as error:
        raise ValueError(f"the network in {path} cannot be rebuilt: {error!r}") from error
    if not all(tensor.isfinite().all() for tensor in network.parameters()):
        raise ValueError(f"the network in {path} has weights that are not finite")
    network.set_training_mode(False)
    return settings, network


def _no_optimizer(*arguments: Any, **options: Any) -> None:
    """Playing needs none, and torch takes seconds to make its first."""
