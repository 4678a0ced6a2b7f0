"""Writing report.html and figures/ into a finished run's folder."""

from __future__ import annotations

import logging
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from rehang.harness.folder import REPORT, RunFolder

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from rehang.harness.run import Run

FIGURES = "figures"
MOST_SYSTEMS = 10
"""More dots than this in a row of the accuracy figure cannot be told apart."""


def write_report(folder: str | Path, force: bool = False) -> Path:
    """Write the page and the figures, unless they are there already. Returns the page's path."""
    with RunFolder(Path(folder)) as opened:
        # New results remove both, and the page is written last, so an intact page is a current one.
        made = [REPORT, *(name for name in opened.files if name.startswith(f"{FIGURES}/"))]
        if force or not all(map(opened.is_intact, made)):
            opened.write_text(
                REPORT, _audit_page(opened) if opened.kind == "audit" else _run_page(opened)
            )
    return opened.path / REPORT


def _audit_page(folder: RunFolder) -> str:
    from rehang.audit.result import load_audit
    from rehang.reports.pages import audit_page

    return audit_page(load_audit(folder.path))


def _run_page(folder: RunFolder) -> str:
    from rehang.harness.run import Run
    from rehang.reports.pages import run_page

    run = Run(folder.path)
    with warnings.catch_warnings(record=True) as caught:
        figures = dict(_figures(run))
        for name, figure in figures.items():
            _store(folder, figure, name)
        page = run_page(run, figures.get("curve"))
    if any("missing from" in str(warning.message) for warning in caught):
        logging.getLogger("rehang").warning(
            "The figures' font lacks some letters of the labels. Set font.family in matplotlibrc."
        )
    return page


def _figures(run: Run) -> Iterator[tuple[str, Figure]]:
    from rehang.harness.constructions import ALL
    from rehang.reports.figures import plot
    from rehang.reports.findings import Findings

    found = Findings(run)
    # Of many systems, the first and those that differ most from their reference.
    pairs = sorted(found.pairs, key=lambda pair: -abs(found.effects[pair, ALL, "uas"].delta))
    ranked = dict.fromkeys(
        [*(p.reference for p in pairs), *(p.system for p in pairs), *found.systems]
    )
    shown = [found.label(name) for name in found.systems if name in list(ranked)[:MOST_SYSTEMS]]
    named = found.pick_constructions("named")
    rows = named if len(named) > 2 else ["named", "relations"]
    yield "accuracy", plot(run, "accuracy", variants=shown, constructions=rows)
    if found.pairs:
        yield (
            "effects",
            plot(run, "effects", constructions="named" if len(found.pairs) == 1 else None),
        )
    if run.kind == "curve":
        yield "curve", plot(run, "curve")


def _store(folder: RunFolder, figure: Figure, name: str) -> list[Path]:
    from rehang.reports.canvas import write_figure

    files = {format: f"{FIGURES}/{name}.{format}" for format in ("png", "pdf")}
    for format, file in files.items():
        with folder.writing(file) as draft:
            write_figure(figure, draft, format)
    return [folder.path / file for file in files.values()]


def write_plot(folder: Path, figure: Figure, name: str) -> list[Path]:
    """Put a further figure into the folder's figures/, as PNG and PDF."""
    with RunFolder(folder) as opened:
        return _store(opened, figure, name)
