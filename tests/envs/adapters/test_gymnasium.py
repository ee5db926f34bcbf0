import copy
import pickle

import gymnasium
import numpy as np
import pytest
from every_game import each_table, middling
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode

import paleogym
from paleogym.registry import env_id
from paleogym.testing.play import masked_action, not_actions, variant

STONE_AGE = "paleogym/StoneAge-v0"


def make(game, **keywords):
    return gymnasium.make(env_id(game.name, game.version), game=game, **keywords)


def last_legal(masks):
    return masks.shape[-1] - 1 - masks[..., ::-1].argmax(axis=-1)


def play_out(env):
    total, terminated, truncated = 0, False, False
    while not (terminated or truncated):
        observation, reward, terminated, truncated, info = env.step(last_legal(env.action_masks()))
        total += reward
    return observation, total, terminated, truncated, info


@pytest.mark.filterwarnings("ignore:the game is forfeited", "ignore:render_mode=.human. shows nothing")
@each_table(slow=middling)
def test_gymnasiums_own_check(game):
    check_env(make(game))


@pytest.mark.parametrize("reward", ["win", "score"])
@pytest.mark.parametrize("short", [False, True])
@each_table(slow=middling)
def test_rewards_add_up_to_the_seats_return(game, reward, short):
    env = make(variant(game, reward, short), illegal="raise")
    for seed in range(2):
        seat = env.reset(seed=seed)[1]["seat"]
        observation, total, terminated, truncated, info = play_out(env)
        state = env.game_state
        assert total == pytest.approx(state.returns()[seat])
        assert (terminated, truncated, info["scores"].tolist()) == (state.terminated, state.truncated, state.scores())
        assert np.array_equal(observation, game.encode(state.observation(seat)))
        with pytest.raises(paleogym.IllegalAction, match="over"):
            env.step(0)


@each_table(slow=middling)
def test_illegal_actions(game):
    strict, lenient = make(game, illegal="raise"), make(game)
    for env in (strict, lenient):
        env.reset(seed=0)
        before = env.game_state.to_dict()
        masked = masked_action(game, env.game_state.legal_actions())
        for action in not_actions(game) + [masked] * (env is strict):
            with pytest.raises(paleogym.IllegalAction):
                env.step(action)
        assert env.game_state.to_dict() == before
    with pytest.warns(UserWarning, match="forfeited"):
        _, reward, terminated, truncated, info = lenient.step(masked)
    assert (reward, terminated, truncated, info["illegal_action"]) == (-1, True, False, masked)
    assert info["scores"].tolist() == lenient.game_state.scores()


def test_a_forfeit_is_worse_than_starving_in_every_round():
    env = gymnasium.make(STONE_AGE, reward="score", max_rounds=7)
    env.reset(seed=0)
    with pytest.warns(UserWarning, match="forfeited"):
        assert env.step("starve")[1] == -71


def test_the_seat_is_random_unless_given():
    env = gymnasium.make(STONE_AGE, players=3)
    assert {env.reset(seed=seed)[1]["seat"] for seed in range(30)} == {0, 1, 2}
    env = gymnasium.make(STONE_AGE, players=3, seat=2)
    assert {env.reset(seed=seed)[1]["seat"] for seed in range(10)} == {env.game_state.player} == {2}


class Hunter:
    def act(self, state):
        hunts = [action for action in state.legal_actions() if state.game.action_name(action).endswith("hunt")]
        return max(hunts or state.legal_actions())


def test_a_list_of_opponents_sits_clockwise_from_the_learner():
    env = gymnasium.make(STONE_AGE, seat=3, opponents=["heuristic", Hunter(), "heuristic"])
    env.reset(seed=0)
    assert [player["placed"] == {"hunt": 5} for player in env.game_state.to_dict()["players"]] == [0, 1, 0, 0]
    with pytest.raises(ValueError, match="one agent or a list of 3"):
        gymnasium.make(STONE_AGE, opponents=["random", "random"])


