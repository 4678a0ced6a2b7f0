"""Two aids for loops over millions of words."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class Memo(dict[Key, Value]):
    """A function as a dict, so that mapping it over a column runs at C speed."""

    def __init__(self, function: Callable[[Key], Value]) -> None:
        self.function = function

    def __missing__(self, key: Key) -> Value:
        value = self[key] = self.function(key)
        return value


@contextmanager
def garbage_collection_paused() -> Iterator[None]:
    """Building millions of tuples sets off collections that find nothing and double the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
