"""A tag taken apart by its scheme's layout, for the features of a parser."""

from itertools import zip_longest
from typing import NamedTuple

from rehang.treebank.schemes.tag_layout import (
    CATEGORIES,
    UNIVERSAL_TAGS,
    FeatureTags,
    PositionalTags,
    TagLayout,
)
from rehang.treebank.sentence import Reading

OR = "/"
"""Separates the alternatives in a long tag."""

Tag = tuple[str, str, str]
"""UPOS, XPOS and FEATS: a whole tag."""

_LONGEST_PLAIN_XPOS = 5
"""A longer XPOS spells out the inflection."""


class Analysis(NamedTuple):
    pos: str
    fine: str
    tag: str
    traits: dict[str, str]
    """By name. Those that words agree in have the names of `CATEGORIES`."""

    @property
    def case(self) -> str:
        return self.traits.get("Case", "_")

    @property
    def agreeing(self) -> list[str]:
        """Its value, or nothing, for each category that words agree in."""
        return [self.traits.get(name, "") for name in CATEGORIES]

    @property
    def kind(self) -> str:
        """All that words do not agree in."""
        rest = {name: value for name, value in self.traits.items() if name not in CATEGORIES}
        return f"{self.pos} {self.fine} {rest}"


def analyse(whole: Tag, layout: TagLayout) -> Analysis:
    if isinstance(layout, FeatureTags):
        return _by_features(whole, layout)
    return _by_features(whole, UNIVERSAL_TAGS) if whole[1] == "_" else _by_places(whole[1], layout)


def features(feats: str) -> dict[str, str]:
    """FEATS by name. An item of CoNLL-X that has no name is its own name, with an empty value."""
    return {} if feats == "_" else dict(item.partition("=")[::2] for item in feats.split("|"))


def _by_places(xpos: str, layout: PositionalTags) -> Analysis:
    # A long tag holds several, so each position gets the set of its values.
    columns = zip_longest(*xpos.split(OR), fillvalue="-")
    values = ["".join(sorted(set(column))) for column in columns] if OR in xpos else list(xpos)
    names = {place: name for name, place in layout.places}
    traits = {names.get(n, str(n)): value for n, value in enumerate(values) if value != "-"}
    fine = " ".join(values[:1] + values[layout.subtype : layout.subtype + 1])
    return Analysis("".join(values[:1]), fine, fine + traits.get("Case", ""), traits)


def _by_features(whole: Tag, layout: FeatureTags) -> Analysis:
    upos, xpos, feats = whole
    pos = xpos if upos == "_" else upos
    fine = xpos if len(xpos) <= _LONGEST_PLAIN_XPOS else ""
    names = dict(layout.names)
    traits = {names.get(name, name): value for name, value in features(feats).items()}
    subtype = layout.subtype_of(Reading("_", *whole))
    tag = pos + subtype + traits.get("Case", "") + traits.get("VerbForm", "")
    return Analysis(pos, fine, tag, traits)
