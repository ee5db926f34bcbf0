"""Following a real game: what is entered, what stays unknown, and what is kept."""

import json
from dataclasses import replace
from types import SimpleNamespace

import pytest
from browsing import answer, outcome, serving
from every_game import BOARD_GAMES, SealedBids
from following import bear_cave, enter, followed, form_values, real_game, to_enter, with_a_rivals_extra_card
from hypothesis import given, settings
from hypothesis import strategies as st

import paleogym
from paleogym.agents.playouts.reasons import WHOLE
from paleogym.app.browser import library
from paleogym.app.browser.followable import check_followable
from paleogym.app.browser.followed_table import FollowedTable
from paleogym.app.browser.lobby import Lobby
from paleogym.app.browser.saving import Copy, digest_of
from paleogym.app.browser.wording import reason_words
from paleogym.app.cli import main
from paleogym.core.commentary import Commentary
from paleogym.core.game import Game
from paleogym.record_files import record_line

STONE_AGE = paleogym.load("stone_age", 2)
DRAWER = "An extra card; writing symbol"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PALEOGYM_DATA_DIR", str(tmp_path))


@pytest.fixture(scope="module")
def real():
    return with_a_rivals_extra_card(STONE_AGE)


def offered(table):
    return [name for button in table.snapshot()["following"]["outcomes"] for name in button["names"]]


def but_the_last_move(state):
    events = state.record().events
    return events[: max(index for index, event in enumerate(events) if event.kind == "decision")]


def check_offered(table, event):
    shown = table.snapshot(in_parts=True)
    if event.seat is None:
        buttons = {(button["group"], button["label"]) for button in shown["following"]["outcomes"]}
        own = table.words.outcomes(table._log.view, [event.name])
        assert any((one.group, one.label) in buttons for one in own if list(one.names) == [event.name])
    else:
        assert table.game.action_id(event.name) in dict(shown["actions"])
        assert shown["prompt"].startswith(table.names[event.seat])
    places = {offer[key] for offer in shown["offers"].values() for key in ("tile", "target")}
    for board in (shown["boards"] or {}).values():
        assert places | {shown["following"]["tile"]} <= {"", *(piece["key"] for piece in board["pieces"])}
    assert shown["sheet"] is None


@pytest.mark.parametrize("name", [*BOARD_GAMES, "bear_cave"])
def test_every_event_of_a_real_game_is_offered_and_the_scores_are_its_own(name, real):
    state = {"stone_age": real}.get(name) or real_game(bear_cave() if name == "bear_cave" else paleogym.load(name, 2))
    table = followed(state.game)
    kinds = set()
    for event in to_enter(table, state.record()):
        kind = (event.seat, event.name if event.seat is None else event.name.split()[0], len(table.course.unknowns))
        if kind not in kinds:  # drawing every board would take long
            kinds.add(kind)
            check_offered(table, event)
        enter(table, event)
    assert len(table.course.unknowns) == (name != "rise_of_tribes")
    for unknown in table.course.unknowns:
        assert table.snapshot()["sheet"] is None
        assert "What was Ann's" in table.snapshot()["prompt"]
        table.enter([state.record().events[unknown.place].name])
    assert table.record().events == state.record().events
    assert {row["seat"]: row["score"] for row in table.snapshot()["sheet"]["rows"]} == dict(enumerate(state.scores()))


def rival_holds_the_extra_card(**changes):
    """Ann has drawn it, and you have to place people."""
    table = followed(STONE_AGE)
    fields = {field["key"]: field for section in table.form()["sections"] for field in section["fields"]}
    row = {f"row {price}": fields["row 1"]["options"][10 + price] for price in (1, 2, 3, 4)}
    tops = {f"top {stack}": fields["top 1"]["options"][stack] for stack in (1, 2)}
    table.edit(form_values(table) | row | tops | {"round": 5, "cards 1": [DRAWER]} | changes)
    return table


