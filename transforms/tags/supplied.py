"""Tags that an outside tagger made: those in the data, and those in a second file."""

from collections.abc import Iterable
from pathlib import Path

from rehang.treebank.errors import RehangError
from rehang.treebank.matching import by_words, pair_sentences
from rehang.treebank.reading import read
from rehang.treebank.sentence import Sentence
from rehang.treebank.supplied_tags import column_readings, supplied, supplying
from rehang.treebank.treebank import Treebank


def require_supplied(sentences: Iterable[Sentence], name: str, treebank: str) -> None:
    for number, sentence in enumerate(sentences, 1):
        if supplied(sentence, name) is None:
            raise RehangError(
                f"Sentence {sentence.id or number} of {treebank} has no tags from tagger '{name}'. "
                "Taggers a and b come with CSTS files (MDt); for other data, use plain `tagger`, "
                "or tagger:FILE with a tagged copy of every sentence."
            )


def with_second_file(treebank: Treebank, path: Path, name: str) -> Treebank:
    """Find each sentence in the second file by its words, so that any split of the data works."""
    if not path.exists():
        raise RehangError(f"tagger:{name}: there is no such file. Give a, b, a file or a folder.")
    copies = read(path, scheme="none", trees="unchecked").sentences
    partners = pair_sentences(treebank, copies, [by_words], reuse=True)
    tagged = []
    for index, sentence in enumerate(treebank):
        if index not in partners:
            raise RehangError(
                f"{path} lacks sentence {sentence.id or index + 1} of {treebank.name} "
                f"('{' '.join(sentence.forms[:8])}'). It must hold the same words, split in the "
                "same way, for both training and test data; a folder of files will do."
            )
        tagged.append(supplying(sentence, name, column_readings(copies[partners[index]])))
    return treebank.with_sentences(tagged)
