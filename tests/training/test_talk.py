"""Training on Cro-Magnon: which words and which version a run gets."""

import pickle
import shutil
from pathlib import Path

import pytest

import paleogym
from paleogym.agents.networks.checkpoints import read_checkpoint
from paleogym.app.commands.train import _new_game
from paleogym.training import train
from paleogym.training.request_files import read_request

pytestmark = pytest.mark.xdist_group("cro_magnon v1")
SHORT = {"ages": "mime", "max_turns": 1}


def split_of(run):
    return read_checkpoint(run, None).header["options"]["split"]


def test_python_trains_on_the_training_words_unless_it_is_told_otherwise(tmp_path):
    game = pickle.loads(pickle.dumps(paleogym.load("cro_magnon", **SHORT)))
    assert split_of(train(game, tmp_path / "usual", steps=1)) == "train"
    assert split_of(train(paleogym.load("cro_magnon", split="all", **SHORT), tmp_path / "all", steps=1)) == "all"
    assert split_of(train(game, tmp_path / "all", steps=1, resume=True)) == "all"


def test_a_new_run_speaks_as_the_champion_does(tmp_path):
    game = paleogym.load("cro_magnon", **SHORT)
    run = train(game, tmp_path / "run", steps=1)
    own, champions = (paleogym.agents.load(agent, game).params.lexicon for agent in (run, "champion"))
    assert (own.close == champions.close).all()
    assert (own.emphasis == 1).all()


def test_a_stored_run_of_v0_says_how_to_play_it_and_what_to_train_instead(tmp_path):
    run = shutil.copytree(Path(__file__).parents[1] / "released/format_1/talk", tmp_path / "talk")
    before = {file.name: file.read_bytes() for file in run.iterdir()}
    with pytest.raises(ValueError, match="load the game with the option version=0"):
        paleogym.agents.load(run, paleogym.load("cro_magnon"))
    with pytest.raises(ValueError, match=r"no longer trains version 0.*begin a new run on version 1"):
        train(paleogym.load("cro_magnon", version=0), run, steps=1, resume=True)
    assert {name: (run / name).read_bytes() for name in before} == before


@pytest.mark.parametrize(("options", "version"), [('view = "same"', 0), ("version = 0", 0), ('ages = "clay"', 1)])
def test_a_settings_file_is_for_the_latest_version_that_has_its_options(options, version, tmp_path):
    (file := tmp_path / "run.toml").write_text(f'method = "ppo"\n[options]\n{options}\n')
    assert _new_game("cro_magnon", read_request(file)).version == version