def test_a_card_that_a_placeholder_had_used_can_be_entered_and_is_then_no_answer(real):
    record = real.record()
    table = followed(STONE_AGE)
    for event in to_enter(table, record):
        if table.course.unknowns and table._log.view["phase"] == "deal card":
            break
        enter(table, event)
    held = table.course.unknowns[0].held
    assert held in offered(table)
    assert len(table.course.outcomes) == table._log.view["deck_size"] + 1
    log = table.snapshot()["log"]
    table.enter([held])
    assert int(held.split()[1]) in table._log.view["row"]
    assert held not in table.course.answers
    table.undo()
    assert (table.snapshot()["log"], table.course.unknowns[0].held) == (log, held)


def test_neither_the_page_nor_a_hint_depends_on_the_placeholder():
    start = rival_holds_the_extra_card().record().start
    game = paleogym.load("stone_age", 2, max_rounds=5)  # so that the playouts are short
    seen = []
    for card in (1, 28):  # one symbol, and three builders
        start["players"][1] |= {"cards": [card, 32], "extra_card": card}
        table = followed(game, start=start | {"options": game.options})
        table.hint()
        shown = table.snapshot(in_parts=True)
        assert shown["advice"]["moves"][0]["chance"]
        seen.append(json.dumps([shown | {"revision": None, "file": None}, table.form() | {"revision": None}]))
        table.act("place hut")  # and then Ann's own pieces are on the board
        seen[-1] += json.dumps(
            [table.snapshot(in_parts=parts) | {"revision": None, "file": None, "key": None} for parts in (True, False)]
        )
    assert seen[0] == seen[1]


def test_a_rival_with_a_secret_pays_from_their_own_stock_with_one_click():
    table = rival_holds_the_extra_card(
        **{"turn": "Ann", "phase": "Calling people home", "wood 1": 3, "gold 1": 1, "placed 1": ["Card 1: 1 person"]}
    )
    shown = table.snapshot(in_parts=True)
    assert {"3 wood", "1 gold"} <= {chip["meaning"] for chip in shown["status"]}
    assert {(offer["tile"], offer["direct"]) for offer in shown["offers"].values()} == {
        ("own wood", True),
        ("own gold", True),
    }


def test_a_rivals_words_are_not_made_from_a_placeholder():
    class Telling(Commentary):
        def prompt(self, view):
            return f"Your totem is {view['totem']}"

        def label(self, view, action):
            return f"{action}, for {view['totem']}"

    table = followed(variant_of(type(bear_cave().internal.rules), name="telling", commentary=Telling), adviser="random")
    table.enter(["totem amber"])
    assert "totem" in table.snapshot()["prompt"]
    table.act("leave")
    shown = table.snapshot()
    assert (shown["prompt"], shown["actions"][-1]) == ("Ann: Choose the move.", [3, "Leave"])


def test_the_form_says_how_far_back_it_is_and_a_preview_changes_nothing():
    table = rival_holds_the_extra_card()
    assert "ago" not in table.form()["moment"]
    for action in ("place 5 forest", "place 5 hunt"):
        table.act(action)
    table.enter(["roll 2"])
    assert "2 entries ago" in table.form()["moment"]
    before = table.snapshot()
    tribes = table.preview(form_values(table) | {"score 1": 44})["scene"]["panels"][-1]["tiles"]
    assert [tile["badge"] for tile in tribes] == ["0 points", "44 points"]
    assert "all 4 cards are on offer" in table.preview(form_values(table) | {"row 2": None})["problem"]
    assert table.snapshot() == before


def test_a_rival_gets_hints_only_without_a_secret():
    table = rival_holds_the_extra_card(turn="Ann")
    with pytest.raises(ValueError, match="Ann knows something that you have not seen"):
        table.hint()
    table.edit(form_values(table) | {"cards 1": [], "round": 100})
    table.hint()
    assert table.snapshot()["hint"] in table.course.state.legal_actions()


