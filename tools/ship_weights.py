"""Copy a run's network into the package as a champion, without what only resuming needs.

python tools/ship_weights.py runs/stone_age stone_age --players 4
"""

from pathlib import Path

import typer

import paleogym
from paleogym.agents.networks.checkpoints import read_checkpoint, write_checkpoint


def main(run: Path, name: str, players: int | None = None) -> None:
    """Without --players, the champion serves every table. The game's registration.py must then name the file."""
    header, tensors = read_checkpoint(run, paleogym.load(name))[1:]
    write_checkpoint(
        Path(paleogym.agents.__file__).parent
        / name
        / "weights"
        / ("champion.safetensors" if players is None else f"champion_{players}.safetensors"),
        paleogym.load(name, header["num_players"], **header["options"]),
        {key: tensor for key, tensor in tensors.items() if not key.startswith(("optimizer.", "resume."))},
        {key: value for key, value in header["training"].items() if key != "curve"},
        header["network"],
    )


if __name__ == "__main__":
    typer.run(main)
