"""Lets a command show a parser's long loops. In a study, nobody asks, and nothing is shown."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Item = TypeVar("Item")
Track = Callable[[Iterable[Any], int, str], Iterable[Any]]
"""Passes on items, given their number and what to call them."""

_track: ContextVar[Track | None] = ContextVar("track", default=None)


@contextmanager
def showing_progress(track: Track | None) -> Iterator[None]:
    token = _track.set(track)
    try:
        yield
    finally:
        _track.reset(token)


def shows_progress() -> bool:
    return _track.get() is not None


def for_each(items: Sequence[Item], work: Callable[[Item], object], description: str) -> None:
    """Of loops within loops, only the outermost is shown."""
    track = _track.get()
    with showing_progress(None):
        for item in track(items, len(items), description) if track and len(items) > 1 else items:
            work(item)


def in_batches(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
