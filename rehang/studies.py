"""Experiments: ablations, advice on guidelines, and curves."""

from __future__ import annotations

import logging
import shutil
import weakref
from collections.abc import Callable
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING, Any, Unpack

from rehang.harness.execution.workers import Workers
from rehang.harness.experiments.ablate import Ablation
from rehang.harness.experiments.advise import Advising
from rehang.harness.experiments.conducting import conduct, planned_cells
from rehang.harness.experiments.curve import Curve
from rehang.harness.experiments.experiment import Experiment
from rehang.harness.store.read_run import Run
from rehang.harness.store.run_folder import read_manifest
from rehang.harness.study.settings import Request, Settings
from rehang.reports.report import write_report
from rehang.treebank.errors import unknown_name
from rehang.treebank.formats.conll_writer import format_sentence
from rehang.treebank.sample import sample
from rehang.treebank.sources import Source

if TYPE_CHECKING:
    from rehang.audit.result import Audit

log = logging.getLogger("rehang")

_EXPERIMENTS: dict[str, Callable[[Request], Experiment]] = {
    kind.kind: kind for kind in (Ablation, Advising, Curve)
}


def ablate(
    treebank: Source | None = None,
    out: str | Path | None = None,
    *,
    study: str | Path | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    **settings: Unpack[Settings],
) -> Run:
    """Train and score the baseline and each variant, for every parser and tag source.

    Args:
        treebank: A folder with train and test files is split as it says; anything else is
            cross-validated, unless there is a `test`.
        out: The run folder. Cells that it holds are not trained again. Without one, the results
            last as long as the `Run`, and no report is made.
        study: A study file. Keyword settings have the names of its keys, and override them.
        jobs: At most this many workers; by default as many as cores and memory allow.
        cluster: The address of a Dask scheduler.

    A cell that fails does not raise: see `Run.failures`.
    """
    return _conduct(Ablation(Request(treebank, study, settings)), out, Workers(jobs, cluster))


def advise(
    treebank: Source | None = None,
    out: str | Path | None = None,
    *,
    study: str | Path | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    **settings: Unpack[Settings],
) -> Run:
    """Test each guideline choice, and write the best combination of transforms to `best.toml`.

    The answers are in `Run.advice`. The arguments are those of `ablate`.
    """
    return _conduct(Advising(Request(treebank, study, settings)), out, Workers(jobs, cluster))


def curve(
    treebank: Source | None = None,
    out: str | Path | None = None,
    *,
    study: str | Path | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    **settings: Unpack[Settings],
) -> Run:
    """Measure accuracy at several `levels` of `vary`: "tag-noise", "arc-noise" or "size".

    The points are in `Run.curve`. The other arguments are those of `ablate`.
    """
    return _conduct(Curve(Request(treebank, study, settings)), out, Workers(jobs, cluster))


def plan(
    command: str,
    treebank: Source | None = None,
    out: str | Path | None = None,
    *,
    study: str | Path | None = None,
    **settings: Unpack[Settings],
) -> list[dict[str, Any]]:
    """The cells that "ablate", "curve" or the screening of "advise" needs, and which are stored."""
    if command not in _EXPERIMENTS:
        raise unknown_name("command", command, _EXPERIMENTS)
    experiment = _EXPERIMENTS[command](Request(treebank, study, settings))
    told = len(experiment.setup.notes)
    cells = planned_cells(experiment, None if out is None else Path(out))
    for note in experiment.setup.notes[told:]:
        log.info("%s", note)
    return cells


def demo(out: str | Path | None = None, *, jobs: int | None = None) -> Run:
    """Run the default ablation on the synthetic sample, which it leaves in `sample.conllu`."""
    treebank = sample()
    experiment = Ablation(Request(treebank, None, {"split": "folds", "folds": 3, "seeds": 2}))
    experiment.setup.notes.append(
        "The sample is synthetic: a toy grammar made it. Its scores are no evidence."
    )
    experiment.setup.study = experiment.setup.study.changed(treebank=Path("sample.conllu"))
    experiment.files["sample.conllu"] = "".join(format_sentence(s) + "\n\n" for s in treebank)
    return _conduct(experiment, out, Workers(jobs))


def _conduct(experiment: Experiment, out: str | Path | None, workers: Workers) -> Run:
    if out is not None:
        conduct(experiment, Path(out), workers)
        write_report(Path(out))
        return Run(out)
    folder = mkdtemp(prefix="rehang-")
    try:
        conduct(experiment, Path(folder), workers)
        run = Run(folder)
    except BaseException:
        shutil.rmtree(folder)
        raise
    weakref.finalize(run, shutil.rmtree, folder, ignore_errors=True)
    return run


def load_run(folder: str | Path) -> Run | Audit:
    """Open the folder that a command wrote with `-o`."""
    if read_manifest(Path(folder))["kind"] != "audit":
        return Run(folder)
    from rehang.audit.result import load_audit

    return load_audit(Path(folder))
