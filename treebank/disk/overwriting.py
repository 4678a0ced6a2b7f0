"""What `-o` may replace: an earlier result of its own kind, and never a file that was read."""

import re
import tomllib
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Literal

from rehang.treebank.disk.files import STANDARD_STREAM, content_suffix, peek
from rehang.treebank.disk.folders import treebank_files
from rehang.treebank.errors import RehangError
from rehang.treebank.formats.detection import FORMAT_OF_SUFFIX

Kind = Literal["treebank", "model", "table", "figure", "page of a search"]

_FIGURES = ("\x89PNG", "%PDF")
_SEARCH_TITLE = re.compile(r"^<title>.*: search \S+ Rehang</title>", re.MULTILINE)
_FIRST_WORD = re.compile(r"^1\t(?:[^\t\n]*\t){2}|^# *global\.columns", re.MULTILINE)


def check_output(out: str | Path | None, kind: Kind, inputs: Iterable[object] = ()) -> None:
    """Refuse to write a `kind` to `out` if something would be lost.

    Args:
        inputs: Whatever the command was given to read. Those that are no paths are passed over.
    """
    if out is None or not Path(out).is_file():
        return
    path = Path(out)
    for source in (Path(source) for source in inputs if isinstance(source, str | PathLike)):
        files = [Path("/dev/stdin")] if source == STANDARD_STREAM else treebank_files(source)
        if any(file.is_file() and file.samefile(path) for file in files):
            raise RehangError(f"{out} is also an input, and would be lost. Give -o another name.")
    if path.stat().st_size and (found := _kind_of(path)) != kind and (found or kind != "table"):
        what = f"a {found}" if found else f"not a {kind}"
        raise RehangError(f"{out} is {what}, and a {kind} would replace it. Give -o another name.")


def _kind_of(path: Path) -> str | None:
    """By how the file starts, so that a damaged one counts too. Plain text may be a table."""
    try:
        start = peek(path)
    except RehangError:
        start = ""
    suffix = content_suffix(path)
    if start.startswith("PK"):
        return "model" if "model.json" in start[:100] else "zip archive"
    if suffix in (".png", ".svg", ".pdf") or start.startswith(_FIGURES):
        return "figure"
    if start.lstrip().startswith("<") and not _FIRST_WORD.search(start):
        return "page of a search" if _SEARCH_TITLE.search(start) else "file of XML or HTML"
    if "new_deprel" in start.partition("\n")[0]:
        return "review file"
    if suffix in FORMAT_OF_SUFFIX or _FIRST_WORD.search(start):
        return "treebank"
    if suffix in (".toml", ".json") or _is_toml(start):
        return "file of settings"
    return None


def _is_toml(text: str) -> bool:
    try:
        return bool(tomllib.loads(text))
    except tomllib.TOMLDecodeError:
        return False
