"""`from_endpoint`, against a mock server on loopback."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from types import SimpleNamespace

import pytest

import paleogym
from paleogym.agents import endpoint, from_endpoint
from paleogym.benchmarks import AgentError, arena, evaluate
from paleogym.benchmarks.evaluation import pools, standard

OPENING = paleogym.load("stone_age").new(0)
SHORT = paleogym.load("stone_age", 2, max_rounds=2)


def completion(content, finish_reason="stop", **more):
    return 200, {"choices": [{"message": {"content": content, **more}, "finish_reason": finish_reason}]}


def first_legal(prompt):
    return completion(prompt.split("Legal actions:\n- ")[1].split("\n")[0].split(":")[0])


@contextmanager
def serving(respond, **settings):
    """Gives an agent. `respond(prompt)` returns a status, a body and perhaps headers, or None to hang up."""

    class Endpoint(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if (response := respond(request["messages"][0]["content"])) is None:
                return
            status, body, *headers = response
            self.send_response(status)
            for header in [("Content-Type", "application/json"), *headers]:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

        def log_message(self, *details):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        try:
            agent = from_endpoint("tiny", url, api_key="any", **settings)
            agent.url = url
            yield agent
        finally:
            server.shutdown()


@pytest.fixture
def waits(monkeypatch):
    """The agent's clock moves only when it sleeps."""
    slept = []
    monkeypatch.setattr(endpoint, "time", SimpleNamespace(sleep=slept.append, monotonic=lambda: sum(slept)))
    return slept


FAILURES = {
    "429": (429, {"error": {"message": "Slow down"}}),
    "503": (503, "<html>Slow down</html>"),
    "200 with an error": (200, {"error": {"message": "Slow down", "code": 502}}),
    "200 with an error as text": (200, {"error": "Slow down"}),
    "no choices": (200, {"choices": [], "detail": "Slow down"}),
    "null choices": (200, {"choices": None, "detail": "Slow down"}),
    "not JSON": (200, "Slow down"),
    "an error in the choice": completion("place field", "error", detail="Slow down"),
}


@pytest.mark.parametrize("failure", [*FAILURES.values(), None], ids=[*FAILURES, "hung up"])
def test_five_seconds_of_failure_are_waited_out(failure, waits):
    with serving(lambda prompt: failure if sum(waits) < 5 else completion("place hut")) as agent:
        assert agent.act(OPENING) == "place hut"
    assert 4 <= len(waits) <= 5
    assert waits == sorted(waits)
    assert agent.usage == {"calls": 1, "illegal_replies": 0, "fallbacks": 0}


@pytest.mark.parametrize("failure", FAILURES.values(), ids=FAILURES)
def test_in_the_end_the_servers_message_is_shown_and_no_fallback_moves(failure, waits):
    with serving(lambda prompt: failure, fallback="random") as agent, pytest.raises(ConnectionError, match="Slow down"):
        agent.act(OPENING)
    assert sum(waits) == pytest.approx(60)


def test_the_servers_own_delay_is_kept(waits):
    with serving(lambda prompt: completion("place hut") if waits else (429, {}, ("Retry-After", "7"))) as agent:
        assert agent.act(OPENING) == "place hut"
    assert waits == [7]


@pytest.mark.parametrize(("status", "code"), [(401, None), (404, "no_model"), (200, 400), (429, "insufficient_quota")])
def test_what_no_retry_can_mend_is_shown_at_once(status, code, waits):
    body = {"error": {"message": "No way\x1b[2J", "code": code}}
    with serving(lambda prompt: (status, body)) as agent, pytest.raises(ConnectionError, match=r"No way\\x1b"):
        agent.act(OPENING)
    assert not waits


