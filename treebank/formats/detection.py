"""Telling a file's format, and opening it with the reader for that."""

import re
from collections.abc import Iterable
from pathlib import Path

from rehang.treebank.disk.files import STANDARD_STREAM, content_suffix, name_of, peek, read_chunks
from rehang.treebank.errors import Problem, RehangError
from rehang.treebank.formats.conll_reader import read_conll
from rehang.treebank.formats.validity import Trees
from rehang.treebank.sentence import Sentence
from rehang.treebank.treebank import Format

FORMAT_OF_SUFFIX: dict[str, Format] = {
    ".conllu": "conllu",
    ".conllup": "conllu",
    **dict.fromkeys((".conll", ".conllx", ".conll06", ".conll07"), "conllx"),
    **dict.fromkeys((".conll08", ".conll09", ".conll2008", ".conll2009"), "conllx"),
    ".a": "pml",
    **dict.fromkeys((".csts", ".am", ".amm"), "csts"),
}
_FORMAT_OF_ROOT: dict[str, Format] = {"adata": "pml", "csts": "csts", "treebank": "perseus"}
_ROOT_ELEMENT = re.compile(r"<!--.*?-->|<(?:\w+:)?(\w+)", re.DOTALL)
_ROW_OF_COLUMNS = re.compile(r"^\d+[ \t]+\S+[ \t]+\S", re.MULTILINE)
_WRAPPERS = ("s", "p", "text", "doc", "corpus", "sentence")


def is_treebank_file(path: Path) -> bool:
    """Whether a file that lies in a folder is meant as part of the treebank."""
    suffix = content_suffix(path)
    if suffix == ".xml" and path.is_file():
        return _root_element(peek(path)) in _FORMAT_OF_ROOT
    return suffix in FORMAT_OF_SUFFIX


def _root_element(start: str) -> str:
    return next((match[1] for match in _ROOT_ELEMENT.finditer(start) if match[1]), "")


def _markup_format(path: Path) -> Format | None:
    """None for columns, which may be wrapped in lines of markup."""
    start = peek(path).lstrip(" \t\r\n")
    if not start.startswith("<"):
        return None
    root = _root_element(start)
    if root in _FORMAT_OF_ROOT:
        return _FORMAT_OF_ROOT[root]
    if _ROW_OF_COLUMNS.search(start) and (root.lower() in _WRAPPERS or "\n1\t" in start):
        return None
    raise RehangError(
        f"{path} is XML, but <{root}> starts no treebank that Rehang reads. Give PML's .a file, "
        "CSTS, or the XML of Perseus or Arethusa; convert other formats to CoNLL-U."
    )


def open_treebank(
    path: Path, encoding: str | None, trees: Trees
) -> tuple[Format, Iterable[Sentence | Problem]]:
    format_ = FORMAT_OF_SUFFIX.get(content_suffix(path))
    if format_ is None and path.is_file():
        format_ = _markup_format(path)
    if format_ == "perseus":
        from rehang.treebank.formats.perseus import read_perseus

        return format_, read_perseus(path, trees)
    if format_ == "pml":
        from rehang.treebank.formats.pml import read_pml

        return format_, read_pml(path, trees)
    if format_ == "csts":
        from rehang.treebank.formats.csts import ENCODING, read_csts

        return format_, read_csts(read_chunks(path, encoding or ENCODING), str(path), trees)
    called = name_of(path) if path == STANDARD_STREAM else str(path)
    return format_ or "conllu", read_conll(read_chunks(path, encoding or "utf-8"), called, trees)
