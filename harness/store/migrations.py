"""The format versions of a run folder. Each table is brought up to date when it is read."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from rehang.treebank.disk.versions import StoredFormat

if TYPE_CHECKING:
    import pandas as pd


class StoredTable(NamedTuple):
    name: str
    rows: pd.DataFrame
    variants: set[str]
    """Those of the whole run."""


def _to_version_2(table: StoredTable) -> StoredTable:
    rows = table.rows
    if table.name == "effects":
        is_variant = rows["reference"].isin(table.variants)
        rows = rows.assign(varies=is_variant.map({True: "variant", False: "tags"}))
    return table._replace(rows=rows)


RUN_FORMAT = StoredFormat((_to_version_2,))
