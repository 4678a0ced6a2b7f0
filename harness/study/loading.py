"""Reading a study's data, and making sure that no text stands on both sides."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, islice
from pathlib import Path

from rehang.harness.study.request import Request
from rehang.harness.study.splits import Dataset, Fold, Part, Split
from rehang.treebank.disk.files import name_of, readable
from rehang.treebank.disk.folders import part_of, treebank_files, unread_folders
from rehang.treebank.errors import RehangError
from rehang.treebank.matching import are_parallel
from rehang.treebank.reading import ReadOptions, read_files
from rehang.treebank.repeats import is_largely_repeated, refuse_copied_files, texts
from rehang.treebank.sentence import Sentence
from rehang.treebank.sources import load
from rehang.treebank.treebank import Treebank

log = logging.getLogger("rehang")

TRAINING, DEV, TEST, WHOLE = "training set", "dev set", "test set", "corpus"
FILES_NAMED = 4
DIFFERING_COPIES = 0.25
"""If more of the copies in one file have another tree, they are another annotation."""

Data = Treebank | list[Path]
"""Sentences that were handed in, or the files to read."""


def load_dataset(request: Request, *, tuning: bool = False, test_only: bool = False) -> Dataset:
    """By default every word is scored. With `tuning`, a test set is kept out of that."""
    study, source, test = request.study, request.treebank(), _test_data(request)
    whole = study.split in ("folds", "every-tenth")
    if test is not None and whole:
        raise RehangError(f'A test set and split = "{study.split}" exclude each other. Drop one.')
    as_given = test_only or study.split == "given" or (test is not None and not tuning)
    loader = _Loader(study.read_options, source)
    parts = loader.parts_of(source, test, whole)
    if test is None and "test" not in parts and "dev" in parts:
        parts["test"] = parts.pop("dev")
        loader.notes.append("There is no test file, so the dev file is the test set.")
    test = test or parts.get("test")

    role = WHOLE if test is None else TRAINING
    train: Part = loader.add(role, parts["train"], _name(source))
    dev = loader.add(DEV, parts["dev"]) if "dev" in parts and (tuning or not as_given) else ()
    tested = () if test is None else loader.add(TEST, test)
    loader.refuse_copies()
    versions = _other_versions(request, loader, whole)
    for name, version in versions.items():
        if not are_parallel(*([loader.texts[index] for index in p] for p in (train, version))):
            cause = f"{name} does not have the same sentences in the same order"
            if test is None:
                raise RehangError(
                    f"{cause}, so the test sentences cannot be kept out of it. Give a separate "
                    "test set with --test."
                )
            loader.notes += [f"{cause}, so only the test set is scored."] * (not as_given)
            as_given = True

    dataset = Dataset(loader.treebank(), loader.texts, test is not None, other_training=versions)
    dataset.dev = loader.without_copies(DEV, dev)
    if test is None:
        dataset.test = _own_split(dataset, loader.without_copies(WHOLE, train), request, tuning)
    else:
        fold = Fold(train, loader.without_copies(TEST, tested))
        dataset.test = Split("test", (fold,), "the test set")
    dataset.scored, train = dataset.test, dataset.test.folds[0].train
    if tuning and as_given and dev:
        dataset.scored = Split("dev", (Fold(train, dataset.dev),), "the dev set")
    elif tuning or (test is not None and not as_given and len(train) >= study.folds):
        folds = dataset.cross_validation(loader.without_copies(role, train), study.folds)
        dataset.scored = _with_folds(dataset, folds, tuning)
    dataset.files, dataset.notes = loader.files, loader.all_notes()
    return dataset


def _with_folds(dataset: Dataset, folds: tuple[Fold, ...], tuning: bool) -> Split:
    """The parts that one training on the whole training set scores, then that set's own folds."""
    ((train, test),) = dataset.test.folds
    test = () if tuning else test
    held_out = (Fold(train, (*test, *dataset.dev)),) if test or dataset.dev else ()
    names = [f"the {name}, " for name, part in ((TEST, test), (DEV, dataset.dev)) if part]
    where = f"{''.join(names)}{'and ' * bool(names)}{len(folds)} folds of the training set"
    return Split("dev" if tuning else "all", held_out + folds, where, len(test))


