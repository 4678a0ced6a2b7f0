"""Which of the ranked fixes become rows: those that are whole, valid, and agree with the rest."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from rehang.audit.corpus import NONE, Floats
from rehang.audit.evidence import Evidence
from rehang.audit.learning.answers import Answer
from rehang.audit.learning.examples import Examples
from rehang.audit.learning.fixes import Fixes
from rehang.audit.learning.moves import Move
from rehang.audit.ranking.completing import AnsweredTree, Swap, sinking
from rehang.treebank.schemes.structure import Arc
from rehang.treebank.sentence import ROOT

FOLLOWER_RATIO = 1.5
"""In a swap, a dependent goes along if the new head's tag takes its like this much more often."""
PAIRS_TRIED = 3
_KEPT = 20_000

Accepted = tuple[Arc, ...]


class Selected(NamedTuple):
    at: int
    """Its place among the fixes."""
    sentence: int
    arcs: tuple[Arc, ...]
    """That of the row's word first."""


class Selector:
    """It remembers the fixes that it has completed, as most stay from one answer to the next."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.corpus = evidence, evidence.corpus
        self._tree = lru_cache(_KEPT)(self._answered_tree)
        self._whole = lru_cache(_KEPT)(self._whole_fix)
        self._usual_label = cache(self._commonest_label)
        self._agree = lru_cache(_KEPT)(self._rows_agree)

    def select(
        self, fixes: Fixes, answers: Sequence[Answer], examples: Examples
    ) -> Iterator[Selected]:
        """At most one row for a word, and any choice of rows leaves a tree."""
        corpus, names = self.corpus, examples.labels.names
        accepted: dict[int, Accepted] = defaultdict(tuple)
        for answer in answers:
            accepted[answer.sentence] += answer.arcs
        answered = {(answer.sentence, answer.word) for answer in answers}
        taught = self._partner_labels(examples)
        rows: dict[int, list[tuple[Arc, ...]]] = defaultdict(list)
        listed: set[tuple[int, int]] = set()
        partner = np.where(fixes.move == Move.RISE, corpus.head[fixes.word], fixes.head)
        kinds = (corpus.relation_of[corpus.label[words]] for words in (fixes.word, partner))
        ids = map(corpus.word_id, (fixes.word, fixes.head, partner))
        table = np.c_[corpus.sentence[fixes.word], *ids, fixes.label, fixes.move, *kinds]
        for at, row in enumerate(table):
            index, word, head, other, label, move, *relations = row.tolist()
            swaps = move in (Move.SINK, Move.RISE)
            if (index, word) in listed:
                continue
            given, arc = accepted[index], Arc(word, head, names[label])
            if swaps and (index, other) in answered and all(a.word != other for a in given):
                continue  # The same swap has been rejected from its other end.
            hint = taught.get((move, *relations, arc.label)) or taught.get((move, *relations))
            arcs = self._whole(index, given, arc, move == Move.RISE, hint)
            if not arcs or any((index, arc.word) in listed for arc in arcs):
                continue
            if rows[index] and not self._agree(index, given, arcs, tuple(rows[index])):
                continue
            rows[index].append(arcs)
            listed.update((index, arc.word) for arc in arcs)
            yield Selected(at, index, arcs)

    def _partner_labels(self, examples: Examples) -> dict[tuple[int | str, ...], str]:
        """By the move and both relations, and perhaps one new label: the other one, as taught."""
        relation = self.corpus.relation
        seen: Counter[tuple[tuple[int | str, ...], str]] = Counter()
        for sank, below, rose, above in examples.swaps:
            down, up = int(relation[sank]), int(relation[rose])
            seen.update([((Move.SINK, down, up), above), ((Move.SINK, down, up, below), above)])
            seen.update([((Move.RISE, up, down), below), ((Move.RISE, up, down, above), below)])
        return dict(pair for pair, _ in reversed(seen.most_common()))

    def _answered_tree(self, index: int, accepted: Accepted) -> AnsweredTree:
        sentence = self.evidence.sentences.at(index)
        return AnsweredTree(sentence, self.evidence.conventions.structure.tree(sentence), accepted)

    def _whole_fix(
        self, index: int, accepted: Accepted, arc: Arc, rises: bool, hint: str | None
    ) -> tuple[Arc, ...]:
        """`hint` is the label for the other word of a swap. Empty if there is no valid fix."""
        tree, before = self._tree(index, accepted), int(self.corpus.starts[index]) - 1
        sentence, old_head = tree.sentence, tree.sentence.heads[arc.word - 1]
        if arc.head != ROOT and sentence.heads[arc.head - 1] == arc.word:
            known = tree.accepted.get(arc.head)
            swap = sinking(sentence, arc, known.label if known else hint)
        elif rises and old_head != ROOT and sentence.heads[old_head - 1] == arc.head:
            known = tree.accepted.get(old_head)
            usual = self._usual_label(*self.corpus.tag[[before + old_head, before + arc.word]])
            label = known.label if known else hint or usual
            swap = Swap(Arc(old_head, arc.word, label), arc)
        else:
            return tuple(tree.completed([arc]) or ())
        corpus, tags = self.corpus, [self.corpus.tag[before + arc.word] for arc in swap]

        def belongs_above(word: int) -> bool:
            if corpus.punctuation[before + word]:
                return word == len(sentence)
            stays, goes = self._taken[tags, corpus.relation_of[corpus.label[before + word]]]
            return bool(goes > FOLLOWER_RATIO * stays)

        arcs = tree.swapped(swap, belongs_above) or []
        return tuple(sorted(arcs, key=lambda other: other != arc))

    @cached_property
    def _taken(self) -> Floats:
        """For each tag and relation, how many such dependents a word with dependents has."""
        corpus = self.corpus
        counts = np.zeros((len(corpus.tag_names), corpus.relations))
        np.add.at(counts, (corpus.tag[corpus.head], corpus.relation[:-1]), 1)
        heads = np.bincount(corpus.tag[np.unique(corpus.head)], minlength=len(counts))
        return (counts + 0.5) / (heads[:, None] + 1)

    def _commonest_label(self, tag: int, head_tag: int) -> str:
        """Between these tags, or else of the word's tag, or else of all but the root."""
        corpus = self.corpus
        below = corpus.head != NONE
        alike = below & (corpus.tag[:-1] == tag)
        choices = alike & (corpus.tag[corpus.head] == head_tag), alike, below
        words = next(words for words in choices if words.any())
        return corpus.label_names[np.bincount(corpus.label[:-1][words]).argmax()]

    def _rows_agree(
        self, index: int, accepted: Accepted, arcs: Accepted, earlier: tuple[Accepted, ...]
    ) -> bool:
        tree = self._tree(index, accepted)
        if _can_make_cycle(tree.sentence.heads, [*earlier, arcs]):
            return False
        choices = {tuple(chain(*earlier)), *earlier[-PAIRS_TRIED:]}
        if any(tree.checked.added_by([*others, *arcs]) for others in choices):
            return False
        return not accepted or tree.allows([*chain(*earlier), *arcs])


def _can_make_cycle(heads: Sequence[int], rows: Sequence[Accepted]) -> bool:
    """Whether some mix of old and new heads leads from the last row's new heads to its words."""
    new_heads = {word: head for row in rows for word, head, _ in row}
    for word, head, _ in rows[-1]:
        # A word that sinks stays next to its partner, so no cycle can come of that arc.
        seen, waiting = {ROOT}, [] if head and heads[head - 1] == word else [head]
        while waiting:
            if (above := waiting.pop()) not in seen:
                seen.add(above)
                waiting += heads[above - 1], new_heads.get(above, ROOT)
        if word in seen:
            return True
    return False
