"""Cutting the text of a CoNLL file into sentences, and what stands between them."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from rehang.treebank.errors import RehangError
from rehang.treebank.formats.validity import MAX_LINE, MAX_WORDS

MAX_BLOCK = 8 * MAX_LINE
BOM = "\ufeff"
MARKUP = r"[ ]*+<[^\t\n]*>[ \t\r]*+"
"""A line such as <s id="1">, </text> or <g/>."""

_BLANK = r"[ \t\r]*+"
_BREAK = rf"(?=[ ]*+</?(?i:s|sent|sentence|p|text|doc)[ >]){MARKUP}"
_GAP = re.compile(rf"(\n(?:{_BLANK}\n)++)")
_GAP_WITH_MARKUP = re.compile(
    rf"(\n(?:{MARKUP}\n){{0,9}}?(?:{_BREAK}|{_BLANK})(?:\n|\Z)(?:(?:{MARKUP}|{_BLANK})(?:\n|\Z))*+)"
)
_LEADING_MARKUP = re.compile(rf"(?:{MARKUP}(?:\n|\Z)\s*+)*+")
_OPENING_TAG = re.compile(r"^[ ]*<[^/]|\Z", re.MULTILINE)
_STARTS_WITH_MARKUP = re.compile(rf"{BOM}?(?:\s*+#.*+)*+\s*+{MARKUP}(?:\n|\Z)")


def is_wrapped(start: str) -> bool:
    """Whether a text that starts so has its sentences between lines such as <s> and </s>."""
    return bool(_STARTS_WITH_MARKUP.match(start))


def is_comment(line: str, tabs_in_a_row: int) -> bool:
    """Where rows do not start with the ID, they can start with #. Their tabs tell them apart."""
    return line.startswith("#") and not (tabs_in_a_row and line.count("\t") == tabs_in_a_row)


def sentence_texts(
    chunks: Iterable[str], file: str, wrapped: bool, tabs_in_a_row: int
) -> Iterator[tuple[int, str, str, str]]:
    """Each sentence's first line number, and the text before, of and after it.

    Comments that stand alone between blank lines count as part of the gap.
    """
    held: tuple[int, str, str] | None = None
    gaps: list[str] = []
    between = 0
    for line, block, gap in _blocks(chunks, file, _GAP_WITH_MARKUP if wrapped else _GAP):
        body = block.lstrip(BOM + " \t\r\n")
        if wrapped:
            body = _LEADING_MARKUP.sub("", body, count=1)
        if _has_no_words(body, tabs_in_a_row):
            gaps += block, gap
            between += len(block) + len(gap)
            _check_gap(between, file, line)
            continue
        before = block[: len(block) - len(body)]
        line += before.count("\n")
        after = "".join(gaps)
        if not held:
            before = after + before
        else:
            if wrapped and (opening := _OPENING_TAG.search(after)):
                after, before = after[: opening.start()], after[opening.start() :] + before
            yield *held, after
        held = line, before, body
        gaps, between = [gap], 0
    if held:
        yield *held, "".join(gaps)


def _has_no_words(block: str, tabs_in_a_row: int) -> bool:
    if not block.startswith("#", block.rfind("\n") + 1):
        return not block
    return all(is_comment(row, tabs_in_a_row) and "\r1\t" not in row for row in block.split("\n"))


def _blocks(
    chunks: Iterable[str], file: str, gaps: re.Pattern[str]
) -> Iterator[tuple[int, str, str]]:
    """Runs of lines, each with the number of its first line and the blank lines after it."""
    pending, line = "", 1
    for chunk in chain(chunks, [None]):
        parts = gaps.split(pending + (chunk or ""))
        unfinished = parts[-1]
        if chunk is None:
            last = parts.pop()
            end = last.find("\n", len(last.rstrip(" \t\r\n")))
            body = last if end < 0 else last[:end]
            parts, pending = [*parts, body, last[len(body) :]], ""
        else:  # The last whole block waits too: its gap may go on in the next chunk.
            parts, pending = parts[:-3], "".join(parts[-3:])
        for block, gap in zip(parts[::2], parts[1::2], strict=True):
            if len(block) > MAX_LINE:
                _check_limits(block, file, line)
            yield line, block, gap
            line += block.count("\n") + gap.count("\n")
        if len(pending) > MAX_LINE:
            waiting = pending.removesuffix(unfinished)
            _check_gap(len(waiting) - len(waiting.rstrip()), file, line)
            _check_limits(unfinished, file, line + waiting.count("\n"))


def _check_gap(characters: int, file: str, line: int) -> None:
    if characters > MAX_LINE:
        raise RehangError(
            f"{file}, line {line}: blank lines and loose comments go on past the limit of "
            f"{MAX_LINE:,} characters. Delete them."
        )


def _check_limits(text: str, file: str, line: int) -> None:
    if len(text) > MAX_LINE:
        for offset, row in enumerate(text.split("\n", MAX_WORDS)[:MAX_WORDS]):
            if len(row) > MAX_LINE:
                raise RehangError(
                    f"{file}, line {line + offset}: the line is longer than the limit of "
                    f"{MAX_LINE:,} characters. Is this a treebank?"
                )
    if len(text) > MAX_BLOCK:
        raise RehangError(
            f"{file}, line {line}: a sentence is longer than the limit of {MAX_WORDS:,} words or "
            f"{MAX_BLOCK:,} characters. Put a blank line between sentences."
        )
