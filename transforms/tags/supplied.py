"""Tags that an outside tagger made: those in the data, and those in a second file."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from rehang.transforms.tags.views import column_readings
from rehang.treebank.errors import RehangError
from rehang.treebank.reading import read
from rehang.treebank.sentence import Column, Reading, Readings, Sentence
from rehang.treebank.treebank import Treebank

TAGGERS_IN_CSTS = ("a", "b")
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


def with_second_file(treebank: Treebank, path: Path, name: str) -> Treebank:
    """Find each sentence in the second file by its words, so that any split of the data works."""
    if not path.exists():
        raise RehangError(f"tagger:{name}: there is no such file. Give a, b, a file or a folder.")
    copies: dict[Column, list[Sentence]] = defaultdict(list)
    for sentence in read(path, scheme="none", trees="unchecked"):
        copies[sentence.forms].append(sentence)
    used: dict[Column, int] = defaultdict(int)
    tagged = []
    for number, sentence in enumerate(treebank, 1):
        if not (same := copies.get(sentence.forms)):
            raise RehangError(
                f"{path} lacks sentence {sentence.id or number} of {treebank.name} "
                f"('{' '.join(sentence.forms[:8])}'). It must hold the same words, split in the "
                "same way, for both training and test data; a folder of files will do."
            )
        copy = same[used[sentence.forms] % len(same)]
        used[sentence.forms] += 1
        tagged.append(supplying(sentence, name, column_readings(copy)))
    return treebank.with_sentences(tagged)
