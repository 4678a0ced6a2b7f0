"""Possible tags from outside: a user's dictionary, or the analyser's tags in the data."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from rehang.parsers.tagset import Word, names
from rehang.transforms.tags.lexicon_file import ADD_A_HEADER, FORMAT, read_entries
from rehang.treebank.errors import RehangError
from rehang.treebank.sentence import Reading, Sentence
from rehang.treebank.supplied_tags import POSSIBLE, supplied, supplying

DICTIONARY = "dictionary"
"""The name in `Sentence.supplied` of the readings from a user's dictionary."""
MIN_AGREEMENT = 0.2
"""A dictionary that has the right tag for fewer of the words that it lists uses other tags."""


def with_dictionary(sentences: Sequence[Sentence], path: Path) -> list[Sentence]:
    """The sentences, each word with the readings that the dictionary lists for its form."""
    if not path.is_file():
        raise RehangError(f"The lexicon {path} is not a file. Check the path.")
    forms = frozenset(form for sentence in sentences for form in sentence.forms)
    status = path.stat()
    listed, assumed = _look_up(path.resolve(), (status.st_mtime_ns, status.st_size), forms)
    if assumed:
        _refuse_if_reversed(sentences, path)
    return [supplying(s, DICTIONARY, tuple(listed[form] for form in s.forms)) for s in sentences]


def _refuse_if_reversed(sentences: Sequence[Sentence], path: Path) -> None:
    """The treebank's own lemmas may show that the dictionary's forms come first."""
    known = {pair for s in sentences for pair in zip(s.lemmas, s.forms, strict=True)}
    entries, _ = read_entries(path, {word for pair in known for word in pair})
    pairs = {(lemma, form) for lemma, _, form in entries}
    if sum(pair[::-1] in known for pair in pairs) > len(pairs & known):
        raise RehangError(f"The lexicon {path} seems to have its forms first. {ADD_A_HEADER}")


def listed_readings(sentences: Sequence[Sentence], name: str | None) -> dict[str, Word]:
    """The readings supplied under `name`, by form."""
    listed: dict[str, Word] = {}
    for sentence in sentences:
        if name and (readings := supplied(sentence, name)):
            listed.update(pair for pair in zip(sentence.forms, readings, strict=True) if pair[1])
    return listed


def has_analyser_tags(sentences: Sequence[Sentence]) -> bool:
    return any(supplied(sentence, POSSIBLE) for sentence in sentences)


def check_tag_set(sentences: Sequence[Sentence], listed: dict[str, Word], path: Path) -> None:
    """Refuse a dictionary of another language, or with another tag set."""
    tagged = {pair for s in sentences for pair in zip(s.forms, s.tags, strict=True)}
    agrees = [
        any(reading.xpos in names(tag) for reading in listed[form])
        for form, tag in tagged
        if form in listed
    ]
    if not agrees:
        raise RehangError(f"The lexicon {path} lists none of the treebank's words. {FORMAT}")
    if sum(agrees) < MIN_AGREEMENT * len(agrees):
        raise RehangError(
            f"The lexicon {path} has the treebank's tag for only {sum(agrees):,} of the "
            f"{len(agrees):,} words that they share. Write its tags as the treebank's XPOS, or "
            "as UPOS|FEATS."
        )


@lru_cache(maxsize=4)  # Each tag source of a study asks about the same few treebanks.
def _look_up(path: Path, _version: object, forms: frozenset[str]) -> tuple[dict[str, Word], bool]:
    wanted = {spelling for form in forms for spelling in _spellings(form)}
    found: dict[str, list[Reading]] = defaultdict(list)
    entries, assumed = read_entries(path, wanted)
    for lemma, tag, form in entries:
        found[form].append(Reading(lemma, "_", tag, "_"))
    listed = {
        form: tuple(dict.fromkeys(r for spelling in _spellings(form) for r in found[spelling]))
        for form in forms
    }
    return listed, assumed


def _spellings(form: str) -> tuple[str, ...]:
    """A capital may be the sentence's or a heading's, and not the word's own."""
    return (form, form.capitalize(), form.lower()) if form[:1].isupper() else (form,)
