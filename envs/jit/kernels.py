"""`@kernel`, Numba compilation with a disk cache that cannot go stale, and hooks for generic kernels."""

import hashlib
import inspect
import linecache
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from enum import Enum
from functools import cached_property, partial
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, TypeVar, cast, overload

import llvmlite
import numba
import numpy as np
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.event import install_recorder
from numba.core.registry import CPUDispatcher
from numba.core.sigutils import normalize_signature
from numba.core.typing.templates import AbstractTemplate
from numba.extending import lower_builtin

from paleogym.jit import routines
from paleogym.jit.cache import KernelCache, RoutineCache
from paleogym.jit.compile_errors import check_arguments, explained, misfit

Function = TypeVar("Function", bound=Callable[..., Any])

_PIPELINE = hashlib.sha256(Path(routines.__file__).read_bytes()).hexdigest()
_NEEDS_JIT = (
    "NUMBA_DISABLE_JIT is set, but paleogym's kernels cannot run as plain Python: they use machine instructions, and "
    "their one-byte fields would overflow in NumPy's arithmetic and give wrong games. Unset it. To debug a kernel, "
    "call print() in it and set NUMBA_BOUNDSCHECK=1."
)


class Kernel(CPUDispatcher):
    """A jitted function, cached under a fingerprint of all the code and constants that it reaches."""

    _cache_type = KernelCache

    @cached_property
    def _routine(self) -> "Kernel":
        options = self.targetoptions | {"no_cpython_wrapper": True}
        return Routine(self.py_func, targetoptions=options, pipeline_class=routines.RoutineCompiler)

    @property
    def _numba_type_(self) -> Any:
        return types.Dispatcher(self if self.is_compiling else self._routine)  # the first, where it calls itself

    def get_call_template(self, args: Any, kws: Any) -> Any:
        # Numba would compile a helper again for each literal and each width of integer passed to it.
        return super().get_call_template(
            [_widened(arg) for arg in args], {name: _widened(arg) for name, arg in dict(kws).items()}
        )

    def compile(self, signature: Any) -> Any:
        if numba.config.DISABLE_JIT:
            raise ValueError(_NEEDS_JIT)
        with global_compiler_lock:
            arguments = tuple(normalize_signature(signature)[0])
            if arguments in self.overloads:
                return self.overloads[arguments].entry_point
            digest = _fingerprint(self, " ".join([*(argument.name for argument in arguments), *_homes(arguments)]))
            with ExitStack() as locks:
                self._cache = self._cache_type(digest, locks)
                name = self.py_func.__qualname__
                # Symbols hold type numbers that differ between processes, so code that two processes
                # cached for two games could share a name. The fingerprint keeps them apart.
                self.py_func.__qualname__ = f"k{digest}.{name}"
                try:
                    with explained(self.py_func):
                        return super().compile(signature)
                finally:
                    self.py_func.__qualname__ = name


class Routine(Kernel):
    """A kernel as other kernels call it."""

    _cache_type = RoutineCache

    @property
    def _routine(self) -> Kernel:
        return self

    def add_overload(self, compiled: Any) -> None:
        self.overloads[tuple(compiled.signature.args)] = compiled


def _homes(arguments: Any) -> Iterator[str]:
    """The modules of the named tuples among some types. A cached kernel imports its types from there."""
    for argument in arguments:
        if isinstance(argument, types.BaseNamedTuple):
            yield argument.instance_class.__module__
        if isinstance(argument, types.BaseTuple):
            yield from _homes(argument.types)


def _widened(argument: Any) -> Any:
    if isinstance(argument, types.Integer | types.Boolean):
        argument = types.unliteral(argument)
    return types.int64 if isinstance(argument, types.Integer) and argument.bitwidth < 64 else argument


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(*, inline: bool = False, allocates: bool = False) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, *, inline: bool = False, allocates: bool = False) -> Any:
    """Compile a function with Numba when it is first called, without the GIL, and cache it on disk.

    Every function that a kernel calls must be a kernel too. Integer arguments are widened to 64 bits between
    kernels, and dividing by zero does not raise.

    Args:
        function: The function, when `@kernel` is used without brackets.
        inline: Copy the body into its callers, which makes a small helper free.
        allocates: Allow the kernel to create or return arrays and lists. Other kernels count no references, which
            makes passing arrays free.
    """

    def decorate(function: Function) -> Function:
        options = {
            "nopython": True,
            "nogil": True,
            "error_model": "numpy",
            "no_cfunc_wrapper": True,
            "forceinline": inline,
            "_nrt": allocates,
        }
        return cast(Function, Kernel(function, targetoptions=options, pipeline_class=routines.EntryCompiler))

    return decorate if function is None else decorate(function)


def is_kernel(function: Any) -> bool:
    return isinstance(function, CPUDispatcher)


