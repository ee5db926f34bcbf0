import csv

import matplotlib.image

import paleogym
from paleogym.benchmarks import arena

GAME = paleogym.load("stone_age", 2)
NAMES = ["=SUM(A1)", "[bold]$\\nope{$[/]", "two\nlines\x1b[2J"]


def odd_agents():
    agents = [paleogym.agents.load("random", GAME) for _ in NAMES]
    for agent, name in zip(agents, NAMES, strict=True):
        agent.name = name
    return agents


def test_names_stay_text_in_every_output(tmp_path):
    result = arena(GAME, odd_agents(), 30, csv=tmp_path / "a.csv", outcomes=tmp_path / "b.csv", plot=tmp_path / "a.PNG")
    assert [agent["name"] for agent in result.to_dict()["agents"]] == NAMES
    assert NAMES[1] in str(result)
    assert "two\\nlines\\x1b[2J" in str(result)
    with open(tmp_path / "a.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["name"] for row in rows] == ["'=SUM(A1)", NAMES[1], "two\\nlines\\x1b[2J"]
    assert [float(row["low"]) for row in rows] == [agent.low for agent in result.agents]
    assert [float(row["seat_1_win_rate"]) for row in rows] == [agent.seat_win_rates[1] for agent in result.agents]
    assert matplotlib.image.imread(tmp_path / "a.PNG").std() > 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.PNG", "a.csv", "b.csv"]
    with open(tmp_path / "b.csv", newline="") as file:
        outcomes = list(csv.DictReader(file))
    assert {row["agent"] for row in outcomes} == {row["name"] for row in rows}
    assert [float(row["win"]) for row in outcomes] == result.outcomes["win"].tolist()
    assert list(outcomes[0]) == list(result.outcomes)


def test_the_table_shows_each_figure():
    result = arena(GAME, ["heuristic", "random"], 10)
    best = result.agents[0]
    row = next(line for line in str(result).splitlines() if line.startswith("heuristic"))
    for figure in (f"{best.low:.1%} to {best.high:.1%}", "50.0%", f"{best.mean_score:.1f}", f"{best.rating:.0f} +/-"):
        assert figure in row


def test_progress_goes_to_a_terminals_standard_error(monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    arena(GAME, ["random", "random"], 12)
    assert "12/12" not in capsys.readouterr().err
    arena(GAME, ["random", "random"], 12, progress=True)
    printed = capsys.readouterr()
    assert "12/12" in printed.err
    assert not printed.out
