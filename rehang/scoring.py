"""Scoring any parser's output."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rehang.harness.evaluation.score_files import ScoredFiles, system_names
from rehang.harness.evaluation.verdicts import MARGIN
from rehang.treebank.annotation import unfinished
from rehang.treebank.disk.folders import treebank_files
from rehang.treebank.errors import RehangError
from rehang.treebank.formats.validity import Trees
from rehang.treebank.reading import ReadOptions, scheme_sample
from rehang.treebank.scheme import Scheme
from rehang.treebank.schemes.detection import warn_if_foreign
from rehang.treebank.sources import Source, load
from rehang.treebank.speed import garbage_collection_paused

if TYPE_CHECKING:
    import pandas as pd


class Scores(list[dict[str, Any]]):
    """One dict per system, as `rehang score --json` prints them. The properties give tables."""

    @property
    def overall(self) -> pd.DataFrame:
        keys = ("system", "words", "uas", "las", "las_full", "clas")
        return _table([{key: system[key] for key in keys} for system in self])

    @property
    def constructions(self) -> pd.DataFrame:
        rows = ((s, name, scores) for s in self for name, scores in s["constructions"].items())
        return _table([{"system": s["system"], "construction": n, **row} for s, n, row in rows])

    @property
    def effects(self) -> pd.DataFrame:
        """Each later system against the first."""
        return _table([{"system": s["system"], **row} for s in self for row in s["effects"]])


def _table(rows: list[dict[str, Any]]) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(rows)


def score(
    gold: Source,
    *systems: Source,
    out: str | Path | None = None,
    punctuation: bool = True,
    margin: float | None = None,
    study: str | Path | None = None,
    scheme: str | Path | Scheme | None = None,
    encoding: str | None = None,
    skip_invalid: bool = False,
) -> Scores:
    """Score parses overall and per construction, and test each later one against the first.

    A parse may have its own tokens and sentence breaks; it is aligned as in CoNLL 2018.
    Sentences that the gold does not yet annotate are left out of all. Words that a parse leaves
    without a head are wrong.

    Args:
        out: A folder for tables, figures and the report; `load_run` opens it.
        margin: A difference that lies within so many points is `negligible`; by default 0.25.
        study: A study file, for its constructions and its scheme.
        skip_invalid: A parse's cycles and stray heads are scored as they are. A sentence that
            cannot be read in one of the files is left out of all.
    """
    if not systems:
        raise RehangError("Give at least one parse to score.")
    if margin is not None and not 0 < margin <= 25:
        raise RehangError(f"The margin is a number of points above 0, up to 25; got {margin}.")
    options, constructions = ReadOptions(scheme, encoding, skip_invalid), {}
    if study is not None:
        from rehang.harness.study.request import study_for_reading

        settings = study_for_reading(study, options)
        options, constructions = settings.read_options, settings.constructions
        punctuation &= settings.punctuation
        margin = settings.margin if margin is None else margin
    with garbage_collection_paused():
        truth = load(gold, options, "optional")
        if options.scheme is not None:
            warn_if_foreign(truth.scheme, scheme_sample(truth, unfinished(truth)), truth.name)
        alike = ReadOptions(truth.scheme.unchecked(), options.encoding, options.skip_invalid)
        trees: Trees = "unchecked" if options.skip_invalid else "optional"
        parses = dict(
            zip(system_names(systems), (load(s, alike, trees) for s in systems), strict=True)
        )
        scored = ScoredFiles(
            truth, parses, constructions, punctuation=punctuation, margin=margin or MARGIN
        )
        scores = Scores(scored.summaries())
    if out is not None:
        from rehang.reports.report import write_report

        paths = (Path(s) for s in (gold, *systems) if isinstance(s, str | PathLike))
        scored.publish(Path(out), [file for path in paths for file in treebank_files(path)])
        write_report(Path(out))
    return scores
