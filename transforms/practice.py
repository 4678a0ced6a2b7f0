"""What a treebank does now about each guideline choice, and how consistently."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from heapq import nsmallest
from typing import NamedTuple

from rehang.transforms.builtin import coordination, function_words, numerals, passives
from rehang.transforms.builtin.compound_prepositions import compound_prepositions
from rehang.transforms.builtin.flat import flat_phrases
from rehang.transforms.builtin.foreign import foreign_phrases
from rehang.transforms.builtin.phrases import conjunctions_head
from rehang.transforms.builtin.projective import lifts
from rehang.transforms.builtin.punctuation import leaves
from rehang.transforms.catalogue import TRANSFORMS
from rehang.transforms.engine.stage import open_tree
from rehang.transforms.tree import Tree
from rehang.treebank.sentence import ROOT
from rehang.treebank.treebank import Treebank

EXAMPLES = 5

Usage = Iterator[tuple[str, Sequence[int]]]
"""For each phrase, what it does, worded to follow a plural subject, and its words."""


class Example(NamedTuple):
    sentence: int
    """An index of the treebank."""
    words: tuple[int, ...]


@dataclass(frozen=True)
class Practice:
    total: int
    summary: str
    shares: dict[str, int]
    """How many phrases follow each practice, the commonest first."""
    minority: list[Example]
    """Phrases of the shortest sentences that do not follow the commonest practice."""


def survey(treebank: Treebank, choice: str) -> Practice | None:
    """None if the choice is not a built-in one, or if the scheme cannot tell its words."""
    alternatives = (one for one in TRANSFORMS.values() if one.choice == choice)
    if choice not in _SURVEYS or not any(one.supports(treebank.scheme) for one in alternatives):
        return None
    subject, unit, usage = _SURVEYS[choice]
    found = [
        (practice, index, words)
        for index, sentence in enumerate(treebank)
        for practice, words in usage(open_tree(sentence, treebank.scheme))
    ]
    shares = dict(Counter(practice for practice, _, _ in found).most_common())
    if not shares:
        return Practice(0, f"{subject} do not occur.", {}, [])
    usual, *others = shares
    counted = f"{len(found):,} {unit if len(found) > 1 else unit.removesuffix('s')}"
    summary = f"{subject} {usual} in {_percent(shares[usual], len(found))} of {counted}"
    if others:
        summary += f", and {others[0]} in {_percent(shares[others[0]], len(found))}"
    rare = (Example(index, tuple(sorted(words))) for one, index, words in found if one != usual)
    minority = nsmallest(EXAMPLES, rare, key=lambda example: len(treebank[example.sentence]))
    return Practice(len(found), summary + ".", shares, minority)


def _percent(part: int, whole: int) -> str:
    """Rounding hides neither an exception nor a rarity."""
    percent = round(100 * part / whole)
    return "over 99%" if percent == 100 and part < whole else f"{percent or 'under 1'}%"


def _shape(tree: Tree, words: Sequence[int], member: str = "word") -> tuple[str, Sequence[int]]:
    """Two words under the first are a chain as well, so chains are not told apart."""
    for name, word in (("first", words[0]), ("last", words[-1])):
        if tree.heads[word] not in words:
            return f"are headed by their {name} {member}", words
    return f"are headed by a middle {member}", words


def _arcs(tree: Tree, practice: str, words: Sequence[int]) -> Usage:
    return ((practice, (word, tree.heads[word])) for word in words)


def _compound_prepositions(tree: Tree) -> Usage:
    return (_shape(tree, parts) for _, parts in compound_prepositions(tree))


def _shapes(find: Callable[[Tree], list[list[int]]], tree: Tree) -> Usage:
    return (_shape(tree, phrase) for phrase in find(tree))


def _numerals(tree: Tree) -> Usage:
    yield from _arcs(tree, "head their noun", numerals.counted_nouns(tree))
    yield from _arcs(tree, "hang on their noun", numerals.counting_numerals(tree))


def _passives(tree: Tree) -> Usage:
    yield from _arcs(tree, "hang on their auxiliary", passives.governed_participles(tree))
    yield from _arcs(tree, "head their auxiliary", passives.dependent_auxiliaries(tree))


def _etc(tree: Tree) -> Usage:
    for word in tree.words("etc"):
        if tree.plays("conjunct")[word] and not tree.plays("coordinator")[word]:
            yield "are conjuncts", [word]
        elif any(tree.plays("conjunct")[child] for child in tree.children[word]):
            yield "head their coordination", [word]
        else:
            yield "are plain dependents", [word]


def _coordination(tree: Tree) -> Usage:
    if not conjunctions_head(tree):
        for conjuncts in coordination.headed_by_conjunct(tree):
            yield _shape(tree, conjuncts, "conjunct")
        return
    for head, conjuncts in coordination.headed_by_conjunction(tree).items():
        kind = "punctuation" if tree.plays("punctuation")[head] else "a conjunction"
        yield f"are headed by {kind}", [head, *conjuncts]


def _function_words(kind: function_words.Kind, tree: Tree) -> Usage:
    yield from _arcs(tree, "head their content word", function_words.governed_words(tree, kind))
    for head, words in function_words.dependent_words(tree, kind).items():
        yield "hang on their content word", [head, *words]
    if tree.scheme.style[kind] == "head" and kind in ("adposition", "subordinator"):
        for word in tree.words(kind):
            if not tree.children[word] and not tree.plays("fixed")[word]:
                yield "govern nothing", [word]


def _punctuation(tree: Tree) -> Usage:
    for word in leaves(tree):
        head = tree.heads[word]
        if head == ROOT:
            yield "hang on the root", [word]
        else:
            yield f"hang on {'an earlier' if head < word else 'a later'} word", [word, head]


def _projectivity(tree: Tree) -> Usage:
    crossing = {end for word, _ in lifts(tree) for end in (word, tree.heads[word])}
    yield "have crossing arcs" if crossing else "are projective", list(crossing)


_SURVEYS: dict[str, tuple[str, str, Callable[[Tree], Usage]]] = {
    "compound-prepositions": ("Compound prepositions", "phrases", _compound_prepositions),
    "numerals": ("Numerals", "phrases", _numerals),
    "foreign": ("Foreign phrases", "phrases", partial(_shapes, foreign_phrases)),
    "passives": ("Passive participles", "phrases", _passives),
    "etc": ("Words such as 'etc.'", "phrases", _etc),
    "coordination": ("Coordinations", "phrases", _coordination),
    "adpositions": ("Adpositions", "phrases", partial(_function_words, "adposition")),
    "subordinators": ("Subordinators", "clauses", partial(_function_words, "subordinator")),
    "auxiliaries": ("Auxiliaries", "phrases", partial(_function_words, "auxiliary")),
    "copulas": ("Copulas", "clauses", partial(_function_words, "copula")),
    "flat": ("Names and fixed expressions", "phrases", partial(_shapes, flat_phrases)),
    "punctuation": ("Punctuation marks", "cases", _punctuation),
    "projectivity": ("Trees", "sentences", _projectivity),
}
