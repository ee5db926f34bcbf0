"""Messages for the user that are not errors. They go to the logger `paleogym`, so to standard error."""

import logging
from functools import cache


@cache
def say_once(message: str) -> None:
    logging.getLogger("paleogym").warning("paleogym: %s", message)
