"""The format versions of a run folder. Each table is brought up to date when it is read."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from rehang.treebank.disk.versions import StoredFormat

if TYPE_CHECKING:
    import pandas as pd


class StoredTable(NamedTuple):
    name: str
    rows: pd.DataFrame
    about: dict[str, Any]


def _to_version_2(table: StoredTable) -> StoredTable:
    """What version 1 did not measure stays empty."""
    rows = table.rows.assign(treebank=table.about["treebank"])
    if table.name == "effects":
        is_variant = rows["reference"].isin([row["variant"] for row in table.about["predictions"]])
        varies = is_variant.map({True: "variant", False: "tags"})
        rows = rows.assign(varies=varies, view="original")
    return table._replace(rows=rows)


RUN_FORMAT = StoredFormat((_to_version_2,))
