"""Expert iteration, from the rules alone: a search improves on the network, and the network learns to play as it does.

The search is one ply of Gumbel search (Danihelka et al., 2022). It samples a few actions from the network, plays each
in a copy of the game, and values what follows.

pip install -c constraints.txt ".[train]"
python examples/expert_iteration.py stone_age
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
    parser.add_argument("--steps", type=int, default=6_000_000, help="decisions to learn from")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--games", type=int, default=256, help="games played at once")
    parser.add_argument("--rollout-steps", type=int, default=64, help="steps of each game between updates")
    parser.add_argument("--minibatch-size", type=int, default=2048)
    parser.add_argument("--learning-rate", type=float, default=4e-3)
    parser.add_argument("--lam", type=float, default=0.75)
    parser.add_argument("--candidates", type=int, default=4, help="actions searched for each decision")
    parser.add_argument("--temperature", type=float, default=0.05, help="the part of a typical lead worth one logit")
    parser.add_argument("--prior-weight", type=float, default=0.8, help="how much of its logits the search keeps")
    parser.add_argument("--value-weight", type=float, default=10.0)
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
def search(batch: paleogym.Batch, network: Network, arguments: argparse.Namespace) -> tuple[Tensor, Tensor]:
    """Return the expert's action in each game, and its probabilities for all actions."""
    game = batch.game
    masks = torch.from_numpy(batch.latest.mask)
    logits = network(encoded(game, batch.latest.observation), masks) * arguments.prior_weight
    noisy = logits - torch.empty_like(logits).exponential_().log()  # the highest are samples without replacement
    tried = torch.zeros_like(masks).scatter(1, noisy.topk(arguments.candidates).indices, True) & masks
    rows, actions = tried.numpy().nonzero()

    # A row's copies share a seed, so its candidates meet the same dice and the same redrawn secrets.
    worlds = torch.randint(1 << 62, (batch.size,)).numpy()
    after = batch.take(rows, seeds=worlds[rows]).step(actions)
    goes_on = ~(after.terminated | after.truncated)
    returns = after.reward + after.by_seat(values_of(game, network, after.observation)) * goes_on[:, None]
    worth = torch.zeros_like(logits)
    worth[rows, actions] = torch.from_numpy(returns[np.arange(len(rows)), batch.latest.player[rows]])

    # An action that was not tried counts as the mean of those that were.
    mean = (logits.masked_fill(~tried, -1e9).softmax(dim=1) * worth).sum(dim=1, keepdim=True)
    gain = (worth - mean) * tried / (arguments.temperature * network.points)
    return (noisy + gain).masked_fill(~tried, -1e9).argmax(dim=1), (logits + gain).softmax(dim=1)


def play(rollout: paleogym.Rollout, network: Network, arguments: argparse.Namespace) -> tuple[Tensor, list[float]]:
    """Return the expert's probabilities at each decision, and the mean score of each game that ended."""
    targets = []
    scores = []
    for _ in range(arguments.rollout_steps):
        actions, probabilities = search(rollout.batch, network, arguments)
        targets.append(probabilities)
        step = rollout.step(actions.numpy())
        scores += step.final_scores[step.terminated].mean(axis=1).tolist()
    return torch.cat(targets), scores


def learn(
    game: paleogym.Game,
    network: Network,
    optimizers: list[torch.optim.Optimizer],
    experience: paleogym.Experience,
    targets: Tensor,
    arguments: argparse.Namespace,
) -> dict[str, float]:
    """One pass, since new games are cheaper than a second. Return the losses of the last minibatch."""
    masks = torch.from_numpy(experience.mask)
    returns = torch.from_numpy(experience.returns)
    for rows in torch.randperm(len(targets)).split(arguments.minibatch_size):
        hidden = network.body(encoded(game, experience.observation[rows.numpy()]))
        policy_loss = nn.functional.cross_entropy(network.logits(hidden, masks[rows]), targets[rows])
        value_loss = ((network.values(hidden) - returns[rows]) / network.points).square().mean()
        loss = policy_loss + arguments.value_weight * value_loss

        network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        for optimizer in optimizers:
            optimizer.step()
    return {"policy_loss": policy_loss.item(), "value_loss": value_loss.item()}


def stray(batch: paleogym.Batch) -> None:
    """Play a while at random in an eighth of the games. Self-play alone would never meet what weak players do."""
    for _ in range(200):
        batch.step(batch.random_actions(), where=np.arange(0, batch.size, 8))


def main() -> None:
    arguments = parse_arguments()
    torch.manual_seed(arguments.seed)
    writer = SummaryWriter(arguments.log or f"runs/expert_iteration-{arguments.game}-{int(time.time())}")

    # The lead pays for points as they are scored, which is far easier to learn from than the win alone.
    game = paleogym.load(arguments.game, reward="lead")
    rollout = paleogym.Rollout(game.batch(arguments.games, seed=arguments.seed))
    network = Network(game)
    optimizers = optimizers_for(network, arguments.learning_rate)

    for steps in range(0, arguments.steps, arguments.games * arguments.rollout_steps):
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = arguments.learning_rate * (1 - steps / arguments.steps)
        stray(rollout.batch)
        targets, scores = play(rollout, network, arguments)
        experience = rollout.finish(partial(values_of, game, network), arguments.lam)
        figures = learn(game, network, optimizers, experience, targets, arguments)
        network.standardize.update(encoded(game, experience.observation[::17]))
        if scores:
            figures["final_score"] = float(np.mean(scores))
        for name, figure in figures.items():
            writer.add_scalar(name, figure, steps)
    writer.close()

    agent = paleogym.agents.from_policy(network, name="expert iteration")
    print(paleogym.benchmarks.evaluate(paleogym.load(arguments.game), [agent], games=arguments.evaluation_games))


if __name__ == "__main__":
    main()
