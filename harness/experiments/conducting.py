"""Carrying an experiment out: its plan is run, and its analysis is written to the run folder."""

from __future__ import annotations

import logging
from hashlib import sha256
from pathlib import Path

from rehang.harness.evaluation.scoreboard import Row
from rehang.harness.execution.plan import Plan
from rehang.harness.execution.runner import Runner, new_scoreboard
from rehang.harness.execution.workers import Workers
from rehang.harness.experiments.experiment import Experiment
from rehang.harness.store.fingerprint import SHOWN, code_digest, digest, object_digest, signature
from rehang.harness.store.run_folder import RunFolder, load_cell
from rehang.harness.store.write_run import OUTPUTS, STUDY, About, Analysis, RunWriter
from rehang.harness.study.resolve import transforms_in_reach
from rehang.harness.study.setup import Setup
from rehang.treebank.errors import RehangError

log = logging.getLogger("rehang")


def planned_cells(experiment: Experiment, out: Path | None) -> list[Row]:
    """The cells of the first trials, and whether each is stored. Nothing is written."""
    plan = Plan(experiment.setup)
    return [
        trial.system.name._asdict()
        | {"seed": trial.seed, "fold": fold, "stored": bool(out and load_cell(out, key))}
        for trial in experiment.first_trials()
        for fold, (key, _) in enumerate(plan.cells(trial), 1)
    ]


def conduct(experiment: Experiment, out: Path, workers: Workers) -> None:
    """Train what the folder lacks, and write the results into it."""
    setup, plan = experiment.setup, Plan(experiment.setup)
    stamp, study_file = _signature(experiment.kind, plan), setup.request.file
    inputs = setup.input_files() + ([study_file] if study_file and study_file.name != STUDY else [])
    with RunFolder(out, experiment.kind, OUTPUTS, inputs) as folder:
        study = _study_text(setup, out / STUDY)
        if (
            folder.holds(stamp)
            and not folder.about["failures"]
            and folder.about.get("read") == setup.dataset.files
            and (out / STUDY).read_bytes() == study.encode(errors="surrogateescape")
        ):
            log.info("%s already holds the results of this study.", out)
            return
        with Runner(plan, folder, workers) as runner:
            analysis = experiment.analyse(runner)
        analysis.files |= experiment.files | {STUDY: study}
        _publish(setup, runner, analysis, folder, stamp)


def _study_text(setup: Setup, file: Path) -> str:
    """All the settings. But if they were read from that very file, it stays as it is."""
    request = setup.request
    if not (request.file and file.exists() and file.samefile(request.file)):
        return setup.study.toml()
    if request.is_overridden:
        raise RehangError(
            f"{file} is the study that is read, and this run would overwrite it with other "
            "settings. Choose another -o, or put the settings into the file."
        )
    return file.read_bytes().decode()


def _signature(kind: str, plan: Plan) -> str:
    """Equal for two runs only if they give the same results."""
    setup, dataset, study = plan.setup, plan.setup.dataset, plan.setup.study
    used = [*dataset.test.folds[0], dataset.dev, *dataset.other_training.values()]
    settings = study.model_dump(mode="json", exclude={"treebank", "test", "other_training"})
    plugins = [object_digest(transform) for transform in transforms_in_reach(setup.request)]
    sources = [plan.tags_digest(source) for source in setup.sources.values()]
    constructions = new_scoreboard(setup, dataset.test).constructions
    picked = [sha256(members.data).hexdigest() for members in constructions.values()]
    return signature(
        command=kind,
        scheme=setup.scheme.name,
        seeds=f"{study.seed}-{study.seed_list[-1]}",
        folds=len(dataset.test.folds),
        inverse=study.inverse or "both",
        punct="yes" if study.punctuation else "no",
        data=digest([plan.data_digest(part) for part in used])[:SHOWN],
        settings=digest(settings, plan.parser_digests, plugins, sources, picked)[:SHOWN],
        code=digest(plan.code_digest, code_digest("rehang.harness"))[:SHOWN],
    )


def _publish(
    setup: Setup, runner: Runner, analysis: Analysis, folder: RunFolder, stamp: str
) -> None:
    if not runner.finished:
        raise RehangError("Every cell failed, so there are no results. The warnings say why.")
    writer, trials = RunWriter(folder), runner.finished.values()
    for trial in trials:
        outcome, board, name = runner.outcome(trial), runner.board(trial.split), trial.system.name
        assert outcome is not None
        writer.add_prediction(board, name, trial.seed, outcome.parse(board.words))
        writer.add_details(board, name, trial.seed, setup.recipe(trial.system), outcome)
    if setup.study.seeds == 1:
        setup.notes.append(
            "With one seed, only sentences were resampled. The luck of training is not "
            "counted, so the verdicts are too sure of themselves."
        )
    variants = {trial.system.name.variant: trial.system.variant.transforms for trial in trials}
    transforms = [transform for variant in variants.values() for transform in variant]
    about = About(
        setup.treebank.name,
        setup.scheme.source,
        setup.study.constructions,
        splits={trial.split.name: trial.split.description for trial in trials},
        notes=setup.notes,
        failures=runner.failures,
        read=setup.dataset.files,
        variants={name: [t.name for t in variant] for name, variant in variants.items()},
        choices={transform.name: transform.choice for transform in transforms},
        transforms={transform.name: transform.description for transform in transforms},
    )
    boards = [board for board in runner.boards.values() if board.hits]
    writer.finish(boards, analysis, about, stamp, setup.examples)
