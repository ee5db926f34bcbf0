"""Numba's failures, cut down to the user's kernel, its line and the innermost cause."""

import inspect
import linecache
import re
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from typing import Any, NamedTuple

import numba
from numba.core import errors, ir

from paleogym.util import checks

_MOST_CALLERS = 3
_LONGEST_CAUSE = 300
_ADVICE = {
    r"NRT required|Only accept returning of array": (
        "This makes a list or an array, as even `a[i] = b[j]` between arrays does. "
        "Use copy_into(a[i], b[j]) or a loop, or declare the kernel with @kernel(allocates=True)."
    ),
    r"Untyped global name .*<class 'function'>": "A function that a kernel calls must be a @kernel too.",
    r"Untyped global name .*<class 'type'>": (
        "A kernel cannot use a class. Name what it needs outside, as in OBSERVATION = Observation.dtype."
    ),
    r"^copy_into cannot": "It takes two records of one type, or two contiguous arrays of one number type and shape.",
}


class Place(NamedTuple):
    kernel: str
    file: str
    line: int
    is_ours: bool  # in the engine, which is not where a user's mistake is

    def __str__(self) -> str:
        return f"{self.kernel} ({self.file}, line {self.line})"


class CompileError(ValueError):
    """A kernel that Numba cannot compile."""

    def __init__(self, cause: str, places: Sequence[Place]) -> None:
        """`places` run from the failing line out through its callers."""
        self.cause = cause
        self.places = tuple(places)
        first, *callers = [place for place in places if not place.is_ours] or places
        lines = [f"cannot compile the kernel {first}: {cause}"]
        if source := linecache.getline(first.file, first.line).strip():
            lines.append(f"    {source}")
        lines += [advice for pattern, advice in _ADVICE.items() if re.search(pattern, cause)]
        lines += [f"Called from {caller}" for caller in callers[:_MOST_CALLERS]]
        super().__init__("\n".join(lines))

    def __reduce__(self) -> tuple[Any, ...]:
        return CompileError, (self.cause, self.places)


# For each kernel being compiled, the failures of those it calls. Numba keeps only their text. Its lock guards this.
_failed_callees: list[list[CompileError]] = []


def _reported(error: CompileError) -> Exception:
    """While a caller is being typed, Numba needs its own class: it may yet try the callee with other types."""
    if not _failed_callees:
        return error
    _failed_callees[-1].append(error)
    refusal: Exception = errors.TypingError(str(error), highlighting=False)
    return refusal


@contextmanager
def explained(function: Callable[..., Any]) -> Iterator[None]:
    """Around the compiling of a function. NUMBA_FULL_TRACEBACKS=1 leaves the errors as they are."""
    callees: list[CompileError] = []
    _failed_callees.append(callees)
    try:
        try:
            yield
        finally:
            _failed_callees.pop()
    except errors.ForceLiteralArg:  # a request to compile again, not a failure
        raise
    except Exception as error:
        line = _line_of(error, function)
        is_numbas = isinstance(error, errors.NumbaError | errors.UnsupportedBytecodeError)
        if numba.config.FULL_TRACEBACKS or not (is_numbas or line) or isinstance(error, OSError | MemoryError):
            raise
        here = _place(function, line)
        inner = next((callee for callee in callees if str(callee).splitlines()[0] in str(error)), None)
        cause, places = (inner.cause, inner.places) if inner else (_cause_of(error), ())
        # Asked again, Numba raises the error that it kept, without trying the callees.
        cause, places = vars(error).setdefault("_explanations", {}).setdefault(function, (cause, places))
        raise _reported(CompileError(cause, (*places, here))) from None


def check_arguments(function: Callable[..., Any], role: str, count: int) -> None:
    """For a hook's kernel, which the engine calls: Numba would blame the engine's line."""
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        raise misfit(function, f"it is given as {role}, which takes {count} argument{'s' * (count != 1)}") from None


def misfit(function: Callable[..., Any], cause: str) -> Exception:
    return _reported(CompileError(cause, [_place(function, None)]))


def _place(function: Callable[..., Any], line: int | None) -> Place:
    code = function.__code__
    if line is None:  # the code's own first line is its decorator's
        lines = enumerate(linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :], code.co_firstlineno)
        line = next((number for number, text in lines if text.lstrip().startswith("def ")), code.co_firstlineno)
    is_ours = str(function.__module__).startswith(
        ("paleogym.core.", "paleogym.jit.", "paleogym.agents.", "paleogym.benchmarks.")
    )
    return Place(code.co_name, code.co_filename, line, is_ours)


def _line_of(error: Exception, function: Callable[..., Any]) -> int | None:
    """From the error, or else from the frames of Numba's that were working on a line."""
    found = [getattr(error, "loc", None)]
    for frame, _ in reversed(list(traceback.walk_tb(error.__traceback__))):
        if frame.f_globals.get("__name__") in ("numba.core.typeinfer", "numba.core.lowering"):
            found += [frame.f_locals.get("loc"), getattr(frame.f_locals.get("self"), "loc", None)]
    file = function.__code__.co_filename
    return next((loc.line for loc in found if isinstance(loc, ir.Loc) and loc.filename == file), None)


def _without_fields(text: str) -> str:
    """Numba spells a record's type out, field by field."""
    while start := re.search(r"Record\(", text):
        depths = accumulate((letter == "(") - (letter == ")") for letter in text[start.end() :])
        end = next((index for index, depth in enumerate(depths, start.end() + 1) if depth < 0), len(text))
        text = f"{text[: start.start()]}record{text[end:]}"
    return text


def _cause_of(error: Exception) -> str:
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    record = frame.f_locals.get("self")
    if isinstance(error, KeyError) and isinstance(record, numba.types.Record):
        return f"the record has no field {checks.show(error.args[0])}{checks.suggestion(error.args[0], record.fields)}"
    text = _without_fields(re.sub(r"\x1b\[[0-9;]*m", "", str(error)))  # Numba may colour it
    if call := re.search(r"Cannot bind .* to signature '(.*)' due to .TypeError: (.*)\"", text):
        return f"the call does not fit {call[1]}: {call[2]}"[:_LONGEST_CAUSE]
    if call := re.search(r"No implementation of function .*\s+>>> (\w+)(\(.*\))", text):
        return f"{call[1]} cannot take {call[2]}"[:_LONGEST_CAUSE]
    lines = [line.strip() for line in text.splitlines() if line.strip() and not line.startswith("Failed in ")]
    cause = lines[0][:_LONGEST_CAUSE] if lines else ""
    return cause if isinstance(error, errors.NumbaError) else f"{type(error).__name__}: {cause}"
