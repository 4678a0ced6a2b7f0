"""Ways of reading a tree that several transforms share."""

from collections.abc import Iterable

from rehang.transforms.tree import Tree
from rehang.treebank.sentence import ROOT


def phrases(tree: Tree, parts: Iterable[int]) -> list[list[int]]:
    """The phrases that these words form with their heads, each in word order."""
    below = {word for word in parts if tree.heads[word] != ROOT}
    found: dict[int, list[int]] = {}
    for word in sorted(below):
        top = tree.heads[word]
        while top in below:
            top = tree.heads[top]
        found.setdefault(top, [top]).append(word)
    return [sorted(phrase) for phrase in found.values()]


def by_head(tree: Tree, words: Iterable[int]) -> dict[int, list[int]]:
    """These words under their heads, but for those on the root."""
    found: dict[int, list[int]] = {}
    for word in words:
        if tree.heads[word] != ROOT:
            found.setdefault(tree.heads[word], []).append(word)
    return found


def nearest(words: Iterable[int], head: int) -> int:
    return min(words, key=lambda word: abs(word - head))


def conjunctions_head(tree: Tree) -> bool:
    """Whether the treebank's own coordinations are of the Prague style."""
    return tree.scheme.style.get("coordination") == "conjunction"


def above_transparent(tree: Tree, word: int) -> int:
    """The top of a word's phrase: Prague puts a preposition above the word with the function."""
    transparent = tree.plays("transparent")
    while transparent[tree.heads[word]]:
        word = tree.heads[word]
    return word


def above_coordination(tree: Tree, word: int) -> int:
    """The word that stands for a conjunct: its conjunction, where that is the head."""
    if conjunctions_head(tree):
        conjunct, coordinator = tree.plays("conjunct"), tree.plays("coordinator")
        while conjunct[word] and coordinator[tree.heads[word]]:
            word = tree.heads[word]
    return word


def complement(tree: Tree, word: int) -> int | None:
    """What an adposition or subordinator governs, where the scheme makes it the head."""
    children = tree.children[word]
    if tree.scheme.knows("complement"):
        candidates = [child for child in children if tree.plays("complement")[child]]
    else:
        candidates = [child for child in children if _bears_content(tree, child)]
    if len(candidates) < 2:
        return candidates[0] if candidates else None
    return min(candidates, key=lambda child: (child < word, abs(child - word)))


def _bears_content(tree: Tree, word: int) -> bool:
    if not tree.scheme.knows("content"):
        return not tree.plays("punctuation")[word] and not tree.plays("fixed")[word]
    content = tree.plays("content")
    return content[word] or any(content[below] for below in tree.top_down(word))


def fixed_expressions(tree: Tree) -> list[list[int]]:
    """The fixed expressions, each in word order."""
    parts = tree.words("fixed")
    if not tree.scheme.knows("transparent"):
        return phrases(tree, parts)
    # Prague has no label for the parts: they are leaves under a preposition.
    adposition = tree.plays("adposition")
    leaves = [w for w in parts if adposition[tree.heads[w]] and not tree.children[w]]
    found = []
    for phrase in phrases(tree, leaves):
        if not has_inner_noun(tree, phrase):
            phrase = [word for word in phrase if adposition[word]]
        if len(phrase) > 1:
            found.append(phrase)
    return found


def has_inner_noun(tree: Tree, phrase: list[int]) -> bool:
    """Whether it is of Zeman's type RN or RNR: preposition, noun, and maybe a preposition."""
    pattern = zip(("preposition", "noun", "preposition"), phrase, strict=False)
    return len(phrase) in (2, 3) and all(tree.plays(role)[word] for role, word in pattern)
