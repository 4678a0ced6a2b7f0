"""Running an outside program in a private folder, with a time limit and a log."""

import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, cast

from rehang.treebank.errors import RehangError

LOG_LINES = 20
LOG_BYTES = 4_000
_SIGNALLED = 128
_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def script_command(name: str) -> list[str]:
    """The command that runs a script of this folder. `-P` keeps its neighbours from shadowing."""
    return [sys.executable, "-P", str(Path(__file__).with_name(name))]


@dataclass(frozen=True)
class Workspace:
    root: Path
    """For the files that go to the program and come back."""
    log: IO[bytes]
    lifeline: tuple[int, ...]
    """A pipe for the guard to hold, so that the folder is not deleted while the program runs."""

    @property
    def working_folder(self) -> Path:
        return self.root / "work"

    def run(self, command: Sequence[str], timeout: float | None = None) -> None:
        """Run a program to its end. No process of its own outlives this call."""
        guard = subprocess.Popen(
            [*script_command("guard.py"), self.working_folder, *command],
            stdin=subprocess.PIPE,
            stdout=self.log,
            stderr=self.log,
            pass_fds=self.lifeline,
            # Unbuffered, or the log of a Python program that is killed would be empty.
            env={"PYTHONUNBUFFERED": "1", **os.environ},
            # Out of reach of a signal to our process group, so that it can clean up after one.
            start_new_session=True,
        )
        try:
            status = guard.wait(timeout)
        except subprocess.TimeoutExpired:
            raise RehangError(
                f"It was stopped at its time limit of {timeout:g} s. If it needs longer, "
                "raise `timeout`."
            ) from None
        finally:
            _dismiss(guard)
        if status:
            raise RehangError(_describe(status))

    def end_of_log(self) -> str:
        self.log.seek(max(0, self.log.seek(0, os.SEEK_END) - LOG_BYTES))
        lines = self.log.read().decode(errors="replace").splitlines()
        shown = [text for line in lines if (text := _TERMINAL_CODES.sub("", line).rstrip())]
        if not shown:
            return "Its log is empty."
        return "\n    ".join(["The end of its log:", *shown[-LOG_LINES:]])


@contextmanager
def workspace(job: str) -> Iterator[Workspace]:
    """A new, empty workspace. An error within is told as the failure of `job`, with the log."""
    folder = TemporaryDirectory(prefix="rehang-", ignore_cleanup_errors=True)
    with _janitor(folder.name) as lifeline, folder as root, TemporaryFile() as log:
        space = Workspace(Path(root), log, lifeline)
        space.working_folder.mkdir()
        try:
            yield space
        except RehangError as error:
            cause = str(error).replace(root + os.sep, "")
            raise RehangError(f"{job} failed. {cause}\n{space.end_of_log()}") from None


@contextmanager
def _janitor(folder: str) -> Iterator[tuple[int, ...]]:
    """Have the folder deleted even if we are killed, with all of our children, as workers are."""
    if sys.platform == "win32":
        yield ()
        return
    # The shell leaves a background job, which is no child of ours. The job waits until every
    # process that holds the pipe has closed it or died, and then deletes the folder.
    script = 'exec 3<&0 >/dev/null 2>&1; (read -r line <&3; command -p rm -rf -- "$0") &'
    command = ["/bin/sh", "-c", script, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as shell:
        shell.wait()
        yield (cast(IO[bytes], shell.stdin).fileno(),)


def _dismiss(guard: subprocess.Popen[bytes]) -> None:
    guard.communicate(b"." if guard.poll() is None else None)
    if sys.platform != "win32":
        # What is left if the guard itself was killed, or could not adopt orphans.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(guard.pid, signal.SIGKILL)


def _describe(status: int) -> str:
    number = -status if status < 0 else status - _SIGNALLED
    name = next((known.name for known in signal.Signals if known == number), None)
    if name is None:
        return f"It exited with status {status}."
    memory = " Did it run out of memory?" if name == "SIGKILL" else ""
    return f"It exited with status {_SIGNALLED + number}, which stands for {name}.{memory}"
