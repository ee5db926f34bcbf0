"""The table behind the page, without a browser."""

import copy
import json

import pytest
from browsing import outcome, serving
from hypothesis import given
from hypothesis import strategies as st

import paleogym
from paleogym.app.browser.bots import AgentFailed
from paleogym.app.browser.lobby import Lobby
from paleogym.app.browser.log import lines
from paleogym.app.browser.saving import Copy, digest_of
from paleogym.app.browser.seats import Person, seat_names
from paleogym.app.browser.table import Table
from paleogym.app.browser.typed_moves import NotAWord, typed_action
from paleogym.core.commentary import Change, Commentary, Remark

GAMES = {
    "stone_age": {"max_rounds": 3, "open_cards": False},
    "rise_of_tribes": {"max_rounds": 3},
    "cro_magnon": {"version": 0, "max_turns": 3, "top": 40, "powa": "any"},
}


@pytest.fixture(autouse=True)
def quick_hints(monkeypatch):
    monkeypatch.setattr("paleogym.agents.hints.WORK", 0.002)


def new_table(name, file=None, seat=1, opponent="heuristic", adviser="heuristic", saved=None):
    seats = [Person() if other == seat else opponent for other in range(3)]
    copy = file and Copy(file, digest=digest_of(file))
    return Table(paleogym.load(name, 3, **GAMES[name]), seats, adviser, 7, copy, saved)


def reach_turn(table):
    while table.state.player not in (table.seat, -1):
        table.advance("all")
    return table.state.player == table.seat


def play_hints(table, moves):
    for _ in range(moves):
        if not reach_turn(table):
            return
        table.hint()
        table.act(table.coach.hint.advice[0].action)
    reach_turn(table)


def shown(table):
    return {key: value for key, value in table.snapshot(in_parts=True).items() if key not in ("revision", "key")}


@pytest.mark.parametrize("name", GAMES)
def test_the_page_is_sent_nothing_that_depends_on_a_secret(name):
    """At each decision, a table with other secrets and dice must send the same, its hint included."""
    table = new_table(name)
    for move in range(12):
        play_hints(table, 3)
        if table.state.player < 0:
            break
        twin = copy.deepcopy(table.coach.adviser.streams_for(1))  # it breaks ties at random
        table.hint()
        expected, state, table.coach.adviser._streams = shown(table), table.state, twin
        table.state = state.resample(table.seat, move)
        table.coach.reset()
        table.hint()
        assert shown(table) == expected
        table.state = state
    assert move >= 3


def test_the_adviser_is_shown_no_secret():
    table, seen = new_table("cro_magnon"), set()
    while reach_turn(table) and table.state.view(1)["phase"] != "talking":
        table.act(table.game.action_id("wait"))
    for seed in range(8):
        table.coach.adviser.act = lambda state: seen.add(state.view(0)["card"]["word"]) or state.legal_actions()[0]
        table.coach.reset()
        table.coach.seed = seed
        table.hint()
    assert len(seen) > 3


@pytest.mark.parametrize("name", GAMES)
def test_undo_goes_back_to_the_same_page_and_the_same_move_has_the_same_dice_and_replies(name):
    table, cro_magnon = new_table(name, seat=0, opponent="random"), name == "cro_magnon"
    play_hints(table, 1)
    before, position, courses = shown(table), table.state.to_dict(), []
    for _ in range(3):
        for _ in range(moves := 1 if cro_magnon else 8):
            table.act(table.state.legal_actions()[0])
            reach_turn(table)
        courses.append(table.record().events)
        assert shown(table) != before
        for _ in range(moves):
            table.undo()
        assert (shown(table), table.state.to_dict()) == (before, position)
    assert courses == courses[:1] * 3


class Silent:
    def act(self, state):
        return "wait"


def charcoal(*seats):
    return Table(paleogym.load("cro_magnon", 3, version=0, ages=["charcoal"], ritual=False), seats, "random", 7)


