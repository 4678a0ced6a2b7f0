from pathlib import Path
from typing import Annotated

from typer import Argument

import rehang
from rehang.cli import options


def command(
    model: Annotated[Path, Argument(metavar="MODEL", help="A file that `train` wrote.")],
    file: Annotated[Path, Argument(metavar="FILE", help="Tokenised text; - is standard input.")],
    out: options.OutFile,
    lexicon: options.Lexicon = None,
    study: options.StudyFile = None,
    encoding: options.Encoding = None,
    skip_invalid: options.SkipInvalid = False,
) -> None:
    """Parse tokenised text with a trained model."""
    loaded = rehang.load_model(model, study=study, lexicon=lexicon)
    rehang.parse(loaded, file, out, encoding=encoding, skip_invalid=skip_invalid)
