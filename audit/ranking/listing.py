"""Turning what an audit found from numbers into rows of text."""

from __future__ import annotations

import numpy as np
import pandas as pd

from rehang.audit.detectors.committee import MEMBERS
from rehang.audit.detectors.nuclei import label_name
from rehang.audit.ranking.explaining import Explainer
from rehang.audit.ranking.order import Ranking
from rehang.audit.review.review_file import COLUMNS, context_text
from rehang.audit.searching import Search
from rehang.audit.subject import Subject
from rehang.treebank.sentence import Sentence

NUCLEUS_COLUMNS = (
    *("nucleus", "file", "sent_id", "left_id", "right_id", "left", "right", "label", "corrected"),
)


def list_suggestions(
    subject: Subject, found: Search, ranking: Ranking
) -> tuple[pd.DataFrame, tuple[Sentence, ...]]:
    """The rows of the review file, and the sentence of each."""
    corpus, listed = found.shape.corpus, found.evidence.proposals[ranking.proposal]
    explainer = Explainer(subject.treebank, found.shape, found.evidence, MEMBERS)
    indices = corpus.sentence[listed.word]
    sentences = tuple(subject.treebank.sentences[index] for index in indices)
    places = np.c_[indices, corpus.word_id(listed.word), corpus.word_id(listed.head)].tolist()
    rows = [
        (
            *(n + 1, int(ranking.group[n]), subject.sentence_name(index), word),
            *(s.forms[word - 1], s.heads[word - 1], s.labels[word - 1]),
            *(head, corpus.label_names[listed.label[n]], round(float(ranking.score[n]), 3)),
            explainer.explain(ranking.proposal[n]),
            context_text(s, word, *subject.places[index]),
            "",
        )
        for n, (s, (index, word, head)) in enumerate(zip(sentences, places, strict=True))
    ]
    return pd.DataFrame(rows, columns=COLUMNS), sentences


def list_nuclei(subject: Subject, found: Search) -> pd.DataFrame:
    """Each place of each variation nucleus, with its label and that of the best corrector."""
    corpus, variation = found.shape.corpus, found.variation
    table = np.c_[
        variation.nucleus + 1,
        corpus.sentence[variation.left],
        corpus.word_id(variation.left),
        corpus.word_id(variation.right),
        variation.label,
        found.corrected,
    ]
    rows = [
        (
            *(nucleus, subject.places[index][0], subject.sentence_name(index), left, right),
            *(subject.treebank.sentences[index].forms[word - 1] for word in (left, right)),
            *(label_name(corpus, label) for label in labels),
        )
        for nucleus, index, left, right, *labels in sorted(table.tolist())
    ]
    return pd.DataFrame(rows, columns=NUCLEUS_COLUMNS)
