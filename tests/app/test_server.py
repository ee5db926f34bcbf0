"""The server's guards, asked over a real socket on loopback."""

import json
from functools import partial

import pytest
from browsing import fetch, serving

import paleogym
from paleogym.app.browser import server
from paleogym.app.browser.lobby import Lobby
from paleogym.app.browser.saving import Copy
from paleogym.app.browser.seats import Person
from paleogym.app.browser.table import Table

pytestmark = pytest.mark.xdist_group("browser")


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    file = tmp_path_factory.mktemp("table") / "gone" / "game.jsonl"
    return Table(paleogym.load("stone_age", 2), [Person(), "random"], "random", 0, Copy(file))


@pytest.fixture(scope="module")
def ask(table):
    with serving(Lobby(table)) as address:
        yield partial(fetch, address)


def test_it_listens_on_loopback_and_names_a_busy_port():
    with server.listen(0) as taken:
        host, port = taken.getsockname()
        assert host == "127.0.0.1"
        with pytest.raises(OSError, match=f"cannot listen on port {port}: another program is using it"):
            server.listen(port)


def test_without_a_port_it_steps_aside_for_another_table(monkeypatch):
    with server.listen(0) as taken:
        monkeypatch.setattr(server, "USUAL_PORT", taken.getsockname()[1])
        with server.listen(None) as second:
            assert second.getsockname() != taken.getsockname()


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "127.0.0.1.other.example"},
        {"Host": "other.example", "Origin": "http://other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
    ids=str,
)
def test_other_sites_neither_see_nor_play(ask, table, headers):
    before = table.snapshot()
    assert ask("", **headers).status == 403
    assert ask("api/table", **headers).status == 403
    assert ask("api/act", {"revision": table.revision, "action": 0}, **headers).status == 403
    assert table.snapshot() == before


def test_nothing_is_answered_without_this_servers_token(ask, table):
    before, address = table.snapshot(), ask.args[0]
    token = address.split("/")[-2]
    site = server.site(Lobby(), "play")
    routes = [path.removeprefix(f"/{site.state.token}") for path in site.openapi()["paths"]]
    assert {"/", "/api/record", "/api/act"} < set(routes)
    for route in [*routes, "/static/play.js"]:
        for start in ("", f"/{site.state.token}", f"/{token[:-1]}", f"/{token}0", "/%C3%A9"):
            for body in (None, {"revision": table.revision, "action": 0}):
                response = ask(start + route, body)
                assert (response.status, token in response.text) == (403, False)
    assert table.snapshot() == before


def test_the_token_goes_to_no_other_port_or_site(ask):
    response = ask("")
    assert (response.getheader("Set-Cookie"), response.getheader("Referrer-Policy")) == (None, "same-origin")


def test_its_own_page_is_answered_and_may_load_nothing_from_elsewhere(ask):
    response = ask("", Origin="http://{}")
    assert (response.status, ask("", Host="LOCALHOST:9").status) == (200, 200)
    assert response.getheader("Content-Security-Policy").startswith("default-src 'self';")
    assert [ask(path).status for path in ("docs", "openapi.json", "static/../server.py")] == [404] * 3


@pytest.mark.parametrize(
    ("change", "status", "message"),
    [
        ({"revision": "an old one"}, 409, "moved on"),
        ({"action": 79}, 400, "illegal action 79 (starve)"),
        ({"action": -1}, 400, "illegal action -1"),
        ({"action": 10**30}, 400, "illegal action"),
        ({"action": 1.0}, 400, "action: "),
        ({"action": True}, 400, "action: "),
        ({"action": None}, 400, "action: "),
        ({"seat": 1}, 400, "seat: "),
        ({"revision": "x" * server.MAX_BODY_BYTES}, 413, "at most 65536 bytes"),
    ],
)
def test_a_stale_illegal_or_malformed_move_changes_nothing(ask, table, change, status, message):
    before = table.snapshot()
    response = ask("api/act", {"revision": table.revision, "action": 0} | change)
    assert (response.status, table.snapshot()) == (status, before)
    assert message in json.loads(response.text)["error"]


@pytest.mark.parametrize("body", ["", "{", "[" * 1000, "null"], ids=len)
def test_what_is_not_an_order_is_refused(ask, body):
    assert ask("api/undo", body).status == 400


def test_a_move_sent_twice_is_played_once(ask, table):
    move = {"revision": table.revision, "action": 0}
    assert [ask("api/act", move).status for _ in range(2)] == [200, 409]
    assert table.state.view(0)["players"][1]["placed"] == {}
    assert ask("api/undo", {"revision": table.revision}).status == 200


def test_a_save_that_fails_says_why(ask, table):
    response = ask("api/save", {"revision": table.revision})
    assert (response.status, "there is no folder" in response.text) == (500, True)


def test_the_released_route_still_has_the_drawing_and_the_labels(ask):
    plain, in_parts = (json.loads(ask(path).text)["table"] for path in ("api/table", "api/table?parts=true"))
    assert (plain["svg"][:4], in_parts["svg"], in_parts["actions"]) == ("<svg", None, plain["actions"])


@pytest.mark.parametrize(
    ("path", "body", "message"),
    [
        ("api/start", {"seats": [{"person": "You"}, "bot.py:Bot"]}, "unknown agent 'bot.py:Bot'"),
        ("api/start", {"seats": ["random", "random"]}, "at least one person"),
        ("api/start", {"seats": [{"person": "You"}]}, "players must be one of"),
        ("api/start", {"game": "game.py"}, "unknown game"),
        ("api/resume", {"key": "../game"}, "there is no kept game"),
        ("api/frame?key=..%2Fgame", None, "there is no kept game"),
        ("api/review", None, "no file is open"),
    ],
)
def test_the_lobby_loads_only_what_it_offers(ask, table, path, body, message):
    usual = {"game": "stone_age", "variant": "Standard", "seats": []} if path == "api/start" else {}
    response = ask(path, body and usual | body)
    assert (response.status, message in json.loads(response.text)["error"]) == (400, True), response.text
    assert json.loads(ask("api/table").text)["table"]["revision"] == table.revision
