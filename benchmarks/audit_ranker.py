"""The precision of the audit's ranked list, on real corrections and on planted errors.

    REHANG_DATA=FOLDER python benchmarks/audit_ranker.py [-p neural] [--fit] [--cache DIR]

Prints Markdown tables. Each treebank is ranked by weights that were fitted without it, first with
no answers and then with those of a simulated reviewer. --fit also fits the weights on all of them
(of EWT, on every second document) and stores these. --cache keeps what the detectors found.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from audit_fitting import fit_ranker, sample_of
from audit_reviewer import review
from audit_trials import EWT, OLDER, PLANTED, Trial, load_trial

from rehang.audit.corpus import Flags
from rehang.audit.evaluation.precision import Hits, hits
from rehang.audit.learning.answers import Answer
from rehang.audit.ranking.feedback import Reranker
from rehang.audit.ranking.network import WEIGHTS_FILE, Ranker, stored_rankers

ROWS = 500
PLANTED_ROWS = 100


def percents(found: Hits) -> list[float]:
    return [100 * flags[found.known].mean() for flags in found[1:]]


def measure(trial: Trial, rankers: list[Ranker], rows: int = ROWS) -> list[float]:
    """Changed, fixed and whole, without answers and with."""
    reranker = Reranker(evidence := trial.evidence(rankers))
    lists = reranker.listed((), rows), review(reranker, trial.truth, rows)
    return [share for listed in lists for share in percents(hits(evidence, listed, trial.truth))]


def without(words: Flags, trial: Trial, rankers: list[Ranker], rows: int = ROWS) -> list[float]:
    """With no answers, and these words left out."""
    corpus = (evidence := trial.evidence(rankers)).corpus
    at = np.flatnonzero(words | ~trial.truth.known)
    places = np.c_[corpus.sentence[at], corpus.word_id(at)].tolist()
    left_out = [Answer(sentence, word, teaches=False) for sentence, word in places]
    return percents(hits(evidence, Reranker(evidence).listed(left_out, rows), trial.truth))


def print_row(name: str, shares: list[float]) -> None:
    cells = [" / ".join(f"{s:.0f}" for s in part) for part in (shares[:3], shares[3:])]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def store(parser: str, ranker: Ranker) -> None:
    """A line for each input, so that a new fit makes a readable diff."""
    stored = json.loads(WEIGHTS_FILE.read_bytes()) if WEIGHTS_FILE.exists() else {}
    stored[parser] = {name: network._asdict() for name, network in ranker._asdict().items()}
    text = json.dumps(stored, separators=(",", ":"))
    WEIGHTS_FILE.write_text(
        text.replace("],", "],\n").replace("{", "{\n").replace("},", "},\n") + "\n"
    )


def compare(parser: str, refit: bool, cache: Path | None) -> None:
    """Of the treebanks with planted errors, the first is for the fit and the rest for checking."""
    for_fit, *for_check = PLANTED
    trials = {name: load_trial(name, "beam", cache) for name in (*OLDER, EWT, for_fit)}
    samples = {name: sample_of(trial) for name, trial in trials.items()}
    if parser == "neural":
        trials = {name: load_trial(name, parser, cache) for name in (*OLDER, EWT)}
    further = {name: sample_of(trial) for name, trial in trials.items() if parser == "neural"}

    def fitted(without: str) -> list[Ranker]:
        base = fit_ranker([sample for name, sample in samples.items() if name != without])
        rest = [sample for name, sample in further.items() if name != without]
        return [base, fit_ranker(rest, base)] if rest else [base]

    if refit:
        for name, ranker in zip(("beam", "neural"), fitted(""), strict=False):
            store(name, ranker)
    print(f"| First {ROWS}: changed / fixed / whole (%) | No answers | Simulated |\n|---|---|---|")
    measured, lawful = [], []
    for name in OLDER:
        trial, unseen = trials[name], fitted(name)
        measured.append(measure(trial, unseen))
        lawful.append(without(trial.found.violations.words, trial, unseen))
        print_row(name, measured[-1])
    print_row("Mean of the six", np.mean(measured, axis=0))
    print_row("The same, of words that break no rule", np.mean(lawful, axis=0))
    shipped = stored_rankers(parser)
    print_row(EWT, measure(trials[EWT], fitted(EWT)))
    print_row(f"{EWT}, stored weights", measure(trials[EWT], shipped))
    untuned = without(trials[EWT].tuning, trials[EWT], shipped, ROWS // 2)
    print_row(f"{EWT}, untuned half, {ROWS // 2} rows, stored weights", untuned)
    if parser == "beam":
        for name in for_check:
            shares = measure(load_trial(name, parser, cache), shipped, PLANTED_ROWS)
            print_row(f"{name}, planted, {PLANTED_ROWS} rows", shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-p", "--parser", choices=("beam", "neural"), default="beam")
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--cache", type=Path)
    arguments = parser.parse_args()
    compare(arguments.parser, arguments.fit, arguments.cache)


if __name__ == "__main__":
    main()
