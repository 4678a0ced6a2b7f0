"""Reading the XML of the Perseus treebanks, and of the editors Arethusa and Alpheios.

An artificial node stands for an elided word. Annotators add it once they know the tree, so no
parser may see it. It becomes an empty node, and DEPS keeps the arcs of the file. In the tree its
dependents hang on the nearest real word above it as `ExD`, as they do in the Prague treebanks.

The released files hold cycles and heads that name no word. Such a word is left without a head,
so that its sentence counts as unfinished; MISC keeps what the file said, as `BrokenHead`.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rehang.treebank.disk.files import name_of
from rehang.treebank.errors import InvalidSentenceError, Problem, RehangError
from rehang.treebank.formats.validity import Trees, tree_fault
from rehang.treebank.formats.xml_files import Element, cell, line_of, parse_xml
from rehang.treebank.sentence import NO_HEAD, ROOT, Sentence, find_cycle

_NOT_ANNOTATED = ("nil", "undefined")
_TRANSPARENT = ("AuxP", "AuxC")
_JOINING = ("COORD", "APOS")
_MEMBER = re.compile(r"(?:_(?:CO|AP))*$")
_PLACEHOLDER = re.compile(r"\[\d+\]")


class _Node(NamedTuple):
    id: str
    form: str
    lemma: str
    tag: str
    head: str
    label: str
    artificial: bool
    line: int


def read_perseus(path: Path, trees: Trees) -> Iterator[Sentence | Problem]:
    root = parse_xml(path)
    document = None
    for number, element in enumerate(root.iter("{*}sentence"), 1):
        nodes = list(map(_node, element.iter("{*}word")))
        if not nodes and element.find("{*}token") is not None:
            raise RehangError(f"{path} has <token>, not Perseus's <word>. Convert it to CoNLL-U.")
        if all(node.artificial for node in nodes):
            continue
        name = cell(element.get("id") or str(number))
        try:
            sentence = _sentence(nodes, trees)
        except InvalidSentenceError as fault:
            yield Problem(str(path), fault.line, name, fault.cause)
            continue
        comments = [f"# sent_id = {name}"]
        named = cell(element.get("document_id", "").strip() or document or name_of(path))
        if named != document:
            document = named
            comments.insert(0, f"# newdoc id = {document}")
        yield replace(sentence, comments=tuple(comments), line=line_of(element))


def _node(word: Element) -> _Node:
    id_, form, lemma, tag, head, label = (
        cell(word.get(name)) for name in ("id", "form", "lemma", "postag", "head", "relation")
    )
    if label.lower() in _NOT_ANNOTATED:
        # The editors start a sentence with every word on the root.
        head, label = "_" if head == "0" else head, "_"
    # Files from before the attributes mark an artificial node only by its form, such as [0].
    artificial = bool(word.get("artificial") or word.get("insertion_id")) or (
        tag == lemma == "_" and bool(_PLACEHOLDER.fullmatch(form))
    )
    tag = tag if tag.strip("-") else "_"
    return _Node(id_, form, lemma, tag, head, label, artificial, line_of(word))


def _sentence(nodes: Sequence[_Node], trees: Trees) -> Sentence:
    parents = _parents(nodes)
    words = [number for number, node in enumerate(nodes, 1) if not node.artificial]
    numbers = {ROOT: ROOT, NO_HEAD: NO_HEAD} | {old: new for new, old in enumerate(words, 1)}
    arcs = [_surface_arc(nodes, parents, word) for word in words]
    heads, labels = [numbers[head] for head, _ in arcs], [label for _, label in arcs]
    real = [nodes[word - 1] for word in words]
    if fault := tree_fault(heads, labels, trees):
        raise InvalidSentenceError(real[fault.word - 1].line, fault.cause)
    sentence = Sentence.of(
        (node.form for node in real),
        lemmas=(node.lemma for node in real),
        xpos=(node.tag for node in real),
        heads=heads,
        labels=labels,
        misc=(_misc(nodes[word - 1], parents[word - 1]) for word in words),
    )
    return sentence if len(real) == len(nodes) else _with_empty_nodes(sentence, nodes, parents)


def _parents(nodes: Sequence[_Node]) -> list[int]:
    """The head of each node, artificial ones too, by its place in the file."""
    places = {"0": ROOT}
    for place, node in enumerate(nodes, 1):
        if places.setdefault(node.id, place) != place:
            cause = f"the id '{node.id}' is taken. Number the words apart, from 1."
            raise InvalidSentenceError(node.line, cause)
    places.pop("_", None)
    parents = [places.get(node.head, NO_HEAD) for node in nodes]
    if len(nodes) > 1 and not any(parents) and all(node.label == "_" for node in nodes):
        return [NO_HEAD] * len(nodes)
    while cycle := find_cycle([max(parent, ROOT) for parent in parents]):
        parents[cycle[0] - 1] = NO_HEAD
    return parents


def _misc(node: _Node, parent: int) -> str:
    return f"BrokenHead={node.head}" if parent == NO_HEAD and node.head not in ("_", "0") else "_"


def _surface_arc(nodes: Sequence[_Node], parents: Sequence[int], word: int) -> tuple[int, str]:
    """The head and label of a word once the artificial nodes above it are gone."""
    head, label = parents[word - 1], nodes[word - 1].label
    function = _MEMBER.sub("", label)
    member = label.removeprefix(function)
    while head > ROOT and nodes[head - 1].artificial:
        elided = nodes[head - 1].label
        if elided not in _TRANSPARENT:
            member = elided.removeprefix(_MEMBER.sub("", elided))
        if function.startswith("Aux") or function == "_":
            label = function
        else:
            label = (function if function in _JOINING else "ExD") + member
        head = parents[head - 1]
    return head, label


def _with_empty_nodes(
    sentence: Sentence, nodes: Sequence[_Node], parents: Sequence[int]
) -> Sentence:
    ids, words, empty = ["0"], 0, 0
    for node in nodes:
        words, empty = (words, empty + 1) if node.artificial else (words + 1, 0)
        ids.append(f"{words}.{empty}" if empty else str(words))
    deps: list[str] = []
    rows = []
    for id_, node, parent in zip(ids[1:], nodes, parents, strict=True):
        arc = "_" if parent == NO_HEAD else f"{ids[parent]}:{node.label}"
        if node.artificial:
            cells = id_, node.form, node.lemma, "_", node.tag, "_", "_", "_", arc
            rows.append((len(deps), "\t".join((*cells, _misc(node, parent)))))
        else:
            deps.append(arc)
    return replace(sentence, deps=tuple(deps), other_rows=tuple(rows))
