"""What a run over several treebanks found, in sentences and tables."""

from __future__ import annotations

from collections.abc import Iterator

from rehang.harness.evaluation.verdicts import BETTER, NEGLIGIBLE, NO_INSTANCES, UNCLEAR, WORSE
from rehang.harness.store.read_run import Run
from rehang.reports.findings import Selection, metric_name
from rehang.reports.forest import Forest, Row, forests
from rehang.reports.text.table import EFFECT_HEADER, Change, Interval, Table, effect_cells, joined

_OPENINGS = {
    BETTER: "Better over all the treebanks",
    WORSE: "Worse over all the treebanks",
    NEGLIGIBLE: "Negligible on average",
    UNCLEAR: "Still open",
}


def pooled_answer(run: Run) -> list[str]:
    """UAS decides where a variant is named; LAS stands beside it."""
    with_labels = {forest.label: forest.pooled for forest in forests(run, "las")}
    named: dict[str, list[str]] = {verdict: [] for verdict in _OPENINGS}
    alone = []
    for label, _, pooled in forests(run):
        if pooled and (las := with_labels[label]):
            differs = f", {las['verdict']}" * (las["verdict"] != pooled["verdict"])
            changes = f"{pooled['delta']:+z.2f} UAS; {las['delta']:+z.2f} LAS{differs}"
            named[pooled["verdict"]].append(f"{label} ({changes})")
        else:
            alone.append(label)
    sentences = [f"{_OPENINGS[v]}: {joined(names)}." for v, names in named.items() if names]
    if alone:
        sentences.append(f"Not pooled, as fewer than two treebanks have it: {joined(alone)}.")
    if names := run.conventions.loc[run.conventions["decision"] == "says-less", "variant"].tolist():
        sentences.append(f"Easier somewhere only by saying less: {joined(sorted(set(names)))}.")
    return sentences or ["Nothing was compared."]


def _cells(row: Row) -> list[object]:
    if row["verdict"] == NO_INSTANCES:
        return ["", "", "", "no instances"]
    return effect_cells(*(row[key] for key in ("delta", "low", "high", "p", "verdict")))


def _expected(pooled: Row) -> Interval:
    return Interval(Change(pooled["expected_low"]), Change(pooled["expected_high"]))


def pooled_table(run: Run, chosen: Selection) -> Table:
    rows = [
        [
            label,
            int(row["treebanks"]),
            *_cells(row)[:2],
            row["verdict"],
            round(row["i2"]),
            _expected(row),
        ]
        for label, _, row in forests(run, *chosen)
        if row
    ]
    header = [
        "variant",
        "treebanks",
        "change",
        "95% interval",
        "verdict",
        "I² (%)",
        "in a new treebank",
    ]
    return Table(header, rows, f"Pooled effects on {metric_name(chosen.metric)} (points)")


def _rows(forest: Forest) -> Iterator[list[object]]:
    for row in forest.treebanks + [forest.pooled or {}] * bool(forest.pooled):
        words = "" if row["verdict"] == NO_INSTANCES else int(row["words"])
        yield [forest.label, row["treebank"], words, *_cells(row)]


def treebank_table(run: Run, chosen: Selection) -> Table:
    rows = [row for forest in forests(run, *chosen) for row in _rows(forest)]
    title = f"Effects on {metric_name(chosen.metric)} in each treebank (points)"
    return Table(["variant", "treebank", "words", *EFFECT_HEADER], rows, title)


TABLES = {"effects": treebank_table, "pooled": pooled_table}
