"""Each game's words for a person: the log explains every change, and every label says what its action does."""

import re
from collections import Counter

import pytest
from sealed_bids import SealedBids

import paleogym
from paleogym.app.browser import scene
from paleogym.app.browser.log import Log, lines
from paleogym.core.game import Game
from paleogym.core.records import first_state, play_event
from paleogym.pictures.icons import NAMES as ICONS
from paleogym.pictures.parts import emblem, thrown
from paleogym.pictures.style import SEAT_COLOURS
from paleogym.testing.play import finish

NAMES = ["Ann", "Bob", "Cy", "Di", "Ed", "Flo"]
TABLES = [
    ("stone_age", 2, {}, "heuristic"),
    ("stone_age", 4, {"max_rounds": 12, "open_cards": False}, "random"),
    ("rise_of_tribes", 4, {}, "heuristic"),
    ("rise_of_tribes", 3, {"max_rounds": 25}, "random"),
    ("cro_magnon", 4, {"version": 0, "top": 200, "powa": "any", "ritual": False}, "heuristic"),
    ("cro_magnon", 6, {"version": 0, "max_turns": 12, "top": 40, "teams": True, "powa": "any", "lineup": 4}, "random"),
    ("cro_magnon", 3, {"version": 1, "top": 80, "lineup": 4}, "heuristic"),
]


def seeded_game(name, players, options, agent, seed):
    game = paleogym.load(name, players, **options)
    state, player = game.new(seed, record=True), paleogym.agents.load(agent, game, seed)
    while state.player >= 0:
        state.step(player.act(state))
    return state


def told(state, seat=0):
    record = state.record()
    log = Log(record, seat, NAMES[: state.game.num_players])
    log.follow(record)
    return [
        " ".join([*NAMES[line["seat"] :][:1] * (line["seat"] is not None), line["text"]])
        + "".join(f" [{change['text']}]".replace("\N{MINUS SIGN}", "-") for change in line["changes"])
        for line in lines(log.remarks, log.commentary)["lines"]
    ]


def played(game, start, *steps):
    state = game.from_dict(start | {"manual_chance": True}).copy(record=True)
    for step in steps:
        state.step_chance(step) if state.is_chance else state.step(step)
    return state


def holdings(state):
    """All that the log must account for, by seat, thing and place, read from the true position."""
    data, held = state.to_dict(), Counter()
    if state.game.name == "cro_magnon":
        for tribe in state.view(0)["tribes"]:
            for thing, key in {"square": "square", "word": "words", "guess": "guesses"}.items():
                held[tribe["seats"][0], thing, ""] = tribe[key]
        return held
    for seat, player in enumerate(data["players"]):
        own = {good: player[good] for good in ("food", "wood", "brick", "stone", "gold") if good in player}
        own["point"] = state.scores()[seat] if state.internal.over else player["score"]
        if state.game.name == "stone_age":
            own |= {"person": player["people"], "field": player["agriculture"], "tool level": sum(player["tools"])}
            own |= {"building": player["buildings"], "card": len(player["cards"])}
        held.update({(seat, thing, ""): count for thing, count in own.items()})
        held.update({(seat, "member", f"hex {hex}"): count for hex, count in enumerate(player.get("members", ()))})
        held.update((seat, "village", f"hex {hex}") for hex in player.get("villages", ()))
    return held


def check_the_books(end, seat):
    record, rules = end.record(), end.game.internal.rules
    log = Log(record, seat, NAMES[: end.game.num_players])
    books, turn = holdings(log.history.state), None
    for index in range(len(record.events)):
        known = len(log.remarks)
        log.follow(record, index + 1)
        for remark in log.remarks[known:]:
            for change in remark.changes:
                books[min(rules.side(change.seat)), change.thing, change.place] += change.amount
        if log.step_start <= index or log.commentary.unsettled(log.view):
            continue
        actual = holdings(log.history.state)
        if end.game.name == "cro_magnon" and turn != (turn := (log.view["turn"], log.view["phase"] == "over")):
            for key in [key for key in actual if key[1] != "square"]:  # each turn starts these afresh
                books[key] = actual[key]
        assert books == actual, (record.events[index], log.remarks[known:])
    return log


