import re
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from every_game import BUILT_IN, each_game, each_table

import paleogym
from paleogym.pictures import rgb_array
from paleogym.pictures.icons import icon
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
def test_a_state_displays_itself_with_the_pieces_of_the_table(game):
    state = next(state for state in list(samples(game, 5, games=1))[1:] if len(state.legal_actions()) > 2)
    svg = state._repr_svg_()
    assert svg == state.draw(state.player)
    assert all(piece.picture in svg for piece in boards(state, state.player)[0].pieces)
    assert len(np.unique(rgb_array(svg, 240).reshape(-1, 3), axis=0)) > 100


def boards(state, seat):
    rules = state.game.internal.rules
    commentary = rules.commentary(seat, [f"Seat {other}" for other in range(state.game.num_players)], rules)
    return [commentary.board(state.view(seat), narrow) for narrow in (False, True)]


def overlap(one, other):
    return all(
        min(one[axis] + one[axis + 2], other[axis] + other[axis + 2]) > max(one[axis], other[axis]) for axis in (0, 1)
    )


def check_the_layout(board):
    """Everything is on the board and can be read, and no tile lies on another."""
    for piece in board.pieces:
        x, y, width, height = piece.box
        assert 0 <= x < x + width <= board.width, piece.key
        assert 0 <= y < y + height <= board.height, piece.key
        assert min(map(float, re.findall(r'font-size="(.*?)"', piece.picture)), default=12) >= 12, piece.key
    tiles = [piece for piece in board.pieces if piece.key]
    assert len({piece.key for piece in tiles}) == len(tiles)
    pairs = [(one, other) for one, other in combinations(tiles, 2) if not (one.hexagon and other.hexagon)]
    assert [(one.key, other.key) for one, other in pairs if overlap(one.box, other.box)] == []


@each_table(BUILT_IN)
def test_both_layouts_of_any_position_hold_their_pieces(game):
    for state in samples(game, 12, games=1, manual_chance=True):
        for board in boards(state, max(state.player, 0)):
            check_the_layout(board)


def test_an_action_of_rise_of_tribes_shows_the_pairs_that_its_powers_need():
    state = paleogym.load("rise_of_tribes", 2).new(0)
    queue = state.view(0)["queues"]["grow"]
    (grow,) = [piece.picture for piece in boards(state, 0)[0].pieces if piece.key == "grow"]
    for face in ("sun", "moon"):
        first_shape = re.search(r"<(path|circle) [^>]*>", icon(face, 0, 0))[0]
        assert grow.count(first_shape) == 2 + list(queue).count(face)


@pytest.mark.parametrize("age", ["mime", "clay", "language", "charcoal"])
def test_every_word_and_mark_of_cro_magnon_can_be_clicked_at_the_fullest_table(age):
    game = paleogym.load("cro_magnon", 12, version=0, teams=True, powa="any", ages=age, lineup=128, ritual=False)
    rules = game.internal.rules
    state = game.new(1)
    for _ in range(2):
        commentary = rules.commentary(state.player, ["Ann"] * 12, rules)
        legal = {game.action_name(action) for action in state.legal_actions()} - {"wait", "pass", "powa"}
        offers = [commentary.offer(state.view(state.player), action) for action in legal]
        needed = {offer.tile if offer else "message" for offer in offers}
        for board in boards(state, state.player):
            check_the_layout(board)
            assert needed <= {piece.key for piece in board.pieces if min(piece.box[2:]) >= 24}
        state.step("wait")
