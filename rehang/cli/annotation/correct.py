from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rehang.cli import options


def command(
    file: Annotated[Path, Argument(metavar="FILE", help="A file that was audited.")],
    review: Annotated[
        Path, Option("--from", metavar="FILE", help="The review file, with accept filled in.")
    ],
    out: options.OutFile,
    scheme: options.SchemeName = None,
    encoding: options.Encoding = None,
    skip_invalid: options.SkipInvalid = False,
) -> None:
    """Apply the accepted rows of a review file, and change nothing else."""
    from rehang.audit.review.correcting import correct

    correct(file, review, out, scheme=scheme, encoding=encoding, skip_invalid=skip_invalid)
