"""Keeping text as text in files that people open in a spreadsheet."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence

GUARD = "'"
DECIMALS = 4

_PLAIN_INTEGER = re.compile(r"0|[1-9]\d{0,10}")
# Formulas; numbers, dates and amounts in any spelling; truth values and error names.
_ALTERED = re.compile(
    r"""[-=+@'"#\s].*|\W*\d.*|[^\W\d]{3,9}\.?[-/ ]\d[-\d/, ]*|true|false""",
    re.IGNORECASE | re.DOTALL,
)

Row = Mapping[str, str | int | float]


def protect(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would evaluate or respell."""
    return GUARD + text if _ALTERED.fullmatch(text) and not _PLAIN_INTEGER.fullmatch(text) else text


def unprotect(cell: str) -> str:
    """The inverse of `protect`. It is harmless if the spreadsheet dropped the apostrophe."""
    return cell[1:] if cell.startswith(GUARD) and protect(cell[1:]) == cell else cell


def format_csv(columns: Sequence[str], rows: Iterable[Row], *, header: bool = True) -> str:
    """A CSV file with its text protected. A number that is missing is an empty cell."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    if header:
        writer.writerow(map(protect, columns))
    writer.writerows([_cell(row.get(column, "")) for column in columns] for row in rows)
    return text.getvalue()


def _cell(value: str | int | float) -> str:
    if isinstance(value, str):
        return protect(value)
    if not isinstance(value, float):
        return str(value)
    if math.isnan(value):
        return ""
    # Tiny p-values must not be rounded to zero.
    return (
        f"{value:.2e}" if 0 < value < 10**-DECIMALS else repr(round(float(value), DECIMALS) + 0.0)
    )
