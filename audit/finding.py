"""The audit: from a treebank to a ranked list of the words most worth a second look."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd

from rehang.audit.audited_files import AuditedFiles
from rehang.audit.corpus import CodedCorpus
from rehang.audit.detection import Detection, detect
from rehang.audit.detectors.committee import held_out_votes
from rehang.audit.detectors.nuclei import Nils, Unit
from rehang.audit.evaluation.precision import paper_tables, precision_table
from rehang.audit.evaluation.truth import Truth, align
from rehang.audit.ranking.listing import list_nuclei, list_suggestions
from rehang.audit.ranking.order import Ranking, rank, scores
from rehang.audit.result import KIND, OUTPUTS, Audit, protect_decisions, save_audit
from rehang.audit.review.review_file import read_review
from rehang.harness.execution.workers import Workers
from rehang.harness.store.fingerprint import SHOWN, data_digest, digest, signature
from rehang.harness.store.run_folder import RunFolder
from rehang.treebank.errors import RehangError, unknown_name
from rehang.treebank.reading import ReadOptions
from rehang.treebank.sources import Source, load

log = logging.getLogger("rehang")

FEW_WORDS = 3_000


@dataclass(frozen=True)
class AuditSettings:
    unit: Unit
    nils: Nils
    seed: int
    top: int

    def __post_init__(self) -> None:
        if self.unit not in get_args(Unit):
            raise unknown_name("unit", self.unit, get_args(Unit))
        if self.nils not in get_args(Nils):
            raise unknown_name("kind of NIL", self.nils, get_args(Nils))
        if self.top < 1:
            raise RehangError(f"The number of rows must be 1 or more; got {self.top}.")
        if self.seed < 0:
            raise RehangError(f"The seed must be 0 or more; got {self.seed}.")


def run_audit(
    source: Source,
    options: ReadOptions,
    settings: AuditSettings,
    workers: Workers,
    out: str | Path | None,
    against: Source | None,
    reviews: Iterable[str | Path],
) -> Audit:
    """All that `rehang.find_errors` does, but for the review page."""
    audited = AuditedFiles(source, options)
    treebank, corpus = audited.treebank, CodedCorpus.of(audited.treebank)
    if corpus.punctuation.all():
        raise RehangError(f"{treebank.name} has only punctuation, which is not audited.")
    if len(corpus) < FEW_WORDS:
        log.warning("%d words show few patterns, so expect mostly false alarms.", len(corpus))
    rejected = sorted({w for review in reviews for w in audited.rejected(read_review(review))})
    left_out = np.array([corpus.starts[index] + word - 1 for index, word in rejected], dtype=int)
    facts = {"scheme": treebank.scheme.name, **asdict(settings)}
    facts["data"] = data_digest(treebank)[:SHOWN]
    if rejected:
        facts["rejected"] = digest(rejected)[:SHOWN]
    truth = None
    if against is not None:
        newer = load(against, replace(options, scheme=treebank.scheme))
        truth, facts["against"] = align(treebank, corpus, newer), data_digest(newer)[:SHOWN]

    with nullcontext() if out is None else RunFolder(Path(out), KIND, OUTPUTS) as folder:
        if folder:
            protect_decisions(folder)
        votes = held_out_votes(treebank, corpus, settings.seed, workers, folder)
        found = detect(corpus, votes, workers, settings.seed, settings.unit, settings.nils)
        whole = rank(
            found.shape, found.evidence.proposals, scores(found.evidence.features), left_out
        )
        top = slice(settings.top)
        ranking = Ranking(whole.proposal[top], whole.group[top], whole.score[top])
        suggestions, sentences = list_suggestions(audited, found, ranking)
        tables = _tables(found, ranking, len(rejected), truth)
        nuclei, stamp = list_nuclei(audited, found), signature(command=KIND, **facts)
        audit = Audit(suggestions, sentences, tables, stamp, treebank.name, nuclei)
        if folder:
            save_audit(audit, folder)
    return audit


def _tables(
    found: Detection, ranking: Ranking, rejected: int, truth: Truth | None
) -> dict[str, pd.DataFrame]:
    corpus, variation = found.shape.corpus, found.variation
    counts = {
        "sentences": len(corpus.starts) - 1,
        "words, without punctuation": np.sum(~corpus.punctuation),
        "variation nuclei": variation.nucleus.max(initial=-1) + 1,
        "places of those nuclei": len(variation.positions),
        "suggestions": len(ranking.proposal),
        "groups of suggestions": ranking.group.max(initial=0),
    }
    if rejected:
        counts["words left out as rejected"] = rejected
    tables = {}
    if truth is not None:
        counts["words that the newer version has"] = np.sum(truth.known & ~corpus.punctuation)
        counts["words that it changed"] = np.sum(truth.changed & ~corpus.punctuation)
        listed = found.evidence.proposals[ranking.proposal]
        tables = paper_tables(found.pairs, variation, truth)
        tables["precision"] = precision_table(corpus, listed, truth)
    return {"summary": pd.DataFrame(counts.items(), columns=["what", "count"]), **tables}
