"""Training the cells that a run folder lacks, and putting whole trials on their scoreboards."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from contextlib import ExitStack

from rehang.harness.evaluation.scoreboard import Scoreboard, SystemName
from rehang.harness.execution.cell import Cell, Outcome, WorkerState, precompute, run_cell
from rehang.harness.execution.plan import Plan, Trial
from rehang.harness.execution.workers import WorkerPool, Workers
from rehang.harness.pipeline import clean
from rehang.harness.store.run_folder import RunFolder
from rehang.harness.study.setup import Setup
from rehang.harness.study.splits import Split
from rehang.parsers.protocol import Precomputing, StatesMemory
from rehang.treebank.arrays import Words

log = logging.getLogger("rehang")

_SENTENCES_AT_ONCE = 500


def new_scoreboard(setup: Setup, split: Split) -> Scoreboard:
    return Scoreboard(
        Words(setup.dataset.sentences(split.tested), setup.scheme),
        split=split.name,
        fold_sizes=[len(fold.test) for fold in split.folds],
        own_constructions=setup.study.constructions,
        punctuation=setup.study.punctuation,
    )


class Runner(ExitStack):
    """Use it in a `with` block, which its workers do not outlive."""

    def __init__(self, plan: Plan, folder: RunFolder, workers: Workers) -> None:
        super().__init__()
        self._plan, self._folder, self._is_local = plan, folder, not workers.cluster
        treebank, parsers = plan.setup.treebank, plan.setup.parsers.values()
        state = WorkerState(treebank.with_sentences(clean(treebank, treebank.scheme)))
        stated = [p.memory(treebank.words) for p in parsers if isinstance(p, StatesMemory)]
        self._pool = self.enter_context(
            WorkerPool(workers, state, treebank.words, max(stated, default=0))
        )
        self._precomputed: set[str] = set()
        self.finished: dict[tuple[str, SystemName, int], Trial] = {}
        self.failures: list[str] = []
        self.boards: dict[str, Scoreboard] = {}

    def board(self, split: Split) -> Scoreboard:
        if split.name not in self.boards:
            self.boards[split.name] = new_scoreboard(self._plan.setup, split)
        return self.boards[split.name]

    def run(self, trials: Iterable[Trial], description: str = "Training") -> None:
        pending = {(t.split.name, t.system.name, t.seed): t for t in trials}
        pending = {place: trial for place, trial in pending.items() if place not in self.finished}
        self._train(pending.values(), description)
        for place, trial in pending.items():
            if outcome := self.outcome(trial):
                board = self.board(trial.split)
                board.add(trial.system.name, trial.seed, outcome.parse(board.words))
                self.finished[place] = trial

    def outcome(self, trial: Trial) -> Outcome | None:
        stored = [self._folder.load_cell(key) for key, _ in self._plan.cells(trial)]
        folds = [arrays for arrays in stored if arrays is not None]
        return Outcome(folds) if len(folds) == len(stored) else None

    def _train(self, trials: Iterable[Trial], description: str) -> None:
        cells: dict[str, Cell] = {}
        names: dict[str, str] = {}
        for trial in trials:
            for fold, (key, cell) in enumerate(self._plan.cells(trial), 1):
                if key not in cells and self._folder.load_cell(key) is None:
                    cells[key] = cell
                    names[key] = f"{', '.join(trial.system.name)}, seed {trial.seed}, fold {fold}"
                    self._precompute(trial.system.parser)
        keys = sorted(cells, key=lambda key: (cells[key].seed, cells[key].training_words))
        failures = []
        for index, result in self._pool.run(run_cell, [cells[key] for key in keys], description):
            if isinstance(result, str):
                failures.append(f"The cell {names[keys[index]]} failed: {result}")
                log.warning("%s", failures[-1])
            else:
                self._folder.store_cell(keys[index], result)
        self.failures += sorted(failures)

    def _precompute(self, name: str) -> None:
        """Once for all of a parser's cells; but a cluster's workers share no disk."""
        parser, count = self._plan.setup.parsers[name], len(self._plan.setup.treebank)
        if isinstance(parser, Precomputing) and self._is_local and name not in self._precomputed:
            self._precomputed.add(name)
            starts = range(0, count, _SENTENCES_AT_ONCE)
            tasks = [(parser, slice(start, start + _SENTENCES_AT_ONCE)) for start in starts]
            list(self._pool.run(precompute, tasks, f"Preparing the text for {name}"))
