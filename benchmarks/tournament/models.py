"""Language models in a run of tournaments: the cost beforehand, going on after an interruption, and the results."""

import hashlib
import json
import secrets
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self

import numpy as np

import paleogym.agents
from paleogym.agents import transcripts
from paleogym.agents.registry import agents_of, has_heuristic
from paleogym.agents.scripted import ScriptedAgent
from paleogym.benchmarks.tournament.entrants import runs_own_code
from paleogym.benchmarks.tournament.shards import Tournament
from paleogym.benchmarks.tournament.tally import Tally
from paleogym.benchmarks.tournament.text import printable
from paleogym.core.agent import BatchAgent
from paleogym.core.game import Game
from paleogym.util.files import atomic_write, data_folder
from paleogym.util.notices import say_once

_SEED_BITS = 53  # so that every reader of JSON keeps a seed whole
_SAMPLE_GAMES = 16


class Session:
    """One call of `arena` or `evaluate`. `settings` is all that decides its games, beside the game and the agents.

    While models behind endpoints play, a note in the user's data folder has the session's name and seed. If the same
    call finds that note, it goes on from the transcripts. A finished run leaves none, so its replies are never reused.

    Attributes:
        secret_seed: A seed that no agent has been told.
        second_chance: Whether an agent chooses anew in games that it may have met in the interrupted run.
    """

    def __init__(self, game: Game, agents: Sequence[BatchAgent], settings: Any) -> None:
        self._game = game
        bots = [agent.traits for agent in agents if isinstance(agent, ScriptedAgent)]
        self._endpoints = [bot.name for bot in bots if bot.endpoint]
        self._transcripts = sorted({bot.transcript for bot in bots if bot.transcript})
        self._name = transcripts.new_name()
        self.secret_seed = secrets.randbits(_SEED_BITS)
        self.second_chance = False
        self._plays_anew = sum(map(runs_own_code, agents)) > sum(bot.transcript is not None for bot in bots)
        self._tallies: dict[str, Tally] = {}
        self._replies: dict[str, dict[tuple[str, int], list[transcripts.Recorded]]] = {}  # by tournament
        self._note = None
        # Nothing tells whether a user's own function still answers as it did.
        if self._transcripts and all(bot.endpoint for bot in bots if bot.transcript):
            entrants = [agent.name for agent in agents], [(bot.transcript, bot.endpoint) for bot in bots]
            described = json.dumps([game.internal.header(), game.reward, entrants, settings], default=str)
            self._note = data_folder() / "unfinished" / f"{hashlib.sha256(described.encode()).hexdigest()[:32]}.json"

    def __enter__(self) -> Self:
        if self._note is None:
            return self
        with suppress(FileNotFoundError, NotADirectoryError):
            self._go_on(**json.loads(self._note.read_text()))
        try:
            self._note.parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(self._note) as file:
                file.write(json.dumps({"name": self._name, "seed": self.secret_seed}).encode())
        except OSError as error:
            say_once(f"this run cannot go on after an interruption, since {self._note.parent} is not writable: {error}")
        return self

    def _go_on(self, name: str, seed: int) -> None:
        calls = [call for path in self._transcripts for call in transcripts.recorded_in(path, name)]
        if not calls:
            return
        self._name = name
        self.secret_seed = seed
        self.second_chance = self._plays_anew
        for episode, seat, recorded in calls:
            self._replies.setdefault(episode.rpartition("-")[0], defaultdict(list))[episode, seat].append(recorded)
        say_once(f"going on from the {len(calls):,} replies of an interrupted run, which need no new calls")

    def announce_calls(self, seats: float, other_moves: int = 0) -> None:
        """Say how many calls each endpoint will get, if each agent holds so many seats in all its games together."""
        game = self._game
        if not self._endpoints or agents_of(game).prompting:  # which may take any number of moves from a reply
            return
        player = paleogym.agents.load("heuristic" if has_heuristic(game) else "random", game, 0)
        every_seat = np.full(_SAMPLE_GAMES, (1 << game.num_players) - 1)
        moves = player.take_turns(game.batch(_SAMPLE_GAMES, 0, autoreset=False), every_seat)
        self.announce(seats * moves / (_SAMPLE_GAMES * game.num_players) + other_moves)

    def announce(self, moves: float) -> None:
        """The same, if each agent makes so many moves."""
        for name in dict.fromkeys(self._endpoints):
            calls = moves * self._endpoints.count(name)
            rounded = float(f"{calls:.2g}")
            say_once(f"{printable(name)} will get about {rounded:,.0f} calls, and one more for each illegal reply")

    def enter(self, tournament: Tournament) -> tuple[Tournament, Tally]:
        """The tournament to play in its place, and the tally to play it into."""
        label = f"{self._name}-{len(self._tallies)}"
        tally = Tally(tournament)
        if self._transcripts:
            self._tallies[label] = tally
        return replace(tournament, label=label, replies=self._replies.get(label, {})), tally

    def _result_of(self, episode: str, seat: int) -> dict[str, Any] | None:
        label, _, number = episode.rpartition("-")
        tally = self._tallies.get(label)
        if tally is None or not tally.played[game := int(number)]:
            return None
        ending = "truncated" if tally.truncated[game] else "terminated"
        return transcripts.result(tally.shares(slice(game, game + 1)).item(seat), tally.scores[game].tolist(), ending)

    def __exit__(self, failure: type[BaseException] | None, *details: object) -> None:
        for path in self._transcripts:
            try:
                transcripts.add_results(path, self._name, self._result_of)
            except OSError as error:  # which must not cost the run its result
                say_once(f"the games' results could not be added to {path}: {error}")
        if self._note is not None and failure is None:
            with suppress(FileNotFoundError, NotADirectoryError):
                self._note.unlink()
