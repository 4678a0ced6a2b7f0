"""Reading a study's parts one after the other, and weighing what they share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import combinations, islice
from pathlib import Path

from rehang.harness.study.pairing import pair_with
from rehang.harness.study.splits import Dataset, Part
from rehang.treebank.disk.files import name_of, readable
from rehang.treebank.disk.folders import part_of, treebank_files, unread_folders
from rehang.treebank.errors import RehangError
from rehang.treebank.reading import ReadOptions, read_files
from rehang.treebank.repeats import is_largely_repeated, refuse_copied_files, texts
from rehang.treebank.sentence import Sentence
from rehang.treebank.treebank import Treebank

TRAINING, DEV, TEST, WHOLE = "training set", "dev set", "test set", "corpus"
FILES_NAMED = 4
DIFFERING_COPIES = 0.25
"""If more of the copies in one file have another tree, they are another annotation."""

Data = Treebank | list[Path]
"""Sentences that were handed in, or the files to read."""


def files_read(files: dict[str, list[str]]) -> list[str]:
    """One sentence that says which files were read for which part, if any were."""
    parts = [f"the {part} from {_listed(names)}" for part, names in files.items()]
    return [f"Read {'; '.join(parts)}."] if parts else []


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - FILES_NAMED} more files" if len(names) > FILES_NAMED + 1 else ""
    return ", ".join(names[: FILES_NAMED if more else None]) + more


class PartReader:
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

    def pair(self, dataset: Dataset, source: Treebank | Path) -> Collection[int]:
        """Add another annotation, and return the sentences that it has."""
        other, partners, notes = pair_with(dataset.treebank, source, self._options)
        parallel = (partners.get(index, ours) for index, ours in enumerate(self.sentences))
        dataset.add_annotation(other.name, parallel, other.scheme)
        if isinstance(source, Path):
            self.files["other annotation"] = [name_of(file) for file in treebank_files(source)]
        self.notes += notes
        return partners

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
