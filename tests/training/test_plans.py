import pytest
from hypothesis import given
from hypothesis import strategies as st

import paleogym
from paleogym.training.methods import settings_for
from paleogym.training.ppo.settings import Settings
from paleogym.training.runs.plans import Plan, read_plan

GAME = paleogym.load("stone_age")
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


def test_a_setting_goes_by_either_name_but_not_by_both_at_once():
    assert settings_for(GAME, "ppo", {"trace": 0.1, "n_steps": 4}, {"GAE_lambda": 0.2}) == Settings(trace=0.2, steps=4)
    with pytest.raises(ValueError, match="trace and gae_lambda are the same setting"):
        settings_for(GAME, "ppo", {"trace": 0.1, "gae_lambda": 0.2})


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
