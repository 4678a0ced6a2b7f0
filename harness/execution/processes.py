"""Worker processes on this machine, which never outlive their parent."""

import gc
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection

log = logging.getLogger("rehang")

_LONGEST_MESSAGE = 900
"""Characters. Shorter writes to a pipe do not mix with those of other workers."""


@contextmanager
def local_executor(
    count: int, set_up: Callable[..., None], *arguments: object
) -> Iterator[Executor]:
    """Each worker first calls `set_up(*arguments)`. What it logs is logged here."""
    from loky import ProcessPoolExecutor

    inbox, outbox = Pipe(duplex=False)
    threading.Thread(target=_relay, args=(inbox,), daemon=True).start()
    executor = ProcessPoolExecutor(
        count,
        initializer=_start_worker,
        initargs=(os.getpid(), outbox, set_up, arguments),
        # loky's leak check would restart a worker whose caches grow, and lose them.
        env={"OPENBLAS_NUM_THREADS": "1", "LOKY_MAX_MEMORY_LEAK_SIZE": str(sys.maxsize)},
    )
    try:
        yield executor
    finally:
        executor.shutdown(kill_workers=True)
        outbox.close()


def _relay(inbox: Connection) -> None:
    """Workers tend to say the same, so each message is logged once."""
    said = set()
    with inbox, suppress(EOFError):
        while message := inbox.recv():
            if message not in said:
                said.add(message)
                log.log(message[0], "%s", message[1])


class _ToParent(logging.Handler):
    def __init__(self, outbox: Connection) -> None:
        super().__init__()
        self._outbox = outbox

    def emit(self, record: logging.LogRecord) -> None:
        self._outbox.send((record.levelno, record.getMessage()[:_LONGEST_MESSAGE]))


def _start_worker(
    parent: int, outbox: Connection, set_up: Callable[..., None], arguments: tuple[object, ...]
) -> None:
    # The parent handles Ctrl-C. A handler, unlike SIG_IGN, is not passed on to outside parsers.
    signal.signal(signal.SIGINT, lambda *_: None)
    threading.Thread(target=_die_with, args=(parent,), daemon=True).start()
    log.addHandler(_ToParent(outbox))
    log.setLevel(logging.INFO)
    set_up(*arguments)
    # The shared data stays to the end, and trees hold no cycles: looking for garbage is wasted.
    gc.freeze()
    gc.set_threshold(500_000)


def _die_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)
