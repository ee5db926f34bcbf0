"""Data-parallel training on `torch.distributed`. Every worker plays its own games, and only gradients travel."""

import hashlib
import os
import platform
import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch

# Its default arguments hold the group that there is when it is imported, which optimizers do late. A group's threads
# would then outlive `joined`, and can abort the process as Python exits.
import torch.distributed.nn
from torch import Tensor, distributed

from paleogym.util.threads import usable_cores


class Workers:
    """The processes that train one network, inside `joined`. Alone, it does nothing.

    Attributes:
        rank: This worker's number. Worker 0 keeps the run's folder and its budget.
        size: How many there are.
    """

    def __init__(self) -> None:
        self.rank = distributed.get_rank() if distributed.is_initialized() else 0
        self.size = distributed.get_world_size() if distributed.is_initialized() else 1
        self._is_in_step = False

    def average(self, tensors: Sequence[Tensor]) -> None:
        """Replace each tensor by its mean over the workers, in one message."""
        if self.size > 1:
            flat = _sendable(torch.cat([tensor.flatten() for tensor in tensors]))
            distributed.all_reduce(flat)
            flat /= self.size
            for tensor, mean in zip(tensors, flat.split([tensor.numel() for tensor in tensors]), strict=True):
                tensor.copy_(mean.view_as(tensor))

    @torch.no_grad()
    def broadcast(self, tensors: Iterable[Tensor]) -> None:
        """Replace each tensor by the first worker's."""
        if self.size > 1:
            for tensor in tensors:
                message = _sendable(tensor.contiguous())
                distributed.broadcast(message, 0)
                tensor.copy_(message)

    def total(self, numbers: Sequence[float]) -> list[float]:
        """The sum of each number over the workers."""
        tensor = torch.tensor(numbers, dtype=torch.float64)
        if self.size > 1:
            tensor = _sendable(tensor)
            distributed.all_reduce(tensor)
        return tensor.tolist()

    def gather(self, value: Any) -> list[Any]:
        """Every worker's value."""
        values = [value] * self.size
        if self.size > 1:
            distributed.all_gather_object(values, value)
        return values

    @contextmanager
    def step(self, order: Any) -> Iterator[None]:
        """On the first worker: hand the others their next of `orders`, and work beside them meanwhile."""
        self._is_in_step = True
        self.gather(order)
        yield
        self._is_in_step = False

    def orders(self) -> Iterator[Any]:
        """On the others: the order of each `step`, until they are dismissed."""
        while (order := self.gather(None)[0]) is not None:
            yield order

    def dismiss(self) -> None:
        """End the others' `orders`. If a step failed, they are stopping too, or are lost."""
        if not self._is_in_step:
            self.gather(None)

    def launches(self) -> list[str]:
        """A name for the `torchrun` command of each node, which lasts while it stops and starts its workers.

        Its count of restarts stays as it is when a node joins, and its job's id can be used again. But its log folder
        is new.
        """
        if "TORCHELASTIC_RUN_ID" not in os.environ:
            return []
        logs = os.environ.get("TORCHELASTIC_ERROR_FILE", "").rpartition("attempt_")[0]  # empty without logs
        name = hashlib.sha256(f"{platform.node()} {logs or os.getppid()}".encode()).hexdigest()[:16]
        return sorted(set(self.gather(name)))


def _sendable(tensor: Tensor) -> Tensor:
    """On a device that the group serves: NCCL takes nothing from the CPU, and Gloo nothing from Apple's GPU."""
    served = [pair.partition(":")[0] for pair in distributed.get_backend_config().split(",")]
    return tensor if tensor.device.type in served else tensor.to(served[0])


def world_size() -> int:
    """How many workers were started together with this process, itself included."""
    return int(os.environ.get("WORLD_SIZE", "1"))


def rank() -> int:
    """This process's number among the workers, or 0."""
    return int(os.environ.get("RANK", "0")) if world_size() > 1 else 0


def _local_size() -> int:
    """How many of the workers are on this machine."""
    return int(os.environ.get("LOCAL_WORLD_SIZE", "1"))


def cores_per_worker() -> int:
    """This process's share of the machine."""
    return max(usable_cores() // _local_size(), 1)


@contextmanager
def joined() -> Iterator[Workers]:
    """Join the workers that `torchrun` started, unless Ray Train or the user's program has made their group."""
    if world_size() == 1 or distributed.is_initialized():
        yield Workers()
        return
    if torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]) % torch.cuda.device_count())
    store, rank, size = next(distributed.rendezvous("env://"))
    store = distributed.PrefixStore(_fresh_prefix(store, rank, size), store)
    distributed.init_process_group(_backend(store, rank, size), store=store, rank=rank, world_size=size)
    try:
        yield Workers()
    finally:
        distributed.destroy_process_group()


def _backend(store: distributed.Store, rank: int, size: int) -> str:
    """NCCL refuses workers that share a GPU, and all nodes must choose alike."""
    suits_nccl = distributed.is_nccl_available() and _local_size() <= torch.cuda.device_count()
    store.set(f"backend {rank}", "nccl" if suits_nccl else "gloo")
    if all(store.get(f"backend {worker}") == b"nccl" for worker in range(size)):
        return "cpu:gloo,cuda:nccl"
    return "gloo"


def _fresh_prefix(store: distributed.Store, rank: int, size: int) -> str:
    """A name that these workers agree on, and that no earlier ones used.

    torchrun's store outlives its workers, and would hand out their addresses. Its count of restarts cannot serve as
    the name, since each node has its own, and a node that joins adds to none.
    """
    token = uuid.uuid4().hex
    if rank > 0:
        store.set(f"question {rank}", token)
        prefix = store.get(f"answer {token}").decode()
        store.add(f"heard {prefix}", 1)
        return prefix
    while store.add(f"heard {token}", 0) < size - 1:
        for other in range(1, size):  # a question may still be that of an earlier worker
            store.set(f"answer {store.get(f'question {other}').decode()}", token)
        time.sleep(0.02)
    return token
