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
from rehang.treebank.reading import ReadOptions, read_files, read_in_progress, scheme_sample
from rehang.treebank.scheme import Scheme, detect_scheme, fit_scheme, load_scheme
from rehang.treebank.sentence import Sentence
from rehang.treebank.treebank import Treebank
from rehang.treebank.validity import Trees, tree_fault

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
    scheme = None if options.scheme is None else load_scheme(options.scheme)
    if scheme and (trees == "unchecked" or isinstance(options.scheme, Scheme)):
        return replace(treebank, scheme=scheme)
    some = scheme_sample(treebank.sentences, unfinished(treebank.sentences))
    name = treebank.name
    return replace(
        treebank, scheme=fit_scheme(scheme, some, name) if scheme else detect_scheme(some, name)
    )


def load_in_progress(source: Source, options: ReadOptions) -> tuple[Treebank, Treebank]:
    """All the sentences, for a command that writes them back, and the finished trees alone."""
    if not isinstance(source, str | PathLike):
        whole = load(source, options, "optional")
        return whole, finished_trees(whole)
    return read_in_progress(treebank_files(Path(source)), name_of(Path(source)), options)


def _sentences(source: Iterable[object], trees: Trees) -> tuple[Sentence, ...]:
    items: list[object] = [source] if isinstance(source, Sentence) else list(source)
    if sentences := tuple(item for item in items if isinstance(item, Sentence)):
        return sentences if len(sentences) == len(items) else _refuse()
    from conllu import TokenList

    from rehang.treebank.formats.token_lists import from_token_lists

    items = [source] if isinstance(source, TokenList) else items
    token_lists = [item for item in items if isinstance(item, TokenList)]
    return (
        tuple(from_token_lists(token_lists, trees)) if len(token_lists) == len(items) else _refuse()
    )


def _refuse() -> tuple[Sentence, ...]:
    raise RehangError("A treebank is a path, a Treebank, or a list of Sentences or of TokenLists.")
