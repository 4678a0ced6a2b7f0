"""Words as an encoder's subwords, in windows that fit it. No torch."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

_FORMS_REMEMBERED = 1 << 17


class Window(NamedTuple):
    """The encoder reads `seen` of a sentence's subwords, and gives the vectors of `kept`."""

    seen: range
    kept: range


def windows(subwords: int, size: int) -> Iterator[Window]:
    """Long sentences are read in overlapping windows, so that every subword has its context."""
    done = 0
    while done < subwords:
        start = max(0, min(done - size // 4, subwords - size))
        stop = min(start + size, subwords)
        kept = range(done, stop if stop == subwords else stop - size // 4)
        yield Window(range(start, stop), kept)
        done = kept.stop


class Splitter:
    """Splits each form by itself, so that no subword spans two words."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        self.split = lru_cache(_FORMS_REMEMBERED)(self._split)
        bare = tokenizer.encode("a", add_special_tokens=False)
        framed = tokenizer.encode("a")
        start = framed.index(bare[0])
        self.opening: list[int] = framed[:start]
        self.closing: list[int] = framed[start + len(bare) :]

    def framed(self, subwords: Sequence[int]) -> list[int]:
        return [*self.opening, *subwords, *self.closing]

    def _split(self, form: str) -> list[int]:
        """Never nothing: a form that the tokenizer drops, such as a soft hyphen, is unknown."""
        tokenizer = self._tokenizer
        pieces: list[int] = tokenizer.encode(
            f" {form}", add_special_tokens=False, split_special_tokens=True, verbose=False
        )
        # In the text that encoders have learned from, no space stands before a comma.
        if not any(map(str.isalnum, form)):
            pieces = [piece for piece in pieces if tokenizer.decode([piece]).strip()]
        return pieces or [tokenizer.unk_token_id or 0]
