"""The costly part of an audit: running the detectors, and weighing what they say."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from rehang.audit.corpus import CodedCorpus
from rehang.audit.detection import Detection, detect
from rehang.audit.detectors.committee import held_out_votes
from rehang.audit.detectors.neural import held_out_arcs
from rehang.audit.detectors.nuclei import label_name
from rehang.audit.evidence import Evidence
from rehang.audit.ranking.features import Extractor
from rehang.audit.ranking.network import stored_rankers
from rehang.audit.ranking.weighing import weigh
from rehang.audit.review.review_file import Place
from rehang.harness.execution.workers import Workers
from rehang.harness.store.run_folder import RunFolder
from rehang.treebank.treebank import Treebank

NUCLEUS_COLUMNS = (
    *("nucleus", "file", "sent_id", "left_id", "right_id", "left", "right", "label", "corrected"),
)


def gather_evidence(
    treebank: Treebank,
    corpus: CodedCorpus,
    places: Sequence[Place],
    facts: dict[str, Any],
    workers: Workers,
    folder: RunFolder | None,
) -> Evidence:
    """`facts` has the `parser`, `encoder`, `seed`, `unit` and `nils`."""
    folds = treebank, corpus, facts["seed"], workers, folder
    votes = held_out_votes(*folds)
    neural = held_out_arcs(*folds, facts["encoder"]) if facts["parser"] == "neural" else None
    settings = (facts[name] for name in ("seed", "unit", "nils"))
    found = detect(treebank, corpus, votes, neural, workers, *settings)
    about = {"facts": facts, "nuclei": _nuclei(treebank, places, found).to_dict("list")}
    return weigh(treebank, places, Extractor(found), stored_rankers(facts["parser"]), about)


def _nuclei(treebank: Treebank, places: Sequence[Place], found: Detection) -> pd.DataFrame:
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
        sentence, place = treebank.sentences[index], places[index]
        forms = sentence.forms[left - 1], sentence.forms[right - 1]
        names = (label_name(corpus, label) for label in labels)
        rows.append((nucleus, place.file, place.name(sentence), left, right, *forms, *names))
    return pd.DataFrame(rows, columns=NUCLEUS_COLUMNS)
