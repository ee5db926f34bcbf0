"""`paleogym advise`."""

import json
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paleogym.app.commands.arena import printing_to_standard_error
from paleogym.app.commands.common import out
from paleogym.app.commands.game_files import advising, rules_named, state_of_position
from paleogym.core.records import Record
from paleogym.core.state import State
from paleogym.record_files import read_records
from paleogym.util import checks

if TYPE_CHECKING:
    from paleogym.agents import RatedMove


def advise(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Positions as JSON, or records.")],
    game: Annotated[int, typer.Option(help="Which position or game of the file, from 1.")] = 1,
    decision: Annotated[
        int | None, typer.Option(help="Which decision of a record, from 1.", show_default="the next one")
    ] = None,
    playouts: Annotated[int, typer.Option(help="The games to play out in all.")] = 2000,
    seed: Annotated[int, typer.Option(help="Fixes the dice and the secrets.")] = 0,
    agent: Annotated[str | None, typer.Option(help="Who plays on.", show_default="the game's best")] = None,
    threads: Annotated[int | None, typer.Option(help="The cores to use.", show_default="all")] = None,
    rules: Annotated[str | None, typer.Option(metavar="FILE", help="The file.py of a game of your own.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print only JSON.")] = False,
) -> None:
    """Rate each legal move of a position, by playing the game out after it."""
    from paleogym import agents
    from paleogym.agents.playouts.playing import playout_agent
    from paleogym.agents.playouts.rating import check_decision
    from paleogym.benchmarks.tournament.play import progress_bar

    if rules is not None:
        rules_named(rules)
    with advising("give the file.py of your own as --rules"):
        state = _state_in(file.expanduser(), game, decision)
    check_decision(state)
    with printing_to_standard_error(), progress_bar(100, True, "percent") as advance:
        shown = [0]

        def report(done: float) -> None:
            shown.append(round(100 * done))
            advance(shown[-1] - shown[-2])

        player = playout_agent(state.game) if agent is None else agents.load(agent, state.game, 0)
        moves = agents.rate_moves(state, playouts, seed, agent=player, threads=threads, progress=report)
    result = {
        **state.game.internal.header(),
        "seat": state.player,
        "played_by": player.played_by or player.name,
        "seed": seed,
        "moves": [{"name": state.game.action_name(move.action), **move._asdict()} for move in moves],
    }
    if as_json:
        print(json.dumps(result, indent=2, allow_nan=False))
    else:
        out.print(_table(state, result["played_by"], moves), soft_wrap=True)


def _state_in(file: Path, number: int, decision: int | None) -> State:
    from paleogym.benchmarks.tournament.starts import read_positions

    stored = read_positions(file)
    index = checks.integer(number, f"--game, for {file},", 1, len(stored)) - 1
    if isinstance(stored[index], Mapping) and {"start", "events"} <= stored[index].keys():
        record = read_records(file)[index]
        state = _state_of_record(record, decision)
        _check_seen(record, state)
        return state
    if decision is not None:
        raise ValueError(f"--decision is for a record, but {file} holds a position")
    try:
        return state_of_position(stored[index])
    except ValueError as error:
        raise ValueError(f"{file} holds no sound position or record: {error}") from None


def _state_of_record(record: Record, decision: int | None) -> State:
    count = sum(event.kind == "decision" for event in record.events)
    if decision is not None:
        checks.integer(decision, f"--decision, for {record.source},", 1, count)
        return next(islice(record.replay(), decision - 1, None))[0]
    state: State = record.final_state().copy(auto_forced=True)
    if state.internal.over:
        raise ValueError(f"the game in {record.source} is over: choose one of its {count} decisions with --decision")
    return state


def _check_seen(record: Record, state: State) -> None:
    """Until its end, a followed game has placeholders for the rivals' secrets."""
    from paleogym.app.browser.seats import is_followed, persons_seat, seat_names

    mover = state.player
    if not is_followed(record) or mover < 0 or mover == persons_seat(record) or record.final_state().internal.over:
        return
    rules = state.game.internal.rules
    names = seat_names(record.agents, state.game.num_players, persons_seat(record))
    if rules.commentary(mover, names, rules).has_secret(state.view(mover)):
        raise ValueError(
            f"{names[mover]} is to move, and may know something that you have not seen, so there is no advice"
        )


def _table(state: State, played_by: str, moves: "list[RatedMove]") -> str:
    from paleogym.benchmarks.tournament.text import columns

    game = state.game
    rows = [
        [
            game.action_name(move.action),
            f"{move.win_rate:.1%}",
            f"{move.low:.1%} to {move.high:.1%}",
            f"{move.margin:+.1f}",
            f"{move.playouts:,}",
        ]
        for move in moves
    ]
    title = f"{game.name} v{game.version}, seat {state.player} to move, with {checks.printable(played_by)} playing on"
    return f"{title}\n\n{columns([['move', 'wins', '95% interval', 'margin', 'playouts'], *rows])}"
