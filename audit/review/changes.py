"""The `also` cell, with the further arcs of a fix: `7: 3 punct -> 5 punct; 9: 0 root -> 4 conj`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from rehang.treebank.schemes.structure import Arc
from rehang.treebank.sentence import Sentence

_CHANGE = re.compile(r"(\d{1,9})\s*:\s*(\d{1,9})\s+(\S+?)\s*(?:->|→)\s*(\d{1,9})\s+(\S+)")
_SEPARATOR = re.compile(r"[;,]\s*(?=\d+\s*:|$)")


class RefusedRowError(Exception):
    """Says why a row cannot be applied."""


class Change(NamedTuple):
    old: Arc
    new: Arc


def format_also(sentence: Sentence, arcs: Iterable[Arc]) -> str:
    return "; ".join(
        f"{word}: {sentence.heads[word - 1]} {sentence.labels[word - 1]} -> {head} {label}"
        for word, head, label in arcs
    )


def parse_also(cell: str) -> list[Change]:
    changes = []
    for item in filter(None, map(str.strip, _SEPARATOR.split(cell))):
        if not (match := _CHANGE.fullmatch(item)):
            raise RefusedRowError(
                f"also has '{item[:60]}', which is not a word's number with its old and its new "
                "arc, as in '7: 3 punct -> 5 punct'"
            )
        word, old_head, old_label, head, label = match.groups()
        old, new = Arc(int(word), int(old_head), old_label), Arc(int(word), int(head), label)
        changes.append(Change(old, new))
    return changes
