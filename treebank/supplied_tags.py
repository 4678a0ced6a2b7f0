"""Automatic tags that came with the data, beside or in place of those in the columns."""

from collections.abc import Iterable
from dataclasses import replace

from rehang.treebank.errors import RehangError
from rehang.treebank.sentence import Reading, Readings, Sentence

TAGGERS_IN_CSTS = ("a", "b")
POSSIBLE = "possible"
"""The name in `Sentence.supplied` of the analyser's readings (`MMt`)."""
_UNTAGGED = (Reading("_", "_", "_", "_"),)


def supplied(sentence: Sentence, name: str) -> Readings | None:
    return dict(sentence.supplied).get(name)


def supplying(sentence: Sentence, name: str, readings: Readings) -> Sentence:
    return replace(sentence, supplied=tuple({**dict(sentence.supplied), name: readings}.items()))


def require_supplied(sentences: Iterable[Sentence], name: str, treebank: str) -> None:
    for number, sentence in enumerate(sentences, 1):
        if supplied(sentence, name) is None:
            raise RehangError(
                f"Sentence {sentence.id or number} of {treebank} has no tags from tagger '{name}'. "
                "Taggers a and b come with CSTS files (MDt); for other data, use plain `tagger`, "
                "or tagger:FILE with a tagged copy of every sentence."
            )


def column_readings(sentence: Sentence) -> Readings:
    """Each word with the one reading in its own columns."""
    return tuple(zip(map(Reading, sentence.lemmas, sentence.upos, sentence.xpos, sentence.feats)))


def ready_made(sentence: Sentence, name: str) -> Readings:
    """One reading a word from the named tagger, or else from the sentence's own columns."""
    readings = supplied(sentence, name)
    if readings is None:
        return column_readings(sentence)
    return tuple(word[:1] or _UNTAGGED for word in readings)


def with_stand_in_tags(sentence: Sentence) -> Sentence:
    """Where there are no manual tags, as in PDT 1.0's test sets, those of the first tagger.

    They serve to find constructions and instances, never as the truth about tags.
    """
    if not sentence.supplied or sentence.has_tags:
        return sentence
    name = next((name for name in TAGGERS_IN_CSTS if supplied(sentence, name)), None)
    if name is None:
        return sentence
    tagged = sentence.with_tags(word[0] for word in ready_made(sentence, name))
    return replace(tagged, comments=(*sentence.comments, f"# tags = tagger:{name}"))
