"""Other ways to write a tag: reduced, with its alternatives, or in a dictionary."""

from collections.abc import Iterable, Sequence
from operator import itemgetter

from rehang.treebank.scheme import Scheme
from rehang.treebank.schemes.tag_analysis import OR, features
from rehang.treebank.schemes.tag_analysis import Tag as Tag
from rehang.treebank.sentence import Reading, Sentence

Word = tuple[Reading, ...]
"""The readings of one word."""


def reduced(reading: Reading, scheme: Scheme) -> Reading:
    """The reading with only what `Scheme.reduced_tag` keeps, in the columns where it stood.

    `NNIS4-----A----` becomes `N---4----------`, so the scheme still knows it for a noun.
    """
    return scheme.tags.reduced(reading)


def long_tag(word: Word) -> Reading:
    """All the tags, sorted and without duplicates. FEATS stays valid: `Case=Acc,Nom`."""
    values: dict[str, set[str]] = {}
    for reading in word:
        for name, value in features(reading.feats).items():
            values.setdefault(name, set()).update(value.split(","))
    feats = "|".join(
        f"{name}={','.join(sorted(values[name]))}".rstrip("=")
        for name in sorted(values, key=lambda name: (name.lower(), name))
    )
    upos, xpos = _either(r.upos for r in word), _either(r.xpos for r in word)
    return Reading(word[0].lemma, upos, xpos, feats or "_")


def reduced_long_tag(reading: Reading, scheme: Scheme) -> str:
    """`Scheme.reduced_tag`, which of a long positional tag would see only the first part."""
    if not scheme.positional_tags:
        return scheme.reduced_tag(reading)
    parts = (reading._replace(xpos=part) for part in reading.xpos.split(OR))
    return _either(map(scheme.reduced_tag, parts))


def names(tag: Tag) -> tuple[str, ...]:
    """What a dictionary, which has one column for it, may call a tag."""
    upos, xpos, feats = tag
    with_feats = (f"{upos}|{feats}", f"{xpos}|{feats}") if feats != "_" else ()
    return tuple(dict.fromkeys((xpos, upos, *with_feats)))


def playing(role: str, tags: Sequence[Tag], scheme: Scheme) -> list[bool]:
    """For each tag, whether it alone gives a word the role."""
    upos, xpos, feats = (map(itemgetter(n), tags) for n in range(3))
    return scheme.pick(role, Sentence.of(["_"] * len(tags), upos=upos, xpos=xpos, feats=feats))


def _either(tags: Iterable[str]) -> str:
    return OR.join(sorted(set(tags)))
