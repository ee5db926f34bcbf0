"""TorchRL, Tianshou, Minari and OpenSpiel, each on the real library."""

import pickle

import gymnasium
import numpy as np
import pytest
from every_game import BOARD_GAMES, each_game

import paleogym
from paleogym.testing.play import variant

pytestmark = [pytest.mark.xdist_group("other stacks"), pytest.mark.filterwarnings("error:the game is forfeited")]
ID = "paleogym/StoneAge-v0"


def test_torchrl_finds_the_mask_in_the_observation():
    from torchrl.envs import ActionMask, GymWrapper, TransformedEnv

    inner = gymnasium.make(ID, mask_in_observation=True, max_rounds=3, illegal="raise")
    env = TransformedEnv(GymWrapper(inner, categorical_action_encoding=True), ActionMask())
    rollout = env.rollout(500)
    assert len(rollout) >= 3
    assert rollout["next", "truncated"][-1]


def test_torchrl_wraps_the_aec_env():
    from torchrl.envs import PettingZooWrapper

    env = PettingZooWrapper(paleogym.env("stone_age", max_rounds=1, illegal="raise"), use_mask=True, seed=0)
    rollout = env.rollout(200)
    assert len(rollout) >= 4  # every seat places people
    assert rollout["next", "done"][-1]


def test_tianshou_collects_whole_games():
    from tianshou.algorithm.multiagent.marl import MultiAgentOffPolicyAlgorithm
    from tianshou.algorithm.random import MARLRandomDiscreteMaskedOffPolicyAlgorithm as Random
    from tianshou.data import Collector
    from tianshou.env import DummyVectorEnv, PettingZooEnv

    def make():
        return PettingZooEnv(paleogym.env("stone_age", players=2, max_rounds=2, illegal="raise"))

    env = make()
    both = MultiAgentOffPolicyAlgorithm(algorithms=[Random(env.action_space) for _ in env.agents], env=env)
    result = Collector(both, DummyVectorEnv([make] * 2)).collect(n_episode=2, reset_before_collect=True)
    assert result.n_collected_episodes == 2
    assert result.lens.min() >= 2 * 2


@pytest.mark.filterwarnings("ignore::UserWarning:minari")
def test_minari_records_a_data_set_with_masks(tmp_path, monkeypatch):
    import minari

    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    env = minari.DataCollector(gymnasium.make(ID, max_rounds=2), record_infos=True)
    for seed in range(2):
        info, over = env.reset(seed=seed)[1], False
        while not over:
            *_, over, info = env.step(info["action_mask"].argmax())
    episodes = list(env.create_dataset("stone_age/first-v0").iterate_episodes())
    assert len(episodes) == 2
    for episode in episodes:
        assert episode.infos["action_mask"][:-1].argmax(axis=1).tolist() == episode.actions.tolist()


@pytest.mark.parametrize("reward", ["win", "score"])
@each_game([*BOARD_GAMES, "sealed_bids"])
def test_openspiels_own_check(game, reward):
    import pyspiel

    spiel = paleogym.openspiel_game(variant(game, reward, short=True))
    assert pyspiel.load_game(str(spiel)).game == pickle.loads(pickle.dumps(spiel)).game == spiel.game
    pyspiel.random_sim_test(spiel, num_sims=1, serialize=True, verbose=False)


def first_decision(spiel):
    state = spiel.new_initial_state()
    while state.is_chance_node():
        state.apply_action(state.chance_outcomes()[-1][0])
    return state


def test_openspiels_searches_run():
    from open_spiel.python.algorithms import ismcts, mcts

    spiel, random = paleogym.openspiel_game("stone_age", players=2, max_rounds=1), np.random.RandomState(0)
    state, evaluator = first_decision(spiel), mcts.RandomRolloutEvaluator(1, random)
    before = str(state)
    for bot in (mcts.MCTSBot(spiel, 2, 20, evaluator), ismcts.ISMCTSBot(spiel, evaluator, 2, 20, random_state=random)):
        assert bot.step(state) in state.legal_actions()
    assert str(state) == before


def test_openspiels_rl_environment_pays_each_seats_score():
    from open_spiel.python import rl_environment

    env = rl_environment.Environment(paleogym.openspiel_game("stone_age", players=3, reward="score", max_rounds=4))
    step, total = env.reset(), np.zeros(3)
    assert len(step.observations["info_state"][0]) == 464
    while not step.last():
        step = env.step([step.observations["legal_actions"][step.current_player()][-1]])
        total += step.rewards
    assert total.tolist() == env.get_state.game_state.scores() != [0, 0, 0]


def bids_after(*actions):
    """Three seats' rolls, each a worth less one, and then their bids."""
    state = paleogym.openspiel_game("sealed_bids", players=3).new_initial_state()
    for action in actions:
        state.apply_action(action)
    return state


@pytest.mark.parametrize(
    ("public", "private"), [(True, "NONE"), (True, "ALL_PLAYERS"), (False, "SINGLE_PLAYER"), (False, "NONE")]
)
@pytest.mark.parametrize("recall", [False, True])
def test_openspiels_observers_of_anything_but_one_seat_are_refused(public, private, recall):
    import pyspiel
    from open_spiel.python.observation import make_observation

    private_info = getattr(pyspiel.PrivateInfoType, private)
    kind = pyspiel.IIGObservationType(public_info=public, perfect_recall=recall, private_info=private_info)
    with pytest.raises(ValueError, match="needs public_info=True and private_info=SINGLE_PLAYER"):
        make_observation(bids_after().get_game(), kind)


def test_openspiels_information_state_does_not_tell_that_a_rival_had_no_choice():
    forced, free = bids_after(0, 3, 3), bids_after(2, 3, 3, 0)
    assert forced.current_player() == free.current_player() == 1
    assert forced.information_state_string(1) == free.information_state_string(1)


def test_openspiels_resampling_keeps_nothing_of_the_true_secrets():
    states = bids_after(2, 3, 1, 0), bids_after(5, 3, 4, 4)
    one, other = (state.resample_from_infostate(1, lambda: 0.25) for state in states)
    assert one.history() == []
    assert one.serialize() == other.serialize()
    assert one.information_state_string(1) == states[0].information_state_string(1)
    redrawn = [states[0].resample_from_infostate(1, lambda draw=draw: draw / 20) for draw in range(20)]
    seen = {(state.observation_string(2), state.information_state_string(2)) for state in redrawn}
    assert len(seen) == len(dict(seen)) == len({memory for _, memory in seen}) > 1