def read_training(request: Request) -> Treebank:
    """A file, or what a folder holds for training, less the study's test files."""
    source = request.treebank()
    loader = _Loader(request.study.read_options, source)
    parts = loader.parts_of(source, _test_data(request), whole=False)
    loader.add(TRAINING, parts["train"], _name(source))
    for note in loader.notes + files_read(loader.files):
        log.info("%s", note)
    return loader.treebank()


def files_read(files: dict[str, list[str]]) -> list[str]:
    """One sentence that says which files were read for which part, if any were."""
    parts = [f"the {part} from {_listed(names)}" for part, names in files.items()]
    return [f"Read {'; '.join(parts)}."] if parts else []


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - FILES_NAMED} more files" if len(names) > FILES_NAMED + 1 else ""
    return ", ".join(names[: FILES_NAMED if more else None]) + more


def _name(source: Treebank | Path) -> str:
    return source.name if isinstance(source, Treebank) else name_of(source)


def _test_data(request: Request) -> Data | None:
    test = request.source("test")
    if not isinstance(test, Path):
        return test
    files = treebank_files(test)
    parts = [part_of(file, test) if test.is_dir() else None for file in files]
    has_split = "test" in parts and ("train" in parts or "dev" in parts)
    return [f for f, part in zip(files, parts, strict=True) if part == "test" or not has_split]


def _own_split(dataset: Dataset, part: Part, request: Request, tuning: bool) -> Split:
    if request.study.split == "every-tenth":
        return Split("test", (dataset.every_nth(part, 10),), "every tenth sentence")
    folds = dataset.cross_validation(part, request.study.folds)
    if tuning:
        return Split("test", folds[-1:], f"the last {len(folds[-1].test):,} sentences")
    return Split("test", folds, f"{len(folds)}-fold cross-validation")


def _other_versions(request: Request, loader: _Loader, whole: bool) -> dict[str, Part]:
    versions: dict[str, Part] = {}
    others: list[Path | Treebank] = [*request.study.other_training]
    scored = [role for role in (DEV, TEST) if role in loader.parts]
    for other in [*others, *map(load, request.other_training)]:
        name = _name(other) + (f"-{len(versions) + 1}" if _name(other) in versions else "")
        role = f"{TRAINING} of {name}"
        versions[name] = loader.add(role, loader.parts_of(other, None, whole)["train"], name)
        for part in scored:
            loader.weigh_overlap(role, part)
    return versions


