"""Data-parallel training on `torch.distributed`. Every worker plays its own games, and only gradients travel."""

import os
from collections.abc import Sequence

import torch
from torch import Tensor, distributed


class Workers:
    """The processes that train one network, as `torchrun` or Ray Train started them. Alone, it does nothing.

    Attributes:
        rank: This worker's number. Worker 0 keeps the run's folder and its budget.
        size: How many there are.
        device: This worker's.
    """

    def __init__(self, device: torch.device) -> None:
        self._joined = int(os.environ.get("WORLD_SIZE", "1")) > 1 and not distributed.is_initialized()
        if self._joined and device.type != "cpu":
            device = torch.device(device.type, int(os.environ["LOCAL_RANK"]))
            torch.accelerator.set_device_index(device.index)
        if self._joined:
            _join(device)
        self.rank = distributed.get_rank() if distributed.is_initialized() else 0
        self.size = distributed.get_world_size() if distributed.is_initialized() else 1
        self.device = device

    def average(self, tensors: Sequence[Tensor]) -> None:
        """Replace each tensor by its mean over the workers, in one message."""
        if self.size > 1:
            flat = torch.cat([tensor.flatten() for tensor in tensors])
            distributed.all_reduce(flat)
            for tensor, total in zip(tensors, flat.split([tensor.numel() for tensor in tensors]), strict=True):
                torch.div(total.view_as(tensor), self.size, out=tensor)

    def total(self, numbers: Sequence[float]) -> list[float]:
        """The sum of each number over the workers."""
        tensor = torch.tensor(numbers, dtype=torch.float64, device=self.device if self.size > 1 else None)
        if self.size > 1:
            distributed.all_reduce(tensor)
        return tensor.tolist()

    def close(self) -> None:
        """Leave the group, unless someone else made it."""
        if self._joined:
            distributed.destroy_process_group()


def _join(device: torch.device) -> None:
    store, rank, size = next(distributed.rendezvous("env://"))
    # torchrun's store outlives a restart, and would hand out the addresses of the workers that were lost.
    store = distributed.PrefixStore(f"attempt {os.environ.get('TORCHELASTIC_RESTART_COUNT', '0')}", store)
    distributed.init_process_group(
        distributed.get_default_backend_for_device(device), store=store, rank=rank, world_size=size
    )
