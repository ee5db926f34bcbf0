from xml.etree import ElementTree

import numpy as np
import pytest
from every_game import BUILT_IN, each_game, each_table

import paleogym
from paleogym.pictures import rgb_array
from paleogym.testing.play import samples

HOSTILE = '<script>"&\x00'


def elements(svg):
    return list(ElementTree.fromstring(svg).iter())


@each_table(BUILT_IN)
def test_any_position_is_drawn_with_names_as_text_and_no_secrets(game):
    for index, state in enumerate(samples(game, 12, games=1, manual_chance=True)):
        seat, names = index % game.num_players, [HOSTILE] * game.num_players
        svg = state.draw(seat, names)
        assert not any(element.tag.endswith("script") for element in elements(svg))
        assert "<script>" in "".join(element.text or "" for element in elements(svg))
        if not (state.terminated or state.truncated):
            assert svg == state.resample(seat, index).draw(seat, names)


@each_game(BUILT_IN)
def test_a_state_displays_itself_and_what_is_clicked_is_an_action(game):
    state = next(state for state in list(samples(game, 5, games=1))[1:] if len(state.legal_actions()) > 2)
    svg = state._repr_svg_()
    ids = {int(action) for element in elements(svg) for action in element.get("data-actions", "").split()}
    assert (svg, bool(ids), ids <= set(range(game.num_actions))) == (state.draw(state.player), True, True)
    assert len(np.unique(rgb_array(svg, 240).reshape(-1, 3), axis=0)) > 100


@pytest.mark.parametrize("age", ["mime", "clay", "language", "charcoal"])
def test_every_mark_of_cro_magnon_can_be_clicked_at_the_fullest_table(age):
    game = paleogym.load("cro_magnon", 12, version=0, teams=True, powa="any", ages=age, lineup=128, ritual=False)
    state = game.new(1)
    for _ in range(2):
        found = {int(id) for each in elements(state.draw(state.player)) for id in each.get("data-actions", "").split()}
        assert {game.action_name(action) for action in set(state.legal_actions()) - found} <= {"wait", "pass", "powa"}
        state.step("wait")
