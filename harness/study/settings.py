"""A study: every setting of an experiment, from a TOML file, keyword arguments, or both."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias, TypedDict

import tomli_w
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StrictInt

from rehang.harness.evaluation.verdicts import MARGIN
from rehang.parsers.protocol import Parser
from rehang.transforms.protocol import Transform
from rehang.treebank.disk.versions import StoredFormat
from rehang.treebank.reading import ReadOptions
from rehang.treebank.scheme import BUILT_IN, NO_SCHEME, Scheme, load_scheme
from rehang.treebank.sources import Source
from rehang.treebank.treebank import Treebank

Table = dict[str, Any]
TRAININGS_PER_SYSTEM = 10


def _with_split_as_it_was(settings: Table) -> Table:
    """Version 1 scored only the test set of a folder that has one."""
    return settings | {"split": "given"} if settings.get("split") == "auto" else settings


FORMAT = StoredFormat((_with_split_as_it_was,))


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


Names = Annotated[list[str], BeforeValidator(as_list)]


Sources: TypeAlias = "Source | Sequence[str | PathLike[str] | Treebank]"
"""One treebank, or several."""


class Command(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    train: list[str] = Field(min_length=1)
    parse: list[str] = Field(min_length=1)
    format: Literal["conllu", "conllx"] = "conllu"
    timeout: float | None = Field(None, gt=0)
    single_root: bool = False
    folder: Path = Path()
    depends_on: list[str] = []


class Study(BaseModel):
    """The keys of a study file. docs/study-files.md describes them."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    format: int = FORMAT.version
    treebank: Path | Annotated[list[Path], Field(min_length=1)] | None = None
    test: Path | None = None
    other: Path | None = None
    other_training: Annotated[list[Path], BeforeValidator(as_list)] = []
    scheme: str | Table | None = None
    encoding: str | None = None
    skip_invalid: bool = False
    split: Literal["auto", "given", "folds", "every-tenth"] = "auto"
    folds: StrictInt = Field(5, ge=2, le=1000)
    seeds: StrictInt | None = Field(None, ge=1, le=1000)
    budget: StrictInt | None = Field(None, ge=0)
    margin: float = Field(MARGIN, gt=0, le=25)
    seed: StrictInt = Field(1, ge=0, lt=2**31)
    parsers: Names = Field(["beam"], min_length=1)
    tags: Names = Field(["gold"], min_length=1)
    cross_tags: bool = True
    lexicon: Path | None = None
    transforms: Names | None = None
    combine: bool = False
    inverse: Literal["marks", "learned"] | None = None
    punctuation: bool = True
    vary: Literal["tag-noise", "arc-noise", "size"] | None = None
    levels: Annotated[list[Annotated[float, Field(ge=0, le=1)]], BeforeValidator(as_list)] = []
    options: dict[str, Table] = {}
    commands: dict[str, Command] = {}
    rules: dict[str, Table] = {}
    constructions: dict[str, Table] = {}

    @property
    def seed_list(self) -> list[int]:
        return list(range(self.seed, self.seed + (self.seeds or 1)))

    def budget_for(self, systems: int) -> int:
        """The trainings that a study may come to. Whoever names the seeds gets just those."""
        if self.budget is not None:
            return self.budget
        return 0 if self.seeds else TRAININGS_PER_SYSTEM * systems

    @property
    def read_options(self) -> ReadOptions:
        scheme = Scheme(self.scheme) if isinstance(self.scheme, dict) else self.scheme
        return ReadOptions(scheme, self.encoding, self.skip_invalid)

    def changed(self, **settings: Any) -> Study:
        return self.model_copy(update=settings)

    def with_scheme(self, scheme: Scheme) -> Study:
        """A user's scheme is copied in, so that the study does not change with its file."""
        is_named = scheme.name in (*BUILT_IN, NO_SCHEME.name) and load_scheme(scheme.name) == scheme
        return self.changed(scheme=scheme.name if is_named else scheme.source)

    def toml(self) -> str:
        settings = self.model_dump(mode="json", exclude_none=True)
        return tomli_w.dumps({key: value for key, value in settings.items() if value != {}})


class Settings(TypedDict, total=False):
    """The keys of a study file as keyword arguments, which also take Python objects."""

    test: Source | None
    other_training: Sequence[Source] | None
    scheme: str | Path | Scheme | None
    encoding: str | None
    skip_invalid: bool | None
    split: str | None
    folds: int | None
    seeds: int | None
    budget: int | None
    margin: float | None
    seed: int | None
    parsers: Sequence[str | Parser] | None
    tags: Sequence[str] | None
    cross_tags: bool | None
    lexicon: str | Path | None
    transforms: Sequence[str | Transform] | None
    combine: bool | None
    inverse: str | None
    punctuation: bool | None
    vary: str | None
    levels: Sequence[float] | None
    options: Mapping[str, Table] | None
    commands: Mapping[str, Table] | None
    rules: Mapping[str, Table] | None
    constructions: Mapping[str, Table] | None
