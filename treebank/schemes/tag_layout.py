"""Where a tag keeps its case and other categories: at places of XPOS, or as items of FEATS."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from rehang.treebank.errors import RehangError, unknown_name
from rehang.treebank.sentence import Reading

CATEGORIES = ("Case", "Number", "Gender", "Person")
"""Those that words agree in, as UD names them."""
IN_XPOS = "xpos"
"""As `tags.subtype`: UPOS holds the part of speech, and XPOS its subtype."""

_KEYS = (*map(str.lower, CATEGORIES), "subtype", "foreign")
_PRAGUE_PLACES = {"case": 5, "number": 4, "gender": 3, "person": 8, "subtype": 2}
_NO_CASE = ("", "-", "_", "X")


@dataclass(frozen=True)
class PositionalTags:
    """XPOS has a character for each category, and the first is the part of speech."""

    places: tuple[tuple[str, int], ...]
    """The index of each of the `CATEGORIES`, in their order."""
    subtype: int
    foreign: str
    is_prague: bool
    """Whether the scheme leaves the case where Prague has it, as a digit."""

    @property
    def case_place(self) -> int:
        return self.places[0][1]

    def part_of_speech(self, reading: Reading) -> str:
        return reading.xpos[:1]

    def case(self, reading: Reading) -> str | None:
        value = reading.xpos[self.case_place : self.case_place + 1]
        is_case = value.isdigit() if self.is_prague else value not in _NO_CASE
        return value if is_case else None

    def misplaces_case(self, reading: Reading) -> bool:
        """Whether something else stands where the case should."""
        value = reading.xpos[self.case_place : self.case_place + 1]
        return value not in _NO_CASE and self.case(reading) is None

    def with_case(self, reading: Reading, case: str) -> Reading:
        tag = reading.xpos[: self.case_place] + case + reading.xpos[self.case_place + 1 :]
        upos = tag if reading.upos == reading.xpos else reading.upos
        return reading._replace(xpos=tag, upos=upos)

    def as_foreign(self, reading: Reading) -> Reading:
        return _with_tag(reading, self.foreign)

    def reduced_tag(self, reading: Reading) -> str:
        if case := self.case(reading):
            # The dot keeps a Latin nominative, `v.n`, apart from an infinitive, `vn`.
            return reading.xpos[0] + "." * case.isalpha() + case
        return reading.xpos[:1] + reading.xpos[self.subtype : self.subtype + 1]

    def reduced(self, reading: Reading) -> Reading:
        kept = (0, self.case_place if self.case(reading) else self.subtype)
        tag = "".join(value if n in kept else "-" for n, value in enumerate(reading.xpos))
        return _with_tag(reading, tag)._replace(feats="_")


@dataclass(frozen=True)
class FeatureTags:
    """FEATS names the categories. The part of speech is UPOS, or XPOS where that is blank."""

    names: tuple[tuple[str, str], ...]
    """Each name that FEATS may use, with the one of the `CATEGORIES` that it stands for."""
    subtype: str
    """`IN_XPOS`, the name of a feature, or nothing."""
    foreign: str

    @cached_property
    def _case_item(self) -> re.Pattern[str]:
        return _item(*(name for name, category in self.names if category == "Case"))

    def part_of_speech(self, reading: Reading) -> str:
        return reading.xpos if reading.upos == "_" else reading.upos

    def case(self, reading: Reading) -> str | None:
        match = self._case_item.search(reading.feats)
        return match[2] if match and match[2] not in _NO_CASE else None

    def misplaces_case(self, reading: Reading) -> bool:
        return False

    def subtype_of(self, reading: Reading) -> str:
        if self.subtype == IN_XPOS:
            return reading.xpos
        match = _item(self.subtype).search(reading.feats) if self.subtype else None
        return match[2] if match else ""

    def with_case(self, reading: Reading, case: str) -> Reading:
        feats = self._case_item.sub(lambda match: f"{match[1]}={case}", reading.feats)
        return reading._replace(feats=feats)

    def as_foreign(self, reading: Reading) -> Reading:
        if not self.subtype:
            return _with_tag(reading, self.foreign)
        return self._with_subtype(_with_tag(reading, self.foreign[0]), self.foreign[1:] or "-")

    def reduced_tag(self, reading: Reading) -> str:
        part_of_speech = self.part_of_speech(reading)
        detail = self.case(reading) or self.subtype_of(reading)
        return f"{part_of_speech}.{detail}" if detail else part_of_speech

    def reduced(self, reading: Reading) -> Reading:
        bare = reading._replace(xpos=reading.xpos if reading.upos == "_" else reading.upos)
        if case := self.case(reading):
            xpos = "-" if self.subtype == IN_XPOS and reading.upos != "_" else bare.xpos
            return bare._replace(xpos=xpos, feats=f"{self.names[0][0]}={case}")
        return self._with_subtype(bare, self.subtype_of(reading))

    def _with_subtype(self, reading: Reading, subtype: str) -> Reading:
        """The part of speech with this subtype, and no other feature."""
        if self.subtype == IN_XPOS:
            return reading._replace(xpos=subtype, feats="_")
        return reading._replace(feats=f"{self.subtype}={subtype}" if subtype else "_")


TagLayout = PositionalTags | FeatureTags


def tag_layout(positional: bool, table: Mapping[str, Any]) -> TagLayout:
    """From a scheme's `positional_tags` and `[tags]`."""
    for key, value in table.items():
        _check(key, value, positional)
    if positional:
        index = {key: table.get(key, place) - 1 for key, place in _PRAGUE_PLACES.items()}
        places = tuple((category, index[category.lower()]) for category in CATEGORIES)
        foreign = table.get("foreign", "F%-------------")
        return PositionalTags(places, index["subtype"], foreign, "case" not in table)
    names = tuple(
        (name, category)
        for category in CATEGORIES
        for name in table.get(category.lower(), category).split()
    )
    return FeatureTags(
        names, table.get("subtype", ""), table.get("foreign", UNIVERSAL_TAGS.foreign)
    )


def _check(key: str, value: object, positional: bool) -> None:
    if key not in _KEYS:
        raise unknown_name("key of [tags]", key, _KEYS)
    if positional and key != "foreign":
        if type(value) is not int or value < 1:
            raise RehangError(f"tags.{key} must be a place in the tag, from 1; got {value!r}.")
    elif not isinstance(value, str) or not value.strip():
        raise RehangError(
            f"tags.{key} must be text in quotes; got {value!r}. "
            "For a place in the tag, set positional_tags = true."
        )


def _item(*names: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^|])({'|'.join(map(re.escape, names))})=([^|]+)")


def _with_tag(reading: Reading, tag: str) -> Reading:
    return reading._replace(upos="_" if reading.upos == "_" else tag, xpos=tag)


UNIVERSAL_TAGS = FeatureTags(tuple(zip(CATEGORIES, CATEGORIES, strict=True)), "", "FOREIGN")
