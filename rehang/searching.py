"""Searching a treebank for a tree pattern."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from rehang.treebank.disk.files import write_text
from rehang.treebank.disk.overwriting import check_output
from rehang.treebank.errors import RehangError
from rehang.treebank.patterns.searching import Query, Search
from rehang.treebank.reading import ReadOptions
from rehang.treebank.sources import Source, load


def search(
    treebank: Source,
    pattern: str,
    out: str | Path | None = None,
    *,
    by: str | Sequence[str] = (),
    encoding: str | None = None,
    skip_invalid: bool = False,
) -> Search:
    """Count the matches of a request in Grew's syntax. Iterate over the result to get them.

    Args:
        out: A file for a page of trees, ending in `.html`.
        by: What to group the matches by, such as `X.lemma`, `X.Case` or `e.label`.
    """
    query = Query(pattern, by)
    if out is not None and Path(out).suffix.lower() not in (".html", ".htm"):
        raise RehangError(
            f"-o writes a page of trees. Give it a name that ends in .html, not {out}."
        )
    check_output(out, "page of a search", [treebank])
    found = Search(load(treebank, ReadOptions("none", encoding, skip_invalid)), query)
    if out is not None:
        from rehang.reports.html.search_page import search_page

        write_text(Path(out), search_page(found))
    return found
