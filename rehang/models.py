"""Training a model, and parsing with it."""

from __future__ import annotations

from pathlib import Path
from typing import Unpack

from rehang.harness.store.model_file import TrainedModel, read_model, train_model
from rehang.harness.study.request import Request
from rehang.harness.study.settings import Settings
from rehang.treebank.disk.files import STANDARD_STREAM
from rehang.treebank.disk.overwriting import check_output
from rehang.treebank.errors import RehangError
from rehang.treebank.formats.conll_writer import write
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
    if out is not None and (Path(out) == STANDARD_STREAM or Path(out).is_dir()):
        raise RehangError(f"{out} cannot become a model. Give -o the name of a file.")
    check_output(out, "model")
    model = train_model(Request(treebank, study, settings))
    if out is not None:
        model.save(out)
    return model


def load_model(
    path: str | Path, *, study: str | Path | None = None, **settings: Unpack[Settings]
) -> TrainedModel:
    """Open a saved model.

    A model holds no code, command or dictionary. If it was trained with one, pass it again: as
    `parsers=[...]`, `transforms=[...]` or `lexicon=...`, or in the `study` file.
    """
    return read_model(Path(path), Request(None, study, settings))


def parse(
    model: TrainedModel | str | Path,
    text: Source,
    out: str | Path | None = None,
    *,
    encoding: str | None = None,
    skip_invalid: bool = False,
) -> Treebank:
    """Give tokenised text new heads and labels. Any trees that it has are not looked at."""
    check_output(out, "treebank", [text])
    model = model if isinstance(model, TrainedModel) else load_model(model)
    parsed = model.parse(
        load(text, ReadOptions(model.pipeline.scheme, encoding, skip_invalid), "unchecked")
    )
    if out is not None:
        write(parsed, out)
    return parsed
