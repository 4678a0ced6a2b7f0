"""How well a scheme fits a treebank.

Labels vouch for tags: a scheme's `[fit]` says, for instance, that words labelled `AuxP` should
include prepositions. Where hardly any do, the scheme misreads the treebank's tags.
"""

from collections import Counter
from itertools import chain, compress
from typing import NamedTuple

from rehang.treebank.scheme import Scheme
from rehang.treebank.sentence import MARK, Reading, Sentence

MISFIT_SHARE = 0.05
CLEAR_SHARE = 0.2
ENOUGH_WORDS = 20
"""Fewer words than this prove no misfit."""

_SAMPLE = 200
_WORD_CLASSES = ("noun", "verb", "numeral", "preposition")
_TAG_COLUMNS = ("upos", "xpos")


class RoleSample(NamedTuple):
    """The words among which a role is expected, and how many of them play it."""

    role: str
    labels: Counter[str]
    tags: Counter[str]
    playing: int

    @property
    def share(self) -> float:
        return self.playing / self.labels.total()

    def __str__(self) -> str:
        labels, tags = (
            ", ".join(text for text, _ in counts.most_common(3))
            for counts in (self.labels, self.tags)
        )
        return (
            f"of {self.labels.total():,} sampled words (labelled {labels}; tagged {tags}), "
            f"words.{self.role} finds {self.playing or 'none'}"
        )


class Fit:
    """How a scheme fares on some sentences."""

    def __init__(self, scheme: Scheme, sentences: list[Sentence]) -> None:
        self.scheme = scheme
        # A part of the data may lack tags, as a test set that is left to a tagger does.
        sentences = [sentence for sentence in sentences if sentence.has_tags] or sentences
        self._sample = sentences[:: len(sentences) // _SAMPLE + 1]
        tags = Counter(chain.from_iterable(sentence.tags for sentence in self._sample))
        self._readings = {Reading("_", *tag): count for tag, count in tags.items()}
        self._words = tags.total()
        self.blank = [column for column in _TAG_COLUMNS if self._is_blank(column)]
        unreadable = scheme.roles_reading(self.blank)
        roles = [role for role in scheme.fit if scheme.knows(role) and role not in unreadable]
        self.evidence = [one for one in map(self._evidence, roles) if one.labels]
        self.sees_case = any(map(scheme.case, self._readings))

    def _is_blank(self, column: str) -> bool:
        """A column that gives all of many words one tag, such as `X`, says no more than `_`."""
        values = {getattr(reading, column) for reading in self._readings}
        return values == {"_"} or (len(values) == 1 and self._words >= ENOUGH_WORDS)

    def _evidence(self, role: str) -> RoleSample:
        labels: list[str] = []
        tags: list[tuple[str, str]] = []
        playing = 0
        for sentence in self._sample:
            # A transform's marks hide the labels, and its trees follow no scheme.
            if MARK in "".join(sentence.labels):
                continue
            if True in (expected := self.scheme.fit[role].pick(sentence)):
                labels += compress(sentence.labels, expected)
                tags += compress(zip(sentence.upos, sentence.xpos, strict=True), expected)
                playing += sum(compress(self.scheme.pick(role, sentence), expected))
        shown = Counter({" ".join(dict.fromkeys(tag)): n for tag, n in Counter(tags).items()})
        return RoleSample(role, Counter(labels), shown, playing)

    @property
    def tag_evidence(self) -> list[RoleSample]:
        by_tags = self.scheme.roles_reading(_TAG_COLUMNS)
        return [one for one in self.evidence if one.role in by_tags]

    @property
    def is_clear(self) -> bool:
        """Whether no other scheme need be tried."""
        shares = [one.share for one in self.tag_evidence]
        return self.sees_case and min(shares, default=0) >= CLEAR_SHARE

    @property
    def rank(self) -> tuple[int, int, bool]:
        """Higher is better. The words of known kinds decide where labels vouch for too few."""
        clear = sum(one.share >= CLEAR_SHARE for one in self.tag_evidence)
        known = sum(sum(self.scheme.pick(role, s)) for role in _WORD_CLASSES for s in self._sample)
        return clear, known, self.sees_case and known > 0

    @property
    def misfit(self) -> str | None:
        """What is wrong, if the data proves that anything is."""
        for one in self.evidence:
            if one.labels.total() >= ENOUGH_WORDS and one.share < MISFIT_SHARE:
                return str(one)
        odd = {r.xpos: n for r, n in self._readings.items() if self.scheme.tags.misplaces_case(r)}
        if self.scheme.fit and sum(odd.values()) >= max(ENOUGH_WORDS, MISFIT_SHARE * self._words):
            return (
                f"tags such as {max(odd, key=odd.__getitem__)} have no case in the fifth place, "
                "and tags.case names no other"
            )
        return None

    def unreadable(self, name: str) -> tuple[list[str], str]:
        """The roles that the data has no tags to show, and why."""
        if any(sentence.supplied for sentence in self._sample):
            return [], ""
        evidence = self.tag_evidence
        if evidence and not any(one.playing for one in evidence) and not self.rank[1]:
            roles = self.scheme.roles_reading([*_TAG_COLUMNS, "feats"])
            return roles, f"the tags of {name} are not those of the scheme"
        if len(self.blank) == len(_TAG_COLUMNS):
            return self.scheme.roles_reading([*_TAG_COLUMNS, "feats"]), f"{name} has no tags"
        cause = f"{name} has no tags in {''.join(self.blank).upper()}"
        return self.scheme.roles_reading(self.blank), cause
