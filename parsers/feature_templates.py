"""The language in which every model lists its features.

A template is some atoms, such as `head.tag side`, whose values are hashed together. Commas and new
lines part templates, and `#` starts a comment. What an atom stands for is up to each model, and so
is the hash function, on which its stored weights depend.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint32]


class Template(NamedTuple):
    atoms: list[str]
    number: int
    """Its place in the list."""
    seed: int
    """A hash of its text."""


def parse_templates(text: str, wildcard: str = "*", bag: Sequence[str] = ("*",)) -> list[Template]:
    """A template with the `wildcard` gives one for each member of the `bag`.

    Those share a number and a seed, and so their weights: which values occur counts, not where.
    """
    written = [" ".join(part.split()) for part in re.split(r"#.*|[,\n]", text) if part.strip()]
    return [
        Template(variant.split(), number, crc32(template.encode()))
        for number, template in enumerate(written)
        for variant in dict.fromkeys(template.replace(wildcard, member) for member in bag)
    ]


def hash_templates(
    templates: Sequence[Template],
    values: Callable[[str], NDArray[Any]],
    mix: Callable[[Hashes, NDArray[Any]], None],
    hashes: Hashes,
) -> None:
    """Fill a row of `hashes` for each template: its seed, with its atoms' values mixed in."""
    for row, template in zip(hashes, templates, strict=True):
        row[:] = template.seed
        for atom in template.atoms:
            mix(row, values(atom))


def hash_texts(texts: Iterable[str]) -> Hashes:
    """The same in every process, and made without a Python call for each."""
    encoded = map(str.encode, texts, repeat("utf-8"), repeat("replace"))
    return np.fromiter(map(crc32, encoded), np.uint32)
