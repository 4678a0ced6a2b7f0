"""Reading a request in Grew's syntax. Import this only to parse one: lark takes time to load."""

import operator
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

from lark import Lark, Token, UnexpectedInput, UnexpectedToken

from rehang.treebank.errors import RehangError, unknown_name
from rehang.treebank.patterns.features import EDGE_FEATURES, Feature, edge_feature
from rehang.treebank.patterns.request import (
    SHARES_WORD,
    Block,
    Filter,
    Relation,
    Request,
    dominates,
    edge,
    neighbours,
)
from rehang.treebank.patterns.values import as_expression, compiled
from rehang.treebank.patterns.word_tests import AllOf, AnyOf, CellTest, WordTest
from rehang.treebank.sentence import NO_HEAD, Sentence

MOST_NODES = 100

_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    **{"=": operator.eq, "<>": operator.ne, "<": operator.lt, ">": operator.gt},
    **{"<=": operator.le, ">=": operator.ge},
}
_OTHER_BLOCKS = re.compile(r"(global|commands|rule|package|strat|whether|include|import)\b")
_LAYER = re.compile(r"(?<=\w)\[(\w+)\]")
_ENHANCED = "Enhanced dependencies are not supported: only HEAD and DEPREL are searched."
_SPELLINGS = {
    **{"KEYWORD": "pattern, with or without", "WORD": "a name", "LABEL": "a label"},
    **{"STRING": "text in double quotes", "INTEGER": "a number", "ORDER": "<, <<"},
    **dict.fromkeys(("REGEX", "STR_REGEX"), "a regular expression"),
}

Clause: TypeAlias = Any
"""A `lark.Tree`, whose children the grammar fixes."""


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text("utf-8")
    return Lark(grammar, parser="lalr", propagate_positions=True)


def parse_request(text: str) -> Request:
    text = unicodedata.normalize("NFC", text).removeprefix("\ufeff")
    try:
        blocks: list[Any] = _parser().parse(text).children
    except UnexpectedInput as error:
        raise _syntax_error(text, error) from None
    request = Request()
    # All `pattern` blocks are one, and come before the filters wherever they stand.
    clauses = [c for b in blocks if b.children[0] == "pattern" for c in b.children[1:]]
    _BlockReader(text, request, request.pattern).read(clauses)
    if not request.names:
        raise RehangError("The pattern has no node. Name one, as in pattern { X [upos=NOUN] }.")
    for keyword, *clauses in (block.children for block in blocks):
        if keyword != "pattern":
            if not clauses:
                raise _error_at(text, keyword.start_pos, f"This `{keyword}` is empty. Remove it.")
            request.filters.append(Filter(Block(), keyword == "with"))
            _BlockReader(text, request, request.filters[-1].block).read(clauses)
    return request


def _error_at(text: str, position: int, cause: object) -> RehangError:
    lines = text[:position].split("\n")
    line = text.split("\n")[len(lines) - 1].expandtabs(1).rstrip()
    return RehangError(
        f"Line {len(lines)}, column {len(lines[-1]) + 1} of the pattern: {cause}\n"
        f"  {line}\n  {' ' * len(lines[-1])}^"
    )


def _syntax_error(text: str, error: UnexpectedInput) -> RehangError:
    is_at_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
    position = len(text.rstrip()) if is_at_end else error.pos_in_stream or 0
    allowed = getattr(error, "accepts", None) or getattr(error, "allowed", None) or ()
    if other := _OTHER_BLOCKS.match(text, position):
        cause = f"Grew's `{other[0]}` is not supported. Use pattern, with and without."
    elif layer := _LAYER.match(text, position):
        cause = f"A layered feature is written with two underscores, as in Number__{layer[1]}."
    elif "KEYWORD" in allowed:
        cause = "A block looks like pattern { X -[obj]-> Y }, with { ... } or without { ... }."
    else:
        expected = sorted({_spelling(name) for name in allowed if not name.startswith("__IGNORE")})
        found = "The pattern ends early" if is_at_end else f"Did not expect '{text[position]}'"
        cause = f"{found}. What may stand here: {'  '.join(expected)}"
    return _error_at(text, position, cause)