@pytest.mark.parametrize("seeds", [range(2), pytest.param(range(2, 40), marks=pytest.mark.slow)], ids=["few", "many"])
@pytest.mark.parametrize(("name", "players", "options", "agent"), TABLES)
def test_every_change_is_in_the_log_with_its_cause(name, players, options, agent, seeds):
    for seed in seeds:
        log = check_the_books(seeded_game(name, players, options, agent, seed), seed % players)
        assert all(len(remark.words) > 3 and "None" not in remark.words for remark in log.remarks)
        assert sum(remark.heading for remark in log.remarks) > 3


@pytest.mark.parametrize(("name", "players", "options", "agent"), TABLES)
def test_every_choice_has_a_label_and_a_place_and_costs_what_it_says(name, players, options, agent):
    record = seeded_game(name, players, options, agent, 3).record()
    game, rules, state, promises = record.game, record.game.internal.rules, first_state(record), 0
    placed = set()  # the tiles that have been found on both layouts
    for index, event in enumerate(record.events):
        if event.kind != "decision" or (name == "cro_magnon" and index % 7):
            play_event(record, state, index)
            continue
        commentary, view = rules.commentary(event.seat, NAMES[:players], rules), state.view(event.seat)
        legal = [game.action_name(action) for action in state.legal_actions()]
        labels, panels = {action: commentary.label(view, action) for action in legal}, list(commentary.panels(view))
        assert (len(set(labels.values())), commentary.prompt(view).endswith(".")) == (len(legal), True)
        assert max(Counter(tile.key for panel in panels for tile in panel.tiles).values()) == 1
        offers = [offer for action in legal if (offer := commentary.offer(view, action))]
        for narrow in (False, True) if {offer.tile for offer in offers} - placed else ():
            keys = Counter(piece.key for piece in commentary.board(view, narrow).pieces)
            assert all(keys[offer.tile] == keys[offer.target or offer.tile] == 1 for offer in offers)
        placed |= {offer.tile for offer in offers}
        chips = [chip for panel in panels for tile in panel.tiles for row in tile.rows for chip in row]
        assert {chip.icon for chip in chips if not isinstance(chip, str) and " " not in chip.icon} <= {"", *ICONS}
        before, offer = holdings(state), commentary.offer(view, event.name)
        play_event(record, state, index)
        for (seat, good, _), spent in (before - holdings(state)).items():
            if seat == event.seat and good in ("wood", "brick", "stone", "gold"):
                shown_before_the_click = offer.caption if offer and offer.direct else labels[event.name]
                assert f"{spent} {good}" in shown_before_the_click
        if name == "rise_of_tribes":
            promises += check_the_promise(labels[event.name], offer, view, state.view(0))
    assert promises or name != "rise_of_tribes"
    assert len(scene.panels(game, commentary.guide())) > 3


def check_the_promise(label, offer, before, after):
    """An action has the power that its label gives, and GATHER ticks the hex that was lit."""
    if (power := re.match(r"Put your \w+ on (GROW|MOVE|GATHER): (\d+)", label)) and power[2] != "0":
        assert after["pending"]["left"] == int(power[2])
    elif label.startswith("Gather") and after["phase"] == "gather":
        (ticked,) = set(after["pending"]["gathered"]) - set(before["pending"]["gathered"])
        assert offer.tile == f"hex {ticked}"
    return bool(power)


