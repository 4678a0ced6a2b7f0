from pathlib import Path
from typing import Annotated

from typer import Option

import rehang
from rehang.cli import options


def command(
    treebank: options.StudyTreebank = None,
    *,
    out: Annotated[Path, Option("--out", "-o", metavar="MODEL", help="The model file to write.")],
    parsers: options.Parsers = None,
    transforms: options.Transforms = None,
    tags: options.TagSources = None,
    lexicon: options.Lexicon = None,
    inverse: options.Inverse = None,
    seed: options.Seed = None,
    study: options.StudyFile = None,
    scheme: options.SchemeName = None,
    encoding: options.Encoding = None,
    skip_invalid: options.SkipInvalid = False,
) -> None:
    """Train a model that applies transforms and undoes them by itself."""
    rehang.train(
        treebank,
        out,
        study=study,
        parsers=parsers,
        transforms=transforms,
        tags=tags,
        lexicon=lexicon,
        inverse=inverse,
        seed=seed,
        scheme=scheme,
        encoding=encoding,
        skip_invalid=skip_invalid or None,
    )
