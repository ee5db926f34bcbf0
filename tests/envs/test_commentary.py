"""Each game's words for a person."""

import pytest
from sealed_bids import SealedBids

import paleogym
from paleogym.app.browser.log import Log, lines
from paleogym.core.game import Game
from paleogym.testing.play import finish

NAMES = ["Ann", "Bob", "Cy", "Di", "Ed", "Flo"]


def told(state, seat=0):
    record = state.record()
    log = Log(record, seat, NAMES[: state.game.num_players])
    log.follow(record)
    return [(line["seat"], line["text"]) for line in lines(log.remarks)["lines"]]


def played(game, start, *steps):
    state = game.from_dict(start | {"manual_chance": True}).copy(record=True)
    for step in steps:
        state.step_chance(step) if state.is_chance else state.step(step)
    return state


@pytest.mark.parametrize(
    ("name", "players", "options", "agent"),
    [
        ("stone_age", 2, {}, "heuristic"),
        ("stone_age", 4, {"max_rounds": 8, "open_cards": False}, "random"),
        ("rise_of_tribes", 4, {}, "heuristic"),
        ("rise_of_tribes", 3, {"max_rounds": 25}, "random"),
        ("cro_magnon", 3, {"max_turns": 4, "top": 60}, "heuristic"),
        ("cro_magnon", 6, {"max_turns": 6, "top": 40, "teams": True, "powa": "any"}, "random"),
    ],
)
def test_every_choice_has_words_of_its_own_and_the_sheet_adds_up(name, players, options, agent):
    game = paleogym.load(name, players, **options)
    state, player = game.new(0, record=True), paleogym.agents.load(agent, game, 0)
    while (seat := state.player) >= 0:
        commentary, view = game.internal.rules.commentary(seat, NAMES[:players]), state.view(seat)
        labels = {commentary.label(view, game.action_name(action)) for action in state.legal_actions()}
        assert (len(labels), commentary.prompt(view).endswith(".")) == (len(state.legal_actions()), True)
        state.step(player.act(state))
    assert {seat for seat, _ in told(state)} == {None, *range(players)}
    for seat, score in enumerate(state.scores()):
        if parts := commentary.sheet(state, seat):
            assert sum(parts.values()) == score
            assert all(points >= 0 for part, points in parts.items() if part != "in play")


def test_stone_age_tells_a_roll_a_purchase_and_a_secret_card():
    game = paleogym.load("stone_age", 2)
    start = game.new(0).to_dict() | {"row": [32, 1, 2, 3]}
    steps = ["place 4 forest", "place 5 hunt", "place card 1", "resolve forest", *["roll 4"] * 4, "pay wood", "card 12"]
    state = played(game, start, *steps)
    deeds = (
        "sent someone to the card that costs 1; rolled 16 for 5 wood; paid 1 wood for a card (an extra card; writing)"
    )
    assert told(state, 1)[2] == (0, f"{deeds}; drew an extra card")
    assert told(state, 0)[2] == (0, f"{deeds}; drew an extra card (5 food; medicine)")


def test_rise_of_tribes_tells_a_conflict_apart_from_the_move_before_it():
    game = paleogym.load("rise_of_tribes", 2)
    start = game.new(0)
    start.step("choose hex 0")
    start = start.copy(manual_chance=True)
    start.step("choose hex 1")
    steps = ["roll sun and moon", "grow with moon", "grow on 0", "grow on 0", "move with sun"]
    state = played(game, start.to_dict(), *steps, *["move 0 east"] * 3, "stop moving")
    (_, attacker), defender = told(state)[:2]
    assert attacker.endswith("moved from 0 to 1 (\N{MULTIPLICATION SIGN}3); lost 3 members on hex 1")
    assert defender == (1, "lost 3 members on hex 1")


def test_cro_magnon_tells_guesses_once_all_are_in_and_the_word_once_it_is_found():
    game = paleogym.load("cro_magnon", 3, ages=["language"], ritual=False)
    state = game.new(0, record=True)
    word = state.view(0)["card"]["word"]
    first, second = ([entry["word"] for entry in state.view(seat)["lineup"]] for seat in (1, 2))
    wrong = next(other for other in first if other != word)
    state.step("say big")
    state.step(f"guess {first.index(wrong)}")
    assert told(state, 2) == [(None, "Turn 1: Ann to speak")]
    for action in ("wait", "ouaga", "wait", f"guess {second.index(word)}"):
        state.step(action)
    assert told(state, 2)[1:] == [(0, "said big"), (1, f"wrongly guessed “{wrong}”"), (2, f"got it: “{word}”")]


def test_a_game_without_words_of_its_own_goes_by_names():
    state = finish(Game(SealedBids, 2, "win", {"max_rounds": 1}).new(0, record=True), 0)
    texts = [text for _, text in told(state, 0)]
    assert [text.split()[0] for text in texts] == ["Outcome", "played", "played"]
