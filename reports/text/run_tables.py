"""The tables of a run, for the terminal, the report and export."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from rehang.harness.evaluation.constructions import ALL
from rehang.harness.evaluation.scoreboard import BASELINE, SystemName
from rehang.harness.store.read_run import Run
from rehang.reports.confusions import confusion_table
from rehang.reports.findings import EVERYTHING, Findings, Selection, metric_name
from rehang.reports.text import conventions, pooled
from rehang.reports.text.table import (
    EFFECT_HEADER,
    METRIC_NAMES,
    Change,
    Interval,
    Table,
    is_missing,
    with_losses,
)
from rehang.reports.text.terms import VARIED, level_text
from rehang.treebank.errors import RehangError, unknown_name


def _noun(found: Findings) -> str:
    return "system" if found.run.kind == "score" else "variant"


def _records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    return table.to_dict("records")


def _name(row: dict[str, Any]) -> SystemName:
    return SystemName(*(row[key] for key in SystemName._fields))


def scores(found: Findings, chosen: Selection = EVERYTHING) -> Table:
    """Overall scores, and beside them what a study that never undid its transforms would report."""
    header = [_noun(found), *METRIC_NAMES.values()]
    rows: dict[SystemName, list[object]] = {
        name: [found.label(name), *(found.scores[name, ALL, m].score for m in METRIC_NAMES)]
        for name in found.pick_systems(chosen.variants)
    }
    if found.run.kind == "score":
        header.append("CLAS")
        for row in _records(found.run.scores[found.run.scores["construction"] == ALL]):
            rows.get(_name(row), []).append(row["clas"])
    elif found.run.kind != "compare" and any(found.run.about["variants"].values()):
        metric = "uas" if chosen.metric == "uas" else "las"  # Marks are no part of a label.
        header += [f"{metric_name(metric)} on transformed gold", "gold round trip"]
        before_undo = found.before_undo(metric)
        for name, cells in rows.items():
            cells += before_undo.get(name, (None, None))
    unit = "F1" if found.is_f1 else "%"
    return Table(header, list(rows.values()), f"Scores over all words ({unit}), on {found.place}")


def effects(found: Findings, chosen: Selection = EVERYTHING) -> Table:
    """Each system under the one that it is compared with."""
    metric = metric_name(chosen.metric)
    constructions = found.pick_constructions(chosen.constructions, ALL)
    pairs = found.pick_pairs(chosen.variants)
    rows: list[list[object]] = []
    losses: list[str] = []
    for construction in constructions:
        where = [] if constructions == [ALL] else [construction, found.words[construction]]
        for reference in dict.fromkeys(pair.reference for pair in pairs):
            score = found.scores[reference, construction, chosen.metric].score
            rows.append([found.label(reference), *where, score, "", "", "", ""])
            own = [pair for pair in pairs if pair.reference == reference]
            losses += ["", *(found.loss_beside(pair, construction, chosen.metric) for pair in own)]
            rows += [
                [
                    *(found.pair_label(pair), *where),
                    found.scores[pair.system, construction, chosen.metric].score,
                    *found.effects[pair, construction, chosen.metric].cells(),
                ]
                for pair in own
            ]
    header = [_noun(found), *([] if constructions == [ALL] else ["construction", "words"])]
    title = f"Effects on {metric} (points; p is corrected, the interval is not), on {found.place}"
    return with_losses(Table([*header, metric, *EFFECT_HEADER], rows, title), losses)


def concerned(found: Findings, chosen: Selection = EVERYTHING) -> Table:
    """The effect of each variant on the construction that it is about."""
    systems = found.pick_systems(chosen.variants)
    keys = [
        (pair, construction)
        for pair in found.pairs
        if pair.system in systems and pair.system.variant != pair.reference.variant
        for construction in found.concerns(pair.system)
    ]
    rows = [
        [
            *(found.pair_label(pair), construction, found.words[construction]),
            *(cells := found.effects[pair, construction, chosen.metric].cells())[:2],
            cells[-1],
        ]
        for pair, construction in keys
    ]
    header = ["variant", "construction", "words", "change", "95% interval", "verdict"]
    table = Table(header, rows, f"{metric_name(chosen.metric)} on the construction concerned")
    return with_losses(table, [found.loss_beside(*key, chosen.metric) for key in keys])


def accuracy(found: Findings, chosen: Selection = EVERYTHING) -> Table:
    """A lone system has its interval too."""
    metric, systems = metric_name(chosen.metric), found.pick_systems(chosen.variants)
    header = ["construction", "words", *map(found.label, systems)]
    rows = []
    for construction in found.pick_constructions(chosen.constructions):
        each = [found.scores[name, construction, chosen.metric] for name in systems]
        interval = [Interval(each[0].low, each[0].high)] if len(each) == 1 else []
        rows.append([construction, found.words[construction], *(s.score for s in each), *interval])
    header += ["95% interval"] if len(systems) == 1 else []
    return Table(header, rows, f"{metric} per construction (%), on {found.place}")


def round_trip(found: Findings, chosen: Selection = EVERYTHING) -> Table:
    variants = {name.variant for name in found.pick_systems(chosen.variants)}
    rows = [
        [
            row["variant"]
            + ("" if row["transform"] == row["variant"] else f": {row['transform']}"),
            *(row[key] for key in ("instances", "transformed", "share", "restored")),
        ]
        for row in _records(found.rows(found.run.round_trip))
        if row["variant"] in variants and row["instances"]
    ]
    header = ["transform", "instances", "transformed", "share (%)", "words restored (%)"]
    return Table(header, rows, "The round trip: gold trees transformed, then undone")


def tagging(found: Findings, chosen: Selection = EVERYTHING) -> Table:
    columns = {
        "whole_tag": "whole tag",
        "reduced_tag": "reduced tag",
        "case": "case",
        "tags_per_word": "tags per word",
        "among": "right tag among them",
        f"{chosen.metric}_right_tag": f"{metric_name(chosen.metric)}, tag right",
        f"{chosen.metric}_wrong_tag": f"{metric_name(chosen.metric)}, tag wrong",
    }
    systems = found.pick_systems(chosen.variants)
    rows = [
        [found.label(_name(row)), *(row[key] for key in columns)]
        for row in _records(found.rows(found.run.tagging))
        if _name(row) in systems and (chosen.variants or row["variant"] == BASELINE)
    ]
    return Table(["tags", *columns.values()], rows, "The tags that the parser saw (%)")


def agreement(found: Findings, chosen: Selection = EVERYTHING) -> Table:
    constructions = found.pick_constructions(chosen.constructions, ALL)
    systems = {name[1:] for name in found.pick_systems(chosen.variants)}
    several_sources = len({name.tags for name in found.systems}) > 1
    rows = []
    for row in _records(found.rows(found.run.agreement)):
        wanted = row["metric"] == chosen.metric and row["construction"] in constructions
        if wanted and (row["tags"], row["variant"]) in systems:
            effect = f"{row['tags']}/" * several_sources + row["variant"]
            effect += "" if row["reference"] == BASELINE else f" vs {row['reference']}"
            gap = Interval(Change(row["low"]), Change(row["high"]))
            rows.append([effect, row["construction"], row["verdicts"], gap, row["agreement"]])
    title = f"Do the parsers agree about the effects on {metric_name(chosen.metric)}?"
    return Table(
        ["effect", "construction", "verdicts", "second less first", "agreement"], rows, title
    )


def curve_lines(found: Findings, chosen: Selection) -> Iterator[tuple[str, pd.DataFrame]]:
    """The points of each line, in the order of their levels, under a label that tells it apart."""
    points = found.run.curve[found.run.curve["metric"] == chosen.metric]
    constructions = found.pick_constructions(chosen.constructions, ALL)
    systems = found.pick_systems(chosen.variants)
    lines = dict.fromkeys(map(_name, _records(points)))
    varied = [key for key in SystemName._fields if points[key].nunique() > 1]
    for name in (name for name in lines if name in systems or not chosen.variants):
        own = points[(points[list(SystemName._fields)] == list(name)).all(axis=1)]
        for construction in constructions:
            system = "/".join(getattr(name, key) for key in varied)
            label = f"{system}: {construction}" if system else construction
            yield label, own[own["construction"] == construction].sort_values("level")


def curve(found: Findings, chosen: Selection = EVERYTHING) -> Table:
    rows = [
        [label, p["words"], level_text(p["level"]), p["score"], Interval(p["low"], p["high"])]
        for label, points in curve_lines(found, chosen)
        for p in _records(points)
    ]
    varied = VARIED[found.run.curve["vary"].iloc[0]] if rows else ""
    metric = metric_name(chosen.metric)
    header = ["line", "words", "level", metric, "95% interval"]
    return Table(header, rows, f"{metric} (%) by the {varied.lower()}")


def advice(found: Findings, chosen: Selection = EVERYTHING) -> Table:
    choices = _records(found.run.advice.drop_duplicates("choice"))
    rows = []
    for row in choices:
        rows.append([row["choice"], row["practice"], f"As a workaround: {row['advice']}"])
        if row["alternative"] and not is_missing(row["convention_advice"]):
            rows.append(["", "", f"As a convention: {row['convention_advice']}"])
    return Table(["choice", "what the treebank does", "advice"], rows, "Advice")


def alternatives(found: Findings, chosen: Selection = EVERYTHING) -> Table:
    pairs = {pair.system.variant: pair for pair in found.pairs}
    rows, losses = [], []
    for row in _records(found.run.advice):
        if pair := pairs.get(row["alternative"]):
            change, interval, _, verdict = found.effects[pair, ALL, chosen.metric].cells()
            rows.append([row["alternative"], int(row["seeds"]), change, interval, verdict])
            losses.append(found.loss_beside(pair, ALL, chosen.metric))
    header = ["alternative", "seeds", metric_name(chosen.metric), "95% interval", "verdict"]
    return with_losses(
        Table(header, rows, f"The change with each alternative, on {found.place}"), losses
    )


TABLES: dict[str, Callable[[Findings, Selection], Table]] = {
    "scores": scores,
    "effects": effects,
    "concerned": concerned,
    "accuracy": accuracy,
    "round-trip": round_trip,
    "tagging": tagging,
    "agreement": agreement,
    "curve": curve,
    "advice": advice,
    "alternatives": alternatives,
    "confusions": confusion_table,
    "views": conventions.views,
    "restoring": conventions.restoring,
}


def run_table(run: Run, name: str, chosen: Selection, split: str | None = None) -> Table:
    if name not in (names := pooled.TABLES if run.treebanks else TABLES):
        raise unknown_name("table", name, names)
    metric_name(chosen.metric)
    if run.treebanks:
        table = pooled.TABLES[name](run, chosen)
    else:
        table = TABLES[name](Findings(run, split), chosen)
    if not table.rows:
        raise RehangError(f"This run of `{run.kind}` has nothing for the table '{name}'.")
    return table


def _each(table: Callable[[Findings, Selection], Table], found: Findings) -> list[Table]:
    return [table(found, Selection(metric)) for metric in ("uas", "las") if found.pairs]


def overview(run: Run) -> list[Table]:
    """The tables behind the answer, which the terminal and the notebook show on request."""
    if run.treebanks:
        kinds = (pooled.pooled_table, pooled.treebank_table)
        tables = [kind(run, Selection(metric)) for kind in kinds for metric in ("uas", "las")]
        tables.append(pooled.advice_table(run, EVERYTHING))
        return [table for table in tables if table.rows]
    found, tested = Findings(run), Findings(run, list(run.about["splits"])[-1])
    if run.kind == "advise" and not run.advice.empty:
        tables = [advice(found), *_each(alternatives, found), *_each(concerned, found)]
        tables += [*_each(effects, tested), scores(tested)]
    elif run.kind == "compare":
        tables = _each(conventions.views, found)
        tables += [conventions.restoring(found), scores(tested)]
    else:
        tables = _each(effects, found)
        tables += (
            [curve(found)] if run.kind == "curve" else [scores(tested), *_each(concerned, found)]
        )
        tables += [tagging(found), agreement(found)]
    return [table for table in tables if table.rows]