@pytest.mark.parametrize(
    "response",
    [
        completion("place field", "length"),
        completion(None, "length", reasoning_content="place field"),
        completion(None, reasoning="place field"),
        completion(None, refusal="I cannot help with that."),
        completion("place field", "content_filter"),
        completion([{"type": "thinking", "thinking": "place field"}]),
    ],
)
def test_only_a_finished_answer_is_played(response):
    responses = iter([response, completion([{"type": "text", "text": "place hut"}], reasoning_content="place field")])
    with serving(lambda prompt: next(responses)) as agent:
        assert agent.act(OPENING) == "place hut"
    assert agent.usage["illegal_replies"] == 1


def test_the_token_limit_is_named():
    with (
        serving(lambda prompt: completion("place field", "length"), request={"max_tokens": 64}) as agent,
        pytest.raises(paleogym.IllegalAction, match=r"token limit of 64.*max_tokens"),
    ):
        agent.act(OPENING)


def test_several_games_are_asked_about_at_once():
    four_at_once, calls = threading.Barrier(4), count()

    def respond(prompt):
        if next(calls) < 4:
            four_at_once.wait(60)
        return first_legal(prompt)

    with serving(respond) as agent:
        result = arena(SHORT, [agent, "random"], 8, workers=1)
    assert not four_at_once.broken
    assert result.agents[0].usage == {"calls": next(calls), "illegal_replies": 0, "fallbacks": 0}


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_games_that_finished_beside_the_failing_one_are_kept(workers, tmp_path):
    files = {"record": tmp_path / "games.jsonl", "outcomes": tmp_path / "outcomes.csv", "workers": workers}
    with serving(first_legal) as agent:
        whole = arena(SHORT, [agent, "random"], 8, record=tmp_path / "whole.jsonl", workers=1)
    calls, last = count(1), whole.agents[0].usage["calls"]
    with (
        serving(lambda prompt: first_legal(prompt) if next(calls) < last else FAILURES["429"], patience=0) as agent,
        pytest.raises(AgentError, match=r"tiny .*\n.*Slow down") as failure,
    ):
        arena(SHORT, [agent, "random"], 8, **files)
    kept = set(files["record"].read_text().splitlines())
    assert set() < kept < set((tmp_path / "whole.jsonl").read_text().splitlines())
    assert f"games, {len(kept)} in all" in str(failure.value)
    assert len(failure.value.outcomes["win"]) == len(files["outcomes"].read_text().splitlines()) - 1 == 2 * len(kept)


class Flaky:
    """Is cut off at some first tries, and refuses from a given call on."""

    def __init__(self, fails_at=None):
        self.answered = 0
        self.fails_at = fails_at

    def __call__(self, prompt):
        if self.answered == self.fails_at:
            return FAILURES["429"]
        self.answered += 1
        if len(prompt) % 5 == 0 and "You replied" not in prompt:
            return completion("place hut", "length")
        return first_legal(prompt)


@pytest.fixture
def _two_opponents(monkeypatch):
    monkeypatch.setattr(standard, "pool_of", lambda game: pools.pool_of(game)._replace(opponents=("random",) * 2))


@pytest.mark.usefixtures("_two_opponents")
@pytest.mark.parametrize("kind", ["evaluate", "arena"])
def test_an_interrupted_run_goes_on_from_its_transcript_and_a_finished_one_does_not(kind, tmp_path, caplog):
    def run():
        if kind == "arena":
            return arena(SHORT, [agent, "random"], 6, workers=1)
        return evaluate(SHORT, [agent], games=4, workers=1)

    server, path = Flaky(), tmp_path / "calls.jsonl"
    with serving(server, transcript=path, patience=0, concurrency=1) as agent:
        agent.name = kind  # since a notice is given once
        whole = run()
        usage = whole.agents[0].usage
        for server.fails_at in (usage["calls"] + 10, 2 * usage["calls"] - 10):
            with pytest.raises(AgentError, match="Slow down"):
                run()
        server.fails_at = None
        assert run() == whole
    assert usage["illegal_replies"]
    assert server.answered == 2 * usage["calls"]
    calls = [json.loads(line) for line in path.read_text().splitlines()]
    assert len(calls) == server.answered
    assert all(call["result"] for call in calls)
    announced = int(re.search(rf"{kind} will get about (\d+) calls", caplog.text)[1])
    assert announced == pytest.approx(usage["calls"] - usage["illegal_replies"], rel=0.5)


