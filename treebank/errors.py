"""The errors that users can cure, and the wording they share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple


class RehangError(Exception):
    """Bad input or settings. The message names the cause and the cure."""


@contextmanager
def errors_in(place: object) -> Iterator[None]:
    """Start the message of any error in the block with the place, such as a file or a table."""
    try:
        yield
    except RehangError as error:
        raise RehangError(f"{place}: {error}") from None


class UnsupportedTransformError(RehangError):
    """The scheme lacks something that a transform needs."""


class Problem(NamedTuple):
    """One fault in a file."""

    file: str
    line: int
    sentence: str
    cause: str
    text: str = ""
    """The sentence as it stands in a CoNLL file."""

    def __str__(self) -> str:
        sentence = f", sentence {self.sentence}" if self.sentence else ""
        line = f", line {self.line}" if self.line else ""
        return f"{self.file}{line}{sentence}: {self.cause}"


class InvalidSentenceError(Exception):
    """Raised inside a reader, which turns it into a `Problem` and goes on."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(line, cause)
        self.line = line
        self.cause = cause


def unknown_name(kind: str, name: str, valid: Iterable[str]) -> RehangError:
    """The error for a misspelt name: the nearest valid one, then all of them."""
    from difflib import get_close_matches

    names = list(valid)
    nearest = get_close_matches(name.lower(), names, n=1)
    hint = f" Did you mean '{nearest[0]}'?" if nearest else ""
    return RehangError(f"Unknown {kind} '{name}'.{hint} Choose from: {', '.join(names)}.")
