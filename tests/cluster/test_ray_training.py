import paleogym
from paleogym.agents.networks.checkpoints import read_checkpoint
from paleogym.training import train


def test_ray_trains_workers_share_a_run_that_resumes_on_one_machine(connected, tmp_path):
    game = paleogym.load("stone_age", 2, max_rounds=3)
    settings = {"shard": 1024, "opponents": "heuristic", "past_selves": 1}
    train(game, tmp_path / "run", steps=5000, method="ppo", settings=settings, threads=2, ray=connected)
    before = read_checkpoint(tmp_path / "run", game).header["training"]
    train(game, tmp_path / "run", steps=1, resume=True)
    after = read_checkpoint(tmp_path / "run", game).header["training"]
    assert (before["workers"], after["workers"]) == (2, 1)
    assert 5000 <= before["progress"]["samples"] < after["progress"]["samples"]
