import pytest
from every_game import each_table

import paleogym
from paleogym.testing import CHECKS, check_game


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
@each_table()
def test_every_table(game, check):
    check(game)


def test_stone_age_with_hidden_cards():
    check_game(paleogym.load("stone_age", players=3, open_cards=False))
