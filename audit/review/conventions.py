"""What a fix must keep to in one treebank: its labels, and its scheme's structural rules."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from rehang.audit.review.changes import RefusedRowError
from rehang.treebank.scheme import Scheme
from rehang.treebank.schemes.structure import Structure
from rehang.treebank.sentence import Sentence

NEW_LABEL = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:[:@_.-][A-Za-z0-9]+)*")


class Conventions:
    def __init__(self, scheme: Scheme, labels: Iterable[str], structure: Structure) -> None:
        self.scheme, self.structure = scheme, structure
        self.labels = set(labels)
        self._spellings = {scheme.canonical(label): label for label in sorted(self.labels)}

    @classmethod
    def of(cls, scheme: Scheme, trees: Sequence[Sentence]) -> Conventions:
        labels = chain.from_iterable(sentence.labels for sentence in trees)
        return cls(scheme, labels, Structure.of(scheme, trees))

    def stored(self) -> dict[str, Any]:
        labels = sorted(self.labels)
        return {"scheme": self.scheme.source, "labels": labels, "structure": self.structure.source}

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Conventions:
        return cls(Scheme(stored["scheme"]), stored["labels"], Structure(**stored["structure"]))

    def spelling(self, label: str) -> str:
        """`atr_co` is the treebank's `Atr_Co`."""
        if label in self.labels:
            return label
        return self._spellings.get(self.scheme.canonical(label), label)

    def check_label(self, label: str, is_meant: bool) -> None:
        """A subtype that the treebank lacks is taken for a slip, unless it `is_meant`."""
        scheme = self.scheme
        if label in self.labels or label in scheme.relations:
            return
        if not NEW_LABEL.fullmatch(label):
            raise RefusedRowError(f"'{label}' is not a label")
        if scheme.relations and not (
            scheme.lists(label) and label.startswith(scheme.relation(label))
        ):
            raise RefusedRowError(
                f"'{label}' is neither in the file nor in the scheme {scheme.name} "
                "(pass --scheme with a file that lists it)"
            )
        if not is_meant:
            raise RefusedRowError(
                f"the treebank has no label '{label}'; to bring it in, answer 'new' for 'yes'"
            )
