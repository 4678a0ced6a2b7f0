"""Telling a file's format, and opening it with the reader for that."""

from collections.abc import Iterable
from pathlib import Path

from rehang.treebank.conll_reader import read_conll
from rehang.treebank.errors import Problem
from rehang.treebank.files import STANDARD_STREAM, content_suffix, name_of, read_chunks
from rehang.treebank.sentence import Sentence
from rehang.treebank.treebank import Format
from rehang.treebank.validity import Trees

FORMAT_OF_SUFFIX: dict[str, Format] = {
    ".conllu": "conllu",
    ".conllup": "conllu",
    ".conll": "conllx",
    ".conllx": "conllx",
    ".a": "pml",
    **dict.fromkeys((".csts", ".am", ".amm"), "csts"),
}


def is_treebank_file(path: Path) -> bool:
    """Whether a file that lies in a folder is meant as part of the treebank."""
    return content_suffix(path) in FORMAT_OF_SUFFIX


def open_treebank(
    path: Path, encoding: str | None, trees: Trees
) -> tuple[Format, Iterable[Sentence | Problem]]:
    format_ = FORMAT_OF_SUFFIX.get(content_suffix(path))
    if format_ is None and path.is_file():
        start = next(read_chunks(path, "latin-1")).lstrip("\xef\xbb\xbf \t\r\n")
        if start.startswith("<"):
            format_ = "csts" if "<csts" in start[:1000] else "pml"
    if format_ == "pml":
        from rehang.treebank.pml import read_pml

        return format_, read_pml(path)
    if format_ == "csts":
        from rehang.treebank.csts import ENCODING, read_csts

        return format_, read_csts(read_chunks(path, encoding or ENCODING), str(path), trees)
    called = name_of(path) if path == STANDARD_STREAM else str(path)
    return format_ or "conllu", read_conll(read_chunks(path, encoding or "utf-8"), called, trees)
