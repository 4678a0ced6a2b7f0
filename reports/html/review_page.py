"""The report.html of an audit, on which its suggestions are reviewed."""

from typing import Any

from rehang.audit.result import Audit
from rehang.audit.review.review_file import COLUMNS, REVIEW_FILE, review_cells
from rehang.harness.store.fingerprint import digest
from rehang.harness.store.spreadsheet import protect
from rehang.reports.html.rendering import render
from rehang.reports.text.audit_tables import audit_tables
from rehang.treebank.sentence import Sentence


def review_page(audit: Audit) -> str:
    records = audit.suggestions.to_dict("records")
    places: dict[Sentence, int] = {}
    rows: list[dict[str, Any]] = [
        {key: record[key] for key in COLUMNS if key != "context"}
        | {"sentence": places.setdefault(sentence, len(places)), "cells": review_cells(record)}
        for record, sentence in zip(records, audit.sentences, strict=True)
    ]
    labels = {label for s in places for label in s.labels} | {row["new_deprel"] for row in rows}
    words = [[record[key] for key in ("context", "word_id", "evidence")] for record in records]
    return render(
        "audit.html",
        audit=audit,
        groups=audit.suggestions["group"].nunique(),
        file=REVIEW_FILE,
        tables=audit_tables(audit).values(),
        data={
            "key": "rehang-review-" + digest(audit.signature, words)[:16],
            "file": REVIEW_FILE,
            "columns": COLUMNS,
            "rows": rows,
            "sentences": [{"forms": s.forms, "heads": s.heads, "labels": s.labels} for s in places],
            "labels": [[label, protect(label)] for label in sorted(labels)],
        },
    )
