import os
import subprocess
import sys

KERNEL = """
import logging
import numpy as np
from rehang.parsers.compiling import kernel

def first(numbers):
    return numbers[0]

first.__module__ = "rehang.parsers.compiling"
logging.basicConfig(level="INFO", format="%(message)s")
print(kernel()(first)(np.arange(7, 9)))
"""


def test_processes_that_start_together_compile_once_and_say_so(tmp_path):
    (tmp_path / "program.py").write_text(KERNEL)
    # A file in the place of __pycache__ stands for a read-only install, even to root.
    (tmp_path / "__pycache__").touch()
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache"), "NUMBA_CACHE_DIR": ""}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    command = [sys.executable, tmp_path / "program.py"]
    processes = [subprocess.Popen(command, env=environment, **pipes) for _ in range(3)]
    outputs = [process.communicate(timeout=120)[0] for process in processes]
    assert [output.split()[-1] for output in outputs] == ["7"] * 3
    assert sum("Compiling" in output for output in outputs) == 1