def _spelling(terminal: str) -> str:
    return _SPELLINGS.get(terminal) or _parser().get_terminal(terminal).pattern.value


class _BlockReader:
    """Has a method for each kind of clause, named after the grammar's rule."""

    def __init__(self, text: str, request: Request, block: Block) -> None:
        self.text, self.request, self.block = text, request, block

    def read(self, clauses: list[Clause]) -> None:
        # The clauses that declare nodes go first, as the order of clauses means nothing.
        for clause in sorted(clauses, key=lambda one: one.data not in ("node", "edge", "path")):
            with self._at(clause.meta.start_pos):
                getattr(self, f"_{clause.data}")(*clause.children)
                if len(self.block.nodes) > MOST_NODES:
                    raise RehangError(f"A block may have {MOST_NODES} nodes at most.")

    @contextmanager
    def _at(self, position: int | None) -> Iterator[None]:
        """Errors get this position, unless they have a closer one."""
        try:
            yield
        except RehangError as error:
            if str(error).endswith("^"):
                raise
            raise _error_at(self.text, position or 0, error) from None

    def _is_edge(self, name: str) -> bool:
        return name in self.block.edges or name in self.request.pattern.edges

    def _is_node(self, name: str) -> bool:
        return name in self.block.nodes or name in self.request.pattern.nodes

    def _declare(self, name: str) -> list[WordTest]:
        if self._is_edge(name):
            raise RehangError(f"{name} names an edge already. Give the node another name.")
        return self.block.nodes[str(name)]

    def _declared(self, name: Token) -> str:
        with self._at(name.start_pos):
            if self._is_edge(name):
                raise RehangError("Constraints on the position of an edge are not supported.")
            if not self._is_node(name):
                raise RehangError(f"No node is called {name}. Declare it: {name} [].")
        return str(name)

    def _node(self, name: Token, *structures: Clause) -> None:
        tests = self._declare(name)
        options = [[self._word_test(name, one) for one in s.children] for s in structures]
        tests += options[0] if len(options) == 1 else [AnyOf(list(map(AllOf.of, options)))]

    def _word_test(self, node: str, clause: Clause) -> WordTest:
        with self._at(clause.meta.start_pos):
            _, feature = self.request.feature(node, str(clause.children[0]), self.block)
            return self._feature_test(node, feature, clause)

    def _feature_test(self, node: str, feature: Feature, clause: Clause) -> WordTest:
        if clause.data == "valued":
            _, sign, values = clause.children
            return self._value_test(node, feature, sign == "=", values)
        return feature.defined() if clause.data == "defined" else feature.undefined()

    def _value_test(self, node: str, feature: Feature, is_equal: bool, values: Clause) -> WordTest:
        with self._at(values.meta.start_pos):
            tokens: list[Any] = values.children
            expression = "|".join(as_expression(token.type, str(token)) for token in tokens)
            # Treebanks spell one label in several ways, and studies respell them.
            regex = compiled(expression, ignore_case="labels" in feature.values)
        if is_equal and feature.column:
            self.block.expressions.setdefault((str(node), feature.column), []).append(expression)
        return feature.test(lambda value: bool(regex.fullmatch(value)) == is_equal)

    def _edge(self, name: Token | None, head: Token, *rest: Any) -> None:
        *label, dependent = rest
        if "*" in (head, dependent) and (name or head == dependent):
            raise RehangError("An edge with * needs a node at its other end, and takes no name.")
        if head != "*":
            self._declare(head)
        block, node = self.block, str(dependent)
        if dependent == "*":
            node = f"*{dependent.start_pos}{SHARES_WORD}"
            if block is self.request.pattern:  # It binds no node, so it only filters.
                self.request.filters.append(Filter(block := Block(), True))
        tests = block.nodes[node] if dependent == "*" else self._declare(node)
        if label:
            tests += self._label_tests(node, label[0])
        if head == "*":
            tests.append(CellTest("heads", NO_HEAD.__ne__))
        else:
            block.relations.append(edge(str(head), node))
        if name:
            if self._is_edge(name) or self._is_node(name):
                raise RehangError(f"The name {name} is taken. Give the edge another.")
            block.edges[str(name)] = node

    def _label_tests(self, node: str, label: Clause) -> Iterator[WordTest]:
        if label.data == "labels":
            negation, values = label.children
            if any(str(token).startswith("E:") for token in values.children):
                raise _error_at(self.text, values.meta.start_pos, _ENHANCED)
            yield self._value_test(node, edge_feature("label"), negation is None, values)
            return
        for clause in label.children:
            with self._at(clause.meta.start_pos):
                if (name := str(clause.children[0])) == "enhanced":
                    raise RehangError(_ENHANCED)
                if name not in EDGE_FEATURES:
                    raise unknown_name("feature of an edge", name, EDGE_FEATURES)
                yield self._feature_test(node, edge_feature(name), clause)

    def _path(self, top: Token, below: Token) -> None:
        self._declare(top)
        self._declare(below)
        self.block.relations.append(Relation(str(top), str(below), dominates))

    def _order(self, first: Token, sign: Token, second: Token) -> None:
        left, right = self._declared(first), self._declared(second)
        if sign not in ("<", "<<", ">", ">>"):
            raise RehangError(f"{sign} is not supported between nodes. Use <, <<, > or >>.")
        if sign.startswith(">"):
            left, right = right, left
        before = Relation(left, right, lambda _, a, b: a < b)
        self.block.relations.append(neighbours(left, right) if len(sign) == 1 else before)

    def _distance(self, name: Token, first: Token, second: Token, sign: Token, far: Token) -> None:
        if name not in ("length", "delta"):
            raise RehangError(f"The function {name} is not supported. Use length or delta.")
        compare, limit = self._comparer(sign), int(far)
        measure: Callable[[int], int] = abs if name == "length" else int
        nodes = self._declared(first), self._declared(second)
        self.block.relations.append(
            Relation(*nodes, lambda _, a, b: compare(measure(b - a), limit))
        )

    def _comparer(self, sign: str) -> Callable[[Any, Any], bool]:
        if sign not in _COMPARISONS:
            raise RehangError(f"{sign} compares no values. Use {', '.join(_COMPARISONS)}.")
        return _COMPARISONS[sign]

    def _comparison(self, left: Clause, sign: Token, right: Clause) -> None:
        compare = self._comparer(sign)
        if right.data == "attribute" and left.children[1] == right.children[1] == "__id__":
            nodes = self._declared(left.children[0]), self._declared(right.children[0])
            self.block.relations.append(Relation(*nodes, lambda _, a, b: compare(a, b)))
            return
        if sign not in ("=", "<>"):
            raise RehangError(f"Comparing features as numbers, with {sign}, is not supported.")
        node, feature = self._attribute(left)
        if right.data == "values":
            self.block.nodes[node].append(self._value_test(node, feature, sign == "=", right))
            return
        if not self._is_node(owner := right.children[0]) and not self._is_edge(owner):
            cause = f"No node is called {owner}, and Grew's lexicons are not supported."
            raise _error_at(self.text, right.meta.start_pos, cause)
        other_node, other = self._attribute(right)
        self.block.nodes[node].append(feature.defined())
        self.block.nodes[other_node].append(other.defined())

        def holds(sentence: Sentence, a: int, b: int) -> bool:
            return compare(feature.value(sentence, a), other.value(sentence, b))

        self.block.relations.append(Relation(node, other_node, holds))

    def _attribute(self, attribute: Clause) -> tuple[str, Feature]:
        with self._at(attribute.meta.start_pos):
            owner, name = map(str, attribute.children)
            if owner == "meta" and not self._is_node(owner):
                raise RehangError("Constraints on a sentence's metadata are not supported.")
            return self.request.feature(owner, name, self.block)
