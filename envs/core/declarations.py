"""Mistakes in a `Rules` class that show without compiling anything."""

import dataclasses
import warnings
from typing import Any

from paleogym.core.contract import Kernels, Rules
from paleogym.jit.kernels import is_kernel
from paleogym.util import checks


def check_declarations(rules: type[Rules]) -> None:
    """Raise TypeError for a game that could not be loaded."""
    if not dataclasses.is_dataclass(rules.Options):
        raise TypeError(f"{rules.__name__}.Options must be decorated with @dataclass")
    if not isinstance(rules.kernels, Kernels):
        raise TypeError(f"{rules.__name__}.kernels must be a Kernels(...), not {checks.show(rules.kernels)}")
    for role, given in rules.kernels._asdict().items():
        if not is_kernel(given) and (role, given) != ("tally", None):
            raise TypeError(f"{role} must be a @paleogym.kernel, not {_described(given)}")
    _warn_of_order(rules)


def _described(given: Any) -> str:
    if code := getattr(given, "__code__", None):
        return f"the plain function {code.co_name} ({code.co_filename}, line {code.co_firstlineno})"
    return checks.show(given)


def _warn_of_order(rules: type[Rules]) -> None:
    """Swapped kernels may well compile. Their names are only evidence, so this refuses nothing."""
    names = {role: given.__name__ for role, given in rules.kernels._asdict().items() if given is not None}
    misplaced = [f"{name} is given as {role}" for role, name in names.items() if names.get(name, name) != name]
    if len(misplaced) > 1:
        order = ", ".join(role for role in Kernels._fields if role not in Kernels._field_defaults)
        warnings.warn(f"in {rules.__name__}.kernels, {' and '.join(misplaced[:2])}: the order is {order}", stacklevel=1)