def test_a_total_is_one_click_and_one_undo_and_a_wrong_entry_changes_nothing():
    table = rival_holds_the_extra_card()
    for action in ("place 5 forest", "place 5 hunt"):
        table.act(action)
    before = table.record()
    totals = {one["label"]: one["names"] for one in table.snapshot()["following"]["outcomes"] if not one["pips"]}
    assert {label: sum(int(name[-1]) for name in names) for label, names in totals.items()} == {
        str(total): total for total in range(5, 31)
    }
    for wrong, message in ((["roll 1", "roll 7"], "cannot come up"), (["card 1"], "cannot come up"), ([], "names")):
        with pytest.raises(ValueError, match=message):
            table.enter(wrong)
    with pytest.raises(ValueError, match="first enter what chance gave"):
        table.act("collect")
    table.enter(totals["17"])
    assert table._log.view["players"][0]["wood"] == 5
    table.undo()
    assert table.record() == before


def test_a_kept_game_resumes_with_its_card_unknown_and_no_made_up_score_is_ever_kept(real):
    table = followed(STONE_AGE, events=but_the_last_move(real))
    for event in to_enter(table, real.record()):
        enter(table, event)
    table.keep()
    (kept,) = library.kept_games()
    assert (kept["result"], kept["followed"], kept["names"]) == (None, True, ["You", "Ann"])
    assert not paleogym.read_records(table.kept.path)[0].final_state().terminated

    again = Lobby(adviser="heuristic").resume(table.key).ready()
    assert (again.record(), again.snapshot()["can_undo"]) == (table.record(), True)
    for event in to_enter(again, real.record()):
        enter(again, event)
    with pytest.raises(ValueError, match="it cannot have been"):
        again.enter([real.record().events[0].name])
    again.enter([f"card {real.to_dict()['players'][1]['extra_card']}"])
    again.keep()
    assert paleogym.read_records(table.kept.path)[0].final_state().scores() == real.scores()
    with pytest.raises(ValueError, match="this game is over"):
        Lobby(adviser="heuristic").resume(table.key).ready()
    again.again()
    assert (again.record().events, len(library.kept_games())) == ((), 1)


def test_face_down_cards_of_a_middle_game_stay_unknown_until_the_end():
    game = paleogym.load("stone_age", 2, open_cards=False)
    state = with_a_rivals_extra_card(game)
    events = state.record().events
    late = [index for index, event in enumerate(events) if event.kind == "decision" and "place" in event.name][-30]
    middle = replace(state.record(), events=events[:late]).final_state()
    table = followed(game, start=middle.to_dict())
    table.edit(form_values(table))
    hidden = set(middle.to_dict()["players"][1]["cards"]) - set(middle.view(0)["players"][1]["cards"])
    assert len(table.course.unknowns) == len(hidden) > 1
    # A person cannot tell twin cards apart, and the form gives out the lower number first.
    table = followed(game, start=middle.resample(0, 1).to_dict())
    for event in to_enter(table, replace(state.record(), events=events[late:])):
        enter(table, event)
    extra = state.to_dict()["players"][1]["extra_card"]
    bought = iter(hidden - {extra})
    while table.course.unknowns:
        table.enter([f"card {extra if 'extra' in table.snapshot()['prompt'] else next(bought)}"])
    assert table.course.state.scores() == state.scores()


def test_an_edit_begins_another_game_and_can_be_undone():
    table = rival_holds_the_extra_card()
    table.act("place hut")
    before = table.record()
    table.edit(form_values(table) | {"gold 1": 3})
    table.keep()
    assert [player["gold"] for player in table._log.view["players"]] == [0, 3]
    assert table._log.view["players"][0]["placed"] == {"hut": 2}
    assert len(library.kept_games()) == 2
    table.undo()
    assert table.record() == before


def in_a_file(tmp_path, record):
    """As after `play --resume`, on a machine whose library lacks the game."""
    path = tmp_path / "real.jsonl"
    path.write_bytes(record_line(record))
    table = FollowedTable(record, "heuristic", 0, Copy(path, follows=True, digest=digest_of(path)))
    table.warm_up()
    return table, path


def test_an_edit_keeps_a_resumed_game_and_its_undo_is_saved(tmp_path):
    before = rival_holds_the_extra_card().record()
    table, path = in_a_file(tmp_path, before)
    table.edit(form_values(table) | {"gold 1": 3})
    table.keep()
    assert (paleogym.read_records(path), len(library.kept_games())) == ([before, table.record()], 2)
    table.undo()
    table.keep()
    assert paleogym.read_records(path) == paleogym.read_records(table.kept.path) == [before]
    assert len(library.kept_games()) == 2


