"""Applying the accepted rows of a review file: all of them, or none."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from rehang.audit.review.locating import Locator, RefusedRowError
from rehang.audit.review.review_file import Row, read_review, same_text
from rehang.treebank.annotation import unfinished
from rehang.treebank.disk.overwriting import check_output
from rehang.treebank.errors import RehangError
from rehang.treebank.formats.conll_writer import write
from rehang.treebank.formats.converting import with_skipped_text
from rehang.treebank.reading import ReadOptions
from rehang.treebank.scheme import Scheme
from rehang.treebank.sentence import ROOT, Sentence, find_cycle
from rehang.treebank.sources import Source, load_in_progress
from rehang.treebank.treebank import Treebank

log = logging.getLogger("rehang")


class Edit(NamedTuple):
    head: int
    label: str
    row: Row


def correct(
    treebank: Source,
    review: str | Path,
    out: str | Path | None = None,
    *,
    scheme: str | Path | Scheme | None = None,
    encoding: str | None = None,
    skip_invalid: bool = False,
) -> Treebank:
    """The treebank with the accepted rows of a review file applied, also written to `out`.

    Only HEAD, DEPREL and the matching edge in DEPS change. If a row is stale or would spoil a
    tree, `RehangError` names it and nothing is written. Rows of other files are passed over.
    Sentences not yet annotated are written back as they are; with `skip_invalid`, broken ones too.
    """
    check_output(out, "treebank", [treebank, review])
    rows = read_review(review)
    if isinstance(treebank, str | PathLike) and Path(treebank).is_dir():
        raise RehangError(f"{treebank} is a folder. Correct its files one at a time.")
    treebank, _ = load_in_progress(treebank, ReadOptions(scheme, encoding, skip_invalid))

    corrector = _Corrector(treebank)
    own = corrector.locator.own_rows(rows)
    accepted = [row for row in own if row.decision == "yes"]
    corrected = corrector.apply(accepted)
    if corrector.refused:
        refused = sorted(corrector.refused, key=lambda item: item[0].line)
        raise RehangError(
            f"{review}: nothing was written, as these rows cannot be applied to {treebank.name}:\n"
            + "".join(f"  {row}: {reason}.\n" for row, reason in refused)
            + "Mend them or clear their accept cells. If the treebank has changed, audit it again."
        )
    if out is not None:
        write(with_skipped_text(corrected), out)
    elsewhere = sum(row.decision == "yes" for row in rows) - len(accepted)
    _log_outcome(corrector, own, elsewhere)
    return corrected


def _log_outcome(corrector: _Corrector, rows: Sequence[Row], elsewhere: int) -> None:
    corrected = sum(map(len, corrector.edits.values()))
    counts = {
        "Accepted rows that were applied before": corrector.applied_before,
        "Accepted rows of other files": elsewhere,
    }
    also = "".join(f" {what}: {count}." for what, count in counts.items() if count)
    log.info("Words corrected in %s: %d.%s", corrector.treebank.name, corrected, also)
    if elsewhere and not rows:
        log.warning("No row is for %s. Is it one of the audited files?", corrector.treebank.name)
    for row in rows:
        if row.is_edited and not row.decision:
            log.warning("The proposal on %s is edited, but needs a yes to be applied.", row)


class _Corrector:
    def __init__(self, treebank: Treebank) -> None:
        self.treebank = treebank
        self.locator = Locator(treebank, treebank.name)
        self.unfinished = unfinished(treebank.sentences)
        self.finished = [s for n, s in enumerate(treebank) if n not in self.unfinished]
        self.labels = {label for sentence in self.finished for label in sentence.labels}
        self.edits: dict[int, dict[int, Edit]] = defaultdict(dict)
        self.refused: list[tuple[Row, str]] = []
        self.applied_before = 0

    def apply(self, rows: Sequence[Row]) -> Treebank:
        for row in rows:
            try:
                self._collect(row)
            except RefusedRowError as reason:
                self.refused.append((row, str(reason)))
        sentences = list(self.treebank)
        for index, edits in self.edits.items():
            sentences[index] = self._edited(sentences[index], edits)
            self.refused.extend(self._faults(sentences[index], edits))
        return self.treebank.with_sentences(sentences)

    def _collect(self, row: Row) -> None:
        index = self.locator.locate(row)
        if index in self.unfinished:
            raise RefusedRowError("stale: the sentence now has no finished tree")
        sentence, word = self.treebank.sentences[index], row.number("word_id") or 0
        head, label = row.number("new_head"), row["new_deprel"]
        if head is None or head > len(sentence):
            raise RefusedRowError(f"new_head must be a number from 0 to {len(sentence)}")
        label = self._as_in_the_file(label)
        self._check_label(label)
        now_head, now_label = sentence.heads[word - 1], sentence.labels[word - 1]
        if (now_head, now_label) == (head, label):
            self.applied_before += 1
            return
        if row.number("head") != now_head or not same_text(now_label, row["deprel"]):
            raise RefusedRowError(
                f"stale: the word is now {now_label} of {now_head}, "
                f"not {row['deprel']} of {row['head']}"
            )
        first = self.edits[index].setdefault(word, Edit(head, label, row))
        if (first.head, first.label) != (head, label):
            raise RefusedRowError(f"line {first.row.line} gives the same word another fix")

    def _as_in_the_file(self, label: str) -> str:
        """`atr_co` is the file's `Atr_Co`."""
        canonical = self.treebank.scheme.canonical
        alike = (known for known in sorted(self.labels) if canonical(known) == canonical(label))
        return label if label in self.labels else next(alike, label)

    def _check_label(self, label: str) -> None:
        if label in self.labels:
            return
        if label == "_" or label.split() != [label] or {"|", "\ufffd"} & set(label):
            raise RefusedRowError(f"new_deprel '{label}' is not a label")
        scheme = self.treebank.scheme
        is_spelt_as_listed = scheme.lists(label) and label.startswith(scheme.relation(label))
        if scheme.source.get("relations") and not is_spelt_as_listed:
            raise RefusedRowError(
                f"new_deprel '{label}' is neither in the file nor in the scheme {scheme.name} "
                "(--scheme none allows any label)"
            )

    def _edited(self, sentence: Sentence, edits: dict[int, Edit]) -> Sentence:
        heads, labels, deps = list(sentence.heads), list(sentence.labels), list(sentence.deps)
        for word, edit in edits.items():
            at = word - 1
            deps[at] = self._with_edge_moved(deps[at], f"{heads[at]}:{labels[at]}", edit)
            heads[at], labels[at] = edit.head, edit.label
        return replace(sentence, heads=tuple(heads), labels=tuple(labels), deps=tuple(deps))

    def _with_edge_moved(self, deps: str, old: str, edit: Edit) -> str:
        """The edge's ending, as in `4:obl:from`, stays if the file has the new label with it."""
        edges = deps.split("|")
        matching = [edge for edge in edges if edge == old or edge.startswith(old + ":")]
        if not matching:
            return deps
        edges.remove(edge := min(matching, key=len))
        label = edit.label + edge[len(old) :]
        new = f"{edit.head}:{label if label in self._enhanced_labels else edit.label}"
        return "|".join(edges if new in edges else sorted([*edges, new], key=_edge_order))

    @cached_property
    def _enhanced_labels(self) -> set[str]:
        cells = {cell for sentence in self.treebank for cell in sentence.deps}
        return {edge.partition(":")[2] for cell in cells for edge in cell.split("|")}

    def _faults(self, sentence: Sentence, edits: dict[int, Edit]) -> Iterator[tuple[Row, str]]:
        """Rows are judged together: two may be right only as a pair, or wrong only as a pair."""
        if cycle := find_cycle(sentence.heads):
            path = " -> ".join(map(str, [*cycle, cycle[0]]))
            for word in edits.keys() & cycle:
                yield edits[word].row, f"it would make a cycle ({path})"
        elif self.treebank.scheme.single_root:
            for edit in edits.values():
                if fault := self._root_fault(sentence, edit):
                    yield edit.row, fault

    def _root_fault(self, sentence: Sentence, edit: Edit) -> str | None:
        on_root, below = self._labels_by_place
        if edit.head != ROOT:
            is_for_root = edit.label in on_root - below
            return f"only a word with head 0 can be {edit.label}" if is_for_root else None
        if sentence.heads.count(ROOT) > 1 and edit.row.number("head") != ROOT:
            return "the sentence would have two roots; add a row that gives the old one a head"
        if edit.label not in on_root:
            return f"a word with head 0 must be {' or '.join(sorted(on_root))}"
        return None

    @cached_property
    def _labels_by_place(self) -> tuple[set[str], set[str]]:
        """The labels that this file has on the root, and those that it has elsewhere."""
        arcs = {arc for s in self.finished for arc in zip(s.heads, s.labels, strict=True)}
        on_root = {label for head, label in arcs if head == ROOT}
        return on_root, {label for head, label in arcs if head != ROOT}


def _edge_order(edge: str) -> tuple[list[int], str]:
    head, _, label = edge.partition(":")
    return [int(part) for part in head.split(".") if part.isdecimal()], label
