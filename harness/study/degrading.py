"""Making a training set smaller or wronger by a known amount, for curves."""

from collections.abc import Sequence
from random import Random

from rehang.harness.study.systems import Level
from rehang.treebank.sentence import ROOT, Sentence


def degraded(sentences: Sequence[Sentence], level: Level, seed: int) -> list[Sentence]:
    random = Random(seed)
    if level.vary == "arc-noise":
        return with_wrong_arcs(sentences, level.value, random)
    # One shuffle for all levels, so that each set lies within the next larger one.
    order = random.sample(range(len(sentences)), len(sentences))
    kept = order[: max(1, round(level.value * len(order)))]
    return [sentences[index] for index in sorted(kept)]


def with_wrong_arcs(sentences: Sequence[Sentence], rate: float, random: Random) -> list[Sentence]:
    """Give that share of all words a wrong head, as far as the trees allow.

    A word goes to its grandparent or to a sister. It keeps its label,
    and the words on the root stay there.
    """
    heads = [[ROOT, *sentence.heads] for sentence in sentences]
    places = [(tree, word) for tree in heads for word in range(1, len(tree))]
    wanted = round(rate * len(places))
    for tree, word in random.sample(places, len(places)):
        if wanted == 0:
            break
        head = tree[word]
        if head == ROOT:
            continue
        sisters = [other for other in range(1, len(tree)) if tree[other] == head and other != word]
        if candidates := sisters + [tree[head]] * (tree[head] != ROOT):
            tree[word] = min(candidates, key=lambda other: (abs(other - word), random.random()))
            wanted -= 1
    return [s.with_tree(tree[1:], s.labels) for s, tree in zip(sentences, heads, strict=True)]
