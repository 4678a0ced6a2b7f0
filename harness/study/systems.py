"""What tells one system of a study from another."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

from rehang.harness.evaluation.scoreboard import BASELINE, SystemName
from rehang.transforms.inverse.inverse import Kind
from rehang.transforms.protocol import Transform


class Variant(NamedTuple):
    """A named list of transforms, and the way back."""

    name: str = BASELINE
    transforms: tuple[Transform, ...] = ()
    inverse: Kind = "marks"
    names_inverse: bool = False
    """Whether tables must tell it from the same transforms with the other inverse."""
    voters: tuple[Variant, ...] = ()
    """If it is a vote, the variants that are trained for it."""
    adopted: tuple[Transform, ...] = ()
    """Transforms that the gold has been through for good."""

    @property
    def label(self) -> str:
        return f"{self.name}({self.inverse})" if self.names_inverse else self.name


PLAIN = Variant()


class Level(NamedTuple):
    """A point of a curve."""

    vary: Literal["size", "arc-noise", "tag-noise"]
    value: float


@dataclass(frozen=True)
class System:
    treebank: str
    parser: str
    tags: str
    variant: Variant = PLAIN
    level: Level | None = None
    other_training: str | None = None
    """The version of the training set that it is trained on, if not the treebank's own."""
    annotation: str | None = None
    """The annotation that it is trained and scored on, if not the treebank's own."""

    @property
    def name(self) -> SystemName:
        """The columns that stand for it in tables. Nothing reads its parts back out of them."""
        tags, variant = self.tags, self.variant.label
        if self.other_training:
            variant = f"train:{self.other_training}"
        elif self.level and self.level.vary == "tag-noise":
            tags = f"noise:{self.level.value:g}"
        elif self.level:
            point = f"{self.level.vary}={self.level.value:g}"
            variant = f"{variant}+{point}" if self.variant.transforms else point
        return SystemName(self.parser, tags, variant)