def test_stone_age_tells_dice_a_payment_a_secret_card_and_feeding():
    game = paleogym.load("stone_age", 2)
    start = game.new(0).to_dict() | {"row": [32, 1, 2, 3]}
    steps = ["place 4 forest", "place 5 hunt", "place card 1", "resolve forest", *["roll 4"] * 4, "pay wood", "card 12"]
    state = played(game, start, *steps, *["roll 1"] * 5, "card 20")
    assert told(state, 1)[3:] == [
        "Round 1: Ann's people return",
        "Ann rolled 4 + 4 + 4 + 4, a total of 16, at 3 for each wood [+5 wood]",
        "Ann paid for card 1 [-1 wood]",
        "Ann got the card: an extra card now; writing symbol at the end [+1 card]",
        "Ann drew a secret extra card [+1 card]",
        "Round 1: Bob's people return",
        "Bob rolled 1 + 1 + 1 + 1 + 1, a total of 5, at 2 for each food [+2 food]",
        "Round 1: feeding",
        "Ann fed 5 people [-5 food]",
        "Bob fed 5 people [-5 food]",
        "Round 2: placing people",
        "Unsold cards became cheaper, and 1 new card came out.",
    ]
    assert "Ann drew a secret extra card (medicine symbol) [+1 card]" in told(state, 0)


def test_a_building_of_1_to_7_is_finished_by_a_button_that_says_so():
    game = paleogym.load("stone_age", 2)
    start = game.new(0).to_dict()
    start["stacks"][0]["top"], start["players"][0]["gold"] = "1 to 7", 2
    steps = ["place building 1", "place 5 hunt", "place 4 hunt", "resolve building 1", "pay gold"]
    view, rules = played(game, start, *steps).view(0), game.internal.rules
    commentary = rules.commentary(0, NAMES[:2], rules)
    assert commentary.label(view, "build") == "Finish building 1 and score 6 points"
    assert commentary.prompt(view) == "You have paid 1 gold for building 1. Pay up to 6 more, or finish it."


@pytest.mark.parametrize(
    ("sold", "said"),
    [([4], "1 new card came out."), ([1, 2, 3, 4], "4 new cards came out."), ([3], "Unsold cards became cheaper")],
)
def test_cards_are_said_to_become_cheaper_only_if_they_do(sold, said):
    game = paleogym.load("stone_age", 2)
    start = game.new(0).to_dict()
    start["players"][0]["cards"] = [start["row"][price - 1] for price in sold]
    start["row"] = [None if price in sold else card for price, card in enumerate(start["row"], 1)]
    start |= {"phase": "resolve"}
    start["players"][0]["placed"] = {"hunt": 5}
    state = game.from_dict(start | {"auto_forced": False}).copy(record=True).copy(auto_forced=True)
    assert told(state)[-1].startswith(said)


def test_stone_age_says_why_a_card_is_lost():
    game = paleogym.load("stone_age", 2)
    state = played(game, game.new(0).to_dict(), "place card 2", "place 5 hunt", "place 4 hunt", "resolve card 2")
    assert "Ann could not pay for card 2, which costs any 2 resources" in told(state)


def test_stone_age_announces_every_last_round_and_its_tiles_end_with_the_final_scores():
    causes = set()
    for seed in range(2):
        end = seeded_game("stone_age", 4, {"open_cards": False}, "heuristic", seed)
        log = told(end)
        last = max(index for index, line in enumerate(log) if line.endswith("placing people"))
        announced = [index for index, line in enumerate(log) if line.endswith("last round!")]
        assert min(announced) > last
        causes |= {log[index].split()[0] for index in announced}
        commentary, view = words_of(end)
        tribes = scene.scene(end, commentary, view, in_parts=True)["panels"][-1]["tiles"]
        assert [tile["badge"] for tile in tribes] == [f"{score} points" for score in end.scores()]
        assert all(end.draw(0).count(f">{score}<") >= 2 for score in end.scores())  # in the result and on the sheet
    assert "The" in causes


