"""The tables of `compare`: an own-gold score, and what must stand beside it."""

from __future__ import annotations

from rehang.harness.evaluation.constructions import ALL
from rehang.harness.evaluation.scoreboard import OWN
from rehang.harness.evaluation.views import SENTENCES, SHARED
from rehang.reports.findings import EVERYTHING, Findings, Selection, metric_name
from rehang.reports.text.table import Table

VIEWS = {OWN: "each on its own gold", SHARED: "words annotated alike", SENTENCES: "whole sentences"}


def views(found: Findings, chosen: Selection = EVERYTHING) -> Table:
    if found.run.kind != "compare":
        return Table([], [])
    rows = []
    pairs = found.pick_pairs(chosen.variants) if found.pairs else []
    seen = {view: Findings(found.run, found.split, view) for view in VIEWS}
    for pair in pairs:
        for construction in found.pick_constructions(chosen.constructions, ALL):
            for view, called in VIEWS.items():
                effect = seen[view].effects[pair, construction, chosen.metric]
                where = called + f": {construction}" * (construction != ALL)
                change, interval, _, verdict = effect.cells()
                rows.append(
                    [found.pair_label(pair), where, effect.words, change, interval, verdict]
                )
    title = f"Changes in {metric_name(chosen.metric)} (points), on {found.place}"
    return Table(
        ["annotation", "scored", "items", "change", "95% interval", "verdict"], rows, title
    )


def restoring(found: Findings, chosen: Selection = EVERYTHING) -> Table:
    """It is the same for every parser."""
    systems = found.pick_systems(chosen.variants)
    rows = []
    for row in (
        found.run.conventions.dropna(subset="restores").drop_duplicates("variant").itertuples()
    ):
        if any(name.variant == row.variant for name in systems):
            rows.append([row.variant, row.reference, row.changed, row.restores_heads, row.restores])
            rows.append([row.reference, row.variant, row.changed, row.restored_heads, row.restored])
    header = ["from", "to", "words that differ", "heads restored", "with labels"]
    return Table(header, rows, "What a model restores of one gold annotation from the other (%)")


def convention_answer(found: Findings) -> list[str]:
    rows = found.run.conventions.to_dict("records")
    several = len({(row["parser"], row["tags"]) for row in rows}) > 1
    return [f"With {row['parser']}/{row['tags']}: " * several + row["advice"] for row in rows]
