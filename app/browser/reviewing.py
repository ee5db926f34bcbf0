"""Reviews, worked out on threads and put in the words of the game."""

from functools import partial
from typing import Any

from paleogym.agents.hints import Advice
from paleogym.agents.review import Mistake, Review, review
from paleogym.app.browser.coach import Hint
from paleogym.app.browser.jobs import Job
from paleogym.app.browser.log import last_heading
from paleogym.app.browser.replay import Reel
from paleogym.app.browser.seats import default_agent
from paleogym.app.browser.wording import chance_words, cost_words, why_words

_KEPT = 8
_LAPSE = 5.0  # seconds without a request for a review, after which its page has gone and the cores are given back
_CAUSES = {
    "luck": "Luck of the dice and cards",
    "own moves": "The costliest moves, listed here",
    "the rest": "The others' moves, and smaller slips",
}


class Reviews:
    """The latest few, done or under way. The caller lets in one thread at a time."""

    def __init__(self) -> None:
        self._jobs: dict[Reel, Job[Review]] = {}  # the latest last

    def of(self, reel: Reel) -> Job[Review]:
        job = self._jobs.pop(reel, None)
        if job is None or job.called_off:
            record = reel.up_to(len(reel.frames) - 1)
            job = Job(partial(review, record, reel.seat, default_agent(record.game)), _LAPSE)
        self._jobs[reel] = job
        if len(self._jobs) > _KEPT:
            del self._jobs[next(iter(self._jobs))]
        return job

    def hint_at(self, reel: Reel, step: int) -> Hint | None:
        """The better move and the one that was played, if a review has found a mistake at this step."""
        job = self._jobs.get(reel)
        if job is None or not job.wait(0) or job.failed():
            return None
        found = job.result()
        for mistake in found.mistakes or ():
            if reel.step_at(mistake.event) == step:
                heading = "From the review: the better move, and the one that was played."
                return Hint([mistake.better, mistake.played], heading, found.played_by)
        return None


def worded_review(reel: Reel, found: Review) -> dict[str, Any]:
    causes = found.causes and {_CAUSES[cause]: change for cause, change in found.causes.items()}
    return {
        "played_by": found.played_by,
        "steps": [reel.step_at(events) for events in found.events],
        "chances": found.chances.round(4).tolist(),
        "low": found.low[:, reel.seat].round(4).tolist(),
        "high": found.high[:, reel.seat].round(4).tolist(),
        "causes": causes,
        "mistakes": None if found.mistakes is None else [_worded(reel, mistake) for mistake in found.mistakes],
    }


def _worded(reel: Reel, mistake: Mistake) -> dict[str, Any]:
    commentary = reel.log.commentary
    step = reel.step_at(mistake.event)
    view = reel.frames[step].state.view(reel.seat)

    def move(advice: Advice) -> dict[str, Any]:
        action = reel.record.game.action_name(advice.action)
        offer = commentary.offer(view, action)
        tiles = [tile for tile in (offer.tile, offer.target) if tile] if offer else []
        return {"label": commentary.label(view, action), "chance": chance_words(advice), "tiles": tiles}

    why = why_words(mistake.played, "that", commentary, view)
    return {
        "step": step,
        "when": last_heading(reel.log.remarks[: reel.frames[step].remarks]),
        "cost": cost_words(mistake),
        "why": why or "No one part of the score accounts for that.",
        "played": move(mistake.played),
        "better": move(mistake.better),
    }
