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
from paleogym.agents.heuristics import has_heuristic
from paleogym.agents.networks import afterstates
from paleogym.agents.networks.checkpoints import MIXES, WIN_VALUES, Checkpoint, read_checkpoint
from paleogym.agents.registry import agents_of
from paleogym.agents.sparse.advice import ADVISOR, embedded_advisor
from paleogym.agents.sparse.player import NETWORK
from paleogym.core.agent import BatchAgent
from paleogym.core.chance import branches
from paleogym.core.game import Game
from paleogym.jit.structs import Array
from paleogym.training.description import STEPS, Progress, Run
from paleogym.training.distributed import Workers
from paleogym.training.figures import ActionKinds, explained_variance
from paleogym.training.learner import Learner
from paleogym.training.mixing import needs_mixing
from paleogym.training.model import load_tensors, numbered, prefixed, section, sections, tensors_of
from paleogym.training.networks.choice import CUSTOM, OUR_MODULES, SIZES
from paleogym.training.networks.custom import copy_of
from paleogym.training.networks.export import OnnxExport
from paleogym.training.policy_gradient import damping
from paleogym.training.policy_gradient.built_in import BuiltInModel
from paleogym.training.policy_gradient.loss import Weights
from paleogym.training.policy_gradient.models import Model
from paleogym.training.policy_gradient.module import Critic, ModuleModel
from paleogym.training.policy_gradient.settings import Settings
from paleogym.training.policy_gradient.shards import Objective, Shard
from paleogym.training.policy_gradient.soap import Soap
from paleogym.training.policy_gradient.tables import Company
from paleogym.training.seeding import seeded
from paleogym.util import checks

FITTED_UPDATES = 20  # the spread of scores follows the games for so long, and then stays
WARM_UP_UPDATES = 4
FIRST_GAME_LENGTH = 256.0  # a guess, until a shard has been played
AVERAGED_SHARE = 0.02  # of the updates so far: about so many are averaged into the agent
_STOP = -1.0
_RUNNING_NUMBERS = "updates", "rate_factor", "game_length"  # the attributes that a checkpoint keeps


