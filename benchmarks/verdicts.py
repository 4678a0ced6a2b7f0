"""How often the verdicts are right, on real trainings of `beam` on cs-fictree-prague.

It trains the baseline and `placebo` with several seeds, and draws studies of three seeds a side
from them. Each study has seven placebos and one planted loss, corrected together. The loss takes
the right head from one word in a hundred, either here and there or bunched in a few sentences.
"""

from random import Random

import numpy as np
from measuring import data, options, print_table

import rehang
from rehang.harness.evaluation.metrics import Parse
from rehang.harness.evaluation.scoreboard import BASELINE, Comparison, Scoreboard, SystemName
from rehang.treebank.arrays import NOWHERE, Words

SEEDS, PLACEBOS, STUDIES = 3, 7, 200
LOSS = 0.01


def with_loss(parses: list[Parse], words: Words, random: Random, bunched: bool) -> list[Parse]:
    """The same words go wrong with every seed, as they would under a bad transform."""
    draws = np.random.default_rng(random.getrandbits(32))
    right = np.mean([parse.parent == words.parent for parse in parses], axis=0)
    rank = draws.random(len(words))
    if bunched:  # Half of the words of the first sentences drawn.
        rank = draws.random(len(words.sentences))[words.sentence] + (rank < 0.5)
    order = np.argsort(rank, kind="stable")
    lost = np.zeros(len(words), bool)
    lost[order[np.cumsum(right[order]) <= LOSS * len(words)]] = True
    return [Parse(np.where(lost, NOWHERE, parse.parent), parse.labels) for parse in parses]


def study(
    plain: list[Parse], shuffled: list[Parse], words: Words, random: Random, bunched: bool
) -> list[dict]:
    board = Scoreboard(words)
    systems = {f"placebo-{n}": random.sample(shuffled, SEEDS) for n in range(PLACEBOS)}
    systems["planted"] = with_loss(random.sample(shuffled, SEEDS), words, random, bunched)
    base = SystemName("", "", BASELINE)
    for variant, parses in (systems | {BASELINE: random.sample(plain, SEEDS)}).items():
        for seed, parse in enumerate(parses):
            board.add(base._replace(variant=variant), seed, parse)
    rows = board.effect_rows(Comparison(name, base) for name in board.hits if name != base)
    return [row for row in rows if row["metric"] == "uas" and row["verdict"] != "too-few"]


def share(rows: list[dict], variant: str, overall: bool, verdicts: tuple[str, ...]) -> str:
    fitting = [
        r
        for r in rows
        if r["variant"].startswith(variant) and (r["construction"] == "all") == overall
    ]
    return f"{np.mean([row['verdict'] in verdicts for row in fitting]):.1%}"


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("-o", "--out", help="a run folder, to keep or reuse the trainings")
    arguments = parser.parse_args()
    treebank, seeds = ("hu-szeged", 4) if arguments.quick else ("cs-fictree-prague", 10)
    run = rehang.ablate(data(treebank), arguments.out, transforms=["placebo"], seeds=seeds)
    gold = run.gold()
    words, random = Words(gold.sentences, gold.scheme), Random(1)
    plain, shuffled = (
        [Parse.of(run.prediction(variant, seed=seed), gold, words) for seed in range(1, seeds + 1)]
        for variant in (BASELINE, "placebo")
    )
    table = []
    for bunched, called in ((False, "Single words"), (True, "Halves of sentences")):
        count = STUDIES // (10 if arguments.quick else 1)
        rows = [row for _ in range(count) for row in study(plain, shuffled, words, random, bunched)]
        wrong = ("better", "worse")
        found = share(rows, "planted", True, ("worse",))
        table.append(
            [called, found, *(share(rows, "placebo", overall, wrong) for overall in (True, False))]
        )
    spread = run.scores.query("construction == 'all'").uas.std()
    print(f"{len(words):,} words; the UAS of {2 * seeds} trainings deviates by {spread:.2f}.\n")
    print_table(
        ["The loss falls on", "Loss found", "Placebo called, overall", "Per construction"], table
    )


if __name__ == "__main__":
    main()
