"""Copies of a sentence, and files or parts that are largely copies of each other."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence

from rehang.treebank.errors import RehangError
from rehang.treebank.sentence import Sentence

NATURAL_SHARE = 0.2
"""Up to this share of a part's words may stand in repeated sentences, such as greetings."""
FEW_WORDS = 30
COPIED_SHARE = 0.5
"""A file is a copy of another if this share of its words stands there too, and they are many."""
MANY_WORDS = 500
MANY_OF_ALL = 0.01

_NO_LETTER_OR_DIGIT = re.compile(r"[^\w\n]+")


def texts(sentences: Sequence[Sentence]) -> list[str]:
    """For each sentence, what its copies share, whatever their tokens, case and punctuation."""
    joined = "\n".join(["".join(sentence.forms) for sentence in sentences])
    letters = _NO_LETTER_OR_DIGIT.sub("", joined.replace("_", "")).casefold().split("\n")
    return [text or _wordless(s) for text, s in zip(letters, sentences, strict=False)]


def _wordless(sentence: Sentence) -> str:
    """Where the text is withheld, sentences differ only in their tags."""
    return " ".join(sentence.forms + sentence.upos + sentence.xpos + sentence.feats)


def is_largely_repeated(repeated_words: int, words: int) -> bool:
    """Whether more of a part is repeated than a real text would explain."""
    return repeated_words > max(NATURAL_SHARE * words, min(FEW_WORDS, COPIED_SHARE * words))


def refuse_copied_files(files: Mapping[str, Sequence[Sentence]]) -> None:
    """Small documents may well repeat each other; a backup or a parse of a file may not."""
    names, counts = list(files), list(map(_words_by_sentence, files.values()))
    sizes = [count.total() for count in counts]
    many = min(MANY_WORDS, MANY_OF_ALL * sum(sizes))
    first_file: dict[Hashable, int] = {}
    for later, count in enumerate(counts):
        shared = Counter[int]()
        for sentence in count.keys() & first_file.keys():
            earlier = first_file[sentence]
            shared[earlier] += min(count[sentence], counts[earlier][sentence])
        for earlier, words in sorted(shared.items()):
            smaller = min(sizes[earlier], sizes[later])
            if words >= max(many, COPIED_SHARE * smaller):
                raise RehangError(
                    f"{names[earlier]} and {names[later]} largely repeat each other "
                    f"({words:,} of {smaller:,} words), so those sentences would count twice. "
                    "If one is a copy, a backup or a parse, move it away."
                )
        first_file.update(dict.fromkeys(count.keys() - first_file.keys(), later))


def _words_by_sentence(sentences: Sequence[Sentence]) -> Counter[Hashable]:
    # By the very forms, not by `texts`: this runs whenever a folder is read, and must be quick.
    words = Counter[Hashable]()
    for s in sentences:
        key = _wordless(s) if s.forms[0] == "_" else s.forms
        words[key] = words.get(key, 0) + len(s.forms)
    return words
