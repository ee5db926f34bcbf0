"""The loop: play a shard of games with one set of weights, and then take a few steps on its decisions."""

import math
from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch

from paleogym import agents
from paleogym.agents.champions import weights_of
from paleogym.agents.networks import afterstates
from paleogym.agents.networks.checkpoints import Checkpoint, numbered, prefixed, read_checkpoint, sections, tensors_of
from paleogym.agents.registry import agents_of, has_heuristic
from paleogym.agents.sparse.advice import ADVISOR, embedded_advisor
from paleogym.agents.sparse.network import Network
from paleogym.core.agent import BatchAgent
from paleogym.core.chance import branches
from paleogym.core.mixing import needs_mixing
from paleogym.jit.structs import Array
from paleogym.training.learner import STEPS, Progress, Run, listed_names
from paleogym.training.logs import ActionKinds, explained_variance
from paleogym.training.network_learner import Model, NetworkLearner, new_models
from paleogym.training.networks.built_in import BuiltInModel, Gradients
from paleogym.training.networks.module import ModuleModel
from paleogym.training.policy_gradient import damping
from paleogym.training.policy_gradient.games import play_alone
from paleogym.training.policy_gradient.loss import Figures, Weights, add_gradients, module_loss
from paleogym.training.policy_gradient.returns import Objective, Shard
from paleogym.training.policy_gradient.settings import Settings
from paleogym.training.policy_gradient.tables import Company, play_at_tables
from paleogym.util import checks

WARM_UP_UPDATES = 4
FIRST_GAME_LENGTH = 256.0  # a guess, until a shard has been played
AVERAGED_SHARE = 0.02  # of the updates so far: about so many are averaged into the agent


