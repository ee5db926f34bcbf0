from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sealed_bids import SealedBids

import paleogym
from paleogym.agents.champions import weights_of
from paleogym.app.cli import main
from paleogym.core.game import Game
from paleogym.training import run
from paleogym.training.methods import settings_for
from paleogym.training.policy_gradient.settings import PPO
from paleogym.training.request_files import migrated_file, overridden, read_request

GAME = paleogym.load("stone_age")
OUTSIDE = Game(SealedBids, 2, "win", {"max_rounds": 1})
OPEN = Game(type("OpenBids", (SealedBids,), {"needs_mixing": False}), 2, "win", {"max_rounds": 1})
MMD_RUN = str(weights_of(GAME, "champion-v1"))
TEXT = 'Method = "ppo"\nminutes = 2\n\n[Options]\nMax-Rounds = 9\n[settings]\nwidth = 8\nclip = 0.1\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_however_it_was_saved_and_flags_override_it(tmp_path, encoding):
    (tmp_path / "run.toml").write_bytes(TEXT.replace("\n", "\r\n").encode(encoding))
    request = overridden(read_request(tmp_path / "run.toml"), {"minutes": 3, "seed": 0, "settings": {"width": 4}})
    assert request == {
        "method": "ppo",
        "minutes": 3,
        "seed": 0,
        "options": {"max_rounds": 9},
        "settings": {"width": 4, "clip": 0.1},
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("minute = 2", "did you mean 'minutes'"),
        ("minutes = '2'", "minutes must be a number"),
        ("seed = true", "seed must be a whole number"),
        ("options = 3", "options must be a table"),
        ("seed = 1\nSeed = 2", "'Seed' is given twice"),
        ("network = 'net.py:Net'", "cannot run code"),
        ("settings.opponents = 'random, Bot.PY:Bot'", "cannot run code: .* with --set opponents="),
        ("settings.opponents = 'mcts:9:model.zip, random'", "cannot run code"),
        ("seed = ", "not valid TOML"),
    ],
)
def test_a_bad_file_is_refused_by_name(tmp_path, text, message):
    (tmp_path / "run.toml").write_text(text)
    with pytest.raises(ValueError, match=f"run.toml: .*{message}"):
        read_request(tmp_path / "run.toml")


@pytest.mark.parametrize("text", ["", "\ufeff\r\n", "# minutes = 2", "[settings]"])
def test_a_file_that_sets_nothing_is_refused(tmp_path, text):
    (tmp_path / "run.toml").write_text(text, encoding="utf-8")
    with pytest.raises(ValueError, match=r"run\.toml: it is empty"):
        read_request(tmp_path / "run.toml")


def settled(game=GAME, **request):
    return run.settled(request, game, Path("no such run"), False)


def test_a_flags_budget_replaces_the_files_in_either_unit():
    tables = {"options": {}, "settings": {}}
    assert overridden({"minutes": 2}, {"steps": 9}) == {"steps": 9} | tables
    assert overridden({"steps": 9}, {"minutes": 2}) == {"minutes": 2} | tables
    assert overridden({"steps": 9}, {"seed": 1}) == {"steps": 9, "seed": 1} | tables


@pytest.mark.parametrize("given", [{}, {"settings": {"learning_rate": 0.01}}, {"settings": {"shard": 32768}}])
def test_settings_do_not_decide_the_method(given):
    assert [settled(game, **given)[0].method for game in (GAME, OUTSIDE)] == ["td", "mmd"]


def test_a_game_without_features_or_bluff_is_learnt_by_td_from_its_rules():
    described, _, _ = settled(OPEN)
    assert (described.method, described.network) == ("td", "value")


@pytest.mark.parametrize("game", [GAME, OUTSIDE, OPEN])
def test_a_module_is_trained_by_mmd(game):
    assert settled(game, network="mlp")[0].method == "mmd"


def test_a_game_without_rivals_is_refused_since_its_returns_are_always_zero(monkeypatch):
    monkeypatch.setattr(SealedBids, "side", lambda self, seat: (0, 1))
    with pytest.raises(ValueError, match="no method can learn sealed_bids: its seats do not compete"):
        settled(OUTSIDE)


