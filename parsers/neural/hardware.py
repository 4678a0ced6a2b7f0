"""Where torch computes, and in what precision, so that results repeat on one machine."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple, Self

import torch


class Hardware(NamedTuple):
    device: torch.device
    dtype: torch.dtype

    @classmethod
    def best(cls) -> Self:
        """A CUDA GPU if there is one, and bfloat16 where it need not be emulated."""
        if torch.cuda.is_available():
            # cuBLAS reads this when it starts, and does not repeat its results without it.
            os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
            device = torch.device("cuda", torch.cuda.current_device())
            native = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            device = torch.device("cpu")
            native = torch.cpu._is_avx512_bf16_supported()
        return cls(device, torch.bfloat16 if native else torch.float32)

    @property
    def name(self) -> str:
        return f"{self.device.type}-{str(self.dtype).removeprefix('torch.')}"

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, self.dtype == torch.bfloat16)

    @contextmanager
    def repeatable(self, seed: int = 0) -> Iterator[None]:
        """Seeded, and on one thread. The caller's settings come back."""
        on_gpu = self.device.type == "cuda"
        debug_mode = torch.get_deterministic_debug_mode()
        if on_gpu:
            torch.set_deterministic_debug_mode("warn")
        try:
            with one_thread(), torch.random.fork_rng([self.device] if on_gpu else []):
                torch.manual_seed(seed % 2**63)
                yield
        finally:
            torch.set_deterministic_debug_mode(debug_mode)


@contextmanager
def one_thread() -> Iterator[None]:
    """Threads change the order of sums, and with it the results."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
