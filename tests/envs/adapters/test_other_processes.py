"""A registered outside game reaches processes that have not registered it."""

import json
import subprocess
import sys
from pathlib import Path

import every_game  # noqa: F401 (registers sealed_bids)
import gymnasium
import numpy as np
import pytest

ID = "paleogym/SealedBids-v0"


def first_steps(envs):
    observations = [envs.reset(seed=0)[0], envs.step(np.zeros(envs.num_envs, np.int64))[0]]
    envs.close()
    return np.array(observations)


def test_an_async_vector_env_plays_it_in_a_spawned_process():
    spawned = gymnasium.make_vec(ID, 1, vectorization_mode="async", vector_kwargs={"context": "spawn"})
    assert np.array_equal(first_steps(spawned), first_steps(gymnasium.make_vec(ID, 1, vectorization_mode="sync")))


def test_its_spec_is_still_plain_json():
    assert json.loads(gymnasium.spec(ID).to_json())["kwargs"] == {"game": "sealed_bids", "version": 0}


@pytest.mark.slow
def test_sb3s_subprocesses_play_it_from_its_spec():
    from stable_baselines3.common.vec_env import SubprocVecEnv

    spec = gymnasium.spec(ID)
    envs = SubprocVecEnv([lambda: gymnasium.make(spec)], "spawn")
    envs.seed(0)
    assert np.array_equal(envs.reset()[0], gymnasium.make(ID).reset(seed=0)[0])
    envs.close()


@pytest.mark.slow
@pytest.mark.parametrize("indent", ["", "if __name__ == '__main__':\n    "], ids=["top level", "guarded"])
def test_a_game_in_the_main_script_reaches_a_spawned_process(indent, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        f"{(Path(__file__).parents[2] / 'sealed_bids.py').read_text('utf-8')}\n"
        "import gymnasium, paleogym\n"
        f"{indent}paleogym.register(SealedBids)\n"
        "if __name__ == '__main__':\n"
        f"    envs = gymnasium.make_vec({ID!r}, 1, 'async', vector_kwargs={{'context': 'spawn'}})\n"
        "    print(envs.reset(seed=0)[0].shape)\n"
        "    envs.close()\n",
        "utf-8",
    )
    result = subprocess.run([sys.executable, script], capture_output=True, text=True, check=False)
    assert result.stdout == "(1, 6)\n", result.stderr
