"""What speaks for and against each proposal, as numbers that mean the same in any language."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from rehang.audit.corpus import NONE, Flags, Floats, Ints, number, occurrences
from rehang.audit.detectors.committee import Votes
from rehang.audit.detectors.nuclei import NIL, Variation, relations_of
from rehang.audit.detectors.surroundings import Shape, Surroundings
from rehang.audit.ranking.proposals import Proposals

VIEWS = {
    "words": "word.lemma head.lemma side",
    "lemma": "word.lemma head.tag side",
    "marker": "marker.lemma word.tag head.tag",
    "head_lemma": "word.tag head.lemma side",
    "tags": "word.tag head.tag side",
    "head_label": "head.relation side",
}
"""Patterns whose labels are counted over the whole treebank."""

Signs = dict[str, Floats | Ints | Flags]


class Tally(NamedTuple):
    """How often the pattern of an arc has the annotated relation, the proposed one, and any."""

    old: Ints
    new: Ints
    total: Ints


@dataclass(frozen=True)
class Evidence:
    proposals: Proposals
    signs: pd.DataFrame
    """One row a proposal: what the ranker weighs."""
    tallies: dict[str, tuple[Tally, Tally]]
    """By view, and for `nucleus`: with the annotated head, and with the proposed one."""
    parsers_for: Ints


def gather(
    shape: Shape,
    annotated: Proposals,
    proposals: Proposals,
    votes: Votes,
    variation: Variation,
    corrected: Ints,
) -> Evidence:
    """`corrected` holds the labels that the paper's best corrector gives to the pairs that vary."""
    case = _Case(shape, annotated, proposals, votes)
    tallies = {"nucleus": case.nucleus_tallies(variation), **case.view_tallies()}
    signs = case.cloze() | case.committee() | case.structure() | case.surroundings()
    signs["corrector"] = case.is_among(*variation.arcs(corrected))
    for name, (now, then) in tallies.items():
        if name == "nucleus":
            signs["nucleus_for"] = np.log1p(then.new)
            signs["nucleus_against"] = np.log1p(now.old)
            signs["nucleus_varies"] = now.total > now.old
        else:
            signs[f"{name}_old_share"] = np.log((now.old - 0.5) / now.total)
            signs[f"{name}_new_share"] = np.log((then.new + 0.5) / (then.total + 1))
    table = pd.DataFrame(signs, dtype=np.float64)
    return Evidence(proposals, table, tallies, case.agreeing.sum(axis=0))


