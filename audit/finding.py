"""The audit: from a treebank to a ranked list of the words most worth a second look."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from contextlib import ExitStack
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from rehang.audit.corpus import Corpus
from rehang.audit.detectors.committee import held_out_votes
from rehang.audit.detectors.nuclei import Nils, Unit
from rehang.audit.evaluation.precision import paper_tables, precision_table
from rehang.audit.evaluation.truth import Truth, align
from rehang.audit.ranking.listing import list_nuclei, list_suggestions
from rehang.audit.ranking.order import Ranking, rank, scores
from rehang.audit.result import KIND, OUTPUTS, Audit, protect_decisions, save_audit
from rehang.audit.review.review_file import read_review
from rehang.audit.searching import Search, search
from rehang.audit.subject import Subject
from rehang.harness.execution.workers import Workers
from rehang.harness.store.fingerprint import SHOWN, data_digest, digest, signature
from rehang.harness.store.run_folder import REPORT, RunFolder
from rehang.treebank.errors import RehangError, unknown_name
from rehang.treebank.reading import ReadOptions
from rehang.treebank.scheme import Scheme
from rehang.treebank.sources import Source, load

log = logging.getLogger("rehang")

FEW_WORDS = 3_000


def find_errors(
    treebank: Source,
    out: str | Path | None = None,
    *,
    against: Source | None = None,
    top: int = 1000,
    skip_rejected: str | Path | Iterable[str | Path] = (),
    unit: Unit = "form",
    nils: Nils = "strict",
    seed: int = 1,
    jobs: int | None = None,
    cluster: str | None = None,
    scheme: str | Path | Scheme | None = None,
    encoding: str | None = None,
    skip_invalid: bool = False,
) -> Audit:
    """List the words whose head or label is most likely wrong, each with a fix and a reason.

    Args:
        out: The folder for the review file, `suggestions.tsv`, and for all else that is found.
        against: A later release or a corrected copy. It adds tables, and changes no suggestion.
        top: The most rows to list.
        skip_rejected: Earlier review files. The words that they reject are not listed again.
        unit: What makes the words of a variation nucleus the same: "form" or "lemma".
        nils: "strict" counts an unrelated pair only if the words between match too; or "plain".
    """
    _check(top, unit, nils, seed)
    workers = Workers(jobs, cluster)
    subject = Subject(treebank, ReadOptions(scheme, encoding, skip_invalid))
    audited, corpus = subject.treebank, Corpus.of(subject.treebank)
    if corpus.punctuation.all():
        raise RehangError(f"{audited.name} has only punctuation, which is not audited.")
    if len(corpus) < FEW_WORDS:
        log.warning("%d words show few patterns, so expect mostly false alarms.", len(corpus))
    reviews = [skip_rejected] if isinstance(skip_rejected, str | PathLike) else skip_rejected
    rejected = sorted({w for review in reviews for w in subject.rejected(read_review(review))})
    left_out = np.array([corpus.starts[index] + word - 1 for index, word in rejected], dtype=int)
    facts = {"scheme": audited.scheme.name, "unit": unit, "nils": nils, "seed": seed, "top": top}
    facts["data"] = data_digest(audited)[:SHOWN]
    if rejected:
        facts["rejected"] = digest(rejected)[:SHOWN]
    truth = None
    if against is not None:
        newer = load(against, ReadOptions(audited.scheme, encoding, skip_invalid))
        truth, facts["against"] = align(audited, corpus, newer), data_digest(newer)[:SHOWN]

    with ExitStack() as stack:
        folder = None
        if out is not None:
            folder = stack.enter_context(RunFolder(Path(out), KIND, (*OUTPUTS, REPORT)))
            protect_decisions(folder)
        votes = held_out_votes(audited, corpus, seed, workers, folder)
        found = search(corpus, votes, workers, seed, unit, nils)
        whole = rank(found.shape, found.evidence.proposals, scores(found.evidence.signs), left_out)
        ranking = Ranking(whole.proposal[:top], whole.group[:top], whole.score[:top])
        suggestions, sentences = list_suggestions(subject, found, ranking)
        tables = _tables(found, ranking, len(rejected), truth)
        stamp = signature(command=KIND, **facts)
        audit = Audit(
            suggestions, sentences, tables, stamp, audited.name, list_nuclei(subject, found)
        )
        if folder:
            save_audit(audit, folder)
    return audit


def _check(top: int, unit: str, nils: str, seed: int) -> None:
    if unit not in ("form", "lemma"):
        raise unknown_name("unit", unit, ("form", "lemma"))
    if nils not in ("strict", "plain"):
        raise unknown_name("kind of NIL", nils, ("strict", "plain"))
    if top < 1:
        raise RehangError(f"The number of rows must be 1 or more; got {top}.")
    if seed < 0:
        raise RehangError(f"The seed must be 0 or more; got {seed}.")


def _tables(
    found: Search, ranking: Ranking, rejected: int, truth: Truth | None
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
