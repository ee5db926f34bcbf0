"""The method `td`, with its built-in network or a torch module in the `Loop`."""

from collections.abc import Mapping
from functools import reduce
from typing import Any

import numpy as np
import torch

from paleogym.agents.networks.checkpoints import CUSTOM, Checkpoint, load_tensors, section
from paleogym.agents.value.layout import Sizes
from paleogym.agents.value.player import NETWORK, checked_sizes, stored_inputs
from paleogym.core.game import Game
from paleogym.jit.structs import Array
from paleogym.training.learner import Run
from paleogym.training.network_learner import is_our_module, module_of
from paleogym.training.networks.choice import SIZES
from paleogym.training.networks.custom import copy_of
from paleogym.training.networks.module import ModuleModel
from paleogym.training.td.evaluators import KernelEvaluator, TorchEvaluator
from paleogym.training.td.games import new_games
from paleogym.training.td.inputs import surveyed_inputs
from paleogym.training.td.loop import Loop, Piece, joined
from paleogym.training.td.loss import Samples
from paleogym.training.td.model import ValueNetwork
from paleogym.training.td.module import AfterstateCritic, Decisions
from paleogym.training.td.pool import Pool
from paleogym.training.td.self_play import Evaluate, SelfPlay
from paleogym.training.td.settings import Settings
from paleogym.training.td.tables import tables_of
from paleogym.util.threads import share_rows

REHEARSED_GAMES = 128
REHEARSED_WINDOW = 16
ROWS_A_PIECE = 512  # whose activations fit a CPU's cache


class Trainer(Loop[Any]):
    """What a run asks of the method. `for_run` gives one of the two subclasses."""

    networks = NETWORK, CUSTOM
    has_pool = True
    can_mix = False
    any_device = True

    @classmethod
    def why_not(cls, game: Game) -> str | None:
        if game.internal.rules.why_no_search:
            return "it tries each action as a search does, and the game rules that out"
        return super().why_not(game)

    @classmethod
    def for_run(cls, run: Run, weights: Checkpoint | None, resume: bool) -> Any:
        start = None if resume else weights
        if run.kind == CUSTOM:
            return ModuleTrainer(run, start)
        inputs = surveyed_inputs(run.game) if weights is None else stored_inputs(weights, run.game)
        trainer = BuiltInTrainer(run, inputs)
        trainer.compile()
        return trainer


class BuiltInTrainer(Trainer):
    def __init__(self, run: Run, inputs: Mapping[str, Array]) -> None:
        tables = tables_of(run.game, run.settings.variants)
        average, online = (ValueNetwork(tables, inputs, checked_sizes(vars(run.settings))) for _ in range(2))
        for model in (average, online):
            model.register_buffer("win_weight", torch.tensor([run.settings.win_weight]))
        online.load_state_dict(average.state_dict())
        online.in_bfloat16 = run.device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)
        super().__init__(run, tables, (average.to(run.device), online.to(run.device)))
        self.in_torch = TorchEvaluator(online, run.game, run.device)
        self.in_kernels = KernelEvaluator(online, tables, run.threads_here) if run.device.type == "cpu" else None

    def compile(self) -> None:
        """Play and learn a little without keeping any of it, so that compiling takes none of a run's minutes."""
        size = max(REHEARSED_GAMES, len(self.opponents))
        games = new_games(self.tables, np.zeros(size, np.int64), np.uint64(0))
        pool = Pool(self.opponents, len(self.opponents), 1) if self.opponents else None
        self_play = SelfPlay(self.tables, games, pool, REHEARSED_WINDOW, 1, self.run.device)
        self.online.eval()
        played = self_play.play(self.evaluator(), self.objective(), self.behaviour(0.0), lambda *_: None, 0)
        self.online.train()
        samples = Samples(played.window, games.tables, 0.0, self.run.device)
        self.piece(samples, samples.rows)

    def evaluator(self) -> Evaluate:
        if self.in_kernels is None:
            return self.in_torch
        self.in_kernels.follow()
        return self.in_kernels

    def minibatch(self, samples: Samples, rows: Array) -> Piece:
        if self.in_kernels is None:
            return self.piece(samples, rows)
        threads = self.run.threads_here
        shares = np.array_split(rows, threads)
        totals = {}

        def work(own: slice) -> None:
            parts = np.array_split(shares[own.start], max(round(len(rows) / threads / ROWS_A_PIECE), 1))
            totals[own.start] = reduce(joined, (self.piece(samples, part) for part in parts))

        share_rows(work, threads, threads)
        return reduce(joined, (totals[thread] for thread in range(threads)))

    def restore(self, state: Mapping[str, Array]) -> None:
        self.model.win_weight.fill_(self.settings.win_weight)  # a run's start may have had another
        super().restore(state)


class ModuleTrainer(Trainer):
    def __init__(self, run: Run, start: Checkpoint | None) -> None:
        game = run.game
        settings = run.settings
        shaping = SIZES if is_our_module(run.network) else ()
        for name in sorted({"variants", *Sizes._fields}.difference(shaping)):
            if getattr(settings, name) != getattr(Settings, name):
                raise ValueError(f"the setting {name} is not for the network {run.network}: leave out one of the two")
        network = module_of(run)
        name = str(run.network)
        critic = AfterstateCritic(game, name, network)
        if start is not None:  # a new critic would teach the module its own random moves
            stored = section("resume.online.critic", start.tensors)
            if start.header["training"]["method"] != "td" or not stored:
                raise ValueError(f"td starts a module only from a whole run of td, and {start.path} is not one")
            load_tensors(critic, stored, start.path)
        average = ModuleModel(game, name, network)
        online = ModuleModel(game, name, copy_of(network), critic)
        super().__init__(run, [game], (average.to(run.device), online.to(run.device)))
        self.in_torch = TorchEvaluator(critic, game, run.device)
        shape = self.self_play.window.steps.shape
        self.decisions = Decisions(
            np.zeros((*shape, game.encoded_size), np.float32), np.zeros((*shape, game.num_actions), np.bool_)
        )

    def watch(self, time: int) -> None:
        self.decisions.record(self.online, time, self.games.slots)

    def minibatch(self, samples: Samples, rows: Array) -> Piece:
        steps = self.self_play.window.steps
        drawn = np.random.randint(steps.size, size=len(rows))  # since `rows` lack the decisions that end a game
        return self.piece(samples, rows, self.decisions.loss(self.online, steps, drawn))
