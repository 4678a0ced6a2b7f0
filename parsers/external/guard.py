"""A script that runs one program and sees that nothing of it is left behind.

    python guard.py WORKING_FOLDER PROGRAM [ARGUMENT...]

Its standard input is a pipe from Rehang. The system closes that pipe however Rehang ends, even by
`kill -9`, and the guard then kills all that the program started.
"""

import ctypes
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import psutil

CANNOT_START = 127
SIGNALLED = 128
"""As in a shell, death by signal n is reported as this plus n."""

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36


def main(working_folder: str, *command: str) -> int:
    on_linux = sys.platform == "linux"
    if on_linux:
        # Adopt orphans, so that a daemon which the program forks is still found among our children.
        _prctl(_PR_SET_CHILD_SUBREAPER, 1)
    try:
        program = subprocess.Popen(
            command,
            cwd=working_folder,
            stdin=subprocess.DEVNULL,
            preexec_fn=(lambda: _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)) if on_linux else None,
        )
    except OSError as error:
        print(f"Cannot start {command[0]}: {error.strerror}.")
        return CANNOT_START

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        program.kill()

    signal.signal(signal.SIGTERM, lambda *_: program.kill())
    threading.Thread(target=watch, daemon=True).start()
    status = program.wait()
    _kill_descendants()
    return status if status >= 0 else SIGNALLED - status


def _prctl(option: int, value: int) -> None:
    ctypes.CDLL(None).prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))


def _kill_descendants() -> None:
    # In rounds, as one may fork between the listing and its death.
    with suppress(psutil.AccessDenied):
        while descendants := psutil.Process().children(recursive=True):
            for process in descendants:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            psutil.wait_procs(descendants, timeout=1)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
