"""A tag source: its settings, what it reads from outside, and how it is fitted."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rehang.transforms.tags.dictionary import with_dictionary
from rehang.transforms.tags.fitting import Fitting
from rehang.transforms.tags.spec import Spec
from rehang.transforms.tags.supplied import require_supplied, with_second_file
from rehang.transforms.tags.tagging import Tagging
from rehang.treebank.disk.folders import treebank_files
from rehang.treebank.errors import RehangError
from rehang.treebank.sentence import Sentence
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
            return with_second_file(treebank, self.spec.second_file, self.spec.argument)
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
        learns = self.spec.kind != "gold" and not self.spec.ready_made
        if learns and not any(sentence.has_tags for sentence in train):
            raise RehangError(
                f"{train.name} has no tags, so tag source '{self.name}' has nothing to learn from. "
                "Use --tags gold, or tagger:FILE."
            )
        return Fitting(train, seed, cache, self.lexicon).fit(self.spec)