class _Case:
    def __init__(
        self, shape: Shape, annotated: Proposals, proposals: Proposals, votes: Votes
    ) -> None:
        corpus = self.corpus = shape.corpus
        self.shape, self.proposals, self.votes = shape, proposals, votes
        self.relation = corpus.relation[:-1]
        self.word, self.head = proposals.word, proposals.head
        self.old_head, self.old = corpus.head[self.word], self.relation[self.word]
        self.new = corpus.relation_of[proposals.label]
        self.head_fit, self.label_fit = np.zeros((2, len(corpus) + 1))
        self.head_fit[annotated.word] = annotated.head_fit
        self.label_fit[annotated.word] = annotated.label_fit
        self.fit = self.head_fit + self.label_fit
        self.voted = corpus.relation_of[votes.label]
        self.upheld = ((votes.head == corpus.head) & (self.voted == self.relation)).mean(axis=0)
        self.agreeing = (votes.head[:, self.word] == self.head) & (
            self.voted[:, self.word] == self.new
        )

    def _by_relation(self, values: Floats | Flags, prior: float) -> Floats:
        return (np.bincount(self.relation, values) + prior) / (np.bincount(self.relation) + 1)

    def cloze(self) -> Signs:
        proposals, word = self.proposals, self.word
        return {
            "old_head_fit": self.head_fit[word],
            "old_label_fit": self.label_fit[word],
            "old_surprise": np.sqrt(np.maximum(-self.fit[word], 0)),
            "new_head_fit": proposals.head_fit,
            "new_label_fit": proposals.label_fit,
            "new_probability": np.exp(proposals.head_fit + proposals.label_fit),
            # A label that the models seldom get right is no surprise when they miss it again.
            "usual_fit": self._by_relation(self.fit[:-1], -3)[self.old],
        }

    def committee(self) -> Signs:
        heads, relations = self.votes.head[:, self.word], self.voted[:, self.word]
        usually = self._by_relation(self.upheld, 0)
        return {
            "votes_for": self.agreeing.mean(axis=0),
            "votes_for_head": (heads == self.head).mean(axis=0) * (self.head != self.old_head),
            "votes_for_label": (relations == self.new).mean(axis=0) * (self.new != self.old),
            "votes_against": self.upheld[self.word],
            "old_usually_upheld": usually[self.old],
            "new_usually_upheld": usually[self.new],
        }

    def structure(self) -> Signs:
        corpus, word, head, old_head = self.corpus, self.word, self.head, self.old_head
        size = len(corpus)
        crosses = self.shape.crosses(np.arange(size), corpus.head)
        uncrosses = crosses[word] & ~self.shape.crosses(word, head)
        slots = number(
            np.r_[corpus.sentence, corpus.sentence[word]],
            np.r_[corpus.head, head],
            np.r_[self.relation, self.new],
        )
        filled = _counts(slots, size)
        doubling = np.log(self._by_relation(filled[:size] > 1, 0.5))
        return {
            "same_head": head == old_head,
            "same_label": self.new == self.old,
            "moves_up": (old_head != NONE) & (corpus.head[old_head] == head),
            "moves_down": (head != NONE) & (corpus.head[head] == old_head),
            # Crossing means little where the relation often crosses, as free word order makes it.
            "uncrosses": uncrosses * -np.log(self._by_relation(crosses, 0.5))[self.old],
            "old_is_double": (filled[word] > 1) * doubling[self.old],
            "new_is_double": (filled[size:] > 0) * doubling[self.new],
        }

    def surroundings(self) -> Signs:
        """Trouble nearby suggests that the fault lies with another word, or with a tag."""
        corpus, word, old_head = self.corpus, self.word, self.old_head
        family = np.bincount(corpus.head + 1, self.fit[:-1])[old_head + 1] - self.fit[word]
        frequency = occurrences(corpus.lower)
        return {
            "new_head_own_fit": self.fit[self.head],
            "sibling_fit": np.where(old_head == NONE, 0, np.maximum(family, -10)),
            "tag_share": np.log(occurrences(corpus.lower, corpus.tag) / frequency)[word],
        }

    def view_tallies(self) -> dict[str, tuple[Tally, Tally]]:
        size = len(self.corpus)
        arcs = np.r_[np.arange(size), self.word], np.r_[self.corpus.head, self.head]
        seen = Surroundings(self.shape, *arcs)
        patterns = {name: number(*map(seen.__getitem__, v.split())) for name, v in VIEWS.items()}
        return {
            name: (
                _tally(pattern[:size], self.relation, pattern[self.word], self.old, self.new),
                _tally(pattern[:size], self.relation, pattern[size:], self.old, self.new),
            )
            for name, pattern in patterns.items()
        }

    def nucleus_tallies(self, variation: Variation) -> tuple[Tally, Tally]:
        """Where the head changes, each of the two pairs is `NIL` before or after."""
        labels = relations_of(self.corpus, variation.label)
        nucleus = np.append(variation.nucleus, NONE)
        old = 2 * self.old + (self.old_head > self.word)
        new = 2 * self.new + (self.head > self.word)
        stays = self.head == self.old_head
        now, then = (nucleus[variation.index(self.word, h)] for h in (self.old_head, self.head))
        return (
            _tally(variation.nucleus, labels, now, old, np.where(stays, new, NIL)),
            _tally(variation.nucleus, labels, then, np.where(stays, old, NIL), new),
        )

    def is_among(self, word: Ints, head: Ints, label: Ints) -> Flags:
        arcs = number(
            np.r_[word, self.word],
            np.r_[head, self.head],
            np.r_[self.corpus.relation_of[label], self.new],
        )
        return _counts(arcs, len(word))[len(word) :] > 0


def _tally(patterns: Ints, labels: Ints, asked: Ints, old: Ints, new: Ints) -> Tally:
    size = len(patterns)
    pairs = number(np.r_[patterns, asked, asked], np.r_[labels, old, new])
    old_count, new_count = _counts(pairs, size)[size:].reshape(2, -1)
    return Tally(old_count, new_count, _counts(number(np.r_[patterns, asked]), size)[size:])


def _counts(numbers: Ints, size: int) -> Ints:
    """For each number, how often it stands among the first `size`."""
    return np.bincount(numbers[:size], minlength=numbers.max(initial=0) + 1)[numbers]
