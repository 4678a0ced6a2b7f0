"""What `ablate`, `advise` and `curve` share: cells planned, trained once, stored and scored."""

from __future__ import annotations

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from hashlib import sha256
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np

from rehang.harness.evaluation.scoreboard import Comparison, Name, Row, Scoreboard
from rehang.harness.execution.cell import Bench, Cell, Outcome, run_cell
from rehang.harness.execution.workers import Crew, Workers
from rehang.harness.input_columns import Columns, withheld_text
from rehang.harness.pipeline import Recipe, clean
from rehang.harness.store.fingerprint import (
    SHOWN,
    code_digest,
    data_digest,
    digest,
    object_digest,
    signature,
)
from rehang.harness.store.run_folder import RunFolder, load_cell
from rehang.harness.store.write_run import OUTPUTS, Results
from rehang.harness.study import resolve as parts
from rehang.harness.study.loading import load_corpus
from rehang.harness.study.settings import Given
from rehang.harness.study.splits import Fold, Split
from rehang.harness.study.variants import Variant, probe
from rehang.transforms.tags.spec import TAGGERS_IN_DATA
from rehang.treebank.arrays import Words
from rehang.treebank.disk.folders import treebank_files
from rehang.treebank.errors import RehangError
from rehang.treebank.sentence import Sentence

log = logging.getLogger("rehang")

_FOLD_SEED_STEP = 100_003


class System(NamedTuple):
    name: Name
    recipe: Recipe
    variant: Variant


class Trial(NamedTuple):
    """One system with one seed, on all the folds of a split."""

    system: System
    seed: int
    split: Split


