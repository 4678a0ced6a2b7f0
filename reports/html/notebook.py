"""Sentences, treebanks, runs and audits, drawn in Jupyter. Each loads its code when shown."""

from __future__ import annotations

import sys
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rehang.audit.result import Audit
    from rehang.harness.store.read_run import Run
    from rehang.treebank.sentence import Sentence
    from rehang.treebank.treebank import Treebank

FIRST_SENTENCES = 3


def register() -> None:
    """Tell the running IPython, if there is one, how to show Rehang's types."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is None:
        return
    define = shell.display_formatter.formatters["text/html"].for_type_by_name
    define("rehang.treebank.sentence", "Sentence", sentence_html)
    define("rehang.treebank.treebank", "Treebank", treebank_html)
    define("rehang.harness.store.read_run", "Run", run_html)
    define("rehang.audit.result", "Audit", audit_html)


def _without_mathjax(content: str) -> str:
    """Jupyter would otherwise typeset whatever stands between two dollar signs."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{content}</div>'


def sentence_html(sentence: Sentence) -> str:
    from rehang.reports.html.drawing import sentence_svg

    name = f"<small>{escape(sentence.id)}</small>" if sentence.id else ""
    return _without_mathjax(f'{name}<div style="overflow-x:auto">{sentence_svg(sentence)}</div>')


def treebank_html(treebank: Treebank) -> str:
    shown = treebank.sentences[:FIRST_SENTENCES]
    rest = f"<p>… and {len(treebank) - len(shown):,} more.</p>" * (len(treebank) > len(shown))
    title = f"<p><b>{escape(repr(treebank)[1:-1])}</b></p>"
    return _without_mathjax(title + "".join(map(sentence_html, shown)) + rest)


def run_html(run: Run) -> str:
    from rehang.reports.html.rendering import render
    from rehang.reports.text.answer import answer, cautions
    from rehang.reports.text.outcomes import GRID_ROWS, shortened
    from rehang.reports.text.run_tables import overview
    from rehang.reports.text.terms import setting

    sentences, grid, key = answer(run)
    opening = {"lines": sentences, "tables": [shortened(grid, GRID_ROWS)], "key": key}
    rest = {"details": overview(run), "notes": [setting(run), *cautions(run), *run.notes]}
    return _without_mathjax(render("notebook.html", result=run, run=run, **opening, **rest))


def audit_html(audit: Audit) -> str:
    from rehang.reports.html.rendering import render
    from rehang.reports.text.audit_tables import audit_overview

    lines, tables = [repr(audit)[1:-1]], audit_overview(audit)
    return _without_mathjax(
        render("notebook.html", result=audit, lines=lines, tables=tables, run=None)
    )
