"""The report.html of a run."""

from __future__ import annotations

import base64
import io
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from rehang.harness.evaluation.constructions import CONSTRUCTIONS, RULE
from rehang.harness.evaluation.scoreboard import Comparison
from rehang.harness.store.read_run import Run
from rehang.harness.store.write_run import SOURCE
from rehang.reports.findings import Effect, Findings, Score, Selection, family
from rehang.reports.html.examples import examples
from rehang.reports.html.rendering import render
from rehang.reports.text import conventions
from rehang.reports.text import run_tables as tables
from rehang.reports.text.advice_text import DECISIONS
from rehang.reports.text.answer import answer, cautions
from rehang.reports.text.outcomes import GRID_ROWS, shortened
from rehang.reports.text.pooled import advice_table, pooled_table, treebank_table
from rehang.reports.text.table import METRIC_NAMES, PValue, cell_text, is_missing
from rehang.reports.text.terms import setting
from rehang.treebank.sentence import Sentence

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SPLITS = {"all": "all words", "dev": "the tuning words"}
QUESTIONS = {
    "ablate": "What each change does to the parser",
    "advise": "Which conventions to keep",
    "compare": "Which annotation to adopt",
    "curve": "How accuracy depends on the data",
    "score": "How the parses compare with the gold",
}
Json = dict[str, Any]


def run_page(run: Run, figures: Mapping[str, Figure] = {}) -> str:
    """`figures` are the run's standard ones, of which each kind of page shows some."""
    opening: Json = {"run": run, "question": QUESTIONS[run.kind], "setting": setting(run)}
    found = answer(run)
    opening["answer"] = found._replace(grid=shortened(found.grid, GRID_ROWS))
    opening["notes"] = [*cautions(run), *run.notes]
    if run.treebanks:
        return _pooled_page(run, figures.values(), opening)
    if run.kind == "compare":
        return _compare_page(run, figures.values(), opening)
    return _single_page(run, [figures[name] for name in figures if "curve" in name], opening)


def _single_page(run: Run, curves: Iterable[Figure], opening: Json) -> str:
    splits = [Findings(run, split) for split in run.about["splits"]]
    first = splits[0]
    drawings: list[Json] = []
    variants = dict.fromkeys(name.variant for found in splits for name in found.systems)
    transforms = [_transform(run, v, drawings) for v in variants if run.about["variants"].get(v)]
    return render(
        "run.html",
        **opening,
        has_effects=any(found.pairs for found in splits),
        curves=list(map(_data_address, curves)),
        curve_table=tables.curve(first),
        advice=_advice(first, drawings),
        decisions=DECISIONS,
        scores=[tables.scores(found) for found in splits],
        round_trip=tables.round_trip(first),
        tagging=tables.tagging(first),
        agreement=tables.agreement(first),
        transforms=transforms,
        data={"metrics": METRIC_NAMES, "splits": list(map(_split, splits)), "drawings": drawings},
    )


def _compare_page(run: Run, figures: Iterable[Figure], opening: Json) -> str:
    splits = [Findings(run, split) for split in run.about["splits"]]
    found, metrics = splits[0], ("uas", "las")
    drawings: list[Json] = []
    shown = [
        _transform(run, name, drawings) for name in run.examples if name in run.about["variants"]
    ]
    return render(
        "compare.html",
        **opening,
        views=[conventions.views(found, Selection(metric)) for metric in metrics],
        restoring=conventions.restoring(found),
        figures=list(map(_data_address, figures)),
        constructions=[
            tables.effects(found, Selection(m, "named")) for m in metrics if found.pairs
        ],
        scores=list(map(tables.scores, splits)),
        transforms=shown,
        data={"drawings": drawings},
    )


def _pooled_page(run: Run, figures: Iterable[Figure], opening: Json) -> str:
    metrics = [Selection("uas"), Selection("las")]
    return render(
        "pooled.html",
        **opening,
        pooled=[pooled_table(run, chosen) for chosen in metrics],
        advice=advice_table(run, metrics[0]),
        effects=[treebank_table(run, chosen) for chosen in metrics],
        figures=list(map(_data_address, figures)),
        data={},
    )


def _data_address(figure: Figure) -> str:
    from rehang.reports.figures.canvas import write_figure

    image = io.BytesIO()
    write_figure(figure, image, "svg")
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()


