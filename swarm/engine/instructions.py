"""The compiled form of `simd.py`, in LLVM's vector types.

Nothing here names an instruction set: LLVM lowers these types to AVX-512, AVX2, SSE2, NEON or
scalar code, whichever the processor has.
"""

import itertools
import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing import signature
from numba.extending import models, register_model

from . import simd
from .compiler import primitive
from .simd import WIDTH

_DOUBLES = ir.VectorType(ir.DoubleType(), WIDTH)
_WORDS = ir.VectorType(ir.IntType(64), WIDTH)
_INDEX = ir.IntType(32)


class SimdType(types.Type):
    def __init__(self) -> None:
        super().__init__("Simd")


class RowsType(types.Type):
    def __init__(self) -> None:
        super().__init__("Rows")


@register_model(SimdType)
class _SimdModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: SimdType) -> None:
        super().__init__(manager, kind, _DOUBLES)


@register_model(RowsType)
class _RowsModel(models.StructModel):
    def __init__(self, manager: Any, kind: RowsType) -> None:
        members = [("data", types.CPointer(types.float64)), ("stride", types.intp)]
        super().__init__(manager, kind, members)


SIMD, ROWS = SimdType(), RowsType()
REAL, INTEGER = types.float64, types.intp
VECTOR, MATRIX, GENERATOR = REAL[::1], REAL[:, ::1], types.uint64[:, ::1]


def _operands(count: int) -> list[Any]:
    """The signatures of `count` operands, each a vector or a float, not all floats."""
    mixes = itertools.product((SIMD, REAL), repeat=count)
    return [signature(SIMD, *mix) for mix in mixes if SIMD in mix]


def _broadcast(builder: Any, value: Any) -> Any:
    if value.type == _DOUBLES:
        return value
    single = builder.insert_element(_DOUBLES(ir.Undefined), value, _INDEX(0))
    return builder.shuffle_vector(single, single, ir.VectorType(_INDEX, WIDTH)(None))


def _vector_at(builder: Any, data: Any, offset: Any, kind: Any = _DOUBLES) -> Any:
    return builder.bitcast(builder.gep(data, [offset], inbounds=True), kind.as_pointer())


def _row(builder: Any, rows: Any, index: Any) -> Any:
    data, stride = builder.extract_value(rows, 0), builder.extract_value(rows, 1)
    return _vector_at(builder, data, builder.mul(index, stride))


def _rows(context: Any, builder: Any, pointer: Any, stride: Any) -> Any:
    data = builder.bitcast(pointer, ir.DoubleType().as_pointer())
    return cgutils.make_anonymous_struct(builder, [data, stride])


def _array(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return context.make_array(sig.args[0])(context, builder, args[0])


def _register_arithmetic(name: str, instruction: str) -> None:
    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        # `contract` allows fused multiply-adds and nothing else: NaN and inf keep their meaning.
        operands = [_broadcast(builder, value) for value in args]
        return getattr(builder, instruction)(*operands, flags=("contract",))

    for function in (getattr(operator, name), getattr(operator, f"i{name}")):
        primitive(function, *_operands(2))(emit)


def _register_intrinsic(function: Any, name: str) -> None:
    @primitive(function, SIMD(SIMD))
    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        kind = ir.FunctionType(_DOUBLES, [_DOUBLES])
        symbol = f"llvm.{name}.v{WIDTH}f64"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, symbol), args)


for _names in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _register_arithmetic(*_names)
_register_intrinsic(simd.sqrt, "sqrt")
_register_intrinsic(abs, "fabs")


@primitive(operator.neg, SIMD(SIMD))
def _negate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return builder.fneg(args[0])


@primitive(simd.splat, SIMD(REAL))
def _splat(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return _broadcast(builder, args[0])


@primitive(simd.if_less, *_operands(4))
def _if_less(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    left, right, then, otherwise = (_broadcast(builder, value) for value in args)
    return builder.select(builder.fcmp_ordered("<", left, right), then, otherwise)


@primitive(operator.getitem, SIMD(ROWS, INTEGER), REAL(SIMD, INTEGER))
def _read(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    if sig.args[0] == SIMD:
        return builder.extract_element(*args)
    return builder.load(_row(builder, *args), align=8)


@primitive(operator.setitem, types.none(ROWS, INTEGER, SIMD), types.none(ROWS, INTEGER, REAL))
def _write(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    builder.store(_broadcast(builder, args[2]), _row(builder, *args[:2]), align=8)
    return context.get_dummy_value()


@primitive(simd.columns, ROWS(MATRIX, INTEGER))
def _columns(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    array = _array(context, builder, sig, args)
    stride = builder.extract_value(array.shape, 1)
    return _rows(context, builder, _vector_at(builder, array.data, args[1]), stride)


@primitive(simd.skip, ROWS(ROWS, INTEGER))
def _skip(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return _rows(context, builder, _row(builder, *args), builder.extract_value(args[0], 1))


@primitive(simd.registers, ROWS(INTEGER))
def _registers(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    # What does not fit in registers spills to the stack, where vectors that straddle cache lines
    # cost a third of the speed. llvmlite has no name for the attribute that realigns it.
    builder.function.attributes.alignstack = 64
    set.add(builder.function.attributes, '"stackrealign"')
    with builder.goto_entry_block():
        memory = builder.alloca(ir.ArrayType(_DOUBLES, args[0].constant))
    return _rows(context, builder, memory, context.get_constant(INTEGER, WIDTH))


@primitive(simd.load, SIMD(VECTOR, INTEGER))
def _load(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    data = _array(context, builder, sig, args).data
    return builder.load(_vector_at(builder, data, args[1]), align=8)


@primitive(simd.store, types.none(VECTOR, INTEGER, SIMD))
def _store(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    data = _array(context, builder, sig, args).data
    builder.store(args[2], _vector_at(builder, data, args[1]), align=8)
    return context.get_dummy_value()


@primitive(simd.uniform, SIMD(GENERATOR))
def _uniform(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    def word(value: int) -> Any:
        return _WORDS([value] * WIDTH)

    data = _array(context, builder, sig, args).data
    places = [_vector_at(builder, data, _INDEX(row * WIDTH), _WORDS) for row in range(4)]
    s0, s1, s2, s3 = (builder.load(place, align=8) for place in places)
    drawn = builder.add(s0, s3)
    even, odd = builder.xor(s2, s0), builder.xor(s3, s1)
    following = (
        builder.xor(s0, odd),
        builder.xor(s1, even),
        builder.xor(even, builder.shl(s1, word(17))),
        builder.or_(builder.shl(odd, word(45)), builder.lshr(odd, word(19))),
    )
    for place, value in zip(places, following, strict=True):
        builder.store(value, place, align=8)
    # The top 52 bits become the fraction of a number in [1, 2).
    bits = builder.or_(builder.lshr(drawn, word(12)), word(0x3FF << 52))
    return builder.fsub(builder.bitcast(bits, _DOUBLES), _DOUBLES([1.0] * WIDTH))
