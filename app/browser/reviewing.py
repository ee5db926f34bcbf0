"""A review that is worked out on a thread, while the page shows its progress."""

import threading
from typing import Any

from paleogym.agents.review import Advice, Mistake, Review, review
from paleogym.app.browser.replay import Reel


class Reviewing:
    """Starts at once. `report` gives the progress, and in the end the review in the words of the game."""

    def __init__(self, reel: Reel, adviser: str) -> None:
        self._reel = reel
        self._report: dict[str, Any] = {"progress": 0.0}
        threading.Thread(target=self._run, args=(adviser,), daemon=True).start()

    def report(self) -> dict[str, Any]:
        return dict(self._report)

    def _run(self, adviser: str) -> None:
        reel = self._reel
        try:
            sound = reel.up_to(len(reel.frames) - 1)
            found = review(sound, reel.seat, adviser, lambda done: self._report.update(progress=done))
            self._report = {"progress": 1.0, "review": self._worded(found) | {"adviser": adviser}}
        except Exception as error:  # or the page would wait for ever
            self._report = {"error": f"The review failed: {error}"}

    def _worded(self, found: Review) -> dict[str, Any]:
        return {
            "steps": [self._reel.step_at(events) for events in found.events],
            "chances": found.chances.round(4).tolist(),
            "causes": found.causes,
            "mistakes": [self._mistake(mistake) for mistake in found.mistakes],
        }

    def _mistake(self, mistake: Mistake) -> dict[str, Any]:
        reel, commentary = self._reel, self._reel.log.commentary
        step = reel.step_at(mistake.event)
        view = reel.frames[step].state.view(reel.seat)

        def move(advice: Advice) -> dict[str, Any]:
            action = reel.record.game.action_name(advice.action)
            offer = commentary.offer(view, action)
            tiles = [tile for tile in (offer.tile, offer.target) if tile] if offer else []
            return {"label": commentary.label(view, action), "chance": advice.chance, "tiles": tiles}

        headings = [remark.words for remark in reel.log.remarks[: reel.frames[step].remarks] if remark.heading]
        moves = {"played": move(mistake.played), "better": move(mistake.better)}
        return {"step": step, "when": "".join(headings[-1:]), "cost": mistake.cost, **moves}