def test_a_slip_at_the_end_leaves_no_false_result(real, tmp_path):
    table, path = in_a_file(tmp_path, followed(STONE_AGE, events=but_the_last_move(real)).record())
    for event in to_enter(table, real.record()):
        enter(table, event)
    right = f"card {real.to_dict()['players'][1]['extra_card']}"
    table.enter([next(name for name in offered(table) if name != right)])
    table.keep()
    table.undo()
    table.enter([right])
    table.keep()
    assert [record.final_state().scores() for record in paleogym.read_records(path)] == [real.scores()]
    assert len(library.kept_games()) == 1


def test_advise_refuses_a_rivals_move_that_would_rest_on_a_placeholder(tmp_path, capsys):
    table = rival_holds_the_extra_card()
    table.act("place hut")
    _, path = in_a_file(tmp_path, table.record())
    with pytest.raises(SystemExit, match="2"):
        main(["advise", str(path)])
    assert "Ann is to move, and may know something" in " ".join(capsys.readouterr().err.split())


@pytest.mark.parametrize(
    ("names", "words"),
    [
        (["You", "Ann"], "Ann scores about 9 more points, and you score about 4 fewer points"),
        (["You", "Ann", "Bob"], "Ann scores about 9 more points, and each rival of Ann scores about 4 fewer points"),
        (["Ann", "You"], "you score about 9 more points, and the rival scores about 4 fewer points"),
    ],
)
def test_a_hint_for_a_rival_does_not_call_the_rival_you(names, words):
    gains = [SimpleNamespace(part=WHOLE, points=n, rivals=n < 0, penalty=False, helps=True) for n in (9, -4)]
    assert reason_words(gains, Commentary(1, names, STONE_AGE.internal.rules)) == f"{words} over the game"


def test_a_village_that_costs_nothing_is_offered():
    rules = paleogym.load("rise_of_tribes", 2).internal.rules
    names = ["cost 1: nothing", "cost 2: 1 food, 12 wood"]
    outcomes = rules.following(0, ["You", "Ann"], rules).outcomes({"phase": "deal costs"}, names)
    assert [[chip.text for chip in outcome.chips] for outcome in outcomes] == [["1", "12"], []]


def without_twins(position):
    """Twin cards and the order of lists aside."""
    twins = {10: 9, 27: 26}
    if "row" not in position:
        return position
    players = [
        player
        | {"cards": sorted(twins.get(card, card) or 0 for card in player["cards"])}
        | {"extra_card": twins.get(player["extra_card"], player["extra_card"])}
        for player in position["players"]
    ]
    return position | {"players": players, "row": [twins.get(card, card) for card in position["row"]]}


@pytest.mark.parametrize("name", BOARD_GAMES)
@settings(max_examples=25)
@given(players=st.integers(2, 4), seed=st.integers(0, 1000), share=st.floats(0.05, 0.95))
def test_a_form_that_is_sent_back_gives_the_position_that_filled_it(name, players, seed, share):
    game = paleogym.load(name, players)
    record = real_game(game, seed).record()
    done = int(share * len(record.events))
    state = replace(record, events=record.events[:done]).final_state()
    words = game.internal.rules.following(0, [], game.internal.rules)
    for event in record.events[done:]:
        if words.editable(state.view(0)) and len(state.legal_actions()) != 1:
            table = followed(game, start=state.to_dict())
            table.edit(form_values(table))
            assert without_twins(table.course.state.view(0)) == without_twins(state.view(0))
            return
        state.step_chance(event.name) if event.seat is None else state.step(event.name)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"row 2": None}, "all 4 cards are on offer"),
        ({"cards 0": [DRAWER]}, f"the card “{DRAWER}” is in more places than it has copies"),
        ({"cards 0": [DRAWER], "cards 1": []}, "choose the card that you drew"),
        ({"buildings 1": 2}, "the tribes have 2 buildings, “Built so far” lists 0, and the stacks of 7 lack 0"),
        ({"top 2": None}, "choose the building on top of stack 2"),
        ({"placed 1": ["Hunt: 9 people"]}, "Ann's side has placed more people than it has"),
        ({"placed 0": ["Hunt: 1 person", "Hunt: 2 people"]}, "your tribe has two groups on one spot"),
        ({"placed 0": ["Hunt: 5 people"]}, "your side cannot move"),
        ({"used 1": ["A tool of 2"]}, r"Ann's used tools \[2\] are not among its tools"),
        ({"unspent 0": ["Any two resources"]}, "must be among the cards of your tribe"),
        ({"people 1": 11}, "Ann's tribe: “People” must be .* 5 to 10"),
        ({"food 0": "3"}, "Your tribe: “Food” must be"),
        ({"turn": ["Ann"]}, "“Who is to move” needs one of its choices"),
        ({"cards 0": [{}]}, "not among its choices"),
        ({"colour": 1}, "unknown key 'colour'"),
    ],
)
def test_an_impossible_position_is_refused_in_a_players_words(changes, message):
    table = rival_holds_the_extra_card()
    before = table.snapshot()
    with pytest.raises(ValueError, match=message):
        table.edit(form_values(table) | changes)
    assert table.snapshot() == before


