"""Checks of the PettingZoo environments."""

import contextlib
import copy
import io
import pickle
import random
import warnings
from typing import Any

import numpy as np

from paleogym.adapters.aec import env
from paleogym.adapters.parallel import parallel_env
from paleogym.core.game import Game
from paleogym.testing.play import masked_action, nodes, not_actions, refusal, variant


def _rewards(game: Game) -> list[str]:
    return list(dict.fromkeys([*game.internal.rules.rewards, "lead"]))


def _variants(game: Game) -> list[Game]:
    return [variant(game, reward, short) for reward in _rewards(game) for short in (False, True)]


def _legal(observation: dict[str, Any]) -> list[int]:
    return observation["action_mask"].nonzero()[0].tolist()


def _finish_aec(table: Any, seed: int) -> dict[str, tuple[float, bool, bool]]:
    """Each agent's summed reward, as `last` gives it, and its final flags."""
    pick, totals, results = random.Random(seed), dict.fromkeys(table.agents, 0.0), {}
    for agent in table.agent_iter():
        observation, reward, terminated, truncated, _ = table.last()
        totals[agent] += reward
        results[agent] = totals[agent], terminated, truncated
        table.step(None if terminated or truncated else pick.choice(_legal(observation)))
    return results


def check_pettingzoo_suites(game: Game) -> None:
    """PettingZoo's own tests pass."""
    game = variant(game, short=True)
    with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
        warnings.filterwarnings("ignore", "The old environment creation API")  # PettingZoo's tests import it
        from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test

        # These two come with the dictionary that PettingZoo's own board games use.
        warnings.filterwarnings("ignore", "Observation (is not a NumPy array|space for each agent probably)")
        api_test(env(game, illegal="raise"), num_cycles=200)
        seed_test(lambda: env(game, illegal="raise"))
        parallel_api_test(parallel_env(game, illegal="raise"), num_cycles=500)
        warnings.filterwarnings("ignore", "the game is forfeited")
        parallel_seed_test(lambda: parallel_env(game))  # it plays without masks


def check_aec_rewards(game: Game) -> None:
    """What each AEC agent is handed adds up to its return, and every agent sees how the game ended."""
    for each in _variants(game):
        table = env(each, illegal="raise")
        table.reset(seed=7)
        results, state = _finish_aec(table, 7), table.game_state
        *_, same = nodes(each.new(7), 7)
        assert state.key() == same.key(), (
            "the AEC environment ends differently from a State with the same seed and moves"
        )
        for agent, earned in zip(table.possible_agents, state.returns(), strict=True):
            assert np.isclose(results[agent][0], earned), f"the rewards of {agent} do not add up to its return"
            assert results[agent][1:] == (state.terminated, state.truncated), f"{agent} was not told how the game ended"


def check_parallel_rewards(game: Game) -> None:
    """Parallel rewards add up to the returns, and a seat that is not acting can only wait."""
    for each in _variants(game):
        table, pick = parallel_env(each, illegal="raise"), random.Random(0)
        observations, _ = table.reset(seed=8)
        totals = np.zeros(game.num_players)
        while table.agents:
            acting = table.game_state.internal.acting()
            for seat, agent in enumerate(table.agents):
                assert seat in acting or _legal(observations[agent]) == [game.action_id("wait")], (
                    f"{agent} is not acting, but may do something other than wait"
                )
            actions = {agent: pick.choice(_legal(observations[agent])) for agent in table.agents}
            observations, rewards, terminated, truncated, _ = table.step(actions)
            totals += list(rewards.values())
        state = table.game_state
        assert np.allclose(totals, state.returns()), "the parallel rewards do not add up to the returns"
        assert (set(terminated.values()), set(truncated.values())) == ({state.terminated}, {state.truncated}), (
            "not every agent was told how the game ended"
        )


def check_illegal_env_actions(game: Game) -> None:
    """A refused action leaves the position, and whose turn it is, as they were."""
    for illegal in ("raise", "forfeit"):
        turns, together = env(game, illegal=illegal), parallel_env(game, illegal=illegal)
        turns.reset(seed=0)
        observations, _ = together.reset(seed=0)
        agent, before = turns.agent_selection, turns.game_state.to_dict()
        good = {other: _legal(observation)[0] for other, observation in observations.items()}
        masked = masked_action(game, turns.game_state.legal_actions()) if illegal == "raise" else None
        for action in [*not_actions(game), masked]:
            assert repr(action) in refusal(turns.step, action), f"the AEC refusal of {action!r} does not name it"
            assert repr(action) in refusal(together.step, good | {agent: action}), (
                f"the parallel refusal of {action!r} does not name it"
            )
        assert turns.agent_selection == agent, "a refused action changed whose turn it is"
        assert turns.game_state.to_dict() == together.game_state.to_dict() == before, (
            "a refused action changed the position"
        )


def check_forfeits(game: Game) -> None:
    """An illegal action ends the game with a warning, and pays no more than the worst way of playing on."""
    for reward in _rewards(game):
        table = env(variant(game, reward))
        table.reset(seed=0)
        offender, state = table.agent_selection, table.game_state
        masked = masked_action(game, state.legal_actions())
        if masked is None:
            return
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            table.step(masked)
        assert any("forfeited" in str(warning.message) for warning in caught), (
            "an illegal action gave no warning of the forfeit"
        )
        assert table.infos[offender] == {"illegal_action": masked, "scores": state.scores()}, (
            f"the info of a forfeit is {table.infos[offender]}"
        )
        earned, terminated, truncated = _finish_aec(table, 0)[offender]
        assert (terminated, truncated) == (True, False), "a forfeit did not terminate the game"
        batch = table.game.batch(64, seed=0, autoreset=False)
        while (playing := batch.latest.player >= 0).any():
            batch.step(batch.random_actions(), where=playing)
        assert earned <= batch.internal.returns().min(), (
            "a forfeit can pay: lower the game's lowest_score or raise its highest_score"
        )


def check_env_copies(game: Game) -> None:
    """A deep copy or a pickle of an environment keeps its position, and arrays are never reused."""
    table = env(variant(game, "score", short=True), illegal="raise")
    table.reset(seed=0)
    first = table.last()[0]
    kept = copy.deepcopy(first)
    table.step(_legal(first)[0])
    twins = [copy.deepcopy(table), pickle.loads(pickle.dumps(table)), table]
    endings = [(_finish_aec(twin, 1), twin.game_state.key()) for twin in twins]
    assert endings[0] == endings[1] == endings[2], "a deep copy or a pickle of an environment ended differently"
    assert all(np.array_equal(first[key], kept[key]) for key in kept), (
        "an environment overwrote an observation that it had handed out"
    )
    assert table.state_space.contains(table.state()), (
        "the environment's state() is outside its state_space: is an observed field out of its range?"
    )
