"""The opening, and who may place where."""

import pytest

from .crafting import legal, load, outcomes, phase, play, player, table
from .printed import BUILDING_COPIES, CARDS, RESOURCES

RESOURCE_SPOTS = ("forest", "clay", "quarry", "river")
VILLAGE = {"place field", "place hut", "place toolmaker"}


def counts(state, spot):
    return sorted(int(name.split()[1]) for name in legal(state) if name.endswith(spot))


@pytest.mark.parametrize("players", [2, 3, 4])
def test_the_opening(players):
    state = load(players).new(manual_chance=True, auto_forced=False)
    assert outcomes(state) == pytest.approx({f"card {card}": 1 / 36 for card in CARDS})
    play(state, "card 7", "card 36", "card 1")
    assert set(outcomes(state)) == {f"card {card}" for card in CARDS if card not in (1, 7, 36)}
    play(state, "card 20")
    assert outcomes(state) == pytest.approx({f"building {name}": n / 28 for name, n in BUILDING_COPIES.items()})
    tops = ["WWB", "WBS", "WBS", "1 to 7"][:players]
    play(state, *(f"building {top}" for top in tops))

    data = state.to_dict()
    assert (data["round"], state.player, data["row"]) == (1, 0, [7, 36, 1, 20])
    assert data["stacks"] == [{"top": top, "height": 7} for top in tops]
    start = {"people": 5, "food": 12, "tools": [0, 0, 0], "cards": []}
    start |= dict.fromkeys(("score", "agriculture", "buildings", *RESOURCES), 0)
    assert [{key: seat[key] for key in start} for seat in data["players"]] == [start] * players
    assert legal(state) == {
        *(f"place {people} {spot}" for spot in ("hunt", *RESOURCE_SPOTS) for people in range(1, 6)),
        *VILLAGE,
        *(f"place card {price}" for price in range(1, 5)),
        *(f"place building {stack + 1}" for stack in range(players)),
    }


def test_there_are_at_most_128_actions():
    assert load().num_actions <= 128


@pytest.mark.parametrize("spot", RESOURCE_SPOTS)
def test_a_resource_spot_has_seven_spaces(spot):
    assert counts(table({"people": 10}), spot) == [1, 2, 3, 4, 5, 6, 7]
    state = table({}, *[{"placed": {spot: 2}}] * 3)
    assert counts(state, spot) == [1]
    assert counts(table({}, {"placed": {spot: 4}}, {"placed": {spot: 3}}), spot) == []


def test_the_hunt_has_no_limit():
    hunters = {"people": 10, "placed": {"hunt": 10}}
    assert counts(table({"people": 10}, hunters, hunters, hunters), "hunt") == list(range(1, 11))
    assert counts(table({}, hunters, players=2), "hunt") == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("spot", ["hunt", *RESOURCE_SPOTS])
def test_a_player_places_on_a_spot_once_a_round(spot):
    assert counts(table({"placed": {spot: 1}}), spot) == []


def test_the_hut_takes_two():
    assert "place hut" not in legal(table({"placed": {"hunt": 4}}))
    assert player(play(table({"placed": {"hunt": 3}}), "place hut"))["placed"] == {"hunt": 3, "hut": 2}


@pytest.mark.parametrize("spot", ["field", "hut", "toolmaker", "card 1", "card 4", "building 1", "building 4"])
def test_a_single_spot_is_taken_once(spot):
    state = table()
    before = legal(state)
    assert legal(play(state, f"place {spot}")) == before - {f"place {spot}"}


@pytest.mark.parametrize("spot", RESOURCE_SPOTS)
@pytest.mark.parametrize(("players", "colours"), [(2, 1), (3, 2)])
def test_fewer_players_allow_fewer_colours(spot, players, colours):
    state = play(table(players=players), *[f"place 1 {spot}"] * colours)
    assert state.player == colours
    assert counts(state, spot) == []


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("third", sorted(VILLAGE))
def test_the_third_village_spot_is_open_only_to_four_players(players, third):
    state = play(table(players=players), *sorted(VILLAGE - {third}))
    assert (third in legal(state)) == (players == 4)


def test_seats_with_nobody_left_are_skipped_and_nobody_passes():
    state = play(table(players=3), "place 5 hunt", "place 3 hunt", "place 5 hunt")
    assert state.player == 1
    play(state, "place field")
    assert state.player == 1
    assert all(name.startswith("place") for name in legal(state))
    play(state, "place card 1")
    assert (phase(state), state.player) == ("resolve", 0)


def test_people_with_nowhere_to_go_stay_home():
    cards = {f"card {price}": 1 for price in range(1, 5)}
    first = {"people": 10, "placed": {"hunt": 1, "forest": 1, "clay": 1, **cards}}
    second = {"people": 10, "placed": {"hunt": 1, "quarry": 1, "river": 1, "hut": 2, "field": 1, "building 1": 1}}
    state = table(first, second, players=2)
    assert legal(state) == {"place building 2"}
    play(state, "place building 2")
    assert (phase(state), state.player) == ("resolve", 0)
