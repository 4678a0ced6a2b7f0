"""Saying why an arc is proposed, in words and counts that a linguist can check."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from rehang.audit.corpus import NONE, Ints
from rehang.audit.detectors.surroundings import Shape, Surroundings
from rehang.audit.ranking.evidence import VIEWS, Counts, Evidence
from rehang.treebank.treebank import Treebank

MIN_RATIO = 3
"""A pattern is worth citing if it has the proposed relation this many times as often."""
RARE = 2
"""An annotated pattern is cited against itself only if it occurs at most this often."""
_PATTERN_TEXTS = {
    "words": "The lemma {lemma} {side} its head {head_lemma}",
    "lemma": "The lemma {lemma} {side} a head tagged {head_tag}",
    "marker": "A word tagged {tag} with {marker}, under a head tagged {head_tag},",
    "head_lemma": "A word tagged {tag} {side} its head {head_lemma}",
    "tags": "A word tagged {tag} {side} a head tagged {head_tag}",
    "head_label": "A word {side} a head that is {head_relation}",
}


class Explainer:
    def __init__(self, treebank: Treebank, shape: Shape, evidence: Evidence, parsers: int) -> None:
        self.treebank, self.corpus, self.evidence = treebank, shape.corpus, evidence
        self.parsers = parsers
        proposals = evidence.proposals
        self.markers = Surroundings(shape, proposals.word, proposals.head).places["marker"]
        self.features = {str(name): column.to_numpy() for name, column in evidence.features.items()}

    def explain(self, index: int) -> str:
        corpus, proposals = self.corpus, self.evidence.proposals
        word, head = int(proposals.word[index]), int(proposals.head[index])
        old_head = int(corpus.head[word])
        new, old = (corpus.label_names[n] for n in (proposals.label[index], corpus.label[word]))
        new_id, old_id = corpus.word_id(np.array([head, old_head])).tolist()
        instead = old if head == old_head else f"{old} of {old_id} {self._form(old_head)}"
        opening = f"Proposed: {new} of {new_id} {self._form(head)}, not {instead}."
        old, new = map(self.treebank.scheme.relation, (old, new))
        reasons = (
            *self._nucleus(index, word, old_head, head, old, new),
            *self._pattern(index, word, old_head, head, old, new),
        )
        return " ".join([opening, *reasons[:1], *self._other_reasons(index, old)])

    def _counts(self, view: str, index: int) -> list[Counts]:
        return [Counts(*(n[index] for n in counts)) for counts in self.evidence.counts[view]]

    def _nucleus(
        self, index: int, word: int, old_head: int, head: int, old: str, new: str
    ) -> Iterator[str]:
        now, then = self._counts("nucleus", index)
        if head == old_head and then.new and then.new >= then.old:
            counts = f"{new} {_times(then.new)} and {old} {_times(then.old)}"
            yield f"The same words in the same context are {counts}."
        elif then.new and then.new >= then.old:
            counts = f"{_times(then.new)}, and not its dependent {_times(then.old)}"
            arc = f"{self._form(word)} is {new} of {self._form(head)}"
            yield f"In the same context, {arc} {counts}."
        elif now.new and now.new >= now.old:
            counts = f"{old} of {self._form(old_head)} {_times(now.old)}"
            yield (
                f"In the same context, {self._form(word)} is {counts}, "
                f"and unrelated to it {_times(now.new)}."
            )

    def _pattern(
        self, index: int, word: int, old_head: int, head: int, old: str, new: str
    ) -> Iterator[str]:
        """From the narrowest pattern to the widest."""
        if NONE in (head, old_head):
            return
        for view in VIEWS:
            now, then = self._counts(view, index)
            if then.new < MIN_RATIO * now.old or then.new * now.total < now.old * then.total:
                continue
            before, after = (self._pattern_text(view, index, word, h) for h in (old_head, head))
            if before == after:
                yield f"{after} is {new} {_times(then.new)} and {old} {_times(now.old)}."
            elif now.old <= RARE:
                yield f"{after} is {new} {_times(then.new)}. {before} is {old} {_times(now.old)}."

    def _pattern_text(self, view: str, index: int, word: int, head: int) -> str:
        corpus, marker = self.corpus, int(self.markers[index])
        return _PATTERN_TEXTS[view].format(
            lemma=self._lemma(word),
            head_lemma=self._lemma(head),
            tag=corpus.tag_names[corpus.tag[word]],
            head_tag=corpus.tag_names[corpus.tag[head]],
            head_relation=self.treebank.scheme.relation(corpus.label_names[corpus.label[head]]),
            side="before" if word < head else "after",
            marker="no dependent" if marker == NONE else f"first dependent {self._lemma(marker)}",
        )

    def _other_reasons(self, index: int, old: str) -> Iterator[str]:
        if self.features["uncrosses"][index]:
            yield "The annotated arc crosses another."
        if self.features["old_is_double"][index] < np.log(0.02):
            yield f"Its head has another {old}, which is rare."
        agreeing = self.evidence.parsers_for[index]
        yield f"{agreeing} of {self.parsers} parsers that never saw the sentence agree."
        new_logp = self.features["new_head_logp"][index] + self.features["new_label_logp"][index]
        old_logp = self.features["old_head_logp"][index] + self.features["old_label_logp"][index]
        yield (
            f"From the rest of the tree, a model gives the proposal {_percent(new_logp)} "
            f"and the annotation {_percent(old_logp)}."
        )

    def _form(self, word: int) -> str:
        return "(the root)" if word == NONE else f"'{self._cell(word, 'forms')}'"

    def _lemma(self, word: int) -> str:
        lemma = self._cell(word, "lemmas")
        return self._form(word).lower() if lemma == "_" else f"'{lemma}'"

    def _cell(self, word: int, column: str) -> str:
        sentence = self.corpus.sentence[word]
        cells: tuple[str, ...] = getattr(self.treebank.sentences[sentence], column)
        return cells[word - int(self.corpus.starts[sentence])]


def _times(count: Ints) -> str:
    return "once" if count == 1 else "twice" if count == 2 else f"{count:,} times"


def _percent(log_probability: float) -> str:
    share = np.exp(log_probability)
    if share < 0.01:
        return "under 0.01%" if share < 0.0001 else f"{share:.2%}"
    return "over 99%" if share > 0.99 else f"{share:.0%}"
