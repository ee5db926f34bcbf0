"""A kernel that cannot be compiled is named with its line, and `copy_into` takes rows."""

import inspect
import pickle

import numba
import numpy as np
import pytest

from paleogym.authoring import Struct, allow, clear, copy_into, kernel, number, overlay
from paleogym.jit.compile_errors import CompileError
from paleogym.jit.kernels import Hook


class Shelves(Struct):
    home = number(9, 2, 3)
    bag = number(9, 3)
    wide = number(999, 3)


def plain_helper(shelves):
    pass


@kernel
def misspelt(shelves):
    shelves.hoem[0, 0] = 1  # here


@kernel
def undecorated(shelves):
    plain_helper(shelves)  # here


@kernel
def assigns_a_row(shelves):
    shelves.home[0] = shelves.home[1]  # here


@kernel
def mixes_types(shelves):
    copy_into(shelves.home[0], shelves.wide)  # here


@kernel
def uses_a_class(shelves):
    overlay(shelves.bag, Shelves.dtype)  # here


@kernel
def misuses_the_engine(shelves):
    allow(shelves.bag, 1.5)  # here


@kernel
def forgets_an_argument(shelves):
    allow(shelves.bag)  # here


@kernel
def forgets_to_return(shelves):  # here
    shelves.bag[0] + 1


@kernel
def takes_a_seat(shelves, seat):  # here
    return seat


def shelves():
    return np.zeros(1, Shelves.dtype)[0]


def through_a_hook(given):
    """Called as the engine calls a game's kernels."""
    hook = Hook("acting", 0, returns=True)
    hook.implement(shelves(), given)
    return kernel(lambda record: hook(record))


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        (misspelt, "no field 'hoem' (did you mean 'home'?)"),
        (undecorated, "must be a @kernel too"),
        (assigns_a_row, "Use copy_into"),
        (mixes_types, "copy_into cannot take (array(int8, 1d, C), nestedarray(int16, (3,)))"),
        (uses_a_class, "OBSERVATION = Observation.dtype"),
        (misuses_the_engine, "float64"),
        (forgets_an_argument, "missing a required argument: 'action'"),
        (forgets_to_return, "given as acting, which must return a number"),
        (takes_a_seat, "given as acting, which takes 1 arg"),
    ],
)
def test_the_error_names_the_kernel_its_line_and_the_cause(broken, cause):
    lines, first = inspect.getsourcelines(broken.py_func)
    line = next(number for number, text in enumerate(lines, first) if "# here" in text)
    caller = through_a_hook(broken)
    for _ in range(2):  # Numba remembers a failure, and the second takes another path
        with pytest.raises(CompileError) as caught:
            caller(shelves())
        error = pickle.loads(pickle.dumps(caught.value))  # as it comes back from a worker
        assert isinstance(error, ValueError)
        assert str(error).startswith(f"cannot compile the kernel {broken.__name__} ({__file__}, line {line}): ")
        assert cause in str(error)
        assert len(str(error).splitlines()) <= 4


def test_called_directly_it_is_named_too():
    with pytest.raises(CompileError, match="Use copy_into"):
        assigns_a_row(shelves())


def test_numbas_own_report_can_be_had(monkeypatch):
    monkeypatch.setattr(numba.config, "FULL_TRACEBACKS", 1)
    with pytest.raises(KeyError) as caught:
        misspelt(shelves())
    assert type(caught.value) is KeyError


@kernel
def shift(shelves, length):
    copy_into(shelves.home[0], shelves.home[1])
    copy_into(shelves.home[1], shelves.bag[:length])
    copy_into(shelves.bag, shelves.home[0])
    clear(shelves.home[0])


def test_rows_are_copied_and_cleared_but_never_overrun():
    record = shelves()
    record["home"], record["bag"] = [[1, 2, 3], [4, 5, 6]], [7, 8, 9]
    shift(record, 3)
    assert (record["home"].tolist(), record["bag"].tolist()) == ([[0, 0, 0], [7, 8, 9]], [4, 5, 6])
    with pytest.raises(ValueError, match="same shape"):
        shift(record, 2)
