"""The table that a run trains at: the game's `training_options` stand wherever its loader did not choose."""

from pathlib import Path

from paleogym.agents.networks.checkpoints import FILE_NAME, read_checkpoint
from paleogym.core.game import Game


def training_table(game: Game, folder: Path, resume: bool) -> Game:
    """A run that is resumed keeps its own values of those options."""
    rules = type(game.internal.rules)
    unchosen = {key: value for key, value in rules.training_options.items() if key not in game.internal.chosen}
    if not unchosen:
        return game
    if resume:
        stored = read_checkpoint(folder / FILE_NAME, game).header["options"]
        unchosen = {key: stored.get(key, game.options[key]) for key in unchosen}
    return Game(rules, game.num_players, game.reward, game.options | unchosen)
