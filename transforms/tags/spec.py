"""The names of the tag sources, and what a name such as `noise:0.1+reduced` asks for."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from rehang.treebank.errors import RehangError, unknown_name
from rehang.treebank.supplied_tags import TAGGERS_IN_CSTS

TAG_SOURCES = {
    "gold": "The manual tags",
    "tagger": "One predicted tag: built in, from the data (tagger:a, tagger:b), or tagger:FILE",
    "multi": "All possible tags as one long tag",
    "weighted": "Each of n possible tags with weight 1/n",
    "posterior": "The possible tags, weighted by the tagger's probabilities",
    "narrowed": "As posterior, and attachments sharpen the tags for later attachments",
    "noise": "The manual tags with a share of the tagger's typical errors, as in noise:0.1",
    "none": "The forms alone: no lemmas, tags or features",
}
REDUCED = "+reduced"


@dataclass(frozen=True)
class Spec:
    kind: str
    argument: str = ""
    reduced: bool = False

    @classmethod
    def parse(cls, text: str) -> Self:
        kind, colon, argument = text.removesuffix(REDUCED).partition(":")
        if "+" in kind:
            raise RehangError(
                f"Tag source '{text}': only {REDUCED} can be added to a source, once and last. "
                "To compare sources, give --tags once for each."
            )
        if kind not in TAG_SOURCES:
            raise unknown_name("tag source", kind, TAG_SOURCES)
        if kind == "noise" and not _is_share(argument):
            raise RehangError(f"Tag source '{text}' needs a share from 0 to 1, as in noise:0.1.")
        if kind == "tagger" and colon and not argument:
            raise RehangError(f"Tag source '{text}' needs a, b or a file after the colon.")
        if colon and kind not in ("noise", "tagger"):
            raise RehangError(f"Tag source '{kind}' takes no argument. Remove ':{argument}'.")
        if kind == "none" and text.endswith(REDUCED):
            raise RehangError(f"Tag source 'none' has no tags to reduce. Remove '{REDUCED}'.")
        return cls(kind, argument, text.endswith(REDUCED))

    def __str__(self) -> str:
        return self.kind + (self.argument and f":{self.argument}") + REDUCED * self.reduced

    @property
    def weighted(self) -> bool:
        return self.kind in ("weighted", "posterior", "narrowed")

    @property
    def unranked(self) -> bool:
        """Whether all possible tags count alike, so that no tagger is needed."""
        return self.kind in ("multi", "weighted")

    @property
    def sees_gold(self) -> bool:
        return self.kind in ("gold", "noise")

    @property
    def ready_made(self) -> bool:
        """Whether an outside tagger made the tags."""
        return self.kind == "tagger" and bool(self.argument)

    @property
    def second_file(self) -> Path | None:
        in_file = self.ready_made and self.argument not in TAGGERS_IN_CSTS
        return Path(self.argument).expanduser() if in_file else None

    @property
    def uses_dictionary(self) -> bool:
        """Whether it learns from the training set's tags, and from a dictionary if there is one."""
        return self.kind not in ("gold", "none") and not self.ready_made


def _is_share(text: str) -> bool:
    try:
        return 0 <= float(text) <= 1
    except ValueError:
        return False
