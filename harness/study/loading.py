"""Reading a study's data, and making sure that no text stands on both sides."""

from __future__ import annotations

import logging
from collections import Counter
from pathlib import Path

from rehang.harness.study.part_reader import (
    DEV,
    TEST,
    TRAINING,
    WHOLE,
    Data,
    PartReader,
    files_read,
)
from rehang.harness.study.request import Request
from rehang.harness.study.splits import Dataset, Fold, Part, Split
from rehang.treebank.disk.files import name_of
from rehang.treebank.disk.folders import part_of, treebank_files
from rehang.treebank.errors import RehangError
from rehang.treebank.matching import are_parallel
from rehang.treebank.sources import load
from rehang.treebank.speed import Memo
from rehang.treebank.treebank import Treebank

log = logging.getLogger("rehang")

OTHER_LABELS = 0.05
"""The share of its labels that another training set may have for itself."""


def load_dataset(request: Request, *, tuning: bool = False, test_only: bool = False) -> Dataset:
    """By default every word is scored. With `tuning`, a test set is kept out of that."""
    study, source, test = request.study, request.treebank(), _test_data(request)
    whole = study.split in ("folds", "every-tenth")
    if test is not None and whole:
        raise RehangError(f'A test set and split = "{study.split}" exclude each other. Drop one.')
    as_given = test_only or study.split == "given" or (test is not None and not tuning)
    reader = PartReader(study.read_options, source)
    parts = reader.parts_of(source, test, whole)
    if test is None and "test" not in parts and "dev" in parts:
        parts["test"] = parts.pop("dev")
        reader.notes.append("There is no test file, so the dev file is the test set.")
    test = test or parts.get("test")

    role = WHOLE if test is None else TRAINING
    train: Part = reader.add(role, parts["train"], _name(source))
    dev: Part = reader.add(DEV, parts["dev"]) if "dev" in parts and (tuning or not as_given) else ()
    tested: Part = () if test is None else reader.add(TEST, test)
    reader.refuse_copies()
    versions = _other_versions(request, reader, whole)
    for name, version in versions.items():
        if not are_parallel(*([reader.texts[index] for index in p] for p in (train, version))):
            cause = f"{name} does not have the same sentences in the same order"
            if test is None:
                raise RehangError(
                    f"{cause}, so the test sentences cannot be kept out of it. Give a separate "
                    "test set with --test."
                )
            reader.notes += [f"{cause}, so only the test set is scored."] * (not as_given)
            as_given = True

    dataset = Dataset(reader.treebank(), reader.texts, test is not None, other_training=versions)
    if other := request.source("other"):
        paired = reader.pair(dataset, other)
        train, dev, tested = (
            tuple(i for i in part if i in paired) for part in (train, dev, tested)
        )
        if not train or (test is not None and not tested):
            raise RehangError(
                f"{_name(other)} lacks a whole part of {_name(source)}. Give all of it."
            )
    dataset.dev = reader.without_copies(DEV, dev)
    if test is None:
        dataset.test = _own_split(dataset, reader.without_copies(WHOLE, train), request, tuning)
    else:
        fold = Fold(train, reader.without_copies(TEST, tested))
        dataset.test = Split("test", (fold,), "the test set")
    dataset.scored, train = dataset.test, dataset.test.folds[0].train
    if tuning and as_given and dev:
        dataset.scored = Split("dev", (Fold(train, dataset.dev),), "the dev set")
    elif tuning or (test is not None and not as_given and len(train) >= study.folds):
        folds = dataset.cross_validation(reader.without_copies(role, train), study.folds)
        dataset.scored = _with_folds(dataset, folds, tuning)
    dataset.files, dataset.notes = reader.files, reader.all_notes()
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
    reader = PartReader(request.study.read_options, source)
    parts = reader.parts_of(source, _test_data(request), whole=False)
    reader.add(TRAINING, parts["train"], _name(source))
    for note in reader.notes + files_read(reader.files):
        log.info("%s", note)
    return reader.treebank()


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


def _other_versions(request: Request, reader: PartReader, whole: bool) -> dict[str, Part]:
    versions: dict[str, Part] = {}
    others: list[Path | Treebank] = [*request.study.other_training]
    scored = [role for role in (DEV, TEST) if role in reader.parts]
    for other in [*others, *map(load, request.other_training)]:
        name = _name(other) + (f"-{len(versions) + 1}" if _name(other) in versions else "")
        role = f"{TRAINING} of {name}"
        versions[name] = reader.add(role, reader.parts_of(other, None, whole)["train"], name)
        _refuse_another_scheme(reader, versions[name], name)
        for part in scored:
            reader.weigh_overlap(role, part)
    return versions


def _refuse_another_scheme(reader: PartReader, version: Part, name: str) -> None:
    relation = Memo(reader.treebank().scheme.relation).__getitem__
    ours, theirs = (
        Counter(relation(label) for index in part for label in reader.sentences[index].labels)
        for part in (next(iter(reader.parts.values())), version)
    )
    unknown = Counter({label: count for label, count in theirs.items() if label not in ours})
    rare = sum(count == 1 for count in ours.values()) / ours.total()
    if unknown.total() > (OTHER_LABELS + rare) * theirs.total():
        raise RehangError(
            f"{name} is annotated in another scheme: {unknown.total() / theirs.total():.0%} of its "
            f"labels, such as {unknown.most_common(1)[0][0]}, are not the treebank's. Scored on "
            "this gold, it could only lose. Use `rehang compare`, which scores each on its own."
        )
