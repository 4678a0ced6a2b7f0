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


class Subject:
    """Files have names only if there are several. They keep the sentences not yet annotated."""

    def __init__(self, source: Source, options: ReadOptions) -> None:
        paths = treebank_files(Path(source)) if isinstance(source, str | PathLike) else []
        if isinstance(source, str | PathLike) and len(paths) > 1:
            scheme = None if options.scheme is None else load_scheme(options.scheme)
            bare, name = replace(options, scheme=NO_SCHEME), name_of(Path(source))
            self.files = {
                readable(path.relative_to(source).as_posix()): read_files(
                    [path], name_of(path), bare, "optional"
                )
                for path in paths
            }
            refuse_copied_files(self.files)
            sentences = tuple(sentence for part in self.files.values() for sentence in part)
            scheme = scheme or detect_scheme(scheme_sample(sentences, unfinished(sentences)), name)
            whole = Treebank(sentences, scheme, name)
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
        found, audited = set(), {place: index for index, place in enumerate(self.places)}
        for file, part in self.files.items():
            locator = Locator(part, file or part.name)
            for row in locator.own_rows(refusals):
                with suppress(RefusedRowError):
                    index, word = locator.locate(row), row.number("word_id") or 0
                    place = Place(file, index + 1)
                    if place in audited and _is_as_it_was(part.sentences[index], word, row):
                        found.add((audited[place], word))
        return found


def _is_as_it_was(sentence: Sentence, word: int, row: Row) -> bool:
    now = sentence.heads[word - 1], sentence.labels[word - 1]
    return now == (row.number("head"), row["deprel"])
