"""Progress and time left, on standard error."""

import logging
import time
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import TypeVar

log = logging.getLogger("rehang")

Item = TypeVar("Item")
SECONDS_BETWEEN_LINES = 10


def duration(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))


def track(items: Iterable[Item], total: int, description: str) -> Iterator[Item]:
    """Pass items through, with a bar on a terminal and a line now and then in a log."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    console = Console(stderr=True)
    text = TextColumn("{task.description}", markup=False)
    bar = Progress(
        BarColumn(24), text, console=console, transient=True, disable=not console.is_terminal
    )
    start = last_line = time.monotonic()
    status = f"{description}: 0 of {total}"
    if bar.disable:
        log.info(status)
    task = bar.add_task(status, total=total)
    if not bar.disable:
        bar.start()
    try:
        for done, item in enumerate(items, 1):
            now = time.monotonic()
            left = duration((now - start) / done * (total - done))
            status = f"{description}: {done} of {total}, about {left} left"
            bar.update(task, completed=done, description=status)
            if bar.disable and done < total and now - last_line > SECONDS_BETWEEN_LINES:
                log.info(status)
                last_line = now
            yield item
    finally:
        if not bar.disable:
            bar.stop()
