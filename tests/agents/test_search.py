import pickle
from dataclasses import dataclass

import numpy as np
import pytest
from every_game import BOARD_GAMES, each_game, each_table, not_stone_age
from sealed_bids import SealedBids

import paleogym
from paleogym.agents.compiled import RandomAgent
from paleogym.agents.networks.checkpoints import write_checkpoint
from paleogym.authoring import (
    PLAYING,
    TERMINATED,
    Config,
    Kernels,
    Rules,
    Struct,
    allow,
    allow_each,
    below,
    flag,
    kernel,
    number,
    overlay,
)
from paleogym.core.game import Game
from paleogym.testing.play import samples

# Flints: take 1, 2 or 3 from a heap; whoever takes the last one wins. While it is allowed, a seat may
# instead settle for a die, which wins on 2 of its 6 faces, or dare the next seat to guess a coin that only
# the darer has seen. With `again`, taking 3 earns another turn.
SETTLE, DARE, GUESS = 3, 4, 5
TAKING, ROLLING, GUESSING, OVER = range(4)


class Position(Struct):
    heap = number(40)
    turn = number(2)
    phase = number(OVER)
    coin = flag()  # seat 0 has seen it
    winner = number(2)


class Tables(Config):
    heap = number(40)
    again = flag()
    gambles = number(2)


OBSERVATION = Position.dtype


@kernel
def setup(position, config):
    position.heap = config.heap


@kernel
def acting(position, config):
    return int(position.phase != OVER) << position.turn


@kernel
def legal(position, config, seat, legal):
    if position.phase == GUESSING:
        allow_each(legal, GUESS, 0b11)
        return
    allow_each(legal, 0, (1 << min(position.heap, 3)) - 1)
    if config.gambles and position.heap == config.heap:
        allow(legal, SETTLE)
        if config.gambles > 1:
            allow(legal, DARE)


@kernel
def apply(position, config, seat, action):
    if action == SETTLE:
        position.phase = ROLLING
    elif action == DARE:
        position.phase, position.turn = GUESSING, 1
    elif action >= GUESS:
        position.phase, position.winner = OVER, action - GUESS == position.coin
    else:
        position.heap -= action + 1
        if position.heap == 0:
            position.phase, position.winner = OVER, seat
        elif not (config.again and action == 2):
            position.turn = (seat + 1) % config.players


@kernel
def chance_count(position, config):
    return 6 * (position.phase == ROLLING)


@kernel
def apply_chance(position, config, outcome):
    position.phase, position.winner = OVER, outcome >= 2


@kernel
def observe(position, config, seat, row):
    out = overlay(row, OBSERVATION)
    out.heap, out.phase, out.coin = position.heap, position.phase, position.coin * (seat == 0)


@kernel
def status(position, config):
    return TERMINATED if position.phase == OVER else PLAYING


@kernel
def score(position, config, seat, public):
    return -10 * (position.phase == OVER and position.winner == seat)  # so that playing for score would lose


@kernel
def winners(position, config):
    return 1 << position.winner


@kernel
def resample(position, config, seat, stream):
    if seat != 0:
        position.coin = below(stream, 2)


class Flints(Rules):
    name = "flints"
    player_counts = (2, 3)
    position, observation, config = Position, Position, Tables
    action_names = ("take 1", "take 2", "take 3", "settle", "dare", "guess 0", "guess 1")
    kernels = Kernels(
        setup, acting, legal, apply, chance_count, apply_chance, observe, status, score, winners, resample
    )

    @dataclass
    class Options:
        heap: int = 9
        again: bool = False
        gambles: int = 0  # 1 allows settling, 2 daring too

    def configure(self, config):
        config.heap, config.again, config.gambles = self.options.heap, self.options.again, self.options.gambles


def flints(players=2, reward="win", **options):
    return Game(Flints, players, reward, options).new(0)


def choices(name, state, seeds=20):
    return [state.game.action_name(paleogym.agents.load(name, state.game, seed).act(state)) for seed in range(seeds)]


@pytest.mark.parametrize("reward", ["win", "score"])
@pytest.mark.parametrize("heap", [2, 5, 7, 10, 11])
def test_it_leaves_a_multiple_of_four_whatever_the_reward(heap, reward):
    assert set(choices("mcts:3000", flints(reward=reward, heap=heap))) == {f"take {heap % 4}"}


