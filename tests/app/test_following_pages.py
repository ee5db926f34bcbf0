"""Following a real game in headless Chromium."""

import re
from dataclasses import replace

import pytest
from browsing import DESKTOP, PHONE, layout_faults, play, serious_faults, settle, visiting
from following import followed, form_values, real_game, to_enter, with_a_rivals_extra_card
from playwright.sync_api import expect

import paleogym
from paleogym.app.browser.lobby import Lobby

pytestmark = pytest.mark.xdist_group("browser")


def press(page, label):
    button = page.locator(f'#pad .choice[aria-label="{label}"]')
    button.scroll_into_view_if_needed()
    box = button.bounding_box()
    page.side = 0.95 - getattr(page, "side", 0.15)  # not where the last click was, which would make a double click
    page.mouse.click(box["x"] + page.side * box["width"], box["y"] + page.side * box["height"])
    return settle(page)


def label_of(table, name):
    """A person knows an outcome by its words, which twin cards share."""
    return next(one.label for one in table.words.outcomes(table._log.view, [name]) if list(one.names) == [name])


def click_in(page, table, record, event):
    """Enter the next event of a game of Stone Age. A roll for goods is entered as its total."""
    view = table._log.view
    done = len(table.course.record.events)
    if event.seat is not None:
        play(page, table.game.action_id(event.name))
    elif view["phase"] == "roll" and view["pending"]["dice_left"] > 1:
        dice = record.events[done : done + view["pending"]["dice_left"]]
        press(page, sum(int(die.name.split()[1]) for die in dice))
    else:
        press(page, label_of(table, event.name))


@pytest.mark.parametrize("last", [30, pytest.param(None, marks=pytest.mark.slow)], ids=["its end", "all of it"])
def test_a_recorded_game_is_followed_by_clicks_with_a_rivals_card_unknown(browser, last):
    real = with_a_rivals_extra_card(paleogym.load("stone_age", 2))
    record = real.record()
    table = followed(real.game, events=record.events[:-last] if last else ())
    phases = set()
    with visiting(browser, Lobby(table)) as page:
        page.evaluate("window.clicks = 0; addEventListener('click', () => clicks++, true)")
        for event in to_enter(table, record):
            if (phase := (table._log.view["phase"], event.seat)) not in phases:
                phases.add(phase)
                assert layout_faults(page) == [], phase
            click_in(page, table, record, event)
        assert "draw extra card" not in dict(phases)
        expect(page.locator("#prompt")).to_contain_text("What was Ann's extra card?")
        expect(page.locator("#sheet")).to_be_hidden()
        assert press(page, label_of(table, f"card {real.to_dict()['players'][1]['extra_card']}")) == "over"
        scores = page.locator("#sheet td:last-child").all_inner_texts()
        assert (sorted(map(int, scores)), page.complaints) == (sorted(real.scores()), [])
        assert page.evaluate("clicks") < (last or len(record.events))


def middle_game(name):
    """A table at a position of the fifth round that the form can hold."""
    record = real_game(paleogym.load(name, 2)).record()
    state = replace(record, events=()).final_state()
    for event in record.events:
        if state.view(0)["round"] == 5 and state.view(0)["phase"] in ("place", "roll") and state.player <= 0:
            return followed(state.game, start=state.to_dict())
        state.step_chance(event.name) if event.seat is None else state.step(event.name)
    raise AssertionError("the game was too short")


def fill(page, key, before, value):
    field = page.locator(f'[name="{key}"]')
    if isinstance(value, bool):
        field.set_checked(value)
    elif isinstance(value, int):
        field.fill(str(value))
    else:
        assert not isinstance(before, list) or not before
        for option in value if isinstance(value, list) else [value]:
            field.select_option(option)


@pytest.mark.parametrize(("name", "size"), [("stone_age", PHONE), ("rise_of_tribes", DESKTOP)])
def test_a_middle_game_is_set_up_and_gets_a_hint(browser, name, size):
    real = middle_game(name)
    lobby = Lobby(adviser="heuristic")
    with visiting(browser, lobby, "follow", size) as page:
        page.check(f"[value={name}]")
        page.select_option("#players", "2")
        page.get_by_label("Name in seat 2").fill("Ann")
        assert serious_faults(page) == []
        page.get_by_role("button", name="Begin in the middle").click()
        page.wait_for_selector("#go:not([hidden])", timeout=120_000)
        table = lobby.sitting().ready()
        opening = form_values(table)
        expect(page.locator("#problem")).to_be_visible()
        page.click("[data-tile='seat 1']")
        expect(page.locator("[name='score 1']")).to_be_focused()
        for key, value in form_values(real).items():
            if value != opening[key]:
                fill(page, key, opening[key], value)
        fill(page, "score 0", None, 14)
        expect(page.locator("[data-tile='seat 0']")).to_have_attribute("aria-label", re.compile("^You, 14 "))
        fill(page, "score 1", None, 0)
        fill(page, "buildings 1" if name == "stone_age" else "village_points 1", None, 9)
        page.click("#go")
        expect(page.locator("#notice")).to_contain_text("That cannot be: ")
        assert (layout_faults(page), serious_faults(page)) == ([], [])
        page.complaints.clear()  # of the refusal's status
        for key in {"score 0", "score 1", "buildings 1", "village_points 1"} & set(opening):
            fill(page, key, None, form_values(real)[key])
        page.click("#go")
        page.wait_for_selector("#turn.mine")
        assert form_values(table) == form_values(real)
        if table.course.state.is_chance:
            press(page, "Sun and moon")
        page.click("#hint")
        expect(page.locator("#advice .choice").first).to_contain_text("%", timeout=120_000)
        assert page.complaints == []


def test_cards_and_dice_are_entered_and_undone_by_keyboard(browser):
    table = followed(paleogym.load("stone_age", 2))
    with visiting(browser, Lobby(table)) as page:
        assert (layout_faults(page), serious_faults(page)) == ([], [])
        for words in ("7 food", "gold sham", "extra", "two res", "1 to 7", "1 to 7"):
            page.keyboard.type(words)
            page.keyboard.press("Enter")
            settle(page)
        assert table._log.view["row"] == [11, 21, 32, 36]
        for action in ("place 5 forest", "place 5 hunt"):
            play(page, table.game.action_id(action), "keyboard")
        assert serious_faults(page) == []
        page.keyboard.type("35126")  # faster than the server answers
        expect(page.locator("#prompt")).to_contain_text("Ann's roll for food: 5 dice")
        page.keyboard.press("u")
        expect(page.locator("#prompt")).to_contain_text("Your roll for wood: 1 die")
        assert (table._log.view["pending"]["total"], page.complaints) == (11, [])


def test_on_a_phone_the_place_that_is_asked_for_is_in_sight_and_a_long_list_points_on(browser):
    table = followed(paleogym.load("stone_age", 2))
    with visiting(browser, Lobby(table), size=PHONE) as page:
        expect(page.locator(".asked")).to_have_attribute("data-tile", "card 1")
        expect(page.locator(".asked")).to_be_in_viewport(ratio=0.9)
        while "more below" in (label := page.inner_text("#pad-more")):
            page.tap("#pad-more")
            expect(page.locator("#pad-more")).not_to_have_text(label)  # it changes a frame after the list moves
        expect(page.locator("#pad .choice").last).to_be_in_viewport()
        page.locator("#pad .choice").last.tap()
        expect(page.locator(".asked")).to_have_attribute("data-tile", "card 2")
        assert (layout_faults(page), serious_faults(page), page.complaints) == ([], [], [])