def test_a_game_without_a_form_of_its_own_begins_in_the_middle():
    table = followed(bear_cave())
    table.edit(form_values(table) | {"dealt": 2, "totem.0": 2, "cave.0": 0, "home.1.0": 6, "cave.1": 0, "home.0.1": 6})
    assert "totem.1" not in form_values(table)
    table.hint()
    assert table.snapshot()["advice"]["moves"]
    while table.course.state.player >= 0:
        table.act("dig amber")
        table.enter(["roll 6"])
        if table.course.state.player >= 0 and len(table.course.record.events) % 3:
            table.act("leave")
    assert (offered(table), table.snapshot()["sheet"]) == (["0", "1", "2"], None)
    table.enter(["0"])
    assert table.course.state.scores() == [12, 15]


def variant_of(rules, **changes):
    return Game(type(rules.__name__, (rules,), changes), 2, "win", {})


def test_a_game_that_cannot_be_followed_is_refused_with_the_reason():
    cave = type(bear_cave().internal.rules)
    reasons = {
        "against a clock": paleogym.load("cro_magnon"),
        "move at the same time": paleogym.load(SealedBids.name),
        "moves that you cannot see": variant_of(cave, name="dark", conceals=lambda rules, position, seat: True),
        "secrets that you have not seen": variant_of(cave, name="dim", conceals=lambda _, at, seat: bool(at.rolling)),
    }
    for reason, game in reasons.items():
        with pytest.raises(ValueError, match=f"cannot be followed: .*{reason}"):
            check_followable(game)


def test_the_routes_follow_a_game_and_refuse_what_is_for_another_kind_of_table():
    with serving(Lobby(adviser="heuristic")) as address:
        order = {"game": "rise_of_tribes", "variant": "Standard", "rivals": ["<b>Ann</b>", ""], "seat": 1}
        assert "different names" in answer(address, "follow", order | {"rivals": ["You"]})["error"]
        answer(address, "follow", order)
        shown = outcome(address, "table")["table"]
        assert shown["names"] == ["<b>Ann</b>", "You", "Player 3"]
        shown = answer(address, "enter", {"revision": shown["revision"], "names": ["tile lake"]})["table"]
        assert shown["prompt"] == "Which tile is hex 1?"
        assert shown["following"]["tile"] == "hex 1"
        assert "played here" in answer(address, "advance", {"revision": shown["revision"]})["error"]
        values = {one["key"]: one["value"] for part in outcome(address, "form")["sections"] for one in part["fields"]}
        refusal = answer(address, "edit", {"revision": shown["revision"], "values": values})["error"]
        assert refusal == "<b>Ann</b>'s tribe: “Cost of a village” needs one of its choices"
        answer(address, "start", {"game": "stone_age", "variant": "Standard", "seats": [{"person": "You"}, "random"]})
        assert "is followed" in outcome(address, "form")["error"]
