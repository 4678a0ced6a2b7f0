import json
import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import rehang
from rehang.cli import options

Pattern = Annotated[
    str,
    Argument(metavar="PATTERN", help="A request in Grew's syntax: 'pattern { V -[obj]-> O }'."),
]
By = Annotated[
    list[str] | None,
    Option("--by", metavar="NODE.COLUMN", help="Group the matches, as by O.lemma or O.Case."),
]
Show = Annotated[
    int, Option("--show", metavar="N", min=0, help="The most matches and groups to print.")
]
Page = Annotated[
    Path | None, Option("--out", "-o", metavar="FILE.html", help="Write a page of trees.")
]


def command(
    treebank: options.TreebankPath,
    pattern: Pattern,
    by: By = None,
    show: Show = 10,
    out: Page = None,
    as_json: options.Json = False,
    encoding: options.Encoding = None,
    skip_invalid: options.SkipInvalid = False,
) -> None:
    """Count and show the matches of a tree pattern."""
    found = rehang.search(
        treebank, pattern, out, by=by or (), encoding=encoding, skip_invalid=skip_invalid
    )
    if as_json:
        print(json.dumps(found.summary(), indent=1, ensure_ascii=False))
    else:
        from rehang.reports.text.search_text import print_search

        print_search(found, show)
    if out:
        logging.getLogger("rehang").info("Wrote %s.", out)
