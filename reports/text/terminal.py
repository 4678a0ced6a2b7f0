"""Results on standard output. This module stays cheap to import: `score` has to start fast."""

from __future__ import annotations

import os
import re
import sys
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rehang.reports.text.table import (
    EFFECT_HEADER,
    METRIC_NAMES,
    Change,
    Interval,
    Table,
    effect_cells,
    printable,
)

if TYPE_CHECKING:
    from rehang.audit.result import Audit
    from rehang.harness.store.read_run import Run

Summary = Mapping[str, Any]
WIDTH = 80
_ALL = "all"
_NARROWEST = 12
"""A table grows past the screen rather than fold a column of text to less than this."""
_GAP = "  "
_BREAK = "\x1f"
"""To rich a space of no width: it lets a long name break after a slash, plus or hyphen."""
_RULE_UNDER_HEADER = "    \n" * 2 + " -  \n" + "    \n" * 5
"""A `rich.box.Box`, whose third line is drawn under the header."""


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    """Cells are text or numbers. Floats get two decimals; None and NaN read "no data"."""
    _print_text(title, bold=True)
    print(*table_lines(Table(header, list(rows))), sep="\n", end="\n\n")


def table_lines(table: Table) -> list[str]:
    """A table that fits as it is needs no rich, which would slow `score` down by a tenth."""
    if not table.rows:
        return []
    rows = [list(map(printable, table.header)), *table.texts()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    lines = [_GAP.join(cells).rstrip() for cells in table.padded(rows, widths)]
    fits = all(line.isascii() and len(line) <= WIDTH for line in lines)
    return lines if fits else _fitted_lines(table)


def _fitted_lines(table: Table) -> list[str]:
    """Numbers stay whole, text is folded, and nothing is cut off. `Text` is never markup."""
    from rich.box import Box
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Table as RichTable
    from rich.text import Text

    box = Box(_RULE_UNDER_HEADER, ascii=True)
    drawn = RichTable(box=box, show_edge=False, padding=(0, 1, 0, 0))
    texts, needed = table.texts(), 0
    columns = zip(table.header, zip(*texts, strict=True), table.numeric(), strict=True)
    for heading, cells, is_numeric in columns:
        title = Text(printable(heading))
        width = max(map(cell_len, [*cells, *title.plain.split()]))
        if is_numeric:
            drawn.add_column(title, justify="right", width=width)
        else:
            drawn.add_column(title, overflow="fold")
        needed += len(_GAP) + (width if is_numeric else _NARROWEST)
    for row in texts:
        drawn.add_row(*(Text(re.sub(r"(?<=[^\W\d][/+-])", _BREAK, cell)) for cell in row))
    console = Console()
    width = max(needed, console.width if console.is_terminal else WIDTH)
    lines = console.render_lines(drawn, console.options.update_width(width), pad=False)
    return [
        "".join(segment.text for segment in line).replace(_BREAK, "").rstrip() for line in lines
    ]


def _wrapped(text: str) -> str:
    """Broken at spaces only, so that a name or a path can be copied."""
    return textwrap.fill(printable(text), WIDTH, break_long_words=False, break_on_hyphens=False)


def _print_text(text: str, *, bold: bool = False) -> None:
    bold = bold and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    for paragraph in map(_wrapped, text.splitlines()):
        print(f"\x1b[1m{paragraph}\x1b[0m" if bold else paragraph)


def print_signature(signature: str) -> None:
    print(_wrapped("Signature: " + signature.replace("|", "| ")).replace("| ", "|"))


def print_scores(summaries: Sequence[Summary]) -> None:
    """What `rehang.score` returns. The overall scores come last, where the eye lands."""
    for table in _score_tables(summaries):
        print_table(*table)
    print_signature(summaries[0]["signature"])


def _score_tables(summaries: Sequence[Summary]) -> Iterator[Table]:
    yield from map(_construction_table, summaries)
    keys = ("system", "words", *METRIC_NAMES, "clas")
    rows = [[summary[key] for key in keys] for summary in summaries]
    yield Table(["system", "words", *METRIC_NAMES.values(), "CLAS"], rows, "All words (%)")
    rows = [
        [summary["system"], METRIC_NAMES[effect["metric"]], *_effect(effect)]
        for summary in summaries
        for effect in summary["effects"]
        if effect["construction"] == _ALL
    ]
    if rows:
        title = f"Against {summaries[0]['system']} (text resampled; p is corrected)"
        yield Table(["system", "metric", *EFFECT_HEADER], rows, title)


def _effect(effect: Summary) -> list[object]:
    return effect_cells(*(effect[key] for key in ("delta", "low", "high", "p", "verdict")))


def _construction_table(summary: Summary) -> Table:
    effects = {e["construction"]: e for e in summary["effects"] if e["metric"] == "uas"}
    rows = []
    for name, scores in summary["constructions"].items():
        row = [name, scores["words"], scores["uas"], "", ""]
        if scores["words"]:
            row[3:] = Interval(*scores["uas_interval"]), scores["las"]
        if effects:
            delta, verdict = effects[name]["delta"], effects[name]["verdict"]
            row += ["", ""] if delta is None else [Change(delta), verdict]
        rows.append(row)
    header = ["construction", "words", "UAS", "95% interval", "LAS"]
    header += ["UAS change", "verdict"] if effects else []
    return Table(header, rows, f"{summary['system']}: per construction (%)")


def print_run(run: Run) -> None:
    """The tables of a study, then its answer in plain words, its notes and its failures."""
    from rehang.reports.text.answer import answer, setting
    from rehang.reports.text.run_tables import overview

    _print_text(setting(run))
    print()
    for table in overview(run):
        print_table(*table)
    _print_text("\n".join(answer(run)))
    print()
    for note in run.notes:
        _print_text(f"Note: {note}")
    print_signature(run.signature)
    if run.failures:
        print()
        _print_text("THESE RESULTS ARE INCOMPLETE.", bold=True)
        _print_text("\n".join(run.failures))


def print_audit(audit: Audit) -> None:
    """The first suggestions, and the audit's tables."""
    from rehang.reports.text.audit_tables import audit_overview

    for table in audit_overview(audit):
        print_table(*table)
    print_signature(audit.signature)
