"""Time one torch MLP through each way of playing it, in turns, for the table in docs/networks.md."""

import resource
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

import paleogym
from paleogym.agents.environments import OneSeatVectorEnv
from paleogym.benchmarks.speed.timing import Workload, time_in_turns

SIZES = 256, 1024, 4096
game = paleogym.load("stone_age", players=4)
torch.set_num_threads(1)
torch.manual_seed(0)


class Network(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        linear, relu = torch.nn.Linear, torch.nn.ReLU()
        self.layers = torch.nn.Sequential(
            linear(game.encoded_size, 128), relu, linear(128, 128), relu, linear(128, game.num_actions)
        )
        self.moves = 0

    def forward(self, observations: torch.Tensor, masks: torch.Tensor) -> torch.Tensor:
        self.moves += len(observations)
        return self.layers(observations)


network = Network()
batched = paleogym.agents.from_policy(network, name="batched")


@torch.inference_mode()
def choose(observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
    logits = network(torch.from_numpy(game.encode(observations)), torch.from_numpy(masks))
    return np.where(masks, logits.numpy(), -np.inf).argmax(axis=1)


class OneByOne:
    def act(self, state: paleogym.State) -> int:
        mask = np.zeros((1, game.num_actions), bool)
        mask[0, state.legal_actions()] = True
        return int(choose(state.observation(state.player)[None], mask)[0])


def counted(name: str, work: Callable[[], None]) -> Workload:
    """A step is one of the network's moves."""

    def run() -> tuple[int, int]:
        before = network.moves
        work()
        return network.moves - before, 1

    return Workload(name, run, None, game.num_actions)


def arena(agent: Any, games: int) -> None:
    paleogym.benchmarks.arena(game, [agent] * 4, games=games, workers=1)


def bare_and_opponent(size: int) -> list[Workload]:
    batch = game.batch(size, seed=0)
    envs = OneSeatVectorEnv(game, size, opponents=batched)
    masks = envs.reset(seed=0)[1]["action_mask"]

    def step_batch() -> None:
        batch.step(choose(batch.latest.observation, batch.latest.mask))

    def step_envs() -> None:
        nonlocal masks
        masks = envs.step(masks.argmax(axis=1))[4]["action_mask"]

    return [counted(f"a bare Batch loop of {size}", step_batch), counted("a vector env's opponent", step_envs)]


def main() -> None:
    workloads = [
        counted("arena, act(state)", lambda: arena(OneByOne(), 16)),
        counted("arena, from_policy", lambda: arena(batched, 512)),
        *(each for size in SIZES for each in bare_and_opponent(size)),
    ]
    time_in_turns(workloads, 9, lambda done: None)
    for slow, fast in zip(workloads[::2], workloads[1::2], strict=True):
        print(f"{slow.name}: {slow.steps_per_second:,.0f} moves/s")
        print(f"{fast.name}: {fast.steps_per_second:,.0f} moves/s, {fast.times_the_steps_of(slow):.2f} times that")
    for games in (2_000, 20_000):
        arena(batched, games)
        print(f"peak memory after {games:,} games: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main()
