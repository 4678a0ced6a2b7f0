"""A study: every setting of an experiment, from a TOML file, keyword arguments, or both."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from os.path import expanduser
from pathlib import Path
from typing import Annotated, Any, Literal, TypedDict

import tomli_w
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StrictInt, ValidationError

from rehang.parsers.protocol import Parser
from rehang.transforms.protocol import Transform
from rehang.treebank.disk.files import read_toml
from rehang.treebank.disk.versions import StoredFormat
from rehang.treebank.errors import RehangError, unknown_name
from rehang.treebank.reading import ReadOptions
from rehang.treebank.scheme import BUILT_IN, NO_SCHEME, Scheme, load_scheme
from rehang.treebank.sources import Source, is_path, load
from rehang.treebank.treebank import Treebank

Table = dict[str, Any]
FORMAT = StoredFormat[Table]()


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


Names = Annotated[list[str], BeforeValidator(_as_list)]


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
    treebank: Path | None = None
    test: Path | None = None
    other_training: Annotated[list[Path], BeforeValidator(_as_list)] = []
    scheme: str | Table | None = None
    encoding: str | None = None
    skip_invalid: bool = False
    split: Literal["auto", "folds", "every-tenth"] = "auto"
    folds: StrictInt = Field(5, ge=2, le=1000)
    seeds: StrictInt = Field(3, ge=1, le=1000)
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
    levels: Annotated[list[Annotated[float, Field(ge=0, le=1)]], BeforeValidator(_as_list)] = []
    options: dict[str, Table] = {}
    commands: dict[str, Command] = {}
    rules: dict[str, Table] = {}
    constructions: dict[str, Table] = {}

    @property
    def seed_list(self) -> list[int]:
        return list(range(self.seed, self.seed + self.seeds))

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


class Request:
    """A study, and the Python objects that stand in for some of its paths and names."""

    def __init__(
        self, treebank: Source | None, file: str | Path | None, settings: Mapping[str, Any]
    ) -> None:
        """Settings that are `None` leave the file's value, or the default, in place."""
        overrides = {k: v for k, v in {"treebank": treebank, **settings}.items() if v is not None}
        self.treebanks: dict[str, Source] = {
            key: overrides.pop(key)
            for key in ("treebank", "test")
            if not is_path(overrides.get(key, ""))
        }
        self.other_training: list[Source] = []
        if "other_training" in overrides:
            others = _as_list(overrides["other_training"])
            self.other_training = [other for other in others if not is_path(other)]
            overrides["other_training"] = [o for o in others if is_path(o)]
        self.parsers: dict[str, Parser] = _take_objects(overrides, "parsers")
        self.transforms: dict[str, Transform] = _take_objects(overrides, "transforms")
        if isinstance(scheme := overrides.get("scheme"), Scheme | Path):
            overrides["scheme"] = scheme.source if isinstance(scheme, Scheme) else str(scheme)

        stored: Table = {}
        if file is not None:
            source = read_toml(Path(file))
            source = FORMAT.migrate(source, source.pop("format", 1), file)
            stored = _anchored(_validated(source, f"{file}: "), Path(file).parent)
        stored = {key: value for key, value in stored.items() if key not in self.treebanks}
        self.study = Study(**stored | _anchored(_validated(overrides, ""), Path()))
        self.file = None if file is None else Path(file)
        self.is_overridden = self.study != Study(**stored)

    def source(self, key: Literal["treebank", "test"]) -> Path | Treebank | None:
        if key in self.treebanks:
            return load(self.treebanks[key], self.study.read_options)
        path: Path | None = getattr(self.study, key)
        return path

    def treebank(self) -> Path | Treebank:
        if (source := self.source("treebank")) is None:
            raise RehangError("Name a treebank, on the command line or in the study file.")
        return source


def study_for_reading(file: str | Path, options: ReadOptions) -> Study:
    """A study file, under the reading options that were given beside it."""
    return Request(None, file, {key: value or None for key, value in vars(options).items()}).study


def _take_objects(settings: Table, key: str) -> Table:
    """Put names in the place of objects, and return the objects by name."""
    if key not in settings:
        return {}
    items = _as_list(settings[key])
    for item in items:
        if not isinstance(item, str) and not isinstance(getattr(item, "name", None), str):
            raise RehangError(f"'{key}' takes names, or objects that have a name; got {item!r}.")
    objects = [item for item in items if not isinstance(item, str)]
    settings[key] = [item if isinstance(item, str) else item.name for item in items]
    if len({item.name for item in objects}) < len(objects):
        raise RehangError(f"Two of the {key} have the same name. Give each its own.")
    return {item.name: item for item in objects}


def _validated(settings: Table, where: str) -> Study:
    try:
        return Study.model_validate(settings)
    except ValidationError as error:
        faults = sorted(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        fault, key = faults[0], ".".join(map(str, faults[0]["loc"]))
        if fault["type"] == "extra_forbidden":
            model = Command if len(fault["loc"]) > 1 else Study
            cause = str(unknown_name("key", str(fault["loc"][-1]), model.model_fields))
        elif fault["type"] == "literal_error":
            choices = fault["ctx"]["expected"].split("'")[1::2]
            cause = str(unknown_name(key, str(fault["input"]), choices))
        elif fault["type"] == "missing":
            cause = f"'{key}' is missing. Add it."
        else:
            cause = f"'{key}' is {fault['input']!r}: {fault['msg'].lower()}."
            if fault["type"] == "list_type" and key.startswith("commands"):
                cause += ' A command is a list such as ["my-parser", "{train}"], not a shell line.'
        raise RehangError(where + cause) from None


def _absolute(path: Path) -> Path:
    # A pipe such as /dev/stdin resolves to a name that cannot be opened.
    return path.resolve() if path.resolve().exists() else path.absolute()


def _anchored(study: Study, folder: Path) -> Table:
    """The settings that were given, with their paths made absolute from `folder`."""

    def anchor(path: Path) -> Path:
        if "\0" in str(path):
            raise RehangError(
                f"{str(path)!r} is no path. Write backslashes between 'single quotes'."
            )
        # Path.expanduser fails on a file whose name starts with ~.
        return path if str(path) == "-" else _absolute(folder / expanduser(path))  # noqa: PTH111

    settings = {key: getattr(study, key) for key in study.model_fields_set}
    for key in {"treebank", "test", "lexicon"} & settings.keys():
        settings[key] = anchor(settings[key])
    if study.other_training:
        settings["other_training"] = [anchor(path) for path in study.other_training]
    if isinstance(study.scheme, str) and Path(study.scheme).suffix:
        settings["scheme"] = str(anchor(Path(study.scheme)))
    if study.commands:
        settings["commands"] = {
            name: command.model_copy(update={"folder": anchor(command.folder)})
            for name, command in study.commands.items()
        }
    if "tags" in settings:
        settings["tags"] = [_anchored_tags(spec, folder) for spec in study.tags]
    return settings


def _anchored_tags(spec: str, folder: Path) -> str:
    name, _, argument = spec.partition(":")
    path = argument.removesuffix("+reduced")
    if name == "tagger" and path and (folder / path).exists():
        return f"tagger:{_absolute(folder / path)}{argument[len(path) :]}"
    return spec
