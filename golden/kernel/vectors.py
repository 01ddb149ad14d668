"""A short vector of integers for Numba, which LLVM maps onto whatever SIMD the processor has.

Numba widens scalar integers to 64 bits, and its loop vectoriser spends longer on run-time checks
than 64 taps take. With these types the kernel says what it means. Arithmetic wraps at the width
of the left operand's words; the right operand is a vector or an integer. A comparison gives −1
where it holds and 0 elsewhere.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

LANES = 16
# Numba's own annotations would have callers pass the typing context.
intrinsic: Callable[[Any], Any] = extending.intrinsic


class Vector(types.Type):
    def __init__(self, bits: int) -> None:
        self.bits = bits
        self.llvm = ir.VectorType(ir.IntType(bits), LANES)
        super().__init__(f"Vector{LANES}x{bits}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def _resized(builder: Any, value: Any, bits: int, vector: Vector, target: Any) -> Any:
    return (builder.sext if bits < vector.bits else builder.trunc)(value, target)


def _as_vector(builder: Any, value: Any, kind: Any, vector: Vector) -> Any:
    if isinstance(kind, Vector):
        return _resized(builder, value, kind.bits, vector, vector.llvm)
    word = _resized(builder, value, kind.bitwidth, vector, vector.llvm.element)
    first = builder.insert_element(vector.llvm(None), word, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _define(function: Callable[..., Any], build: Callable[[Any, Any, Any], Any]) -> None:
    @type_callable(function)
    def typer(_context: Any) -> Any:
        return lambda left, right: left if isinstance(left, Vector) else None

    @lower_builtin(function, Vector, Vector)
    @lower_builtin(function, Vector, types.Integer)
    def lower(_context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector, kind = signature.args
        return build(builder, values[0], _as_vector(builder, values[1], kind, vector))


for _name, _instruction in {
    "add": "add",
    "sub": "sub",
    "mul": "mul",
    "and": "and_",
    "xor": "xor",
    "lshift": "shl",
    "rshift": "ashr",
}.items():
    for _function in (f"__{_name}__", f"__i{_name}__"):
        _define(getattr(operator, _function), getattr(ir.IRBuilder, _instruction))
_define(operator.gt, lambda b, left, right: b.sext(b.icmp_signed(">", left, right), left.type))
_define(min, lambda b, left, right: b.select(b.icmp_signed("<", left, right), left, right))
_define(max, lambda b, left, right: b.select(b.icmp_signed(">", left, right), left, right))


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    vector = Vector(signature.args[0].dtype.bitwidth)
    return builder.bitcast(builder.gep(array.data, [values[1]]), vector.llvm.as_pointer())


@intrinsic
def load(_typing: Any, array: Any, start: Any) -> Any:
    """array[start : start + LANES], unchecked."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4)

    return Vector(array.dtype.bitwidth)(array, types.intp), lower


@intrinsic
def store(_typing: Any, array: Any, start: Any, vector: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return types.none(array, types.intp, vector), lower


@intrinsic
def zeros(_typing: Any, word: Any) -> Any:
    """Zeros as wide as the integer `word`."""
    vector = Vector(word.bitwidth)
    return vector(word), lambda *_: vector.llvm(None)


@intrinsic
def sign(_typing: Any, vector: Any) -> Any:
    """−1 in the negative lanes, 0 in the others."""

    def lower(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.sext(builder.icmp_signed("<", values[0], vector.llvm(None)), vector.llvm)

    return vector(vector), lower


def _reduction(operation: str) -> Any:
    @intrinsic
    def reduce(_typing: Any, vector: Any) -> Any:
        def lower(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            name = f"llvm.vector.reduce.{operation}.v{LANES}i{vector.bits}"
            kind = ir.FunctionType(vector.llvm.element, [vector.llvm])
            function = cgutils.get_or_insert_function(builder.module, kind, name)
            return builder.sext(builder.call(function, values), ir.IntType(64))

        return types.int64(vector), lower

    return reduce


add_up = _reduction("add")
largest = _reduction("smax")


@intrinsic
def bit_length(_typing: Any, value: Any) -> Any:
    """`int.bit_length` of a scalar that is not negative."""

    def lower(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.sub(ir.IntType(64)(64), builder.ctlz(values[0], ir.IntType(1)(0)))

    return types.int64(types.int64), lower
