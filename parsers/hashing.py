"""Hashing inside kernels. Importing this imports numba."""

from rehang.parsers.compiling import inlined


@inlined
def mix(hashed: int, value: int) -> int:
    """A hash of both, in 64 bits that wrap around."""
    hashed = (hashed ^ value) * 0x2545F4914F6CDD1D + 0x632BE59BD9B4E019
    return hashed ^ (hashed >> 29)
