"""Loading a tournament's agents, where a user's code can neither end nor hang the caller's process."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import Any

from paleogym.agents.compiled import CompiledAgent
from paleogym.agents.loading import AgentSpec
from paleogym.agents.restrictions import RestrictedAgent
from paleogym.agents.scripted import ScriptedAgent, Traits, is_python_file, maker_of
from paleogym.benchmarks.tournament.supervision import SupervisedAgent, Timeouts, blaming_agents, load_entrant
from paleogym.benchmarks.workers.processes import Unsendable, WorkerProcess
from paleogym.core.agent import BatchAgent
from paleogym.core.game import Game
from paleogym.util.files import claimed


@contextmanager
def loaded_agents(
    agents: Sequence[Any], game: Game, timeouts: Timeouts
) -> Iterator[tuple[tuple[BatchAgent, ...], WorkerProcess | None]]:
    """The agents, and the process, if any, in which users' code was tried. Their transcripts are claimed meanwhile."""
    risky = {place: agent for place, agent in enumerate(agents) if _needs_a_trial(agent, timeouts.move is not None)}
    with ExitStack() as stack:
        trial = None
        bots: dict[int, Traits] = {}
        try:
            if risky:
                with blaming_agents(game):
                    process = stack.enter_context(closing(WorkerProcess()))
                    process.wait_for(process.start(partial(_try_loading, risky, game, timeouts)))
                    bots = process(None)
                    trial = process
        except Unsendable as error:  # without a timeout, this is reported when play begins
            if timeouts.move is not None:
                raise ValueError(f"move_timeout needs worker processes, but {error}") from None
        loaded = tuple(
            SupervisedAgent(bots[place], game, maker_of(agent)) if place in bots else load_entrant(agent, game)
            for place, agent in enumerate(agents)
        )
        for transcript in {agent.traits.transcript for agent in loaded if isinstance(agent, ScriptedAgent)}:
            if transcript is not None:
                stack.enter_context(claimed(transcript))
        yield loaded, trial


def _needs_a_trial(agent: Any, timed: bool) -> bool:
    """A user's file may end its process. With a timeout, a class or an object must not hang in this one either."""
    return is_python_file(agent) or (timed and not isinstance(agent, str | os.PathLike | AgentSpec | BatchAgent))


def _try_loading(agents: dict[int, Any], game: Game, timeouts: Timeouts) -> Callable[[Any], dict[int, Traits]]:
    """Makes a worker that gives the traits of those that are bots."""
    loaded = {place: load_entrant(agent, game, timeouts) for place, agent in agents.items()}
    return lambda job: {place: agent.traits for place, agent in loaded.items() if isinstance(agent, ScriptedAgent)}


def isolated_entrants(given: Sequence[Any], loaded: Sequence[BatchAgent], timed: bool) -> frozenset[int]:
    """Those that need a worker process: users' files, and with a move timeout any user's bot or network."""
    return frozenset(
        entrant
        for entrant, (original, agent) in enumerate(zip(given, loaded, strict=True))
        if runs_own_code(agent) and (timed or is_python_file(original))
    )


def runs_own_code(agent: BatchAgent) -> bool:
    """Whether a bot or a policy function chooses its moves, and not one of our kernels."""
    if isinstance(agent, RestrictedAgent):
        return runs_own_code(agent.free)
    return not isinstance(agent, CompiledAgent)
