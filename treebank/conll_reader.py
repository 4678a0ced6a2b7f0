"""Reading CoNLL-U, CoNLL-U Plus and CoNLL-X, keeping all that the writer needs."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from operator import itemgetter
from sys import intern
from unicodedata import is_normalized, normalize

from rehang.treebank.conditions import Memo
from rehang.treebank.errors import InvalidSentenceError, Problem, RehangError
from rehang.treebank.sentence import (
    CONLLU_COLUMNS,
    NO_HEAD,
    PLAIN,
    Column,
    Layout,
    Sentence,
    sent_id,
)
from rehang.treebank.validity import MAX_LINE, MAX_WORDS, Trees, tree_fault

MAX_BLOCK = 8 * MAX_LINE
BOM = "\ufeff"

_GAP = re.compile(r"(\n(?:[ \t\r]*+\n)++)")
_COMMENTS = re.compile(r"(?:#.*+\n)*+")
_OTHER_ID = re.compile(r"\n\d++[-.]\d++\t")
_PLUS_HEADER = re.compile(r"#\s*global\.columns\s*=(.*)")
# Each ID keeps the line end before it, so one comparison checks IDs and column counts together.
_IDS = [f"\n{number}" for number in range(1, MAX_WORDS + 1)]
_HEADS = {str(number): number for number in range(MAX_WORDS + 1)} | {"_": NO_HEAD}
_BY_COLUMN = itemgetter(*(slice(column, None, 8) for column in range(8)))


def read_conll(chunks: Iterable[str], file: str, trees: Trees) -> Iterator[Sentence | Problem]:
    """Each sentence of a text in turn, or what is wrong with it."""
    columns: Column = ()
    strings = Memo[str, str](intern)
    for number, (line, before, body, after) in enumerate(_sentence_texts(chunks, file), 1):
        columns = columns or _columns(before, body, file)
        try:
            yield _sentence(body, before, after, columns, line, trees, strings)
        except InvalidSentenceError as fault:
            name = sent_id(body.splitlines()) or str(number)
            yield Problem(file, line + fault.line, name, fault.cause, before + body + after)


def _sentence_texts(chunks: Iterable[str], file: str) -> Iterator[tuple[int, str, str, str]]:
    """Each sentence's first line number, and the text before, of and after it.

    Comments that stand alone between blank lines count as part of the gap.
    """
    held: tuple[int, str, str] | None = None
    gaps: list[str] = []
    between = 0
    for line, block, gap in _blocks(chunks, file):
        body = block.lstrip(BOM + " \t\r\n")
        if _has_no_words(body):
            gaps += block, gap
            between += len(block) + len(gap)
            _check_gap(between, file, line)
            continue
        before = block[: len(block) - len(body)]
        line += before.count("\n")
        if held:
            yield *held, "".join(gaps)
        held = line, before if held else "".join(gaps) + before, body
        gaps, between = [gap], 0
    if held:
        yield *held, "".join(gaps)


def _has_no_words(block: str) -> bool:
    if not block.startswith("#", block.rfind("\n") + 1):
        return not block
    return all(row.startswith("#") and "\r1\t" not in row for row in block.split("\n"))


def _blocks(chunks: Iterable[str], file: str) -> Iterator[tuple[int, str, str]]:
    """Runs of lines, each with the number of its first line and the blank lines after it."""
    pending, line = "", 1
    for chunk in chain(chunks, [None]):
        parts = _GAP.split(pending + (chunk or ""))
        unfinished = parts[-1]
        if chunk is None:
            last = parts.pop()
            body = last.rstrip(" \t\r\n") if "\n" in last[len(last.rstrip(" \t\r\n")) :] else last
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


def _columns(before: str, first: str, file: str) -> Column:
    """Those that CoNLL-U Plus declares, or else ten; CoNLL-X may have eight, or six unparsed."""
    if header := _PLUS_HEADER.search(before + first):
        columns = tuple(header[1].split())
        if columns[:1] != ("ID",) or "FORM" not in columns or len(set(columns)) < len(columns):
            raise RehangError(
                f"{file}, line 1: global.columns must start with ID, hold FORM, and repeat no name."
            )
        return CONLLU_COLUMNS if columns == CONLLU_COLUMNS else columns
    rows = (row for row in first.split("\n") if not row.startswith("#"))
    widths = {row.count("\t") + 1 for row in rows}
    return CONLLU_COLUMNS[: widths.pop()] if widths in ({6}, {8}) else CONLLU_COLUMNS


def _sentence(
    block: str,
    before: str,
    after: str,
    columns: Column,
    line: int,
    trees: Trees,
    strings: Memo[str, str],
) -> Sentence:
    newline = "\n"
    if "\r" in block or after[:1] == "\r":
        if block.endswith("\r"):
            block, after = block[:-1], "\r" + after
        block, newline = block.replace("\r\n", "\n"), "\r\n"
    start = _COMMENTS.match(block).end()  # type: ignore[union-attr]
    comments = tuple(block[: start - 1].split("\n")) if start else ()
    rows = "\n" + block[start:]
    width = len(columns)
    other_rows: tuple[tuple[int, str], ...] = ()
    if _OTHER_ID.search(rows):
        rows, other_rows = _set_other_rows_aside(rows)

    spaced = rows.replace("\n", "\t\n")
    count = len(spaced) - len(rows)
    cells = spaced[1:].split("\t")
    if (
        cells[::width] != _IDS[:count]
        or len(cells) != width * count
        or not all(cells)
        or (other_rows and any(row.count("\t") != width - 1 for _, row in other_rows))
    ):
        raise _row_fault(block, len(comments), width)

    for _, row in other_rows:
        first, _, last = row.partition("\t")[0].partition("-")
        if last and not 0 < _HEADS.get(first, 0) <= _HEADS.get(last, 0) <= count:
            cause = f"the range {first}-{last} is not within the {count} words. Mend its ID."
            raise InvalidSentenceError(block.split("\n").index(row), cause)

    spellings: tuple[tuple[str, int, str], ...] = ()
    if not rows.isascii() and not is_normalized("NFC", rows):
        raw, cells = cells, [normalize("NFC", cell) for cell in cells]
        spellings = tuple(
            (columns[index % width], index // width, cell)
            for index, cell in enumerate(raw)
            if cell != cells[index]
        )
    extra: tuple[Column, ...] = ()
    if columns is not CONLLU_COLUMNS:
        cells, extra = _in_standard_order(cells, columns)
    # Shared, a word's cells take a tenth of the memory. This is the quickest way to look them up.
    head_cells = cells[6::10]
    del cells[::10], cells[5::9]
    shared = itemgetter(*cells)(strings)
    forms, lemmas, upos, xpos, feats, labels, deps, misc = _BY_COLUMN(shared)

    try:
        heads = tuple(map(_HEADS.__getitem__, head_cells))
    except KeyError as error:
        raise InvalidSentenceError(
            _row_of(block, head_cells.index(error.args[0]) + 1),
            f"the head '{error.args[0][:20]}' is not a word of this sentence. "
            f"Give a number from 0 to {count}.",
        ) from None
    if fault := tree_fault(heads, labels, trees):
        raise InvalidSentenceError(_row_of(block, fault.word), fault.cause)

    is_plain = after == "\n\n" and columns is CONLLU_COLUMNS and not (before or spellings)
    layout = PLAIN if is_plain else Layout(before, after, newline, columns, extra, spellings)
    words = forms, lemmas, upos, xpos, feats, heads, labels, deps, misc
    sentence = Sentence(*words, comments, other_rows, layout, line)
    if newline == "\n":
        object.__setattr__(sentence, "as_read", block)
    return sentence


def _in_standard_order(cells: list[str], columns: Column) -> tuple[list[str], tuple[Column, ...]]:
    """The cells as ten columns, and the columns that CoNLL-U does not have."""
    named = {name: cells[column :: len(columns)] for column, name in enumerate(columns)}
    standard = ["_"] * len(CONLLU_COLUMNS) * len(named["ID"])
    for column, name in enumerate(CONLLU_COLUMNS):
        if name in named:
            standard[column :: len(CONLLU_COLUMNS)] = named.pop(name)
    return standard, tuple(map(tuple, named.values()))


def _set_other_rows_aside(rows: str) -> tuple[str, tuple[tuple[int, str], ...]]:
    """Part the rows of words from those of multiword tokens and empty nodes."""
    words, others, start = "", [], 0
    for match in _OTHER_ID.finditer(rows):
        words += rows[start : match.start()]
        end = rows.find("\n", match.end())
        start = len(rows) if end < 0 else end
        others.append((words.count("\n"), rows[match.start() + 1 : start]))
    return words + rows[start:], tuple(others)


def _row_of(block: str, word: int) -> int:
    return ("\n" + block).partition(f"\n{word}\t")[0].count("\n")


def _row_fault(block: str, comments: int, width: int) -> InvalidSentenceError:
    """Find the first bad row, now that the quick check has seen that there is one."""
    expected = 1
    for offset, row in enumerate(block.split("\n")[comments:], comments):
        if cause := _fault_in_row(row, expected, width):
            return InvalidSentenceError(offset, cause)
        expected += not _OTHER_ID.match("\n" + row)
    return InvalidSentenceError(0, "the sentence has no words. Add them, or delete it.")


def _fault_in_row(row: str, expected: int, width: int) -> str | None:
    cells = row.split("\t")
    if "\r" in row:
        return "the lines end in a bare carriage return. Save the file with LF or CRLF."
    if row.startswith("#") or (cells[0] == "1" and expected > 1):
        return "a new sentence seems to start here. Put a blank line before it."
    if not row.lstrip()[:1].isdigit():
        return (
            f"{row[:30]!r} is neither a comment nor a word's row. Give CoNLL-U: a word to a line."
        )
    if len(cells) < width // 2 < len(row.split()):
        return "the columns are parted by spaces. Use one tab between columns."
    if len(cells) != width:
        return (
            f"the row has {len(cells)} columns, not {width}. Part them by tabs, with _ for blank."
        )
    if "" in cells:
        return f"column {cells.index('') + 1} is empty. Write _ for a blank."
    if _OTHER_ID.match("\n" + row):
        return None
    if cells[0] != str(expected):
        return f"the ID is '{cells[0][:20]}' where {expected} should come. Number the words from 1."
    if expected > MAX_WORDS:
        return f"the sentence is longer than the limit of {MAX_WORDS:,} words. Split it."
    return None
