"""To and from the `TokenList` of the conllu package."""

from __future__ import annotations

from collections.abc import Iterable

import conllu

from rehang.treebank.errors import Problem, RehangError
from rehang.treebank.formats.conll_reader import read_conll
from rehang.treebank.formats.conll_writer import format_sentence
from rehang.treebank.formats.converting import with_standard_columns
from rehang.treebank.formats.validity import Trees
from rehang.treebank.sentence import CONLLU_COLUMNS, Sentence

_FIELDS = [name.lower() for name in CONLLU_COLUMNS]


def from_token_lists(token_lists: Iterable[conllu.TokenList], trees: Trees) -> list[Sentence]:
    sentences = []
    for item in read_conll(map(_text, token_lists), "the TokenLists", trees):
        if isinstance(item, Problem):
            raise RehangError(str(item))
        sentences.append(item)
    return sentences


def _text(token_list: conllu.TokenList) -> str:
    # `serialize` writes the fields that a token has, in the order that it has them.
    tokens = [conllu.Token({field: token.get(field) for field in _FIELDS}) for token in token_list]
    return conllu.TokenList(tokens, token_list.metadata).serialize()


def to_token_lists(sentences: Iterable[Sentence]) -> list[conllu.TokenList]:
    """Comments that are not `key = value` are dropped, as conllu drops them."""
    texts = (format_sentence(with_standard_columns(sentence)) for sentence in sentences)
    return [conllu.parse_token_and_metadata(text) for text in texts]
