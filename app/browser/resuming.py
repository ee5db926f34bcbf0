"""A recorded game as a state that can be played on."""

from dataclasses import replace

from paleogym.app.browser.library import Dice
from paleogym.core.records import Record, first_state, play_event
from paleogym.core.state import State


def state_at(record: Record, dice: Dice) -> State:
    """The game where these dice took over, still recording from its start."""
    record = replace(record, events=record.events[: dice.since])
    state = record.game.new(dice.seed, manual_chance=True, auto_forced=False, record=True)
    if record.start is not None:
        start = first_state(record).to_dict() | {"dice": state.to_dict()["dice"]}
        state = record.game.from_dict(start).copy(record=True)
    for index in range(len(record.events)):
        play_event(record, state, index)
    return state.copy(manual_chance=False, auto_forced=True)


def were_rolled(record: Record, dice: Dice) -> bool:
    """Whether the record's decisions, played again with these dice, give the same game. An edited one does not."""
    state = state_at(record, dice)
    events = state.internal.events or []
    while len(events) < len(record.events):
        action = record.game.internal.action_ids.get(str(record.events[len(events)].name))
        if action is None or not state.internal.allows(action):
            return False
        state.step(action)
        events = state.internal.events or []
    return tuple(events) == record.events
