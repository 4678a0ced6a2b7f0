"""Saying why an arc is proposed, in words and counts that a linguist can check.

Only what speaks for the row is said. Counts of the same words come first.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, lru_cache
from math import exp
from typing import Any

from rehang.audit.corpus import NONE, Ints
from rehang.audit.detectors.patterns import VIEWS, Counts
from rehang.audit.detectors.surroundings import Surroundings
from rehang.audit.evidence import Evidence
from rehang.treebank.schemes.structure import Arc
from rehang.treebank.sentence import ROOT

MIN_RATIO = 3
"""A pattern is worth citing if it has the proposed relation this many times as often."""
RARE = 2
"""An annotated pattern is cited against itself only if it occurs at most this often."""
UNLIKELY = 0.2
"""A model is cited against the annotation alone if it gives it less than this."""
_PATTERN_TEXTS = {
    "words": "The lemma {lemma} {side} its head {head_lemma}",
    "lemma": "The lemma {lemma} {side} a head tagged {head_tag}",
    "marker": "A word tagged {tag} with {marker}, under a head tagged {head_tag},",
    "head_lemma": "A word tagged {tag} {side} its head {head_lemma}",
    "tags": "A word tagged {tag} {side} a head tagged {head_tag}",
    "head_label": "A word {side} a head that is {head_relation}",
}
_MODELS = {
    "neural": "The neural parser, which never saw the sentence,",
    "cloze": "From the rest of the tree, a model",
}
NO_STRONG_REASON = "No single reason is strong."
_KEPT = 20_000


class Explainer:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.corpus = evidence, evidence.corpus
        self.relation = evidence.conventions.scheme.relation
        self._reasons = lru_cache(_KEPT)(self._detectors_reasons)

    def explain(self, index: int, arcs: tuple[Arc, ...], proposal: int, lessons: list[str]) -> str:
        """`proposal` is the detectors' or `NONE`, and `lessons` are reasons from the answers."""
        sentence, (word, head, label) = self.evidence.sentences.at(index), arcs[0]

        def named(head: int) -> str:
            return f"{head} " + ("(the root)" if head == ROOT else f"'{sentence.forms[head - 1]}'")

        old_head, old = sentence.heads[word - 1], sentence.labels[word - 1]
        instead = old if head == old_head else f"{old} of {named(old_head)}"
        opening = [f"Proposed: {label} of {named(head)}, not {instead}."]
        if arcs[1:] and arcs[1].word == head:
            opening.append(f"{named(head)} takes its place, as {arcs[1].label}.")
        elif arcs[1:] and arcs[1].word == old_head:
            opening.append(f"{named(old_head)} goes under it, as {arcs[1].label}.")
        counts, others = self._reasons(int(self.corpus.starts[index]) + word - 1, proposal)
        return " ".join(opening + ([*counts, *lessons, *others] or [NO_STRONG_REASON]))

    def _detectors_reasons(self, word: int, proposal: int) -> tuple[list[str], list[str]]:
        """The counts, and the other reasons."""
        if proposal == NONE:
            return [], []
        row = {name: column[proposal].tolist() for name, column in self.evidence.proposals.items()}
        labels = self.corpus.label[word], row["label"]
        old, new = (self.relation(self.corpus.label_names[label]) for label in labels)
        arc = word, int(self.corpus.head[word]), row["head"], old, new
        counts = {view: (Counts(*row[view][:3]), Counts(*row[view][3:])) for view in VIEWS}
        nucleus = self._nucleus(Counts(*row["nucleus"][:3]), Counts(*row["nucleus"][3:]), *arc)
        cited = next(nucleus, None) or next(self._pattern(counts, proposal, *arc), None)
        return [cited] if cited else [], list(self._other_reasons(row, old))

    def _nucleus(
        self, now: Counts, then: Counts, word: int, old_head: int, head: int, old: str, new: str
    ) -> Iterator[str]:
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
        self,
        counts: dict[str, tuple[Counts, Counts]],
        proposal: int,
        word: int,
        old_head: int,
        head: int,
        old: str,
        new: str,
    ) -> Iterator[str]:
        """From the narrowest pattern to the widest."""
        if NONE in (head, old_head):
            return
        for view, (now, then) in counts.items():
            if then.new < MIN_RATIO * now.old or then.new * now.total < now.old * then.total:
                continue
            before, after = (self._pattern_text(view, proposal, word, h) for h in (old_head, head))
            if before == after:
                yield f"{after} is {new} {_times(then.new)} and {old} {_times(now.old)}."
            elif now.old <= RARE:
                yield f"{after} is {new} {_times(then.new)}. {before} is {old} {_times(now.old)}."

    @cached_property
    def _markers(self) -> Ints:
        word, head = self.evidence.proposals["word"], self.evidence.proposals["head"]
        return Surroundings(self.evidence.shape, word, head).place("marker")

    def _pattern_text(self, view: str, proposal: int, word: int, head: int) -> str:
        corpus, marker = self.corpus, int(self._markers[proposal])
        return _PATTERN_TEXTS[view].format(
            lemma=self.lemma(word),
            head_lemma=self.lemma(head),
            tag=corpus.tag_names[corpus.tag[word]],
            head_tag=corpus.tag_names[corpus.tag[head]],
            head_relation=self.relation(corpus.label_names[corpus.label[head]]),
            side="before" if word < head else "after",
            marker="no dependent" if marker == NONE else f"first dependent {self.lemma(marker)}",
        )

    def _other_reasons(self, row: dict[str, Any], old: str) -> Iterator[str]:
        if rule := row["mends"] or self.evidence.words["rule"][row["word"]]:
            says = list(self.evidence.conventions.structure.says.values())[rule - 1]
            yield f"The annotation breaks a rule of the scheme: {says}."
        elif row["is_double"]:
            yield f"Its head has another {old}, which is rare."
        if row["uncrosses"]:
            yield "The annotated arc crosses another."
        if row["parsers"]:
            who = "A parser" if row["parsers"] == 1 else f"{row['parsers']} parsers"
            yield f"{who} that never saw the sentence chose this arc."
        for name, model in _MODELS.items():
            annotated, proposed = map(exp, row.get(name, (0, 0)))
            if proposed > annotated:
                shares = f"{_percent(proposed)} and the annotation {_percent(annotated)}"
                yield f"{model} gives the proposal {shares}."
            elif annotated < UNLIKELY and not row["parsers"]:
                yield f"{model} gives the annotation {_percent(annotated)}."

    def _form(self, word: int) -> str:
        return "(the root)" if word == NONE else f"'{self._cell(word, 'forms')}'"

    def lemma(self, word: int) -> str:
        lemma = self._cell(word, "lemmas")
        return self._form(word).lower() if lemma == "_" else f"'{lemma}'"

    def _cell(self, word: int, column: str) -> str:
        index = int(self.corpus.sentence[word])
        cells: tuple[str, ...] = getattr(self.evidence.sentences.at(index), column)
        return cells[word - int(self.corpus.starts[index])]


def _times(count: Ints) -> str:
    return "once" if count == 1 else "twice" if count == 2 else f"{count:,} times"


def _percent(share: float) -> str:
    if share < 0.01:
        return "under 0.01%" if share < 0.0001 else f"{share:.2%}"
    return "over 99%" if share > 0.99 else f"{share:.0%}"