@pytest.mark.usefixtures("_two_opponents")
def test_the_announced_calls_count_those_of_an_exploit(caplog):
    exploiter = SimpleNamespace(respond=lambda game, agent, seed: "random", to_dict=lambda: {"steps": 1000})
    server = Flaky(0)
    with serving(server, patience=0, concurrency=1) as agent:
        for agent.name, exploit in [("alone", None), ("exploited", exploiter)]:
            with pytest.raises(AgentError):
                evaluate(SHORT, [agent], games=40, exploit=exploit, workers=1)
    alone, exploited = (
        int(each.replace(",", "")) for each in re.findall(r"will get about ([\d,]+) calls", caplog.text)
    )
    assert exploited == pytest.approx(alone * (2 + 5) / 2 + 1000, rel=0.05)


def test_an_interrupted_error_rate_goes_on_from_its_transcript(tmp_path, caplog):
    file = tmp_path / "positions.jsonl.xz"
    paleogym.benchmarks.make_positions(SHORT, file, test=6, train=0, playouts=2, horizon=2, workers=1)
    server = Flaky()
    with serving(server, transcript=tmp_path / "calls.jsonl", patience=0, concurrency=1) as agent:
        agent.name = "examinee"
        whole = evaluate(SHORT, [agent], positions=file, workers=1)
        calls = whole.agents[0].usage["calls"]
        server.fails_at = calls + 3
        with pytest.raises(AgentError, match="Slow down"):
            evaluate(SHORT, [agent], positions=file, workers=1)
        server.fails_at = None
        assert evaluate(SHORT, [agent], positions=file, workers=1) == whole
    assert server.answered == 2 * calls
    assert "examinee will get about 6 calls" in caplog.text


@pytest.mark.usefixtures("_two_opponents")
def test_a_standard_score_keeps_its_secret_seed_and_other_settings_start_anew(tmp_path, monkeypatch):
    monkeypatch.setattr(standard, "DEFAULT_GAMES", 8)
    server, path, prompts = Flaky(3), tmp_path / "calls.jsonl", []

    def refused_prompt(agent):
        with pytest.raises(AgentError):
            evaluate(OPENING.game, [agent], workers=1)
        return prompts[-1]

    settings = {"transcript": path, "patience": 0, "concurrency": 1}
    with serving(lambda prompt: prompts.append(prompt) or server(prompt), **settings) as agent:
        first = refused_prompt(agent)
        assert (refused_prompt(agent), len(prompts)) == (first, 5)
        warmer = from_endpoint("tiny", agent.url, api_key="any", request={"temperature": 2}, **settings)
        assert refused_prompt(warmer) != first


@pytest.mark.parametrize("with_a_policy", [False, True])
def test_an_interruption_gives_no_entrant_a_second_look_at_a_standard_deal(with_a_policy, tmp_path, monkeypatch):
    monkeypatch.setattr(standard, "DEFAULT_GAMES", 4)
    monkeypatch.setattr(standard, "Game", lambda *usual: SHORT)  # the standard table
    monkeypatch.setattr(standard, "pool_of", lambda game: pools.pool_of(game)._replace(opponents=("random",)))
    server = Flaky(3)
    others = [paleogym.agents.from_policy(lambda observations, masks: masks)] if with_a_policy else []
    with serving(server, transcript=tmp_path / "calls.jsonl", patience=0, concurrency=1) as agent:
        with pytest.raises(AgentError):
            evaluate(SHORT, [*others, agent], workers=1)
        server.fails_at = None
        assert evaluate(SHORT, [*others, agent], workers=1).standard is not with_a_policy