def test_after_an_opponent_raises_the_learner_cannot_move_for_it():
    class Broken:
        def act(self, state):
            raise KeyError("a bug")

    env = gymnasium.make(STONE_AGE, seat=0, opponents=Broken())
    env.reset(seed=0)
    with pytest.raises(KeyError, match="a bug"):
        env.step("place field")
    with pytest.raises(ResetNeeded):
        env.step("place hut")


def test_copies_keep_the_position_and_text_shows_it():
    env = gymnasium.make(STONE_AGE, opponents="heuristic", render_mode="ansi", max_rounds=3)
    with pytest.raises(ResetNeeded):
        env.step(0)
    seat = env.reset(seed=0)[1]["seat"]
    env.step(last_legal(env.action_masks()))
    assert f"as seat {seat} sees it" in env.render()
    endings = [play_out(twin)[0] for twin in (copy.deepcopy(env), pickle.loads(pickle.dumps(env)), env)]
    assert np.array_equal(endings[0], endings[2])
    assert np.array_equal(endings[1], endings[2])


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@each_table(slow=middling)
def test_the_native_vector_env_matches_gymnasiums_wrapping_of_single_ones(game, mode):
    game = variant(game, "score", short=True)
    native = gymnasium.make_vec(env_id(game.name, game.version), 3, game=game, illegal="raise", autoreset_mode=mode)
    wrapped = gymnasium.vector.SyncVectorEnv([lambda: make(game, illegal="raise")] * 3, autoreset_mode=mode)
    assert native.metadata["autoreset_mode"] == mode
    assert np.array_equal(native.reset(seed=[4, 5, 6])[0], wrapped.reset(seed=[4, 5, 6])[0])
    endings = 0
    while endings < 6:
        actions = last_legal(native.action_masks())
        (*ours, our_info), (*theirs, their_info) = native.step(actions), wrapped.step(actions)
        np.testing.assert_equal(ours, theirs)
        assert np.array_equal(our_info["action_mask"], their_info["action_mask"])
        np.testing.assert_equal(list(our_info.get("final_obs", ())), list(their_info.get("final_obs", ())))
        np.testing.assert_equal(our_info.get("final_info"), their_info.get("final_info"))
        endings += (ours[2] | ours[3]).sum()


def test_rows_do_not_depend_on_how_many_there_are():
    few, many = (gymnasium.make_vec(STONE_AGE, size, max_rounds=2, illegal="raise") for size in (2, 9))
    assert few.metadata["autoreset_mode"] == AutoresetMode.NEXT_STEP
    few.reset(seed=1)
    many.reset(seed=1)
    for _ in range(60):
        small, large = (envs.step(last_legal(envs.action_masks()))[0] for envs in (few, many))
        assert np.array_equal(small, large[:2])


def test_with_autoreset_disabled_a_mask_restarts_rows():
    envs = gymnasium.make_vec(STONE_AGE, 3, max_rounds=1, autoreset_mode="disabled", illegal="raise")
    envs.reset(seed=0)
    truncated = np.zeros(3, bool)
    while not truncated.any():
        last, _, _, truncated, _ = envs.step(last_legal(envs.action_masks()))
    with pytest.raises(ResetNeeded):
        envs.step(last_legal(envs.action_masks()))
    first, _ = envs.reset(options={"reset_mask": truncated})
    assert (first != last).any(axis=1).tolist() == truncated.tolist()


@pytest.mark.parametrize("masked", [False, True])
def test_a_vector_envs_rows_share_their_bounds(masked):
    envs = gymnasium.make_vec(STONE_AGE, 5, mask_in_observation=masked)
    space = envs.observation_space
    assert space == gymnasium.vector.utils.batch_space(envs.single_observation_space, 5)
    assert space == pickle.loads(pickle.dumps(space))
    assert space.sample() in space
    assert (space["observation"] if masked else space).high.strides[0] == 0
