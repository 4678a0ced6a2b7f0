"""Whatever a caller may hand in as a treebank: a path, a Treebank, Sentences or TokenLists."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from rehang.treebank.annotation import finished_trees, unfinished
from rehang.treebank.disk.files import name_of
from rehang.treebank.disk.folders import treebank_files
from rehang.treebank.errors import RehangError
from rehang.treebank.formats.validity import Trees, tree_fault
from rehang.treebank.reading import ReadOptions, choose_scheme, read_files, read_in_progress
from rehang.treebank.scheme import Scheme, load_scheme
from rehang.treebank.sentence import Sentence
from rehang.treebank.treebank import Treebank

if TYPE_CHECKING:
    from conllu import TokenList

Source: TypeAlias = "str | PathLike[str] | Iterable[Sentence] | Iterable[TokenList] | TokenList"

_DEFAULTS = ReadOptions()


def is_path(source: object) -> bool:
    return isinstance(source, str | PathLike)


def load(source: Source, options: ReadOptions = _DEFAULTS, trees: Trees = "required") -> Treebank:
    if isinstance(source, str | PathLike):
        return read_files(treebank_files(Path(source)), name_of(Path(source)), options, trees)
    if trees == "required":
        return finished_trees(load(source, options, "optional"))
    treebank = source if isinstance(source, Treebank) else Treebank(_sentences(source, trees))
    if not treebank:
        raise RehangError(f"The {treebank.name} holds no sentences.")
    for number, sentence in enumerate(treebank, 1):
        if fault := tree_fault(sentence.heads, sentence.labels, trees):
            raise RehangError(f"{treebank.name}, sentence {sentence.id or number}: {fault.cause}")
    if options.scheme is None and treebank is source:
        return treebank
    if options.scheme and (trees == "unchecked" or isinstance(options.scheme, Scheme)):
        return replace(treebank, scheme=load_scheme(options.scheme))
    lacks = unfinished(treebank.sentences)
    scheme = choose_scheme(options, treebank.sentences, lacks, treebank.name, trees)
    return replace(treebank, scheme=scheme)


def load_in_progress(source: Source, options: ReadOptions) -> tuple[Treebank, Treebank]:
    """All the sentences, for a command that writes them back, and the finished trees alone."""
    if not isinstance(source, str | PathLike):
        whole = load(source, options, "optional")
        return whole, finished_trees(whole)
    return read_in_progress(treebank_files(Path(source)), name_of(Path(source)), options)


def _sentences(source: Iterable[object], trees: Trees) -> tuple[Sentence, ...]:
    items: list[object] = [source] if isinstance(source, Sentence) else list(source)
    sentences = tuple(item for item in items if isinstance(item, Sentence))
    if sentences and len(sentences) == len(items):
        return sentences
    from conllu import TokenList

    from rehang.treebank.formats.token_lists import from_token_lists

    items = [source] if isinstance(source, TokenList) else items
    token_lists = [item for item in items if isinstance(item, TokenList)]
    if len(token_lists) < len(items):
        raise RehangError(
            "A treebank is a path, a Treebank, or a list of Sentences or of TokenLists."
        )
    return tuple(from_token_lists(token_lists, trees))
