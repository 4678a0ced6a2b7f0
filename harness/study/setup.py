"""A study made ready: its names resolved, and its data read and checked."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path

from rehang.harness.evaluation.constructions import RULE
from rehang.harness.input_columns import Columns, withheld_text, without
from rehang.harness.pipeline import Recipe
from rehang.harness.study.loading import load_dataset
from rehang.harness.study.probing import probe
from rehang.harness.study.request import Request
from rehang.harness.study.resolve import parsers_of, tag_sources_of, variant_named
from rehang.harness.study.splits import Split
from rehang.harness.study.systems import System, Variant
from rehang.transforms.tags.source import tag_source
from rehang.transforms.tags.spec import Spec
from rehang.treebank.disk.folders import treebank_files
from rehang.treebank.errors import RehangError, UnsupportedTransformError
from rehang.treebank.schemes.conditions import KEYS
from rehang.treebank.sentence import Sentence
from rehang.treebank.supplied_tags import TAGGERS_IN_CSTS

log = logging.getLogger("rehang")


class Setup:
    """All settings and data are checked on construction, before anything is trained or written."""

    def __init__(self, request: Request, *, tuning: bool = False, test_only: bool = False) -> None:
        self.request = request
        self.parsers, self.sources = parsers_of(request), tag_sources_of(request)
        for parser, source in product(self.parsers.values(), self.sources.values()):
            Recipe(parser, source)
        self.dataset = load_dataset(request, tuning=tuning, test_only=test_only)
        self.treebank = self.dataset.treebank
        """With what the tag sources take from outside files."""
        self.scheme = self.treebank.scheme
        self.study = request.study.with_scheme(self.scheme)
        if not tuning:
            self.study = self.study.changed(inverse=self.study.inverse or "marks")
        self.notes = list(self.dataset.notes)
        self.constructions = dict(self.study.constructions)
        """The study's own, and the words that each rule in use picks."""
        self.examples: list[Sentence] = []
        self.untrained: list[str] = []
        """The variants that have no instances."""
        if self.treebank.lacks_text:
            self.notes.insert(0, withheld_text(self.treebank, self.sources.values()))
            log.warning("%s", self.notes[0])
        for source in self.sources.values():
            self.treebank = source.attach(self.treebank)
        self._check_columns()
        self._hide_columns_that_training_lacks()

    def _check_columns(self) -> None:
        """Every part must have the columns and the kind of tags that the others have."""
        dataset, sentences = self.dataset, self.treebank.sentences
        fold = dataset.test.folds[0]
        trainings = {"the training set": fold.train, **dataset.other_training}
        scored = {"the test set": dataset.test.tested, "the dev set": dataset.dev}
        for source, (trained, train) in product(self.sources.values(), trainings.items()):
            columns = Columns.of([sentences[index] for index in train], source.spec)
            for tested, part in scored.items():
                text = [sentences[index] for index in part]
                if causes := part and [gap.cause for gap in columns.gaps(text, source.spec)]:
                    taggers = [name for name, _ in text[0].supplied if name in TAGGERS_IN_CSTS]
                    raise RehangError(
                        f"Under --tags {source.name}, {tested} lacks what {trained} has: "
                        f"{'; '.join(causes)}. Fill in those columns, or use --tags "
                        + (f"tagger:{taggers[0]}, which it does have." if taggers else "tagger.")
                    )

    def _hide_columns_that_training_lacks(self) -> None:
        """Filled only in the test set, they would make each of its tags look new."""
        dataset = self.dataset
        if dataset.has_test_set and not dataset.other_training:
            unused = Columns.of(dataset.sentences(dataset.test.folds[0].train), Spec("gold")).unused
            own, others = self.treebank[: len(dataset.texts)], self.treebank[len(dataset.texts) :]
            self.treebank = own.with_sentences([*(without(unused, s) for s in own), *others])

    def input_files(self) -> list[Path]:
        study = self.request.study
        named = (study.treebank, study.test, study.other, *study.other_training)
        paths = [path for path in named if isinstance(path, Path)]
        files = [file for path in paths for file in treebank_files(path)]
        return files + [file for source in self.sources.values() for file in source.files]

    def variants(self) -> list[Variant]:
        """Those that the study names."""
        variants = []
        for name in dict.fromkeys(self.study.transforms or ()):
            try:
                variants.append(variant_named(name, self.request, self.scheme))
            except UnsupportedTransformError as error:
                # Among many treebanks, one of another scheme must not lose its other variants.
                if not self.request.is_one_of_many:
                    raise
                self.untrained.append(name)
                self.notes.append(str(error))
        used = {transform.name for variant in variants for transform in variant.transforms}
        for name, rule in self.study.rules.items():
            if name in used and name not in self.study.constructions:
                self.constructions[RULE + name] = {key: rule[key] for key in rule if key in KEYS}
        return variants

    def with_instances(self, variants: Iterable[Variant], split: Split) -> list[Variant]:
        """The variants that change the training data at all. The others get a note."""
        training = self.dataset.sentences(
            sorted({index for fold in split.folds for index in fold.train})
        )
        kept, untrained = [], []
        for variant in variants:
            if variant.voters:
                kept.append(variant)
                continue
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
        self.untrained += untrained
        if untrained:
            self.notes.append(
                f"No instances in the training data, so not trained: {', '.join(untrained)}."
            )
        return kept

    def add_annotation(self, name: str, sentences: Sequence[Sentence]) -> None:
        self.dataset.add_annotation(name, sentences, self.scheme)
        self.treebank = self.treebank.with_sentences((*self.treebank, *sentences))

    def baselines(self) -> list[System]:
        """One for each parser and tag source."""
        return [System(self.treebank.name, *pair) for pair in product(self.parsers, self.sources)]

    def recipe(self, system: System) -> Recipe:
        tags = self.sources[system.tags]
        if system.level and system.level.vary == "tag-noise":
            tags = tag_source(f"noise:{system.level.value:g}")
        variant = system.variant
        return Recipe(self.parsers[system.parser], tags, variant.transforms, variant.inverse)
