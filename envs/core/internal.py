"""The members of a game, state, batch or record that the rest of the package may use, and users may not."""

from typing import Any


class Internal:
    def __init__(self, owner: Any) -> None:
        self._owner = owner

    def __getattr__(self, name: str) -> Any:
        return getattr(self._owner, f"_{name}")


class HasInternal:
    @property
    def internal(self) -> Any:
        return Internal(self)
