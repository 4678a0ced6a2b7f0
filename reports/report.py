"""Writing report.html and figures/ into a finished run's folder."""

from __future__ import annotations

import logging
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from rehang.harness.store.run_folder import REPORT, RunFolder

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FIGURES = "figures"


def write_report(folder: str | Path, force: bool = False) -> Path:
    """Write the page and the figures, unless they are there already. Returns the page's path."""
    with RunFolder(Path(folder)) as opened:
        # New results remove both, and the page is written last, so an intact page is a current one.
        made = [REPORT, *(name for name in opened.files if name.startswith(f"{FIGURES}/"))]
        if force or not all(map(opened.is_intact, made)):
            pages = {"audit": _audit_page, "agree": _agreement_page}
            opened.write_text(REPORT, pages.get(opened.kind, _run_page)(opened))
    return opened.path / REPORT


def _audit_page(folder: RunFolder) -> str:
    from rehang.reports.html.review_page import review_page

    return review_page(folder.path)


def _agreement_page(folder: RunFolder) -> str:
    from rehang.audit.agreement.result import load_agreement
    from rehang.reports.html.agreement_page import agreement_page

    return agreement_page(load_agreement(folder.path))


def _run_page(folder: RunFolder) -> str:
    from rehang.harness.store.read_run import Run
    from rehang.reports.figures.gallery import standard_figures
    from rehang.reports.html.pages import run_page

    run = Run(folder.path)
    with warnings.catch_warnings(record=True) as caught:
        figures = dict(standard_figures(run))
        for name, figure in figures.items():
            _store(folder, figure, name)
        page = run_page(run, figures)
    if any("missing from" in str(warning.message) for warning in caught):
        logging.getLogger("rehang").warning(
            "The figures' font lacks some letters of the labels. Set font.family in matplotlibrc."
        )
    return page


def _store(folder: RunFolder, figure: Figure, name: str) -> list[Path]:
    from rehang.reports.figures.canvas import write_figure

    files = {format: f"{FIGURES}/{name}.{format}" for format in ("png", "pdf")}
    for format, file in files.items():
        with folder.writing(file) as draft:
            write_figure(figure, draft, format)
    return [folder.path / file for file in files.values()]


def write_plot(folder: Path, figure: Figure, name: str) -> list[Path]:
    """Put a further figure into the folder's figures/, as PNG and PDF."""
    with RunFolder(folder) as opened:
        return _store(opened, figure, name)
