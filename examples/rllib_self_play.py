"""RLlib's PPO on the PettingZoo env, with action masks and one policy in every seat.

pip install -c constraints.txt ".[rllib]"
python examples/rllib_self_play.py stone_age
"""

import argparse
from typing import Any

import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune import register_env
from torch import Tensor, nn

import paleogym

WIDTH = 256


class MaskedPolicy(TorchRLModule, ValueFunctionAPI):
    def setup(self) -> None:
        inputs = self.observation_space["observation"].shape[0]
        self.actor, self.critic = (
            nn.Sequential(nn.Linear(inputs, WIDTH), nn.ReLU(), nn.Linear(WIDTH, outputs))
            for outputs in (self.action_space.n, 1)
        )

    def _forward(self, batch: dict[str, Any], **kwargs: Any) -> dict[str, Tensor]:
        seen = batch[Columns.OBS]
        logits = self.actor(seen["observation"]).masked_fill(seen["action_mask"] == 0, -1e9)
        return {Columns.ACTION_DIST_INPUTS: logits}

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> Tensor:
        return self.critic(batch[Columns.OBS]["observation"]).squeeze(-1)


class Duel(PettingZooEnv):
    """Pays each of two seats its lead. Paid their own scores, they would both gain by dragging a game out."""

    def step(self, actions: dict[str, int]) -> tuple[Any, ...]:
        observations, points, *rest = super().step(actions)
        total = sum(points.values())
        return observations, {seat: 2 * points.get(seat, 0.0) - total for seat in self.possible_agents}, *rest


class Player:
    """A trained policy as an agent for the arena."""

    name = "rllib"

    def __init__(self, policy: MaskedPolicy) -> None:
        self.actor = policy.actor
        self.generator = torch.Generator()

    def reset(self, game: paleogym.Game, seat: int, seed: int) -> None:
        self.generator.manual_seed(seed)

    @torch.no_grad()
    def act(self, state: paleogym.State) -> int:
        logits = self.actor(torch.from_numpy(state.game.encode(state.observation(state.player))))
        legal = list(state.legal_actions())
        # Sampled as in training: a young policy's favourite action alone can be worse than chance.
        return legal[int(torch.multinomial(logits[legal].softmax(0), 1, generator=self.generator))]


def train(game: paleogym.Game, iterations: int, steps: int = 4000, env_runners: int = 0) -> MaskedPolicy:
    register_env("paleogym", lambda config: Duel(paleogym.env(game, illegal="raise")))
    algorithm = (
        PPOConfig()
        .environment("paleogym", disable_env_checking=True)  # its check plays without masks
        .env_runners(num_env_runners=env_runners)
        .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *arguments, **keywords: "shared")
        .rl_module(rl_module_spec=RLModuleSpec(module_class=MaskedPolicy))
        .training(train_batch_size_per_learner=steps, minibatch_size=250, num_epochs=4, lr=1e-3, lambda_=0.9)
        .debugging(seed=0)
        .build_algo()
    )
    try:
        for iteration in range(1, iterations + 1):
            played = algorithm.train()["env_runners"]
            print(f"iteration {iteration}: {played['num_env_steps_sampled_lifetime']:,.0f} steps played")
        return algorithm.get_module("shared")
    finally:
        algorithm.stop()


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Train by self-play with RLlib, then play against a random agent.")
    parser.add_argument("game", choices=["stone_age", "rise_of_tribes"])
    parser.add_argument("--iterations", type=int, default=10)
    parser.add_argument("--env-runners", type=int, default=0, help="Ray workers that play; 0 plays in this process")
    given = parser.parse_args(arguments)
    game = paleogym.load(given.game, players=2, reward="score")
    player = Player(train(game, given.iterations, env_runners=given.env_runners))
    print(paleogym.benchmarks.arena(game, [player, "random"], games=100, workers=1))


if __name__ == "__main__":
    main()
