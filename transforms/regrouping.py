"""The shared edit: give a connected group of words another shape, and get the old one back.

A swap is a group of two. The word that ends up on top takes over the group's arc to the outside,
and every other word that the edit touches gets one token of a mark:

    t   I was on top, and exchanged labels with the word that is now
    k   I was on top, and we kept our labels
    g   I am of the group, and hung on its old top
    m   I am not of the group, but was moved off its old top
    w   I belong to a group nested in this one: wait

An offset (`g-1`) names another member than the old top, counted in word order from the word
itself; for `m` from its head, and for `t` and `k` it tells where the new top hung. `=label` gives
an old label. Nested groups are edited from the inside out and stack their tokens (`g,w`), so that
any edit comes back exactly.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from rehang.transforms.engine.marks import label_mark, marked_label
from rehang.transforms.protocol import Transform
from rehang.transforms.tree import Tree
from rehang.treebank.sentence import ROOT
from rehang.treebank.speed import Memo

TOP = ROOT
"""Stands as the head of the word that is to be on top of its group."""


class Group(NamedTuple):
    """The plan of one edit."""

    heads: Mapping[int, int]
    """The new head of each member: another member, or `TOP`."""
    moves: Mapping[int, int] = {}
    """Other dependents of the members, each with the member that it is to hang on."""
    labels: Mapping[int, str] = {}
    """New labels for members below the new top."""
    keep_labels: bool = False
    """By default the old top and the new one exchange their labels."""


@dataclass(frozen=True)
class Regrouping(Transform):
    """A transform that says only which groups it picks, and their new shape."""

    exact: ClassVar[bool] = True

    def groups(self, tree: Tree) -> Iterable[Group]:
        """Groups may nest, sharing the top of the inner one. Those in shape already are skipped."""
        raise NotImplementedError

    def find(self, tree: Tree) -> list[Group]:
        return [group for group in self.groups(tree) if changes(tree, group)]

    def apply(self, tree: Tree, instances: Sequence[Group]) -> int:
        if len(instances) == 1:
            return _regroup(tree, instances[0])
        return _regroup_all(tree, instances)

    def undo(self, tree: Tree) -> None:
        for top in marked_tops(tree):
            _ungroup(tree, top)


def marked_tops(tree: Tree) -> Iterator[int]:
    """Unmarked words above marked ones, outer groups first. The caller takes the marks off."""
    heads, marks = tree.heads, tree.marks
    while marks:
        top = next(iter(marks))
        while top in marks:
            word, top = top, heads[top]
        if top == ROOT:
            del marks[word]
        else:
            yield top


def changes(tree: Tree, group: Group) -> bool:
    heads = tree.heads
    for word, head in group.heads.items():
        if heads[word] != head and (head != TOP or heads[word] in group.heads):
            return True
    return any(heads[word] != head for word, head in group.moves.items()) or any(
        tree.labels[word].lower() != label.lower() for word, label in group.labels.items()
    )


def _regroup_all(tree: Tree, groups: Sequence[Group]) -> int:
    members = [word for group in groups for word in group.heads]
    claimed: set[int] = set()  # Members below the top of a group that is still to come.
    if len(set(members)) < len(members):
        depth = [0] * len(tree.heads)
        for word in tree.top_down()[1:]:
            depth[word] = depth[tree.heads[word]] + 1
        groups = sorted(groups, key=lambda group: -min(depth[word] for word in group.heads))
        claimed = {w for group in groups for w in group.heads if tree.heads[w] in group.heads}
    stand_ins: dict[int, int] = {}  # For each old top, the word that has taken its place.
    sunk: set[int] = set()  # Members below the top of a group that is done.
    done = 0
    for planned in groups:
        group = planned
        if stand_ins and not stand_ins.keys().isdisjoint([*group.heads, *group.moves]):
            group = _with_stand_ins(planned, stand_ins)
        if len(group.heads) < len(planned.heads) or not sunk.isdisjoint(group.heads):
            continue
        old_top, new_top = _tops(tree, group)
        if claimed and old_top:
            claimed.difference_update(w for w in group.heads if w != old_top)
            # Members of outer groups must stay next to whichever word stands for this one.
            outer = {child: new_top for child in tree.children[old_top] if child in claimed}
            group = group._replace(moves={**group.moves, **outer})
        if _regroup(tree, group):
            done += 1
            sunk.update(group.heads)
            sunk.remove(new_top)
            if old_top != new_top:
                stand_ins[old_top] = new_top
                if old_top in claimed:
                    claimed.remove(old_top)
                    claimed.add(new_top)
    return done


def _with_stand_ins(group: Group, stand_ins: Mapping[int, int]) -> Group:
    """The plan, with the new top of each inner group in the place of its old one."""

    def now(word: int) -> int:
        while word in stand_ins:
            word = stand_ins[word]
        return word

    return Group(
        {now(word): now(head) for word, head in group.heads.items()},
        {now(word): now(head) for word, head in group.moves.items()},
        {now(word): label for word, label in group.labels.items()},
        group.keep_labels,
    )


def _tops(tree: Tree, group: Group) -> tuple[int, int]:
    """The old top and the new one; `ROOT` twice if the group is not in one piece."""
    old, new = [], []
    for word, head in group.heads.items():
        if tree.heads[word] not in group.heads:
            old.append(word)
        if head == TOP:
            new.append(word)
    return (old[0], new[0]) if len(old) == len(new) == 1 and old != [ROOT] else (ROOT, ROOT)


def _regroup(tree: Tree, group: Group) -> int:
    old_top, new_top = _tops(tree, group)
    if old_top == ROOT:
        return 0
    heads, marks = tree.heads, tree.marks
    members = sorted(group.heads)

    def offset(origin: int, head: int) -> str:
        return "" if head == old_top else f"{members.index(head) - members.index(origin):+}"

    tokens = {w: "g" + offset(w, heads[w]) for w in members if w != old_top}
    for word, head in group.moves.items():
        if heads[word] != head and heads[word] in group.heads and word not in group.heads:
            tokens[word] = "m" + offset(head, heads[word])
    if marks:
        for member in members:
            for child in tree.children[member]:
                if child in marks:
                    tokens.setdefault(child, "w")
    outside = heads[old_top]
    if new_top != old_top:
        tokens[old_top] = ("k" if group.keep_labels else "t") + tokens.pop(new_top)[1:]
        _exchange(tree, old_top, new_top, group.keep_labels)
    for word, label in group.labels.items():
        if word != new_top and word in group.heads and label.lower() != tree.labels[word].lower():
            tokens[word] += label_mark(tree.labels[word])
            tree.labels[word] = label
    for word, token in tokens.items():
        if token != "w":
            tree.attach(word, group.heads[word] if word in group.heads else group.moves[word])
        marks[word] = f"{marks[word]},{token}" if word in marks else token
    tree.attach(new_top, outside)
    return 1


def _exchange(tree: Tree, one: int, other: int, keep_labels: bool) -> None:
    """Marks describe an arc, so they always pass to the word that takes the arc over."""
    if not keep_labels:
        tree.labels[one], tree.labels[other] = tree.labels[other], tree.labels[one]
    if tree.tails:
        tree.tails[one], tree.tails[other] = tree.tails[other], tree.tails[one]
    first, second = tree.marks.pop(one, ""), tree.marks.pop(other, "")
    if first:
        tree.marks[other] = first
    if second:
        tree.marks[one] = second


class _Token(NamedTuple):
    below: str
    kind: str
    offset: int | None
    label: str


def _last_token(mark: str) -> _Token:
    below, _, text = mark.rpartition(",")
    match = re.fullmatch(r"([tkgm])([+-][0-9]{1,4})?(=.+)?", text)
    if not match:
        return _Token(below, "w", None, "")
    return _Token(below, match[1], int(match[2]) if match[2] else None, marked_label(text))


_LAST_TOKEN = Memo[str, _Token](_last_token)


def _pop_tokens(tree: Tree, top: int) -> tuple[list[int], dict[int, _Token]]:
    """The members of the outermost group under `top`, and the tokens that it gave out."""
    marks, children = tree.marks, tree.children
    members, tokens = [top], {}
    for member in members:
        for child in children[member]:
            if child in marks:
                token = _LAST_TOKEN[marks[child]]
                if token.below:
                    marks[child] = token.below
                else:
                    del marks[child]
                if token.kind != "w":
                    tokens[child] = token
                    if token.kind != "m":
                        members.append(child)
    return sorted(members), tokens


def _ungroup(tree: Tree, top: int) -> None:
    members, tokens = _pop_tokens(tree, top)
    outside, old_top = tree.heads[top], top
    for word in members:
        if word != top:
            if tokens[word].label:
                tree.labels[word] = tokens[word].label
            if tokens[word].kind != "g":
                old_top = word  # Of several that a parser proposes, the last.
    if old_top != top:
        tokens[top] = tokens.pop(old_top)
        _exchange(tree, old_top, top, tokens[top].kind == "k")
    heads = dict.fromkeys(tokens, old_top)
    for word, token in tokens.items():
        if token.offset is not None:
            place = members.index(tree.heads[word] if token.kind == "m" else word) + token.offset
            if 0 <= place < len(members) and not _reaches(heads, members[place], word):
                heads[word] = members[place]
    for word, head in heads.items():
        tree.attach(word, head)
    tree.attach(old_top, outside)


def _reaches(heads: Mapping[int, int], start: int, goal: int) -> bool:
    while start != goal and start in heads:
        start = heads[start]
    return start == goal