class Trainer(NetworkLearner[Model]):
    """The methods `mmd` and `ppo`."""

    has_pool = True
    kept_numbers = "updates", "rate_factor", "game_length"

    def __init__(self, run: Run, advisor: Checkpoint | None = None) -> None:
        game = run.game
        self.settings: Settings = run.settings
        self.advisor = advisor
        self.game_length = FIRST_GAME_LENGTH
        self.kinds = ActionKinds(game)

        names = listed_names(self.settings.opponents)
        self.opponents = [*(agents.load(name, game, 0) for name in names), *run.opponents]
        self.past_selves: deque[tuple[Mapping[str, Array], BatchAgent]] = deque(maxlen=self.settings.past_selves)
        imitates = self.settings.imitation_share > 0 and has_heuristic(game)
        self.teacher = agents.load("heuristic", game, 0) if imitates else None
        # The best response to fixed opponents is deterministic.
        meets_itself = self.settings.pool_share < 1 or self.settings.past_selves > 0 or not self.opponents
        super().__init__(run, meets_itself and needs_mixing(game), new_models(run, advisor))
        self.rate_factor = damping.FIRST_FACTOR if self.mixes else 1.0
        if self.mixes:
            self.optimizer.param_groups[0]["momentum"] = damping.MOMENTUM

    def advance(self, progress: Progress) -> dict[str, float]:
        decisions, figures = self.update(progress.share_of_stage, progress.imitating)
        progress.samples += decisions
        return figures

    def update(self, share: float, imitating: bool) -> tuple[int, dict[str, float]]:
        """Play a shard and learn from it. Returns the decisions of all the workers, and figures to log."""
        settings = self.settings
        if settings.past_selves and self.updates % settings.updates_a_self == 0:
            self.remember(tensors_of(self.model))
        self.updates += 1
        key = branches(branches(self.run.seed, self.updates), self.workers.rank)[0]
        shards = self.play(imitating, math.ceil(settings.shard / self.workers.size), key)
        totals = np.sum([shard.totals.item() for shard in shards], axis=0)
        power = sum(np.square(shard.targets["advantage"], dtype=np.float64).sum() for shard in shards)
        samples, decisions, games, squares, power = self.workers.total([*totals, power])
        weights = Weights(
            magnet=settings.magnet_weight ** (1 - share) * settings.final_magnet_weight**share,
            value=settings.value_weight,
            clip=settings.clip,
            scale=(power / max(samples, 1) + 1e-8) ** -0.5,
            imitating=imitating,
        )
        figures = self.learn(shards, weights, share, key)
        self.fit_spread(math.sqrt(squares / games))
        self.average_weights(damping.AVERAGED_SHARE if self.mixes else AVERAGED_SHARE)
        self.game_length = decisions / games
        figures |= {"game_length": self.game_length, "kept": samples / decisions}
        return int(decisions), figures | self.describe(shards[0])

    def play(self, imitating: bool, decisions: int, key: np.uint64) -> list[Shard]:
        """Whole games with so many of the network's decisions, as a shard for each thread."""
        settings = self.settings
        objective = Objective(settings.win_weight, settings.margin_weight / self.online.spread.item(), settings.trace)
        pool = [*self.opponents, *(agent for _, agent in self.past_selves)]
        if imitating:
            company = Company(self.game_length, teacher=self.teacher)
        elif pool or isinstance(self.online, ModuleModel):
            company = Company(self.game_length, pool, settings.pool_share)
        else:
            return play_alone(self.online, objective, decisions, key)
        return play_at_tables(self.online, objective, company, decisions, key)

    def learn(self, shards: Sequence[Shard], weights: Weights, share: float, key: np.uint64) -> dict[str, float]:
        """Pass over the samples, in as many steps on every worker. Returns figures for the mean sample."""
        settings = self.settings
        random = np.random.default_rng(key)
        rate = settings.imitation_learning_rate if weights.imitating else settings.learning_rate * self.rate_factor
        minibatches = settings.imitation_minibatches if weights.imitating else settings.minibatches
        schedule = 1 - 0.95 * share
        self.optimizer.param_groups[0]["lr"] = rate * min(self.updates / WARM_UP_UPDATES, 1) * schedule
        if isinstance(self.online, BuiltInModel):
            self.online.prepare(shards[0].slots, self.workers)
        steps = []
        for _ in range(settings.epochs):
            parts = [np.array_split(random.permutation(len(shard.slots)), minibatches) for shard in shards]
            for rows in zip(*parts, strict=True):
                steps.append(self.step(weights, shards, rows))
        samples_a_step = max(sum(len(shard.slots) for shard in shards), 1) / minibatches
        if self.mixes and not weights.imitating:
            divergences = [step["approx_kl"] / samples_a_step / self.workers.size for step in steps]
            self.rate_factor = damping.next_factor(self.rate_factor, self.workers.total(divergences), schedule)
        return {name: sum(step[name] for step in steps) / len(steps) / samples_a_step for name in steps[0]}

    def step(self, weights: Weights, shards: Sequence[Shard], rows: Sequence[Array]) -> dict[str, float]:
        """Descend the loss of these rows of each shard. Returns this worker's `Figures`, and the gradient's norm."""
        sums = np.zeros(len(shards), Figures.dtype)
        if isinstance(self.online, BuiltInModel):
            configs = self.run.game.internal.configs

            def add(network: Network, gradients: Gradients, thread: int) -> None:
                own = np.zeros(1, Figures.dtype)  # threads that wrote side by side would slow each other
                add_gradients(network, gradients, weights, configs, shards[thread], rows[thread], own)
                sums[thread] = own[0]

            norm = self.online.descend(add, range(len(shards)), self.optimizer, self.workers)
        else:
            self.online.train()
            loss = None
            if len(rows[0]) > 1:  # batch normalisation refuses a single row
                loss, figures = module_loss(self.online, weights, shards[0], rows[0])
                sums[0] = tuple(figures[name].item() for name in Figures.fields)
            norm = self.online.descend(loss, self.optimizer, self.workers)
        return {name: sums[name].sum().item() for name in Figures.fields} | {"gradient_norm": norm}

    def remember(self, tensors: Mapping[str, Array]) -> None:
        """Add a past self to the pool, in place of the oldest."""
        self.past_selves.append((tensors, self.model.agent(tensors, self.mixes)))

    def describe(self, shard: Shard) -> dict[str, float]:
        targets = shard.targets
        if len(targets) == 0:
            return {}
        returns = torch.from_numpy(targets["values"][:, 0].copy())
        values = returns - torch.from_numpy(targets["advantage"].copy())
        choices = self.kinds.count(shard.slots, targets["rank"], targets["weight"])
        return {"explained_variance": explained_variance(values, returns), **self.kinds.rates(choices)}

    # The rest is what a run asks of any `Learner`.

    @classmethod
    def for_run(cls, run: Run, weights: Checkpoint | None, resume: bool) -> Self:
        trainer = cls(run, _advisor_for(run, weights, resume))
        # These compile before the clock starts.
        trainer.play(False, 1, np.uint64(0))
        if trainer.teacher is not None:
            trainer.play(True, 1, np.uint64(0))
        return trainer

    def imitation_budget(self, progress: Progress) -> float:
        if self.teacher is None or self.run.start is not None:
            return 0.0
        most = self.settings.imitation_steps if progress.unit == STEPS else self.settings.imitation_seconds
        return min(self.settings.imitation_share * progress.budget, most)

    def stored(self) -> dict[str, Any]:
        facts = super().stored()
        if self.advisor is not None:
            names = "features", *afterstates.Prior._fields
            facts[ADVISOR] = {name: self.advisor.header["training"][name] for name in names}
        return facts

    def extras(self) -> dict[str, Array]:
        if self.advisor is None:
            return {}
        return prefixed(ADVISOR, {name: self.advisor.tensors[name] for name in afterstates.shapes_for(0)})

    def state(self) -> dict[str, Array]:
        return super().state() | numbered("past_selves", [tensors for tensors, _ in self.past_selves])

    def restore(self, state: Mapping[str, Array]) -> None:
        super().restore(state)
        for tensors in sections("past_selves", state):
            self.remember(tensors)


def _advisor_for(run: Run, weights: Checkpoint | None, resume: bool) -> Checkpoint | None:
    """A resumed run keeps its own. Weights that learnt beside an advisor are of no use without one."""
    name = run.settings.advisor
    if weights is not None and (resume or not name):
        return embedded_advisor(weights)
    if not name:
        return None
    is_named = checks.plain(name) in agents_of(run.game).named
    path = weights_of(run.game, checks.plain(name)) if is_named else Path(name).expanduser()
    checkpoint = read_checkpoint(path, run.game)
    if checkpoint.header["network"] != afterstates.NETWORK:
        raise ValueError(f"an advisor must be a network of the method td on features, and {checks.show(name)} is not")
    return checkpoint
