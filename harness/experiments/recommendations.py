"""From measured effects to one plain sentence for each guideline choice."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rehang.harness.evaluation.constructions import ALL, CONSTRUCTION_OF_CHOICE
from rehang.harness.evaluation.scoreboard import Row
from rehang.harness.evaluation.significance import ENOUGH_WORDS
from rehang.transforms.practice import Practice
from rehang.treebank.treebank import Treebank

METRIC = "uas"
WORTHWHILE = 0.5
"""Points of UAS. A convention is kept if no alternative can gain this much."""


class Guideline(NamedTuple):
    choice: str
    practice: str
    phrases: int
    minority: list[Row]
    alternatives: list[str]

    @classmethod
    def of(
        cls, choice: str, practice: Practice | None, training: Treebank, alternatives: list[str]
    ) -> Guideline:
        if practice is None:
            return cls(choice, "", 0, [], alternatives)
        minority = [
            {
                "text": training[index].forms,
                "heads": training[index].heads,
                "labels": training[index].labels,
                "marked": list(marked),
            }
            for index, marked in practice.minority
        ]
        return cls(choice, practice.summary, practice.total, minority, alternatives)


def advice_rows(
    guidelines: Sequence[Guideline],
    effects: Sequence[Row],
    seeds: Mapping[str, int],
    chosen: Sequence[str],
) -> list[Row]:
    """One row per alternative, or one for a choice with none. Each holds its choice's advice."""
    effect = {
        (row["variant"], row["construction"]): row for row in effects if row["metric"] == METRIC
    }
    rows: list[Row] = []
    for choice, practice, phrases, _, alternatives in guidelines:
        tried = []
        for name in (name for name in alternatives if (name, ALL) in effect):
            construction = CONSTRUCTION_OF_CHOICE.get(choice, choice)
            overall = effect[name, ALL]
            local = effect.get((name, construction), overall)
            tried.append(
                {key: overall[key] for key in ("delta", "low", "high", "verdict", "detectable")}
                | {"alternative": name, "seeds": seeds[name]}
                | {"construction": local["construction"], "words": local["words"]}
                | {"construction_delta": local["delta"], "construction_verdict": local["verdict"]}
            )
        decision, advice = decide(tried, phrases, failed=len(tried) < len(alternatives))
        if decision != "work-around" and (
            used := [name for name in alternatives if name in chosen]
        ):
            advice += f" The best combination still uses {used[0]}, as it raised the tuning score."
        shared = {"choice": choice, "practice": practice, "decision": decision, "advice": advice}
        rows += [shared | row for row in tried or [{}]]
    return rows


def decide(tried: Sequence[Row], phrases: int, *, failed: bool = False) -> tuple[str, str]:
    """`keep`, `work-around` or `no-evidence`, and the sentence that says so."""
    if gains := [row for row in tried if row["verdict"] == "better"]:
        best = max(gains, key=lambda row: row["delta"])
        return "work-around", f"Work around it with {best['alternative']}: it gains {_gain(best)}."
    if local := [r for r in tried if r["construction_verdict"] == "better" and r["delta"] >= 0]:
        best = max(local, key=lambda row: row["construction_delta"])
        return "work-around", (
            f"Work around it with {best['alternative']}: it gains {best['construction_delta']:.1f} "
            f"points on {best['construction']}, though too little to show overall."
        )
    if failed:
        return "no-evidence", "Not enough evidence: the training of an alternative failed."
    if not tried:
        if phrases < ENOUGH_WORDS:
            return (
                "no-evidence",
                f"Not enough evidence: the training set has {phrases} such phrases.",
            )
        return "keep", "Keep it: no alternative would change anything in the training set."
    if all(row["verdict"] == "worse" for row in tried):
        return "keep", "Keep it: every alternative makes the parser worse."
    if all(row["construction_verdict"] == "too-few" for row in tried):
        words = max(row["words"] for row in tried)
        return "no-evidence", f"Not enough evidence: only {words} such words could be scored."
    if all(row["high"] < WORTHWHILE for row in tried):
        return "keep", f"Keep it: no alternative gains as much as {WORTHWHILE} points of UAS."
    best = max(tried, key=lambda row: row["high"])
    if best["low"] > 0:
        return "no-evidence", (
            f"Not enough evidence: {best['alternative']} gives {_gain(best)}, but among so many "
            "alternatives one could do that by chance."
        )
    return "no-evidence", (
        f"Not enough evidence: {best['alternative']} gives {_gain(best)}, and this much data "
        f"shows effects from {best['detectable']:.1f} points up."
    )


def _gain(row: Row) -> str:
    return f"{row['delta']:+z.2f} UAS ({row['low']:+z.2f} to {row['high']:+z.2f})"


def is_confirmed(effects: Sequence[Row]) -> bool:
    """Whether the test set shows a gain in heads that is no loss in labels."""
    verdicts = {row["metric"]: row["verdict"] for row in effects if row["construction"] == ALL}
    return verdicts.get("uas") == "better" and verdicts["las"] != "worse"


def confirmation(
    chosen: Sequence[str], inverse: str, effects: Sequence[Row], baseline_errors: float
) -> str:
    """What the test set says of the chosen combination."""
    if not chosen:
        return "No alternative raised the tuning score, so the best model uses no transform."
    rows = [row for row in effects if (row["construction"], row["metric"]) == (ALL, METRIC)]
    start = f"The best combination in tuning was {' + '.join(chosen)} (inverse: {inverse})."
    if not rows:
        return f"{start} It could not be tested: a training failed."
    (row,) = rows
    if is_confirmed(effects):
        removed = 100 * row["delta"] / baseline_errors
        share = f"{removed:.1f}% of the attachment errors"
        return f"{start} The test set confirms it: {_gain(row)}, or {share}."
    but = ", but LAS falls" if row["verdict"] == "better" else ""
    return (
        f"{start} The test set does not confirm it: {_gain(row)}{but}. "
        "So best.toml holds no transform."
    )
