"""`paleogym train` with a start that is a settings file."""

import shutil

import numpy as np
import pytest

from paleogym.agents.networks.checkpoints import FILE_NAME, read_checkpoint
from paleogym.app.cli import main

pytestmark = pytest.mark.xdist_group("value")
STAGE = """
network = "value"
players = 2
steps = 1
threads = 1
seed = {seed}
{start}
[options]
max_rounds = 3
[settings]
games = 16
window = 16
minibatches = 2
"""


@pytest.fixture(autouse=True)
def three_stages(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed in (1, 2, 3):
        start = f'start = "{seed - 1}.toml"' if seed > 1 else ""
        (tmp_path / f"{seed}.toml").write_text(STAGE.format(seed=seed, start=start))


def train(words):
    with pytest.raises(SystemExit) as ending:
        main(["train", "stone_age", *words.split()])
    return ending.value.code or 0


def weights(folder):
    return read_checkpoint(folder, None).tensors["context"]


def test_one_command_gives_the_weights_of_three_also_after_it_was_stopped(tmp_path):
    assert train("--settings 1.toml --out a") == 0
    assert train("--settings 2.toml --start a --out b") == 0
    assert train("--settings 3.toml --start b --out c") == 0
    assert train("--settings 3.toml --out all") == 0
    assert np.array_equal(weights(tmp_path / "all"), weights(tmp_path / "c"))
    assert not np.array_equal(weights(tmp_path / "all"), weights(tmp_path / "all/start"))

    shutil.copytree("all/start/start", "stopped/start/start")
    first = (tmp_path / "stopped/start/start" / FILE_NAME).read_bytes()
    assert train("--settings 3.toml --out stopped") != 0
    assert train("--settings 3.toml --out stopped --resume") == 0
    assert (tmp_path / "stopped/start/start" / FILE_NAME).read_bytes() == first
    assert np.array_equal(weights(tmp_path / "stopped"), weights(tmp_path / "c"))


@pytest.mark.parametrize(("start", "message"), [("3.toml", "start from each other"), ("none.toml", "no such file")])
def test_a_circle_or_a_missing_file_is_refused_before_any_training(start, message, tmp_path, capsys):
    (tmp_path / "1.toml").write_text(STAGE.format(seed=1, start=f'start = "{start}"'))
    assert train("--settings 3.toml --out run") != 0
    assert message in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("window", "windov", "no setting 'windov'"),
        ("games = 16", "games = 0", "the setting games"),
        ("steps = 1", "steps = 0", "steps must be"),
        ("max_rounds", "most_rounds", "most_rounds"),
        ('network = "value"', 'method = "mmd"', "whose network is of kind value"),
    ],
)
def test_a_mistake_in_the_last_file_is_refused_before_any_training(right, wrong, message, tmp_path, capsys):
    last = tmp_path / "3.toml"
    last.write_text(last.read_text().replace(right, wrong))
    assert train("--settings 3.toml --out run") != 0
    assert message in " ".join(capsys.readouterr().err.split())
    assert not (tmp_path / "run").exists()


def test_a_later_file_need_not_name_its_method_or_network(tmp_path):
    second = tmp_path / "2.toml"
    second.write_text(second.read_text().replace('network = "value"', ""))
    assert train("--settings 2.toml --out run") == 0
    assert read_checkpoint(tmp_path / "run", None).header["network"] == "value"
