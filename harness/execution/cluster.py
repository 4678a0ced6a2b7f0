"""A Dask cluster as a plain executor."""

import logging
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import Any

from distributed import Client, KilledWorker, WorkerPlugin

from rehang.harness.execution import shared_data
from rehang.treebank.errors import RehangError

log = logging.getLogger("rehang")


class SharedData(WorkerPlugin):
    """As a plug-in, the data goes once to each worker, also to one that joins or restarts later."""

    def __init__(self, key: str, packed: bytes) -> None:
        self.name, self.packed = key, packed

    def setup(self, worker: Any) -> None:
        shared_data.install(self.name, self.packed)

    def teardown(self, worker: Any) -> None:
        shared_data.uninstall(self.name)


@contextmanager
def cluster_executor(address: str, key: str, packed: bytes) -> Iterator[Executor]:
    try:
        client: Any = Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise RehangError(
            f"No Dask scheduler answers at {address} ({error}). Start one, or mend the address."
        ) from None
    with client:
        client.register_plugin(SharedData(key, packed))
        if not client.nthreads():
            log.warning("The cluster has no workers yet; waiting for one.")
        try:
            yield client.get_executor(pure=False)
        except KilledWorker:
            raise RehangError(
                "One cell killed several of the cluster's workers. Give them more memory, "
                "and repeat the command to go on."
            ) from None
        finally:
            client.unregister_worker_plugin(key)