def test_undo_takes_back_a_whole_line_and_never_a_card():
    table = charcoal(Person(), Silent, Silent)
    for action in ("point 0 0", "point 1 1", "point 2 2", "point 3 3"):
        table.act(action)
    table.undo()
    assert [table.state.view(0)["message"][key] for key in ("marks", "pen")] == [[[0, 0, 1, 1]], []]
    table.act("pass")
    assert not table.snapshot()["can_undo"]
    with pytest.raises(ValueError, match="no move to take back"):
        table.undo()


def test_agents_do_not_make_the_same_guess_together():
    class FirstInTheAlphabet:
        def act(self, state):
            words = [entry["word"] for entry in state.view(state.player)["lineup"]]
            return f"guess {words.index(min(other for other in words if other != word))}"

    table = charcoal(Person(), FirstInTheAlphabet, FirstInTheAlphabet)
    word = table.state.view(0)["card"]["word"]
    table.act("wait")
    assert len(table.state.view(0)["wrong_guesses"]) == 1


def test_people_share_a_screen_and_the_word_stays_behind_a_curtain():
    table = charcoal(Person("Ann"), Person("Bob"), Silent)
    word = f"“{table.state.view(0)['card']['word']}”"
    for _ in range(2):
        page = table.snapshot(in_parts=True)
        assert (page["handover"], page["actions"], page["panels"], word in str(page)) == (0, [], [], False)
        with pytest.raises(ValueError, match="not your turn"):
            table.act("wait")
        table.reveal()
        for action in ("point 0 0", "point 5 5"):
            assert word in table.snapshot()["prompt"]
            table.act(action)
        # Bob has one look at the line, while its end is sealed.
        assert (table.seat, table.handover, word in table.snapshot()["prompt"]) == (1, None, False)
        table.act("wait")
    table.keep()
    lobby = Lobby(adviser="random")
    with pytest.raises(ValueError, match="against 'Silent', which is not built in"):
        lobby.resume(table.key)


def test_the_curtain_comes_before_every_secret_of_a_game():
    """Also where the secret comes to the person whose view is on the screen already."""
    game = paleogym.load("cro_magnon", 3, top=40, max_turns=4)
    table = Table(game, [Person("Ann"), Person("Bob"), "random"], "random", 7)
    player, alone, curtains = paleogym.agents.load("random", game, 0), None, 0
    while table.state.player >= 0:
        page = table.snapshot(in_parts=True)
        if page["handover"] is not None:
            assert (page["panels"], page["svg"], page["log"]["lines"], page["actions"]) == ([], None, [], [])
            alone = page["handover"]
            curtains += 1
            table.reveal()
            continue
        if table.state.view(page["seat"])["card"]:
            assert alone == page["seat"]
        else:
            alone = None
        table.act(player.act(table.state)) if page["actions"] else table.advance("move")
    assert curtains > 3


def test_a_page_that_is_loaded_again_starts_with_the_curtain():
    table = charcoal(Person("Ann"), Person("Bob"), "random")
    table.reveal()
    table.act("point 0 0")
    if table.handover is not None:
        table.reveal()
    assert (table.seat, table.handover) == (0, None)
    with serving(Lobby(table)) as address:
        page = outcome(address, "table")["table"]
    assert (page["handover"], table.state.view(0)["card"]["word"] in page["prompt"], page["svg"]) == (0, False, None)


@pytest.mark.parametrize("name", GAMES)
def test_a_saved_game_goes_on_where_it_stopped(name, tmp_path):
    table = new_table(name, tmp_path / "game.jsonl")
    play_hints(table, 15)
    table.save()
    (record,) = paleogym.read_records(table.copy.path)
    assert record.agents == ("heuristic", "You", "heuristic")
    resumed = new_table(name, table.copy.path, saved=record)
    assert shown(resumed) == shown(table) | {"can_undo": False}
    play_hints(resumed, 10_000)
    resumed.again()
    resumed.save()
    whole, fresh = paleogym.read_records(table.copy.path)
    assert whole.events[: len(record.events)] == record.events
    assert (whole.final_state().truncated, fresh.final_state().truncated) == (True, False)


