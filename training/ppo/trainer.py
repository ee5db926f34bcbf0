"""Self-play with masked PPO: one network in every seat, begun by imitating the game's heuristic."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from paleogym import agents
from paleogym.agents.networks.checkpoints import MIXES
from paleogym.benchmarks.workers.executor import Executor
from paleogym.core.agent import BatchAgent
from paleogym.core.chance import branches
from paleogym.core.game import Game
from paleogym.jit.structs import Array
from paleogym.training.figures import ActionKinds, explained_variance
from paleogym.training.learner import STEPS, Learner, Progress, Setup
from paleogym.training.mixing import needs_mixing
from paleogym.training.model import numbered, sections, tensors_of
from paleogym.training.networks.choice import CUSTOM, ENTITY, MLP, NetworkChoice
from paleogym.training.networks.export import OnnxExport
from paleogym.training.ppo.games import Collector, GameScale, Rollout, Shard, ShardWorker, new_model, scale_of
from paleogym.training.ppo.models import MARGIN, WIN, CustomModel, Model, log_policy_of
from paleogym.training.ppo.settings import Settings


class Trainer(Learner):
    """The `ppo` method."""

    networks = ENTITY, MLP, CUSTOM
    uses_device = has_pool = True
    model: Model

    def __init__(
        self,
        game: Game,
        settings: Settings,
        seed: int,
        scale: GameScale,
        network: NetworkChoice,
        device: torch.device | str = "cpu",
        opponents: Sequence[Any] = (),
    ) -> None:
        self.game, self.settings, self.network, self.kinds = game, settings, network.kind, ActionKinds(game)
        self.model = new_model(game, settings, network).to(device)
        self.opponents = [name.strip() for name in settings.opponents.split(",") if name.strip()] + list(opponents)
        self.collector = Collector(game, settings, seed, scale, self.model, self.opponents)
        self.optimizer = torch.optim.Adam(self.model.parameters(), eps=1e-5, fused=True)
        # The best response to fixed opponents is deterministic.
        meets_itself = settings.pool_share < 1 or settings.past_selves > 0 or not self.opponents
        self.mixes = meets_itself and needs_mixing(game)
        self.updates = 0
        self.teacher: BatchAgent | None = None
        self.executor: Executor | None = None  # which then plays the games instead
        self.shards: list[dict[str, Array]] = []  # the state of each worker's games
        self.onnx: OnnxExport | None = None

    @classmethod
    def for_run(cls, setup: Setup) -> Self:
        game, settings, progress, stored = setup.game, setup.settings, setup.progress, setup.stored
        torch.set_num_threads(setup.threads)
        network = setup.network or NetworkChoice(cls.networks[0])
        scale = GameScale(**stored["yardsticks"]) if stored else scale_of(game, agents.load(progress.rival, game, 0))
        trainer = cls(game, settings, setup.seed, scale, network, setup.device, setup.opponents)
        trainer.teacher = agents.load(progress.rival, game, progress.seed)
        if stored is None:
            first = trainer.collector.collect(setup.seed, trainer.teacher)
            trainer.model.fit(trainer.collector.encode(first.observations.numpy()))
            if progress.rival == "heuristic" and settings.imitation_seconds and settings.imitation_steps:
                most = settings.imitation_steps if progress.unit == STEPS else settings.imitation_seconds
                progress.imitation_until = min(settings.imitation_share * progress.budget, most)
        if isinstance(trainer.model, CustomModel):
            trainer.onnx = OnnxExport(network.name, trainer.model.network, game, trainer.mixes)
        if setup.on_ray is not None:
            pool = [agents.load(name, game, 0) for name in trainer.opponents]
            trainer.executor = setup.on_ray(partial(ShardWorker, game, settings, scale, network, pool))
            trainer.gather(trainer.executor, setup.seed, progress.rival)  # workers start before the clock does
        return trainer

    def advance(self, progress: Progress) -> dict[str, float]:
        imitating, share = progress.imitating, progress.share_of_stage
        if self.settings.past_selves and self.updates % self.settings.updates_a_self == 0:
            self.collector.pool.remember(self.model, tensors_of(self.model))
        key = int(branches(progress.seed, ~self.updates)[0])  # not by samples, which the pool may leave unchanged
        if self.executor is None:
            rollout = self.collector.collect(key, self.teacher if imitating else None)
        else:
            rollout = self.gather(self.executor, key, progress.rival if imitating else None)
        self.updates += 1
        progress.samples += len(rollout.actions)
        if len(rollout.actions) < 2:  # the pool made nearly every move
            return {}
        return self.learn(rollout, imitating, share) | self._describe(rollout)

    def gather(self, executor: Executor, key: int, teacher: str | None) -> Rollout:
        """A rollout whose games are divided among the workers."""
        count = min(executor.size, self.settings.games)
        games, tensors = -(-self.settings.games // count), tensors_of(self.model)
        states = self.shards if len(self.shards) == count else [{}] * count
        futures = [
            executor.submit(Shard(games, state, tensors, self.collector.pool.snapshots, teacher, own_key))
            for state, own_key in zip(states, branches(key, np.arange(count)).tolist(), strict=True)
        ]
        parts, self.shards = map(list, zip(*(future.result() for future in futures), strict=True))
        return Rollout(*(torch.from_numpy(np.concatenate(column)) for column in zip(*parts, strict=True)))

    def learn(self, rollout: Rollout, imitating: bool, progress: float) -> dict[str, float]:
        """Pass `epochs` times over a rollout. Returns the mean of each minibatch's figures."""
        settings, device = self.settings, self.collector.device
        rate = settings.imitation_learning_rate if imitating else settings.learning_rate
        self.optimizer.param_groups[0]["lr"] = rate * (1 - 0.9 * progress)
        advantages = rollout.residuals[:, WIN] + settings.margin_weight * rollout.residuals[:, MARGIN]
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        columns = rollout.masks, rollout.actions, rollout.log_probabilities, advantages, rollout.returns
        size = settings.imitation_minibatch if imitating else settings.minibatch
        parts, logged = max(len(advantages) // size, 1), []
        self.model.train()
        orders = [torch.randperm(len(advantages)) for _ in range(settings.epochs)]
        for rows in (rows for order in orders for rows in order.tensor_split(parts)):
            observations = self.collector.encode(rollout.observations.index_select(0, rows).numpy())
            minibatch = (column.index_select(0, rows).to(device) for column in columns)
            loss, figures = self._loss(imitating, observations, *minibatch)
            self.optimizer.zero_grad()
            loss.backward()
            figures["gradient_norm"] = torch.nn.utils.clip_grad_norm_(self.model.parameters(), settings.max_grad_norm)
            self.optimizer.step()
            logged.append(torch.stack(list(figures.values())).detach())
        return dict(zip(figures, torch.stack(logged).mean(dim=0).tolist(), strict=True))

    def _loss(self, imitating: bool, *minibatch: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        observations, masks, actions, before, advantages, returns = minibatch
        settings, (logits, values) = self.settings, self.model(observations, masks)
        log_policy = log_policy_of(logits, masks)
        chosen = log_policy.gather(1, actions[:, None])[:, 0]
        # Not `exp`, which is ten times slower where it underflows, as at every illegal action.
        entropy = -(log_policy.softmax(dim=1) * log_policy).sum(dim=1).mean()
        figures = {"entropy": entropy, "value_loss": (values - returns).square().mean()}
        if imitating:
            figures["policy_loss"] = loss = -chosen.mean()
        else:
            ratio = (chosen - before).exp()
            clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
            figures["policy_loss"] = -torch.minimum(ratio * advantages, clipped * advantages).mean()
            figures["approx_kl"] = (ratio - 1 - (chosen - before)).mean()
            figures["clip_fraction"] = (ratio != clipped).float().mean()
            loss = figures["policy_loss"] - settings.entropy_weight * entropy
        return loss + settings.value_weight * figures["value_loss"], figures

    def _describe(self, rollout: Rollout) -> dict[str, float]:
        returns = rollout.returns[:, WIN, 0]
        return {
            "explained_variance": explained_variance(returns - rollout.residuals[:, WIN], returns),
            "game_length": rollout.game_lengths.mean().item(),
            **self.kinds.rates(self.kinds.count(rollout.masks.numpy(), rollout.actions.numpy())),
        }

    def stored(self) -> dict[str, Any]:
        return {"yardsticks": self.collector.scale._asdict(), MIXES: self.mixes}

    def state(self) -> dict[str, Array]:
        state = {"updates": np.array([self.updates]), **self.collector.state()}
        return state | numbered("snapshots", self.collector.pool.snapshots) | numbered("shards", self.shards)

    def restore(self, state: Mapping[str, Array]) -> None:
        if state:
            self.updates, self.shards = state["updates"].item(), sections("shards", state)
            self.collector.restore(state)
            for tensors in sections("snapshots", state):
                self.collector.pool.remember(self.model, tensors)

    def export(self, folder: Path) -> None:
        if self.onnx is not None:
            self.onnx.write(folder)

    def agent(self) -> Any:
        if not isinstance(self.model, CustomModel):
            return None
        return agents.from_policy(self.model.network, self.model.name, sample=self.mixes)
