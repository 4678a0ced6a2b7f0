"""Keeping the enhanced graph in DEPS in step with a corrected tree."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain

from rehang.treebank.schemes.structure import Arc
from rehang.treebank.sentence import Sentence, is_empty_node


class GraphEditor:
    def __init__(self, treebank: Sequence[Sentence]) -> None:
        self.treebank = treebank

    def with_arcs(self, sentence: Sentence, arcs: Iterable[Arc]) -> Sentence:
        """Each arc takes the matching edge along. All that could be reached still can."""
        heads, labels, deps = list(sentence.heads), list(sentence.labels), list(sentence.deps)
        for arc in arcs:
            at = arc.word - 1
            deps[at] = self._with_edge_moved(deps[at], f"{heads[at]}:{labels[at]}", arc)
            heads[at], labels[at] = arc.head, arc.label
        edited = replace(sentence, heads=tuple(heads), labels=tuple(labels), deps=tuple(deps))
        if edited.deps == sentence.deps:
            return edited
        return self._reconnected(edited, _reached(sentence, sentence.deps))

    def _reconnected(self, sentence: Sentence, wanted: set[str]) -> Sentence:
        """From the top down, each word that was cut off gets its basic edge too."""
        deps = list(sentence.deps)
        while True:
            reached = _reached(sentence, deps)
            cut_off = wanted - reached
            for at, head in enumerate(sentence.heads):
                if str(at + 1) in cut_off and str(head) in reached:
                    edge = f"{head}:{self._in_graph(sentence.labels[at])}"
                    deps[at] = _joined([*deps[at].split("|"), edge])
                    break
            else:
                return replace(sentence, deps=tuple(deps))

    def _in_graph(self, label: str) -> str:
        return "dep" if label in self._basic_only else label

    def _with_edge_moved(self, deps: str, old: str, arc: Arc) -> str:
        """The edge's ending, as in `4:obl:from`, stays if the file has the new label with it."""
        edges = deps.split("|")
        matching = [edge for edge in edges if edge == old or edge.startswith(old + ":")]
        if not matching:
            # A relative pronoun has `ref` instead. It is not cut loose, but a root needs its edge.
            return _joined([*edges, f"0:{arc.label}"]) if ":" in deps and not arc.head else deps
        edges.remove(edge := min(matching, key=len))
        label = arc.label + edge[len(old) :]
        if label not in self._enhanced_labels:
            label = self._in_graph(arc.label)
        return _joined([*edges, f"{arc.head}:{label}"])

    @cached_property
    def _enhanced_labels(self) -> set[str]:
        cells = set(chain.from_iterable(sentence.deps for sentence in self.treebank))
        return {edge.partition(":")[2] for cell in cells for edge in cell.split("|")}

    @cached_property
    def _basic_only(self) -> set[str]:
        """A graph that restores elided words as empty nodes has no orphans."""
        rows = (row for sentence in self.treebank for _, row in sentence.other_rows)
        return {"orphan"} - self._enhanced_labels if any(map(is_empty_node, rows)) else set()


def _reached(sentence: Sentence, deps: Sequence[str]) -> set[str]:
    """The IDs of the nodes that a path leads to from the root."""
    empty = [row.split("\t") for _, row in sentence.other_rows if is_empty_node(row)]
    cells = [(str(word), cell) for word, cell in enumerate(deps, 1)]
    children = defaultdict(list)
    for node, cell in cells + [(row[0], row[8]) for row in empty if len(row) > 8]:
        for edge in cell.split("|"):
            children[edge.partition(":")[0]].append(node)
    reached, waiting = {"0"}, ["0"]
    while waiting:
        below = children.pop(waiting.pop(), [])
        reached.update(below)
        waiting += below
    return reached


def _joined(edges: Iterable[str]) -> str:
    return "|".join(sorted(set(edges), key=_edge_order))


def _edge_order(edge: str) -> tuple[list[int], str]:
    head, _, label = edge.partition(":")
    return [int(part) for part in head.split(".") if part.isdecimal()], label
