import pytest
from hypothesis import given
from hypothesis import strategies as st

import paleogym
from paleogym.training.methods import settings_for
from paleogym.training.runs.plans import Plan, read_plan

TEXT = 'Method = "ppo"\nminutes = 2\n\n[Options]\nMax-Rounds = 9\n[settings]\nwidth = 8\nclip = 0.1\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_however_it_was_saved_and_flags_override_it(tmp_path, encoding):
    (tmp_path / "run.toml").write_bytes(TEXT.replace("\n", "\r\n").encode(encoding))
    plan = read_plan(tmp_path / "run.toml").overridden_by(Plan(minutes=3, seed=0, settings={"width": 4}))
    assert plan == Plan("ppo", minutes=3, seed=0, options={"max_rounds": 9}, settings={"width": 4, "clip": 0.1})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("minute = 2", "did you mean 'minutes'"),
        ("minutes = '2'", "minutes must be a number"),
        ("seed = true", "seed must be a whole number"),
        ("options = 3", "options must be a table"),
        ("seed = 1\nSeed = 2", "'Seed' is given twice"),
        ("seed = ", "not valid TOML"),
    ],
)
def test_a_bad_file_is_refused_by_name(tmp_path, text, message):
    (tmp_path / "run.toml").write_text(text)
    with pytest.raises(ValueError, match=f"run.toml: .*{message}"):
        read_plan(tmp_path / "run.toml")


@given(
    st.sampled_from(["width", "trace", "opponents", "nothing"]), st.floats() | st.integers() | st.text() | st.booleans()
)
def test_a_setting_is_kept_or_refused_by_name(name, value):
    try:
        outcome = getattr(settings_for(paleogym.load("stone_age"), "ppo", {name: value}), name) == value
    except ValueError as error:
        outcome = name in str(error)
    assert outcome