def test_a_run_says_its_method(tmp_path, caplog):
    paleogym.training.train(OUTSIDE, tmp_path, steps=1, settings={"shard": 1})
    assert "training sealed_bids with the method mmd" in caplog.text


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"settings": {"clip": 0.3}}, "method is td, which has no setting 'clip': use --method mmd or ppo"),
        ({"settings": {"minibatches": 4}}, "method is td, which has no setting 'minibatches'.*or td --network value"),
        ({"network": "value", "settings": {"advice": 1}}, "is td --network value, which has no setting 'advice'"),
        ({"method": "mmd", "network": "value"}, "mmd cannot train the network value: use --method td"),
        ({"network": "vlaue"}, "unknown network 'vlaue'.*'value'"),
        ({"method": "td --network value"}, "unknown method"),
        ({"method": "ppo", "settings": {"minibatch": 4}}, "is ppo, which has no setting .* mean 'minibatches'"),
        ({"method": "ppo", "settings": {"gae_lambda": 0.5}}, "no setting 'gae_lambda'. It has advisor, clip"),
        ({"ray": "local"}, "td has one learner, .*: use --method mmd or ppo"),
        (
            {"start": "champion-v1"},
            "td cannot start from 'champion-v1', whose network is of kind sparse: use --method mmd",
        ),
    ],
)
def test_what_belongs_to_another_method_is_refused_by_name(given, message):
    with pytest.raises(ValueError, match=message):
        settled(**given)


def test_a_size_is_refused_for_a_network_that_it_does_not_shape(tmp_path):
    with pytest.raises(ValueError, match="width shapes only two networks: add --network entity or mlp"):
        paleogym.training.train(OUTSIDE, tmp_path, steps=1, settings={"width": 8})


def test_a_run_starts_from_the_champion_that_it_names():
    assert settled(start="Champion-v0")[2].path.name == "champion-v0_4.safetensors"


@pytest.mark.parametrize(
    ("given", "file"),
    [({}, "champion-v0_4"), ({"method": "mmd"}, "champion-v1_4"), ({"network": "value"}, "champion-v2")],
)
def test_a_run_from_champion_starts_from_the_latest_that_its_method_can_train(given, file):
    assert settled(start="champion", **given)[2].path.stem == file


@pytest.mark.parametrize(
    ("game", "written", "meant"),
    [
        (GAME, {"seed": 1}, {"method": "td", "seed": 1}),
        (GAME, {"settings": {"clip": 0.3}}, {"method": "ppo", "settings": {"clip": 0.3}}),
        (GAME, {"settings": {"batch_size": 8}}, {"method": "td", "settings": {"minibatch": 8}}),
        (GAME, {"method": "mmd", "settings": {"gae_lambda": 0.5}}, {"method": "mmd", "settings": {"trace": 0.5}}),
        (GAME, {"method": "mmd", "settings": {"contrasts": 1}}, {"method": "mmd"}),
        (GAME, {"network": "mlp"}, {"method": "ppo", "network": "mlp"}),
        (GAME, {"network": "value"}, {"method": "td", "network": "value"}),
        (GAME, {"start": "champion"}, {"method": "td", "start": "champion"}),
        (OUTSIDE, {"settings": {"learning_rate": 0.1}}, {"method": "mmd", "settings": {"learning_rate": 0.1}}),
        (OPEN, {"seed": 1}, {"method": "td", "seed": 1}),
        (OPEN, {"settings": {"window": 8}}, {"method": "td", "settings": {"window": 8}}),
        (OPEN, {"settings": {"shard": 8}}, {"method": "mmd", "settings": {"shard": 8}}),
        (GAME, {"start": MMD_RUN}, {"method": "mmd", "start": MMD_RUN}),
        (GAME, {"settings": {"magnet_weight": 1}}, {"method": "mmd", "settings": {"magnet_weight": 1}}),
        (OPEN, {"settings": {"n_epochs": 2}}, {"method": "ppo", "settings": {"epochs": 2}}),
        (OPEN, {"network": "mlp"}, {"method": "ppo", "network": "mlp"}),
        (
            OUTSIDE,
            {"settings": {"ent_coef": 0.5, "max_grad_norm": 2}},
            {"method": "ppo", "network": "entity", "settings": {"magnet_weight": 0.5, "final_magnet_weight": 0.5}},
        ),
        (
            GAME,
            {"settings": {"games": 128, "n_steps": 32, "minibatch": 256}},
            {
                "method": "ppo",
                "network": "entity",
                "settings": {"shard": 4096, "minibatches": 16, "imitation_minibatches": 8},
            },
        ),
    ],
)
def test_a_file_of_the_first_release_means_what_it_did(game, written, meant):
    assert migrated_file(written, game, None, resume=False) == {"settings": {}} | meant


def test_the_command_migrates_a_file_but_not_its_flags(tmp_path, monkeypatch):
    def follow(request, game, *rest):
        described, progress, _ = settled(game, **request)
        chosen.append(described.settings)
        return progress

    chosen, file = [], tmp_path / "run.toml"
    monkeypatch.setattr(run, "follow", follow)
    file.write_text("[settings]\nvf_coef = 0.5\nclip_range = 0.1\n")
    for flag, fails in [("clip=0.4", False), ("vf_coef=0.4", True)]:
        with pytest.raises(SystemExit) as stopped:
            main(["train", "stone_age", "--settings", str(file), "--set", flag, "--out", str(tmp_path / "run")])
        assert bool(stopped.value.code) == fails
    assert chosen == [replace(PPO, value_weight=0.5, clip=0.4)]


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
