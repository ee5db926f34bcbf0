"""The players of CroMagnon-v1."""

import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import paleogym
from paleogym.agents import PromptedAgent
from paleogym.agents.cro_magnon.v1.messages import read_message
from paleogym.benchmarks import arena
from paleogym.cro_magnon.rules.deck import AGES, CLAY, LANGUAGE, MIME, read_table
from paleogym.cro_magnon.v1.deck import SPLITS, TABLES, load_words

pytestmark = pytest.mark.xdist_group("cro_magnon v1")
GAME = paleogym.load("cro_magnon", version=1)
NAMES = set(map(GAME.action_name, range(GAME.num_actions)))


def test_champions_finish_their_games_and_the_levels_are_in_order():
    assert arena(GAME, ["champion"] * 4, 100, workers=1).truncated == 0
    rates = [agent.win_rate for agent in arena(GAME, ["easy", "medium", "hard", "champion"], 400, workers=1).agents]
    assert rates == sorted(rates)


def test_the_champion_does_not_pad_its_mimes():
    first, second = (paleogym.agents.load(name, GAME).messages(MIME) for name in ("champion-v1", "champion-v2"))
    assert (paleogym.agents.load("champion", GAME).messages(MIME)["count"] == second["count"]).all()
    assert second["count"].mean() < 5 < first["count"].mean()
    assert second["count"][SPLITS["validation"]].mean() < 0.7 * first["count"][SPLITS["validation"]].mean()
    sent = np.arange(second["marks"].shape[1]) < second["count"][:, None]
    assert (second["marks"][sent] == first["marks"][sent]).all()


def hint(agent, word, guess):
    game = paleogym.load("cro_magnon", ages="clay", ritual=False, top=600)
    state = game.from_dict(game.new(0).to_dict() | {"word": word})
    speaker = paleogym.agents.load(agent, game, 0)
    while not state.view(0)["wrong_guesses"]:
        state.step(speaker.act(state) if state.player == 0 else guess if state.view(0)["idle"] else "wait")
    return game.action_name(speaker.act(state))


@pytest.mark.parametrize("agent", ["champion", "easy"])
def test_the_champion_hints_by_what_the_word_means_here(agent):
    assert [hint(agent, "ram", guess) for guess in ("sheep", "horse", "door")] == ["ouaga", "ouaga", "naga"]
    assert [hint(agent, "sheep", guess) for guess in ("ram", "goat", "sausage")] == ["ouaga", "ouaga", "naga"]
    assert hint("champion-v1", "ram", "sheep") == "naga"


@pytest.mark.parametrize("age", [MIME, CLAY, LANGUAGE])
def test_hints_at_test_words_follow_their_kinds_better_than_those_of_champion_v1(age):
    """Only the lists that the deck is built from have the kinds of test words."""
    lists = Path(__file__).parents[2] / "tools/deck/words"
    kind_of = {row["word"]: row["kind"] for row in read_table(lists / f"{TABLES[age]}.csv")}
    test = SPLITS["test"]
    kinds = np.array([kind_of[load_words()[age][card]] for card in test])
    others = ~np.eye(len(test), dtype=bool)
    alike = (kinds[:, None] == kinds)[others]

    def lead(name):
        close = paleogym.agents.load(name, GAME).params.lexicon.close[age][np.ix_(test, test)][others]
        return close[alike].mean() - close[~alike].mean()

    assert lead("champion-v2") > lead("champion-v1") + 0.1


@pytest.mark.parametrize(
    ("age", "reply", "marks"),
    [
        ("mime", "A bird.\r\n**Message: Flap, flap**\n", [["mime flap"], ["mime flap"]]),
        ("language", "big zebra", None),
        ("charcoal", "(0, 1)-(2, 3); 4 5 6 7", [["point 0 1", "point 2 3"], ["point 4 5", "point 6 7"]]),
        ("charcoal", "0 1 2 16", None),
        ("clay", "1 2 3 4 0; hop", [["point 1 2", "point 3 4", "radius 0"], ["animate hop"]]),
        ("clay", "1 2 3 4", None),
    ],
)
def test_a_models_message_is_read_from_its_last_line(age, reply, marks):
    assert read_message(reply, age) == marks


@given(st.sampled_from(AGES), st.text() | st.text("0123 ;-hop"))
def test_any_reply_gives_actions_of_the_game_or_nothing(age, reply):
    assert {name for mark in read_message(reply, age) or () for name in mark} <= NAMES


def test_a_language_model_plays_a_game_in_under_a_hundred_calls():
    pictures = []

    def ask(prompt, images=()):
        pictures.extend(images)
        if candidates := re.search("one of: ([^,]+)", prompt):
            return candidates[1]
        if tokens := re.search(r"most telling first: (\S+ \S+)", prompt):
            return tokens[1]
        return "0 0 15 15 3; 2 9 13 9 3; 1 1 14 1 3; hop" if "sausages" in prompt else "1 1 9 9; 9 9 1 14"

    result = arena(GAME, [PromptedAgent(ask), "medium", "medium", "medium"], 4, workers=1)
    usage = result.agents[0].usage
    assert usage["illegal_replies"] == 0 < usage["calls"] < 4 * 100
    assert {picture[:4] for picture in pictures} == {b"\x89PNG"}
