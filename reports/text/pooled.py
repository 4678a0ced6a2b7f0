"""What a run over several treebanks found, in sentences and tables."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from rehang.harness.evaluation.verdicts import NO_INSTANCES
from rehang.harness.store.read_run import Run
from rehang.reports.findings import PLACEBO, Selection, is_control, metric_name
from rehang.reports.forest import Forest, Row, forests
from rehang.reports.text import outcomes, terms
from rehang.reports.text.advice_text import DECISIONS
from rehang.reports.text.outcomes import Answer, Measured, Result, listing
from rehang.reports.text.table import EFFECT_HEADER, Change, Interval, Table, effect_cells

_OPENINGS = outcomes.OPENINGS | {
    outcomes.HELPS: "What helps on average",
    outcomes.HURTS: "What hurts on average",
    outcomes.NO_MATTER: "What does not matter on average",
}


def _result(uas: Row, las: Row, several_sources: bool) -> Result:
    change = uas["variant"] + f" with {uas['tags']} tags" * several_sources
    if uas["varies"] == "tags":
        change = f"{uas['tags']} tags instead of {uas['reference']}"
    return Result(change, uas["parser"], Measured.of(uas), Measured.of(las))


def _tally(pooled: Result, each: list[Result]) -> str:
    """In how many treebanks it has a firm outcome other than the pooled one."""
    counts = Counter(result.outcome for result in each if result.is_firm)
    if counts.keys() <= {pooled.outcome}:
        return ""
    parts = " and ".join(
        f"{'is ' * (outcome == outcomes.MIXED)}{outcome} in {counts[outcome]}"
        for outcome in outcomes.RANKED
        if counts[outcome]
    )
    return f", which {parts} of {len(each)} treebanks"


def pooled_answer(run: Run) -> Answer:
    several_sources = run.effects["tags"].nunique() > 1
    results, alone = [], []
    with_labels = {forest.label: forest for forest in forests(run, "las")}
    for label, treebanks, pooled in forests(run):
        las = with_labels[label]
        if pooled and las.pooled:
            rows = zip(treebanks, las.treebanks, strict=True)
            each = [
                _result(*pair, several_sources)
                for pair in rows
                if pair[0]["verdict"] != NO_INSTANCES
            ]
            result = _result(pooled, las.pooled, several_sources)
            results.append(result._replace(remark=_tally(result, each)))
        else:
            alone.append(label)
    placebos = [result for result in results if result.change == PLACEBO]
    results = [result for result in results if result not in placebos]
    sentences = outcomes.grouped(results, _OPENINGS)
    if all(result.outcome != outcomes.HELPS for result in results):
        sentences.insert(0, "No change was shown to help on average over these treebanks.")
    key = [f"Means over {run.treebank}, each trained and scored by itself."]
    key += [terms.parsers_text(run.accuracy["parser"].unique())]
    if run.kind == "compare":
        key.append("Each annotation is scored against its own trees.")
    else:
        key += terms.variant_key(run.effects["variant"].unique().tolist(), is_undone=True)
    if alone:
        key.append(f"Not pooled, as fewer than two treebanks have it: {listing(alone, 60)}.")
    if names := run.conventions.loc[run.conventions["decision"] == "says-less", "variant"].tolist():
        key.append(f"Easier somewhere only by saying less: {listing(sorted(set(names)), 60)}.")
    grid = outcomes.grid([*outcomes.ranked(_beside_controls(results)), *placebos])
    return Answer(outcomes.glossed(sentences), grid, key)


def _beside_controls(results: list[Result]) -> list[Result]:
    """Each vote takes that among as many seeds of the baseline under it."""
    placed = [
        result._replace(
            beside=tuple(
                other
                for other in results
                if other.parser == result.parser and is_control(other.change, result.change)
            )
        )
        for result in results
    ]
    controls = {(other.change, other.parser) for result in placed for other in result.beside}
    return [result for result in placed if (result.change, result.parser) not in controls]


def advice_table(run: Run, chosen: Selection) -> Table:
    """For each choice, how many treebanks gave each answer."""
    rows = []
    for choice, own in run.advice.drop_duplicates(["treebank", "choice"]).groupby(
        "choice", sort=False
    ):
        counts = (Counter(own[column]) for column in ("decision", "convention_decision"))
        told = (
            ", ".join(f"{word} in {c[d]}" for d, word in DECISIONS.items() if c[d]) for c in counts
        )
        rows.append([choice, *told])
    return Table(
        ["choice", "as a workaround", "as a convention"], rows, "Advice, in how many treebanks"
    )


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


TABLES = {"effects": treebank_table, "pooled": pooled_table, "advice": advice_table}
