"""A tag source: its settings, what it reads from outside, and how it is fitted."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rehang.transforms.tags.dictionary import with_dictionary
from rehang.transforms.tags.fitting import Fitting
from rehang.transforms.tags.spec import Spec
from rehang.transforms.tags.tagging import Tagging
from rehang.treebank.disk.folders import treebank_files
from rehang.treebank.errors import RehangError
from rehang.treebank.matching import by_words, pair_sentences
from rehang.treebank.reading import read
from rehang.treebank.sentence import Sentence
from rehang.treebank.supplied_tags import column_readings, require_supplied, supplying
from rehang.treebank.treebank import Treebank


@dataclass(frozen=True)
class TagSource:
    """Holds settings only, and can be pickled."""

    spec: Spec
    lexicon: Path | None = None

    @property
    def name(self) -> str:
        return str(self.spec)

    @property
    def weighted(self) -> bool:
        """Whether it needs a parser that takes weighted tags."""
        return self.spec.weighted

    @property
    def reduced(self) -> bool:
        return self.spec.reduced

    @property
    def files(self) -> tuple[Path, ...]:
        """The outside files that `attach` reads."""
        if self.spec.second_file:
            return tuple(treebank_files(self.spec.second_file))
        return (self.lexicon,) if self.lexicon else ()

    def attach(self, treebank: Treebank) -> Treebank:
        """Check that the treebank has what is needed, and add what comes from outside files."""
        if self.spec.second_file:
            return _with_second_file(treebank, self.spec.second_file, self.spec.argument)
        if self.spec.ready_made:
            require_supplied(treebank, self.spec.argument, treebank.name)
        elif self.lexicon:
            return treebank.with_sentences(with_dictionary(treebank, self.lexicon))
        return treebank

    def fit(
        self, train: Treebank, seed: int, cache: dict[Any, Any]
    ) -> tuple[list[Sentence], Tagging]:
        """The training sentences as the parser sees them, and the source for new sentences.

        Args:
            cache: Shared by all sources for these training words and this seed, whatever the trees.
        """
        if self.spec.uses_dictionary and not any(sentence.has_tags for sentence in train):
            raise RehangError(
                f"{train.name} has no tags, so tag source '{self.name}' has nothing to learn from. "
                "Use --tags none, or tagger:FILE."
            )
        return Fitting(train, seed, cache, self.lexicon).fit(self.spec)


def tag_source(spec: str, lexicon: Path | None = None) -> TagSource:
    """The source for a name in `TAG_SOURCES`, with its `:argument` and an optional `+reduced`.

    Args:
        lexicon: A dictionary of possible tags: lemma, tag and form, separated by tabs.
    """
    parsed = Spec.parse(spec)
    return TagSource(parsed, Path(lexicon) if lexicon and parsed.uses_dictionary else None)


def _with_second_file(treebank: Treebank, path: Path, name: str) -> Treebank:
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
