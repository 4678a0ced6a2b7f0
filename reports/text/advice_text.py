"""The answer of `advise`: each guideline choice as a workaround, and as a convention."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from rehang.harness.evaluation.constructions import ALL
from rehang.harness.evaluation.verdicts import BETTER
from rehang.harness.experiments.recommendations import most_urgent, workaround
from rehang.reports.findings import Findings
from rehang.reports.text import outcomes, terms
from rehang.reports.text.outcomes import Answer, Result, both, listing, pair_text
from rehang.reports.text.table import Table, Toned

Row = dict[Any, Any]
DECISIONS = {
    "work-around": "work around",
    "adopt": "adopt",
    "says-less": "says less",
    "keep": "keep",
    "no-matter": "no matter",
    "no-evidence": "open",
}
"""As a grid says them, those that call for action first."""
_ROOM = 100


class _Choice(NamedTuple):
    name: str
    decision: str
    tried: list[Result]
    advised: Result | None
    """The workaround, on the words where it gains."""
    convention: Row | None


def _choices(found: Findings) -> Iterator[_Choice]:
    pairs = {pair.system.variant: pair for pair in found.pairs}
    adoptions: list[Row] = found.run.conventions.to_dict("records")
    conventions = {row["variant"]: row for row in adoptions}
    for name, table in found.run.advice.groupby("choice", sort=False):
        records: list[Row] = table.to_dict("records")
        rows = [row for row in records if row["alternative"] in pairs]
        decision, advised = records[0]["decision"], None
        if decision == "work-around":
            # The stored decision stands, even if its tables were judged by other rules.
            row, is_local = workaround(rows) or (max(rows, key=lambda row: row["delta"]), False)
            on = row["construction"] if is_local else ALL
            advised = found.result(pairs[row["alternative"]], on)
        names = [row["alternative"] for row in rows]
        convention = most_urgent([conventions[name] for name in names if name in conventions])
        yield _Choice(
            str(name), decision, [found.result(pairs[n]) for n in names], advised, convention
        )


def advice_answer(found: Findings) -> Answer:
    order = list(DECISIONS)

    def urgency(choice: _Choice) -> list[int]:
        decisions = [
            choice.decision,
            choice.convention["decision"] if choice.convention else order[-1],
        ]
        return [not choice.tried, *sorted(map(order.index, decisions))]

    choices = sorted(_choices(found), key=urgency)
    key = [
        *terms.reference_key(found),
        "A workaround keeps your annotation: the parser learns another, which is undone by marks "
        "on the labels or, if (learned), by a model. A convention is adopted for good.",
    ]
    grid = Table(
        ["choice", "as a workaround", "as a convention"],
        [row for choice in choices for row in _rows(choice, failed=bool(found.run.failures))],
        f"Each choice, with the change in {outcomes.SCORES} of its best alternative, in points",
    )
    sentences = [_workarounds(found, choices), *_conventions(choices), *_others(choices)]
    return Answer(outcomes.glossed(sentences), grid, key)


def _tested(found: Findings) -> str:
    about = found.run.about
    if not about["combination"]:
        return ""
    test = Findings(found.run, list(about["splits"])[-1])
    if test.split == found.split or not test.pairs:
        return "; the best combination could not be tested"
    result = test.result(test.pairs[0])
    verb = "confirms" if result.outcome == outcomes.HELPS else "does not confirm"
    return f"; the test set {verb} the best combination, at {result.numbers}"


def _workarounds(found: Findings, choices: list[_Choice]) -> str:
    items = [
        f"{choice.name} with {result.change}, for {result.numbers}"
        + f" on {result.on} alone" * bool(result.on)
        for choice in choices
        if (result := choice.advised)
    ]
    start = f"Work around {listing(items, _ROOM)}" if items else "No workaround was shown to help"
    return f"{start}{_tested(found)}."


def _conventions(choices: list[_Choice]) -> Iterator[str]:
    rows = [choice.convention for choice in choices if choice.convention]
    adopted = [
        f"{row['variant'].removesuffix('(learned)')}, by {both(row['uas_delta'], row['las_delta'])}"
        for row in rows
        if row["decision"] == "adopt"
    ]
    if adopted:
        yield f"Easier to parse if adopted for good: {listing(adopted, _ROOM)}."
    elif rows:
        yield "No other convention was shown to be easier to parse and to say as much."


def _others(choices: list[_Choice]) -> Iterator[str]:
    """An alternative that hurts is named even if its choice is open."""
    by_urgency = sorted(choices, key=lambda choice: choice.decision != "no-evidence")
    tried = [result for choice in by_urgency for result in choice.tried]
    if harmful := [r.change for r in tried if r.outcome in (outcomes.HURTS, outcomes.MIXED)]:
        yield f"Workarounds that hurt: {listing(harmful, _ROOM)}."
    for decision, opening in (
        ("keep", "Keep, with no workaround:"),
        ("no-evidence", "Still open as a workaround:"),
    ):
        if names := [choice.name for choice in choices if choice.decision == decision]:
            yield f"{opening} {listing(names, _ROOM)}."


def _rows(choice: _Choice, *, failed: bool) -> Iterator[list[str]]:
    """The choice over all words, and under it a gain that shows on its construction alone."""
    advised = choice.advised
    tried = [r for r in choice.tried if not advised or r.change == advised.change]
    best = max(tried, key=lambda result: result.uas.delta + result.las.delta, default=None)
    numbers = pair_text(best.uas.delta, best.las.delta) if best else ""
    is_rare = choice.decision == "no-evidence" and not tried and not failed
    told = Toned(
        numbers + ("too rare" if is_rare else DECISIONS[choice.decision]), BETTER * bool(advised)
    )
    yield [choice.name, told, _as_convention(choice)]
    if advised and advised.on:
        local = advised.told({}, pair_text(advised.uas.delta, advised.las.delta))
        yield [f"{outcomes.INDENT}on {advised.on}", local, ""]


def _as_convention(choice: _Choice) -> Toned:
    if (row := choice.convention) is None:
        return Toned("not tried", "")
    text = pair_text(row["uas_delta"], row["las_delta"]) + DECISIONS[row["decision"]]
    return Toned(text, BETTER * (row["decision"] == "adopt"))
