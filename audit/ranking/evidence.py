"""What speaks for and against each proposal, as numbers that mean the same in any language."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from rehang.audit.corpus import NONE, Flags, Floats, Ints, number, occurrences
from rehang.audit.detectors.committee import Votes
from rehang.audit.detectors.nuclei import NIL, Variation, pair_label, relations_of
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

Features = dict[str, Floats | Ints | Flags]


class Counts(NamedTuple):
    """How often the pattern of an arc has the annotated relation, the proposed one, and any."""

    old: Ints
    new: Ints
    total: Ints


@dataclass(frozen=True)
class Evidence:
    proposals: Proposals
    features: pd.DataFrame
    """One row a proposal: what the ranker weighs."""
    counts: dict[str, tuple[Counts, Counts]]
    """By view, and for `nucleus`: with the annotated head, and with the proposed one."""
    parsers_for: Ints
    """How many members of the committee agree with each proposal."""


def gather(
    shape: Shape,
    annotated: Proposals,
    proposals: Proposals,
    votes: Votes,
    variation: Variation,
    corrected: Ints,
) -> Evidence:
    """`corrected` holds the labels that the paper's best corrector gives to the pairs that vary."""
    arcs = _Extractor(shape, annotated, proposals, votes)
    counts = {"nucleus": arcs.nucleus_counts(variation), **arcs.view_counts()}
    features = arcs.cloze() | arcs.committee() | arcs.structure() | arcs.surroundings()
    features["corrector"] = arcs.is_among(*variation.arcs(corrected))
    for name, (now, then) in counts.items():
        if name == "nucleus":
            features["nucleus_for"] = np.log1p(then.new)
            features["nucleus_against"] = np.log1p(now.old)
            features["nucleus_varies"] = now.total > now.old
        else:
            features[f"{name}_old_share"] = np.log((now.old - 0.5) / now.total)
            features[f"{name}_new_share"] = np.log((then.new + 0.5) / (then.total + 1))
    table = pd.DataFrame(features, dtype=np.float64)
    return Evidence(proposals, table, counts, arcs.agreeing.sum(axis=0))


class _Extractor:
    """Groups of features. `old` and `new` are the annotated and the proposed relation."""

    def __init__(
        self, shape: Shape, annotated: Proposals, proposals: Proposals, votes: Votes
    ) -> None:
        corpus = self.corpus = shape.corpus
        self.shape, self.proposals, self.votes = shape, proposals, votes
        self.relation = corpus.relation[:-1]
        self.word, self.head = proposals.word, proposals.head
        self.old_head, self.old = corpus.head[self.word], self.relation[self.word]
        self.new = corpus.relation_of[proposals.label]
        self.head_logp, self.label_logp = np.zeros((2, len(corpus) + 1))
        self.head_logp[annotated.word] = annotated.head_logp
        self.label_logp[annotated.word] = annotated.label_logp
        self.logp = self.head_logp + self.label_logp
        self.voted = corpus.relation_of[votes.label]
        self.upheld = ((votes.head == corpus.head) & (self.voted == self.relation)).mean(axis=0)
        self.agreeing = (votes.head[:, self.word] == self.head) & (
            self.voted[:, self.word] == self.new
        )

    def _by_relation(self, values: Floats | Flags, prior: float) -> Floats:
        """The mean over the words of each relation, with `prior` as one more word."""
        return (np.bincount(self.relation, values) + prior) / (np.bincount(self.relation) + 1)

    def cloze(self) -> Features:
        proposals, word = self.proposals, self.word
        return {
            "old_head_logp": self.head_logp[word],
            "old_label_logp": self.label_logp[word],
            "old_surprise": np.sqrt(np.maximum(-self.logp[word], 0)),
            "new_head_logp": proposals.head_logp,
            "new_label_logp": proposals.label_logp,
            "new_probability": np.exp(proposals.head_logp + proposals.label_logp),
            # A label that the models seldom get right is no surprise when they miss it again.
            "usual_logp": self._by_relation(self.logp[:-1], -3)[self.old],
        }

    def committee(self) -> Features:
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

    def structure(self) -> Features:
        corpus, word, head, old_head = self.corpus, self.word, self.head, self.old_head
        size = len(corpus)
        crosses = self.shape.crosses(np.arange(size), corpus.head)
        uncrosses = crosses[word] & ~self.shape.crosses(word, head)
        slots = number(
            np.r_[corpus.sentence, corpus.sentence[word]],
            np.r_[corpus.head, head],
            np.r_[self.relation, self.new],
        )
        filled = _among_first(slots, size)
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

    def surroundings(self) -> Features:
        """Trouble nearby suggests that the fault lies with another word, or with a tag."""
        corpus, word, old_head = self.corpus, self.word, self.old_head
        of_dependents = np.bincount(corpus.head + 1, self.logp[:-1])
        of_siblings = of_dependents[old_head + 1] - self.logp[word]
        frequency = occurrences(corpus.lower)
        return {
            "new_head_own_logp": self.logp[self.head],
            "sibling_logp": np.where(old_head == NONE, 0, np.maximum(of_siblings, -10)),
            "tag_share": np.log(occurrences(corpus.lower, corpus.tag) / frequency)[word],
        }

    def view_counts(self) -> dict[str, tuple[Counts, Counts]]:
        size = len(self.corpus)
        arcs = np.r_[np.arange(size), self.word], np.r_[self.corpus.head, self.head]
        seen = Surroundings(self.shape, *arcs)
        patterns = {name: number(*map(seen.__getitem__, v.split())) for name, v in VIEWS.items()}
        return {
            name: (
                _count(pattern[:size], self.relation, pattern[self.word], self.old, self.new),
                _count(pattern[:size], self.relation, pattern[size:], self.old, self.new),
            )
            for name, pattern in patterns.items()
        }

    def nucleus_counts(self, variation: Variation) -> tuple[Counts, Counts]:
        """Where the head changes, each of the two pairs is `NIL` before or after."""
        labels = relations_of(self.corpus, variation.label)
        nucleus = np.append(variation.nucleus, NONE)
        old = pair_label(self.old, self.old_head > self.word)
        new = pair_label(self.new, self.head > self.word)
        stays = self.head == self.old_head
        now, then = (nucleus[variation.index(self.word, h)] for h in (self.old_head, self.head))
        return (
            _count(variation.nucleus, labels, now, old, np.where(stays, new, NIL)),
            _count(variation.nucleus, labels, then, np.where(stays, old, NIL), new),
        )

    def is_among(self, word: Ints, head: Ints, label: Ints) -> Flags:
        arcs = number(
            np.r_[word, self.word],
            np.r_[head, self.head],
            np.r_[self.corpus.relation_of[label], self.new],
        )
        return _among_first(arcs, len(word))[len(word) :] > 0


def _count(patterns: Ints, labels: Ints, asked: Ints, old: Ints, new: Ints) -> Counts:
    size = len(patterns)
    pairs = number(np.r_[patterns, asked, asked], np.r_[labels, old, new])
    old_count, new_count = _among_first(pairs, size)[size:].reshape(2, -1)
    return Counts(old_count, new_count, _among_first(number(np.r_[patterns, asked]), size)[size:])


def _among_first(numbers: Ints, size: int) -> Ints:
    """For each number, how often it stands among the first `size`."""
    return np.bincount(numbers[:size], minlength=numbers.max(initial=0) + 1)[numbers]
