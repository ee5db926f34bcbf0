"""A review in the words of the game."""

from typing import Any

from paleogym.agents.hints import Advice
from paleogym.agents.review import Mistake, review
from paleogym.app.browser.jobs import Progress
from paleogym.app.browser.log import last_heading
from paleogym.app.browser.replay import Reel


def worded_review(reel: Reel, adviser: str, progress: Progress) -> dict[str, Any]:
    found = review(reel.up_to(len(reel.frames) - 1), reel.seat, adviser, progress)
    return {
        "adviser": adviser,
        "steps": [reel.step_at(events) for events in found.events],
        "chances": found.chances.round(4).tolist(),
        "causes": found.causes,
        "mistakes": [_worded(reel, mistake) for mistake in found.mistakes or ()],
    }


def _worded(reel: Reel, mistake: Mistake) -> dict[str, Any]:
    commentary = reel.log.commentary
    step = reel.step_at(mistake.event)
    view = reel.frames[step].state.view(reel.seat)

    def move(advice: Advice) -> dict[str, Any]:
        action = reel.record.game.action_name(advice.action)
        offer = commentary.offer(view, action)
        tiles = [tile for tile in (offer.tile, offer.target) if tile] if offer else []
        return {"label": commentary.label(view, action), "chance": advice.chance, "tiles": tiles}

    moves = {"played": move(mistake.played), "better": move(mistake.better)}
    when = last_heading(reel.log.remarks[: reel.frames[step].remarks])
    return {"step": step, "when": when, "cost": mistake.cost, **moves}