def test_a_record_that_starts_mid_game_resumes_with_new_dice(tmp_path):
    game = paleogym.load("stone_age", 3, **GAMES["stone_age"])
    state = game.new(1)
    state.step("place 5 hunt")
    state = state.copy(record=True)
    state.step("place 5 forest")
    table = new_table("stone_age", tmp_path / "game.jsonl", seat=2, saved=state.record())
    assert table.state.key() == state.key()
    assert table.state.to_dict()["dice"] != state.to_dict()["dice"]
    play_hints(table, 5)
    table.save()
    assert paleogym.read_records(table.copy.path)[0].final_state().key() == table.state.key()


def test_the_person_moves_only_in_turn_and_by_the_rules():
    table = new_table("stone_age")
    before = table.snapshot()
    for command in (lambda: table.act(0), table.hint, table.undo, table.again, lambda: table.advance("leap")):
        with pytest.raises(ValueError, match=r"not your turn|no move|not over|unknown stride"):
            command()
    assert table.snapshot() == before


def test_strides():
    table = new_table("rise_of_tribes", seat=2)
    play_hints(table, 2)  # the three starting placements are over, and so is this person's first round of waiting
    while table.state.player == 2:
        play = table.state.legal_actions()[-1]
        table.act(play)
    decisions = sum(event.kind == "decision" for event in table.state.record().events)
    table.advance("move")
    assert sum(event.kind == "decision" for event in table.state.record().events) == decisions + 1
    while table.state.player == 0:
        table.advance("turn")
    assert table.state.player == 1


def test_a_guesser_sees_the_message_grow_one_step_at_a_time():
    game = paleogym.load("cro_magnon", 3, version=0, ages=["charcoal"], ritual=False)
    table = Table(game, ["heuristic", Person(), "heuristic"], "heuristic", 7)
    reach_turn(table)
    points = []
    for _ in range(3):
        page = table.snapshot()
        assert page["tick"] > 0
        message = table.state.view(1)["message"]
        points.append(2 * len(message["marks"]) + len(message["pen"]))
        table.act(page["wait"])
    assert points == [0, 1, 2]
    assert not table.snapshot()["can_undo"]


def test_a_speaker_who_waits_goes_on_waiting_until_somebody_guesses():
    class Patient:
        def __init__(self):
            self.steps = 0

        def act(self, state):
            self.steps += 1
            wrong = next(
                place for place, entry in enumerate(state.view(state.player)["lineup"]) if entry["word"] != word
            )
            return f"guess {wrong}" if self.steps == 3 else "wait"

    table = Table(paleogym.load("cro_magnon", 3, version=0, ritual=False), [Person(), Patient, Patient], "random", 7)
    word, running = table.state.view(0)["card"]["word"], []
    for action in ("wait", "mime hop", "wait", "wait", "pass"):
        told = table.snapshot()["log"]["stop"]
        table.act(table.game.action_id(action))
        running.append(table.snapshot()["tick"] is not None)
    assert running == [True, False, False, True, False]
    assert table.snapshot(told)["news"] == {"seat": 0, "text": f"passed on “{word}”", "picture": ""}
    assert table.snapshot()["news"] is None


def test_a_failing_agent_is_named_without_its_secrets():
    class Broken:
        def act(self, state):
            raise KeyError("my cards")

    table = new_table("stone_age", opponent=Broken)
    before = table.snapshot()
    with pytest.raises(AgentFailed, match=r"^Broken failed with KeyError; the terminal has the details.$"):
        table.advance("all")
    assert table.snapshot() == before


def test_the_score_sheet_names_the_winner_first():
    table = Table(paleogym.load("rise_of_tribes", 2), [Person(), "heuristic"], "random", 0)
    play_hints(table, 10_000)
    first, second = table.snapshot()["sheet"]["rows"]
    assert (first["seat"], first["won"], second["won"]) == (1, True, False)
    assert first["score"] >= 15


