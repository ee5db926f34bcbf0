import json
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import paleogym
from paleogym.stone_age.storage.component_file import PRINTED
from paleogym.testing.play import finish, nodes

MINE = """\
starvation = 4  # caf\u00e9

[start.1]
people = 3
wood = 2

[divisors]
wood = 9

[buildings]
WWB = 0
"3 of 1 kind" = 2

[cards.12]
gain = "roll for brick"
amount = 1
"""


@pytest.fixture
def game(tmp_path):
    (tmp_path / "mine.toml").write_text(MINE, "utf-8")
    return paleogym.load("stone_age", 2, components=tmp_path / "mine.toml")


def opening(game):
    state = game.new(manual_chance=True, auto_forced=False)
    for outcome in ("card 12", "card 1", "card 2", "card 3", "building 3 of 1 kind", "building WWS"):
        state.step_chance(outcome)
    return state


def test_each_changed_value_is_played(game):
    state = opening(game)
    for action in ("place 5 forest", "place card 1", "place 2 hunt", "resolve forest"):
        state.step(action)
    for _ in range(5):
        state.step_chance("roll 4")
    for action in ("resolve card 1", "pay wood"):
        state.step(action)
    for _ in range(2):
        state.step_chance("roll 6")
    first, second = state.to_dict()["players"]
    assert (first["wood"], second["people"], second["wood"], second["brick"]) == (2, 3, 1, 3)
    data = opening(game).to_dict() | {"phase": "feed"}
    data["pending"]["owed"] = 1
    hungry = game.from_dict(data)
    hungry.step("starve")
    assert hungry.scores()[0] == hungry.score_parts(0)["starvation"] == -4


def test_shapes_stay_and_the_values_travel_with_positions(game):
    printed = paleogym.load("stone_age", 2)
    assert (game.observation_names, game.num_actions) == (printed.observation_names, printed.num_actions)
    assert paleogym.load("stone_age", 2, **json.loads(json.dumps(game.options))) == game != printed
    for state in list(map(paleogym.State.copy, nodes(game.new(0), 0)))[::40]:
        assert game.from_dict(state.to_dict()).key() == state.key()
        game.encode(state.observation(0))
    with pytest.raises(ValueError, match="components"):
        printed.from_dict(game.new(0).to_dict())


def test_printed_values_give_the_game_without_the_option():
    assert paleogym.load("stone_age", components=PRINTED).options == {"max_rounds": 100, "open_cards": True}


