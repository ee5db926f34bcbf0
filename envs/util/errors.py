"""The exceptions that users may catch by name."""

from typing import Any


class IllegalAction(ValueError):
    """An action that the position does not allow. Nothing was changed."""


class RecordError(ValueError):
    """A game record that cannot be read or replayed. `records` holds the whole ones read before it."""

    def __init__(self, message: str, records: list[Any] | None = None) -> None:
        super().__init__(message)
        self.records = records or []


class BrokenRules(ValueError):
    """A game's kernels left a position in which nothing can happen."""


class MissingExtra(ImportError):
    """An optional dependency is not installed."""
