"""Tables as CSV, Markdown and LaTeX. Whatever a label holds, it stays text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from rich.cells import cell_len

from rehang.harness.store.read_run import Run
from rehang.harness.store.run_folder import read_manifest
from rehang.harness.store.spreadsheet import format_csv
from rehang.reports.findings import Choice, Selection, as_run
from rehang.reports.text.run_tables import run_table
from rehang.reports.text.table import Interval, Table, printable
from rehang.treebank.disk.files import write_text
from rehang.treebank.disk.overwriting import check_output
from rehang.treebank.errors import RehangError, unknown_name

_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]<>|~&$#!]")
_LATEX_SPECIAL = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # `\\` would take them as its own.
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
}


def as_csv(table: Table) -> str:
    """Numbers keep their decimals, and an interval takes two columns."""
    is_interval = [any(isinstance(c, Interval) for c in cs) for cs in zip(*table.rows, strict=True)]

    def spread(cells: Sequence[object]) -> Iterator[Any]:
        for cell, two_columns in zip(cells, is_interval, strict=True):
            parts = cell if isinstance(cell, tuple) else [cell] * (1 + two_columns)
            yield from ("" if part is None else part for part in parts)

    header = [
        ("low", "high") if two else h for h, two in zip(table.header, is_interval, strict=True)
    ]
    names = list(spread(header))
    # A system may be called `words`; a trailing space keeps two such columns apart.
    names = [name + " " * names[:place].count(name) for place, name in enumerate(names)]
    return format_csv(names, (dict(zip(names, spread(row), strict=True)) for row in table.rows))


def as_markdown(table: Table) -> str:
    texts = [list(map(printable, table.header)), *table.texts()]
    rows = [[_MARKDOWN_SPECIAL.sub(r"\\\g<0>", cell) for cell in row] for row in texts]
    widths = [max(3, *map(cell_len, column)) for column in zip(*rows, strict=True)]
    columns = zip(widths, table.numeric(), strict=True)
    rows.insert(1, ["-" * (width - 1) + (":" if right else "-") for width, right in columns])
    return "".join(f"| {' | '.join(line)} |\n" for line in table.padded(rows, widths))


def _latex_text(text: str) -> str:
    escaped = "".join(_LATEX_SPECIAL.get(character, character) for character in text)
    return re.sub(r"([-',])(?=\1)", r"\1{}", escaped)  # Doubled, these would be ligatures.


def as_latex(table: Table) -> str:
    """A `tabular` for the booktabs package, to `\\input` into a float of one's own."""
    numeric = table.numeric()
    longest = [max(map(len, column)) for column in zip(*table.texts(), strict=True)]
    kinds = [
        "r" if right else "p{6cm}" if n > 60 else "l"
        for right, n in zip(numeric, longest, strict=True)
    ]
    body = [
        [
            _latex_text(text) if isinstance(cell, str) else _latex_text(text).replace("-", "$-$")
            for cell, text in zip(row, texts, strict=True)
        ]
        for row, texts in zip(table.rows, table.texts(), strict=True)
    ]
    header = [_latex_text(printable(heading)) for heading in table.header]
    head, *rows = (" & ".join(cells) + r" \\" for cells in (header, *body))
    lines = [
        f"% {printable(table.title)}. Needs \\usepackage{{booktabs}}.",
        f"\\begin{{tabular}}{{{''.join(kinds)}}}",
        *(r"\toprule", head, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"),
    ]
    return "\n".join(lines) + "\n"


FORMATS: dict[str, Callable[[Table], str]] = {"csv": as_csv, "md": as_markdown, "tex": as_latex}


def export_table(
    run: Run | str | Path,
    name: str = "effects",
    out: str | Path | None = None,
    *,
    format: str | None = None,
    metric: str = "uas",
    constructions: Choice = None,
    variants: Choice = None,
    split: str | None = None,
) -> str:
    """One table of a run, or of an audit's folder, as text; written to `out` if that is given.

    `format` is `csv`, `md` or `tex`. By default it follows from `out`, or is `md`.
    """
    format = format or (Path(out).suffix.lower().removeprefix(".") if out else "md")
    if format not in FORMATS:
        raise unknown_name("table format", format, FORMATS)
    if isinstance(run, str | Path) and read_manifest(Path(run))["kind"] in ("audit", "agree"):
        folder, table = Path(run), _audit_table(Path(run), name)
    else:
        run = as_run(run)
        folder = run.folder
        table = run_table(run, name, Selection(metric, constructions, variants), split)
    text = FORMATS[format](table)
    if out:
        refuse_to_overwrite_results(folder, Path(out))
        check_output(out, "table")
        write_text(Path(out), text)
    return text


def _audit_table(folder: Path, name: str) -> Table:
    from rehang.audit.result import load_audit
    from rehang.reports.text.audit_tables import audit_tables

    if read_manifest(folder)["kind"] == "agree":
        from rehang.audit.agreement.result import load_agreement
        from rehang.reports.text.agreement_text import agreement_tables

        tables = agreement_tables(load_agreement(folder))
    else:
        tables = audit_tables(load_audit(folder))
    if name not in tables:
        raise unknown_name("table", name, tables)
    return tables[name]


def refuse_to_overwrite_results(folder: Path, out: Path) -> None:
    if out.resolve() in {(folder / name).resolve() for name in read_manifest(folder)["files"]}:
        raise RehangError(f"{out} is one of the run's own files. Choose another name.")
