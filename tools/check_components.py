"""Play an agent against heuristics on random allowed components, and fail if it is ever clearly behind them.

python tools/check_components.py stone_age
python tools/check_components.py rise_of_tribes --agent champion:50 --files 5
"""

import random
from collections.abc import Callable
from typing import Any

import typer

import paleogym
from paleogym.core.game import Game
from paleogym.rise_of_tribes.rules import components as tribes
from paleogym.stone_age.rules import components as stone
from paleogym.stone_age.storage.component_file import PRINTED

# The files take these in turn: the share of the values that change, and whether each goes to an end of its range.
BOLDNESS = ((0.1, False), (0.5, False), (0.2, True), (1.0, False), (1.0, True))
CARD_GAINS = dict.fromkeys(stone.GOODS, 7) | {"points": 3, "tool": 1, "agriculture": 1, "item_dice": 1}


class Designer:
    """Changes values at random."""

    def __init__(self, number: int) -> None:
        self.random = random.Random(number)
        self.share, self.extreme = BOLDNESS[number % len(BOLDNESS)]

    def changes(self) -> bool:
        return self.random.random() < self.share

    def value(self, usual: int, low: int, high: int) -> int:
        if not self.changes():
            return usual
        return self.random.choice((low, high)) if self.extreme else self.random.randint(low, high)


def stone_age(designer: Designer) -> dict[str, Any]:
    def start() -> dict[str, int]:
        goods = {good: designer.value(PRINTED["start"]["0"][good], 0, 100) for good in stone.GOODS}
        return {"people": designer.value(stone.STARTING_PEOPLE, 1, stone.MAX_PEOPLE), **goods}

    def card() -> dict[str, Any]:
        gain = designer.random.choice(list(CARD_GAINS))
        return {"gain": gain, "amount": designer.value(1, 1, CARD_GAINS[gain])}

    # Where the seats start far apart, the seat decides the game, and any agent gets its fair share.
    starts = [start() for _ in range(4)] if designer.random.random() < 0.2 else [start()] * 4
    copies = {name: designer.value(usual, 0, 3) for name, usual in PRINTED["buildings"].items()}
    while sum(copies.values()) < stone.MAX_PLAYERS * stone.STACK_HEIGHT:
        copies[designer.random.choice(list(copies))] = 3
    divisors = {good: designer.value(usual, 2, stone.LARGEST_DIVISOR) for good, usual in PRINTED["divisors"].items()}
    components = {
        "start": dict(enumerate(starts)),
        "starvation": designer.value(stone.STARVATION_PENALTY, 0, 100),
        "divisors": divisors,
        "buildings": copies,
        "cards": {number: card() for number in PRINTED["cards"] if designer.changes()},
    }
    rounds = 100 if components["starvation"] <= 50 else 50  # the most that the score's range allows
    return {"components": components, "open_cards": not designer.changes(), "max_rounds": rounds}


def rise_of_tribes(designer: Designer) -> dict[str, Any]:
    usual = paleogym.load("rise_of_tribes").components

    def cost(amounts: dict[str, int]) -> dict[str, int]:
        return {resource: designer.value(amount, 0, tribes.MAX_COST) for resource, amount in amounts.items()}

    def goal(face: dict[str, Any]) -> dict[str, Any]:
        changed = {"points": designer.value(face["points"], 0, tribes.WINNING_SCORE)}
        if face["kind"] in tribes.EFFECTS:
            return changed | {"cost": cost(face["cost"]), "size": designer.value(face["size"], 1, tribes.MAX_EFFECT)}
        return changed | {"size": designer.value(face["size"], 1, max(face["size"], 5))}

    board = usual["actions"]
    actions: dict[str, Any] = {
        action: {strength: designer.value(power, 0, most) for strength, power in board[action].items()}
        for action, most in zip(tribes.ACTIONS, tribes.MAX_POWER, strict=True)
    }
    actions["resources_per_hex"] = designer.value(board["resources_per_hex"], 1, tribes.MAX_YIELD)
    actions["queue"] = [designer.random.choice(tribes.FACES) if designer.changes() else face for face in board["queue"]]
    deck = [name for name in usual["deck"] if not (designer.changes() and designer.random.random() < 0.3)]
    components = {
        "village_costs": [cost(card) for card in usual["village_costs"]],
        "deck": deck,
        "actions": actions,
        "goals": {name: goal(usual["goals"][name]) for name in deck},
    }
    return {"components": components, "events": not designer.changes()}


OPTIONS: dict[str, Callable[[Designer], dict[str, Any]]] = {"stone_age": stone_age, "rise_of_tribes": rise_of_tribes}


def random_game(name: str, number: int) -> Game:
    """The same game for the same number."""
    return paleogym.load(name, (4, 2, 3)[number % 3], **OPTIONS[name](Designer(number)))


def main(game: str, agent: str = "champion", files: int = 20, first: int = 0, games: int = 240) -> None:
    behind = []
    for number in range(first, first + files):
        changed = random_game(game, number)
        rivals = ["heuristic"] * (changed.num_players - 1)
        result = paleogym.benchmarks.arena(changed, [agent, *rivals], games, seed=1, workers=1)
        own, *others = result.agents
        usual = sum(other.win_rate for other in others) / len(others)
        print(
            f"{number:3}: {changed.num_players} players, {own.played_by or agent} wins {own.win_rate:.1%} "
            f"({own.low:.1%} to {own.high:.1%}) and a heuristic {usual:.1%}; {result.truncated} games truncated",
            flush=True,
        )
        if own.high < usual:
            behind.append(number)
    if behind:
        raise SystemExit(f"{agent} is clearly behind on files {behind}")


if __name__ == "__main__":
    typer.run(main)
