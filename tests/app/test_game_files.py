import sys
from pathlib import Path

import pytest
from every_game import SealedBids

from paleogym import registry
from paleogym.app.cli import main
from paleogym.app.commands.game_files import rules_named

BIDS = Path(__file__).parents[1] / "sealed_bids.py"
TWO = "from paleogym.authoring import Rules\nclass One(Rules): pass\nclass Two(Rules): pass"


@pytest.mark.parametrize("name", ["Sealed Bids", str(BIDS), f" {BIDS}:SealedBids "])
def test_a_game_is_named_by_its_name_or_its_file(name):
    assert rules_named(name) is SealedBids


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("absent.py", None, "there is no game file"),
        ("json.py", "", "rename .*json.py: `import json` does not lead to it"),
        ("my.game.py", "", "rename .*my.game.py"),
        ("empty_game.py", "", "defines no subclass"),
        ("two_games.py", TWO, "defines One and Two: name one"),
        ("misspelt_game.py:Tow", TWO, "has no game 'Tow'"),
        ("partial_game.py:Two", TWO, "not complete: Two must define name"),
        ("raising_game.py", "\n1 / 0", r"raised ZeroDivisionError\nTraceback.*\n.*raising_game.py\", line 2"),
        ("unclosed_game.py", "(", r"raised SyntaxError\n.*unclosed_game.py\", line 1"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(name, source, message, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    if source is not None:
        (tmp_path / name.partition(":")[0]).write_text(source)
    with pytest.raises(ValueError, match=message):
        rules_named(str(tmp_path / name))


@pytest.mark.parametrize(
    ("name", "right", "wrong", "message", "lines"),
    [
        ("bare_kernel", "@kernel\ndef legal", "def legal", "legal must be a @paleogym.kernel", 1),
        ("bare_options", "    @dataclass\n", "", "Options must be decorated with @dataclass", 1),
        ("typo", "clear(position)", "clear(position.bdis)", "typo.py, line 54): the record has no field 'bdis'", 2),
    ],
)
def test_a_command_reports_a_mistake_in_brief(name, right, wrong, message, lines, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(registry, "_add", lambda *arguments: None)
    (file := tmp_path / f"{name}.py").write_text(BIDS.read_text().replace(right, wrong).replace("sealed_bids", name))
    with pytest.raises(SystemExit, match="2"):
        main(["arena", str(file), "random", "random", "--workers", "1"])
    report = capsys.readouterr().err.partition("Error: ")[2]
    assert (message in report, len(report.splitlines())) == (True, lines), report
