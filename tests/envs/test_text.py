"""One vocabulary: the text is made from the panels, and the summary from the guide."""

import pytest
from sealed_bids import SealedBids

import paleogym
from paleogym import authoring as pg
from paleogym.app.browser import scene
from paleogym.core.game import Game
from paleogym.core.prose import commentary_for
from paleogym.testing.play import finish

GAMES = [
    ("stone_age", 3, {"max_rounds": 3}),
    ("rise_of_tribes", 3, {"max_rounds": 4}),
    ("cro_magnon", 6, {"version": 0, "max_turns": 4, "top": 40, "powa": "any", "teams": True, "ages": "clay"}),
    ("cro_magnon", 3, {"version": 1, "max_turns": 3, "top": 80, "lineup": 4}),
]


def nodes(game):
    """Of one random game, those of chance and the last one included."""
    state = game.new(0, manual_chance=True)
    agent = paleogym.agents.load("random", game, 0)
    count = 0
    while state.is_chance or state.player >= 0:
        yield state
        count += 1
        if state.is_chance:
            outcomes = state.chance_outcomes()
            state.step_chance(outcomes[count % len(outcomes)][0])
        else:
            state.step(agent.act(state))
    yield state


@pytest.mark.parametrize(("name", "players", "options"), GAMES)
def test_every_node_has_a_text_with_each_tile_and_no_word_of_the_page(name, players, options):
    game = paleogym.load(name, players, **options)
    for index, state in enumerate(nodes(game)):
        seat = index % players
        text = state.describe(seat)
        panels = commentary_for(game.internal.rules, seat).panels(state.view(seat))
        assert all(f"- {tile.title}" in text for panel in panels if panel.in_text for tile in panel.tiles)
        assert not any(words in text for words in ("None,", "None;", ": None\n", " lit ", "click", "for You"))


def test_a_summary_follows_the_options_and_leaves_out_catalogues():
    with_events, without = (paleogym.load("rise_of_tribes", events=events).summary for events in (True, False))
    assert ("an event is drawn" in with_events, "event" in without, "Sabertooth" in with_events) == (True, False, False)
    plain, other = (paleogym.load("cro_magnon", 6, **options).summary for options in ({}, {"teams": True, "lineup": 8}))
    assert ("any word of the age" in plain, "A pair" in plain, "no clock" in plain) == (True, False, False)
    assert ("one of the 8 words" in other, "A pair" in other) == (True, True)


def test_the_text_of_a_picture_has_its_coordinates():
    state = paleogym.load("cro_magnon", 3, version=0, ages="charcoal", ritual=False).new(0)
    for point in ("point 1 2", "point 3 4", "point 5 6"):
        for action in (point, "wait", "wait"):
            state.step(action)
    assert "The marks: (1 2)-(3 4).\nThe mark in progress: (5 6)." in state.describe(1)
    assert ("One way: (" in state.describe(0), "One way" in state.describe(1)) == (True, False)


class Tribe(pg.Struct):
    goods = pg.number(9, ["wood", "clay"])
    big_huts = pg.number(9)


class Labelled(pg.Rules):
    name = "labelled"
    player_counts = (2, 3)

    class observation(pg.Struct):
        home = pg.number(9, 3, ["flint", "amber"])
        tribes = pg.nested(Tribe, ["mine"])
        totem = pg.flag(["owl", "elk"])
        grid = pg.number(9, 3, 2)
        short = pg.number(9, ["a", "b"])


VIEW = {
    "home": [[1, 2], [3, None], [0, 0]],
    "tribes": [{"goods": [5, 6], "big_huts": 2}],
    "totem": [0, 1],
    "short": [1],
    "own_key": 7,
}


def test_a_game_without_panels_is_told_by_the_labels_of_its_observation():
    assert Labelled(2, None).describe(VIEW, 1).splitlines() == [
        "labelled, as seat 1 sees it.",
        "The position:",
        "- Totem: elk",
        "- Short: 1",
        "- Own key: 7",
        "Home:",
        "- Seat 0: flint 3, amber unknown",
        "- You: flint 1, amber 2",
        "Tribes:",
        "- Mine: goods: wood 5, clay 6; big huts: 2",
    ]


def test_places_that_cannot_be_the_seats_are_numbered():
    in_use = Labelled(2, None).describe(VIEW | {"home": [[1, 2], [3, 4], [5, 0]]}, 1)
    own_view = type("Own", (Labelled,), {"view": lambda *given: VIEW})(2, None).describe(VIEW, 1)
    assert all("- 0: flint 1, amber 2" in text and "- 2: flint" in text for text in (in_use, own_view))


def test_a_grid_with_a_row_for_each_seat_keeps_its_rows():
    text = Labelled(3, None).describe({"grid": [[1, 2], [3, 4], [0, 0]]}, 1)
    assert text.splitlines()[1:] == ["Grid:", "- 0: 1 2", "- 1: 3 4", "- 2: 0 0"]


@pytest.mark.parametrize("own", [None, "draw", "describe"])
def test_the_table_shows_labelled_tiles_unless_the_game_has_a_picture_or_a_text(own, monkeypatch):
    if own:
        monkeypatch.setattr(SealedBids, own, lambda rules, view, seat: "its own")
    end = finish(Game(SealedBids, 2, "win", {"max_rounds": 1}).new(0), 0)
    shown = scene.scene(end, commentary_for(end.game.internal.rules, 0), end.view(0), in_parts=True)
    keys = {tile["key"].split()[0] for panel in shown["panels"] for tile in panel["tiles"]}
    assert keys == (set() if own else set(end.view(0)))
    assert ("its own" in (shown["svg"] or "")) == bool(own)