def settled():
    game = paleogym.load("rise_of_tribes", 2)
    start = game.new(0)
    start.step("choose hex 0")
    start = start.copy(manual_chance=True)
    start.step("choose hex 1")
    return game, start.to_dict()


def test_rise_of_tribes_names_a_conflict_and_its_sides():
    steps = ["roll sun and moon", "grow with moon", "grow on 0", "grow on 0", "move with sun"]
    state = played(*settled(), *steps, *["move 0 east"] * 3, "stop moving")
    assert told(state)[4:6] == [
        "Ann moved a member from hex 0 to hex 1 (3 times) [-3 members on hex 0] [+3 members on hex 1]",
        "A conflict on hex 1, which had more than 5 members: Ann (3) and Bob (3). The largest sides tie, so all are "
        "lost. [Ann: -3 members on hex 1] [Bob: -3 members on hex 1]",
    ]


def test_steps_in_a_chain_are_each_told_and_not_netted():
    game, start = settled()
    start["players"][0]["members"][1] = 1
    state = played(game, start, "roll sun and moon", "move with sun", "move 0 east", "move 1 southeast")
    assert "from hex 0 to hex 1 and from hex 1 to hex 4" in told(state)[-1]


def test_a_roll_an_event_and_a_conflict_each_have_a_picture_of_what_happened():
    def pictures(*steps):
        record = played(*settled(), *steps).record()
        log = Log(record, 0, NAMES[:2])
        log.follow(record)
        return [(remark.tile, remark.picture) for remark in log.remarks if remark.picture]

    roll, event = pictures("roll sun and sun", "event mild winter")
    assert (roll, event) == (("", thrown(["sun", "sun"])), ("mild winter", emblem("medicine")))
    steps = ["roll sun and moon", "grow with moon", "grow on 0", "grow on 0", "move with sun", *["move 0 east"] * 4]
    hex, fight = pictures(*steps)[-1]
    pawns = [fight.count(colour) for colour in SEAT_COLOURS[:2]]
    assert (hex, pawns, fight.count('class="falls"')) == ("hex 1", [4, 3], 6)


def test_an_event_is_explained_before_it_is_placed_and_a_bonus_shows_on_its_action():
    game, start = settled()
    commentary = game.internal.rules.commentary(0, NAMES[:2], game.internal.rules)
    state = played(game, start, "roll sun and sun", "event sabertooth")
    assert all("kills one member of each tribe" in text for text in (told(state)[-1], commentary.prompt(state.view(0))))
    winter = played(game, start, "roll sun and sun", "event mild winter").view(0)
    (grow,) = [tile for panel in commentary.panels(winter) for tile in panel.tiles if tile.key == "grow"]
    powers = [(chip.icon * chip.copies, chip.text) for chip in grow.rows[-1]]
    assert powers == [("moonmoon", "4"), ("sunsun", "6"), ("", "else 5")]


def words_of(state):
    rules = state.game.internal.rules
    return rules.commentary(0, NAMES[: state.game.num_players], rules), state.view(0)


def test_plentiful_counts_its_uses_and_harvest_says_that_it_does_not_count():
    game, start = settled()
    start["players"][0]["in_progress"] = ["harvest"]
    commentary, view = words_of(played(game, start, "roll sun and sun", "event plentiful food"))
    tiles = {tile.key: str(tile.rows) for panel in commentary.panels(view) for tile in panel.tiles}
    assert "(3 uses left)" in tiles["plentiful food"]
    assert "not counting event bonuses" in tiles["goal harvest"]


@pytest.mark.parametrize(("left", "said"), [(0, "had none left in the deck"), (1, "had only 1 left in the deck")])
def test_lead_offers_and_tells_no_more_goals_than_the_deck_has(left, said):
    game, start = settled()
    rules = game.internal.rules
    deck = [goal for bit, goal in enumerate(rules.deck) if int(rules.tables.deck) >> bit & 1]
    start["players"][0]["in_progress"] = deck[left:]
    state = played(game, start, "roll sun and moon")
    commentary, view = words_of(state)
    assert f"LEAD: {left} goal" in commentary.label(view, "lead with sun")
    state.step("lead with sun")
    assert told(state)[-1].endswith(said)


