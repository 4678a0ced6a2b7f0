"""Constructions: named sets of words, picked in the original gold trees."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from rehang.treebank.arrays import ON_ROOT, Indices, Mask, Words
from rehang.treebank.errors import RehangError, errors_in
from rehang.treebank.projectivity import non_projective
from rehang.treebank.scheme import Scheme
from rehang.treebank.schemes.conditions import Condition
from rehang.treebank.sentence import Sentence

ALL = "all"
RELATION = "relation:"
LENGTH = "length:"
RULE = "rule:"
_ARC_LENGTHS = {"1": (1, 1), "2": (2, 2), "3-6": (3, 6), "7+": (7, np.inf)}


@dataclass(frozen=True)
class Construction:
    description: str
    pick: Callable[[Words], Mask]
    roles: tuple[str, ...] = ()
    """It exists in a scheme that knows any of these roles, or in all if there are none."""
    needs: tuple[str, ...] = ()
    """The scheme must also know all of these."""

    @classmethod
    def per_sentence(
        cls, description: str, picker: Callable[[Sentence, Scheme], Iterable[bool]]
    ) -> Construction:
        """From a function that says for each word of a sentence whether it belongs."""
        return cls(description, lambda w: w.pick(lambda sentence: picker(sentence, w.scheme)))

    def exists_in(self, scheme: Scheme) -> bool:
        return scheme.knows(*self.needs) and (not self.roles or any(map(scheme.knows, self.roles)))


def _playing(description: str, *roles: str) -> Construction:
    return Construction(
        description, lambda w: np.logical_or.reduce([w.role[r] for r in roles]), roles
    )


def _prepositions(words: Words) -> Mask:
    return words.role["preposition" if words.scheme.knows("preposition") else "adposition"]


def _under_prepositions(words: Words) -> Mask:
    if words.scheme.style.get("adposition") == "dependent":
        return words.over(words.role["adposition"])
    return words.under(_prepositions(words))


def _compound_parts(words: Words) -> Indices:
    """For each word of a compound preposition the index of that group's head, and -1 for others."""
    is_leaf = ~words.over(~words.role["punctuation"])
    parts = words.role["fixed"] & is_leaf & words.under(words.role["adposition"])
    own = np.where(words.over(parts), np.arange(len(words)), -1)
    return np.where(parts, words.parent, own)


def _compound_of_shape(shape: str, words: Words) -> Mask:
    """Compound prepositions whose words are, in order, prepositions (R) and nouns (N)."""
    group = _compound_parts(words)
    letters = np.select([words.role["preposition"], words.role["noun"]], ["R", "N"], "?")
    shapes: dict[int, str] = {}
    for word in np.flatnonzero(group >= 0).tolist():
        shapes[group[word]] = shapes.get(group[word], "") + letters[word]
    return np.isin(group, [head for head, found in shapes.items() if found == shape])


def _passives(words: Words) -> Mask:
    participles = words.role["passive_participle"] | words.over(words.role["passive_auxiliary"])
    if words.scheme.style.get("auxiliary") == "head":
        return participles | (words.over(participles) & words.role["auxiliary"])
    stative = participles & words.role["predicative"]
    return participles | (words.under(participles) & words.role["auxiliary"]) | words.over(stative)


def _copulas(words: Words) -> Mask:
    lower = words.role[
        "copula" if words.scheme.style.get("copula") == "dependent" else "predicative"
    ]
    return lower | words.over(lower)


_PREPOSITION = ("preposition", "adposition")
_COMPOUND = ("fixed", "preposition", "noun")
CONSTRUCTIONS: dict[str, Construction] = {
    ALL: Construction("Every word", lambda words: np.ones(len(words), bool)),
    "prepositions": Construction("Prepositions: finding their head", _prepositions, _PREPOSITION),
    "under-prepositions": Construction(
        "Words that a preposition introduces", _under_prepositions, _PREPOSITION
    ),
    "compound-prepositions": Construction(
        "All parts of compound prepositions", lambda words: _compound_parts(words) >= 0, ("fixed",)
    ),
    "compound-rn": Construction(
        "Parts of the RN type: preposition, noun",
        partial(_compound_of_shape, "RN"),
        needs=_COMPOUND,
    ),
    "compound-rnr": Construction(
        "Parts of the RNR type: preposition, noun, preposition",
        partial(_compound_of_shape, "RNR"),
        needs=_COMPOUND,
    ),
    "numerals": _playing("Numerals: finding their head", "numeral"),
    "under-numerals": Construction(
        "Words whose head is a numeral", lambda w: w.under(w.role["numeral"]), ("numeral",)
    ),
    "foreign": _playing("Words of foreign phrases", "foreign"),
    "coordination": _playing("Conjuncts and coordinators", "conjunct", "coordinator"),
    "passives": Construction(
        "Passive participles and their auxiliaries",
        _passives,
        ("passive_participle", "passive_auxiliary"),
    ),
    "copulas": Construction("Copulas and their predicates", _copulas, ("copula", "predicative")),
    "auxiliaries": _playing("Auxiliary verbs", "auxiliary"),
    "subordinators": _playing("Subordinating conjunctions", "subordinator"),
    "flat": _playing("Dependent parts of names and other headless phrases", "flat"),
    "punctuation": _playing("Punctuation", "punctuation"),
    "non-projective": Construction(
        "Words on a non-projective arc", lambda w: non_projective(w.parent)
    ),
}
_CONSTRUCTION_OF_CHOICE = {
    "etc": "coordination",
    "adpositions": "prepositions",
    "projectivity": "non-projective",
}
"""Where the two are not named alike."""


def construction_of(choice: str, scored: Container[str]) -> str:
    """The construction that a guideline choice, or a user's rule, bears on."""
    return RULE + choice if RULE + choice in scored else _CONSTRUCTION_OF_CHOICE.get(choice, choice)


def available() -> dict[str, Construction]:
    """The built-in constructions, and those of the entry-point group `rehang.constructions`."""
    from importlib.metadata import entry_points

    plugins = {point.name: point.load() for point in entry_points(group="rehang.constructions")}
    return CONSTRUCTIONS | plugins


def pick_constructions(
    words: Words, own: Mapping[str, Any] | None = None, *, punctuation: bool = True
) -> dict[str, Indices]:
    """The word indices of each construction, with `all` first, then each relation and arc length.

    `own` holds a study file's `[constructions.NAME]` tables.
    """
    masks = {name: c.pick(words) for name, c in available().items() if c.exists_in(words.scheme)}
    for name, table in (own or {}).items():
        if name in masks or name.startswith((RELATION, LENGTH)):
            raise RehangError(f"[constructions.{name}]: that name is taken. Choose another.")
        with errors_in(f"[constructions.{name}]"):
            masks[name] = words.meeting(Condition(table))
    relations = words.column["labels"].recoded(words.scheme.relation)
    for name in sorted(relations.values):
        masks[RELATION + name] = relations.codes == relations.values.index(name)
    length = np.where(words.parent >= 0, abs(words.parent - np.arange(len(words))), 0)
    for name, (shortest, longest) in _ARC_LENGTHS.items():
        masks[LENGTH + name] = (shortest <= length) & (length <= longest)
    masks[LENGTH + "root"] = words.parent == ON_ROOT
    if punctuation:
        return {name: np.flatnonzero(mask) for name, mask in masks.items()}
    masks.pop("punctuation", None)
    scored = ~words.is_punctuation
    return {name: np.flatnonzero(mask & scored) for name, mask in masks.items()}
