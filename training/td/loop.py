"""The loop: play a window of many games with one set of weights, and then take a few steps on its afterstates."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from paleogym.agents.networks.checkpoints import numbered, sections
from paleogym.agents.value.afterstates import Objective
from paleogym.core.agent import BatchAgent
from paleogym.core.chance import branches
from paleogym.core.game import Game
from paleogym.jit.structs import Array
from paleogym.training.learner import Progress, Run, listed_names
from paleogym.training.logs import explained_variance
from paleogym.training.network_learner import NetworkLearner, Trained
from paleogym.training.td.evaluators import TorchEvaluator
from paleogym.training.td.games import new_games, restore_games, stored_games
from paleogym.training.td.loss import Samples, loss_of
from paleogym.training.td.moves import Behaviour
from paleogym.training.td.pool import Pool
from paleogym.training.td.returns import VALUES
from paleogym.training.td.self_play import Evaluate, Played, SelfPlay
from paleogym.training.td.settings import Settings
from paleogym.training.td.tables import table_numbers
from paleogym.training.td.teacher import Teacher, built_in_agent

WARM_UP_STEPS = 100
AVERAGED_SHARE = 0.02  # of the updates so far: about so many are averaged into the agent


class Piece(NamedTuple):
    """What some decisions add to a step. The last two are of the movers' values."""

    gradients: Sequence[Tensor]
    errors: Tensor
    returns: Tensor


def joined(first: Piece, second: Piece) -> Piece:
    return Piece(
        gradients=[one + other for one, other in zip(first.gradients, second.gradients, strict=True)],
        errors=torch.cat([first.errors, second.errors]),
        returns=torch.cat([first.returns, second.returns]),
    )


def _between(first: float, final: float, share: float) -> float:
    """On a logarithmic scale."""
    return float(first ** (1 - share) * final**share)


