"""Reading a study's data, and parting it into training, tuning and test sentences."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from rehang.harness.study import Given
from rehang.treebank.errors import RehangError
from rehang.treebank.files import name_of
from rehang.treebank.folders import part_of, treebank_files
from rehang.treebank.reading import ReadOptions, read_files
from rehang.treebank.sentence import Sentence
from rehang.treebank.sources import load
from rehang.treebank.treebank import Treebank

log = logging.getLogger("rehang")

TUNING_WORDS = 30_000
"""With no dev file, inner folds are added until they hold this many words."""

Part = range | tuple[int, ...]
"""Indices into `Corpus.treebank`."""


class Fold(NamedTuple):
    train: Part
    test: Part


class Split(NamedTuple):
    """Folds whose test sentences, one after the other, are scored as one set."""

    name: str
    folds: tuple[Fold, ...]
    description: str

    @property
    def tested(self) -> Part:
        return tuple(index for fold in self.folds for index in fold.test)


@dataclass
class Corpus:
    """Every sentence that a study needs, in one treebank, and what each is for."""

    treebank: Treebank
    test: Split
    has_test_set: bool
    """Whether the test sentences came apart from the training ones, or had to be held out."""
    dev: Part = ()
    other_training: dict[str, Part] = field(default_factory=dict)
    """Other versions of the training set. With no test set, they run parallel to the corpus."""
    notes: list[str] = field(default_factory=list)

    def sentences(self, part: Iterable[int]) -> list[Sentence]:
        return [self.treebank.sentences[index] for index in part]

    def words(self, part: Part) -> int:
        return sum(map(len, self.sentences(part)))

    def other_version(self, name: str, fold: Fold) -> Part:
        """The fold's training sentences, as another version of the treebank has them."""
        other, sentences = self.other_training[name], self.treebank.sentences
        if self.has_test_set:
            return other
        # The versions need only be mostly parallel, so a test sentence may have moved.
        tested = {sentences[index].forms for index in fold.test}
        return tuple(
            other[index]
            for index in fold.train
            if (forms := sentences[other[index]].forms) == sentences[index].forms
            or forms not in tested
        )

    def tuning_split(self, folds: int) -> Split:
        """The dev set, or else folds inside the training set. It never holds test sentences."""
        train = self.test.folds[0].train
        if self.dev:
            return Split("dev", (Fold(train, self.dev),), "the dev set")
        if len(train) < 2:
            raise RehangError(
                "One training sentence is left, and advise must tune on another. Give more."
            )
        inner = cross_validation(train, folds)
        enough = 1 + TUNING_WORDS * len(inner) // self.words(train)
        count = min(enough, len(inner))
        return Split("dev", inner[:count], f"{count} of {len(inner)} folds of the training set")


