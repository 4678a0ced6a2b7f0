"""What `score` found, from the summaries that it returns. This module stays cheap to import."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rehang.harness.evaluation.constructions import ALL, LENGTH, RELATION
from rehang.harness.evaluation.verdicts import BETTER, ENOUGH_WORDS, WORSE
from rehang.reports.text import outcomes
from rehang.reports.text.outcomes import Answer, Measured, Result
from rehang.reports.text.table import (
    EFFECT_HEADER,
    METRIC_NAMES,
    Change,
    Interval,
    Table,
    counted,
    effect_cells,
)

Summary = Mapping[str, Any]
_HARDEST = 3


def score_answer(summaries: Sequence[Summary]) -> Answer:
    first, *later = summaries
    if not first["words"]:
        return Answer(["No words were scored."], Table([], []), [])
    is_f1 = any(summary["own_tokens"] for summary in summaries)
    key = [f"{counted(first['words'], 'word')} were scored."]
    key += ["Tokens or sentence breaks differ from the gold, so overall scores are F1."] * is_f1
    if not later:
        return Answer([_level(first, is_f1), *_hardest(first)], _constructions(first), key)
    results = [_result(summary) for summary in later]
    openings = {
        outcomes.HELPS: f"Better than {first['system']}",
        outcomes.HURTS: f"Worse than {first['system']}",
        outcomes.MIXED: "Better in one score and worse in the other",
        outcomes.NO_MATTER: f"As good as {first['system']}",
        outcomes.OPEN: f"Not told apart from {first['system']} by this much text",
    }
    words = {outcomes.HELPS: BETTER, outcomes.HURTS: WORSE}
    sentences = outcomes.glossed(outcomes.grouped(results, openings))
    grid = outcomes.grid(outcomes.ranked(results), "system", words)
    return Answer(sentences, grid, [_level(first, is_f1), *key])


def _level(summary: Summary, is_f1: bool) -> str:
    name, uas, las = summary["system"], summary["uas"], summary["las"]
    if is_f1:
        return (
            f"{name} has an F1 of {uas:.2f} for heads (UAS), and of {las:.2f} for heads with their "
            "labels (LAS): the balance of how many of its arcs are right, and how many gold arcs "
            "it finds."
        )
    return (
        f"{name} gives {uas:.2f}% of the words their right head (UAS), and {las:.2f}% their right "
        "head and label (LAS)."
    )


def _result(summary: Summary) -> Result:
    overall = {e["metric"]: Measured.of(e) for e in summary["effects"] if e["construction"] == ALL}
    return Result(summary["system"], "", overall["uas"], overall["las"])


def _by_difficulty(summary: Summary) -> list[tuple[str, Summary]]:
    """The named constructions with enough words; with no scheme, the relations."""
    enough = [
        (name, scores)
        for name, scores in summary["constructions"].items()
        if scores["words"] >= ENOUGH_WORDS and name != ALL and not name.startswith(LENGTH)
    ]
    named = [(name, scores) for name, scores in enough if not name.startswith(RELATION)]
    return sorted(named if len(named) > 1 else enough, key=lambda item: item[1]["las"])


def _hardest(summary: Summary) -> Iterator[str]:
    hard = [name for name, scores in _by_difficulty(summary) if scores["las"] < summary["las"]]
    if hard:
        yield f"It does worst on {', '.join(hard[:_HARDEST])}."


def _constructions(summary: Summary) -> Table:
    rows = [
        [name, scores["words"], scores["uas"], scores["las"], Interval(*scores["las_interval"])]
        for name, scores in [(ALL, summary["constructions"][ALL]), *_by_difficulty(summary)]
    ]
    title = "Scores (%), the hardest first; the 95% interval is how far chance may move LAS"
    return Table(["construction", "words", "UAS", "LAS", "95% interval"], rows, title)


def score_tables(summaries: Sequence[Summary]) -> Iterator[Table]:
    yield from map(_every_construction, summaries)
    keys = ("system", "words", *METRIC_NAMES, "clas")
    rows = [[summary[key] for key in keys] for summary in summaries]
    unit = "F1" if any(summary["own_tokens"] for summary in summaries) else "%"
    yield Table(["system", "words", *METRIC_NAMES.values(), "CLAS"], rows, f"All words ({unit})")
    rows = [
        [summary["system"], METRIC_NAMES[effect["metric"]], *_effect(effect)]
        for summary in summaries
        for effect in summary["effects"]
        if effect["construction"] == ALL
    ]
    if rows:
        title = f"Against {summaries[0]['system']} (text resampled; p is corrected)"
        yield Table(["system", "metric", *EFFECT_HEADER], rows, title)


def _effect(effect: Summary) -> list[object]:
    return effect_cells(*(effect[key] for key in ("delta", "low", "high", "p", "verdict")))


def _every_construction(summary: Summary) -> Table:
    effects = {(e["construction"], e["metric"]): Measured.of(e) for e in summary["effects"]}
    rows = []
    for name, scores in summary["constructions"].items():
        row = [name, scores["words"], scores["uas"], *[""] * (4 if effects else 2)]
        if scores["words"] and effects:
            result = Result(name, "", effects[name, "uas"], effects[name, "las"])
            told = result.told({outcomes.HELPS: BETTER, outcomes.HURTS: WORSE})
            row[3:] = Change(result.uas.delta), scores["las"], Change(result.las.delta), told
        elif scores["words"]:
            row[3:] = Interval(*scores["uas_interval"]), scores["las"]
        rows.append(row)
    header = ["change", "LAS", "change", "answer"] if effects else ["95% interval", "LAS"]
    title = f"{summary['system']}: per construction (%)"
    return Table(["construction", "words", "UAS", *header], rows, title)
