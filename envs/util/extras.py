"""Optional dependencies."""

from importlib.util import find_spec

from paleogym.util.errors import MissingExtra


def require(extra: str, *modules: str) -> None:
    """Name the extra to install, unless all the modules are there."""
    for module in modules:
        if find_spec(module) is None:
            raise MissingExtra(
                f"{module} is not installed. It comes with paleogym's '{extra}' extra: "
                f"run pip install -c constraints.txt '.[{extra}]' in the paleogym folder"
            )
