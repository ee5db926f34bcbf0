"""The JSON routes that the pages call."""

import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends
from fastapi.responses import JSONResponse, Response
from pydantic import BaseModel, ConfigDict, Field

from paleogym.app.browser import scene
from paleogym.app.browser.base_table import BaseTable, Stale
from paleogym.app.browser.bots import AgentFailed
from paleogym.app.browser.followed_table import FollowedTable
from paleogym.app.browser.lobby import Lobby
from paleogym.app.browser.replay import Reel
from paleogym.app.browser.reviewing import worded_review
from paleogym.app.browser.seats import LONGEST_NAME, Person
from paleogym.app.browser.table import Table
from paleogym.app.browser.typed_moves import NotAWord
from paleogym.jit.progress import kernels_begun
from paleogym.pictures.parts import icon_sheet
from paleogym.record_files import record_line
from paleogym.util.checks import printable

_PATIENCE = 0.2  # seconds for which a request waits for a job, before it answers with the progress
Kind = TypeVar("Kind", bound=BaseTable)


def refusal(status: int, reason: str, **more: Any) -> JSONResponse:
    return JSONResponse({"error": printable(reason), **more}, status)


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class _Order(_Strict):
    table: str | None = None  # the id of a sitting; None for the latest
    revision: str  # of the position that the page shows
    told: int = 0  # how many remarks its log has
    parts: bool = False  # whether it wants the board as panels, and not as one drawing


class _Move(_Order):
    action: int


class _Typed(_Order):
    text: str = Field(max_length=80)


class _Advance(_Order):
    stride: str = "all"


class _Outcomes(_Order):
    names: list[str]


class _Form(_Order):
    values: dict[str, Any]


class _Follow(_Strict):
    game: str
    variant: str
    rivals: list[Annotated[str, Field(max_length=LONGEST_NAME)]]
    seat: int


class _Person(_Strict):
    person: str = Field(min_length=1, max_length=LONGEST_NAME)


class _Start(_Strict):
    game: str
    variant: str
    seats: list[str | _Person]


class _Kept(_Strict):
    key: str


class _Place(BaseModel):
    """A step of a game in a file, as a seat saw it."""

    key: str | None = None  # of a kept game; None for the file of the command line
    game: int | None = None
    seat: int | None = None
    step: int = 0


Place = Annotated[_Place, Depends()]


def routes(lobby: Lobby) -> APIRouter:
    router, lock = APIRouter(prefix="/api"), threading.Lock()
    _lobby_routes(router, lobby, lock)
    _table_routes(router, lobby)
    _replay_routes(router, lobby, lock)
    return router


def _lobby_routes(router: APIRouter, lobby: Lobby, lock: threading.Lock) -> None:
    @router.get("/icons")
    def icons() -> Response:
        return JSONResponse({"svg": icon_sheet()})

    @router.get("/compiled")
    def compiled() -> Response:
        return JSONResponse({"compiled": kernels_begun()})

    @router.get("/lobby")
    def contents() -> Response:
        with lock:
            return JSONResponse(lobby.contents())

    @router.post("/start")
    def start(order: _Start) -> Response:
        seats = [seat if isinstance(seat, str) else Person(seat.person) for seat in order.seats]
        with lock:
            return JSONResponse({"id": lobby.start(order.game, order.variant, seats).id})

    @router.post("/follow")
    def follow(order: _Follow) -> Response:
        with lock:
            return JSONResponse({"id": lobby.follow(order.game, order.variant, order.rivals, order.seat).id})

    @router.post("/resume")
    def resume(order: _Kept) -> Response:
        with lock:
            return JSONResponse({"id": lobby.resume(order.key).id})

    @router.post("/delete")
    def delete(order: _Kept) -> Response:
        with lock:
            lobby.delete(order.key)
        return JSONResponse({})


def _as(kind: type[Kind], table: BaseTable) -> Kind:
    if not isinstance(table, kind):
        raise ValueError(f"that is for a game that is {'followed' if kind is FollowedTable else 'played here'}")
    return table


def _obeyed(table: BaseTable, order: _Order, command: Callable[[BaseTable], None]) -> Response:
    viewer, file = (table.seat, table.handover, table.key), table.copy.path
    try:
        table.check(order.revision)
        try:
            command(table)
        finally:  # before the page hears of it, and also if an agent has failed in its reply
            table.keep()
    except NotAWord as error:
        return refusal(400, str(error), nearest=error.nearest)
    except (ValueError, AgentFailed, OSError) as error:
        status = 409 if isinstance(error, Stale) else 400 if isinstance(error, ValueError) else 500
        return refusal(status, str(error), table=table.snapshot(in_parts=order.parts))
    same_log = viewer == (table.seat, table.handover, table.key)
    answer: dict[str, Any] = {"table": table.snapshot(order.told if same_log else None, order.parts)}
    if table.copy.path != file:
        answer["notice"] = printable(f"Something else has written to {file}, so this game is now in {table.copy.path}.")
    return JSONResponse(answer)


