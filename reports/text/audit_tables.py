"""The tables of an audit, for the terminal, the report and export."""

from rehang.audit.result import TITLES, Audit
from rehang.reports.text.table import Table

FIRST_SUGGESTIONS = 10


def audit_tables(audit: Audit) -> dict[str, Table]:
    return {
        name: Table(
            [str(column) for column in table.columns],
            [list(row.values()) for row in table.to_dict("records")],
            TITLES.get(name, name),
        )
        for name, table in audit.tables.items()
    }


def audit_overview(audit: Audit) -> list[Table]:
    rows = []
    firsts = audit.suggestions.head(FIRST_SUGGESTIONS).to_dict("records")
    for row, sentence in zip(firsts, audit.sentences, strict=False):
        heads = dict(enumerate(("the root", *sentence.forms)))
        now, proposed = (
            f"{row[label]} of {heads.get(row[head], row[head])}"
            for label, head in (("deprel", "head"), ("new_deprel", "new_head"))
        )
        rows.append([row["rank"], row["form"], now, proposed])
    title = f"The first {len(rows)} of {len(audit.suggestions):,} suggestions"
    first = Table(["rank", "word", "now", "proposed"], rows, title)
    return [table for table in (first, *audit_tables(audit).values()) if table.rows]