def test_more_simulations_solve_a_deeper_position():
    solved = [choices(f"mcts:{count}", flints(heap=17), 40).count("take 1") for count in (30, 30_000)]
    assert solved[0] < 25
    assert solved[1] >= 38


def test_turns_need_not_alternate():
    assert set(choices("mcts:1000", flints(heap=4, again=True))) == {"take 3"}


def test_each_of_three_seats_plays_for_itself():
    state = flints(3, heap=4)  # whatever seat 0 takes, seat 1 takes the rest
    values = paleogym.agents.load("mcts:3000", state.game, 0).policy(state).values
    assert values == pytest.approx([-0.5, 1, -0.5], abs=0.1)


def test_it_gambles_only_when_it_is_lost():
    assert set(choices("mcts:3000", flints(heap=8, gambles=1))) == {"settle"}
    assert set(choices("mcts:3000", flints(heap=7, gambles=1))) == {"take 3"}
    state = flints(heap=8, gambles=1)
    values = paleogym.agents.load("mcts:10000", state.game, 0).policy(state).values
    assert values == pytest.approx([-1 / 3, 1 / 3], abs=0.05)


def test_it_cannot_guess_a_coin_that_it_has_not_seen():
    state = flints(heap=8, gambles=2)
    state.step("dare")
    values = paleogym.agents.load("mcts:4000", state.game, 0).policy(state).values
    assert values == pytest.approx([0, 0], abs=0.08)
    assert set(choices("mcts:100", state)) == {"guess 0", "guess 1"}


def stone_age(**mine):
    """Seat 0 has one person left to place, and the last tile of a stack, which it can pay for, shows."""
    game = paleogym.load("stone_age", players=2)
    data = game.new(0).to_dict()
    data["stacks"] = [{"top": "WWB", "height": 1}, {"top": "5 of 4 kinds", "height": 7}]
    data["built"] = ["WWS", "WBB", "WWG", "WSS", "BBS", "BBG"]
    data["players"][0] |= {"wood": 2, "brick": 1, "placed": {"hunt": 4}} | mine
    data["players"][1] |= {"buildings": 6, "score": 70, "placed": {"hunt": 5}}
    return game.from_dict(data)


def test_it_ends_a_game_that_it_wins_by_a_point_but_not_one_that_it_would_lose():
    assert set(choices("mcts:200", stone_age(score=61), 5)) == {"place building 1"}
    state = stone_age(score=59)
    state.step("place building 1")
    while state.game.action_id("decline") not in state.legal_actions():
        state.step(state.legal_actions()[0])
    assert set(choices("mcts:200", state)) == {"decline"}


@each_table(BOARD_GAMES, slow=not_stone_age)
def test_moves_are_legal_and_ignore_secrets_and_future_dice(game):
    check_that_secrets_are_ignored(game, "mcts:30")


def test_hidden_cards_are_ignored():
    check_that_secrets_are_ignored(paleogym.load("stone_age", open_cards=False), "mcts:30")


def test_hidden_hands_and_sealed_bids_are_ignored():
    check_that_secrets_are_ignored(Game(SealedBids, 3, "win", {}), "mcts:200")


def check_that_secrets_are_ignored(game, name):
    agent = paleogym.agents.load(name, game, 0)
    for index, state in enumerate(samples(game, 30, games=2)):
        if state.player >= 0:
            probabilities, values = agent.policy(state)
            twin = agent.policy(state.resample(state.player, index))
            assert (probabilities == twin.probabilities).all()
            assert (values == twin.values).all()
            assert probabilities[state.legal_actions()].sum() == pytest.approx(1)
            assert values.sum() == pytest.approx(0, abs=1e-9)
            assert agent.act(state) == probabilities.argmax()


@each_game(BOARD_GAMES, slow=not_stone_age)
def test_it_beats_the_heuristic_that_guides_it(game):
    batch, seats = game.batch(100, seed=0, autoreset=False), np.arange(100) % 4
    search, heuristic = paleogym.agents.load("mcts:50", game, 0), paleogym.agents.load("heuristic", game, 0)
    while search.take_turns(batch, 1 << seats) + heuristic.take_turns(batch, ~(1 << seats)):
        pass
    assert batch.internal.results()[1][np.arange(100), seats].mean() > 0.35


