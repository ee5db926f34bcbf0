"""A run's agent samples its moves where a rival could otherwise read it."""

import pickle

import numpy as np
import pytest
from every_game import BOARD_GAMES, each_table
from sealed_bids import SealedBids
from users_module import Mine

import paleogym
from paleogym import authoring as pg
from paleogym.agents.networks.checkpoints import MIXES, read_checkpoint, write_checkpoint
from paleogym.core.game import Game
from paleogym.core.mixing import needs_mixing
from paleogym.training import train
from paleogym.training.methods import default_method

pytestmark = pytest.mark.xdist_group("mmd")

GAME = Game(SealedBids, 2, "win", {"max_rounds": 1})


def shares_of_actions(agent, state):
    batch = state.game.batch(2000, seed=0)
    batch.set(np.arange(2000), state)
    return np.bincount(agent.act_batch(batch), minlength=state.game.num_actions) / 2000


@each_table(BOARD_GAMES)
def test_the_board_games_need_no_mixing(game):
    assert not needs_mixing(game)


def test_simultaneous_moves_or_secrets_need_mixing_unless_the_game_says_otherwise(monkeypatch):
    assert needs_mixing(GAME)
    hidden_cards = paleogym.load("stone_age", open_cards=False)
    assert (needs_mixing(hidden_cards), default_method(hidden_cards)) == (False, "td")
    monkeypatch.setattr(type(hidden_cards.internal.rules), "needs_mixing", None)
    assert (needs_mixing(hidden_cards), default_method(hidden_cards)) == (True, "mmd")


@pytest.mark.parametrize(
    "given",
    [
        pytest.param({"settings": {"shard": 1}}, id="sparse"),
        pytest.param({"network": Mine, "settings": {"shard": 1}}, id="custom"),
    ],
)
def test_every_kind_of_network_samples_its_policy_unless_its_checkpoint_is_older(given, tmp_path):
    state = GAME.from_dict(GAME.new(0).to_dict() | {"worth": [4, 3, 0], "bids": [0, 0, 0]})
    train(GAME, tmp_path, steps=1, threads=1, **given)
    for name in [tmp_path, *tmp_path.glob("*.onnx")]:
        agent = pickle.loads(pickle.dumps(paleogym.agents.load(name, GAME, 0)))
        odds = agent.policy(state).probabilities
        assert odds.max() < 0.9
        assert shares_of_actions(agent, state) == pytest.approx(odds, abs=0.04)

    path, header, tensors = read_checkpoint(tmp_path, GAME)
    del header["training"][MIXES]
    write_checkpoint(path, GAME, tensors, header["training"], header["network"])
    assert shares_of_actions(paleogym.agents.load(tmp_path, GAME, 0), state)[odds.argmax()] == 1


def test_a_response_to_fixed_opponents_plays_its_best_action(tmp_path):
    train(GAME, tmp_path, steps=1, method="ppo", opponents=["random"], settings={"shard": 1, "pool_share": 1})
    assert not read_checkpoint(tmp_path, GAME).mixes


class Hands(pg.Struct):
    shown = pg.number(3, 2)  # 1 + the sign; 0 until chosen


class Nothing(pg.Struct):
    has_chosen = pg.flag()


@pg.kernel
def _nothing(position, config):
    return 0


@pg.kernel
def _acting(position, config):
    return ~pg.nonzero_bits(position.shown) & 3


@pg.kernel
def _legal(position, config, seat, legal):
    pg.allow_each(legal, 0, 7)


@pg.kernel
def _apply(position, config, seat, action):
    position.shown[seat] = 1 + action


@pg.kernel
def _apply_chance(position, config, outcome):
    pass


@pg.kernel
def _observe(position, config, seat, row):
    row[0] = position.shown[seat] > 0


@pg.kernel
def _status(position, config):
    return pg.PLAYING if _acting(position, config) else pg.TERMINATED


@pg.kernel
def _score(position, config, seat, public):
    return int(_acting(position, config) == 0 and (position.shown[seat] + 3 - position.shown[1 - seat]) % 3 == 1)


@pg.kernel
def _winners(position, config):
    return _score(position, config, 0, False) | _score(position, config, 1, False) << 1 or 3


@pg.kernel
def _resample(position, config, seat, stream):
    if position.shown[1 - seat] and not position.shown[seat]:
        position.shown[1 - seat] = 1 + pg.below(stream, 3)


class RockPaperScissors(pg.Rules):
    name = "rock_paper_scissors"
    player_counts = (2,)
    position, observation = Hands, Nothing
    action_names = ("rock", "paper", "scissors")
    kernels = pg.Kernels(
        _nothing, _acting, _legal, _apply, _nothing, _apply_chance, _observe, _status, _score, _winners, _resample
    )


def test_a_default_run_on_rock_paper_scissors_has_no_counter(tmp_path):
    game = Game(RockPaperScissors, 2, "win", {})
    train(game, tmp_path, steps=2_000_000, threads=1)
    shares = shares_of_actions(paleogym.agents.load(tmp_path, game, 0), game.new(0))
    assert shares[:3] == pytest.approx([1 / 3] * 3, abs=0.06)