def _table_routes(router: APIRouter, lobby: Lobby) -> None:
    def obey(order: _Order, command: Callable[[BaseTable], None]) -> Response:
        sitting = lobby.sitting(order.table)
        table = sitting.ready()
        with sitting.lock:
            return _obeyed(table, order, command)

    @router.get("/table")
    def look(table: str | None = None, parts: bool = False) -> Response:
        sitting = lobby.sitting(table)
        if not sitting.setting.wait(_PATIENCE):
            return JSONResponse({"id": sitting.id, "progress": sitting.setting.progress()})
        with sitting.lock:
            ready = sitting.ready()
            if isinstance(ready, Table):
                ready.draw_curtain()  # whoever reloads the page or goes back to it may not be the one who left it
            return JSONResponse({"id": sitting.id, "table": ready.snapshot(in_parts=parts)})

    @router.get("/table/guide")
    def guide(table: str | None = None) -> Response:
        return JSONResponse({"panels": lobby.sitting(table).ready().guide()})

    @router.post("/act")
    def act(order: _Move) -> Response:
        return obey(order, lambda table: table.act(order.action))

    @router.post("/type")
    def typed(order: _Typed) -> Response:
        return obey(order, lambda table: _as(Table, table).type(order.text))

    @router.post("/advance")
    def advance(order: _Advance) -> Response:
        return obey(order, lambda table: _as(Table, table).advance(order.stride))

    @router.post("/hint")
    def hint(order: _Order) -> Response:
        return obey(order, lambda table: table.hint(_PATIENCE))

    @router.post("/enter")
    def enter(order: _Outcomes) -> Response:
        return obey(order, lambda table: _as(FollowedTable, table).enter(order.names))

    @router.get("/form")
    def form(table: str | None = None) -> Response:
        sitting = lobby.sitting(table)
        if not sitting.setting.wait(_PATIENCE):
            return JSONResponse({"progress": sitting.setting.progress()})
        with sitting.lock:
            return JSONResponse({"id": sitting.id, **_as(FollowedTable, sitting.ready()).form()})

    @router.post("/preview")
    def preview(order: _Form) -> Response:
        sitting = lobby.sitting(order.table)
        table = _as(FollowedTable, sitting.ready())
        with sitting.lock:
            table.check(order.revision)
            return JSONResponse(table.preview(order.values))

    @router.post("/edit")
    def edit(order: _Form) -> Response:
        return obey(order, lambda table: _as(FollowedTable, table).edit(order.values))

    def add(path: str, command: Callable[[BaseTable], None]) -> None:
        @router.post(path)
        def plain(order: _Order) -> Response:
            return obey(order, command)

    add("/undo", lambda table: table.undo())
    add("/save", lambda table: table.save())
    add("/again", lambda table: table.again())
    add("/reveal", lambda table: _as(Table, table).reveal())


def _replay_routes(router: APIRouter, lobby: Lobby, lock: threading.Lock) -> None:
    def reel_at(place: _Place) -> Reel:
        with lock:
            return lobby.replay(place.key).reel(place.game, place.seat)

    @router.get("/frame")
    def frame(place: Place, told: int = 0, parts: bool = False) -> Response:
        with lock:
            return JSONResponse(lobby.replay(place.key).frame(place.game, place.seat, place.step, told, parts))

    @router.get("/frame/guide")
    def guide(place: Place) -> Response:
        reel = reel_at(place)
        return JSONResponse({"panels": scene.panels(reel.record.game, reel.log.commentary.guide())})

    @router.get("/review")
    def review(place: Place) -> Response:
        reel = reel_at(place)
        with lock:
            job = lobby.reviews.of(reel)
        if not job.wait(_PATIENCE):
            return JSONResponse({"progress": job.progress()})
        return JSONResponse({"review": worded_review(reel, job.result())})

    @router.post("/branch")
    def branch(place: _Place) -> Response:
        reel = reel_at(place)
        with lock:
            return JSONResponse({"id": lobby.branch(reel, place.step).id})

    @router.get("/record")
    def record(place: Place) -> Response:
        return Response(record_line(reel_at(place).disclosed()), media_type="application/jsonl")

    @router.get("/gif")
    def gif(place: Place) -> Response:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "game.gif"
            reel_at(place).write_gif(path)
            return Response(path.read_bytes(), media_type="image/gif")
