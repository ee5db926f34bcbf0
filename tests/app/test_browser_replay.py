"""Replays and reviews in a browser."""

import json
from dataclasses import replace

import pytest
from browsing import (
    HOSTILE,
    PHONE,
    layout_faults,
    serious_faults,
    visiting,
)
from PIL import Image
from playwright.sync_api import expect

import paleogym
from paleogym.app.browser.lobby import Lobby
from paleogym.app.browser.replay import Replay
from paleogym.testing.play import finish

pytestmark = pytest.mark.xdist_group("browser")


def test_a_review_leads_to_the_costliest_move_and_play_goes_on_from_there(browser, tmp_path, monkeypatch):
    monkeypatch.setattr("paleogym.agents.review.WORK", 4.0)
    game, path = paleogym.load("rise_of_tribes", 2), tmp_path / "games.jsonl"
    state, players = game.new(0, record=True), [paleogym.agents.load(name, game, 0) for name in ("random", "champion")]
    while state.player >= 0:
        state.step(players[state.player].act(state))
    paleogym.write_records(path, replace(state.record(), agents=("You", "champion")))
    lobby = Lobby(replay=Replay(path))
    with visiting(browser, lobby, "replay", PHONE) as page:
        page.click("#show-review")
        page.locator("#analysis li button").first.click(timeout=120_000)  # the review may have to compile
        expect(page.locator("#verdict")).to_contain_text("% to win (")
        assert (page.locator("#analysis polyline").count(), layout_faults(page), serious_faults(page)) == (2, [], [])
        better = page.inner_text("#verdict").split("Better: ")[1].partition("% to win")[0].rpartition(". ")[0]
        page.click("#branch")
        page.wait_for_url("**/play#table=*")
        table = lobby.sitting().ready()
        events = table.record().events
        assert events == state.record().events[: len(events)]
        expect(page.locator("#advice .hinted")).to_contain_text(better)
        assert (layout_faults(page), serious_faults(page), page.complaints) == ([], [], [])


def test_a_replay_scrubs_changes_game_and_seat_names_a_bad_line_and_gives_a_gif(browser, tmp_path):
    game, path = paleogym.load("stone_age", 2, max_rounds=1), tmp_path / "games.jsonl"
    ends = [finish(game.new(seed, record=True), seed) for seed in range(2)]
    lines = [json.dumps(replace(end.record(), agents=(HOSTILE, "other")).to_dict()) for end in ends]
    path.write_text("\n".join([*lines, lines[0][:99]]))
    with visiting(browser, Lobby(replay=Replay(path)), "replay") as page:
        expect(page.locator("#notice")).to_contain_text("games.jsonl, line 3: cut off")
        page.fill("#game", "2")
        page.press("#game", "Enter")
        steps = sum(event.kind == "decision" for event in ends[1].record().events)
        page.wait_for_url("**/#game=2&seat=0&step=0")
        page.select_option("#seat", "1")
        page.wait_for_url("**/#game=2&seat=1&step=0")
        page.fill("#scrub", str(steps))
        page.wait_for_url(f"**step={steps}")
        page.press("#seat", "ArrowLeft")
        page.wait_for_url(f"**seat=1&step={steps - 1}")
        page.reload()
        expect(page.locator("#step")).to_contain_text(f"Step {steps - 1} of {steps}")
        page.click("#run")
        expect(page.locator("#sheet")).to_contain_text("cut short")
        assert all(HOSTILE in page.text_content(part) for part in ("#sheet", "#log", "#seat"))
        with page.expect_download(timeout=120_000) as download:
            page.click("#gif")
        with Image.open(download.value.path()) as gif:
            assert gif.n_frames == steps + 1
        assert (page.locator("body script").count(), page.complaints) == (0, [])
