"""Self-play with masked PPO: one network in every seat, begun by imitating a teacher. `ppo_games` plays the games."""

from collections import deque
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import torch

from paleogym import agents
from paleogym.benchmarks.workers.executor import Executor
from paleogym.core.agent import BatchAgent
from paleogym.core.game import Game
from paleogym.jit.structs import Array
from paleogym.training.learner import CheckedSettings, Learner, Progress, Setup, setting
from paleogym.training.model import Model, tensors_of
from paleogym.training.ppo.games import Collector, Experience, Shard, Yardsticks, hire_collector, yardsticks_of

IMITATION_SHARE = 0.4  # of a new run, in a game with a heuristic


@dataclass(frozen=True)
class Settings(CheckedSettings):
    width: int = setting(256, 1, 1 << 14)
    depth: int = setting(2, 1, 64)
    games: int = setting(256, 1, 1 << 16)  # played at once
    steps: int = setting(128, 1, 1 << 16)  # in each game, between updates
    minibatch: int = setting(2048, 1, 1 << 32)
    learning_rate: float = setting(3e-4)  # falls to a tenth over the run
    imitation_minibatch: int = setting(512, 1, 1 << 32)
    imitation_learning_rate: float = setting(4e-3)
    trace: float = setting(0.9, high=1)  # lambda, for each of a seat's own decisions; nothing is discounted
    clip: float = setting(0.2)
    entropy_weight: float = setting(0.003)
    value_weight: float = setting(1.0)
    margin_weight: float = setting(1.0)  # of gaining one standard deviation of score on the others, against a win
    epochs: int = setting(1, 1, 100)  # one is best, since fresh games cost little beside the network
    imitation_seconds: float = setting(180.0)  # at most
    opponents: str = setting("")  # agents' names for the pool, with commas between
    past_selves: int = setting(0, 0, 100)  # the latest so many are in the pool too ...
    updates_a_self: int = setting(20, 1, 1 << 32)  # ... one after every so many updates
    pool_share: float = setting(0.25, high=1)  # of games, if there is a pool


class Trainer(Collector, Learner):
    network = "mlp"
    model: Model

    def __init__(
        self, game: Game, settings: Settings, seed: int, yardsticks: Yardsticks, device: torch.device | str = "cpu"
    ) -> None:
        self.opponents = [name.strip() for name in settings.opponents.split(",") if name.strip()]
        super().__init__(game, settings, seed, yardsticks, device, self.opponents)
        self.optimizer = torch.optim.Adam(self.model.parameters(), eps=1e-5, fused=True)
        self.updates = 0
        self.past_selves: deque[dict[str, Array]] = deque(maxlen=settings.past_selves)
        self.teacher: BatchAgent | None = None
        self.executor: Executor | None = None  # which then plays the games instead

    @classmethod
    def for_run(cls, setup: Setup) -> Self:
        game, progress, stored = setup.game, setup.progress, setup.stored
        torch.set_num_threads(setup.threads)
        rival = agents.load(progress.rival, game, 0)
        yardsticks = Yardsticks(**stored["yardsticks"]) if stored else yardsticks_of(game, rival)
        trainer = cls(game, setup.settings, setup.seed, yardsticks, setup.device)
        trainer.teacher = agents.load(progress.rival, game, progress.seed)
        if stored is None:
            trainer.model.input.fit(trainer._inputs(trainer.collect(trainer.teacher).observations.numpy()))
            if progress.rival == "heuristic":
                progress.imitation_until = min(IMITATION_SHARE * progress.budget, setup.settings.imitation_seconds)
        if setup.on_ray is not None:
            pool = [agents.load(name, game, setup.seed) for name in trainer.opponents]
            trainer.executor = setup.on_ray(partial(hire_collector, game, setup.settings, setup.seed, yardsticks, pool))
            trainer.gather(trainer.executor, progress.rival)  # workers start before the clock does
        return trainer

    def advance(self, progress: Progress) -> dict[str, float]:
        if self.settings.past_selves and self.updates % self.settings.updates_a_self == 0:
            self.past_selves.append(tensors_of(self.model))
            self.pool.remember(self.past_selves[-1])
        if self.executor is None:
            experience = self.collect(self.teacher if progress.imitating else None)
        else:
            experience = self.gather(self.executor, progress.rival if progress.imitating else None)
        self.updates += 1
        progress.samples += len(experience.actions)
        return self.learn(experience, progress.imitating, progress.share_of_stage)

    def gather(self, executor: Executor, teacher: str | None) -> Experience:
        """`collect`, with the games divided among the workers."""
        shards = min(executor.size, self.settings.games)
        shard = Shard(-(-self.settings.games // shards), tensors_of(self.model), list(self.past_selves), teacher)
        parts = list(executor.results([[shard]] * shards))
        return Experience(*(torch.from_numpy(np.concatenate(column)) for column in zip(*parts, strict=True)))

    def stored(self) -> dict[str, Any]:
        return {"yardsticks": self.yardsticks._asdict()}

    def learn(self, experience: Experience, imitating: bool, progress: float) -> dict[str, float]:
        settings = self.settings
        if len(experience.actions) < 2:  # the pool made nearly every move
            return {}
        rate = settings.imitation_learning_rate if imitating else settings.learning_rate
        self.optimizer.param_groups[0]["lr"] = rate * (1 - 0.9 * progress)
        advantages = (experience.advantages - experience.advantages.mean()) / (experience.advantages.std() + 1e-8)
        order = torch.cat([torch.randperm(len(advantages), generator=self.random) for _ in range(settings.epochs)])
        size = min(settings.imitation_minibatch if imitating else settings.minibatch, len(advantages))
        observations, *columns = experience._replace(advantages=advantages)
        for rows in order.split(size):
            masks, actions, before, advantages, returns = (
                part.index_select(0, rows).to(self.device) for part in columns
            )
            log_policy, values = self.model(self._inputs(observations.index_select(0, rows).numpy()), masks)
            chosen = log_policy.gather(1, actions[:, None])[:, 0]
            if imitating:
                loss = -chosen.mean()
            else:
                ratio = (chosen - before).exp()
                clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
                gain = torch.minimum(ratio * advantages, clipped * advantages).mean()
                # Not `exp`, which is ten times slower where it underflows, as at every illegal action.
                entropy = -(log_policy.softmax(dim=1) * log_policy).sum(dim=1).mean()
                loss = -gain - settings.entropy_weight * entropy
            value_loss = (values - returns).square().mean()
            self.optimizer.zero_grad()
            (loss + settings.value_weight * value_loss).backward()
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
            self.optimizer.step()
        return {"policy_loss": loss.item(), "value_loss": value_loss.item()}
