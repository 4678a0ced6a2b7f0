"""Counting a pattern's matches in a treebank."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from rehang.treebank.errors import RehangError, errors_in
from rehang.treebank.patterns.matcher import Match, Matcher
from rehang.treebank.patterns.request import Request
from rehang.treebank.patterns.syntax import parse_request
from rehang.treebank.sentence import Sentence
from rehang.treebank.speed import garbage_collection_paused
from rehang.treebank.treebank import Treebank

log = logging.getLogger("rehang")

UNDEFINED = "_"


class Query:
    """A pattern, and what to group its matches by. Faults show before any file is read."""

    def __init__(self, pattern: str, by: str | Sequence[str] = ()) -> None:
        self.pattern, self.by = pattern, [by] if isinstance(by, str) else list(by)
        self.matcher = Matcher(request := parse_request(pattern))
        self._keys = [_key(request, key) for key in self.by]

    def group(self, sentence: Sentence, match: Match) -> str:
        """The values of the keys, with a space between them."""
        return " ".join([key(sentence, match) or UNDEFINED for key in self._keys])


def _key(request: Request, key: str) -> Callable[[Sentence, Match], str | None]:
    owner, _, name = key.strip().partition(".")
    with errors_in(f"--by {key}"):
        if not name:
            raise RehangError(f"Name a node and its column, as in {request.names[-1]}.lemma.")
        node, feature = request.feature(owner, name)
    slot = request.names.index(node)
    return lambda sentence, match: feature.value(sentence, match[slot])


class Hit(NamedTuple):
    """One match."""

    sentence: Sentence
    name: str
    """The sentence's `sent_id`, or else its line in the file or its number."""
    nodes: dict[str, int]
    """The number of each node's word. 0 is the anchor, on which the root word hangs."""
    group: str


class Search:
    """The counts of a query. Iterating gives each `Hit`, found anew so that none need be kept."""

    def __init__(self, treebank: Treebank, query: Query) -> None:
        self.treebank, self.query = treebank, query
        self.matches = 0
        self._found: list[int] = []
        self._places: dict[str, list[int]] = {}
        groups = Counter[str]()
        with garbage_collection_paused():
            for index, sentence in enumerate(treebank.sentences):
                if matches := query.matcher.matches(sentence):
                    self.matches += len(matches)
                    self._found.append(index)
                    if query.by:
                        groups.update(values := [query.group(sentence, m) for m in matches])
                        for value in set(values):
                            self._places.setdefault(value, []).append(index)
        self.sentences = len(self._found)
        """How many have a match."""
        self.by = dict(sorted(groups.items(), key=lambda item: (-item[1], item[0])))
        """The matches of each group, the largest first."""
        self._warn_of_unknown_features()

    def _warn_of_unknown_features(self) -> None:
        """A misspelt feature is no error in Grew's syntax, and would pass for a finding."""
        for name, feature in self.query.matcher.request.word_features.items():
            test = feature.defined()
            if not any(True in test.passed(sentence) for sentence in self.treebank):
                log.warning("No word of %s has `%s`. Is it spelt right?", self.treebank.name, name)

    def __repr__(self) -> str:
        found = f"{self.matches:,} matches in {self.sentences:,} sentences"
        return f"<Search of {self.treebank.name}: {found}>"

    def __iter__(self) -> Iterator[Hit]:
        return self.hits()

    def hits(self, group: str | None = None) -> Iterator[Hit]:
        """All the matches in the order of the text, or those of one group."""
        matcher = self.query.matcher
        for index in self._found if group is None else self._places.get(group, ()):
            sentence = self.treebank.sentences[index]
            name = sentence.id or (f"line {sentence.line}" if sentence.line else str(index + 1))
            for match in matcher.matches(sentence):
                value = self.query.group(sentence, match)
                if group in (None, value):
                    yield Hit(sentence, name, dict(zip(matcher.names, match, strict=True)), value)

    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {"matches": self.matches, "sentences": self.sentences, "by": self.by}
