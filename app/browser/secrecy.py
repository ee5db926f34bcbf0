"""What may be shown of a kept game that people are still playing."""

from paleogym.app.browser.seats import person_named
from paleogym.core.records import Record, seen_by
from paleogym.util.errors import RecordError


def people_in_play(record: Record) -> list[int]:
    """The people's seats, if the game can still be played on."""
    people = [seat for seat, name in enumerate(record.agents or ()) if person_named(name)]
    try:
        return people if people and not record.final_state().internal.over else []
    except RecordError:
        return []


def hides_something(record: Record, seats: list[int]) -> bool:
    """Whether the record holds what one of these seats has not seen. A stored position has secrets and dice."""
    if record.start is not None:
        return bool(seats)
    return any(event.name is None for seat in seats for event in seen_by(record, seat))
