"""The working copy of one sentence's tree, which a transform edits in place."""

from collections.abc import Collection, Iterator
from itertools import compress, count

from rehang.treebank.scheme import Scheme
from rehang.treebank.sentence import ROOT, Sentence


class Tree:
    """Heads, labels and marks by word number; index 0 is the root.

    `labels` hold no marks. `marks` holds those of the one transform that is at work, and `tails`
    whatever followed `~` on the labels before it came.
    """

    __slots__ = ("_children", "_roles", "heads", "labels", "marks", "scheme", "sentence", "tails")

    def __init__(self, sentence: Sentence, scheme: Scheme) -> None:
        self.sentence = sentence
        self.scheme = scheme
        self.heads = [ROOT, *sentence.heads]
        self.labels = ["", *sentence.labels]
        self.marks: dict[int, str] = {}
        self.tails: list[str] = []
        self._children: list[list[int]] = []
        self._roles: dict[str, list[bool]] = {}

    @property
    def children(self) -> list[list[int]]:
        """The dependents of each word, left to right until the tree is edited."""
        if not self._children:
            children: list[list[int]] = [[] for _ in self.heads]
            for word, head in enumerate(self.heads):
                children[head].append(word)
            del children[ROOT][0]
            self._children = children
        return self._children

    def plays(self, role: str) -> list[bool]:
        """By word number, whether a word had one of the scheme's roles before any edit."""
        if role not in self._roles:
            self._roles[role] = [False, *self.scheme.pick(role, self.sentence)]
        return self._roles[role]

    def words(self, role: str) -> list[int]:
        """The numbers of the words that play a role."""
        plays = self.plays(role)
        return list(compress(count(), plays)) if True in plays else []

    def attach(self, word: int, head: int) -> None:
        if self._children:
            self._children[self.heads[word]].remove(word)
            self._children[head].append(word)
        self.heads[word] = head

    def ancestors(self, word: int) -> Iterator[int]:
        """The word's head, that one's head, and so on, up to and with the root."""
        while word != ROOT:
            word = self.heads[word]
            yield word

    def top_of(self, phrase: Collection[int]) -> int:
        """The first word of a phrase that hangs outside it."""
        return next(word for word in phrase if self.heads[word] not in phrase)

    def top_down(self, top: int = ROOT) -> list[int]:
        """A word and all below it, level by level."""
        order, children = [top], self.children
        for word in order:
            order += children[word]
        return order
