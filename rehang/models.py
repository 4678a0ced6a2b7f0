"""Training a model, and parsing with it."""

from __future__ import annotations

from pathlib import Path
from typing import Unpack

from rehang.harness.model_file import TrainedModel, is_model, read_model, train_model
from rehang.harness.study import Given, Settings
from rehang.treebank.conll_writer import write
from rehang.treebank.errors import RehangError
from rehang.treebank.files import STANDARD_STREAM
from rehang.treebank.folders import refuse_to_overwrite
from rehang.treebank.reading import ReadOptions
from rehang.treebank.sources import Source, load
from rehang.treebank.treebank import Treebank


def train(
    treebank: Source | None = None,
    out: str | Path | None = None,
    *,
    study: str | Path | None = None,
    **settings: Unpack[Settings],
) -> TrainedModel:
    """Train one parser on the treebank as `transforms` leave it. The model undoes them by itself.

    Args:
        treebank: Of a folder with a split, only the training files are used.
        out: A file to save the model to.
        study: A study file, such as the `best.toml` of `advise`. Keyword settings override it.
    """
    if out is not None and not _may_hold_a_model(Path(out)):
        raise RehangError(f"{out} is not a model, and cannot become one. Give -o a new file name.")
    model = train_model(Given(treebank, study, settings))
    if out is not None:
        model.save(out)
    return model


def _may_hold_a_model(path: Path) -> bool:
    if not path.exists():
        return path != STANDARD_STREAM
    return not path.is_dir() and (not path.stat().st_size or is_model(path))


def load_model(
    path: str | Path, *, study: str | Path | None = None, **settings: Unpack[Settings]
) -> TrainedModel:
    """Open a saved model.

    A model holds no code, command or dictionary. If it was trained with one, pass it again: as
    `parsers=[...]`, `transforms=[...]` or `lexicon=...`, or in the `study` file.
    """
    return read_model(Path(path), Given(None, study, settings))


def parse(
    model: TrainedModel | str | Path,
    text: Source,
    out: str | Path | None = None,
    *,
    encoding: str | None = None,
    skip_invalid: bool = False,
) -> Treebank:
    """Give tokenised text new heads and labels. Any trees that it has are not looked at."""
    refuse_to_overwrite(out, text, "its own trees")
    model = model if isinstance(model, TrainedModel) else load_model(model)
    parsed = model.parse(
        load(text, ReadOptions(model.pipeline.scheme, encoding, skip_invalid), "unchecked")
    )
    if out is not None:
        write(parsed, out)
    return parsed