class _Loader:
    """Reads part after part into one list of sentences. The first decides the scheme."""

    def __init__(self, options: ReadOptions, source: Treebank | Path) -> None:
        self._options = options
        self._folder = source if isinstance(source, Path) and source.is_dir() else None
        self._treebanks: dict[str, Treebank] = {}
        self.parts: dict[str, range] = {}
        self.sentences: list[Sentence] = []
        self.texts: list[str] = []
        self.files: dict[str, list[str]] = {}
        self.notes: list[str] = []

    def parts_of(self, source: Treebank | Path, test: Data | None, whole: bool) -> dict[str, Data]:
        """Under `train`, `dev` and `test`. A corpus without a split is all under `train`."""
        if isinstance(source, Treebank):
            return {"train": source}
        files = treebank_files(source)
        if not source.is_dir():
            return {"train": files}
        is_split = not whole and any(part_of(file, source) == "train" for file in files)
        # A test file that lies in the folder is neither trained nor tuned on.
        taken = {file.resolve() for file in test} if isinstance(test, list) else set()
        parts: dict[str | None, list[Path]] = {}
        for file in files:
            if file.resolve() not in taken:
                parts.setdefault(part_of(file, source) if is_split else "train", []).append(file)
        if "train" not in parts:
            raise RehangError(f"The test set takes all that {source} has to train on. Give more.")
        if unread := [*parts.pop(None, ()), *unread_folders(source)]:
            names = _listed([self._file_name(path) for path in unread])
            self.notes.append(f"Not read, as neither train, dev nor test: {names}.")
        return {str(part): files for part, files in parts.items()}

    def _file_name(self, file: Path) -> str:
        inside = self._folder and file.is_relative_to(self._folder)
        return readable(file.relative_to(str(self._folder)).as_posix()) if inside else name_of(file)

    def add(self, role: str, data: Data, name: str = "") -> range:
        if not isinstance(data, Treebank):
            self.files[role] = list(map(self._file_name, data))
            data = read_files(data, name or f"the {role}", self._options)
        self._options = replace(self._options, scheme=self._options.scheme or data.scheme)
        self._treebanks[role] = data
        self.parts[role] = range(len(self.sentences), len(self.sentences) + len(data))
        self.sentences += data.sentences
        self.texts += texts(data.sentences)
        return self.parts[role]

    def treebank(self) -> Treebank:
        return replace(next(iter(self._treebanks.values())), sentences=tuple(self.sentences))

    def all_notes(self) -> list[str]:
        left_out = {
            "invalid": sum(len(part.skipped) for part in self._treebanks.values()),
            "not yet annotated": sum(len(part.unannotated) for part in self._treebanks.values()),
        }
        counted = [f"Sentences left out as {why}: {n:,}." for why, n in left_out.items() if n]
        return files_read(self.files) + self.notes + counted

    def _called(self, role: str) -> str:
        return f"the {role}" + (f" ({_listed(self.files[role])})" if role in self.files else "")

    def _words(self, role: str) -> Counter[str]:
        words = Counter[str]()
        for index in self.parts[role]:
            words[self.texts[index]] += len(self.sentences[index])
        return words

    def refuse_copies(self) -> None:
        """Of one part in another, or of one of its files."""
        for earlier, later in combinations(self.parts, 2):
            self.weigh_overlap(earlier, later)
        files = {}
        for role in self.files:
            sentences = iter(self._treebanks[role])
            for file, trees in self._treebanks[role].trees_per_file:
                files[file] = list(islice(sentences, trees))
        if len(files) > len(self.files):
            refuse_copied_files(files)

    def weigh_overlap(self, fitted: str, scored: str) -> None:
        """Natural repeats stay, so that scores match the literature. They get a note."""
        ours, theirs = self._words(fitted), self._words(scored)
        shared = ours.keys() & theirs.keys()
        sentences = sum(self.texts[index] in shared for index in self.parts[scored])
        count = f"{sentences:,} of the {len(self.parts[scored]):,} sentences of"
        if any(
            is_largely_repeated(sum(map(w.__getitem__, shared)), w.total()) for w in (ours, theirs)
        ):
            raise RehangError(
                f"{count} {self._called(scored)} also stand in {self._called(fitted)}, so the "
                "scores would be false. Take them out of one of the two."
            )
        if shared:
            self.notes.append(f"{count} the {scored} also stand in the {fitted}.")

    def without_copies(self, role: str, part: Part) -> Part:
        """If the text is there twice, each sentence once: else the intervals would be too sure."""
        first: dict[str, int] = {}
        copies = [i for i in part if first.setdefault(self.texts[i], i) != i]
        words = [sum(len(self.sentences[index]) for index in p) for p in (copies, part)]
        if not is_largely_repeated(*words):
            return part
        pairs = [(self.sentences[first[self.texts[i]]], self.sentences[i]) for i in copies]
        differing = [(a, b) for a, b in pairs if (a.heads, a.labels) != (b.heads, b.labels)]
        if len(differing) > DIFFERING_COPIES * len(copies):
            raise RehangError(
                f"The text of {self._called(role)} is there twice, with different trees: the "
                f"sentences at lines {differing[0][0].line} and {differing[0][1].line}, and "
                f"{len(differing) - 1:,} more. Keep only the right annotation."
            )
        self.notes.append(
            f"The {role} largely repeats itself, so {len(copies):,} copies of its sentences "
            "were left out."
        )
        return tuple(first.values())
