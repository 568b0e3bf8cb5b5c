"""Vectors of float32 for Numba kernels.

Numba vectorises only simple inner loops and keeps their sums in memory. A `Vector` is an LLVM vector, so a
kernel can keep a tile of a row in registers while it walks the edges. LLVM maps it to whatever the CPU offers.
Vectors support + - * / < > == with each other and with numbers.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

Vec = Any
"""Annotates a `Vector` value inside a kernel."""

_FLOAT, _INT, _BIT = ir.FloatType(), ir.IntType(32), ir.IntType(1)
_FUSE = ("contract",)


class Vector(types.Type):
    """`lanes` floats, or `lanes` truth values when it comes from a comparison."""

    def __init__(self, lanes: int, is_mask: bool = False) -> None:
        self.lanes, self.llvm = lanes, ir.VectorType(_BIT if is_mask else _FLOAT, lanes)
        super().__init__(f"Vector({lanes}, {is_mask})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def _splat(builder: Any, scalar: Any, lanes: int) -> Any:
    blank = ir.VectorType(scalar.type, lanes)(None)
    return builder.shuffle_vector(
        builder.insert_element(blank, scalar, _INT(0)), blank, ir.VectorType(_INT, lanes)(None)
    )


def _call(builder: Any, name: str, result: Any, *args: Any, **flags: Any) -> Any:
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(result, [a.type for a in args]), name)
    return builder.call(function, args, **flags)


def _lanewise(emit: Callable[..., Any], *operands: Any, is_mask: bool = False) -> Any:
    """Type and code of an operation whose numbers are first copied to every lane."""
    lanes = next(kind.lanes for kind in operands if isinstance(kind, Vector))

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vectors = [
            value if isinstance(kind, Vector) else _splat(builder, context.cast(builder, value, kind, types.f4), lanes)
            for value, kind in zip(args, operands, strict=True)
        ]
        return emit(builder, *vectors)

    return Vector(lanes, is_mask)(*operands), codegen


def _define(emit: Callable[..., Any], *operators: Any, is_mask: bool = False) -> None:
    operation = intrinsic(lambda typing, a, b: _lanewise(emit, a, b, is_mask=is_mask))
    for name in operators:
        overload(name, jit_options={"forceinline": True})(
            lambda a, b: (lambda a, b: operation(a, b)) if Vector in (type(a), type(b)) else None
        )


_define(lambda builder, a, b: builder.fadd(a, b, flags=_FUSE), operator.add, operator.iadd)
_define(lambda builder, a, b: builder.fsub(a, b, flags=_FUSE), operator.sub)
_define(lambda builder, a, b: builder.fmul(a, b, flags=_FUSE), operator.mul)
_define(lambda builder, a, b: builder.fdiv(a, b), operator.truediv)
_define(lambda builder, a, b: builder.fcmp_ordered("<", a, b), operator.lt, is_mask=True)
_define(lambda builder, a, b: builder.fcmp_ordered(">", a, b), operator.gt, is_mask=True)
_define(lambda builder, a, b: builder.fcmp_ordered("==", a, b), operator.eq, is_mask=True)


@intrinsic(prefer_literal=True)
def zeros(typing: Any, lanes: Any) -> Any:
    """`lanes` must be a constant."""
    vector = Vector(lanes.literal_value)
    return vector(lanes), lambda *_: vector.llvm(None)


@intrinsic
def where(typing: Any, mask: Any, a: Any, b: Any) -> Any:
    return _lanewise(lambda builder, *values: builder.select(*values), mask, a, b)


@intrinsic
def sqrt(typing: Any, x: Any) -> Any:
    return _lanewise(lambda builder, v: _call(builder, f"llvm.sqrt.v{x.lanes}f32", v.type, v), x)


@intrinsic
def magnitude(typing: Any, x: Any) -> Any:
    return _lanewise(lambda builder, v: _call(builder, f"llvm.fabs.v{x.lanes}f32", v.type, v), x)


@intrinsic
def low_bits_as_exponent(typing: Any, x: Any) -> Any:
    """Shift each float's lowest nine bits into its sign and exponent."""

    def emit(builder: Any, value: Any) -> Any:
        bits = builder.bitcast(value, ir.VectorType(_INT, x.lanes))
        return builder.bitcast(builder.shl(bits, _splat(builder, _INT(23), x.lanes)), value.type)

    return _lanewise(emit, x)


@intrinsic
def total(typing: Any, x: Any) -> Any:
    """The sum of the lanes."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        name = f"llvm.vector.reduce.fadd.v{x.lanes}f32"
        return _call(builder, name, _FLOAT, _FLOAT(-0.0), args[0], fastmath=("reassoc",))

    return types.f4(x), codegen


def _locate(context: Any, builder: Any, array: Any, args: Any, vector: Vector) -> tuple[Any, Any, Any]:
    """The address of `array.flat[position]`, whether `count` fills the vector, and the mask of the first `count`."""
    data, position, count = context.make_array(array)(context, builder, args[0]).data, args[1], args[2]
    address = builder.bitcast(builder.gep(data, [position]), vector.llvm.as_pointer())
    lane = ir.VectorType(_INT, vector.lanes)(list(range(vector.lanes)))
    mask = builder.icmp_signed("<", lane, _splat(builder, builder.trunc(count, _INT), vector.lanes))
    return address, builder.icmp_signed(">=", count, count.type(vector.lanes)), mask


def _is_flat_float(array: Any) -> bool:
    return array.dtype == types.f4 and array.layout == "C"


@intrinsic
def load(typing: Any, array: Any, position: Any, count: Any, like: Any) -> Any:
    """Up to `count` floats from `array.flat[position]` on, in a vector like `like` whose other lanes are zero."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address, is_full, mask = _locate(context, builder, array, args, like)
        result = cgutils.alloca_once(builder, like.llvm)
        with builder.if_else(is_full, likely=True) as (full, partial):
            with full:
                builder.store(builder.load(address, align=4), result)
            with partial:
                name = f"llvm.masked.load.v{like.lanes}f32.p0"
                builder.store(_call(builder, name, like.llvm, address, _INT(4), mask, like.llvm(None)), result)
        return builder.load(result)

    return (like(array, types.i8, types.i8, like), codegen) if _is_flat_float(array) else None


@intrinsic
def store(typing: Any, array: Any, position: Any, count: Any, value: Any) -> Any:
    """Write up to `count` lanes from `array.flat[position]` on."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address, is_full, mask = _locate(context, builder, array, args, value)
        with builder.if_else(is_full, likely=True) as (full, partial):
            with full:
                builder.store(args[3], address, align=4)
            with partial:
                _call(
                    builder, f"llvm.masked.store.v{value.lanes}f32.p0", ir.VoidType(), args[3], address, _INT(4), mask
                )

    return (types.void(array, types.i8, types.i8, value), codegen) if _is_flat_float(array) else None
