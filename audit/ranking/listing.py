"""Turning what an audit found from numbers into rows of text."""

from __future__ import annotations

import numpy as np
import pandas as pd

from rehang.audit.audited_files import AuditedFiles
from rehang.audit.detection import Detection
from rehang.audit.detectors.committee import MEMBERS
from rehang.audit.detectors.nuclei import label_name
from rehang.audit.ranking.explaining import Explainer
from rehang.audit.ranking.order import Ranking
from rehang.audit.review.review_file import COLUMNS, suggestion
from rehang.treebank.sentence import Sentence

NUCLEUS_COLUMNS = (
    *("nucleus", "file", "sent_id", "left_id", "right_id", "left", "right", "label", "corrected"),
)


def list_suggestions(
    audited: AuditedFiles, found: Detection, ranking: Ranking
) -> tuple[pd.DataFrame, tuple[Sentence, ...]]:
    """The rows of the review file, and the sentence of each."""
    corpus, listed = found.shape.corpus, found.evidence.proposals[ranking.proposal]
    explainer = Explainer(audited.treebank, found.shape, found.evidence, MEMBERS)
    arcs = np.c_[corpus.word_id(listed.word), corpus.word_id(listed.head), listed.label].tolist()
    rows, sentences = [], []
    for n, (word, head, label) in enumerate(arcs):
        index = corpus.sentence[listed.word[n]]
        sentence, place = audited.treebank.sentences[index], audited.places[index]
        row = suggestion(sentence, place, word, head, corpus.label_names[label])
        row["rank"], row["group"] = n + 1, int(ranking.group[n])
        row["score"] = round(float(ranking.score[n]), 3)
        row["evidence"] = explainer.explain(ranking.proposal[n])
        rows.append(row)
        sentences.append(sentence)
    return pd.DataFrame(rows, columns=COLUMNS), tuple(sentences)


def list_nuclei(audited: AuditedFiles, found: Detection) -> pd.DataFrame:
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
    rows = []
    for nucleus, index, left, right, *labels in sorted(table.tolist()):
        sentence, place = audited.treebank.sentences[index], audited.places[index]
        forms = sentence.forms[left - 1], sentence.forms[right - 1]
        names = (label_name(corpus, label) for label in labels)
        rows.append((nucleus, place.file, place.name(sentence), left, right, *forms, *names))
    return pd.DataFrame(rows, columns=NUCLEUS_COLUMNS)
