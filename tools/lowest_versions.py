"""Print the oldest release of each dependency that pyproject.toml allows, as requirements for `make test-lowest`."""

import tomllib
from pathlib import Path

from packaging.requirements import Requirement

EXTRAS = ("train", "web", "onnx", "llm", "jax", "openspiel")


def lowest(declared: str) -> str:
    requirement = Requirement(declared)
    bounds = [limit.version for limit in requirement.specifier if limit.operator == ">="]
    if not bounds:
        raise ValueError(f"{declared} has no lower bound")
    return f"{requirement.name}=={bounds[0]}"


if __name__ == "__main__":
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
    for group in (project["dependencies"], *(project["optional-dependencies"][extra] for extra in EXTRAS)):
        print(*map(lowest, group), sep="\n")
