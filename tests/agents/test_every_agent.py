import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from every_game import BUILT_IN, each_table

import paleogym
from paleogym.testing.play import finish, samples

NAMES = pytest.mark.parametrize("name", ["random", "heuristic"])


@NAMES
@each_table(BUILT_IN)
def test_moves_are_legal_and_ignore_secrets_and_future_dice(game, name):
    for index, state in enumerate(samples(game, 40, games=2)):
        if state.player >= 0:
            twin = state.resample(state.player, index)
            action = paleogym.agents.load(name, game, seed=index).act(state)
            assert action in state.legal_actions()
            assert action == paleogym.agents.load(name, game, seed=index).act(twin)


@NAMES
@each_table(BUILT_IN)
def test_a_batch_of_one_is_played_like_a_state(game, name):
    single, batched = (
        paleogym.agents.load(name, game, 1),
        pickle.loads(pickle.dumps(paleogym.agents.load(name, game, 1))),
    )
    batch, state = game.batch(3, seed=0), game.new(0)
    for _ in range(50):
        actions = batched.act_batch(batch)
        assert actions[0] == single.act(state)
        batch.step(actions)
        state.step(actions[0])


def test_the_random_policy_is_uniform_over_legal_actions():
    state = paleogym.load("stone_age").new(0)
    probabilities, values = paleogym.agents.load("random", state.game).policy(state)
    assert np.allclose(probabilities[state.legal_actions()], 1 / len(state.legal_actions()))
    assert (probabilities.sum(), values) == (pytest.approx(1), None)


def test_an_agent_refuses_what_it_cannot_play():
    game = paleogym.load("stone_age", max_rounds=1)
    agent = paleogym.agents.load("Random", game)
    with pytest.raises(ValueError, match="game is over"):
        agent.act(finish(game.new(0), 0))
    with pytest.raises(ValueError, match="chance is next"):
        agent.act(game.new(0, manual_chance=True))
    with pytest.raises(ValueError, match="takes a State"):
        agent.act(game.new(0).observation(0))
    with pytest.raises(ValueError, match="takes a Batch"):
        agent.act_batch(game.new(0))
    with pytest.raises(ValueError, match="num_players=2"):
        agent.act_batch(paleogym.load("stone_age", 2).batch(1))
    with pytest.raises(ValueError, match=r"unknown agent 'heuristik' \(did you mean 'heuristic'"):
        paleogym.agents.load("heuristik", game)


def test_a_path_is_never_taken_for_a_built_in_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("heuristic").mkdir()
    with pytest.raises(ValueError, match="no checkpoint at heuristic"):
        paleogym.agents.load(Path("heuristic"), paleogym.load("stone_age"))


def test_a_users_agent_is_reset_whenever_a_batch_restarts_a_game():
    started = []

    class Bot:
        def reset(self, game, seat, seed):
            started.append(seat)

        def act(self, state):
            return state.legal_actions()[0]

    game = paleogym.load("stone_age", 2, max_rounds=1)
    agent, batch, ended = paleogym.agents.load(Bot, game), game.batch(1, seed=0), 0
    while ended < 3:
        ended += batch.step(agent.act_batch(batch)).truncated[0]
    assert started == [0, 1] * 3


def test_an_agent_from_a_file_unpickles_in_a_new_process(tmp_path):
    (tmp_path / "bot.py").write_text("class Bot:\n    def act(self, state): return 'place hut'")
    agent = paleogym.agents.load(f"{tmp_path / 'bot.py'}:Bot", paleogym.load("stone_age"))
    script = "import pickle, sys; a = pickle.load(sys.stdin.buffer); print(a.game.action_name(a.act(a.game.new(0))))"
    done = subprocess.run([sys.executable, "-c", script], input=pickle.dumps(agent), capture_output=True)
    assert done.stdout.strip() == b"place hut", done.stderr
