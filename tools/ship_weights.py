"""Copy a run's network into the package, without what only resuming needs.

python tools/ship_weights.py runs/talk agents/cro_magnon/weights/champion-v1.safetensors
"""

from pathlib import Path

import typer

import paleogym
from paleogym.agents.networks.checkpoints import read_checkpoint, write_checkpoint


def main(run: Path, file: Path) -> None:
    """The game's registration.py must then name the file."""
    header, tensors = read_checkpoint(run, None)[1:]
    write_checkpoint(
        file,
        paleogym.load(header["game"], header["num_players"], version=header["version"], **header["options"]),
        {key: tensor for key, tensor in tensors.items() if not key.startswith(("optimizer.", "resume."))},
        {key: value for key, value in header["training"].items() if key != "curve"},
        header["network"],
    )


if __name__ == "__main__":
    typer.run(main)
