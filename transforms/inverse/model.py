"""The learned inverse of one stage: an averaged perceptron that gives each word its mark."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from rehang.parsers import hashing
from rehang.parsers.compiling import inlined, kernel
from rehang.parsers.hashing import add_weights
from rehang.transforms.inverse.features import Numbers, Relatives
from rehang.treebank.disk.files import replacing
from rehang.treebank.scheme import Scheme
from rehang.treebank.sentence import Sentence

TABLE_BITS = 20
CUE_SHARE = 0.9
PASSES = 5
MARGIN = 10.0

Weights = NDArray[np.float32]
Features = NDArray[np.int32]


@dataclass(frozen=True)
class MarkModel:
    """A word chooses among the marks that its label had in training, the commonest first.

    The options of `labels[i]` are `options[bounds[i]:bounds[i + 1]]`, as indices of `marks`. The
    weights of a feature for those options lie side by side.
    """

    marks: NDArray[np.str_]
    labels: Numbers
    bounds: Numbers
    options: Numbers
    cues: Numbers
    weights: Weights

    @classmethod
    def fit(
        cls,
        sentences: Sequence[Sentence],
        marks: Sequence[Mapping[int, str]],
        scheme: Scheme,
        seed: int,
    ) -> Self:
        relatives = Relatives(sentences, scheme)
        names = sorted({"", *(mark for some in marks for mark in some.values())})
        numbers = {mark: number for number, mark in enumerate(names)}
        gold = np.zeros_like(relatives.sentence_of)
        places = [
            at + w for at, some in zip(relatives.offsets.tolist(), marks, strict=True) for w in some
        ]
        gold[places] = [numbers[mark] for some in marks for mark in some.values()]
        labels, label_of = np.unique(relatives.values["label"], return_inverse=True)
        pairs, pair_of, counts = np.unique(
            label_of * len(names) + gold, return_inverse=True, return_counts=True
        )
        order = np.lexsort((-counts, pairs // len(names)))
        bounds = np.searchsorted(pairs // len(names), np.arange(len(labels) + 1))
        answers = np.argsort(order)[pair_of] - bounds[label_of]
        widths = np.diff(bounds)[label_of]
        words = np.flatnonzero(widths > 1)
        cues = labels[np.bincount(label_of, gold > 0) > CUE_SHARE * np.bincount(label_of)]
        relatives.add_cues(cues)
        random = np.random.default_rng(seed)
        visits = np.concatenate([random.permutation(len(words)) for _ in range(PASSES)])
        tables = np.zeros((4, (1 << TABLE_BITS) + len(names)), np.float32)
        _train(tables, relatives.features(words, TABLE_BITS), widths[words], answers[words], visits)
        options = pairs[order] % len(names)
        return cls(np.array(names), labels, bounds, options, cues, tables[0].copy())

    def predict(self, sentences: Sequence[Sentence], scheme: Scheme) -> list[dict[int, str]]:
        """For each sentence, its marks by word number. An unseen label gets none."""
        relatives = Relatives(sentences, scheme)
        relatives.add_cues(self.cues)
        words = np.flatnonzero(np.isin(relatives.values["label"], self.labels))
        label_of = np.searchsorted(self.labels, relatives.values["label"][words])
        widths, chosen = np.diff(self.bounds)[label_of], self.bounds[label_of]
        features = relatives.features(words[widths > 1], TABLE_BITS)
        best, scores = np.empty(len(features), np.int64), np.empty(len(self.marks), np.float32)
        _choose(self.weights, features, widths[widths > 1], scores, best)
        chosen[widths > 1] += best
        marked = self.options[chosen] > 0
        words, marks = words[marked], self.marks[self.options[chosen[marked]]]
        found: list[dict[int, str]] = [{} for _ in sentences]
        indices = relatives.sentence_of[words]
        numbers = words - relatives.offsets[indices]
        for index, word, mark in zip(
            indices.tolist(), numbers.tolist(), marks.tolist(), strict=True
        ):
            found[index][word] = mark
        return found

    def save(self, path: Path) -> None:
        with replacing(path) as draft:
            np.savez_compressed(draft, **vars(self))

    @classmethod
    def load(cls, path: Path) -> Self:
        """Raises ValueError if the file is damaged."""
        try:
            with path.open("rb") as stream, np.load(stream, allow_pickle=False) as arrays:
                model = cls(*(arrays[field.name] for field in fields(cls)))
        except (BadZipFile, EOFError, NotImplementedError, zlib.error) as error:
            raise ValueError(f"{path.name}: {error}") from None
        widths = np.diff(model.bounds)
        # The kernels check no bounds.
        if not (
            model.weights.shape == ((1 << TABLE_BITS) + len(model.marks),)
            and len(widths) == len(model.labels)
            and 0 < widths.min() <= widths.max() <= len(model.marks)
            and (model.bounds[0], model.bounds[-1]) == (0, len(model.options))
            and 0 <= model.options.min() <= model.options.max() < len(model.marks)
        ):
            raise ValueError(f"{path.name}: its tables do not fit together")
        return model


@inlined
def _best(weights: Weights, row: Features, scores: Weights, answer: int) -> int:
    """The option with the best score. `answer` must win by a margin; -1 is no option."""
    for option in range(len(scores)):
        scores[option] = -MARGIN if option == answer else 0.0
    add_weights(scores, weights, row)
    best = 0
    for option in range(len(scores)):
        if scores[option] > scores[best]:
            best = option
    return best


@kernel(hashing)
def _choose(
    weights: Weights, features: Features, widths: Numbers, scores: Weights, chosen: Numbers
) -> None:
    for word in range(len(widths)):
        chosen[word] = _best(weights, features[word], scores[: widths[word]], -1)


@kernel(hashing)
def _train(
    tables: Weights, features: Features, widths: Numbers, answers: Numbers, visits: Numbers
) -> None:
    """`tables` holds the averaged weights, the current ones, update counts, and room for scores.

    Steps shrink as a feature is updated (AdaGrad), so that the words of a rare construction are
    not drowned by common features.
    """
    average, current, updates, scores = tables[0], tables[1], tables[2], tables[3]
    for visit, word in enumerate(visits):
        answer = answers[word]
        rival = _best(current, features[word], scores[: widths[word]], answer)
        if rival != answer:
            remaining = 1 - visit / len(visits)
            for place in features[word]:
                updates[place] += 1
                step = 1 / np.sqrt(updates[place])
                current[place + answer] += step
                current[place + rival] -= step
                average[place + answer] += step * remaining
                average[place + rival] -= step * remaining
