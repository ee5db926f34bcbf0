"""Games to follow, and what a person at their table would enter."""

import importlib
from pathlib import Path

import pytest

import paleogym
from paleogym.app.browser.followed_table import FollowedTable
from paleogym.app.browser.seats import followed_seats
from paleogym.core.records import Record

RIVALS = ("Ann", "Bob", "Cy")


def bear_cave(players=2):
    """Registered only now, because other tests list the registered games while they are collected."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parents[1] / "examples")
        paleogym.register(importlib.import_module("bear_cave").BearCave)
    return paleogym.load("bear_cave", players)


def followed(game, seat=0, start=None, events=(), adviser="heuristic"):
    seats = followed_seats(RIVALS[: game.num_players - 1], seat)
    table = FollowedTable(Record(game, start, tuple(events), seats), adviser, seed=0)
    table.warm_up()
    return table


def real_game(game, seed=0, until=lambda state: False):
    """Played by the heuristic in every seat."""
    state = game.new(seed, record=True)
    player = paleogym.agents.load("heuristic", game, seed)
    while state.player >= 0 and not until(state):
        state.step(player.act(state))
    return state


def with_a_rivals_extra_card(game):
    """The first whole game of Stone Age in which seat 1 draws the secret card."""
    return next(state for seed in range(100) if (state := real_game(game, seed)).to_dict()["players"][1]["extra_card"])


def to_enter(table, record):
    """Yields each event of the real game that the table asks for. Chance that is hidden is never among them."""
    while (done := len(table.course.record.events)) < len(record.events):
        yield record.events[done]
        assert len(table.course.record.events) > done


def enter(table, event):
    if event.seat is None:
        table.enter([event.name])
    else:
        table.act(event.name)


def form_values(table):
    return {field["key"]: field["value"] for section in table.form()["sections"] for field in section["fields"]}
