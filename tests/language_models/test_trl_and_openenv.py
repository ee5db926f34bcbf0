"""The examples for TRL and OpenEnv, which `make test-llm` runs in an environment that has those."""

import importlib
import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import psutil

import paleogym

os.environ |= {"HF_HUB_DISABLE_TELEMETRY": "1", "GRADIO_ANALYTICS_ENABLED": "False", "FASTMCP_CHECK_FOR_UPDATES": "off"}
EXAMPLES = Path(__file__).parents[2] / "examples"
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def first_listed(prompt):
    return re.search(r"Legal actions:\n- ([^:\n]*)", prompt)[1]


def test_openenvs_client_plays_a_whole_game_as_the_environment_does():
    from openenv.core import GenericEnvClient

    local = paleogym.text_env("stone_age", opponents="heuristic")
    command = [sys.executable, EXAMPLES / "openenv_server.py", "stone_age", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(found[0] for line in server.stderr if (found := re.search(r"http://127\.0\.0\.1:\d+", line)))
            assert {each.laddr.ip for each in psutil.Process(server.pid).net_connections()} == {"127.0.0.1"}
            with GenericEnvClient(base_url=url).sync() as env, GenericEnvClient(base_url=url).sync() as other:
                prompt, _ = local.reset(seed=3)
                assert env.reset(seed=3).observation["prompt"] == prompt != other.reset(seed=4).observation["prompt"]
                result = env.step({"reply": "I resign"})
                local.step("I resign")
                assert not result.observation["legal"]
                while not result.done:
                    reply = first_listed(result.observation["prompt"])
                    result = env.step({"reply": reply})
                    prompt, reward, terminated, _, info = local.step(reply)
                    assert (result.observation["prompt"], result.reward, result.done) == (prompt, reward, terminated)
                assert result.observation["scores"] == info["scores"].tolist()
                assert "Won by" in prompt
                assert env.state()["step_count"] > 50
        finally:
            server.terminate()


def test_trl_takes_optimizer_steps_on_our_rewards(tmp_path, monkeypatch):
    from transformers import AutoModelForCausalLM

    # A small game, since a step on a board game's long prompts takes minutes without a GPU.
    monkeypatch.syspath_prepend(EXAMPLES)
    paleogym.register(importlib.import_module("bear_cave").BearCave)
    game = paleogym.load("bear_cave", players=2)
    file = tmp_path / "positions.jsonl.xz"
    paleogym.benchmarks.make_positions(game, file, test=0, train=8, train_playouts=400)
    rewards = []
    reward = paleogym.benchmarks.Task.reward

    def noted(task, reply):
        rewards.append(reward(task, reply))
        assert rewards[-1] == task.worths[game.action_id(reply)]
        return rewards[-1]

    monkeypatch.setattr(paleogym.benchmarks.Task, "reward", noted)
    flags = ["--players", "2", "--position-set", str(file), "--steps", "2", "--group", "3"]
    monkeypatch.setattr(sys, "argv", ["grpo.py", "bear_cave", str(tmp_path / "out"), *flags])
    runpy.run_path(str(EXAMPLES / "grpo.py"), run_name="__main__")

    assert len(rewards) == 6
    steps = json.loads((tmp_path / "out" / "trainer_state.json").read_text())["log_history"][:2]
    rewards_differ = [len(set(rewards[first : first + 3])) > 1 for first in (0, 3)]
    assert any(rewards_differ)
    assert [step["grad_norm"] > 1e-4 for step in steps] == rewards_differ
    before, after = (AutoModelForCausalLM.from_pretrained(each, dtype="float32") for each in (MODEL, tmp_path / "out"))
    assert not any(old.equal(new) for old, new in zip(before.parameters(), after.parameters(), strict=True))
