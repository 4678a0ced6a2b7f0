"""Writing CoNLL-U and CoNLL-X. A sentence that was read and not changed keeps its bytes."""

import sys
from codecs import iterencode
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from zipfile import is_zipfile

from rehang.treebank.disk.files import STANDARD_STREAM, content_suffix, replacing
from rehang.treebank.errors import RehangError
from rehang.treebank.formats.conll_rows import rows_as_in_the_file
from rehang.treebank.formats.converting import (
    as_conllu,
    as_conllx,
    tell_of_lost_columns,
    with_one_set_of_columns,
)
from rehang.treebank.formats.detection import FORMAT_OF_SUFFIX
from rehang.treebank.formats.validity import MAX_WORDS
from rehang.treebank.sentence import CONLLU_COLUMNS, NO_HEAD, PLAIN, Layout, Sentence, cell_value
from rehang.treebank.speed import Memo
from rehang.treebank.treebank import Treebank

_BATCH = 100
_IDS = list(map(str, range(1, MAX_WORDS + 1)))
_NUMBERS = Memo[int, str](lambda number: "_" if number == NO_HEAD else str(number))


def write(treebank: Treebank, path: str | Path) -> None:
    """Write a file whole or not at all; `-` is standard output.

    An extension of the other format converts, and one such as `.gz` compresses.
    """
    from xopen import xopen

    path = Path(path)
    sentences: Iterable[Sentence] = with_one_set_of_columns(treebank.sentences)
    wanted = FORMAT_OF_SUFFIX.get(content_suffix(path), treebank.format)
    if not wanted.startswith("conll") and path != STANDARD_STREAM:
        raise RehangError(
            f"Rehang cannot write {wanted.upper()}. Give a name that ends in .conllu."
        )
    if path.is_file() and is_zipfile(path):
        raise RehangError(f"{path} is a model or another archive. Give -o another name.")
    if wanted == "conllx" and treebank.format != "conllx":
        sentences = map(as_conllx, treebank)
    elif wanted != "conllx" and treebank.format == "conllx":
        tell_of_lost_columns(treebank)
        sentences = map(as_conllu, treebank)
    data = iterencode(_file_parts(sentences), treebank.encoding)
    try:
        if path == STANDARD_STREAM:
            sys.stdout.buffer.writelines(list(data))
            return
        with replacing(path) as draft, xopen(draft, "wb", threads=0) as stream:
            while batch := b"".join(islice(data, _BATCH)):
                stream.write(batch)
    except UnicodeEncodeError as error:
        raise RehangError(
            f"{path}: '{error.object[error.start]}' cannot be written in {treebank.encoding}. "
            "Turn the input into UTF-8 with `rehang convert` first."
        ) from None


def _file_parts(sentences: Iterable[Sentence]) -> Iterator[str]:
    after = None
    for sentence in sentences:
        # What may close a file may not stand inside one.
        if after is not None and not _parts_sentences(after, sentence.layout.before):
            after = "\n\n"
        yield (after or "") + sentence.layout.before + format_sentence(sentence)
        after = sentence.layout.after
    yield after or ""


def _parts_sentences(after: str, before: str) -> bool:
    return after.endswith("\n") and (after.count("\n") > 1 or before.lstrip(" ").startswith("<"))


def format_sentence(sentence: Sentence) -> str:
    """The lines of a sentence, with no line end after the last."""
    if sentence.as_read:
        return sentence.as_read
    table: Sequence[Iterable[str]] = (
        _IDS[: len(sentence.forms)],
        *(sentence.forms, sentence.lemmas, sentence.upos, sentence.xpos, sentence.feats),
        map(_NUMBERS.__getitem__, sentence.heads),
        *(sentence.labels, sentence.deps, sentence.misc),
    )
    if sentence.layout is not PLAIN:
        table = _as_laid_out(table, sentence.layout)
    rows = list(map("\t".join, zip(*table, strict=True)))
    for position, row in reversed(sentence.other_rows):
        rows.insert(position, row)
    if sentence.layout.file_order or sentence.layout.tails:
        rows = rows_as_in_the_file(rows, sentence.layout)
    return sentence.layout.newline.join((*sentence.comments, *rows))


def _as_laid_out(table: Sequence[Iterable[str]], layout: Layout) -> list[list[str]]:
    names = (*CONLLU_COLUMNS, *layout.extra)
    named = dict(zip(names, map(list, (*table, *layout.extra_columns)), strict=True))
    for name, index, spelling in layout.spellings:
        if named[name][index] == cell_value(spelling):
            named[name][index] = spelling
    return [named[name] for name in layout.columns]
