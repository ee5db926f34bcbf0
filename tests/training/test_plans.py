import pytest
from hypothesis import given
from hypothesis import strategies as st
from sealed_bids import SealedBids

import paleogym
from paleogym.app.cli import main
from paleogym.core.game import Game
from paleogym.training.methods import settings_for
from paleogym.training.ppo.settings import Settings
from paleogym.training.runs import run
from paleogym.training.runs.choices import for_new_run
from paleogym.training.runs.plans import Plan, read_plan
from paleogym.training.runs.settings_files import migrated

GAME = paleogym.load("stone_age")
OUTSIDE = Game(SealedBids, 2, "win", {"max_rounds": 1})
TEXT = 'Method = "ppo"\nminutes = 2\n\n[Options]\nMax-Rounds = 9\n[settings]\nwidth = 8\nclip = 0.1\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_however_it_was_saved_and_flags_override_it(tmp_path, encoding):
    (tmp_path / "run.toml").write_bytes(TEXT.replace("\n", "\r\n").encode(encoding))
    plan = read_plan(tmp_path / "run.toml").overridden_by(Plan(minutes=3, seed=0, settings={"width": 4}))
    assert (plan.method, plan.minutes, plan.seed, plan.options) == ("ppo", 3, 0, {"max_rounds": 9})
    assert settings_for(GAME, "ppo", plan.defaults, plan.settings) == Settings(width=4, clip=0.1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("minute = 2", "did you mean 'minutes'"),
        ("minutes = '2'", "minutes must be a number"),
        ("seed = true", "seed must be a whole number"),
        ("options = 3", "options must be a table"),
        ("seed = 1\nSeed = 2", "'Seed' is given twice"),
        ("network = 'net.py:Net'", "cannot run code"),
        ("seed = ", "not valid TOML"),
    ],
)
def test_a_bad_file_is_refused_by_name(tmp_path, text, message):
    (tmp_path / "run.toml").write_text(text)
    with pytest.raises(ValueError, match=f"run.toml: .*{message}"):
        read_plan(tmp_path / "run.toml")


@pytest.mark.parametrize("text", ["", "\ufeff\r\n", "# minutes = 2", "[settings]"])
def test_a_file_that_sets_nothing_is_refused(tmp_path, text):
    (tmp_path / "run.toml").write_text(text, encoding="utf-8")
    with pytest.raises(ValueError, match=r"run\.toml: it is empty"):
        read_plan(tmp_path / "run.toml")


def test_a_flags_budget_replaces_the_files_in_either_unit():
    assert Plan(minutes=2).overridden_by(Plan(steps=9)) == Plan(steps=9)
    assert Plan(steps=9).overridden_by(Plan(minutes=2)) == Plan(minutes=2)
    assert Plan(steps=9).overridden_by(Plan(seed=1)) == Plan(steps=9, seed=1)


@pytest.mark.parametrize("given", [{}, {"settings": {"learning_rate": 0.01}}, {"ray": "local"}])
def test_the_game_alone_decides_the_method(given):
    assert [for_new_run(Plan(**given), game).method for game in (GAME, OUTSIDE)] == ["td", "mmd"]


def test_a_run_says_its_method(tmp_path, caplog):
    paleogym.training.train(OUTSIDE, tmp_path, steps=1, settings={"shard": 1})
    assert "training sealed_bids with the method mmd" in caplog.text


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"settings": {"clip": 0.3}}, "method is td, which has no setting 'clip': use --method mmd or ppo"),
        ({"settings": {"Minibatches": 4}}, "method is td, which has no setting 'minibatches': use --method mmd$"),
        ({"method": "ppo", "settings": {"shard": 4}}, "is ppo, which has no setting 'shard': use --method td or mmd"),
        ({"method": "ppo", "settings": {"gae_lambda": 0.5}}, "unknown ppo setting 'gae_lambda'"),
        ({"network": "mlp"}, "td cannot train the network mlp: use --method ppo"),
        ({"network": lambda: None}, "td cannot train the network <lambda>: use --method mmd or ppo"),
        ({"start": "champion"}, "td cannot start from 'champion', whose network is of kind sparse: use --method mmd"),
    ],
)
def test_what_belongs_to_another_method_is_refused_by_name(given, message):
    with pytest.raises(ValueError, match=message):
        for_new_run(Plan(**given), GAME)


def test_a_run_starts_from_the_champion_that_it_names():
    assert for_new_run(Plan(start="Champion-v0"), GAME).weights.path.name == "champion-v0_4.safetensors"
    assert for_new_run(Plan("mmd", start="champion"), GAME).weights.path.name == "champion-v1_4.safetensors"


@pytest.mark.parametrize(
    ("game", "written", "meant"),
    [
        (GAME, Plan(seed=1), Plan("td", seed=1)),
        (GAME, Plan(settings={"width": 8}), Plan("ppo", settings={"width": 8})),
        (GAME, Plan(settings={"minibatches": 4}), Plan("mmd", settings={"minibatches": 4})),
        (GAME, Plan(settings={"ent_coef": 0.5}), Plan("ppo", settings={"entropy_weight": 0.5})),
        (GAME, Plan(settings={"batch_size": 8}), Plan("td", settings={"minibatch": 8})),
        (GAME, Plan("mmd", settings={"gae_lambda": 0.5}), Plan("mmd", settings={"trace": 0.5})),
        (GAME, Plan(network="mlp"), Plan("ppo", network="mlp")),
        (GAME, Plan(start="champion"), Plan("td", start="champion-v0")),
        (OUTSIDE, Plan(seed=1), Plan("mmd", seed=1)),
        (OUTSIDE, Plan(settings={"learning_rate": 0.1}), Plan("mmd", settings={"learning_rate": 0.1})),
    ],
)
def test_a_file_of_the_first_release_means_what_it_did(game, written, meant):
    assert migrated(written, game, None) == meant


def test_the_command_migrates_a_file_but_not_its_flags(tmp_path, monkeypatch):
    def follow(plan, game, *rest):
        chosen.append(for_new_run(plan, game))
        return chosen[-1].progress

    chosen, file = [], tmp_path / "run.toml"
    monkeypatch.setattr(run, "follow", follow)
    file.write_text("[settings]\nent_coef = 0.5\nclip_range = 0.1\n")
    for flag, fails in [("clip=0.4", False), ("vf_coef=0.4", True)]:
        with pytest.raises(SystemExit) as stopped:
            main(["train", "stone_age", "--settings", str(file), "--set", flag, "--out", str(tmp_path / "run")])
        assert bool(stopped.value.code) == fails
    assert [choices.settings for choices in chosen] == [Settings(entropy_weight=0.5, clip=0.4)]


IS_VALID = {
    "width": lambda value: type(value) is int and 1 <= value <= 1 << 14,
    "trace": lambda value: type(value) in (int, float) and 0 <= value <= 1,
    "opponents": lambda value: type(value) is str,
    "nothing": lambda value: False,
}


@given(
    st.sampled_from(list(IS_VALID)), st.floats() | st.floats(0, 1) | st.integers(-2, 20_000) | st.text() | st.booleans()
)
def test_a_valid_setting_is_kept_and_any_other_is_refused_by_name(name, value):
    if IS_VALID[name](value):
        assert getattr(settings_for(GAME, "ppo", {name: value}), name) == value
    else:
        with pytest.raises(ValueError, match=name):
            settings_for(GAME, "ppo", {name: value})