@pytest.mark.parametrize("simulations", [1, 2, 3, 4, 7, 100])
def test_it_spends_no_more_simulations_than_it_is_given(simulations):
    state = flints(heap=20, gambles=2)
    agent = paleogym.agents.load(f"mcts:{simulations}", state.game, 0)
    agent.policy(state)
    assert simulations - 2 <= agent.params.root.edges["visits"].sum() <= simulations


@pytest.mark.parametrize("depth", [1, 2, 3, 8])
def test_a_rollout_stops_at_the_guides_depth(depth, monkeypatch):
    state = flints(players=3, heap=40)
    guide = RandomAgent(state.game, 0).guide()._replace(rollout_depth=depth)
    monkeypatch.setattr(RandomAgent, "guide", lambda self: guide)
    agent = paleogym.agents.load("mcts:1", state.game, 0)
    agent.policy(state)
    leaf = agent.params.tree.slots[0]
    assert leaf["player"] == depth % 3
    assert depth <= 40 - leaf["position"]["heap"] <= 3 * depth


def network(path, game, value_of_heap=None, logits=None):
    """A network whose hidden layer copies its input. The mover's value is `value_of_heap` times the encoded heap."""
    size, value = game.encoded_size, np.zeros((game.num_players, game.encoded_size), np.float32)
    value[:2, 0] = [value_of_heap or 0, -(value_of_heap or 0)]
    tensors = {
        "input.mean": np.zeros(size, np.float32),
        "input.scale": np.ones(size, np.float32),
        "hidden.0.weight": np.eye(size, dtype=np.float32),
        "hidden.0.bias": np.zeros(size, np.float32),
        "policy.weight": np.zeros((game.num_actions, size), np.float32),
        "policy.bias": np.array(logits or [0] * game.num_actions, np.float32),
        "value.weight": value,
        "value.bias": np.zeros(game.num_players, np.float32),
    }
    write_checkpoint(path, game, tensors, {})
    return path


def test_a_network_guides_by_its_values_and_its_priors(tmp_path):
    state = flints(heap=40)
    for name, settings, expected in [
        ("Likes A Big Heap", {"value_of_heap": 1}, "take 3"),  # the rival moves next
        ("likes:a small heap", {"value_of_heap": -1}, "take 1"),
        ("likes two", {"logits": [0, 1, 0, 0, 0, 0, 0, 0]}, "take 2"),
    ]:
        assert set(choices(f"mcts:4:{network(tmp_path / name, state.game, **settings)}", state, 5)) == {expected}


def test_search_overrules_a_network_that_is_wrong(tmp_path):
    state = flints(heap=6)
    path = network(tmp_path / "net", state.game, logits=[2, 0, 0, 0, 0, 0, 0, 0])
    assert choices(str(path), state, 1) == ["take 1"]
    assert set(choices(f"mcts:500:{path}", state, 5)) == {"take 2"}


@pytest.mark.parametrize("count", ["0", "-5", "x", "", "1.5", "1e3", "²", "1000001", "9" * 5000], ids=lambda c: c[:9])
def test_bad_counts_are_refused_by_name(count):
    with pytest.raises(ValueError, match=r"the simulations of 'mcts:.* must be a whole number from 1 to 1000000"):
        paleogym.agents.load(f"mcts:{count}", flints().game)


@pytest.mark.parametrize(
    ("name", "message"), [("mcts:5:", "lacks the path"), ("mcts:5:nowhere", "unknown agent .nowhere.")]
)
def test_a_missing_checkpoint_is_refused(name, message):
    with pytest.raises(ValueError, match=message):
        paleogym.agents.load(name, flints().game)


def test_a_pickled_agent_is_small_and_plays_a_batch_as_the_original_plays_one_game():
    game = paleogym.load("stone_age")
    assert len(pickle.dumps(paleogym.agents.load("mcts:100000", game))) < 50_000
    single, batch, state = paleogym.agents.load(" MCTS:40 ", game, 1), game.batch(2, seed=0), game.new(0)
    single.act(state)
    batched = pickle.loads(pickle.dumps(single))
    for _ in range(30):
        actions = batched.act_batch(batch)
        assert actions[0] == single.act(state)
        batch.step(actions)
        state.step(actions[0])
