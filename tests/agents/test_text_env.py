import json
import re
import warnings

import gymnasium
import pytest
from every_game import ALL_GAMES
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st

import paleogym
from paleogym.adapters.gym import SeatEnv
from paleogym.agents import PromptedAgent
from paleogym.agents.environments import one_seat_games

pytestmark = pytest.mark.filterwarnings("ignore:the game is forfeited")
SHORT = {"players": 2, "max_rounds": 2}


def model(prompt):
    if listed := re.search(r"Legal actions:\n- ([^:\n]+)", prompt):
        return f"<think>Hm.</think>I choose: {listed[1]}"
    if candidates := re.search("one of: ([^,]+)", prompt):
        return candidates[1]
    if tokens := re.search(r"most telling first: (\S+ \S+)", prompt):
        return tokens[1]
    return "0 0 15 15 3; hop" if "sausages" in prompt else "1 1 9 9; 9 9 1 14"


def episode(env, seed):
    """Its prompts, its return, and the text at its end."""
    prompts, total, over = [env.reset(seed=seed)[0]], 0, False
    while not over:
        prompt, reward, terminated, truncated, info = env.step(model(prompts[-1]))
        assert info["legal"]
        prompts.append(prompt)
        total += reward
        over = terminated or truncated
    return prompts[:-1], total, prompts[-1]


@pytest.mark.parametrize("name", ALL_GAMES)
def test_gymnasiums_checker_passes(name):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.filterwarnings("ignore", ".*not having a spec")
        check_env(paleogym.text_env(name, opponents="random", render_mode="ansi"))


@pytest.mark.parametrize("name", ALL_GAMES)
def test_a_whole_game_has_the_prompts_and_the_rewards_of_a_prompted_agent(name):
    settings = {"reward": "score"} | ({"max_rounds": 3} if name in ("stone_age", "rise_of_tribes") else {})
    env = paleogym.text_env(name, **settings)
    prompts, total, ending = episode(env, 3)

    asked = []
    agent = PromptedAgent(lambda prompt: asked.append(prompt) or model(prompt))
    plain = SeatEnv(one_seat_games(name, 1, **settings), None)
    seat, over = plain.reset(seed=3)[1]["seat"], False
    while not over:
        over = any(plain.step(agent.act(plain.game_state))[2:4])
    assert prompts == asked != []
    assert total == plain.game_state.returns()[seat]
    assert ending == plain.game_state.describe(seat)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step("anything")


def test_the_fixed_part_of_a_prompt_comes_first():
    env = paleogym.text_env("stone_age", **SHORT)
    prompts = episode(env, 0)[0] + episode(env, 1)[0]
    (fixed,) = {prompt.partition("You are seat")[0] for prompt in prompts}
    assert fixed.startswith(env.game.summary)
    assert fixed.rstrip().endswith("alone on the last line.")
    assert all(prompt.splitlines()[-1].startswith("- ") for prompt in prompts)


@pytest.mark.parametrize("reward", ["win", "score", "lead"])
def test_a_bad_reply_gets_its_reason_and_the_last_one_forfeits(reward):
    env, plain = (
        make("stone_age", reward=reward, **SHORT)
        for make in (paleogym.text_env, lambda name, **settings: SeatEnv(one_seat_games(name, 1, **settings), None))
    )
    prompt, _ = env.reset(seed=0)
    plain.reset(seed=0)
    for _ in range(8):
        again, paid, *ended, info = env.step("I will not place hut")
        assert again.startswith(f"{prompt}\n\nYou replied 'I will not place hut', whose last line")
        assert (paid, ended, info["legal"]) == (0, [False, False], False)
        reply = model(prompt)
        prompt, paid, *_ = env.step(reply)
        assert paid == plain.step(reply.rpartition(": ")[2])[1]
    assert "token limit" in env.step("<think>place hut")[0]
    env.step(None)
    text, paid, terminated, *_ = env.step("?")
    assert "forfeited" in text
    assert (paid, terminated) == plain.step("wait")[1:3]


def test_the_last_bad_reply_may_raise_and_a_reply_must_be_text():
    env = paleogym.text_env("stone_age", tries=1, illegal="raise")
    env.reset(seed=0)
    with pytest.raises(paleogym.IllegalAction, match="the last was 'pass'"):
        env.step("pass")
    with pytest.raises(ValueError, match="must be text"):
        env.step(3)


ENV = paleogym.text_env("stone_age", **SHORT)


@given(st.text())
def test_any_reply_gives_a_prompt_of_the_space(reply):
    ENV.reset(seed=0)
    assert reply in ENV.action_space
    assert ENV.step(reply)[0] in ENV.observation_space


def test_it_runs_in_gymnasiums_vector_env():
    envs = gymnasium.vector.SyncVectorEnv([lambda: paleogym.text_env("stone_age", **SHORT)] * 2)
    prompts, _ = envs.reset(seed=0)
    assert envs.step(tuple(map(model, prompts)))[4]["legal"].all()
    with pytest.raises(ValueError, match="shared_memory=False"):
        gymnasium.vector.AsyncVectorEnv(envs.env_fns)


def test_the_transcript_names_the_game_the_seat_and_the_result(tmp_path):
    env = paleogym.text_env("stone_age", players=2, seat=1, tries=1, transcript=tmp_path / "calls.jsonl")
    prompts = episode(env, 0)[0]
    final = env.game_state
    env.reset()
    env.step("?")
    env.step(model(env.reset()[0]))
    env.close()
    *played, forfeited, left = map(json.loads, (tmp_path / "calls.jsonl").read_text().splitlines())
    result = {"win": float(final.winners() == [1]), "scores": final.scores(), "ending": "terminated"}
    same = {"game": "stone_age", "episode": played[0]["episode"], "seat": 1, "legal": True, "result": result}
    assert played == [same | {"prompt": prompt, "reply": model(prompt)} for prompt in prompts]
    assert (forfeited["legal"], forfeited["result"]["ending"], left["result"]) == (False, "forfeited", None)
    assert len({same["episode"], forfeited["episode"], left["episode"]}) == 3
