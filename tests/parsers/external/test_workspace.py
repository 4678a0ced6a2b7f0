"""No process and no folder outlives a command, however it or Rehang ends."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from rehang.parsers.external.workspace import workspace
from rehang.treebank.errors import RehangError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can adopt daemons")

# Ignores polite signals, and starts a child and a daemon. Each leaves its number in a folder.
STUBBORN = """
import os, signal, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
signal.signal(signal.SIGINT, signal.SIG_IGN)
def stay():
    open(os.path.join(sys.argv[1], str(os.getpid())), "w").close()
if not os.fork():
    if not os.fork():
        os.setsid()
        if os.fork():
            os._exit(0)
    stay()
    time.sleep(60)
    os._exit(0)
stay()
while len(os.listdir(sys.argv[1])) < 3:
    time.sleep(0.01)
print("still training")
time.sleep(float(sys.argv[2]))
"""
CALLER = """
import signal, sys
from rehang.parsers.external.workspace import workspace
signal.signal(signal.SIGINT, signal.default_int_handler)
with workspace("Training") as space:
    space.run(sys.argv[1:])
"""


def stubborn(folder, seconds):
    return [sys.executable, "-c", STUBBORN, str(folder), str(seconds)]


def survivors(folder):
    found = []
    for file in folder.iterdir():
        try:
            found.append(psutil.Process(int(file.name)).status())
        except psutil.NoSuchProcess:
            continue
    return [status for status in found if status != psutil.STATUS_ZOMBIE]


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def test_the_time_limit_kills_the_whole_tree(tmp_path):
    with (
        pytest.raises(RehangError, match=r"(?s)time limit of 3 s.*still training"),
        workspace("Training") as space,
    ):
        space.run(stubborn(tmp_path, 60), timeout=3)
    assert not survivors(tmp_path) and not space.root.exists()


def test_nothing_outlives_a_program_that_succeeds(tmp_path):
    with workspace("Training") as space:
        space.run(stubborn(tmp_path, 0))
    assert len(list(tmp_path.iterdir())) == 3 and not survivors(tmp_path)


@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGKILL", "with its children"])
def test_nothing_outlives_the_caller(tmp_path, ending):
    started, scratch = tmp_path / "started", tmp_path / "scratch"
    started.mkdir()
    scratch.mkdir()
    caller = subprocess.Popen(
        [sys.executable, "-c", CALLER, *stubborn(started, 60)],
        env={**os.environ, "TMPDIR": str(scratch)},
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    assert eventually(lambda: len(survivors(started)) == 3)
    assert any(scratch.iterdir())
    if ending == "with its children":  # As a pool of workers is shut down.
        for process in [psutil.Process(caller.pid), *psutil.Process(caller.pid).children(True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
    else:
        os.killpg(caller.pid, getattr(signal, ending))
    caller.wait(30)
    assert eventually(lambda: not survivors(started) and not any(scratch.iterdir()))


def test_death_by_signal_is_named():
    with pytest.raises(RehangError, match=r"SIGKILL.*memory"), workspace("Training") as space:
        space.run([sys.executable, "-c", "import os; os.kill(os.getpid(), 9)"])


def test_a_file_that_is_no_program_is_reported(tmp_path):
    (script := tmp_path / "script").write_text("no interpreter line")
    script.chmod(0o755)
    with pytest.raises(RehangError, match="Cannot start"), workspace("Training") as space:
        space.run([str(script)])
