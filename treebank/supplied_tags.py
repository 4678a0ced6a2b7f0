"""Automatic tags that came with the data, beside or in place of those in the columns."""

from dataclasses import replace

from rehang.treebank.sentence import Reading, Readings, Sentence

TAGGERS_IN_CSTS = ("a", "b")
_UNTAGGED = (Reading("_", "_", "_", "_"),)


def supplied(sentence: Sentence, name: str) -> Readings | None:
    return dict(sentence.supplied).get(name)


def supplying(sentence: Sentence, name: str, readings: Readings) -> Sentence:
    return replace(sentence, supplied=tuple({**dict(sentence.supplied), name: readings}.items()))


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
    lemmas, upos, xpos, feats, _ = zip(*(w[0] for w in ready_made(sentence, name)), strict=True)
    note = f"# tags = tagger:{name}"
    return replace(
        sentence,
        lemmas=lemmas,
        upos=upos,
        xpos=xpos,
        feats=feats,
        comments=(*sentence.comments, note),
    )
