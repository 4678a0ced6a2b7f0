"""Counted phrases with one head throughout (Zeman, section 3).

before       pro(5(koblih)), but bez(koblih(5))
dependent    pro(koblih(5)),     bez(koblih(5))
head         pro(5(koblih)),     bez(5(koblih))
"""

from collections.abc import Iterator
from dataclasses import dataclass

from rehang.transforms.builtin.phrases import above_coordination, nearest
from rehang.transforms.regrouping import Group, Regrouping
from rehang.transforms.retagging import best_reading, retag
from rehang.transforms.shapes import swap
from rehang.transforms.tree import Tree
from rehang.treebank.scheme import Scheme
from rehang.treebank.sentence import Sentence

NEEDS: tuple[str, ...] = ("words.numeral", "words.noun")


def counted_nouns(tree: Tree) -> list[int]:
    """The counted nouns that hang on their numeral: for each numeral, the nearest."""
    if not tree.words("numeral"):
        return []
    found: dict[int, list[int]] = {}
    for noun in tree.words("noun"):
        top = above_coordination(tree, noun)
        numeral = tree.heads[top]
        if (
            _is_cardinal(tree, numeral)
            and _is_attribute(tree, noun)
            and (noun > numeral or tree.plays("genitive")[noun])
            and not _is_partitive(tree, noun)
        ):
            found.setdefault(numeral, []).append(top)
    return [nearest(nouns, head) for head, nouns in found.items()]


def counting_numerals(tree: Tree) -> list[int]:
    """The numerals that hang on the noun that they count: for each noun, the nearest before it."""
    found = {}
    for numeral in tree.words("numeral"):
        top = above_coordination(tree, numeral)
        noun = tree.heads[top]
        if (
            numeral < noun
            and tree.plays("noun")[noun]
            and _is_cardinal(tree, numeral)
            and _is_attribute(tree, numeral)
        ):
            found[noun] = top
    return list(found.values())


def _is_cardinal(tree: Tree, word: int) -> bool:
    return (
        tree.plays("numeral")[word]
        and not tree.plays("ordinal")[word]
        and not _is_ordinal_with_dot(tree, word)
    )


def _is_ordinal_with_dot(tree: Tree, word: int) -> bool:
    """As in *5 . kobliha*, where the dot is a token of its own and does not end the sentence."""
    forms = tree.sentence.forms
    if forms[word : word + 1] != (".",) or not any(map(str.isalnum, "".join(forms[word:]))):
        return False
    return tree.scheme.pick("ordinal", Sentence.of([forms[word - 1] + "."]))[0]


def _is_attribute(tree: Tree, word: int) -> bool:
    return tree.plays("attribute")[word] or not tree.scheme.knows("attribute")


def _is_partitive(tree: Tree, noun: int) -> bool:
    """As in *two of the cakes*, where the preposition hangs on the noun."""
    return tree.scheme.style.get("adposition") == "dependent" and any(
        tree.plays("adposition")[child] for child in tree.children[noun]
    )


@dataclass(frozen=True)
class NumeralDependent(Regrouping):
    needs = NEEDS

    def groups(self, tree: Tree) -> Iterator[Group]:
        return (swap(tree, noun) for noun in counted_nouns(tree))


@dataclass(frozen=True)
class NumeralHead(Regrouping):
    needs = NEEDS

    def groups(self, tree: Tree) -> Iterator[Group]:
        return (swap(tree, numeral) for numeral in counting_numerals(tree))


@dataclass(frozen=True)
class NumeralCaseTransfer(NumeralDependent):
    """A genitive noun after a numeral, and the adjectives between, take the numeral's case.

    A number in digits shows no case, so that of the preposition before it is taken.
    """

    needs = (*NEEDS, "words.genitive")

    def prepare(self, sentence: Sentence, scheme: Scheme) -> Sentence:
        words = Tree(sentence, scheme)
        cases: dict[int, str] = {}
        for numeral in words.words("numeral"):
            case = scheme.case(best_reading(sentence, numeral))
            if case is None and words.plays("preposition")[numeral - 1]:
                case = scheme.case(best_reading(sentence, numeral - 1))
            if case and _is_cardinal(words, numeral):
                cases |= dict.fromkeys(_phrase_after(words, numeral), case)
        return retag(
            sentence,
            scheme,
            cases,
            "genitive",
            lambda word, old: scheme.with_case(old, cases[word]),
        )


def _phrase_after(words: Tree, numeral: int) -> range:
    for word in range(numeral + 1, len(words.heads)):
        if words.plays("noun")[word]:
            return range(numeral + 1, word + 1)
        if not words.plays("adjective")[word]:
            break
    return range(0)
