import itertools
import os

import pytest

from paleogym.benchmarks.workers.executor import ThreadExecutor
from paleogym.benchmarks.workers.processes import ProcessExecutor, WorkerDied


@pytest.mark.parametrize("kind", [ThreadExecutor, ProcessExecutor])
def test_a_chain_stays_on_one_worker_and_fails_from_its_first_error(kind):
    def counting():
        calls, name = itertools.count(), os.urandom(8)
        return lambda job: (6 // job, name, next(calls))

    with kind(counting, 2) as executor:
        (_, name, first), (_, same, second) = (future.result() for future in executor.submit_chain([1, 2]))
        assert (same, second) == (name, first + 1)
        assert sorted(result[0] for result in executor.results([[1], [2, 3], [6], [1]])) == [1, 2, 3, 6, 6]
        errors = [type(future.exception()) for future in executor.submit_chain([1, 0, 1])]
        assert errors == [type(None), ZeroDivisionError, ZeroDivisionError]
        if kind is ProcessExecutor:

            class Fatal:
                def __rfloordiv__(self, other):
                    os._exit(3)

            with pytest.raises(WorkerDied, match="exit code 3"):
                executor.submit(Fatal()).result()


def test_chains_are_drawn_only_as_workers_come_free():
    drawn = itertools.count()
    with ThreadExecutor(lambda: abs, 2) as executor:
        list(itertools.islice(executor.results([number] for number in drawn), 5))
    assert next(drawn) == 6
