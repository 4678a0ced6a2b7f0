"""Operations on whole vectors, which numba would otherwise run one number at a time.

Each takes contiguous arrays and the numbers of their rows, and checks no bounds.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending
from numba.core import cgutils as numba_cgutils
from numba.core import types as numba_types
from numpy.typing import DTypeLike, NDArray

# numba's type hints do not cover code generation.
types: Any = numba_types
cgutils: Any = numba_cgutils
intrinsic: Callable[[Any], Callable[..., Any]] = extending.intrinsic

LANES = 16
"""How many parser states are hashed at once."""
HIDDEN = 64
"""The length of the labeller's vectors."""
MULTIPLIER = 0x2C1B3C6D
"""Mixes each atom into a 32-bit hash."""

_CACHE_LINE = 64
_I16, _I32, _I64 = map(ir.IntType, (16, 32, 64))
_LANES = ir.VectorType(_I32, LANES)
_SCORES, _SUMS = ir.VectorType(_I16, 4), ir.VectorType(_I32, 4)
_FLOATS = ir.VectorType(ir.FloatType(), HIDDEN)


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """An array that starts on a cache line, so that no vector in it lies across two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    room = np.zeros(size + _CACHE_LINE, np.uint8)
    skipped = -room.ctypes.data % _CACHE_LINE
    return room[skipped : skipped + size].view(dtype).reshape(shape)


class _Emitter:
    """The few LLVM idioms that the operations share."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder = context, builder
        self.arguments = list(zip(signature.args, values, strict=True))

    def number(self, argument: int, wanted: Any) -> Any:
        kind, value = self.arguments[argument]
        return self.context.cast(self.builder, value, kind, wanted)

    def data(self, argument: int, vector: Any) -> Any:
        kind, value = self.arguments[argument]
        data = self.context.make_array(kind)(self.context, self.builder, value).data
        return self.builder.bitcast(data, vector.as_pointer())

    def row(self, argument: int, vector: Any, number: int | None = None) -> Any:
        """A pointer to a row of an array. By default, the next argument is its number."""
        index = self.number(number or argument + 1, types.int64)
        return self.builder.gep(self.data(argument, vector), [index])

    def load(self, argument: int, vector: Any) -> Any:
        return self.builder.load(self.row(argument, vector), align=4)

    def repeat(self, value: Any, vector: Any) -> Any:
        first = self.builder.insert_element(vector(None), value, _I32(0))
        return self.builder.shuffle_vector(first, first, ir.VectorType(_I32, vector.count)(None))


def _operation(result: Any, arguments: tuple[Any, ...], emit: Callable[[_Emitter], Any]) -> Any:
    def generate(context: Any, *rest: Any) -> Any:
        value = emit(_Emitter(context, *rest))
        return context.get_dummy_value() if result is types.void else value

    return result(*arguments), generate


@intrinsic
def hash_lanes(
    _: Any, out: Any, row: Any, atoms: Any, a: Any, b: Any, c: Any, d: Any, seed: Any, shift: Any
) -> Any:
    """In every lane, `out[row]` = a hash of `seed` and rows a to d of `atoms`, `>> shift`."""

    def emit(code: _Emitter) -> None:
        build = code.builder
        mixed = code.repeat(code.number(7, types.uint32), _LANES)
        for argument in range(3, 7):
            atom = build.load(code.row(2, _LANES, argument), align=4)
            mixed = build.mul(build.xor(mixed, atom), _LANES([MULTIPLIER] * LANES))
        rows = build.lshr(mixed, code.repeat(code.number(8, types.uint32), _LANES))
        build.store(rows, code.row(0, _LANES), align=4)

    return _operation(types.void, (out, row, atoms, a, b, c, d, seed, shift), emit)


@intrinsic
def prefetch(_: Any, weights: Any, row: Any) -> Any:
    """Start loading `weights[row]` into the processor's cache, without waiting for it."""

    def emit(code: _Emitter) -> None:
        address = code.builder.bitcast(code.row(0, _SCORES), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _I32, _I32, _I32])
        function = cgutils.get_or_insert_function(code.builder.module, kind, "llvm.prefetch.p0")
        for_reading, into_all_levels, as_data = _I32(0), _I32(3), _I32(1)
        code.builder.call(function, [address, for_reading, into_all_levels, as_data])

    return _operation(types.void, (weights, row), emit)


@intrinsic
def sum_scores(_: Any, weights: Any, features: Any, lane: Any, count: Any) -> Any:
    """`weights[features[:count, lane]].sum(axis=0)`, as a tuple of four."""
    result = types.UniTuple(types.int32, 4)

    def emit(code: _Emitter) -> Any:
        build = code.builder
        sums = cgutils.alloca_once_value(build, _SUMS(None))
        table, first = code.data(0, _SCORES), code.row(1, _I32)
        with cgutils.for_range(build, code.number(3, types.int64)) as loop:
            feature = build.load(build.gep(first, [build.mul(loop.index, _I64(LANES))]))
            scores = build.load(build.gep(table, [build.zext(feature, _I64)]), align=2)
            build.store(build.add(build.load(sums), build.sext(scores, _SUMS)), sums)
        totals = [build.extract_element(build.load(sums), _I32(n)) for n in range(4)]
        return code.context.make_tuple(build, result, totals)

    return _operation(result, (weights, features, lane, count), emit)


@intrinsic
def add_rows(_: Any, target: Any, row: Any, source: Any, picks: Any, first: Any, count: Any) -> Any:
    """`target[row] += source[picks.flat[first : first + count]].sum(axis=0)`, for uint16 picks."""

    def emit(code: _Emitter) -> None:
        build = code.builder
        sums = cgutils.alloca_once_value(build, code.load(0, _FLOATS))
        table, numbers = code.data(2, _FLOATS), code.row(3, _I16)
        with cgutils.for_range(build, code.number(5, types.int64)) as loop:
            number = build.zext(build.load(build.gep(numbers, [loop.index])), _I64)
            vector = build.load(build.gep(table, [number]), align=4)
            build.store(build.fadd(build.load(sums), vector), sums)
        build.store(build.load(sums), code.row(0, _FLOATS), align=4)

    return _operation(types.void, (target, row, source, picks, first, count), emit)


@intrinsic
def add_scaled(_: Any, target: Any, row: Any, source: Any, source_row: Any, factor: Any) -> Any:
    """`target[row] += source[source_row] * factor`"""

    def emit(code: _Emitter) -> None:
        factors = code.repeat(code.number(4, types.float32), _FLOATS)
        step = code.builder.fmul(code.load(2, _FLOATS), factors)
        code.builder.store(
            code.builder.fadd(code.load(0, _FLOATS), step), code.row(0, _FLOATS), align=4
        )

    return _operation(types.void, (target, row, source, source_row, factor), emit)


@intrinsic
def dot(_: Any, left: Any, row: Any, right: Any, right_row: Any) -> Any:
    """`left[row] @ right[right_row]`, summed in the same order on every machine."""

    def emit(code: _Emitter) -> Any:
        build = code.builder
        terms = build.fmul(code.load(0, _FLOATS), code.load(2, _FLOATS))
        while (half := terms.type.count // 2) > 0:
            picks = (ir.VectorType(_I32, half)(list(range(n, n + half))) for n in (0, half))
            terms = build.fadd(*(build.shuffle_vector(terms, terms, pick) for pick in picks))
        return build.extract_element(terms, _I32(0))

    return _operation(types.float32, (left, row, right, right_row), emit)
