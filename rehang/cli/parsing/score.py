import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import rehang
from rehang.cli import options


def command(
    gold: Annotated[Path, Argument(metavar="GOLD", help="The right trees.")],
    systems: Annotated[
        list[Path],
        Argument(metavar="SYSTEM...", help="Parses. Later ones are tested against the first."),
    ],
    details: options.Details = False,
    as_json: options.Json = False,
    out: Annotated[
        Path | None, Option("--out", "-o", metavar="DIR", help="A folder for the full report.")
    ] = None,
    no_punct: options.NoPunct = False,
    margin: options.Margin = None,
    study: options.StudyFile = None,
    scheme: options.SchemeName = None,
    encoding: options.Encoding = None,
    skip_invalid: options.SkipInvalid = False,
) -> None:
    """Score any parser's output, overall and per construction."""
    scores = rehang.score(
        gold,
        *systems,
        out=out,
        punctuation=not no_punct,
        margin=margin,
        study=study,
        scheme=scheme,
        encoding=encoding,
        skip_invalid=skip_invalid,
    )
    if as_json:
        print(json.dumps(scores, indent=1, ensure_ascii=False))
    else:
        from rehang.reports.text.terminal import print_scores

        print_scores(scores, details=details)
