"""The tables that say how well the paper's correctors and the ranked list foresee a truth."""

from __future__ import annotations

from collections import defaultdict
from math import nan

import numpy as np
import pandas as pd

from rehang.audit.corpus import NONE, CodedCorpus, Flags, Ints, number, occurrences, sole_winners
from rehang.audit.detectors.correctors import MODELS, run_correctors
from rehang.audit.detectors.nuclei import Pairs, Variation, pair_labels, relations_of
from rehang.audit.evaluation.truth import Truth
from rehang.audit.ranking.proposals import Proposals

CUTS = (100, 500, 1000)


def percent(flags: Flags) -> float:
    return round(100 * float(flags.mean()), 2) if len(flags) else nan


def paper_tables(pairs: Pairs, variation: Variation, truth: Truth) -> dict[str, pd.DataFrame]:
    """Tables 1 to 4, over the places of the nuclei that the truth has. Subtypes do not count."""
    known = truth.known[variation.left] & truth.known[variation.right]
    right = pair_labels(truth.head, truth.relation, variation.left, variation.right)[known]
    annotated = relations_of(pairs.corpus, variation.label)[known]

    def judged(labels: Ints) -> dict[str, object]:
        given = relations_of(pairs.corpus, labels)[known]
        changed = given != annotated
        return {
            "changes": int(changed.sum()),
            "changed": percent((given == right)[changed]),
            "overall": percent(given == right),
        }

    tables: dict[str, list[dict[str, object]]] = defaultdict(list)
    for table, model, classes_from, labels in run_correctors(pairs, variation.positions):
        row: dict[str, object] = {"model": str(model)}
        if table == 1:
            nucleus, context = MODELS[model]
            row |= {"nucleus": nucleus, "context": context, "fit": percent(labels == pairs.label)}
        else:
            row["classes"] = str(classes_from)
        tables[f"table{table}"].append(row | judged(labels[variation.positions]))
    for name, labels in (("no change", variation.label), ("majority", _majority(variation))):
        everywhere = pairs.label.copy()
        everywhere[variation.positions] = labels
        fit = percent(everywhere == pairs.label)
        row = {"model": name, "nucleus": "", "context": "", "fit": fit}
        tables["table1"].append(row | judged(labels))
    return {name: pd.DataFrame(rows) for name, rows in tables.items()}


def _majority(variation: Variation) -> Ints:
    """The commonest label of each nucleus. Where there is a tie, nothing changes."""
    nucleus, label = variation.nucleus, variation.label
    distinct = np.unique(number(nucleus, label), return_index=True)[1]
    votes = occurrences(nucleus, label)[distinct]
    winner = sole_winners(nucleus[distinct], label[distinct], votes, len(nucleus))[nucleus]
    return np.where(winner == NONE, label, winner)


def hits(corpus: CodedCorpus, proposals: Proposals, truth: Truth) -> tuple[Flags, Flags]:
    """For each proposal, whether the truth changed the word, and whether in this very way."""
    word, relation = proposals.word, corpus.relation_of[proposals.label]
    same = (truth.head[word] == proposals.head) & (truth.relation[word] == relation)
    return truth.changed[word], truth.changed[word] & same


def precision_table(corpus: CodedCorpus, listed: Proposals, truth: Truth) -> pd.DataFrame:
    """`checked` leaves out the rows whose word the truth does not have."""
    changed, fixed = hits(corpus, listed, truth)
    rows = []
    for cut in sorted({min(cut, len(changed)) for cut in CUTS}):
        known = np.flatnonzero(truth.known[listed.word[:cut]])
        rows.append((cut, len(known), percent(changed[known]), percent(fixed[known])))
    return pd.DataFrame(rows, columns=["rows", "checked", "changed", "fixed"])
