import gymnasium
import numpy as np
import pytest

import paleogym
from paleogym.testing import check_game

from .crafting import edit, guess, load, say, step, talking


def known(state, seat):
    legal = state.legal_actions() if state.player == seat else None
    return state.observation(seat).tobytes(), state.view(seat), state.describe(seat), state.draw(seat), legal


@pytest.mark.parametrize("age", ["mime", "clay", "language", "charcoal"])
def test_the_word_and_the_budget_change_nothing_that_a_guesser_sees(age):
    state = step(talking(age), "wait", "wrong")
    state.step("wait")
    data = state.to_dict()
    word = next(
        each["word"] for each in state.view(0)["lineup"] if each["status"] == "open" and each["word"] != data["word"]
    )
    other = edit(state.game.from_dict(data | {"word": word}), budget=150)
    assert [known(state, seat) == known(other, seat) for seat in range(4)] == [False, True, True, True]


def test_the_budget_shows_only_in_the_wobble():
    short, long = edit(talking(), budget=90), edit(talking(), budget=150)
    for _ in range(56):
        assert known(short, 0) == known(long, 0)
        step(short), step(long)
    assert (short.view(0)["top"]["wobble"], long.view(0)["top"]["wobble"]) == ("wobbling", "steady")


def test_no_seat_sees_anothers_action_in_the_same_step():
    one, other = say(talking(), "mime hop"), say(talking(), "mime hop")
    for first, second in [("mime run", "pass"), (guess(one, 1, True), "wait"), ("wait", guess(one, 2, False))]:
        one.step(first), other.step(second)
        assert known(one, one.player) == known(other, one.player)


def test_a_parallel_step_takes_everyones_action_at_once():
    env = paleogym.parallel_env("cro_magnon", version=0, ritual=False, reward="coop", illegal="raise")
    observations, _ = env.reset(seed=2)
    assert all(seen["action_mask"].sum() > 30 for seen in observations.values())
    state = env.game_state
    moves = "mime hop", guess(state, 1, False), "wait", guess(state, 3, True)
    rewards = env.step({agent: state.game.action_id(move) for agent, move in zip(env.agents, moves, strict=True)})[1]
    assert list(rewards.values()) == [1] * 4


@pytest.mark.parametrize(("role", "verb"), [("speaker", "say"), ("guesser", "guess")])
def test_a_role_makes_an_episode_one_turn_in_it(role, verb):
    env = gymnasium.make("paleogym/CroMagnon-v0", role=role, ages="language", ritual=False, opponents="heuristic")
    game, verbs, over = env.unwrapped.game, set(), False
    info = env.reset(seed=0)[1]
    while not over:
        verbs |= {game.action_name(action).split()[0] for action in np.flatnonzero(info["action_mask"])}
        _, _, over, _, info = env.step(np.flatnonzero(info["action_mask"])[0])
    assert (verbs & {"say", "guess"}, env.unwrapped.game_state.view(0)["turn"]) == ({verb}, 1)


def test_search_refuses_the_game():
    with pytest.raises(ValueError, match="cannot play cro_magnon"):
        paleogym.agents.load("mcts:10", load())


def test_teams_with_powas_pass_the_conformance_suite():
    check_game(load(7, teams=True, powa="any", costume=3, lineup=8, split="test", top=60))
