import json

import pytest

import paleogym
from paleogym.app.cli import main
from paleogym.app.commands.common import parse_options


@pytest.fixture
def command(capsys):
    def run(line, *more):
        with pytest.raises(SystemExit) as stop:
            main([*line.split(), *map(str, more)])
        return stop.value.code, *capsys.readouterr()

    return run


def test_options_are_read_as_people_type_them():
    typed = ["Max-Rounds = 7", "open_cards=FALSE", "components=a=b.toml"]
    assert parse_options(typed) == {"max_rounds": 7, "open_cards": False, "components": "a=b.toml"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("bench chess", "unknown game 'chess'"),
        ("bench \x1b[31m[bold]", r"unknown game '\x1b[31m[bold]'"),
        ("bench stone_age --players 9", "players must be one of 2, 3, 4"),
        ("bench stone_age --option max_rounds", "--option takes key=value"),
        ("bench stone_age --option max_rounds=soon", "max_rounds must be a whole number"),
        ("bench stone_age --batch-size 0", "batch size must be"),
        ("bench stone_age --seconds nan", "seconds must be above 0"),
        ("train stone_age --minutes 0 --out run", "minutes must be above 0"),
        ("train stone_age --seed -1 --out run", "seed must be"),
        ("train stone_age --set trace=2 --out run", "trace must be a number from 0 to 1"),
        ("train stone_age --method td --set width=8 --out run", "td, which has no setting 'width'"),
        ("train stone_age --method talk --out run", "unknown method 'talk'"),
        ("train stone_age --settings none.toml --out run", "none.toml: there is no such file"),
        ("train stone_age --device abacus --out run", "the device 'abacus' cannot be used"),
        ("train stone_age --device cuda --out run", "td trains on the CPU alone, not on 'cuda'"),
        ("train cro_magnon --device cuda --out run", "talk trains on the CPU alone, not on 'cuda'"),
        ("train cro_magnon --network mlp --out run", "talk cannot train the network mlp"),
        ("train stone_age --steps 0.5 --out run", "steps must be a whole number from 1"),
        ("train stone_age --steps 1e6 --minutes 1 --out run", "steps or of minutes, not both"),
        ("evaluate stone_age --picture x.svg", "no game of communication"),
        ("evaluate stone_age --trials 5", "does not take trials"),
        ("evaluate stone_age --exploit 0", "the steps of an exploit must be"),
        ("evaluate cro_magnon --option version=0", "v0 has no benchmark"),
        ("train cro_magnon --option version=0 --method talk --out run", "no longer trains version 0"),
        ("evaluate cro_magnon --games 9", "does not take games"),
        ("evaluate cro_magnon --picture none/x.svg", "--picture must be"),
        ("evaluate cro_magnon --trials 0", "trials must be"),
        ("train stone_age --resume --out run", "there is no checkpoint at run"),
    ],
)
def test_mistakes_get_one_line_and_leave_nothing_behind(command, line, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code, out, err = command(line)
    assert (code, out, list(tmp_path.iterdir())) == (2, "", [])
    assert message in err


def test_bench_reports_every_layer_and_peer(command):
    code, out, _ = command(
        "bench stone_age --players 2 --option max_rounds=2 --seconds 0.01 --batch-size 64 --peers --json"
    )
    result = json.loads(out)
    layers = {layer["name"]: layer for layer in result["layers"]}
    assert (code, len(layers), len(result["peers"]), len(result["ratios"])) == (0, 9, 5, 11)
    # Layers play the same games, so the counting can be checked without trusting the clock.
    steps = layers["whole games in a kernel"]["steps_per_game"]
    for layer in ("Batch", "Batch with encode", "jax_env"):
        assert layers[layer]["steps_per_game"] == pytest.approx(steps, rel=0.3)
    one_seat = layers["Gymnasium vector env"]["steps_per_game"]  # whose learner plays its first legal action
    assert layers["SB3 VecEnv"]["steps_per_game"] == pytest.approx(one_seat, rel=0.3)
    assert result["peers"][0]["steps_per_game"] == pytest.approx(21.3, abs=1.5)
    assert "only give a scale" in result["note"]
    assert [each["in"] for each in result["costs"]] == ["Batch", "Batch", "act_batch"]


def test_train_makes_an_agent_for_the_arena(command, tmp_path):
    code, out, _ = command("train stone_age --players 2 --minutes 0.001 --out", tmp_path / "run")
    assert code == 0
    assert out.endswith(f"{tmp_path / 'run'}\n")
    code, out, _ = command("arena stone_age --games 4 --json random", tmp_path / "run")
    assert [agent["games"] for agent in json.loads(out)["agents"]] == [4, 4]


def test_train_takes_a_file_and_flags_and_a_resumed_run_keeps_them(command, tmp_path):
    (tmp_path / "run.toml").write_text("method = 'ppo'\nplayers = 2\nminutes = 1e-4\n[settings]\nshard = 64")
    line = f"train stone_age --settings {tmp_path / 'run.toml'} --out {tmp_path / 'run'}"
    assert [command(f"{line} --set clip=1e-1 {more}")[0] for more in ("", "--resume")] == [0, 0]
    code, _, err = command(f"{line} --set clip=0.3 --resume")
    assert (code, "has clip=0.1, not clip=0.3" in err) == (2, True)


@pytest.mark.xdist_group("cro_magnon v1")
def test_a_run_begun_from_python_resumes_with_its_own_table(command, tmp_path):
    paleogym.training.train(paleogym.load("cro_magnon", 3, ages="mime", max_turns=1), tmp_path, steps=32)
    code, out, _ = command("train cro_magnon --resume --steps 32 --out", tmp_path)
    assert (code, out.startswith("Trained on 128 decisions")) == (0, True)
    code, _, err = command("train cro_magnon --resume --steps 32 --players 4 --out", tmp_path)
    assert (code, "has num_players=3, but" in err) == (2, True)


@pytest.mark.xdist_group("cro_magnon v1")
@pytest.mark.slow
def test_evaluate_prints_its_table_and_draws_messages(command, tmp_path):
    line = "evaluate cro_magnon champion heuristic --trials 8 --option ages=clay,language"
    code, out, _ = command(f"{line} --picture", tmp_path / "messages.svg", "--messages", tmp_path / "sent.jsonl")
    assert (code, "Cross-play in language" in out) == (0, True)
    speaker = json.loads(command(f"{line} --json")[1])["rows"][0]["speaker"]
    assert f"{100 * speaker['mean']:.0f} ({100 * speaker['low']:.0f}-" in out
    word = json.loads((tmp_path / "sent.jsonl").read_text().splitlines()[0])["word"]
    assert word in [card["clay"]["word"] for card in paleogym.load("cro_magnon", split="test").components["cards"]]
    assert f">{word}<" in (tmp_path / "messages.svg").read_text()
