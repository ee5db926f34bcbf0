import os
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
import sealed_bids
from hypothesis import given
from hypothesis import strategies as st

import paleogym
from paleogym.agents.scripted import FromFile
from paleogym.benchmarks.workers import shipping
from paleogym.benchmarks.workers.ray_session import checked_address

FILES = {
    "bots/bot.py": """
from pathlib import Path
class Bot:
    def reads(self):
        from shipped_tools.deep import HALF
        return (Path(__file__).parent / "data" / "table.txt").read_text() + Path("notes.txt").read_text() + HALF
""",
    "bots/shipped_tools/deep.py": "HALF = '3'",
    "bots/data/table.txt": "1",
    "notes.txt": "2",
}
LEFT_OUT = [".env", ".git/config", "env/pyvenv.cfg", "env/lib/big.py"]


@pytest.fixture
def bot(tmp_path, monkeypatch):
    folder = tmp_path / "project"
    for name, text in (FILES | dict.fromkeys(LEFT_OUT, "")).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    (folder / "loop").symlink_to(folder)
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", [path for path in sys.path if "python3" in path])
    made = FromFile(folder / "bots" / "bot.py", "Bot")
    made()
    yield made
    for name in ("shipped_tools", "shipped_tools.deep"):
        sys.modules.pop(name, None)


def archived(shipment, tmp_path):
    shipping.archive_folders(shipment, tmp_path / "files.zip")
    with zipfile.ZipFile(tmp_path / "files.zip") as archive:
        archive.extractall(tmp_path / "node")
        return {name.partition("/project/")[2] for name in archive.namelist()} - {""}


def test_the_users_folders_are_sent_without_hidden_files_and_past_the_limit_only_code(bot, tmp_path, monkeypatch):
    assert archived(shipping.pack(bot, remote=True), tmp_path) == set(FILES)
    monkeypatch.setattr(shipping, "MAX_BYTES", 10)
    assert archived(shipping.pack(bot, remote=True), tmp_path) == {"bots/bot.py", "bots/shipped_tools/deep.py"}


def test_files_are_sent_only_with_code_of_the_users():
    assert Path(sealed_bids.__file__).parent in shipping.pack(sealed_bids.SealedBids, remote=True).folders
    assert not shipping.pack(sealed_bids.SealedBids, remote=False).folders
    assert not shipping.pack(paleogym.agents.load("random", paleogym.load("stone_age")), remote=True).folders


def test_it_runs_from_copies_only_where_the_code_is_missing_or_differs(bot, tmp_path):
    shipment = shipping.pack(bot, remote=True)
    archived(shipment, tmp_path)

    def unpacked():
        os.chdir(tmp_path / "node")
        return shipping.unpack(shipment)

    assert unpacked()[1] is None
    Path("bots/shipped_tools/deep.py").write_text("HALF = '4'")
    assert unpacked()[1].is_relative_to(tmp_path / "node")
    shutil.rmtree(tmp_path / "project")
    del sys.modules[bot().__module__]
    assert unpacked()[0]().reads() == "123"


def test_other_code_and_what_does_not_pickle_are_refused():
    with pytest.raises(ValueError, match="paleogym differs from yours"):
        shipping.unpack(shipping.pack(1, remote=True)._replace(release="older"))
    with pytest.raises(ValueError, match=r"cannot be sent to workers: .*generator"):
        shipping.pack((letter for letter in "abc"), remote=True)


@pytest.mark.parametrize("address", [" Local", "AUTO", "head.lab:6379", "ray://10.0.0.1:10001", "[::1]:6379"])
def test_addresses_are_read_as_people_type_them(address):
    assert checked_address(address) == address.strip().lower()


@given(
    st.sampled_from([True, 6379, "", "head", "head:0", "head:70000", "http://head:8265"]) | st.text().map("{}:x".format)
)
def test_anything_else_is_no_address(address):
    with pytest.raises(ValueError, match="ray must be local, auto, HOST:PORT"):
        checked_address(address)
