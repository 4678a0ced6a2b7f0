"""Disagreements as a review file: the first annotator's arcs, with another's as the proposal."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

import pandas as pd

from rehang.audit.agreement.disagreements import Disagreement, Pattern
from rehang.audit.agreement.overlap import Overlap
from rehang.audit.review.review_file import COLUMNS, Cells, suggestion
from rehang.treebank.schemes.structure import Arc, CheckedTree, Structure
from rehang.treebank.sentence import NO_HEAD, ROOT, Sentence

PARTNERS_TRIED = 8


class _Proposal(NamedTuple):
    arcs: list[Arc]
    group: tuple[int, int] | None
    """The rank of its pattern, and the side that it proposes. None if its words are not scored."""
    is_punctuation: bool


class Settlement:
    """The rows for one annotator's finished trees: `correct` changes no others."""

    def __init__(
        self, overlap: Overlap, first: int, structure: Structure, ranks: Mapping[Pattern, int]
    ) -> None:
        self.overlap, self.first, self.structure, self.ranks = overlap, first, structure, ranks
        self.annotator = overlap.annotators[first]

    def rows(
        self, found: Iterable[Disagreement], is_scored: Sequence[bool]
    ) -> tuple[pd.DataFrame, tuple[Sentence, ...]]:
        """The suggestions, pattern by pattern, and the sentence of each."""
        proposals: dict[int, dict[int, list[_Proposal]]] = defaultdict(lambda: defaultdict(list))
        for one in found:
            if self.first in one.annotators and self.overlap.is_finished[self.first, one.words[0]]:
                side = 1 - one.annotators.index(self.first)
                proposal = self._proposal(one, side, any(is_scored[word] for word in one.words))
                proposals[one.sentence][one.annotators[side]].append(proposal)
        listed = [row for shared, by in proposals.items() for row in self._rows(shared, by)]
        listed.sort(key=lambda row: (*row[:2], row[2]["word_id"], row[2]["evidence"]))
        groups: dict[tuple[int, int], int] = {}
        rows = [
            cells | {"rank": rank, "group": groups.setdefault(group, len(groups) + 1)}
            for rank, (group, _, cells) in enumerate(listed, 1)
        ]
        sentences = tuple(self.annotator.sentences[index] for _, index, _ in listed)
        return pd.DataFrame(rows, columns=COLUMNS), sentences

    def _proposal(self, one: Disagreement, side: int, is_scored: bool) -> _Proposal:
        overlap = self.overlap
        ours, theirs = (
            overlap.words[row].sentences[one.sentence] for row in (self.first, one.annotators[side])
        )
        arcs = []
        for word in one.words:
            at = word - int(overlap.text.starts[one.sentence])
            head, label = theirs.heads[at], theirs.labels[at]
            if label == "_" or len({*map(overlap.scheme.canonical, (label, ours.labels[at]))}) == 1:
                label = ours.labels[at]
            arcs.append(Arc(at + 1, ours.heads[at] if head == NO_HEAD else head, label))
        group = (self.ranks[one.pattern], side * one.pattern.is_sided) if is_scored else None
        return _Proposal(arcs, group, bool(overlap.is_punctuation[one.words[0]]))

    def _rows(
        self, shared: int, by_annotator: Mapping[int, list[_Proposal]]
    ) -> Iterator[tuple[tuple[int, int], int, Cells]]:
        """Annotators who propose the same share a row."""
        versions = self.overlap.shared[shared]
        index = versions[self.first]
        sentence, place = self.annotator.sentences[index], self.annotator.places[index]
        tree = self.structure.tree(sentence)
        backed: dict[frozenset[Arc], tuple[_Proposal, dict[str, Sentence]]] = {}
        for row, proposals in by_annotator.items():
            for proposal in _joined(tree, proposals):
                _, backers = backed.setdefault(frozenset(proposal.arcs), (proposal, {}))
                theirs = self.overlap.words[row].sentences[shared]
                backers[self.overlap.annotators[row].name] = theirs
        for (arcs, group, _), backers in backed.values():
            if group is not None:
                cells = suggestion(sentence, place, *arcs[0], also=arcs[1:])
                cells["score"] = round(len(backers) / len(versions), 3)
                cells["evidence"] = self._evidence(sentence, tree, arcs, backers)
                yield group, index, cells

    def _evidence(
        self, sentence: Sentence, tree: CheckedTree, arcs: list[Arc], backers: dict[str, Sentence]
    ) -> str:
        def told(head: int, label: str) -> str:
            return label if head == ROOT else f"{label} of '{sentence.forms[head - 1]}' ({head})"

        word, head, label = arcs[0]
        text = (
            f"{self.annotator.name}: {told(sentence.heads[word - 1], sentence.labels[word - 1])}. "
            f"{', '.join(sorted(backers))}: {told(head, label)}."
        )
        if broken := tree.added_by(arcs):
            text += f" That breaks a rule: {self.structure.says[broken[0].rule]}."
            name, theirs = min(backers.items(), key=itemgetter(0))
            for at in (word - 1 for word in broken[0].words if word != ROOT):
                if theirs.upos[at] not in (sentence.upos[at], "_"):
                    text += (
                        f" {name} tags '{sentence.forms[at]}' as {theirs.upos[at]}; to accept "
                        "this, change the tag in the file first."
                    )
        return text


def _joined(tree: CheckedTree, proposals: Sequence[_Proposal]) -> list[_Proposal]:
    """One that breaks a rule alone, say by making two subjects, takes in those that mend it."""
    waiting, done = list(proposals), list[_Proposal]()
    while waiting:
        proposal = waiting.pop(0)
        while partner := _partner(tree, proposal, waiting + done):
            (waiting if partner in waiting else done).remove(partner)
            lead, other = sorted((proposal, partner), key=lambda one: one.is_punctuation)
            proposal = _Proposal(
                lead.arcs + other.arcs, lead.group or other.group, lead.is_punctuation
            )
        done.append(proposal)
    return done


def _partner(tree: CheckedTree, own: _Proposal, others: list[_Proposal]) -> _Proposal | None:
    if not others or not (broken := tree.added_by(own.arcs)):
        return None
    words = {word for violation in broken for word in violation.words}
    others.sort(key=lambda one: min(abs(arc.word - word) for arc in one.arcs for word in words))
    nearest = others[:PARTNERS_TRIED]
    return next((o for o in nearest if len(tree.added_by(own.arcs + o.arcs)) < len(broken)), None)
