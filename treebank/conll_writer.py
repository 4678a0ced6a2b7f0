"""Writing CoNLL-U and CoNLL-X. A sentence that was read and not changed keeps its bytes."""

import re
import sys
from codecs import iterencode
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

from rehang.treebank.conditions import Memo
from rehang.treebank.errors import RehangError
from rehang.treebank.files import STANDARD_STREAM, content_suffix, replacing
from rehang.treebank.sentence import CONLLU_COLUMNS, NO_HEAD, PLAIN, Layout, Sentence
from rehang.treebank.treebank import Format, Treebank
from rehang.treebank.validity import MAX_WORDS

FORMAT_OF_SUFFIX: dict[str, Format] = {
    ".conllu": "conllu",
    ".conllup": "conllu",
    ".conll": "conllx",
    ".conllx": "conllx",
    ".a": "pml",
    **dict.fromkeys((".csts", ".am", ".amm"), "csts"),
}
_IDS = list(map(str, range(1, MAX_WORDS + 1)))
_NUMBERS = Memo[int, str](lambda number: "_" if number == NO_HEAD else str(number))


def write(treebank: Treebank, path: str | Path) -> None:
    """Write a file whole or not at all; `-` is standard output.

    An extension of the other format converts, and one such as `.gz` compresses.
    """
    from xopen import xopen

    path = Path(path)
    sentences: Iterable[Sentence] = treebank
    wanted = FORMAT_OF_SUFFIX.get(content_suffix(path), treebank.format)
    if not wanted.startswith("conll") and path != STANDARD_STREAM:
        raise RehangError(
            f"Rehang cannot write {wanted.upper()}. Give a name that ends in .conllu."
        )
    if wanted != treebank.format:
        if wanted == "conllx":
            sentences = map(as_conllx, treebank)
        elif treebank.format == "conllx":
            sentences = map(_as_conllu, treebank)
    try:
        data = list(iterencode(_file_parts(sentences), treebank.encoding))
    except UnicodeEncodeError as error:
        raise RehangError(
            f"{path}: '{error.object[error.start]}' cannot be written in {treebank.encoding}. "
            "Turn the input into UTF-8 with `rehang convert` first."
        ) from None
    if path == STANDARD_STREAM:
        sys.stdout.buffer.writelines(data)
        return
    with replacing(path) as draft, xopen(draft, "wb", threads=0) as stream:
        stream.write(b"".join(data))


def _file_parts(sentences: Iterable[Sentence]) -> Iterator[str]:
    after = None
    for sentence in sentences:
        # What may close a file may not stand inside one.
        if after is not None and not (after.count("\n") > 1 and after[-1] == "\n"):
            after = "\n\n"
        yield (after or "") + sentence.layout.before + format_sentence(sentence)
        after = sentence.layout.after
    yield after or ""


def format_sentence(sentence: Sentence) -> str:
    """The lines of a sentence, with no line end after the last."""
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
    return sentence.layout.newline.join((*sentence.comments, *rows))


def _as_laid_out(table: Sequence[Iterable[str]], layout: Layout) -> list[list[str]]:
    extra_names = [name for name in layout.columns if name not in CONLLU_COLUMNS]
    names = (*CONLLU_COLUMNS, *extra_names)
    named = dict(zip(names, map(list, (*table, *layout.extra_columns)), strict=True))
    for name, index, spelling in layout.spellings:
        if named[name][index] == normalize("NFC", spelling):
            named[name][index] = spelling
    return [named[name] for name in layout.columns]


def with_standard_columns(sentence: Sentence) -> Sentence:
    """The sentence as plain CoNLL-U, fit to stand beside sentences of other files."""
    layout = sentence.layout
    if layout is PLAIN:
        return sentence

    def standard(row: str) -> str:
        cells = dict(zip(layout.columns, row.split("\t"), strict=True))
        return "\t".join(cells.get(name, "_") for name in CONLLU_COLUMNS)

    spellings = tuple(cell for cell in layout.spellings if cell[0] in CONLLU_COLUMNS)
    return replace(
        sentence,
        comments=tuple(line for line in sentence.comments if "global.columns" not in line),
        other_rows=tuple((position, standard(row)) for position, row in sentence.other_rows),
        layout=Layout(spellings=spellings),
    )


def with_columns(sentence: Sentence, needed: Sequence[str]) -> Sentence:
    """Add the columns that the sentence's file lacked, at the end."""
    layout = sentence.layout
    missing = tuple(name for name in needed if name not in layout.columns)
    if not missing:
        return sentence

    def declared(text: str) -> str:
        return re.sub(r"global\.columns[^\r\n]*", lambda old: " ".join((old[0], *missing)), text)

    return replace(
        sentence,
        comments=tuple(map(declared, sentence.comments)),
        other_rows=tuple((place, row + "\t_" * len(missing)) for place, row in sentence.other_rows),
        layout=layout._replace(columns=layout.columns + missing, before=declared(layout.before)),
    )


def with_skipped_text(treebank: Treebank) -> Treebank:
    """So that the invalid sentences which were skipped are written back where they stood."""
    sentences = list(treebank)
    skipped = list(enumerate(zip(treebank.skipped_places, treebank.skipped, strict=True)))
    closing = ""
    for earlier, (place, problem) in reversed(skipped):
        if place - earlier == len(sentences):
            closing = problem.text + closing
        else:
            following = sentences[place - earlier]
            layout = following.layout._replace(before=problem.text + following.layout.before)
            sentences[place - earlier] = replace(following, layout=layout)
    if closing:
        layout = sentences[-1].layout
        sentences[-1] = replace(sentences[-1], layout=layout._replace(after=layout.after + closing))
    return treebank.with_sentences(sentences)


def as_conllx(sentence: Sentence) -> Sentence:
    """Only what CoNLL-X holds, with both tag columns filled: parsers differ in which they read."""
    pairs = list(zip(sentence.upos, sentence.xpos, strict=True))
    return replace(
        sentence.bare(),
        upos=tuple(fine if coarse == "_" else coarse for coarse, fine in pairs),
        xpos=tuple(coarse if fine == "_" else fine for coarse, fine in pairs),
        layout=with_standard_columns(sentence).layout,
    )


def _as_conllu(sentence: Sentence) -> Sentence:
    sentence = with_standard_columns(sentence)
    if not sentence.has_projective_columns:
        return sentence
    # PHEAD and PDEPREL would be misread as DEPS and MISC.
    blank = ("_",) * len(sentence)
    return replace(sentence, deps=blank, misc=blank)
