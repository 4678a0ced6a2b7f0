"""Words in clusters that are not independent: sentences, documents and folds."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

import numpy as np

from rehang.harness.evaluation.metrics import Floats, Hits, percent
from rehang.treebank.arrays import Indices, Words
from rehang.treebank.sentence import Sentence

_DOCUMENT = re.compile(r"#\s*(?:newdoc\b(?:\s+id)?|doc(?:ument)?_id\b)\s*=?\s*(.*)")
_LEAST_FREEDOM = 2


def documents(sentences: Sequence[Sentence], folds: Indices) -> Indices:
    """The document of each sentence. One that no mark precedes in its fold stands alone."""
    numbers: dict[object, int] = {}
    found = []
    current: object = None
    starts_fold = np.diff(folds, prepend=-1).tolist()
    for index, sentence in enumerate(sentences):
        if starts_fold[index]:
            current = None
        for comment in sentence.comments:
            if "doc" in comment and (mark := _DOCUMENT.match(comment)):
                current = mark[1].strip() or ("unnamed", index)
        found.append(numbers.setdefault(current or index, len(numbers)))
    return np.array(found, np.int64)


class Clusters:
    """Adds up values per word into one count per construction and sentence.

    Only the pairs of a construction and a sentence that have words are kept, in one flat array.
    """

    def __init__(self, constructions: Mapping[str, Indices], words: Words, folds: Indices) -> None:
        self.names = list(constructions)
        self._members = np.concatenate(list(constructions.values()))
        self.words = np.array([len(members) for members in constructions.values()])
        construction = np.repeat(np.arange(len(self.names)), self.words)
        sentence = words.sentence[self._members]
        is_first = np.diff(construction * len(words.sentences) + sentence, prepend=-1) != 0
        self._starts = np.flatnonzero(is_first)
        self.construction, self.sentence = construction[is_first], sentence[is_first]
        self.sizes = np.diff(self._starts, append=len(self._members)).astype(float)
        self.sentences = np.bincount(self.construction, minlength=len(self.names))

        self.by_sentence = Grouping(self, np.arange(len(folds)))
        document = documents(words.sentences, folds)
        has_documents = document.max(initial=0) + 1 < len(folds)
        self.by_document = Grouping(self, document) if has_documents else None
        self.by_fold = Grouping(self, folds) if folds.any() else None

    def counts(self, hits: Hits, metric: str) -> Floats:
        """Right words per construction and sentence. `all` is scaled to give F1."""
        counts: Floats = np.add.reduceat(hits[metric][self._members], self._starts, dtype=float)
        if hits.extra_words:
            counts[self.construction == 0] *= self.words[0] / (self.words[0] + hits.extra_words / 2)
        return counts

    def totals(self, counts: Floats) -> Floats:
        """From counts per construction and sentence to counts per construction."""
        return np.bincount(self.construction, counts, len(self.names)).astype(float)

    def residuals(self, counts: Floats) -> Floats:
        """How far each count lies from what its construction's mean would give."""
        share = self.totals(counts) / np.maximum(self.words, 1)
        residuals: Floats = counts - share[self.construction] * self.sizes
        return residuals


class Grouping:
    """Sentences in groups, which are taken to be independent of each other."""

    def __init__(self, clusters: Clusters, group_of_sentence: Indices) -> None:
        self._words = clusters.words
        groups = int(group_of_sentence.max(initial=0)) + 1
        pairs = clusters.construction * groups + group_of_sentence[clusters.sentence]
        distinct, self._group = np.unique(pairs, return_inverse=True)
        self._construction = distinct // groups
        share = np.bincount(self._group, clusters.sizes) / self._words[self._construction]
        # A large group pulls the mean its way, which shrinks its residual (Bell and McCaffrey).
        self._unbiasing = (share < 1) / np.maximum(1 - share, 1e-12)
        effective_groups = 1 / np.maximum(self._per_construction(share**2), 1e-12)
        self.freedom: Floats = np.maximum(effective_groups - 1, _LEAST_FREEDOM)

    def _per_construction(self, values: Floats) -> Floats:
        return np.bincount(self._construction, values, len(self._words)).astype(float)

    def variance(self, residuals: Floats) -> Floats:
        """Of a percentage when whole groups are resampled: the bootstrap's limit, in one pass."""
        squares = self._unbiasing * np.bincount(self._group, residuals) ** 2
        return percent(np.sqrt(self._per_construction(squares)), self._words) ** 2
