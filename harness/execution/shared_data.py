"""In a worker: the data that it got once, and that all its tasks share."""

import pickle
from collections.abc import Callable
from typing import Any

from rehang.harness.store.fingerprint import code_digest
from rehang.treebank.errors import RehangError
from rehang.treebank.speed import garbage_collection_paused

_installed: dict[str, Any] = {}
"""By pool: a cluster's worker may serve several."""


def install(key: str, packed: bytes) -> None:
    with garbage_collection_paused():
        _installed[key] = pickle.loads(packed)


def uninstall(key: str) -> None:
    _installed.pop(key, None)


def call(key: str, code: str, function: Callable[[Any, Any], Any], task: object) -> Any:
    if code != code_digest(function.__module__):
        raise RehangError("A worker runs other Rehang code than this process. Install the same.")
    return function(_installed[key], task)
