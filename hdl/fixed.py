"""Fixed-point building blocks. They return expressions, or signals that they name."""

from collections.abc import Sequence

from amaranth import Cat, Const, Module, Mux, Shape, Signal, Value, signed
from amaranth.utils import ceil_log2

from ..design import Format


def shape(fixed: Format) -> Shape:
    return Shape(fixed.bits, fixed.signed)


def wire(m: Module, name: str, value: Value, like: Shape | None = None) -> Signal:
    """`value` under a name, so that the Verilog and the waves have one."""
    signal = Signal(like or value.shape(), name=name)
    m.d.comb += signal.eq(value)
    return signal


def kept(m: Module, name: str, value: Value) -> Signal:
    """A wire through which Yosys may not merge logic. It would make two sums in a row into full
    adders in LUTs, at twice the size of two carry chains."""
    signal = Signal(value.shape(), name=name, attrs={"keep": 1})
    m.d.comb += signal.eq(value)
    return signal


def drop_bits(value: Value, bits: int) -> Value:
    """A signed value without its lowest bits; a negative count appends zeros. Wiring only."""
    if bits < 0:
        return Cat(Const(0, -bits), value).as_signed()
    return value[min(bits, len(value) - 1) :].as_signed()


def carry_to_even(m: Module, value: Value, bits: int) -> Value:
    """The carry that makes `drop_bits(value, bits)` round to nearest, ties to even."""
    if bits <= 0:
        return Const(0, 1)
    extended = Cat(value, value[-1].replicate(max(bits + 1 - len(value), 0)))
    odd_or_above_half = wire(
        m, "odd_or_above_half", Cat(extended[: bits - 1], extended[bits]).any()
    )
    return wire(m, "round_up", extended[bits - 1] & odd_or_above_half)


def round_half_up(m: Module, name: str, value: Value, bits: int) -> Value:
    """`drop_bits` to the nearest, with a tie going up."""
    return drop_bits(wire(m, name, drop_bits(value, bits - 1) + 1), 1)


def flip(value: Value, negate: Value) -> Value:
    """The ones' complement of a signed value, if `negate`."""
    return (value.as_unsigned() ^ negate.replicate(len(value))).as_signed()


def sign(value: Value) -> Value:
    """−1, 0 or 1."""
    return Cat(value.any(), value[-1]).as_signed()


def add_with_carry(m: Module, name: str, a: Value, b: Value, carry: Value) -> Value:
    """a + b + carry on one carry chain: the carry enters through an extra low bit."""
    return wire(m, name, Cat(1, a).as_signed() + Cat(carry, b).as_signed())[1:].as_signed()


def overflows(value: Value, bits: int) -> Value:
    """Whether a signed value needs more than `bits` bits."""
    top = value[bits - 1 :] if len(value) > bits else Const(0, 2)
    return top[0] ^ top[1] if len(top) == 2 else top.any() & ~top.all()


def saturate(m: Module, name: str, value: Value, bits: int) -> tuple[Value, Value]:
    """The nearest value that fits, and whether that is another."""
    over = wire(m, f"{name}_overflows", overflows(value, bits))
    rail = Cat((~value[-1]).replicate(bits - 1), value[-1]).as_signed()
    fitted = value[:bits].as_signed()
    return wire(m, f"{name}_saturated", Mux(over, rail, fitted), signed(bits)), over


def round_to_symmetric(
    m: Module, suffix: str, value: Value, shift: int, bits: int
) -> tuple[Value, Value]:
    """`value` / 2^shift with ties to even, within ± the top code; and whether it was limited."""
    whole, round_up = drop_bits(value, shift), carry_to_even(m, value, shift)
    # Sign-extended, so that there are always low bits to test.
    whole = wire(m, f"whole{suffix}", whole, signed(max(len(whole), bits + 1)))
    # The ends of the range are found beside the rounding's carry chain, and not after it.
    negative, low = whole[-1], whole[: bits - 1]
    outside = wire(m, f"outside{suffix}", overflows(whole, bits))
    highest = wire(m, f"highest_code{suffix}", ~negative & low.all())
    lowest = wire(m, f"lowest_code{suffix}", negative & ~low.any())
    clipped = wire(m, f"clipped{suffix}", outside | Mux(round_up, highest, lowest))
    at_an_end = wire(m, f"out_of_range{suffix}", outside | highest | lowest)
    rounded = wire(m, f"rounded{suffix}", whole + round_up, signed(bits))
    return Mux(
        at_an_end, Cat(1, (~negative).replicate(bits - 2), negative), rounded.as_unsigned()
    ), clipped


def larger(a: Value, b: Value) -> Value:
    return Mux(a > b, a, b)


def magnitude(value: Value) -> Value:
    """The ones'-complement magnitude: |v| for v ≥ 0 and |v| − 1 below."""
    return value[:-1] ^ value[-1].replicate(len(value) - 1)


def lookup(table: Sequence[int], index: Value, bits: int) -> Value:
    """`table[index]` as logic, which unlike an initialised memory exists on an ASIC too."""
    address_bits = ceil_log2(len(table))
    if len(set(table)) == 1:
        return Const(table[0] % (1 << bits), bits)
    if address_bits > 8:
        half = 1 << (address_bits - 1)
        low, high = lookup(table[:half], index, bits), lookup(table[half:], index, bits)
        return Mux(index[address_bits - 1], high, low)
    columns = (
        Const(sum((entry >> bit & 1) << row for row, entry in enumerate(table)), 1 << address_bits)
        for bit in range(bits)
    )
    return Cat(column.bit_select(index[:address_bits], 1) for column in columns)
