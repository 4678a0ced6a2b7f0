from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rehang.cli import options


def command(
    treebank: Annotated[Path, Argument(metavar="TREEBANK", help="The audited file or folder.")],
    review: Annotated[
        list[Path],
        Option("--from", metavar="FILE", help="A review file with answers; may be repeated."),
    ],
    out: Annotated[
        Path,
        Option("--out", "-o", metavar="FILE|DIR", help="Where to write: a folder for a folder."),
    ],
    scheme: options.SchemeName = None,
    encoding: options.Encoding = None,
    skip_invalid: options.SkipInvalid = False,
) -> None:
    """Apply the accepted rows of a review file, and change nothing else."""
    from rehang.audit.review.correcting import correct

    correct(treebank, review, out, scheme=scheme, encoding=encoding, skip_invalid=skip_invalid)