def bind(function: Any, first: tuple[Any, ...], *examples: Any) -> partial[Any]:
    """A kernel's machine code, given its first arguments. The rest must have exactly the types of the examples.

    This skips Numba's check of every argument's type, which costs as much as stepping fifty games.
    """
    return partial(function.compile(tuple(map(numba.typeof, (*first, *examples)))), *first)


@contextmanager
def compilations() -> Iterator[list[str]]:
    """When the block ends, the list names the kernels that were compiled in it and not loaded from the cache."""
    names: list[str] = []
    with install_recorder("numba:compile") as recorder:
        yield names
    names += [str(event.data["dispatcher"]) for _, event in recorder.buffer]


class Hook:
    """A name that generic kernels call. The type of one argument picks the kernel that answers."""

    def __init__(self, name: str, selector: int, returns: bool = False) -> None:
        self.name = name
        self.implementations: dict[Any, Any] = {}
        hook = self

        def target(arguments: Any) -> Any:
            return hook.implementations[arguments[selector]]._numba_type_

        class Template(AbstractTemplate):
            key = hook

            def generic(self, arguments: Any, keywords: Any) -> Any:
                function = target(arguments).dispatcher.py_func
                check_arguments(function, name, len(arguments))
                signature = target(arguments).get_call_type(self.context, arguments, keywords)
                if returns and signature.return_type == types.none:
                    raise misfit(function, f"it is given as {name}, which must return a number")
                return signature

        @lower_builtin(hook, types.VarArg(types.Any))
        def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return context.get_function(target(signature.args), signature)(builder, arguments)

        self._numba_type_ = types.Function(Template)

    def implement(self, example: Any, implementation: Callable[..., Any]) -> None:
        """Answer with `implementation` wherever the selecting argument has the type of `example`."""
        if not is_kernel(implementation):
            raise TypeError(f"{self.name} must be a @paleogym.kernel, not {implementation!r}")
        if self.implementations.setdefault(numba.typeof(example), implementation) is not implementation:
            raise ValueError(f"another {self.name} kernel is already in use; restart Python to replace it")

    def __call__(self, *arguments: Any) -> Any:
        raise TypeError(f"{self.name} can be called only from a kernel")

    def __repr__(self) -> str:
        return f"<hook {self.name}>"


def _fingerprint(root: Kernel, signature: str) -> str:
    """A hash of everything that Numba freezes into a kernel when it is compiled for these types."""
    compiler = sys.version, numba.__version__, llvmlite.__version__, np.__version__, _PIPELINE
    settings = numba.config.BOUNDSCHECK, numba.config.OPT, root.targetctx.codegen().magic_tuple()
    digest = hashlib.sha256(f"{type(root).__name__} {root.__name__} {signature} {compiler} {settings}".encode())
    seen: set[int] = set()

    def visit(value: Any, names: tuple[str, ...] = ()) -> None:
        if isinstance(value, tuple):
            digest.update(f"({len(value)} {getattr(value, '_fields', '')}".encode())
            for item in value:
                visit(item)
        elif isinstance(value, np.ndarray):
            digest.update(f"{value.dtype} {value.shape}".encode() + value.tobytes())
        elif isinstance(value, frozenset):
            visit(tuple(sorted(value, key=repr)))
        elif value is None or isinstance(value, int | float | complex | str | bytes | np.generic | np.dtype | Enum):
            digest.update(f"{value!r},".encode())
        elif isinstance(value, type):  # of classes, kernels can use enumerations and named tuples
            visit((value.__name__, tuple(value) if issubclass(value, Enum) else getattr(value, "_fields", ())))
        elif isinstance(value, CodeType):
            visit((value.co_code, value.co_exceptiontable, value.co_names, value.co_varnames, value.co_consts))
        elif isinstance(value, ModuleType):
            if value.__name__.partition(".")[0] not in ("numpy", "numba", "math"):
                for name in names:
                    if (member := vars(value).get(name)) is not None:
                        visit(member, tuple(other for other in names if other != name))
        elif id(value) not in seen:
            seen.add(id(value))
            visit_callable(value)

    def visit_callable(value: Any) -> None:
        if isinstance(value, Hook):
            chosen = {kind.name: found for kind, found in value.implementations.items()}
            visit(tuple(chosen[kind] for kind in sorted(chosen) if kind in signature))
            return
        function = getattr(value, "__wrapped__", value)
        if not inspect.isfunction(function):
            return
        visit((function.__module__, function.__code__, function.__defaults__, str(getattr(value, "targetoptions", ""))))
        if function is value and not str(function.__module__).startswith("paleogym."):
            # Numba may compile an `@overload` in its place, which is likely to be in the same file.
            visit("".join(linecache.getlines(function.__code__.co_filename)))
        names = tuple(dict.fromkeys(_names(function.__code__)))
        reached = [function.__globals__[name] for name in names if name in function.__globals__]
        for member in reached + [cell.cell_contents for cell in function.__closure__ or ()]:
            visit(member, names)

    visit(root)
    return digest.hexdigest()[:24]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
