import numpy as np
import pytest

import paleogym


@pytest.fixture
def game():
    return paleogym.load("stone_age", players=3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": "stone_ago"}, "unknown game 'stone_ago'.*did you mean 'stone_age'"),
        ({"name": None}, "unknown game None"),
        ({"players": 5}, "players must be one of 2, 3, 4 for stone_age, not 5"),
        ({"players": 4.0}, "not 4.0"),
        ({"players": "4"}, "not '4'"),
        ({"max_round": 5}, "no option 'max_round'.*did you mean 'max_rounds'"),
        ({"max_rounds": 0}, "max_rounds must be a whole number from 1 to 500, not 0"),
        ({"open_cards": "no"}, "open_cards must be true or false"),
        ({"reward": "coop"}, "unknown reward 'coop'; choose from win, score"),
    ],
)
def test_load(arguments, message):
    with pytest.raises(ValueError, match=message):
        paleogym.load(**{"name": "stone_age"} | arguments)


def test_names_are_read_as_people_type_them():
    game = paleogym.load(" Stone-Age ", np.int64(2), reward="Score")
    assert (game.name, game.num_players, game.reward) == ("stone_age", 2, "score")
    assert game.action_id(" Place 3  FOREST\r\n") == game.action_id("place 3 forest")


@pytest.mark.parametrize("seed", [-1, 2**64, 1.5, "1", True, 10**5000], ids=lambda seed: type(seed).__name__)
def test_seeds(game, seed):
    batch, state = game.batch(2, seed=0), game.new(0)
    before = batch.get(0).to_dict()
    for attempt in (game.new, lambda seed: game.batch(2, seed), batch.reset, lambda seed: state.resample(0, seed)):
        with pytest.raises(ValueError, match="seed must be a whole number"):
            attempt(seed)
    assert batch.get(0).to_dict() == before


def test_the_largest_seed_and_no_seed(game):
    assert game.new(2**64 - 1).to_dict() == game.batch(1, 2**64 - 1).get(0).to_dict()
    assert game.new().to_dict()["dice"] != game.new().to_dict()["dice"]


@pytest.mark.parametrize("value", [0, -1, 2.0, None, 10**12])
def test_batch_size_and_threads(game, value):
    with pytest.raises(ValueError, match="batch size must be"):
        game.batch(value)
    with pytest.raises(ValueError, match="threads must be"):
        game.batch(4, threads=value)


@pytest.mark.parametrize("shape", [(), (3,), (5,), (4, 1), (1, 4)])
def test_action_array_shapes(game, shape):
    with pytest.raises(paleogym.IllegalAction, match=r"must have shape \(4,\)"):
        game.batch(4, seed=0).step(np.zeros(shape, int))


@pytest.mark.parametrize("actions", [np.zeros(4), np.zeros(4, bool), np.full(4, 2**64 - 1, np.uint64), ["a"] * 4])
def test_action_array_types(game, actions):
    with pytest.raises(paleogym.IllegalAction, match="row 0"):
        game.batch(4, seed=0).step(actions)


@pytest.mark.parametrize("rows", [4, -1, [0, 9], [0.5], [[0]], [True, False], "0"])
def test_rows(game, rows):
    batch = game.batch(4, seed=0)
    before = [batch.get(row).to_dict() for row in range(4)]
    with pytest.raises(ValueError, match="row"):
        batch.step(batch.random_actions(), where=rows)
    with pytest.raises(ValueError, match="row"):
        batch.set(rows, game.new(9))
    assert [batch.get(row).to_dict() for row in range(4)] == before


@pytest.mark.parametrize("seat", [-1, 3, 0.0, None])
def test_seats(game, seat):
    state = game.new(0, record=True)
    for attempt in (
        state.observation,
        state.view,
        state.describe,
        state.resample,
        state.history,
        game.batch(2).observe,
    ):
        with pytest.raises(ValueError, match="seat"):
            attempt(seat)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "format must be 1, not 2"),
        ({"game": "chess"}, "game='chess', but this game has game='stone_age'"),
        ({"version": 1}, "version=1"),
        ({"num_players": 4}, "num_players=4"),
        ({"options": {"max_rounds": 7}}, "max_rounds=7, but this game has max_rounds=100"),
        ({"options": None}, "options=None"),
        ({"dice": "xyz"}, "dice must be 16 hexadecimal digits"),
        ({"manual_chance": 1}, "manual_chance must be true or false"),
        ({"rounds": 1}, "unknown key 'rounds'"),
        ({"row": [1, 1, 2, 3]}, "impossible position: card 1 is in two places"),
    ],
)
def test_stored_positions(game, change, message):
    with pytest.raises(ValueError, match=message):
        game.from_dict(game.new(0).to_dict() | change)


def test_states_of_another_game_stay_out_of_a_batch(game):
    batch = game.batch(2, seed=0)
    before = batch.get(0).to_dict()
    with pytest.raises(ValueError, match="num_players=2"):
        batch.set([0, 1], [game.new(5), paleogym.load("stone_age", 2).new(0)])
    with pytest.raises(ValueError, match="1 states were given for 2 rows"):
        batch.set([0, 1], [game.new(5)])
    assert batch.get(0).to_dict() == before


def test_encode(game):
    observation = game.new(0).observation(0)
    for wrong in (observation[:-1], observation.astype(np.float32), 3):
        with pytest.raises(ValueError, match="uint8"):
            game.encode(wrong)


def test_register(game):
    with pytest.raises(TypeError, match="subclass"):
        paleogym.register("chess")
    with pytest.raises(ValueError, match="already registered"):
        paleogym.register(type("Impostor", (type(game.internal.rules),), {}))