def cross_validation(part: Part, folds: int) -> tuple[Fold, ...]:
    """Unbroken stretches, so that a document seldom stands on both sides."""
    if len(part) < 2:
        raise RehangError(
            "One sentence cannot be both trained and tested on. Give more, or --test."
        )
    folds = min(folds, len(part))
    bounds = [len(part) * fold // folds for fold in range(folds + 1)]
    return tuple(Fold((*part[:a], *part[b:]), part[a:b]) for a, b in pairwise(bounds))


def every_nth(part: Part, n: int) -> Fold:
    if len(part) < n:
        raise RehangError(f"Testing on one sentence in {n} needs {n} or more; got {len(part)}.")
    return Fold(tuple(index for place, index in enumerate(part, 1) if place % n), part[n - 1 :: n])


def files_by_part(path: Path) -> dict[str | None, list[Path]]:
    """A folder's files under `train`, `dev` and `test`, or all under `None` if it has no split."""
    files = treebank_files(path)
    parts: dict[str | None, list[Path]] = {}
    for file in files if path.is_dir() else ():
        parts.setdefault(part_of(file, path), []).append(file)
    if "train" not in parts:
        if len(files) > 1:
            log.info(
                "%s has no train file, so its %d files are one corpus.", name_of(path), len(files)
            )
        return {None: files}
    if others := parts.pop(None, None):
        log.warning(
            "Left out, as neither train, dev nor test: %s.", ", ".join(f.name for f in others)
        )
    return parts


def read_training(given: Given) -> Treebank:
    """A file, or what a folder holds for training, less the study's test files."""
    source = given.treebank()
    if isinstance(source, Treebank):
        return source
    parts = _files_besides(source, _test_source(given), whole=False)
    return read_files(parts.get("train") or parts[None], name_of(source), given.study.read_options)


class _Loader:
    """Reads part after part into one list of sentences. The first decides the scheme."""

    def __init__(self, options: ReadOptions) -> None:
        self.options = options
        self.sentences: list[Sentence] = []
        self.parts: list[Treebank] = []

    def add(self, source: Treebank | list[Path], name: str) -> range:
        part = source if isinstance(source, Treebank) else read_files(source, name, self.options)
        self.options = replace(self.options, scheme=self.options.scheme or part.scheme)
        self.parts.append(part)
        self.sentences += part.sentences
        return range(len(self.sentences) - len(part), len(self.sentences))


def load_corpus(given: Given, *, tuning: bool = False) -> Corpus:
    """With `tuning`, the dev set is read too, and the test set is never cross-validated."""
    study, loader = given.study, _Loader(given.study.read_options)
    source = given.treebank()
    name = source.name if isinstance(source, Treebank) else name_of(source)
    test = _test_source(given)
    if test is not None and study.split != "auto":
        raise RehangError(f'A test set and split = "{study.split}" exclude each other. Drop one.')
    parts = _parts(source, test, whole=study.split != "auto")

    notes = []
    train = loader.add(parts.get("train") or parts[None], name)
    if test is None and "test" not in parts and "dev" in parts:
        parts["test"] = parts.pop("dev")
        notes.append("There is no test file, so the dev file is the test set.")
        log.info(notes[-1])
    test = test or parts.get("test")
    if test is not None:
        split = Split("test", (Fold(train, loader.add(test, "the test set")),), "the test set")
    elif study.split == "every-tenth":
        split = Split("test", (every_nth(train, 10),), "every tenth sentence")
    elif tuning:
        held_out = cross_validation(train, study.folds)[-1]
        split = Split("test", (held_out,), f"the last {len(held_out.test):,} sentences")
    else:
        folds = cross_validation(train, study.folds)
        split = Split("test", folds, f"{len(folds)}-fold cross-validation")
    dev = loader.add(parts["dev"], "the dev set") if tuning and "dev" in parts else ()

    versions: dict[str, Part] = {}
    others: list[Path | Treebank] = [*study.other_training, *map(load, given.other_training)]
    for other in others:
        called = other.name if isinstance(other, Treebank) else name_of(other)
        called += f"-{len(versions) + 1}" if called in versions else ""
        other_parts = _parts(other, None, whole=study.split != "auto")
        versions[called] = loader.add(other_parts.get("train") or other_parts[None], called)
        if test is None:
            _check_parallel(loader.sentences, train, versions[called], called)

    treebank = replace(loader.parts[0], sentences=tuple(loader.sentences))
    corpus = Corpus(treebank, split, test is not None, dev, versions, notes)
    if skipped := sum(len(part.skipped) for part in loader.parts):
        notes.append(f"{skipped:,} invalid sentences were left out.")
    for overlap in _overlaps(corpus):
        log.warning("%s", overlap)
        notes.append(overlap)
    return corpus


def _test_source(given: Given) -> Treebank | list[Path] | None:
    test = given.source("test")
    if not isinstance(test, Path):
        return test
    files = treebank_files(test)
    return [file for file in files if test.is_dir() and part_of(file, test) == "test"] or files


def _parts(
    source: Treebank | Path, test: Treebank | list[Path] | None, *, whole: bool
) -> dict[str | None, Treebank | list[Path]]:
    if isinstance(source, Treebank):
        return {None: source}
    return dict(_files_besides(source, test, whole=whole))


def _files_besides(
    source: Path, test: Treebank | list[Path] | None, *, whole: bool
) -> dict[str | None, list[Path]]:
    parts = {None: treebank_files(source)} if whole else files_by_part(source)
    # A test file that lies in the folder is neither trained nor tuned on.
    taken = {file.resolve() for file in test} if isinstance(test, list) and source.is_dir() else ()
    left = {part: [f for f in files if f.resolve() not in taken] for part, files in parts.items()}
    if not (left.get("train") or left.get(None)):
        raise RehangError(f"The test set takes all that {source} has for training. Name another.")
    return {part: files for part, files in left.items() if files}


def _check_parallel(sentences: list[Sentence], ours: Part, theirs: Part, name: str) -> None:
    same = sum(sentences[a].forms == sentences[b].forms for a, b in zip(ours, theirs, strict=False))
    if len(ours) != len(theirs) or same < 0.9 * len(ours):
        raise RehangError(
            f"{name} does not have the same sentences in the same order, so the test sentences "
            "cannot be kept out of it. Give a separate test set with --test."
        )


def _overlaps(corpus: Corpus) -> list[str]:
    def repeated(fold: Fold) -> int:
        seen = {sentence.forms for sentence in corpus.sentences(fold.train)}
        return sum(sentence.forms in seen for sentence in corpus.sentences(fold.test))

    counts = {"the training set": sum(map(repeated, corpus.test.folds))}
    for name, part in corpus.other_training.items() if corpus.has_test_set else ():
        counts[name] = repeated(Fold(part, corpus.test.tested))
    counts["the dev set"] = repeated(Fold(corpus.dev, corpus.test.tested))
    total = len(corpus.test.tested)
    return [
        f"{count:,} of the {total:,} test sentences also stand in {name}, and flatter the scores."
        for name, count in counts.items()
        if count
    ]
