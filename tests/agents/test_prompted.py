import json

import pytest
from every_game import BUILT_IN
from hypothesis import given
from hypothesis import strategies as st

import paleogym
from paleogym.agents import PromptedAgent
from paleogym.benchmarks import arena
from paleogym.testing.play import samples

OPENING = paleogym.load("stone_age").new(0)


def replying(*replies):
    prompts, replies = [], iter(replies)
    return lambda prompt: prompts.append(prompt) or next(replies), prompts


@pytest.mark.parametrize(
    "reply", ["place 3 forest", "Not place hut.\r\n\r\n**Place 3 Forest**.\n", "```\nAction: 'place_3_forest'\n```"]
)
def test_a_reply_is_read_as_a_person_would(reply):
    assert PromptedAgent(lambda prompt: reply).act(OPENING) == "place 3 forest"


@pytest.mark.parametrize("bad", ["", "place 9 forest", "place hut or place field", "place 3 forests"])
def test_a_reply_that_is_no_legal_action_is_asked_for_again(bad):
    ask, prompts = replying(bad, "place hut")
    assert PromptedAgent(ask).act(OPENING) == "place hut"
    assert all(
        part in prompts[0] for part in (OPENING.game.summary, OPENING.describe(0).partition("\nYour actions")[0])
    )
    assert prompts[0].count("- place 5 hunt: ") == prompts[0].count("place 5 hunt") == 1
    assert prompts[1].startswith(f"{prompts[0]}\n\nYou replied {bad!r}")


def test_after_the_last_try_it_raises_or_a_named_agent_moves(caplog):
    with pytest.raises(paleogym.IllegalAction, match="2 replies named no legal action, and the last was 'b'"):
        PromptedAgent(replying("a", "b")[0], tries=2).act(OPENING)
    assert PromptedAgent(lambda prompt: "?", fallback="random").act(OPENING) in OPENING.legal_actions()
    assert "random moves wherever" in caplog.text


@pytest.mark.parametrize("game_name", BUILT_IN)
def test_every_legal_name_is_understood(game_name):
    game = paleogym.load(game_name, version=0)  # a later Cro-Magnon asks for whole messages
    for state in samples(game, 10, games=1):
        for name in map(game.action_name, state.legal_actions()[::7]):
            assert PromptedAgent(lambda prompt, name=name: f"I choose: {name.upper()}!").act(state) == name


@given(st.text())
def test_any_reply_leads_to_a_legal_action(reply):
    OPENING.copy().step(PromptedAgent(lambda prompt: reply, tries=1, fallback="random").act(OPENING))
    assert OPENING.view(0)["round"] == 1


def test_results_show_that_a_model_never_moved(tmp_path):
    mute = PromptedAgent(lambda prompt: "no idea", tries=2, fallback="heuristic", transcript=tmp_path / "calls.jsonl")
    result = arena(paleogym.load("stone_age", 2, max_rounds=2), [mute, "random"], 2, workers=1)
    usage, calls = result.agents[0].usage, (tmp_path / "calls.jsonl").read_text().splitlines()
    assert usage["calls"] == usage["illegal_replies"] == 2 * usage["fallbacks"] == len(calls) > 0
    assert json.loads(calls[0]).items() >= {"reply": "no idea", "legal": False}.items()
    assert "fallbacks" in str(result)


def test_the_fallbacks_luck_differs_between_games():
    agent, moves = PromptedAgent(lambda prompt: "?", tries=1, fallback="random"), []
    for seed in (1, 2, 1):
        agent.reset(OPENING.game, 0, seed)
        moves.append([agent.act(OPENING) for _ in range(5)])
    assert moves[0] == moves[2] != moves[1]


def test_a_second_tournament_on_one_transcript_is_refused(tmp_path):
    game, refusals = paleogym.load("stone_age", 2, max_rounds=1), []

    def ask(prompt):
        if not refusals:
            with pytest.raises(ValueError, match="another run is writing") as refusal:
                arena(game, [mute, "random"], 2, workers=1)
            refusals.append(refusal)
        return "?"

    mute = PromptedAgent(ask, tries=1, fallback="random", transcript=tmp_path / "calls.jsonl")
    arena(game, [mute, mute], 2, workers=1)
    assert refusals