class Loop(NetworkLearner[Trained]):
    """All of `td` that is the same for the built-in network and for a torch module."""

    fitted_updates = 80  # until its play is sane: clumsy games spread the scores twice as far
    in_torch: TorchEvaluator

    def __init__(self, run: Run, tables: Sequence[Game], models: tuple[Trained, Trained]) -> None:
        super().__init__(run, False, models)
        self.settings: Settings = run.settings
        self.tables = tables
        settings = self.settings
        workers = self.workers
        numbers = table_numbers(max(settings.games, workers.size), len(tables), settings.variant_share)
        own = numbers[workers.rank :: workers.size].copy()
        self.games = new_games(tables, own, branches(run.seed, -1 - workers.rank)[0])
        self.games_by_worker = workers.gather(stored_games(self.games))
        given: list[str | BatchAgent] = [*listed_names(settings.opponents), *run.opponents]
        self.opponents = [built_in_agent(agent, "an opponent of td", run.game) for agent in given]
        pooled_games = round(settings.pool_share * (own == 0).sum())
        pool = Pool(self.opponents, pooled_games, run.threads_here) if self.opponents else None
        self.self_play = SelfPlay(tables, self.games, pool, settings.window, run.threads_here, run.device)

    @cached_property
    def teacher(self) -> Teacher:
        """Loaded only for its stage, so that a later resume does without its file."""
        return Teacher(self.settings.teacher, self.tables, self.games.tables, self.run.threads_here)

    def evaluator(self) -> Evaluate:
        """With the latest weights."""
        return self.in_torch

    def watch(self, time: int) -> None:
        """Called before each move of the games."""

    def advance(self, progress: Progress) -> dict[str, float]:
        settings = self.settings
        self.updates += 1
        share = progress.spent / progress.budget
        played = self.play(share, progress.imitating, int(branches(progress.key, self.workers.rank)[0]))
        teacher_weight = _between(settings.teacher_weight, settings.final_teacher_weight, progress.share_of_stage)
        figures = self.learn(Samples(played.window, self.games.tables, teacher_weight, self.run.device), share)
        decisions, ended, squares = self.workers.total([played.window.steps.size, *played.endings])
        if ended:
            self.fit_spread(math.sqrt(squares / ended))
            figures["game_length"] = decisions / ended
        self.average_weights(AVERAGED_SHARE)
        self.games_by_worker = self.workers.gather(stored_games(self.games))
        progress.samples += int(decisions)
        return figures | self.self_play.kinds.rates(played.choices)

    def objective(self) -> Objective:
        return Objective(self.online.spread.item(), self.settings.win_weight)

    def behaviour(self, share: float) -> Behaviour:
        settings = self.settings
        # Styles widen the spread of scores, which is the unit of their own bonus.
        has_unit = self.online.fitted.item() >= self.fitted_updates
        return Behaviour(
            trace=settings.trace,
            temperature=_between(settings.temperature, settings.final_temperature, share),
            exploration=settings.exploration,
            style_share=settings.style_share if has_unit else 0.0,
            style_bonus=settings.style_bonus,
            random_starts=settings.random_starts,
        )

    def play(self, share: float, is_taught: bool, key: int) -> Played:
        def watch(time: int, key: int, policies: Array) -> None:
            self.watch(time)
            if is_taught:
                self.teacher.write_policies(self.games.slots, key, policies)

        self.online.eval()
        return self.self_play.play(self.evaluator(), self.objective(), self.behaviour(share), watch, key)

    def learn(self, samples: Samples, share: float) -> dict[str, float]:
        """One pass over the samples. Returns the figures of its last step."""
        settings = self.settings
        self.online.train()
        parameters = self.optimizer.param_groups[0]["params"]
        for step, rows in enumerate(np.array_split(np.random.permutation(samples.rows), settings.minibatches), 1):
            warmth = min(((self.updates - 1) * settings.minibatches + step) / WARM_UP_STEPS, 1)
            self.optimizer.param_groups[0]["lr"] = settings.learning_rate * warmth * (1 - 0.95 * share)
            gradients, errors, returns = self.minibatch(samples, rows)
            self.workers.average(gradients)
            for parameter, gradient in zip(parameters, gradients, strict=True):
                parameter.grad = gradient
            self.optimizer.step()
        self.workers.broadcast(self.online.buffers())  # such as running statistics
        if len(errors) == 0:
            return {}
        return {
            "value_loss": errors.square().mean().item(),
            "explained_variance": explained_variance(returns + errors, returns),
            "gradient_norm": nn.utils.get_total_norm(gradients).item(),
        }

    def minibatch(self, samples: Samples, rows: Array) -> Piece:
        """All of a step's decisions."""
        return self.piece(samples, rows)

    def piece(self, samples: Samples, rows: Array, other_loss: Tensor | float = 0.0) -> Piece:
        settings = self.settings
        minibatch = samples.minibatch(rows)
        loss, errors = loss_of(self.in_torch.outputs(minibatch.observations, minibatch.tables), minibatch, settings)
        mean = (loss + other_loss) * (settings.minibatches * self.workers.size / (settings.games * settings.window))
        gradients = torch.autograd.grad(mean, self.optimizer.param_groups[0]["params"], materialize_grads=True)
        return Piece(gradients, errors, minibatch.returns[:, VALUES, 0])

    def imitation_budget(self, progress: Progress) -> float:
        if not self.settings.teacher:
            return 0.0
        self.teacher  # noqa: B018 (a bad one is refused before the run has a folder)
        return self.settings.teacher_share * progress.budget

    def state(self) -> dict[str, Array]:
        return super().state() | numbered("games", self.games_by_worker)

    def restore(self, state: Mapping[str, Array]) -> None:
        super().restore(state)
        stored = sections("games", state)
        if len(stored) == self.workers.size:  # another number of workers begins new games
            restore_games(self.games, stored[self.workers.rank])
            self.games_by_worker = stored