def test_leaving_a_village_is_announced_before_it_is_played():
    game, start = settled()
    start["players"][0]["villages"] = [0]
    start["events"]["settled"] = True
    state, warned = played(game, start, "roll sun and moon", "move with sun"), []
    for _ in range(2):
        commentary, view = words_of(state)
        label = commentary.label(view, "move 0 east")
        warned.append(("You lose your village on hex 0" in label, commentary.offer(view, "move 0 east").confirm))
        state.step("move 0 east")
    assert warned == [(False, False), (True, True)]


@pytest.fixture(scope="module")
def four_logs():
    return [line for seed in range(4) for line in told(seeded_game(*TABLES[2], seed))]


def test_a_conflict_names_what_thinned_its_crowd(four_logs):
    conflicts = [line for line in four_logs if "A conflict on" in line]
    for line in conflicts:
        crowd = sum(map(int, re.findall(r"\((\d+)\)", line)))
        assert crowd > int(re.search(r"more than (\d)", line)[1]) or ". After the " in line
    assert any("After the Bow" in line for line in conflicts)


def test_the_end_of_each_event_is_told_and_nobody_declines_what_they_were_not_offered(four_logs):
    assert len({line for line in four_logs if re.match("The event .* has ended: ", line)}) > 4
    game, start = settled()
    start["events"]["settled"] = True
    log = told(played(game, start, "roll sun and sun", "event abandoned village"))
    assert log[2] == "Ann could not take the abandoned village, for lack of resources or of a hex alone"


def guess(state, seat, word):
    return f"guess {[entry['word'] for entry in state.view(seat)['lineup']].index(word)}"


def test_cro_magnon_tells_a_tie_and_a_wrong_guess_beside_it_once_all_are_in():
    state = paleogym.load("cro_magnon", 4, version=0, ages=["language"], ritual=False).new(0, record=True)
    word = state.view(0)["card"]["word"]
    wrong = next(entry["word"] for entry in state.view(0)["lineup"] if entry["word"] != word)
    for action in ("say big", guess(state, 1, wrong), guess(state, 2, word)):
        state.step(action)
    assert told(state, 3) == ["Turn 1: Ann's words, in primary words"]
    state.step(guess(state, 3, word))
    solver = state.view(0)["previous"]["solver"]
    assert told(state, 3)[1:] == [
        f"Bob wrongly guessed “{wrong}” [-1 guess]",
        f"{NAMES[solver]} got Ann's word “{word}”, and won a random tie-break against {NAMES[5 - solver]} "
        "[+1 word] [Ann: +1 word]",
        f"{NAMES[5 - solver]} also guessed “{word}” in the same step, but lost the tie-break",
    ]


def test_cro_magnon_states_the_toipa_penalty_and_the_cap():
    state = paleogym.load("cro_magnon", 3, version=0, top=200).new(0, record=True)
    state.step("spin")
    while state.view(0)["phase"] == "talking":
        for action in ("wait", guess(state, 1, state.view(0)["card"]["word"]), "wait"):
            state.step(action)
    for action in ("toifair", "toipa", "wait"):
        state.step(action)
    words = state.view(0)["solved"]
    assert told(state)[-4:-2] == [
        "Ann missed the opening Toifair and got caught, which costs a word [-1 word]",
        f"Ann won {words - 1} words this turn (a turn is worth at most 5 squares), and moved to square 5 [+5 squares]",
    ]


def test_a_game_without_words_of_its_own_goes_by_names():
    state = finish(Game(SealedBids, 2, "win", {"max_rounds": 1}).new(0, record=True), 0)
    assert [text.split()[:2][-1] for text in told(state, 0)][1:] == ["played", "played"]