@given(st.lists(st.text(max_size=60) | st.sampled_from(["a", "a 1", "runs/a", "\ud800"]), min_size=2, max_size=4))
def test_any_names_become_short_printable_ones(agents):
    names = seat_names(agents, len(agents), 0)
    assert all(name.isprintable() and 0 < len(name) < 50 for name in names)
    json.dumps(names, ensure_ascii=False).encode()


WORDS = Commentary(0, ["Ann", "Bob"], None)
REMARKS = st.builds(
    Remark, st.sampled_from([None, 0, 1]), st.sampled_from("ab"), st.just(()), item=st.sampled_from(["", "x", "y"])
)


@given(st.lists(REMARKS, max_size=12), st.lists(st.integers(0, 12), min_size=1, max_size=5))
def test_a_log_sent_in_pieces_is_the_whole_log(remarks, stops):
    page, told = [], 0
    for stop in (min(stop, len(remarks)) for stop in stops):
        piece = lines(remarks, WORDS, told, stop)
        page, told = [line for line in page if line["number"] < piece["start"]] + piece["lines"], piece["stop"]
        assert page == lines(remarks[:stop], WORDS)["lines"]


def test_repeats_are_counted_and_changes_summed():
    gave = Remark(0, "gave", [Change(0, "point", -1), Change(1, "point", 1, "hex 3")], "wood")
    first, second = lines([gave, gave, gave._replace(item="stone"), Remark(0, "passed")], WORDS)["lines"]
    assert (first["text"], second["text"]) == ("gave wood twice and stone", "passed")
    assert [change["text"] for change in first["changes"]] == ["\N{MINUS SIGN}3 points", "Bob: +3 points on hex 3"]


def guesser(age):
    game = paleogym.load("cro_magnon", 3, version=1, ages=[age], ritual=False)
    table = Table(game, [Silent, Person(), Silent], "random", 7)
    reach_turn(table)
    return table


@pytest.mark.parametrize("age", ["mime", "clay", "language", "charcoal"])
def test_every_word_of_every_deck_is_a_guess_when_typed(age):
    table = guesser(age)
    offered = table._log.commentary.typed(table._log.view)
    for place, card in enumerate(table.game.components["cards"]):
        word = card[age]["word"]
        for text in (word, f" {word.upper()} "):
            assert typed_action(table.state, offered, text) == f"guess {place}"
    assert place == 511


def test_typing_the_name_of_an_action_guesses_that_word():
    table = guesser("mime")
    table.type("wait")
    assert "“wait”" in str(table.snapshot()["log"])


@pytest.mark.parametrize("text", ["chef", "elefant", "pass", "guess 3", "guess", "<b>", "\N{GRINNING FACE}"])
def test_a_word_outside_the_deck_offers_the_nearest_and_costs_nothing(text):
    table = guesser("charcoal")
    before = table.snapshot()
    with pytest.raises(NotAWord) as refusal:
        table.type(text)
    assert (len(str(refusal.value)) < 100, table.snapshot()) == (True, before)
    assert len(before["typed"].keys() & refusal.value.nearest) == 3
    assert text != "elefant" or refusal.value.nearest[0] == "elephant"


def test_a_word_that_has_been_tried_is_refused_as_briefly():
    table = guesser("charcoal")
    word = next(word for word in table.snapshot()["typed"] if word != table.state.view(0)["card"]["word"])
    table.type(word)
    reach_turn(table)
    with pytest.raises(NotAWord) as refusal:
        table.type(word)
    assert word not in refusal.value.nearest


def test_names_count_seats_from_one_as_the_lobby_does():
    assert seat_names(["easy", "You", "easy"], 3, 1) == ["easy 1", "You", "easy 3"]
    assert seat_names(None, 2, 0) == ["Seat 1", "Seat 2"]
