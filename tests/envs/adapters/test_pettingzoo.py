import pettingzoo
import pytest
from gymnasium.error import ResetNeeded

import paleogym


@pytest.mark.parametrize(("kind", "base"), [("aec", pettingzoo.AECEnv), ("parallel", pettingzoo.ParallelEnv)])
def test_made_by_id_with_options_and_rendered(kind, base):
    env = pettingzoo.make(kind, "paleogym/StoneAge-v0", players=2, render_mode="ansi")
    assert isinstance(env, base)
    with pytest.raises(ResetNeeded):
        env.render()
    for attempt in (env.agent_iter, env.last) if kind == "aec" else ():
        with pytest.raises(ResetNeeded):
            attempt()
    env.reset(seed=0)
    assert env.agents == ["player_0", "player_1"]
    assert env.render() == paleogym.load("stone_age", 2).new(0).describe(0)


def test_a_seed_fixes_the_games_of_later_resets_too():
    def openings():
        env = paleogym.env("stone_age")
        return [(env.reset(seed=seed), env.game_state.key()) for seed in (1, None, None)]

    assert openings() == openings()
    assert len(set(openings())) == 3


def test_a_seat_that_is_not_acting_may_be_left_out_or_say_anything():
    quiet, noisy = paleogym.parallel_env("stone_age"), paleogym.parallel_env("stone_age")
    quiet.reset(seed=0)
    noisy.reset(seed=0)
    quiet.step({"player_0": "place hut"})
    noisy.step({"player_0": "place hut", "player_1": "place field", "player_2": None})
    assert quiet.game_state.key() == noisy.game_state.key()
    with pytest.raises(ValueError, match="unknown agent 'player_9'"):
        quiet.step({"player_9": 0})


@pytest.mark.parametrize("keywords", [{"illegal": "ignore"}, {"render_mode": "hologram"}, {"player": 3}])
def test_bad_arguments_are_named(keywords):
    with pytest.raises(ValueError, match=next(iter(keywords))):
        paleogym.env("stone_age", **keywords)
