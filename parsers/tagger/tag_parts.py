"""A tag split into parts, so that a rare tag learns from the tags that it resembles."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rehang.parsers.tagger.lexicon import Lexicon
from rehang.treebank.scheme import Scheme
from rehang.treebank.schemes.tag_analysis import Tag, features
from rehang.treebank.sentence import Reading

MIN_POSITIONS = 5


class Parts(NamedTuple):
    """The three slots are the categories that forms leave open most: case, number and gender."""

    first: Hashable
    second: Hashable
    third: Hashable
    coarse: Hashable
    reduced: Hashable
    fine: Hashable
    """The tag without the three slots."""
    second_and_third: Hashable
    slots: Hashable
    whole: Hashable


SLOTS = 3
PART = {name: column for column, name in enumerate(Parts._fields)}


def tag_parts(lexicon: Lexicon, scheme: Scheme) -> NDArray[np.int32]:
    """For each tag, the numbers of its `Parts`. An empty slot n has number n."""
    positional = _is_positional(lexicon.tags)
    categories = [_categories(tag, positional) for tag in lexicon.tags]
    coarse = [x[0] if positional else x if upos == "_" else upos for upos, x, _ in lexicon.tags]
    slots = _open_categories(lexicon, categories, coarse)
    table = []
    for tag, values, pos in zip(lexicon.tags, categories, coarse, strict=True):
        a, b, c = (values.get(name) for name in slots)
        fine = (pos, *(item for item in values.items() if item[0] not in slots))
        reduced = scheme.reduced_tag(Reading("_", *tag))
        table.append(Parts(a, b, c, pos, reduced, fine, (b, c), (a, b, c), tag))
    numbers: dict[tuple[int, Hashable], int] = {(slot, None): slot for slot in range(SLOTS)}
    columns = [
        [numbers.setdefault((column, parts[column]), len(numbers)) for parts in table]
        for column in PART.values()
    ]
    return np.ascontiguousarray(np.array(columns, np.int32).T)


def _is_positional(tags: Sequence[Tag]) -> bool:
    length, count = Counter(len(xpos) for _, xpos, _ in tags).most_common(1)[0]
    return length >= MIN_POSITIONS and count > 0.9 * len(tags) and all(t[2] == "_" for t in tags)


def _categories(tag: Tag, positional: bool) -> dict[str, str]:
    if positional:
        return {str(place): value for place, value in enumerate(tag[1]) if value != "-"}
    return features(tag[2])


def _open_categories(
    lexicon: Lexicon, categories: list[dict[str, str]], coarse: list[str]
) -> list[str]:
    """The categories in which one form, within one part of speech, most often varies."""
    tags_of = defaultdict(set)
    for spelling, _, tag, _ in lexicon.entries:
        tags_of[spelling, coarse[tag]].add(tag)
    varying: Counter[str] = Counter()
    for tags, count in Counter(frozenset(t) for t in tags_of.values() if len(t) > 1).items():
        items = {item for tag in tags for item in categories[tag].items()}
        for name, values in Counter(name for name, _ in items).items():
            varying[name] += count * (values > 1)
    return [*sorted(varying, key=lambda name: (-varying[name], name)), *[""] * SLOTS][:SLOTS]
