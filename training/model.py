"""What the methods' networks share."""

from collections.abc import Mapping, Sequence
from itertools import count, takewhile

import torch
from torch import Tensor, nn

from paleogym.jit.structs import Array


def tensors_of(model: nn.Module) -> dict[str, Array]:
    """A copy of the weights."""
    return {name: tensor.cpu().numpy().copy() for name, tensor in model.state_dict().items()}


def load_tensors(model: nn.Module, tensors: Mapping[str, Array], source: object) -> None:
    """Give a network the weights of its own names, or say which one `source` lacks."""
    wanted = model.state_dict()
    for name, tensor in wanted.items():
        if name not in tensors or tensors[name].shape not in (tensor.shape, tensor.shape or (1,)):  # a stored scalar
            raise ValueError(f"the network in {source} does not fit these settings: its {name} differs")
    model.load_state_dict({name: torch.tensor(tensors[name]).view(tensor.shape) for name, tensor in wanted.items()})


def prefixed(prefix: str, tensors: Mapping[str, Array]) -> dict[str, Array]:
    """The tensors, with `prefix.` before their names."""
    return {f"{prefix}.{name}": tensor for name, tensor in tensors.items()}


def section(prefix: str, tensors: Mapping[str, Array]) -> dict[str, Array]:
    """The reverse of `prefixed`. Other tensors are left out."""
    start = f"{prefix}."
    return {name.removeprefix(start): tensor for name, tensor in tensors.items() if name.startswith(start)}


def numbered(prefix: str, groups: Sequence[Mapping[str, Array]]) -> dict[str, Array]:
    """Several groups of tensors, with `prefix.0.`, `prefix.1.` and so on before their names."""
    return {f"{prefix}.{index}.{name}": group[name] for index, group in enumerate(groups) for name in group}


def sections(prefix: str, tensors: Mapping[str, Array]) -> list[dict[str, Array]]:
    """The reverse of `numbered`."""
    return list(takewhile(bool, (section(f"{prefix}.{index}", tensors) for index in count())))


class Standardise(nn.Module):
    """Centres and scales each input. One resource more or less is otherwise too faint to learn from quickly."""

    mean: Tensor
    scale: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("scale", torch.ones(size))

    def fit(self, inputs: Tensor) -> None:
        """Take each input's mean and spread from a sample."""
        self.mean = inputs.mean(dim=0)
        self.scale = 1 / (inputs.std(dim=0, correction=0) + 0.2)  # the floor keeps rare flags from dominating

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.addcmul(-self.mean * self.scale, inputs, self.scale)