def _estimate(values: Score | Effect) -> list[Any] | None:
    """Rounded here, as a browser breaks ties another way than the tables do."""
    if is_missing(values[0]):
        return None
    return [round(value, 2) for value in values[:3]]


def _effect(found: Findings, pair: Comparison, construction: str, metric: str) -> list[Any] | None:
    """The estimate, p, the verdict, the change as the heat map writes it, and any loss beside."""
    effect = found.effects[pair, construction, metric]
    if (estimate := _estimate(effect)) is None:
        return None
    short = (
        f"{effect.delta:+.1f}".replace("-", "\N{MINUS SIGN}") if round(effect.delta, 1) else "0.0"
    )
    loss = found.loss_beside(pair, construction, metric)
    return [*estimate, cell_text(PValue(effect.p)), effect.verdict, short, loss]


def _about(construction: str) -> str:
    if construction in CONSTRUCTIONS:
        return CONSTRUCTIONS[construction].description
    return "The words that this rule picks" * construction.startswith(RULE)


def _split(found: Findings) -> Json:
    names = list(found.words)
    return {
        "key": found.split,
        "place": found.place,
        "name": SPLITS.get(found.split, found.place),
        "seeds": int(found.rows(found.run.accuracy)["seeds"].max()),
        "systems": list(map(found.label, found.systems)),
        "pairs": [
            {
                "label": found.pair_label(pair),
                "system": found.systems.index(pair.system),
                "reference": found.systems.index(pair.reference),
                "concerns": list(map(names.index, found.concerns(pair.system))),
            }
            for pair in found.pairs
        ],
        "constructions": [
            {
                "name": name,
                "words": words,
                "family": family(name),
                "about": _about(name),
            }
            for name, words in found.words.items()
        ],
        "scores": {
            m: [[_estimate(found.scores[name, c, m]) for c in names] for name in found.systems]
            for m in METRIC_NAMES
        },
        "effects": {
            m: [[_effect(found, pair, c, m) for c in names] for pair in found.pairs]
            for m in METRIC_NAMES
        },
        "examples": examples(found),
    }


def _tree(name: str, sentence: Sentence) -> Json:
    return {"name": name, "heads": sentence.heads, "labels": sentence.labels}


def _transform(run: Run, variant: str, drawings: list[Json]) -> Json:
    """The variant's transforms, and the place in `drawings` of its sentence, if it has one."""
    shown = {"name": variant, "parts": run.about["variants"][variant], "drawing": None}
    if variant in run.examples:
        before, after = run.examples[variant]
        arcs = (zip(s.heads, s.labels, strict=True) for s in (before, after))
        changed = [word for word, (a, b) in enumerate(zip(*arcs, strict=True), 1) if a != b]
        trees = [_tree("before", before), _tree("after", after)]
        shown["drawing"] = len(drawings)
        source = (c.removeprefix(SOURCE) for c in before.comments if c.startswith(SOURCE))
        drawings.append(
            {"id": next(source, ""), "forms": before.forms, "trees": trees, "focus": changed}
        )
    return shown


def _advice(found: Findings, drawings: list[Json]) -> list[Json]:
    """One card for each choice; those that call for action first."""
    pairs = {pair.system.variant: place for place, pair in enumerate(found.pairs)}
    cards = []
    for choice, rows in found.run.advice.groupby("choice", sort=False):
        records: list[Any] = rows.to_dict("records")
        start = len(drawings)
        for phrase in found.run.about.get("minority", {}).get(choice, ()):
            tree = {"name": "", "heads": phrase["heads"], "labels": phrase["labels"]}
            drawing = {"forms": phrase["text"], "trees": [tree], "focus": phrase["marked"]}
            drawings.append(drawing | {"id": phrase.get("id", "")})
        tried = []
        for row in records:
            if (place := pairs.get(row["alternative"])) is not None:
                pair = found.pairs[place]
                results = [found.result(pair), found.result(pair, row["construction"])]
                tried.append(row | {"pair": place, "results": results})
        cards.append(records[0] | {"tried": tried, "drawings": range(start, len(drawings))})
    return sorted(cards, key=lambda card: (card["decision"] != "work-around", not card["tried"]))