class Experiment(ABC):
    """All settings and data are checked on construction, before anything is trained or written."""

    kind: ClassVar[str]
    tunes: ClassVar[bool] = False

    def __init__(self, given: Given) -> None:
        self.given = given
        self.parsers, self.sources = parts.parsers_of(given), parts.tag_sources_of(given)
        for parser, source in product(self.parsers.values(), self.sources.values()):
            Recipe(parser, source)
        self.corpus = load_corpus(given, tuning=self.tunes)
        self.scheme = self.corpus.treebank.scheme
        self.study = given.study.with_scheme(self.scheme)
        if not self.tunes:
            self.study = self.study.changed(inverse=self.study.inverse or "marks")
        self.notes = list(self.corpus.notes)
        if self.corpus.treebank.lacks_text:
            self.notes.insert(0, withheld_text(self.corpus.treebank, self.sources.values()))
            log.warning("%s", self.notes[0])
        self._treebank = self.corpus.treebank
        for source in self.sources.values():
            self._treebank = source.attach(self._treebank)
        self._check_columns()
        self.failures: list[str] = []
        self.examples: list[Sentence] = []
        self.about: dict[str, Any] = {"read": self.corpus.files}
        self.files: dict[str, Any] = {}
        """Further results: text by file name, or rows by the name of a table."""
        self.finished: dict[tuple[str, Name, int], Trial] = {}
        self._boards: dict[str, Scoreboard] = {}
        self._data_digest = cache(lambda part: data_digest(self.corpus.sentences(part)))
        self._parser_digests = {
            name: parts.parser_digest(p, given) for name, p in self.parsers.items()
        }
        self._tags_digest = cache(parts.tags_digest)
        self.board(self.corpus.test)

    def _check_columns(self) -> None:
        """Every part must have the columns and the kind of tags that the others have."""
        corpus, sentences = self.corpus, self._treebank.sentences
        fold = corpus.test.folds[0]
        trainings = {"the training set": fold.train, **corpus.other_training}
        scored = {"the test set": corpus.test.tested, "the dev set": corpus.dev}
        for source, (trained, train) in product(self.sources.values(), trainings.items()):
            columns = Columns.of([sentences[index] for index in train], source.spec)
            for tested, part in scored.items():
                text = [sentences[index] for index in part]
                if causes := part and [gap.cause for gap in columns.gaps(text, source.spec)]:
                    taggers = [name for name, _ in text[0].supplied if name in TAGGERS_IN_DATA]
                    raise RehangError(
                        f"Under --tags {source.name}, {tested} lacks what {trained} has: "
                        f"{'; '.join(causes)}. Fill in those columns, or use --tags "
                        + (f"tagger:{taggers[0]}, which it does have." if taggers else "tagger.")
                    )

    @abstractmethod
    def first_trials(self) -> list[Trial]:
        """The trials that are known before any result is."""

    @abstractmethod
    def conduct(self) -> list[Comparison]:
        """Run all the trials, and return what to compare."""

    def variant(self, name: str) -> Variant:
        transforms = parts.transforms_named(name, self.given, self.scheme)
        return Variant(name, transforms, self.study.inverse or "marks")

    def with_instances(self, variants: Iterable[Variant], folds: Sequence[Fold]) -> list[Variant]:
        """The variants that change the training data at all. The others get a note."""
        training = self.corpus.sentences(sorted({index for fold in folds for index in fold.train}))
        kept, untrained = [], []
        for variant in variants:
            effective, example = probe(variant, training, self.scheme)
            self.examples += example
            if not effective:
                untrained.append(variant.name)
                continue
            kept.append(variant._replace(transforms=effective))
            if idle := [t.name for t in variant.transforms if t not in effective]:
                self.notes.append(
                    f"In {variant.name}, there are no instances of {', '.join(idle)}."
                )
        if untrained:
            self.notes.append(
                f"No instances in the training data, so not trained: {', '.join(untrained)}."
            )
        return kept

    def system(self, parser: str, tags: str, variant: Variant) -> System:
        recipe = Recipe(
            self.parsers[parser], self.sources[tags], variant.transforms, variant.inverse
        )
        return System(Name(parser, tags, variant.name), recipe, variant)

    def board(self, split: Split) -> Scoreboard:
        if split.name not in self._boards:
            sizes = [len(fold.test) for fold in split.folds]
            self._boards[split.name] = Scoreboard(
                Words(self.corpus.sentences(split.tested), self.scheme),
                split=split.name,
                folds=np.repeat(np.arange(len(sizes)), sizes),
                own_constructions=self.study.constructions,
                punctuation=self.study.punctuation,
            )
        return self._boards[split.name]

    def _cells(self, trial: Trial) -> Iterator[tuple[str, Cell]]:
        """Each fold's cell, with its key: the digest of its data, its settings and the code."""
        recipe, variant = trial.system.recipe, trial.system.variant
        for number, (train, test) in enumerate(trial.split.folds):
            if variant.other_training:
                train = self.corpus.other_version(variant.other_training, Fold(train, test))
            seed = (trial.seed + number * _FOLD_SEED_STEP) % 2**31
            words = digest(self._data_digest(train), variant.degradation)
            key = digest(
                *(words, self._data_digest(test), self.scheme.source, seed, self._code),
                *(self._parser_digests[trial.system.name.parser], self._tags_digest(recipe.tags)),
                *(recipe.inverse, [object_digest(transform) for transform in recipe.transforms]),
            )
            yield key[:32], Cell(recipe, train, test, seed, words, variant.degradation)

    @cached_property
    def _code(self) -> str:
        return digest(code_digest(), version("numpy"), version("numba"))

    @cached_property
    def signature(self) -> str:
        """Equal for two runs only if they give the same results."""
        folds, others = self.corpus.test.folds, self.corpus.other_training.values()
        used = [*folds[0], self.corpus.dev, *others]
        settings = self.study.model_dump(
            mode="json", exclude={"treebank", "test", "other_training"}
        )
        plugins = [object_digest(t) for t in parts.transforms_in_reach(self.given)]
        sources = [self._tags_digest(source) for source in self.sources.values()]
        constructions = self.board(self.corpus.test).constructions
        picked = [sha256(members.data).hexdigest() for members in constructions.values()]
        return signature(
            command=self.kind,
            scheme=self.scheme.name,
            seeds=f"{self.study.seed}-{self.study.seed_list[-1]}",
            folds=len(folds),
            inverse=self.study.inverse or "both",
            punct="yes" if self.study.punctuation else "no",
            data=digest([self._data_digest(part) for part in used])[:SHOWN],
            settings=digest(settings, self._parser_digests, plugins, sources, picked)[:SHOWN],
            code=self._code[:SHOWN],
        )

    def plan(self, out: Path | None) -> list[Row]:
        """The cells of `first_trials`, and whether each is stored. Nothing is written."""
        return [
            trial.system.name._asdict()
            | {"seed": trial.seed, "fold": fold, "stored": bool(out and load_cell(out, key))}
            for trial in self.first_trials()
            for fold, (key, _) in enumerate(self._cells(trial), 1)
        ]

    def run(self, out: Path, workers: Workers) -> None:
        """Train what the folder lacks, and write the results into it."""
        with RunFolder(out, self.kind, OUTPUTS, self._inputs()) as self._folder:
            self.files["study.toml"] = self._study_text(out / "study.toml")
            fresh = self._folder.holds(self.signature) and not self._folder.about["failures"]
            if (
                fresh
                and self._folder.about.get("read") == self.corpus.files
                and (out / "study.toml").read_bytes()
                == self.files["study.toml"].encode(errors="surrogateescape")
            ):
                log.info("%s already holds the results of this study.", out)
                return
            treebank = self._treebank
            bench = Bench(treebank.with_sentences(clean(treebank, self.scheme)))
            with Crew(workers, bench, treebank.words) as self._crew:
                comparisons = self.conduct()
            self._publish(comparisons)

    def _study_text(self, file: Path) -> str:
        """All the settings. But if they were read from that very file, it stays as it is."""
        if not (self.given.file and file.exists() and file.samefile(self.given.file)):
            return self.study.toml()
        if self.given.is_overridden:
            raise RehangError(
                f"{file} is the study that is read, and this run would overwrite it with other "
                "settings. Choose another -o, or put the settings into the file."
            )
        return file.read_bytes().decode()

    def _inputs(self) -> list[Path]:
        study = self.given.study
        paths = [path for path in (study.treebank, study.test, *study.other_training) if path]
        files = [file for path in paths for file in treebank_files(path)]
        if self.given.file and self.given.file.name != "study.toml":
            files.append(self.given.file)
        return files + [file for source in self.sources.values() for file in source.files]

    def measure(self, trials: Iterable[Trial], description: str = "Training") -> None:
        """Train the cells that are not stored, and put each whole trial on its split's board."""
        pending = {(t.split.name, t.system.name, t.seed): t for t in trials}
        pending = {place: trial for place, trial in pending.items() if place not in self.finished}
        missing: dict[str, tuple[Cell, str]] = {}
        for trial in pending.values():
            for fold, (key, cell) in enumerate(self._cells(trial), 1):
                if key not in missing and self._folder.load_cell(key) is None:
                    missing[key] = (
                        cell,
                        f"{', '.join(trial.system.name)}, seed {trial.seed}, fold {fold}",
                    )
        keys = sorted(
            missing, key=lambda key: (missing[key][0].seed, missing[key][0].training_words)
        )
        failures = []
        for index, result in self._crew.run(run_cell, [missing[k][0] for k in keys], description):
            if isinstance(result, str):
                failures.append(f"The cell {missing[keys[index]][1]} failed: {result}")
                log.warning("%s", failures[-1])
            else:
                self._folder.store_cell(keys[index], result)
        self.failures += sorted(failures)
        for place, trial in pending.items():
            if outcome := self.outcome(trial):
                board = self.board(trial.split)
                board.add(trial.system.name, trial.seed, outcome.parse(board.words))
                self.finished[place] = trial

    def outcome(self, trial: Trial) -> Outcome | None:
        stored = [self._folder.load_cell(key) for key, _ in self._cells(trial)]
        folds = [arrays for arrays in stored if arrays is not None]
        return Outcome(folds) if len(folds) == len(stored) else None

    def _publish(self, comparisons: list[Comparison]) -> None:
        results = Results(
            self._folder, self.corpus.treebank.name, self.scheme, self.study.constructions
        )
        if not self.finished:
            raise RehangError("Every cell failed, so there are no results. The warnings say why.")
        for trial in self.finished.values():
            outcome = self.outcome(trial)
            assert outcome is not None
            board, system = self.board(trial.split), trial.system
            results.add_prediction(board, system.name, trial.seed, outcome.parse(board.words))
            results.add_details(board, system.name, trial.seed, system.recipe, outcome)
        splits = {trial.split.name: trial.split.description for trial in self.finished.values()}
        if self.study.seeds == 1:
            self.notes.append(
                "With one seed, only sentences were resampled. The luck of training is not "
                "counted, so the verdicts are too sure of themselves."
            )
        variants = {t.system.name.variant: t.system.variant for t in self.finished.values()}
        results.finish(
            [board for board in self._boards.values() if board.hits],
            comparisons,
            self.files,
            self.signature,
            examples=self.examples,
            notes=self.notes,
            failures=self.failures,
            splits=splits,
            **self.about,
            variants={name: [t.name for t in v.transforms] for name, v in variants.items()},
            choices={t.name: t.choice for v in variants.values() for t in v.transforms},
            transforms={t.name: t.description for v in variants.values() for t in v.transforms},
        )
