"""A request, compiled: its nodes, what each asks of a word, and the relations between them."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rehang.treebank.errors import RehangError, unknown_name
from rehang.treebank.patterns.features import EDGE_FEATURES, Feature, edge_feature, word_feature
from rehang.treebank.patterns.word_tests import WordTest
from rehang.treebank.sentence import ROOT, Sentence

SHARES_WORD = "$"
"""Ends the name of a node that may be the same word as another node."""

Holds = Callable[[Sentence, int, int], bool]


class Relation(NamedTuple):
    """What must hold between the words of two nodes, given by number."""

    first: str
    second: str
    holds: Holds
    kind: Literal["edge", "next", "other"] = "other"
    """From one end of an edge or of a pair of neighbours, the matcher can step to the other."""


def edge(head: str, dependent: str) -> Relation:
    return Relation(head, dependent, lambda s, a, b: b != ROOT and s.heads[b - 1] == a, "edge")


def neighbours(left: str, right: str) -> Relation:
    return Relation(left, right, lambda _, a, b: a + 1 == b, "next")


def dominates(sentence: Sentence, top: int, word: int) -> bool:
    for _ in sentence.heads:  # Bounded, as a parser's heads may form a cycle.
        if not ROOT < word <= len(sentence.heads):
            break
        if (word := sentence.heads[word - 1]) == top:
            return True
    return False


@dataclass
class Block:
    """The clauses between a pair of braces."""

    nodes: dict[str, list[WordTest]] = field(default_factory=lambda: defaultdict(list))
    """In order of appearance. A filter lists the pattern's nodes too, where it tests them."""
    relations: list[Relation] = field(default_factory=list)
    edges: dict[str, str] = field(default_factory=dict)
    """The dependent of each named edge."""
    expressions: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    """By node and attribute, the regular expression that a whole cell has to match."""


class Filter(NamedTuple):
    """A `with` block, which a match must be able to extend to, or a `without` block."""

    block: Block
    is_wanted: bool


@dataclass
class Request:
    pattern: Block = field(default_factory=Block)
    filters: list[Filter] = field(default_factory=list)
    word_features: dict[str, Feature] = field(default_factory=dict)
    """All that have been asked for, by name."""

    @property
    def names(self) -> list[str]:
        """The nodes of a match, in its order."""
        return list(self.pattern.nodes)

    def node(self, name: object) -> str:
        if not isinstance(name, str) or name not in self.pattern.nodes:
            raise unknown_name("node of the pattern", str(name), self.names)
        return name

    def obvious_word(self) -> str:
        """The only node, or the dependent if the pattern is one edge."""
        dependents = {r.second for r in self.pattern.relations if r.kind == "edge"}
        if len(self.names) == 1:
            return self.names[0]
        if len(self.names) == 2 and len(dependents) == 1:
            return dependents.pop()
        raise RehangError(
            f'Say which node of the pattern is meant, as word = "{self.names[-1]}". '
            f"It has {', '.join(self.names)}."
        )

    def feature(self, owner: str, name: str, block: Block | None = None) -> tuple[str, Feature]:
        """`X.lemma` or `e.label`: the node whose word has the value, and the feature."""
        blocks = [self.pattern, block or self.pattern]
        edges = {edge: node for one in blocks for edge, node in one.edges.items()}
        if owner in edges:
            if name not in EDGE_FEATURES:
                raise unknown_name("feature of an edge", name, EDGE_FEATURES)
            return edges[owner], edge_feature(name)
        nodes = {node: None for one in blocks for node in one.nodes}
        if owner not in nodes:
            raise unknown_name("node or edge", owner, [*nodes, *edges])
        if name in ("textform", "wordform", "__id__", "__RAW_MISC__"):
            raise RehangError(f"Grew's special feature {name} is not supported here.")
        return owner, self.word_features.setdefault(name, word_feature(name))