@pytest.mark.parametrize(
    "saved",
    [
        *(MINE.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        MINE.replace("\n", "\r\n\r\n").encode(),
        MINE.upper().encode(),
        MINE.replace("WWB", "bww").replace("roll for brick", "roll_for_brick").encode(),
        MINE.replace('"3 of 1 kind"', '"3 of 1 kinds"').encode(),
    ],
    ids=range(7),
)
def test_an_ordinary_file_reads_like_a_clean_one(game, saved, tmp_path):
    (tmp_path / "saved.toml").write_bytes(saved)
    assert paleogym.load("stone_age", 2, components=tmp_path / "saved.toml") == game


@pytest.mark.parametrize(
    ("components", "message"),
    [
        ({"start": {4: {}}}, "start has an unknown key '4'"),
        ({"start": {0: {"people": 11}}}, r"start\.0\.people must be"),
        ({"divisors": {"wod": 3}}, "did you mean 'wood'"),
        ({"divisors": {"food": 1}}, r"divisors\.food must be"),
        ({"starvation": 51}, "starvation times max_rounds"),
        ({"buildings": {"GGS": 1}}, r"buildings\.SGG may take"),
        ({"buildings": {"WB": 1}}, r"buildings\.WB is new"),
        ({"buildings": {"WWB": 0}}, "buildings has 27 tiles"),
        ({"buildings": {"2 of 3 kinds": 1}}, "buildings has an unknown key"),
        ({"cards": {1: {"scores": "art"}}}, r"cards\.1 brings the deck's art to 3"),
        ({"cards": {1: {"gain": "extra card"}}}, r"cards\.1\.gain is extra_card"),
        ({"cards": {11: {"gain": "points"}}}, r"cards\.11\.amount, for points"),
        ({"game": "rise_of_tribes"}, "game must be one of stone_age"),
    ],
)
def test_a_bad_value_names_its_key(components, message):
    with pytest.raises(ValueError, match=message):
        paleogym.load("stone_age", components=components)


@given(
    st.fixed_dictionaries(
        {
            "starvation": st.integers(0, 50),
            "start": st.dictionaries(st.integers(0, 3), st.fixed_dictionaries({"people": st.integers(1, 10)})),
            "divisors": st.dictionaries(st.sampled_from(["food", "wood", "gold"]), st.integers(2, 12)),
            "cards": st.dictionaries(
                st.integers(1, 36), st.fixed_dictionaries({"gain": st.just("gold"), "amount": st.integers(1, 7)})
            ),
        }
    )
)
def test_any_accepted_values_keep_observations_in_range_and_positions_loadable(components):
    game = paleogym.load("stone_age", 3, components=components)
    batch, (low, high) = game.batch(4, seed=0), game.internal.encoded_range
    for _ in range(400):
        step = batch.step(batch.random_actions())
    assert np.all((low <= game.encode(step.observation)) & (game.encode(step.observation) <= high))
    assert game.from_dict(batch.get(0).to_dict()).key() == batch.get(0).key()


def test_the_heuristic_gathers_where_the_divisor_is_low():
    def gold(divisor):
        game = paleogym.load("stone_age", components={"divisors": {"gold": divisor}})
        agent, batch, placed = paleogym.agents.load("heuristic", game, 0), game.batch(50, seed=0), 0
        for _ in range(100):
            actions = agent.act_batch(batch)
            placed += sum(game.action_name(action).endswith(" river") for action in actions)
            batch.step(actions)
        return placed

    assert gold(2) > 3 * gold(12)


def test_starvation_is_a_part_of_the_score_until_the_position_is_stored():
    state = finish(paleogym.load("stone_age", 2).new(0, record=True), 0)
    parts = state.score_parts(0)
    assert parts["starvation"] == -10 * sum(event[1:] == (0, "starve") for event in state.history(0)) < 0
    assert pickle.loads(pickle.dumps(state)).score_parts(0) == parts
    earlier = {"buildings": 0, "starvation": 0, "earlier": parts["buildings"] + parts["starvation"]}
    assert state.game.from_dict(state.to_dict()).score_parts(0) == parts | earlier


def test_words_and_pictures_show_the_changed_values():
    cards = {number: {"gain": "food", "amount": 1} for number in range(1, 37)}
    buildings = dict.fromkeys(PRINTED["buildings"], 0) | dict.fromkeys(NEW_BUILDINGS, 3)
    changes = {"starvation": 7, "divisors": {"wood": 4}, "cards": cards, "buildings": buildings}
    game = paleogym.load("stone_age", 2, components=changes)
    assert all(words in game.summary for words in ("1 wood for every 4 rolled", "or lose 7 points"))
    state, agent, texts = game.new(seed=0), paleogym.agents.load("random", game, seed=0), ""
    assert [state.draw(0).count(f">÷ {divisor}<") for divisor in (3, 4)] == [0, 2]
    assert state.describe(0).count("): 1 food; End") == 4
    while state.player >= 0:
        texts += state.describe(0)
        state.step(agent.act(state))
    assert "1 wood for every 4 rolled" in texts
    assert "lose 7 points" in texts
    assert "lose 10 points" not in texts


NEW_BUILDINGS = ["W", "B", "S", "G", "WW", "WB", "WS", "WG", "BB", "BS"]


def test_the_tables_rules_page_has_the_changed_values():
    def notes(**options):
        rules = paleogym.load("stone_age", players=2, **options).internal.rules
        return str(list(rules.commentary(0, ["Ana", "Bo"], rules).guide()))

    changed = notes(components={"starvation": 15, "divisors": {"wood": 2}, "start": {1: {"people": 1, "gold": 2}}})
    for words in ("lose 15 points", "bring 5 wood", "1 wood for every 2", "12 food; 1 person, 12 food and 2 gold"):
        assert words in changed
    assert "You start with 5 people and 12 food." in notes()
