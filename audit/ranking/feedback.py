"""Ranking the open suggestions again, by what the reviewer's answers teach."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from rehang.audit.result import AUDIT_FILE, KIND, Audit, load_audit
from rehang.audit.review.review_file import Cells, Row
from rehang.harness.store.run_folder import read_manifest
from rehang.treebank.sentence import Sentence


class Suggestion(NamedTuple):
    cells: Cells
    """The columns of the review file. `rank` and `group` count from 1 in each new list."""
    sentence: Sentence
    """As annotated, without any answer applied."""


class Reranker:
    def __init__(self, audit: Audit) -> None:
        rows: list[Any] = audit.suggestions.to_dict("records")
        self.listed = list(map(Suggestion, rows, audit.sentences))

    @classmethod
    def open(cls, folder: str | Path) -> Reranker | None:
        """From the evidence that an audit stored, or nothing if the folder has none."""
        if read_manifest(Path(folder))["kind"] != KIND:
            return None
        audit = load_audit(folder)
        is_current = "format" in json.loads((Path(folder) / AUDIT_FILE).read_bytes())
        return cls(audit) if is_current else None

    def rerank(self, answers: Iterable[Row], top: int | None = None) -> list[Suggestion]:
        """The first `top` suggestions for words without an answer; by default as many as the audit
        listed at most. Each call takes all the answers so far, and passes over open rows.

        A word is told by `sent_file`, `sent_number` and `word_id`. Its proposal may change from
        one call to the next, and words may come and go.
        """
        rows = [row for row in answers if row.decision]
        done = {(r["sent_file"], r.number("sent_number"), r.number("word_id")) for r in rows}
        seen = Counter((row["deprel"], row["proposed_deprel"], row.decision) for row in rows)

        def rescored(cells: Cells) -> Cells:
            yes, no = (seen[cells["deprel"], cells["proposed_deprel"], a] for a in ("yes", "no"))
            return cells | {"score": round((2 * cells["score"] + yes) / (2 + yes + no), 3)}

        still_open = [
            Suggestion(rescored(cells), sentence)
            for cells, sentence in self.listed
            if (cells["sent_file"], cells["sent_number"], cells["word_id"]) not in done
        ]
        still_open.sort(key=lambda suggestion: -suggestion.cells["score"])
        groups: dict[int, int] = {}
        for rank, (cells, _) in enumerate(still_open, 1):
            cells.update(rank=rank, group=groups.setdefault(cells["group"], len(groups) + 1))
        return still_open[:top]
