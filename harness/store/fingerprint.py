"""Digests of data, settings and code: the keys of stored cells, and the signature of a result."""

import hashlib
import json
import sys
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from rehang.treebank.sentence import Sentence

SHOWN = 10
CELL_CODE = (
    *("rehang.treebank", "rehang.parsers", "rehang.transforms", "rehang.harness.pipeline"),
    *("rehang.harness.execution.cell", "rehang.harness.study.degrading"),
    "rehang.harness.evaluation.metrics",
)
"""The packages and modules that can change what a stored cell holds."""


def digest(*parts: object) -> str:
    """Of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def data_digest(sentences: Iterable[Sentence]) -> str:
    """Of words, tags, trees and MISC: all that a parser, a rule or a score can depend on."""
    hasher = hashlib.sha256()
    for s in sentences:
        cells = s.forms + s.lemmas + s.upos + s.xpos + s.feats + s.labels
        if s.misc.count("_") < len(s):
            cells += s.misc
        hasher.update(("\t".join(cells) + f"{s.heads}{s.supplied}\n").encode())
    return hasher.hexdigest()


@cache
def code_digest(*also: str) -> str:
    """Of the source of `CELL_CODE`, and of any further packages or modules."""
    return digest([file_digest(file) for name in (*CELL_CODE, *also) for file in sources(name)])


def sources(name: str) -> list[Path]:
    """The file of a module, or all the files of a package."""
    spec = find_spec(name)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(name)
    file = Path(spec.origin)
    files = file.parent.rglob("*") if spec.submodule_search_locations else [file]
    return sorted(file for file in files if file.suffix in (".py", ".toml"))


def object_digest(thing: object) -> str:
    """Of a parser's or a transform's settings and, if it is a plug-in, of its code."""
    module = type(thing).__module__
    if module.startswith("rehang."):
        return digest(repr(thing))
    from loky.backend.reduction import dumps

    # The pickle holds the settings, and the code too for a class that a notebook defines.
    source = getattr(sys.modules.get(module), "__file__", None)
    code = file_digest(Path(source)) if source and Path(source).is_file() else ""
    return digest(code, hashlib.sha256(dumps(thing)).hexdigest())


def signature(**facts: object) -> str:
    """One line that tells whether two results can be compared."""
    from importlib.metadata import version

    return "|".join(
        f"{name}:{fact}" for name, fact in {"rehang": version("rehang"), **facts}.items()
    )
