"""What Rehang asks of a transform."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from rehang.transforms.tree import Tree
from rehang.treebank.scheme import Scheme
from rehang.treebank.sentence import Sentence


@dataclass(frozen=True)
class Transform:
    """Both directions of one change. Holds settings only; every method does nothing by default.

    Most transforms subclass `Regrouping` and write only `groups`.
    """

    name: str
    description: str = ""
    choice: str = ""
    """The guideline choice that it is an alternative for; its own name by default."""
    key: str = ""
    """What its marks start with; the letters and digits of its name by default."""

    exact: ClassVar[bool] = False
    """Whether every instance comes back by construction, so that none need be tried."""
    needs: ClassVar[tuple[str, ...]] = ()
    """The settings that a scheme must have for it, such as `words.noun`."""

    def __post_init__(self) -> None:
        key = re.sub("[^A-Za-z0-9]", "", self.key or self.name)
        object.__setattr__(self, "key", key or "x")
        object.__setattr__(self, "choice", self.choice or self.name)

    @property
    def only_relabels(self) -> bool:
        """Whether it changes labels alone, so that UAS cannot be what it is judged on."""
        return False

    def lacks(self, scheme: Scheme) -> list[str]:
        """The settings that it needs and the scheme leaves out; see `Scheme.lacks`."""
        return scheme.lacks(*self.needs)

    def supports(self, scheme: Scheme) -> bool:
        return not self.lacks(scheme)

    def find(self, tree: Tree) -> Sequence[Any]:
        """The instances that it would change, in whatever form `apply` likes. Edits nothing."""
        return ()

    def apply(self, tree: Tree, instances: Sequence[Any]) -> int:
        """Edit the tree, put all that `undo` needs in `tree.marks`, and count the edits made."""
        return 0

    def undo(self, tree: Tree) -> None:
        """Edit the tree back by `tree.marks`. Wrong marks must still give a tree."""

    def prepare(self, sentence: Sentence, scheme: Scheme) -> Sentence:
        """Change what the parser sees of the words. The sentence has no tree."""
        return sentence

    def order(self, sentences: Sequence[Sentence], seed: int) -> Sequence[Sentence]:
        """The order of the training sentences."""
        return sentences

    def overrides(self, method: str) -> bool:
        return getattr(type(self), method) is not getattr(Transform, method)


class Tally(NamedTuple):
    """How many instances a transform found, and how many of them it changed."""

    transform: str
    instances: int
    transformed: int

    def __str__(self) -> str:
        if not self.instances:
            return f"{self.transform}: no instances, so nothing changes."
        return (
            f"{self.transform}: {self.transformed:,} of {self.instances:,} instances transformed."
        )
