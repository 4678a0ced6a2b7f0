"""How Rehang's numba kernels are compiled and cached. Importing this imports numba.

Once it is imported, the first real compilation of any of Rehang's functions logs one message.
"""

import logging
import zlib
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from filelock import FileLock
from numba.core import event

log = logging.getLogger("rehang")

Function = TypeVar("Function", bound=Callable[..., Any])

as_int = cast(Callable[[Any], int], np.int64)
"""Inside a kernel, makes a plain signed integer of a constant or an unsigned one."""

# numba's type hints lack the options below.
_njit: Any = numba.njit
_register: Any = event.register

# Without its runtime, numba cannot allocate, but neither does it count references in inner loops.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(*uses: ModuleType) -> Callable[[Function], Function]:
    """Compile and cache a function that Python calls. It must be given all of its arrays.

    numba notices edits to the function's own file only, so name the other modules that it `uses`.
    """
    sources = b"".join(Path(str(module.__file__)).read_bytes() for module in uses)

    def decorate(function: Function) -> Function:
        function.__qualname__ += f"_{zlib.crc32(sources):08x}"  # This names the cache file.
        try:
            compiled = _njit(cache=True, nogil=True, **_OPTIONS)(function)
        except RuntimeError:  # There is no folder that the cache could be written to.
            return cast(Function, _njit(nogil=True, **_OPTIONS)(function))
        if not numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
            # Of workers that start together, one compiles, and the others then find it cached.
            lock = FileLock(Path(compiled.stats.cache_path, f"{function.__name__}.lock"))
            compiled.compile = lock(compiled.compile)
        return cast(Function, compiled)

    return decorate


def inlined(function: Function) -> Function:
    """Compile a function that only kernels call, into its callers."""
    return cast(Function, _njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


class _Announcer(event.Listener):
    announced = False

    def on_start(self, compilation: Any) -> None:
        module = compilation.data["dispatcher"].py_func.__module__
        if not self.announced and str(module).startswith("rehang."):
            self.announced = True
            log.info("Compiling for this machine. This happens once, and takes under a minute.")

    def on_end(self, compilation: Any) -> None:
        """numba demands this method."""


_register("numba:compile", _Announcer())
