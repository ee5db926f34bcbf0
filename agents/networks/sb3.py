"""A model that Stable-Baselines3 saved, as a player. Loading one runs the pickles inside it."""

from pathlib import Path
from typing import Any

import numpy as np

from paleogym.core.agent import BatchAgent, Policy
from paleogym.core.batch import Batch
from paleogym.core.game import Game
from paleogym.core.state import State
from paleogym.jit.structs import Array
from paleogym.util.extras import require

# Rounding in a matrix product depends on its shape. One fixed shape keeps a move the same in any batch.
_BLOCK = 64


class SB3Agent(BatchAgent):
    """MaskablePPO, PPO or A2C. It plays the legal action with the highest logit."""

    def __init__(self, name: str, game: Game, seed: int | None, path: Path) -> None:
        require("train", "torch", "stable_baselines3", "sb3_contrib")
        super().__init__(name, game, seed)
        self._network = _load_network(path, game)
        try:
            self._logits(np.zeros((1, len(game.observation_names)), np.uint8), np.ones((1, game.num_actions), bool))
        except Exception as error:
            raise ValueError(f"the model in {path} cannot play from one observation: {error!r}") from error

    def _logits(self, observations: Array, masks: Array) -> Array:
        import torch

        rows = len(observations)
        inputs = np.zeros((rows + -rows % _BLOCK, self.game.encoded_size), np.float32)
        inputs[:rows] = self.game.encode(observations)
        threads = torch.get_num_threads()
        torch.set_num_threads(1)  # blocks are too small to share, and on a busy machine threads wait for each other
        try:
            with torch.no_grad():
                blocks = torch.from_numpy(inputs).split(_BLOCK)
                logits = [self._network.get_distribution(block).distribution.logits.numpy() for block in blocks]
        finally:
            torch.set_num_threads(threads)
        return np.where(masks, np.concatenate(logits)[:rows], -np.inf)

    def _logits_of(self, state: State) -> Array:
        return self._logits(state.observation(state.player)[None], state.internal.mask()[None])[0]

    def _act(self, state: State) -> int:
        return int(self._logits_of(state).argmax())

    def act_rows(self, batch: Batch, where: Array, actions: Array) -> None:
        if where.any():
            actions[where] = self._logits(batch.latest.observation[where], batch.latest.mask[where]).argmax(axis=1)

    def _policy(self, state: State) -> Policy:
        logits = self._logits_of(state).astype(np.float64)
        odds = np.exp(logits - logits.max())
        return Policy(odds / odds.sum(), None)  # its critic values only its own seat


def _load_network(path: Path, game: Game) -> Any:
    import torch
    from gymnasium import spaces
    from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
    from stable_baselines3.common.policies import ActorCriticPolicy
    from stable_baselines3.common.save_util import load_from_zip_file

    try:
        with path.open("rb") as file:
            saved: Any = load_from_zip_file(file, device="cpu")
        settings, weights = saved[0], saved[1]["policy"]
        kind, seen, played = (settings[key] for key in ("policy_class", "observation_space", "action_space"))
        has_logits = issubclass(kind, ActorCriticPolicy | MaskableActorCriticPolicy)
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
    return network


def _no_optimizer(*arguments: Any, **options: Any) -> None:
    """Playing needs none, and torch takes seconds to make its first."""
