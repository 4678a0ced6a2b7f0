"""Annotators' agreement in tables and in words, for the terminal, the report and export."""

from collections.abc import Mapping
from typing import Any

from rehang.audit.agreement.result import Agreement
from rehang.reports.text.table import Coefficient, Interval, Table, cell_text
from rehang.reports.text.terminal import print_signature, print_table

Summary = Mapping[str, Any]

FIRST_PATTERNS = 10
_NAMES = {
    "uas": "heads (UAS), %",
    "label": "labels, %",
    "las": "heads and labels (LAS), %",
    "las_full": "the same with subtypes, %",
    "alpha_head": "alpha on heads",
    "alpha_label": "alpha on labels",
}
_COLUMNS = {"uas": "UAS", "las": "LAS", "alpha_head": "alpha head", "alpha_label": "alpha label"}
_INTERVAL = "95% interval"


def _cells(figures: Summary, measure: str) -> list[object]:
    if figures[measure] is None:
        return [None, Interval(None, None)]
    number = Coefficient if measure.startswith("alpha") else float
    return [number(figures[measure]), Interval(*map(number, figures[f"{measure}_interval"]))]


def _overall(figures: Summary, title: str) -> Table:
    rows = [[name, *_cells(figures, measure)] for measure, name in _NAMES.items()]
    size = f"{figures['words']:,} words in {figures['sentences']:,} sentences"
    return Table(["agreement", "value", _INTERVAL], rows, f"{title}: {size}")


def _breakdown(heading: str, parts: list[tuple[str, Summary]], is_narrow: bool) -> Table:
    """A narrow table has an interval for LAS only."""
    sizes = {measure: 1 if is_narrow and measure != "las" else 2 for measure in _COLUMNS}
    header = [cell for key, size in sizes.items() for cell in (_COLUMNS[key], _INTERVAL)[:size]]
    rows = [
        [name, one["words"], *(c for key, size in sizes.items() for c in _cells(one, key)[:size])]
        for name, one in parts
    ]
    return Table([heading, "words", *header], rows, f"Per {heading}")


def _patterns(summary: Summary) -> Table:
    rows = [
        [pattern["cases"], pattern["kind"], *pattern["sides"], pattern["examples"][0]["form"]]
        for pattern in summary["patterns"]
    ]
    header = ["cases", "differ in", "one has", "another has", "example"]
    return Table(header, rows, "Patterns of disagreement")


def agreement_tables(agreement: Agreement, is_narrow: bool = False) -> dict[str, Table]:
    summary = agreement.summary
    pairs = [(" and ".join(pair["annotators"]), pair) for pair in summary["pairs"]]
    constructions = [item for item in summary["constructions"].items() if item[1]["words"]]
    tables = {
        "constructions": _breakdown("construction", constructions, is_narrow),
        "patterns": _patterns(summary),
        "annotators": Table(
            ["annotator", "annotated", "compared", "of these unfinished", "words differ"],
            [list(one.values()) for one in summary["annotators"]],
            "Sentences",
        ),
        "pairs": _breakdown("pair", pairs, is_narrow),
    }
    if summary["finished"]:
        tables["finished"] = _overall(summary["finished"], "Finished sentences only")
    return tables | {"overall": _overall(summary, "All that two annotators have done")}


def headline(summary: Summary) -> str:
    parts = [
        f"{cell_text(summary[raw])}% of {what} (alpha {cell_text(_cells(summary, alpha)[0])})"
        for what, raw, alpha in (("heads", "uas", "alpha_head"), ("labels", "label", "alpha_label"))
        if summary[raw] is not None
    ]
    if not parts:
        return "The annotators share no word that is scored."
    return f"On {summary['words']:,} words, two annotators agree on {' and '.join(parts)}."


def print_agreement(agreement: Agreement) -> None:
    """The overall figures come last, where the eye lands."""
    tables = agreement_tables(agreement, is_narrow=True)
    if len(tables["pairs"].rows) == 1:
        del tables["pairs"]
    header, rows, title = tables["patterns"]
    if len(rows) > FIRST_PATTERNS:
        title += f": the first {FIRST_PATTERNS} of {len(rows):,}"
    tables["patterns"] = Table(header, rows[:FIRST_PATTERNS], title)
    for table in tables.values():
        if table.rows:
            print_table(*table)
    print_signature(agreement.signature)
