"""The treebank under audit, with the file and the number of each of its sentences."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

from rehang.audit.review.locating import Locator, RefusedRowError
from rehang.audit.review.review_file import Place, Row
from rehang.treebank.annotation import finished_trees, unfinished
from rehang.treebank.disk.files import name_of, readable
from rehang.treebank.disk.folders import treebank_files
from rehang.treebank.errors import RehangError
from rehang.treebank.reading import ReadOptions, read_files, scheme_sample
from rehang.treebank.repeats import refuse_copied_files
from rehang.treebank.scheme import NO_SCHEME, load_scheme
from rehang.treebank.schemes.detection import detect_scheme
from rehang.treebank.sentence import Sentence
from rehang.treebank.sources import Source, load_in_progress
from rehang.treebank.treebank import Treebank


class AuditedFiles:
    """`treebank` has the finished trees, `places` their places, and `files` all the sentences."""

    def __init__(self, source: Source, options: ReadOptions) -> None:
        if isinstance(source, str | PathLike) and len(paths := treebank_files(Path(source))) > 1:
            whole, self.files = _read_apart(Path(source), paths, options)
            self.treebank = finished_trees(whole)
        else:
            whole, self.treebank = load_in_progress(source, options)
            self.files = {"": whole}
        places = (Place(file, n + 1) for file, part in self.files.items() for n in range(len(part)))
        lacks = unfinished(whole.sentences)
        self.places = [place for index, place in enumerate(places) if index not in lacks]
        if self.treebank.lacks_text:
            raise RehangError(
                f"The text of {self.treebank.name} is withheld: nearly every form is _. An audit "
                "compares how the same words are annotated, so put the text back first."
            )
        if len(self.treebank) < 2:
            raise RehangError(
                f"{self.treebank.name} has one sentence, and an audit compares sentences with "
                "each other. Give the whole treebank."
            )

    def rejected(self, rows: Iterable[Row]) -> set[tuple[int, int]]:
        """Sentence index and word number of the rejected rows whose word is still as it was."""
        refusals = [row for row in rows if row.decision == "no"]
        found, indices = set(), {place: index for index, place in enumerate(self.places)}
        for file, part in self.files.items():
            locator = Locator(part, file or part.name)
            for row in locator.own_rows(refusals):
                with suppress(RefusedRowError):
                    index, word = locator.locate(row), row.number("word_id") or 0
                    place = Place(file, index + 1)
                    if place in indices and _is_as_it_was(part.sentences[index], word, row):
                        found.add((indices[place], word))
        return found


def _read_apart(
    folder: Path, paths: list[Path], options: ReadOptions
) -> tuple[Treebank, dict[str, Treebank]]:
    """The whole treebank, and each of its files. The scheme is detected once, on the whole."""
    scheme = None if options.scheme is None else load_scheme(options.scheme)
    bare, name = replace(options, scheme=NO_SCHEME), name_of(folder)
    files = {}
    for path in paths:
        file = readable(path.relative_to(folder).as_posix())
        files[file] = read_files([path], name_of(path), bare, "optional")
    refuse_copied_files(files)
    sentences = tuple(sentence for part in files.values() for sentence in part)
    scheme = scheme or detect_scheme(scheme_sample(sentences, unfinished(sentences)), name)
    return Treebank(sentences, scheme, name), files


def _is_as_it_was(sentence: Sentence, word: int, row: Row) -> bool:
    now = sentence.heads[word - 1], sentence.labels[word - 1]
    return now == (row.number("head"), row["deprel"])
