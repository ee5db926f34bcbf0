"""Timing several workloads in one run, in turns, so that a busy moment falls on all of them alike."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field

ROUNDS = 9


@dataclass
class Workload:
    name: str
    run: Callable[[], tuple[int, int]]  # a few milliseconds of work; returns the steps and the games finished
    observation_size: int | None  # None if it makes no observations
    num_actions: int
    warm_up: int = 1  # calls before timing: to compile, and for a batch's games to drift out of step
    plays: bool = True  # whether it ever finishes a game
    steps: list[int] = field(default_factory=list)  # for each round
    games: list[int] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)

    def time_round(self, seconds: float) -> None:
        steps = games = 0
        start = time.perf_counter()
        while not steps or time.perf_counter() - start < seconds:
            more_steps, more_games = self.run()
            steps += more_steps
            games += more_games
        self.seconds.append(time.perf_counter() - start)
        self.steps.append(steps)
        self.games.append(games)

    @property
    def rates(self) -> list[float]:
        return [steps / seconds for steps, seconds in zip(self.steps, self.seconds, strict=True)]

    @property
    def steps_per_second(self) -> float:
        return statistics.median(self.rates)

    @property
    def steps_per_game(self) -> float:
        return sum(self.steps) / sum(self.games)

    @property
    def games_per_second(self) -> float:
        return self.steps_per_second / self.steps_per_game

    def times_the_steps_of(self, other: "Workload") -> float:
        return statistics.median(ours / theirs for ours, theirs in zip(self.rates, other.rates, strict=True))

    def times_the_games_of(self, other: "Workload") -> float:
        return self.times_the_steps_of(other) * other.steps_per_game / self.steps_per_game


def time_in_turns(workloads: list[Workload], seconds: float, progress: Callable[[float], None]) -> None:
    """Give each workload about `seconds` in all, and more to one that has finished no game by then."""
    for workload in workloads:
        for _ in range(workload.warm_up):
            workload.run()
    rounds = 0
    while rounds < ROUNDS or not all(sum(workload.games) for workload in workloads if workload.plays):
        for workload in workloads:
            workload.time_round(seconds / ROUNDS)
        rounds += 1
        progress(min(1, rounds / ROUNDS))
