"""Running tasks on this machine's cores or on a Dask cluster, through one code path."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, as_completed
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from rehang.harness.execution.processes import local_executor
from rehang.harness.execution.progress import track
from rehang.harness.execution.shared_data import call, install
from rehang.harness.store.fingerprint import code_digest
from rehang.treebank.errors import RehangError
from rehang.treebank.speed import garbage_collection_paused

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Result = TypeVar("Result")

WORKER_BYTES = 500_000_000
BYTES_PER_WORD = 1_500
_CGROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@dataclass(frozen=True)
class Workers:
    """At most `jobs` local processes (by default, as many as fit), or the cluster at an address."""

    jobs: int | None = None
    cluster: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise RehangError(f"The number of workers must be 1 or more; got {self.jobs}.")

    def run(
        self,
        function: Callable[[Shared, Task], Result],
        shared: Shared,
        tasks: Sequence[Task],
        *,
        words: int,
        description: str,
    ) -> Iterator[tuple[int, Result]]:
        """Yield each task's index and `function(shared, task)`, as they finish."""
        with WorkerPool(self, shared, words) as pool:
            yield from pool.run(function, tasks, description)

    def local_count(self, words: int, parser_bytes: int = 0) -> int:
        from loky import cpu_count

        fitting = available_memory() // (WORKER_BYTES + BYTES_PER_WORD * words + parser_bytes)
        return max(1, min(self.jobs or sys.maxsize, int(cpu_count()), fitting))


def available_memory() -> int:
    import psutil

    available = [psutil.virtual_memory().available]
    for path in _CGROUP_LIMITS:
        with suppress(OSError, ValueError):  # No such file, or "max" for no limit.
            available.append(int(Path(path).read_text()) - psutil.Process().memory_info().rss)
    if megabytes := os.environ.get("SLURM_MEM_PER_NODE", "").lstrip("0"):
        available.append(int(megabytes) << 20)
    return min(available)


class WorkerPool(Generic[Shared], ExitStack):
    """Workers that hold `shared` for several rounds of tasks. They start when first needed."""

    def __init__(self, workers: Workers, shared: Shared, words: int, parser_bytes: int = 0) -> None:
        super().__init__()
        self._workers, self._shared, self._needs = workers, shared, (words, parser_bytes)
        self._key = f"rehang-{os.urandom(8).hex()}"
        self._executor: Executor | None = None

    def run(
        self, function: Callable[[Shared, Task], Result], tasks: Sequence[Task], description: str
    ) -> Iterator[tuple[int, Result]]:
        if tasks:
            yield from track(self._results(function, tasks), len(tasks), description)

    def _results(
        self, function: Callable[[Shared, Task], Result], tasks: Sequence[Task]
    ) -> Iterator[tuple[int, Result]]:
        self._executor = self._executor or self._start(len(tasks))
        if self._executor is None:
            yield from ((index, function(self._shared, task)) for index, task in enumerate(tasks))
            return
        code = code_digest(function.__module__)
        futures = {
            self._executor.submit(call, self._key, code, function, task): index
            for index, task in enumerate(tasks)
        }
        try:
            for future in as_completed(list(futures)):
                yield futures.pop(future), future.result()
        except BrokenExecutor:
            raise RehangError(
                "A worker died, perhaps for lack of memory. Finished cells are kept: "
                "repeat the command with -j 1 to go on."
            ) from None

    def _start(self, tasks: int) -> Executor | None:
        count = min(self._workers.local_count(*self._needs), tasks)
        if count == 1 and not self._workers.cluster:
            return None
        from loky.backend.reduction import dumps

        with garbage_collection_paused():
            packed = bytes(dumps(self._shared))
        if self._workers.cluster:
            try:
                from rehang.harness.execution.cluster import cluster_executor
            except ImportError:
                raise RehangError("--cluster needs Dask: pip install 'rehang[cluster]'.") from None
            return self.enter_context(cluster_executor(self._workers.cluster, self._key, packed))
        return self.enter_context(local_executor(count, install, self._key, packed))
