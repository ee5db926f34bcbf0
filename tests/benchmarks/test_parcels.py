import os
import shutil
import sys
from pathlib import Path

import pytest
import sealed_bids
from hypothesis import given
from hypothesis import strategies as st

from paleogym.agents.scripted import FromFile
from paleogym.benchmarks.workers import parcels, user_files
from paleogym.benchmarks.workers.ray_session import checked_address
from paleogym.core.game import Game

FILES = {
    "bots/bot.py": """
import json, numpy, paleogym
from pathlib import Path
class Bot:
    def reads(self):
        from parcel_tools.deep import HALF
        return (Path(__file__).parent / "data" / "table.txt").read_text() + open("notes.txt").read() + HALF
    guide = "mcts:100:runs/first"
    others = (".", "..", "/etc/hostname", "", "loop")
""",
    "bots/parcel_tools/__init__.py": "",
    "bots/parcel_tools/deep.py": "HALF = '3'",
    "bots/parcel_tools/broken.py": "(",
    "bots/data/table.txt": "1",
    "notes.txt": "2",
    "runs/first/checkpoint.safetensors": "",
}
UNUSED = ["bots/other.py", "bots/data/secret.txt", "runs/first/curve.png", "diary.txt"]


@pytest.fixture
def bot(tmp_path, monkeypatch):
    folder = tmp_path / "project"
    for name, text in (FILES | dict.fromkeys(UNUSED, "")).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    (folder / "loop").symlink_to(folder)
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", list(sys.path))
    made = FromFile(folder / "bots" / "bot.py", "Bot")
    made()
    yield made
    for name in ("parcel_tools", "parcel_tools.deep"):
        sys.modules.pop(name, None)


def test_a_parcel_holds_what_the_code_imports_and_names_and_nothing_else(bot):
    sent = {os.path.relpath(path) for path in parcels.make_parcel(bot).files}
    assert {path for path in sent if not path.startswith("loop")} == set(FILES)


def test_a_users_game_travels_with_its_file():
    parcel = parcels.make_parcel(Game(sealed_bids.SealedBids, 2, "win", {}))
    assert sealed_bids.__file__ in parcel.files
    assert parcel.import_folders == [os.path.dirname(sealed_bids.__file__)]


def test_it_runs_from_copies_where_the_files_are_missing_or_differ(bot, tmp_path):
    parcel = parcels.make_parcel(bot)
    assert parcels.open_parcel(parcel, tmp_path / "store")[1] is None
    Path("notes.txt").write_text("changed")
    first = parcels.open_parcel(parcel, tmp_path / "store")[1]
    shutil.rmtree(tmp_path / "project")
    del sys.modules[bot._name]
    copy, root = parcels.open_parcel(parcel, tmp_path / "store")
    assert (copy().reads(), root, list((tmp_path / "store").iterdir())) == ("123", first, [first])


def test_other_code_too_many_bytes_and_what_does_not_pickle_are_refused(bot, tmp_path, monkeypatch):
    with pytest.raises(ValueError, match="paleogym differs from yours"):
        parcels.open_parcel(parcels.make_parcel(bot)._replace(release="older"), tmp_path)
    with pytest.raises(ValueError, match=r"cannot be sent to workers: .*generator"):
        parcels.make_parcel(letter for letter in "abc")
    monkeypatch.setattr(user_files, "MAX_BYTES", 10)
    with pytest.raises(ValueError, match=r"with .*bot.py, the agents' files pass"):
        parcels.make_parcel(bot)


@pytest.mark.parametrize("address", [" Local", "AUTO", "head.lab:6379", "ray://10.0.0.1:10001", "[::1]:6379"])
def test_addresses_are_read_as_people_type_them(address):
    assert checked_address(address) == address.strip().lower()


@given(
    st.sampled_from([True, 6379, "", "head", "head:0", "head:70000", "http://head:8265"]) | st.text().map("{}:x".format)
)
def test_anything_else_is_no_address(address):
    with pytest.raises(ValueError, match="ray must be local, auto, HOST:PORT"):
        checked_address(address)