class Trainer(Learner):
    """`online` plays and learns, and `model`, which is the run's agent, is its running average."""

    networks = NETWORK, CUSTOM
    has_pool = True
    data_parallel = True
    model: Model
    optimizer: Soap

    def __init__(self, run: Run, advisor: Checkpoint | None = None) -> None:
        game = run.game
        self.run = run
        self.settings: Settings = run.settings
        self.advisor = advisor
        self.workers = Workers()
        self.updates = 0
        self.game_length = FIRST_GAME_LENGTH
        self.is_updating = False
        self.kinds = ActionKinds(game)
        self.onnx: OnnxExport | None = None

        names = [name.strip() for name in self.settings.opponents.split(",") if name.strip()]
        self.opponents = [*(agents.load(name, game, 0) for name in names), *run.opponents]
        self.past_selves: deque[tuple[Mapping[str, Array], BatchAgent]] = deque(maxlen=self.settings.past_selves)
        self.teacher = agents.load("heuristic", game, 0) if has_heuristic(game) else None
        # The best response to fixed opponents is deterministic.
        meets_itself = self.settings.pool_share < 1 or self.settings.past_selves > 0 or not self.opponents
        self.mixes = meets_itself and needs_mixing(game)

        self.model, self.online = _new_models(run, advisor)
        # Each worker may have made the user's module before anything was seeded.
        for model in (self.model, self.online):
            self.workers.broadcast([*model.parameters(), *model.buffers()])
        torch.set_num_threads(run.threads_here if run.network.kind == CUSTOM else 1)
        self.optimizer = self.online.new_optimizer(self.settings.soap_side)
        self.rate_factor = damping.FIRST_FACTOR if self.mixes else 1.0
        if self.mixes:
            self.optimizer.param_groups[0]["momentum"] = damping.MOMENTUM

    def update(self, share: float, imitating: bool) -> tuple[int, dict[str, float]]:
        """Play a shard and learn from it. Returns the decisions of all the workers, and figures to log."""
        settings = self.settings
        if settings.past_selves and self.updates % settings.updates_a_self == 0:
            self.remember(tensors_of(self.model))
        self.updates += 1
        key = branches(branches(self.run.seed, self.updates), self.workers.rank)[0]
        with seeded(int(key), self.run.device):  # each worker's dropout is its own, and repeats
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
        self.average_weights()
        self.game_length = decisions / games
        figures |= {"game_length": self.game_length, "kept": samples / decisions}
        return int(decisions), figures | self.describe(shards[0])

    def play(self, imitating: bool, decisions: int, key: np.uint64) -> list[Shard]:
        settings = self.settings
        objective = Objective(settings.win_weight, settings.margin_weight / self.online.spread.item(), settings.trace)
        pool = [*self.opponents, *(agent for _, agent in self.past_selves)]
        if imitating:
            company = Company(self.game_length, teacher=self.teacher)
        else:
            company = Company(self.game_length, pool, settings.pool_share)
        return self.online.play(objective, company, decisions, key)

    def learn(self, shards: Sequence[Shard], weights: Weights, share: float, key: np.uint64) -> dict[str, float]:
        """Pass over the samples, in as many steps on every worker. Returns figures for the mean sample."""
        settings = self.settings
        random = np.random.default_rng(key)
        rate = settings.imitation_learning_rate if weights.imitating else settings.learning_rate * self.rate_factor
        minibatches = settings.imitation_minibatches if weights.imitating else settings.minibatches
        schedule = 1 - 0.95 * share
        self.optimizer.param_groups[0]["lr"] = rate * min(self.updates / WARM_UP_UPDATES, 1) * schedule
        self.online.prepare(shards, self.workers)
        steps = []
        for _ in range(settings.epochs):
            parts = [np.array_split(random.permutation(len(shard.slots)), minibatches) for shard in shards]
            for rows in zip(*parts, strict=True):
                steps.append(self.online.learn(weights, shards, rows, self.optimizer, self.workers))
        samples_a_step = max(sum(len(shard.slots) for shard in shards), 1) / minibatches
        if self.mixes and not weights.imitating:
            divergences = [step["approx_kl"] / samples_a_step / self.workers.size for step in steps]
            self.rate_factor = damping.next_factor(self.rate_factor, self.workers.total(divergences), schedule)
        return {name: sum(step[name] for step in steps) / len(steps) / samples_a_step for name in steps[0]}

    def fit_spread(self, spread: float) -> None:
        """Early in a new network's life, move its unit of score towards the games'."""
        if self.online.fitted.item() < FITTED_UPDATES:
            self.online.fitted += 1
            self.online.spread += max(0.3, 1 / self.online.fitted.item()) * (max(spread, 1.0) - self.online.spread)

    @torch.no_grad()
    def average_weights(self) -> None:
        """Move `model` towards `online`. The average has less of the gradients' noise."""
        share = damping.AVERAGED_SHARE if self.mixes else AVERAGED_SHARE
        for name, average in self.model.named_parameters():
            if average.is_floating_point():
                average.lerp_(self.online.get_parameter(name), 1 / (1 + share * self.updates))
        for name, buffer in self.model.named_buffers():
            buffer.copy_(self.online.get_buffer(name))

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
    def why_not(cls, game: Game) -> str | None:
        if any(len(game.internal.rules.side(seat)) == game.num_players for seat in range(game.num_players)):
            return "its seats do not compete"
        return None

    @classmethod
    def for_run(cls, run: Run, weights: Checkpoint | None, resume: bool) -> Self:
        trainer = cls(run, _advisor_for(run, weights, resume))
        # These compile before the clock starts.
        trainer.play(False, 1, np.uint64(0))
        if trainer.teacher is not None and run.settings.imitation_share:
            trainer.play(True, 1, np.uint64(0))
        if isinstance(trainer.model, ModuleModel) and trainer.workers.rank == 0:
            trainer.onnx = OnnxExport(trainer.model.name, trainer.model.network, run.game, trainer.mixes)
        return trainer

    def imitation_budget(self, progress: Progress) -> float:
        if self.teacher is None:
            return 0.0
        most = self.settings.imitation_steps if progress.unit == STEPS else self.settings.imitation_seconds
        return min(self.settings.imitation_share * progress.budget, most)

    def advance(self, progress: Progress) -> dict[str, float]:
        self.is_updating = True
        self.workers.total([progress.share_of_stage, progress.imitating])
        decisions, figures = self.update(progress.share_of_stage, progress.imitating)
        self.is_updating = False
        progress.samples += decisions
        return figures

    def assist(self) -> None:
        self.is_updating = True
        while True:
            share, imitating = self.workers.total([0.0, 0.0])  # which are the first worker's
            if share == _STOP:
                return
            self.update(share, bool(imitating))

    def stored(self) -> dict[str, Any]:
        facts: dict[str, Any] = {"workers": self.workers.size, MIXES: self.mixes, WIN_VALUES: True}
        if self.advisor is not None:
            names = "features", *afterstates.Prior._fields
            facts[ADVISOR] = {name: self.advisor.header["training"][name] for name in names}
        return facts

    def extras(self) -> dict[str, Array]:
        if self.advisor is None:
            return {}
        return prefixed(ADVISOR, {name: self.advisor.tensors[name] for name in afterstates.shapes_for(0)})

    def state(self) -> dict[str, Array]:
        past_selves = numbered("past_selves", [tensors for tensors, _ in self.past_selves])
        numbers = {name: np.array([getattr(self, name)]) for name in _RUNNING_NUMBERS}
        return numbers | prefixed("online", tensors_of(self.online)) | past_selves

    def restore(self, state: Mapping[str, Array]) -> None:
        stored = section("online", state) or tensors_of(self.model)
        new_critic = prefixed("critic", section("critic", tensors_of(self.online)))  # where none is stored
        load_tensors(self.online, new_critic | stored, "the checkpoint")
        for name in state.keys() & _RUNNING_NUMBERS:
            setattr(self, name, state[name].item())
        for tensors in sections("past_selves", state):
            self.remember(tensors)

    def export(self, folder: Path) -> None:
        if self.onnx is not None:
            self.onnx.write(folder)

    def agent(self) -> BatchAgent | None:
        """The checkpoint of a module without an export gives none."""
        return self.model.agent(tensors_of(self.model), self.mixes) if self.run.network.kind == CUSTOM else None

    def close(self) -> None:
        self.online.close()
        if not self.is_updating:  # otherwise the other workers are stopping too, or are lost
            self.workers.total([_STOP, 0.0])


def _new_models(run: Run, advisor: Checkpoint | None) -> tuple[Model, Model]:
    """Two with the same weights: the average, and the one that learns."""
    sizes = {name: getattr(run.settings, name) for name in SIZES}
    for name, size in sizes.items():
        if size != getattr(Settings, name) and run.network.source not in OUR_MODULES:
            raise ValueError(f"the setting {name} shapes only two networks: add --network {' or '.join(OUR_MODULES)}")
    if run.network.kind != CUSTOM:
        average = BuiltInModel(run.game, advisor, 1)
        online = BuiltInModel(run.game, advisor, run.threads_here)
        online.load_state_dict(average.state_dict())
        return average, online
    if advisor is not None:
        raise ValueError("only the built-in network takes an advisor: leave out one of the two")
    module = run.network.build(run.game, **sizes)
    return (
        ModuleModel(run.game, run.network.name, module).to(run.device),
        ModuleModel(run.game, run.network.name, copy_of(module), Critic(run.game)).to(run.device),
    )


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
        raise ValueError(f"an advisor must be a network of the method td, and {checks.show(name)} is not")
    return checkpoint
