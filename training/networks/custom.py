"""A user's module: making it fit to train, checking what it returns, and copying it."""

import copy
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from paleogym.agents.networks.policies import PolicyFunction
from paleogym.core.game import Game
from paleogym.jit.structs import Array
from paleogym.util import checks

_EXAMPLE_GAMES, _EXAMPLE_MOVES = 4, 48


def example_inputs(game: Game) -> tuple[Array, Array]:
    """Observations and masks from the start of some random games."""
    batch = game.batch(_EXAMPLE_GAMES, seed=0)
    observations, masks = [], []
    for _ in range(_EXAMPLE_MOVES):
        observations.append(game.encode(batch.latest.observation))
        masks.append(batch.latest.mask.copy())
        batch.step(batch.random_actions())
    return np.concatenate(observations), np.concatenate(masks)


def trainable(name: str, module: nn.Module, game: Game) -> nn.Module:
    """The module, once it has run and a checkpoint can hold it."""
    if isinstance(module, nn.parallel.DistributedDataParallel):  # the run itself shares gradients among its workers
        module = module.module
    if not list(module.parameters()):
        raise ValueError(f"the network {name} has no parameters to train")
    for key, tensor in module.state_dict().items():
        if not isinstance(tensor, Tensor) or tensor.dtype in (torch.float16, torch.bfloat16):
            raise ValueError(f"a run cannot train or store {key} of the network {name}: make it float32")
    try:
        PolicyFunction(module)(*example_inputs(game))  # which also gives lazy layers their weights
    except RuntimeError as error:
        raise ValueError(
            f"the network {name} fails on float32 observations of shape (N, {game.encoded_size}): {error}"
        ) from error
    # A checkpoint keeps tensors row by row, and a product's rounding depends on the layout.
    for parameter in module.parameters():
        parameter.data = parameter.data.contiguous()
    return module


def copy_of(module: nn.Module) -> nn.Module:
    """`deepcopy` refuses the results of a computation, which `weight_norm` and some users keep in attributes."""
    kept = [value for part in module.modules() for value in vars(part).values() if isinstance(value, Tensor)]
    return copy.deepcopy(module, {id(tensor): tensor.detach().clone() for tensor in kept if not tensor.is_leaf})


def checked_outputs(name: str, outputs: Any, masks: Tensor, players: int) -> tuple[Tensor, Tensor]:
    """The logits and values that a user's module returned."""
    if not (isinstance(outputs, tuple | list) and len(outputs) == 2 and all(map(torch.is_tensor, outputs))):
        raise ValueError(f"the network {name} must return two tensors, (logits, values), not {checks.show(outputs)}")
    for what, tensor, shape in zip(("logits", "values"), outputs, (masks.shape, (len(masks), players)), strict=True):
        if tensor.shape != shape:
            raise ValueError(f"the network {name} gave {what} of shape {tuple(tensor.shape)}, not {tuple(shape)}")
    if outputs[1].isnan().any() or (outputs[0].isnan() & masks).any():
        raise ValueError(f"the network {name} gave NaN: if training has diverged, try a lower learning_rate")
    return outputs[0].float(), outputs[1].float()
