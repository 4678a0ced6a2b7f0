"""A review in progress: each answer is judged, saved, and used to rank the open rows again."""

from __future__ import annotations

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from rehang.audit.ranking.feedback import Reranker
from rehang.audit.review.judging import Judgement
from rehang.audit.review.review_file import Place, Row
from rehang.audit.review.worksheet import ANSWER_COLUMNS, Entry, Worksheet
from rehang.harness.store.run_folder import read_manifest
from rehang.treebank.errors import RehangError


class Answer(BaseModel):
    """A row as the reviewer left it, with the proposal that stood on the page."""

    id: str
    version: int
    """How often the row had been changed when the page last saw it."""
    accept: Literal["yes", "new", "no", ""]
    new_head: int | None
    new_deprel: str
    also: str
    proposed_head: int | None
    proposed_deprel: str
    proposed_also: str | None
    group: str
    score: str
    evidence: str

    def cells(self) -> dict[str, str]:
        """As they would be read back from the file."""
        values = self.model_dump(exclude={"id", "version"})
        texts = {column: "" if value is None else str(value) for column, value in values.items()}
        return {column: unicodedata.normalize("NFC", t).strip() for column, t in texts.items()}


class Sitting:
    def __init__(self, folder: Path) -> None:
        self.sheet = Worksheet(folder)
        self.reranker = Reranker.open(folder)
        self.versions = Counter[str]()
        self._offers: dict[str, Entry] = {}
        """Every suggestion made so far, as a page may still show one that has left the list."""
        self._open: dict[str, Entry] | None = None
        self._last_group = 0

    def listed(self) -> dict[str, Entry]:
        """What has been answered or edited, then the open rows, best first."""
        self._refresh()
        if self.reranker is None:
            return self.sheet.entries
        if self._open is None:
            self._open = self._ranked(self.reranker)
            self._offers |= self._open
        touched = {
            name: entry
            for name, entry in self.sheet.entries.items()
            if entry.is_touched or self.versions[name]
        }
        return touched | {name: e for name, e in self._open.items() if name not in touched}

    def answer(self, steps: Iterable[Sequence[Answer]]) -> None:
        """Save all the steps or none. A step is what one key did, and is judged as a whole."""
        self._refresh()
        entries, versions = self.sheet.entries, self.versions.copy()
        for step in steps:
            before, entries = entries, entries.copy()
            for answer in step:
                if answer.version != versions[answer.id]:
                    raise RehangError("This row was changed elsewhere, and now shows that change.")
                entries[answer.id] = self._answered(answer, entries)
                versions[answer.id] += 1
            self._judge(before, entries, {answer.id for answer in step})
        if versions != self.versions:
            self.sheet.save(entries)
            self.versions, self._open = versions, None

    def _refresh(self) -> None:
        """A spreadsheet may have saved the file in the meantime."""
        sheet, before = self.sheet, self.sheet.entries
        if read_manifest(sheet.folder)["signature"] != sheet.audit.signature:
            raise RehangError(f"{sheet.folder} now holds other results. Start the review again.")
        if sheet.refresh():
            names = before.keys() | sheet.entries.keys()
            self.versions.update(
                name
                for name in names
                if _answer(before.get(name)) != _answer(sheet.entries.get(name))
            )
            self._open = None

    def _answered(self, answer: Answer, entries: Mapping[str, Entry]) -> Entry:
        entry, cells = entries.get(answer.id) or self._offers.get(answer.id), answer.cells()
        if entry is None or entry.place is None:
            raise RehangError("This row is no longer in the review. Load the page again.")
        if answer.id not in entries:
            cells["rank"] = str(1 + _highest(entries.values(), "rank"))
        return replace(entry.with_cells(cells), proposed_also=answer.proposed_also)

    def _judge(
        self, before: Mapping[str, Entry], after: Mapping[str, Entry], changed: set[str]
    ) -> None:
        """Rows that a spreadsheet left wrong do not stand in the way of other answers."""
        places = {place for name in changed if (place := after[name].place)}
        excused = self._refused(before, places).keys() - changed
        for name, reason in self._refused(after, places).items():
            if name not in excused:
                raise RehangError(f"The row on '{after[name].row['form']}' is refused: {reason}.")

    def _refused(self, entries: Mapping[str, Entry], places: set[Place]) -> dict[str, str]:
        names, accepted = list(entries), defaultdict[Place, list[Row]](list)
        for index, entry in enumerate(entries.values()):
            if entry.row.decision == "yes" and entry.place and entry.place in places:
                accepted[entry.place].append(replace(entry.row, line=index + 2))
        sheet = self.sheet
        judged = (Judgement(sheet.conventions, sheet.sentences[p], accepted[p]) for p in accepted)
        return {names[row.line - 2]: reason for one in judged for row, reason in one.refused}

    def _ranked(self, reranker: Reranker) -> dict[str, Entry]:
        groups, ranked = defaultdict(list), {}
        answers = [entry.row for entry in self.sheet.entries.values() if entry.row.decision]
        for cells, sentence in reranker.rerank(answers):
            entry = Entry.of(cells)
            self.sheet.sentences.setdefault(
                Place(cells["sent_file"], cells["sent_number"]), sentence
            )
            ranked[entry.name] = entry
            groups[entry.row["group"]].append(entry)
        self._last_group = max(self._last_group, _highest(self.sheet.entries.values(), "group"))
        taken: set[str] = set()
        for members in groups.values():
            taken.add(group := self._lasting_group(members, taken))
            ranked |= {entry.name: entry.with_cells({"group": group}) for entry in members}
        return ranked

    def _lasting_group(self, members: Sequence[Entry], taken: set[str]) -> str:
        """Each ranking numbers its groups anew, but the file and the page need them to last."""
        for entry in members:
            known = self._offers.get(entry.name) or self.sheet.entries.get(entry.name)
            if known and _proposal(known) == _proposal(entry) and known.row["group"] not in taken:
                return known.row["group"]
        self._last_group += 1
        return str(self._last_group)


def _answer(entry: Entry | None) -> list[str] | None:
    return [entry.row[c] for c in ANSWER_COLUMNS] if entry and entry.is_touched else None


def _proposal(entry: Entry) -> tuple[str, str]:
    return entry.row["proposed_head"], entry.row["proposed_deprel"]


def _highest(entries: Iterable[Entry], column: str) -> int:
    return max((entry.row.number(column) or 0 for entry in entries), default=0)
