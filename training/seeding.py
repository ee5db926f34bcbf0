"""Seeding the global generators for a while, which a network's initialisers and dropout draw from."""

import random
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
import torch


@contextmanager
def seeded(seed: int, device: torch.device | str = "cpu") -> Iterator[None]:
    """Seed Python's, NumPy's, and torch's for the CPU and this device. Afterwards they are as they were.

    `torch.manual_seed` is not used, since it would also seed every other GPU.
    """
    device = torch.device(device)
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        stack.callback(torch.set_rng_state, torch.get_rng_state())
        random.seed(seed)
        np.random.seed(divmod(seed, 1 << 32))
        torch.default_generator.manual_seed(seed)
        if device.type != "cpu":
            accelerator = torch.get_device_module(device)
            stack.callback(accelerator.set_rng_state, accelerator.get_rng_state(device), device)
            accelerator.set_rng_state(torch.Generator(device).manual_seed(seed).get_state(), device)
        yield
