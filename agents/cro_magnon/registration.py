"""Registers the game's agents, benchmark and method of training."""

from functools import partial
from pathlib import Path

from paleogym.agents.cro_magnon.network import trained_talker
from paleogym.agents.cro_magnon.scripted import load_scripted
from paleogym.agents.cro_magnon.v1 import network, scripted
from paleogym.agents.cro_magnon.v1.prompting import Prompting
from paleogym.agents.registry import register
from paleogym.cro_magnon import CroMagnon
from paleogym.cro_magnon.v1.game import CroMagnonV1

CHAMPION_V0 = Path(__file__).parent / "weights" / "champion-v0.safetensors"
CHAMPION_V1 = CHAMPION_V0.with_name("champion-v1.safetensors")
BENCHMARK = "paleogym.benchmarks.evaluation.cro_magnon:evaluate"
METHODS = "paleogym.training.cro_magnon.methods:methods"

register(
    CroMagnon,
    champion=CHAMPION_V0,
    others={"champion-v0": CHAMPION_V0, "heuristic": lambda name, game, seed, style: load_scripted(game, seed, style)},
    networks={"talk": trained_talker},
    benchmark=BENCHMARK,
    methods=METHODS,
)

register(
    CroMagnonV1,
    champion=CHAMPION_V1,
    others={"heuristic": scripted.load_scripted}
    | dict.fromkeys(("champion-v1", "champion-v2", *network.LEVELS), partial(network.load_shipped, CHAMPION_V1)),
    networks={"talk": network.trained_talker},
    prompting=Prompting,
    benchmark=BENCHMARK,
    methods=METHODS,
)
