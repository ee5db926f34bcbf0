"""The conformance suite: what must hold for every game, player count and set of options."""

from collections.abc import Callable

from paleogym.core.game import Game
from paleogym.testing import adapters, batches, leaks, lookahead, processes, states

__all__ = ["CHECKS", "check_game"]

CHECKS: tuple[Callable[[Game], None], ...] = (
    states.check_turns,
    states.check_names,
    states.check_observations,
    states.check_illegal_actions,
    states.check_copies,
    states.check_storage,
    states.check_manual_chance,
    states.check_records,
    states.check_resampling,
    leaks.check_secrets,
    leaks.check_histories,
    batches.check_batch_matches_states,
    batches.check_illegal_batch_actions,
    batches.check_sizes_and_threads,
    batches.check_truncation,
    lookahead.check_take,
    lookahead.check_afterstates,
    adapters.check_pettingzoo_suites,
    adapters.check_aec_rewards,
    adapters.check_parallel_rewards,
    adapters.check_illegal_env_actions,
    adapters.check_forfeits,
    adapters.check_env_copies,
    processes.check_other_processes,
)


def check_game(game: Game) -> None:
    """Run each of `CHECKS`. A failure raises, with a note that names the check."""
    for check in CHECKS:
        try:
            check(game)
        except Exception as error:
            error.add_note(f"{game!r} failed {check.__name__}: {check.__doc__}")
            raise


def __dir__() -> list[str]:
    return __all__
