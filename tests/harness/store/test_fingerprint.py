import subprocess
import sys
from pathlib import Path

import pytest

import rehang
from rehang.harness.store.fingerprint import CELL_CODE, sources
from rehang.treebank.disk.versions import StoredFormat

# Runs one cell with a learned inverse and a tagger, and prints the files whose functions it calls.
ONE_CELL = """
import sys, rehang
from rehang.harness.execution.cell import Cell, WorkerState, run_cell
from rehang.harness.pipeline import Recipe
from rehang.harness.study.systems import Level
from rehang.parsers.catalogue import make_parser
from rehang.transforms.catalogue import TRANSFORMS
from rehang.transforms.tags.source import tag_source

recipe = Recipe(make_parser("counts"), tag_source("tagger"), (TRANSFORMS["projective"],), "learned")
cell = Cell(recipe, range(20), range(20, 25), 1, "", Level("size", 0.9))
state, called = WorkerState(rehang.sample(25)), set()
assert not isinstance(run_cell(state, cell), str)
sys.setprofile(lambda frame, *_: called.add(frame.f_globals.get("__name__", "")))
run_cell(state, cell)
sys.setprofile(None)
print(*(sys.modules[name].__file__ for name in called if name.startswith("rehang.")), sep="\\n")
"""


def test_the_code_digest_covers_what_a_cell_runs_and_not_the_audit():
    covered = {file.resolve() for name in CELL_CODE for file in sources(name)}
    called = subprocess.check_output([sys.executable, "-c", ONE_CELL], text=True).splitlines()
    assert len(called) > 15
    assert {Path(file).resolve() for file in called} <= covered
    assert any(file.name == "prague.toml" for file in covered)
    assert not covered & {*sources("rehang.audit"), *sources("rehang.reports")}


def test_a_stored_file_passes_through_each_later_migration():
    stored = StoredFormat((lambda text: text + "2", lambda text: text + "3"))
    assert [stored.migrate("", version, "x") for version in (1, 2, 3)] == ["23", "3", ""]
    with pytest.raises(rehang.RehangError, match="x was written by a newer Rehang"):
        stored.migrate("", 4, "x")
