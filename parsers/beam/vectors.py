"""Operations on whole vectors, which numba would otherwise run one number at a time.

Each takes contiguous arrays and the numbers of their rows, and checks no bounds.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic

LANES = 16
"""How many parser states are hashed at once."""
HIDDEN = 64
"""The length of the labeller's vectors."""
MULTIPLIER = 0x2C1B3C6D

_I32, _I64, _F32 = ir.IntType(32), ir.IntType(64), ir.FloatType()
_LANES = ir.VectorType(_I32, LANES)
_SCORES = ir.VectorType(ir.IntType(16), 4)
_FLOATS = ir.VectorType(_F32, HIDDEN)


class _Emitter:
    """The few LLVM idioms that the operations share."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder = context, builder
        self.arguments = list(zip(signature.args, values, strict=True))

    def number(self, argument: int, wanted: Any) -> Any:
        kind, value = self.arguments[argument]
        return self.context.cast(self.builder, value, kind, wanted)

    def row(self, argument: int, vector: Any, number: int | None = None) -> Any:
        """A pointer to a row of the array at `argument`. By default the next argument numbers it."""
        kind, value = self.arguments[argument]
        data = self.context.make_array(kind)(self.context, self.builder, value).data
        rows = self.builder.bitcast(data, vector.as_pointer())
        return self.builder.gep(rows, [self.number(number or argument + 1, types.intp)])

    def load(self, argument: int, vector: Any) -> Any:
        return self.builder.load(self.row(argument, vector), align=2)

    def repeat(self, value: Any, vector: Any) -> Any:
        first = self.builder.insert_element(vector(None), value, _I32(0))
        return self.builder.shuffle_vector(first, first, ir.VectorType(_I32, vector.count)(None))

    def call(self, name: str, result: Any, *values: Any) -> Any:
        kind = ir.FunctionType(result, [value.type for value in values])
        function = get_or_insert_function(self.builder.module, kind, name)
        return self.builder.call(function, values)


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
def add_scores(_: Any, weights: Any, row: Any, packed: Any) -> Any:
    """Add four int16 weights to four scores packed in an int64. Sums saturate."""

    def emit(code: _Emitter) -> Any:
        scores = code.builder.bitcast(code.number(2, types.int64), _SCORES)
        sums = code.call("llvm.sadd.sat.v4i16", _SCORES, scores, code.load(0, _SCORES))
        return code.builder.bitcast(sums, _I64)

    return _operation(types.int64, (weights, row, packed), emit)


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
