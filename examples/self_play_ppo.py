"""Self-play PPO, from the rules alone: one network plays every seat.

pip install -c constraints.txt ".[train]"
python examples/self_play_ppo.py stone_age
tensorboard --logdir runs
"""

import argparse
import time
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.tensorboard import SummaryWriter

import paleogym

POINTS = {"stone_age": 20.0, "rise_of_tribes": 3.0}  # a typical lead, which the network counts as 1


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("game", choices=POINTS)
    parser.add_argument("--steps", type=int, default=8_000_000, help="decisions to learn from")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--games", type=int, default=256, help="games played at once")
    parser.add_argument("--rollout-steps", type=int, default=64, help="steps of each game between updates")
    parser.add_argument("--minibatch-size", type=int, default=2048)
    parser.add_argument("--learning-rate", type=float, default=4e-3)
    parser.add_argument("--lam", type=float, default=0.75)
    parser.add_argument("--clip", type=float, default=0.2)
    parser.add_argument("--entropy-weight", type=float, default=0.06)
    parser.add_argument("--value-weight", type=float, default=5.0)
    parser.add_argument("--evaluation-games", type=int, default=400, help="against each opponent")
    parser.add_argument("--log", help="the folder for TensorBoard")
    return parser.parse_args()


class Standardize(nn.Module):
    """Centres and scales the inputs by their recent statistics, without blowing up those that are rare."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.mean = nn.Buffer(torch.zeros(size))
        self.spread = nn.Buffer(torch.ones(size))

    def update(self, inputs: Tensor) -> None:
        self.mean.lerp_(inputs.mean(dim=0), 0.05)
        self.spread.lerp_(inputs.std(dim=0) + 0.3, 0.05)

    def forward(self, inputs: Tensor) -> Tensor:
        return ((inputs - self.mean) / self.spread).clamp(-4, 4)


class Network(nn.Module):
    def __init__(self, game: paleogym.Game, width: int = 192) -> None:
        super().__init__()
        self.standardize = Standardize(game.encoded_size)
        layers = nn.Linear(game.encoded_size, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()
        self.body = nn.Sequential(self.standardize, *layers)
        self.policy = nn.Linear(width, game.num_actions)
        self.value = nn.Linear(width, game.num_players)
        self.points = POINTS[game.name]

    def forward(self, observations: Tensor, masks: Tensor) -> Tensor:
        return self.logits(self.body(observations), masks)

    def logits(self, hidden: Tensor, masks: Tensor) -> Tensor:
        return self.policy(hidden).masked_fill(~masks, -1e9)

    def values(self, hidden: Tensor) -> Tensor:
        """The lead that each seat has still to gain, with the mover first."""
        return self.value(hidden) * self.points


def optimizers_for(network: Network, rate: float) -> list[torch.optim.Optimizer]:
    """Muon for the hidden layers' matrices, which learn from far fewer samples with it, and Adam for the rest."""
    matrices = {name: each for name, each in network.named_parameters() if name.startswith("body") and each.ndim == 2}
    others = [each for name, each in network.named_parameters() if name not in matrices]
    muon = torch.optim.Muon(matrices.values(), rate, weight_decay=0.05, momentum=0.9, adjust_lr_fn="match_rms_adamw")
    return [muon, torch.optim.Adam(others, rate)]


def encoded(game: paleogym.Game, observation: np.ndarray) -> Tensor:
    return torch.from_numpy(game.encode(observation))


@torch.no_grad()
def values_of(game: paleogym.Game, network: Network, observation: np.ndarray) -> np.ndarray:
    return network.values(network.body(encoded(game, observation))).numpy()


@torch.no_grad()
def play(rollout: paleogym.Rollout, network: Network, steps: int) -> tuple[Tensor, list[float]]:
    """Return the log probability of each action played, and the mean score of each game that ended."""
    game = rollout.batch.game
    step = rollout.batch.latest
    log_probabilities = []
    scores = []
    for _ in range(steps):
        logits = network(encoded(game, step.observation), torch.from_numpy(step.mask))
        log_policy = logits.log_softmax(dim=1)
        actions = torch.multinomial(log_policy.softmax(dim=1), 1)
        log_probabilities.append(log_policy.gather(1, actions)[:, 0])
        step = rollout.step(actions[:, 0].numpy())
        scores += step.final_scores[step.terminated].mean(axis=1).tolist()
    return torch.cat(log_probabilities), scores


def learn(
    game: paleogym.Game,
    network: Network,
    optimizers: list[torch.optim.Optimizer],
    experience: paleogym.Experience,
    log_probabilities: Tensor,
    arguments: argparse.Namespace,
) -> dict[str, float]:
    """One pass, since new games are cheaper than a second. Return the losses of the last minibatch."""
    masks = torch.from_numpy(experience.mask)
    actions = torch.from_numpy(experience.action)
    returns = torch.from_numpy(experience.returns)
    advantages = torch.from_numpy(experience.advantage)
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    for rows in torch.randperm(len(actions)).split(arguments.minibatch_size):
        hidden = network.body(encoded(game, experience.observation[rows.numpy()]))
        log_policy = network.logits(hidden, masks[rows]).log_softmax(dim=1)
        ratio = (log_policy.gather(1, actions[rows, None])[:, 0] - log_probabilities[rows]).exp()
        clipped = ratio.clamp(1 - arguments.clip, 1 + arguments.clip)
        policy_loss = -torch.minimum(ratio * advantages[rows], clipped * advantages[rows]).mean()
        value_loss = ((network.values(hidden) - returns[rows]) / network.points).square().mean()
        entropy = -(log_policy.softmax(dim=1) * log_policy).sum(dim=1).mean()
        loss = policy_loss + arguments.value_weight * value_loss - arguments.entropy_weight * entropy

        network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        for optimizer in optimizers:
            optimizer.step()
    return {"policy_loss": policy_loss.item(), "value_loss": value_loss.item(), "entropy": entropy.item()}


def stray(batch: paleogym.Batch) -> None:
    """Play a while at random in an eighth of the games. Self-play alone would never meet what weak players do."""
    for _ in range(200):
        batch.step(batch.random_actions(), where=np.arange(0, batch.size, 8))


def main() -> None:
    arguments = parse_arguments()
    torch.manual_seed(arguments.seed)
    writer = SummaryWriter(arguments.log or f"runs/self_play_ppo-{arguments.game}-{int(time.time())}")

    # The lead pays for points as they are scored, which is far easier to learn from than the win alone.
    game = paleogym.load(arguments.game, reward="lead")
    rollout = paleogym.Rollout(game.batch(arguments.games, seed=arguments.seed))
    network = Network(game)
    optimizers = optimizers_for(network, arguments.learning_rate)

    for steps in range(0, arguments.steps, arguments.games * arguments.rollout_steps):
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = arguments.learning_rate * (1 - steps / arguments.steps)
        stray(rollout.batch)
        log_probabilities, scores = play(rollout, network, arguments.rollout_steps)
        experience = rollout.finish(partial(values_of, game, network), arguments.lam)
        figures = learn(game, network, optimizers, experience, log_probabilities, arguments)
        network.standardize.update(encoded(game, experience.observation[::17]))
        if scores:
            figures["final_score"] = float(np.mean(scores))
        for name, figure in figures.items():
            writer.add_scalar(name, figure, steps)
    writer.close()

    agent = paleogym.agents.from_policy(network, name="self-play PPO")
    print(paleogym.benchmarks.evaluate(paleogym.load(arguments.game), [agent], games=arguments.evaluation_games))


if __name__ == "__main__":
    main()
