"""Work that takes long, done on a thread while the page shows how far it has come."""

import math
import threading
import time
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from paleogym.app.browser.bots import AgentFailed, print_cause
from paleogym.jit.progress import kernels_begun

Result = TypeVar("Result")
Progress = Callable[[float], None]  # takes the fraction that is done


class _Cancelled(BaseException):
    """Not an `Exception`, so that no agent is blamed for it."""


class Job(Generic[Result]):
    """Starts at once.

    Args:
        work: Is given a function to which it reports its progress.
        lapse: The work is called off once nobody has waited for it for so many seconds.
    """

    def __init__(self, work: Callable[[Progress], Result], lapse: float = math.inf) -> None:
        self._lapse = lapse
        self._wanted_until = time.monotonic() + lapse
        self._fraction = 0.0
        self._cancelled = False
        self.called_off = False  # whether it has stopped for that reason
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._kernels_before = kernels_begun()
        self._thread.start()

    def _run(self, work: Callable[[Progress], Result]) -> None:
        try:
            self._result = work(self._report)
        except _Cancelled:
            self.called_off = True
            self._error = ValueError("the work was called off")
        except (ValueError, OSError, AgentFailed) as error:
            self._error = error
        except Exception as error:  # or the page would wait for ever
            self._error = ValueError(f"It failed with {type(error).__name__}; the terminal has the details.")
            print_cause(error)

    def _report(self, fraction: float) -> None:
        if self._cancelled or time.monotonic() > self._wanted_until:
            raise _Cancelled
        self._fraction = fraction

    def cancel(self) -> None:
        """Stop the work when it next reports."""
        self._cancelled = True

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the work has ended by then."""
        self._wanted_until = math.inf if seconds is None else time.monotonic() + seconds + self._lapse
        self._thread.join(seconds)
        return not self._thread.is_alive()

    def progress(self) -> dict[str, Any]:
        return {"done": self._fraction, "compiled": kernels_begun() - self._kernels_before}

    def failed(self) -> bool:
        return self._error is not None

    def result(self) -> Result:
        """Wait for what the work returns, or raise what it raised."""
        self.wait()
        if self._error is not None:
            raise self._error
        return self._result
