"""The review file: suggestions as tab-separated text, for a spreadsheet to open and save."""

from __future__ import annotations

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rehang.harness.store.spreadsheet import GUARD, protect, unprotect
from rehang.treebank.disk.files import open_bytes
from rehang.treebank.errors import RehangError
from rehang.treebank.sentence import Sentence

REVIEW_FILE = "suggestions.tsv"
COLUMNS = (
    *("rank", "group", "sent_id", "word_id", "form", "head", "deprel", "new_head", "new_deprel"),
    *("score", "evidence", "context", "accept"),
)
REQUIRED = ("sent_id", "word_id", "form", "head", "deprel", "new_head", "new_deprel", "accept")
ANSWERS = {
    **dict.fromkeys(("yes", "y", "x", "1", "true", "ok"), "yes"),
    **dict.fromkeys(("no", "n", "0", "false"), "no"),
    **dict.fromkeys(("", "?"), ""),
    "all": "all",
    "none": "none",
}
CONTEXT_WORDS = 60
"""On each side of the word. A spreadsheet cuts off cells that are very long."""

_FOR_GROUP = {"all": "yes", "none": "no"}
_PLACE = re.compile(r"\[(?:(.*?), )?sentence (\d+)\] (.*)", re.DOTALL)
_PROPOSAL = re.compile(r"Proposed: (\S+) of (\d+) ")
_WHOLE_NUMBER = re.compile(r"'?(\d{1,9})(?:[.,]0*)?")


@dataclass(frozen=True)
class Row:
    """One suggestion as the reviewer left it. Cells are text, as they may hold anything."""

    line: int
    cells: Mapping[str, str]
    decision: str
    """`yes`, `no` or empty: the row's own answer, or else its group's."""

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def __str__(self) -> str:
        word = f"word {self['word_id']} '{self['form']}'"
        return f"line {self.line} (sentence {self['sent_id']}, {word})"

    def number(self, column: str) -> int | None:
        match = _WHOLE_NUMBER.fullmatch(self[column])
        return int(match[1]) if match else None

    @property
    def place(self) -> tuple[str, int | None, str]:
        """The file, the sentence's number in it, and its words, as far as the context tells."""
        match = _PLACE.fullmatch(self["context"])
        return (match[1] or "", int(match[2]), match[3]) if match else ("", None, "")

    @property
    def is_edited(self) -> bool:
        """Whether the proposal differs from the one that the evidence names."""
        match = _PROPOSAL.match(self["evidence"])
        now = (self["new_deprel"], self.number("new_head"))
        return match is not None and (match[1], int(match[2])) != now


def proposal_text(label: str, head: int) -> str:
    """The opening of the evidence."""
    return f"Proposed: {label} of {head} "


def context_text(sentence: Sentence, word: int, file: str, number: int) -> str:
    place = f"{file}, sentence {number}" if file else f"sentence {number}"
    return f"[{place}] {words_around(sentence, word)}"


def words_around(sentence: Sentence, word: int) -> str:
    start, end = max(word - 1 - CONTEXT_WORDS, 0), word + CONTEXT_WORDS
    forms = sentence.forms
    shown = [*forms[start : word - 1], f"[[{forms[word - 1]}]]", *forms[word:end]]
    return " ".join(["..."] * (start > 0) + shown + ["..."] * (end < len(forms))).strip()


def same_text(text: str, cell: str) -> bool:
    """Whether a cell holds this text, perhaps saved in a code page that lacks some letters."""
    text = text.strip()
    if text == cell or len(text) != len(cell):
        return text == cell
    return all(
        a == b or (not a.isascii() and (b.isascii() or b == "\ufffd"))
        for a, b in zip(text, cell, strict=True)
    )


def review_cells(suggestion: Mapping[Any, Any]) -> list[str]:
    """One row as it stands in the file, before quoting."""
    cells = (suggestion[column] for column in COLUMNS)
    return [protect(cell) if isinstance(cell, str) else f"{cell:.10g}" for cell in cells]


def format_review(suggestions: Iterable[Mapping[Any, Any]]) -> str:
    """The text of the file. It opens with a BOM, by which Excel knows UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text, dialect="excel-tab", lineterminator="\n")
    writer.writerows([COLUMNS, *map(review_cells, suggestions)])
    return "\ufeff" + text.getvalue()


def read_review(path: str | Path) -> list[Row]:
    """Read a review file, in any order of rows and columns, parted by tabs, commas or `;`."""
    rows = list(_rows(Path(path)))
    of_group: dict[str, Row] = {}
    for row in rows:
        if row.decision not in _FOR_GROUP:
            continue
        if not row["group"] or (row.is_edited and row.decision == "all"):
            reason = "has an edited proposal" if row["group"] else "has no group"
            raise RehangError(
                f"{path}, {row} {reason}, so '{row['accept']}' cannot stand for other rows. "
                "Answer yes or no in each of them."
            )
        if (first := of_group.setdefault(row["group"], row)).decision != row.decision:
            raise RehangError(
                f"{path}: lines {first.line} and {row.line} say both 'all' and 'none' for group "
                f"{row['group']}. Keep one of them."
            )
    answers = (row.decision or of_group.get(row["group"], row).decision for row in rows)
    return [
        Row(row.line, row.cells, _FOR_GROUP.get(answer, answer))
        for row, answer in zip(rows, answers, strict=True)
    ]


def _rows(path: Path) -> Iterator[Row]:
    records = _records(path)
    _, header = next(records)
    header = [name.lower() for name in header]
    for name in REQUIRED:
        if header.count(name) != 1:
            raise RehangError(
                f"{path}: the header must name the column '{name}' once. Put it back as it was."
            )
    for line, record in records:
        if not any(record) or [name.lower() for name in record] == header:
            continue
        if any(record[len(header) :]):
            raise RehangError(
                f"{path}, line {line}: a cell stands to the right of the last column. "
                "Move it to its column, or give its column a name."
            )
        cells = dict(zip(header, map(unprotect, record), strict=False))
        answer = cells.get("accept", "")
        if answer.lower() not in ANSWERS:
            raise RehangError(
                f"{path}, line {line}: '{answer[:40]}' is not an answer. In the accept column, "
                "write yes or no, all or none for a whole group, or nothing."
            )
        yield Row(line, cells, ANSWERS[answer.lower()])


def _records(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The header and the records below it, each with its first line."""
    text = unicodedata.normalize("NFC", _text(path))
    header = re.search(r"(?i)(?<![^\r\n])[^\r\n]*?\bword_id\b[^\r\n]*", text[:100_000])
    if header is None:
        raise RehangError(
            f"{path} is not a review file: it has no header with {', '.join(REQUIRED)}. "
            f"Give the {REVIEW_FILE} of an audit, saved as tab-separated text or CSV."
        )
    line = above = len(text[: header.start()].splitlines())
    body = io.StringIO(text[header.start() :], newline="")
    reader = csv.reader(body, delimiter=max("\t;,", key=header[0].count), strict=True)
    try:
        for record in reader:
            yield line + 1, [cell if cell.strip() == GUARD else cell.strip() for cell in record]
            line = above + reader.line_num
    except csv.Error as error:
        raise RehangError(
            f"{path}, line {line + 1}: {error}. Check the quotation marks in this row."
        ) from None


def _text(path: Path) -> str:
    with open_bytes(path) as stream:
        data = stream.read()
    try:
        is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return data.decode("utf-16" if is_wide else "utf-8-sig")
    except UnicodeDecodeError:
        # Excel saves in the local code page. Answers are ASCII; `same_text` allows for the rest.
        return data.decode("ascii", errors="replace")
