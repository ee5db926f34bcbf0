"""Train Stable-Baselines3's MaskablePPO against a pool of its own past checkpoints. Copy it and change it.

python -m paleogym.training.sb3_self_play GAME runs/sb3
"""

import random
from pathlib import Path
from typing import Annotated

import typer
from sb3_contrib import MaskablePPO

import paleogym
from paleogym.training import sb3_vec_env
from paleogym.util.files import atomic_write

Count = Annotated[int, typer.Option(min=1)]


def main(
    name: str,
    folder: Path,
    players: int = 4,
    generations: Count = 10,
    steps: Count = 200_000,
    pool: Count = 5,
    seed: int = 0,
) -> None:
    """Each generation plays so many steps against opponents drawn from the last `pool` of them."""
    if any(folder.glob("generation_*.zip")):
        raise typer.BadParameter(f"{folder} already holds a run")
    try:
        game = paleogym.load(name, players, reward="score")
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None
    folder.mkdir(parents=True, exist_ok=True)
    model = MaskablePPO("MlpPolicy", sb3_vec_env(game), n_steps=128, batch_size=1024, n_epochs=2, seed=seed)
    past: list[Path] = []
    for generation in range(generations):
        opponents = random.choices(past[-pool:], k=players - 1) if past else "random"  # SB3 has seeded `random`
        env = sb3_vec_env(game, opponents=opponents, seed=random.getrandbits(64))
        model.set_env(env)
        model.learn(steps, reset_num_timesteps=False)
        past.append(folder / f"generation_{generation}.zip")
        with atomic_write(past[-1]) as file:
            model.save(file)  # type: ignore[arg-type]
        print(f"Saved {past[-1]}")


if __name__ == "__main__":
    typer.run(main)
