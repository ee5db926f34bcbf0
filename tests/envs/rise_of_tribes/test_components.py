import json
import pickle
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import paleogym
from paleogym.core import engine
from paleogym.rise_of_tribes.storage.component_file import SHIPPED_FILE, resolve

from .crafting import craft, fought, goods, left, legal, load, on_hex, play
from .invariants import play_games

MINE = """\
# From my box, caf\u00e9 edition [1.2]
deck = ["bow", "sun dial"]

[actions]
grow = { suns = 5 }
queue = ["sun", "sun", "moon"]

[goals.bow]
cost = { stone = 1 }
size = 2

[goals."sun dial"]
kind = "occupy_hexes"
size = 2
points = 4
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "mine.toml").write_text(MINE, "utf-8")
    return tmp_path / "mine.toml"


def test_a_file_overrides_in_part_and_the_rules_follow_it(file):
    game, shipped = paleogym.load("rise_of_tribes", components=str(file)), load("rise_of_tribes").components
    assert game.components["actions"]["grow"] == {"moons": 2, "neither": 3, "suns": 5}
    assert game.components["village_costs"] == shipped["village_costs"]
    assert left(play(craft(game=game), "grow with blank")) == 5
    state = craft({0: 1, 1: 1, "stone": 1, "in_progress": ["bow", "sun_dial"]}, game=game, phase="develop")
    assert legal(state) == {"complete bow", "complete sun dial", "end turn"}
    assert (play(state, "complete bow", "complete sun dial").scores()[0], goods(state)) == (5, (0, 0, 0))
    state = play(fought({3: 3, "completed": ["bow"]}, {3: 3}, game=game), "shoot rival 1", "shoot rival 1")
    assert on_hex(state, 3) == [2, 0, 0, 0]


@pytest.mark.parametrize("components", [{"deck": []}, {"actions": {"lead": {"suns": 0}}}])
def test_lead_may_have_nothing_to_draw(components):
    state = play(craft(game=paleogym.load("rise_of_tribes", components=components)), "lead with sun")
    assert legal(state) == {"grow with blank", "move with blank", "gather with blank"}


def test_other_components_compile_nothing(file):
    load("rise_of_tribes").new(0)
    compiled = list(engine.advance_one.signatures)
    paleogym.load("rise_of_tribes", 3, components=file).new(0)
    assert engine.advance_one.signatures == compiled


def test_positions_records_and_pickles_remember_the_components_but_not_the_path(file, tmp_path):
    game = paleogym.load("rise_of_tribes", components=file)
    state = game.new(0, record=True)
    paleogym.write_records(tmp_path / "games.jsonl", [state.record()])
    file.unlink()
    stored = json.dumps(state.to_dict())
    assert "mine.toml" not in stored
    again = paleogym.load("rise_of_tribes", **json.loads(stored)["options"])
    for twin in (again, paleogym.read_records(tmp_path / "games.jsonl")[0].game, pickle.loads(pickle.dumps(game))):
        assert twin.from_dict(json.loads(stored)).key() == state.key()
    with pytest.raises(ValueError, match="components"):
        load("rise_of_tribes").from_dict(state.to_dict())


def test_what_was_stored_cannot_name_a_file(tmp_path):
    state = load("rise_of_tribes").new(0, record=True)
    options = {"options": {"components": str(SHIPPED_FILE)}}
    with pytest.raises(ValueError, match="stored option components must be a dictionary"):
        state.game.from_dict(state.to_dict() | options)
    (tmp_path / "games.jsonl").write_text(json.dumps(state.record().to_dict() | options))
    with pytest.raises(ValueError, match="stored option components must be a dictionary"):
        paleogym.read_records(tmp_path / "games.jsonl")


def test_changing_what_a_game_hands_out_changes_no_game():
    game = paleogym.load("rise_of_tribes")
    game.components["deck"].clear()
    game.options["components"]["goals"].clear()
    game.new(0).view(0)["actions"].clear()
    assert game.options["components"] == resolve(None) == resolve(SHIPPED_FILE)


@pytest.mark.parametrize(
    "saved",
    [
        *(MINE.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32", "cp1252")),
        *(MINE.replace("\n", ending).encode() for ending in ("\r\n", "\r", "\r\r\n", " \n\n\t")),
        MINE.upper().encode(),
        MINE.replace("occupy_hexes", "Occupy hexes").encode(),
    ],
    ids=lambda saved: "",
)
def test_a_file_reads_the_same_however_it_was_saved(file, saved):
    clean = resolve(file)
    file.write_bytes(saved)
    assert resolve(file) == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[goal.bow]", r"unknown key 'goal' \(did you mean 'goals'"),
        ("goals.bow.pionts = 2", r"goals.bow has an unknown key 'pionts' \(did you mean 'points'"),
        ("goals.oxes.points = 2", r"goals has an unknown key 'oxes' \(did you mean 'oxen'"),
        ("goals.bow.cost.wod = 2", "goals.bow.cost has an unknown key 'wod'"),
        ("goals.bow.points = '2'", "goals.bow.points must be a whole number from 0 to 15, not '2'"),
        ("goals.bow.points = 2.0", "goals.bow.points must be a whole number"),
        ("goals.bow.points = true", "goals.bow.points must be a whole number"),
        ("goals.bow.cost = [1, 2, 0]", "goals.bow.cost must be a table"),
        ("goals.bow.cost.wood = -1", "goals.bow.cost.wood must be a whole number from 0 to 20, not -1"),
        ("goals.bow.kind = 'shoot'", "goals.bow.kind must be one of"),
        ("goals.fishers.size = 6", "goals.fishers.size must be a whole number from 1 to 5"),
        ("goals.bow = {kind = 'move_more', size = 5}", "goals.oxen.size brings the deck's move_more to 7"),
        ("goals.bow = {size = 1, Size = 2}", "goals.bow has the key 'size' twice"),
        ("deck = ['oxes']", r"goals.oxes is a new goal \(did you mean 'oxen'\?\), so it needs kind, size, points"),
        ("deck = ['bow', 'Bow']", "deck lists 'bow' twice"),
        ("deck = ['{0}']", r"deck\[0\] must be a name"),
        (f"deck = {list('abcdefghijklmnop')}", "deck must be a list of 0 to 15"),
        ("village_costs = [{food = 1}]", "village_costs must be a list of 4 to 8"),
        ("actions.grow.suns = 13", "actions.grow.suns must be a whole number from 0 to 12"),
        ("actions.queue = ['sun', 'sun', 'star']", r"actions.queue\[2\] must be one of sun, moon, blank"),
        ("", "it is empty"),
        ("format = 2", "format must be 1"),
        ("game = 'stone_age'", "game must be one of rise_of_tribes"),
        ("\ndeck = bow", "not valid TOML.*line 2"),
        pytest.param("#" * 65_537, "at most 65,536 bytes", id="large"),
        pytest.param("deck = " + "[" * 30_000, "nested at most 8 deep", id="brackets"),
        pytest.param("a." * 30_000 + "a = 1", "nested at most 8 deep", id="dots"),
        pytest.param("format = " + "9" * 30_000, "not valid TOML", id="digits"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_the_key_and_the_reason(file, text, message):
    file.write_text(text)
    with pytest.raises(ValueError, match=f"mine.toml': .*{message}"):
        paleogym.load("rise_of_tribes", components=file)


def test_a_missing_file_or_a_folder_is_refused(tmp_path):
    with pytest.raises(ValueError, match="no such file"):
        resolve(tmp_path / "absent.toml")
    with pytest.raises(ValueError, match="not a file"):
        resolve(tmp_path)


PIECES = [*"0123456789[]{}=,.#'\"\n-", "", "bow", "size", "cost", "true", "\0", "\u00e9", "gather_resources"]


@settings(max_examples=400)
@given(st.lists(st.tuples(st.integers(0, 3000), st.integers(0, 2), st.sampled_from(PIECES)), min_size=1, max_size=3))
def test_a_mistyped_file_is_refused_or_playable(tmp_path_factory, slips):
    text = SHIPPED_FILE.read_text()
    digits = [place for place, character in enumerate(text) if character.isdigit()]
    for place, length, piece in slips:
        place, length = (digits[place % len(digits)], 1) if piece.isdigit() else (place % len(text), length)
        text = text[:place] + piece + text[place + length :]
    file = tmp_path_factory.getbasetemp() / "mistyped.toml"
    file.write_text(text, "utf-8")
    try:
        game = paleogym.load("rise_of_tribes", components=file)
    except ValueError as error:
        reason = str(error)
    else:
        assert resolve(json.loads(json.dumps(game.options["components"]))) == game.options["components"]
        play_games(game, 2, seed=0)
        return
    assert reason.startswith("component file")


KEYS = st.sampled_from(["goals", "bow", "cost", "wood", "deck", "actions", "grow", "suns", "queue", "village_costs", 1])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | KEYS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=6,
)


@settings(max_examples=300)
@given(st.dictionaries(KEYS, VALUES, max_size=2))
def test_any_dictionary_is_refused_or_resolves_to_itself(changes):
    try:
        resolved = resolve(changes)
    except ValueError:
        return
    assert resolve(resolved) == resolved


def test_the_manuals_example_file(file):
    page = (Path(__file__).parents[3] / "docs" / "rise_of_tribes.md").read_text("utf-8")
    file.write_text(page.split("```toml")[1].split("```")[0])
    components = resolve(file)
    assert components["goals"]["bow"]["cost"] == {"food": 0, "wood": 3, "stone": 0}
    assert components["actions"]["move"] == {"moons": 2, "neither": 3, "suns": 6}


@pytest.mark.parametrize(
    ("components", "stored", "own"),
    [
        (
            {"goals": {"raiders": {"points": 3}}},
            "components.goals.raiders.points=3",
            "components.goals.raiders.points=4",
        ),
        (
            {"actions": {"queue": ["sun"] * 3}},
            "components.actions.queue[1]='sun'",
            "components.actions.queue[1]='moon'",
        ),
        ({"deck": ["bow", "pottery"]}, "no components.deck[2]", "components.deck[2]='basketry'"),
    ],
)
def test_a_position_with_other_components_is_refused_by_the_first_key_that_differs(components, stored, own):
    game, other = load("rise_of_tribes"), paleogym.load("rise_of_tribes", components=components)
    for reader, writer, first, second in ((game, other, stored, own), (other, game, own, stored)):
        with pytest.raises(ValueError, match="but this game has") as refusal:
            reader.from_dict(writer.new(0).to_dict())
        assert str(refusal.value).endswith(f" has {first}, but this game has {second}")
