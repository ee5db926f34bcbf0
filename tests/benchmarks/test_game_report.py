"""The HTML report on a game."""

import re
from html import unescape

import numpy as np
import pytest
from every_game import each_game

import paleogym
from paleogym.benchmarks import arena, write_report
from paleogym.testing.play import variant


def tables(path):
    """Under each heading, the cells of each row by its name."""
    found = {}
    for section in path.read_text().split("<h2>")[1:]:
        rows = re.findall("<tr><th>([^<]*)</th>(<td>.*?)</tr>", section)
        cells = {unescape(name): re.findall("<td>([^ <]*)", row) for name, row in rows}
        found[unescape(section.partition("<")[0])] = cells
    return found


@each_game()
def test_records_give_the_page_that_the_arena_wrote(game, tmp_path):
    game = variant(game, short=True)
    arena(game, ["random"] * game.num_players, 8, record=tmp_path / "a.jsonl", report=tmp_path / "a.html", workers=1)
    write_report(tmp_path / "a.jsonl", tmp_path / "b.html")
    counted, replayed = (tables(tmp_path / name) | {"Who played": None} for name in ("a.html", "b.html"))
    assert counted == replayed
    assert len(counted["Wins by seat"]) == game.num_players


def test_the_numbers_are_those_of_a_replay_and_names_stay_text(tmp_path):
    game = paleogym.load("stone_age", 2)
    named = paleogym.agents.load("heuristic", game)
    named.name = "<script>alert(1)</script>"
    arena(game, [named, "heuristic:farmer"], 20, record=tmp_path / "a.jsonl", report=tmp_path / "a.html", workers=1)
    page, wins, huts, buildings = tables(tmp_path / "a.html"), np.zeros(2), 0, []
    for record in paleogym.read_records(tmp_path / "a.jsonl"):
        *_, (last, action, _) = record.replay()
        last.step(action)
        wins[last.winners()] += 1 / len(last.winners())
        buildings += [last.score_parts(seat)["buildings"] for seat in last.winners()]
        huts += sum(name == "place hut" for _, _, name in record.events)
    assert [float(row[0][:-1]) for row in page["Wins by seat"].values()] == pytest.approx(5 * wins)
    assert float(page["Where points come from"]["buildings"][0]) == pytest.approx(np.mean(buildings), abs=0.051)
    assert [float(rows["hut"][0]) for rows in page.values() if "hut" in rows] == [huts / 20]
    assert named.name in page["Who played"]
    assert not re.search("<script|(src|href)=.http", (tmp_path / "a.html").read_text())


def test_repeats_of_a_game_do_not_narrow_the_intervals(tmp_path):
    arena(paleogym.load("stone_age", 2), ["heuristic"], 6, record=tmp_path / "a.jsonl", workers=1)
    records = paleogym.read_records(tmp_path / "a.jsonl")
    write_report(records, tmp_path / "once.html")
    write_report(records * 3, tmp_path / "thrice.html")
    once, thrice = ((tmp_path / f"{name}.html").read_text() for name in ("once", "thrice"))
    assert "share their dice" not in once
    assert "the intervals count 6 groups" in thrice
    assert re.search("<th>rounds</th>.*", once)[0] == re.search("<th>rounds</th>.*", thrice)[0]
