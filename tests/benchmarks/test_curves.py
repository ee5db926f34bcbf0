"""`evaluate --curve`."""

import json

import pytest

import paleogym
from paleogym.agents.champions import weights_of
from paleogym.agents.networks.checkpoints import FILE_NAME, STAGES_FOLDER, read_checkpoint, write_checkpoint
from paleogym.app.cli import main
from paleogym.benchmarks import evaluate, learning_curves
from paleogym.benchmarks.evaluation import baselines, pools, standard
from paleogym.benchmarks.evaluation.curves import baseline_curves

pytestmark = pytest.mark.xdist_group("afterstates")
STONE_AGE = paleogym.load("stone_age")


@pytest.fixture(autouse=True)
def one_opponent(monkeypatch):
    monkeypatch.setattr(standard, "pool_of", lambda game: pools.pool_of(game)._replace(opponents=("heuristic",)))


def save(folder, samples, last_layer):
    """With a factor of -1 for its last layer, the champion plays to lose."""
    champion = read_checkpoint(weights_of(STONE_AGE, "champion-v0"), STONE_AGE)
    tensors = {name: each * last_layer if name.startswith("last.") else each for name, each in champion.tensors.items()}
    training = champion.header["training"] | {"progress": {"samples": samples}}
    folder.mkdir(parents=True, exist_ok=True)
    write_checkpoint(folder / FILE_NAME, STONE_AGE, tensors, training, champion.header["network"])


def saved_run(folder, stages, samples):
    for stage in stages:
        save(folder / STAGES_FOLDER / str(stage), stage + 10, -1)
    save(folder, samples, 1)
    return folder


def test_the_command_scores_each_stage_in_order_and_draws_it_beside_the_baselines(tmp_path, capfd):
    run = saved_run(tmp_path / "$a_$", [500, 1000, 2000], 2010)
    with pytest.raises(SystemExit, match="0"):
        main(["evaluate", "stone_age", str(run), "--games", "8", "--json", "--curve", str(tmp_path / "curve.SVG")])
    printed = json.loads(capfd.readouterr().out)
    points = printed["runs"][0]["points"]
    assert [point["samples"] for point in points] == [510, 1010, 2010]
    first, last = evaluate(STONE_AGE, [run / STAGES_FOLDER / "500", run], games=8).agents
    assert first.win_rate < last.win_rate
    assert [point["win_rate"] for point in points] == [first.win_rate, first.win_rate, last.win_rate]
    assert {curve["name"] for curve in printed["baselines"]} == {"MaskablePPO", "mmd", "ppo", "td"}
    assert "<!-- MaskablePPO -->" in (tmp_path / "curve.SVG").read_text()


def test_a_learners_curve_has_the_stages_that_all_its_runs_reached(tmp_path):
    runs = [saved_run(tmp_path / "a1", [500, 1000], 1500), saved_run(tmp_path / "a2", [500], 1400)]
    curves = learning_curves(STONE_AGE, runs, games=8, as_seeds=True)
    (curve,) = curves.runs
    assert [point.samples for point in curve.points] == [510, 1450]
    assert [len(point.evaluation.agents[0].runs) for point in curve.points] == [2, 2]
    assert "a* (2 seeds)" in str(curves)
    assert curve.points[0].margin < 0 < curve.points[1].margin


def test_runs_of_unequal_length_share_no_last_point(tmp_path):
    long = saved_run(tmp_path / "a1", [500, 1000], 1500)
    (curve,) = learning_curves(STONE_AGE, [long, saved_run(tmp_path / "a2", [500], 700)], games=8, as_seeds=True).runs
    assert [point.samples for point in curve.points] == [510]
    with pytest.raises(ValueError, match="end at 400 and at 1,500 samples, and have no stage in common"):
        learning_curves(STONE_AGE, [long, saved_run(tmp_path / "a3", [], 400)], as_seeds=True)


def test_a_baseline_is_the_mean_and_range_of_its_seeds_and_only_for_its_own_table():
    (curve,) = (each for each in baseline_curves(STONE_AGE) if each.name == "ppo")
    point = curve.points[0]
    files = baselines.SHIPPED.glob(f"stone_age/results/ppo_{point.samples}_*.json")
    low, middle, high = sorted(json.loads(file.read_text())["agents"][0]["win_rate"] for file in files)
    assert (point.low, point.win_rate, point.high) == pytest.approx((low, (low + middle + high) / 3, high))
    assert baseline_curves(paleogym.load("stone_age", players=2)) == []
    assert baseline_curves(paleogym.load("stone_age", open_cards=False)) == []


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("stone_age champion --curve curve.png", "the folder of a run"),
        ("stone_age . --curve curve.png", "there is no checkpoint"),
        ("stone_age . --curve curve.txt", "must end in one of"),
        ("stone_age . --curve curve.png --positions", "takes no --positions"),
        ("cro_magnon . --curve curve.png", "a benchmark of its own"),
    ],
)
def test_bad_input_is_refused(line, message, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match="2"):
        main(["evaluate", *line.split()])
    assert message in capfd.readouterr().err
    assert list(tmp_path.iterdir()) == []
