"""Serve the text environment through OpenEnv, to this machine only.

pip install . openenv
python examples/openenv_server.py stone_age --port 8000

    from openenv.core import GenericEnvClient

    with GenericEnvClient(base_url="http://127.0.0.1:8000").sync() as env:
        result = env.reset(seed=0)
        while not result.done:
            result = env.step({"reply": ask(result.observation["prompt"])})
"""

import argparse
import os
from functools import partial
from typing import Any

# Before the imports, since OpenEnv loads libraries that would report their use or look for updates.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
os.environ["FASTMCP_CHECK_FOR_UPDATES"] = "off"

import uvicorn
from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app

import paleogym


class Reply(Action):
    reply: str


class Prompt(Observation):
    prompt: str  # once the game is done, the final position in words
    legal: bool  # whether the last reply named a move
    seat: int
    scores: list[int]


class Table(Environment):
    """Each client's session has its own."""

    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, game: paleogym.Game, opponents: str) -> None:
        super().__init__()
        self._env = paleogym.text_env(game, opponents=opponents)
        self._state = State()

    def reset(self, seed: int | None = None, episode_id: str | None = None, **others: Any) -> Prompt:
        prompt, info = self._env.reset(seed=seed)
        self._state = State(episode_id=episode_id)
        return observation_of(prompt, info, 0.0, False)

    def step(self, action: Reply, timeout_s: float | None = None, **others: Any) -> Prompt:
        prompt, reward, terminated, truncated, info = self._env.step(action.reply)
        self._state.step_count += 1
        return observation_of(prompt, info, reward, terminated or truncated)

    @property
    def state(self) -> State:
        return self._state

    def close(self) -> None:
        self._env.close()


def observation_of(prompt: str, info: dict[str, Any], reward: float, done: bool) -> Prompt:
    scores = info["scores"].tolist()
    return Prompt(prompt=prompt, legal=info["legal"], seat=info["seat"], scores=scores, reward=reward, done=done)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("game")
    parser.add_argument("--players", type=int)
    parser.add_argument("--opponents", default="heuristic")
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--sessions", type=int, default=64, help="the most clients at once")
    arguments = parser.parse_args()
    new_table = partial(Table, paleogym.load(arguments.game, players=arguments.players), arguments.opponents)
    new_table().reset()  # compile now, so that the first client does not time out
    app = create_fastapi_app(new_table, Reply, Prompt, max_concurrent_envs=arguments.sessions)
    uvicorn.run(app, host="127.0.0.1", port=arguments.port)


if __name__ == "__main__":
    main()
