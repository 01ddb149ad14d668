"""What software reads of a running core: two powers and its status.

results ─▶ pick ─▶ d, then e ─▶ magnitude ─▶ round ─▶ square ─▶ scale ─▶ two means in a ring
"""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value, signed, unsigned
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out, Signature

from ..design.interface import Interface
from . import signatures
from .fixed import flip, lookup, wire
from .stages import delayed, valid_pipeline
from .words import split, word

_STAGES = ("operand", "magnitude", "coarse", "round", "square", "scale")


def readings(interface: Interface) -> Signature:
    """While `swapped`, each of the two powers is in the other's place."""
    meter = interface.meter
    return signatures.outputs(
        **dict.fromkeys(meter.registers, meter.mean.bits),
        swapped=1,
        **dict.fromkeys(interface.status_bits, 1),
    )


class PowerMeter(wiring.Component):
    """Running means of the squares of e and of d, and the last result's status. It has no
    multiplier, and moves only with results, so stalls change nothing."""

    def __init__(self, interface: Interface) -> None:
        self._meter, self._status = interface.meter, interface.status_bits
        sample = word(interface.sample, interface.lines.parts)
        each = signatures.outputs(y=sample, e=sample)
        last = signatures.outputs(valid=1, y=sample, e=sample, **dict.fromkeys(self._status, 1))
        earlier = signatures.earlier("result", Out(each), interface.samples_per_beat)
        self.watched = Signature({"result": Out(last), **earlier})
        super().__init__(
            {"clear": In(1), **self.watched.flip().members, "readings": Out(readings(interface))}
        )

    def elaborate(self, platform: Any) -> Module:
        m, meter, readings = Module(), self._meter, self.readings
        state = [getattr(readings, name) for name in self._status]
        for name, held in zip(self._status, state, strict=True):
            with m.If(self.result.valid):
                m.d.sync += held.eq(getattr(self.result, name))

        picked, y, e = self._pick(m, state)
        second = Signal()
        operand = Signal(signed(meter.sample.bits), reset_less=True)
        waiting_e = delayed(m, "waiting_e", e, enable=picked)
        m.d.sync += second.eq(picked)
        # Even if e was limited, y + e lies between y and the target, so it fits a sample.
        other = wire(m, "d", y + e, operand.shape()) if meter.other == "d" else y
        either = wire(m, "either", picked | second)
        with m.If(either):
            m.d.sync += operand.eq(Mux(second, waiting_e, other))
        _, *valid = valid_pipeline(m, "valid", either, _STAGES)
        square = self._square(m, operand)

        # Each step moves both means on by one place, so two adders serve the two.
        bits = meter.mean.bits + meter.average_bits
        added = Signal(bits)
        leaked = Signal(bits)
        with m.If(valid[-1]):
            m.d.sync += [
                added.eq(leaked + Cat(Const(0, meter.fine_bits), square)),
                leaked.eq(added - added[meter.average_bits :]),
                readings.swapped.eq(~readings.swapped),
            ]
        for name, total in zip(meter.registers, (added, leaked), strict=True):
            m.d.comb += getattr(readings, name).eq(total[meter.average_bits :])

        with m.If(self.clear):
            cleared = [*state, second, *valid, added, leaked, readings.swapped]
            m.d.sync += [signal.eq(signal.init) for signal in cleared]
        return m

    def _pick(self, m: Module, state: list[Any]) -> tuple[Value, Value, Value]:
        """A strobe that never comes twice in a row, with a code of y and the same one of e.

        The registers that `clear` must reach are added to `state`."""
        meter, beat = self._meter, signatures.in_beat(self, "result")
        dice = Signal(meter.dice_bits, init=1)
        beats_to_skip = Signal(2)
        state += [dice, beats_to_skip]
        picked = wire(m, "picked", self.result.valid & (beats_to_skip == 0))
        with m.If(self.result.valid):
            m.d.sync += beats_to_skip.eq(beats_to_skip[1])
        with m.If(picked):
            m.d.sync += [
                beats_to_skip.eq(Cat(~dice[-1], dice[-1])),
                dice.eq(Cat(dice[-1] ^ dice[-2], dice[:-1])),
            ]
        ys = [part for each in beat for part in split(each.y, meter.parts)]
        es = [part for each in beat for part in split(each.e, meter.parts)]
        if len(es) == 1:
            return picked, ys[0], es[0]

        place = Signal(range(len(es)))
        chosen = Signal()
        state += [place, chosen]
        m.d.sync += chosen.eq(picked)
        with m.If(picked):
            m.d.sync += place.eq(Mux(place == len(es) - 1, 0, place + 1))
        y, e = (
            delayed(m, name, _nth(codes, place), enable=picked)
            for name, codes in (("chosen_y", ys), ("chosen_e", es))
        )
        return chosen, y, e

    def _square(self, m: Module, operand: Value) -> Value:
        """The operand's magnitude, rounded to odd at `mantissa_bits` and squared."""
        bits, kept = len(operand), min(self._meter.mantissa_bits, len(operand))
        negative = operand[-1]
        value = wire(m, "absolute", flip(operand, negative) + negative, unsigned(bits))
        value, shifts = delayed(m, "absolute_after_magnitude", value), Const(0, 0)
        steps = [1 << n for n in reversed(range((bits - kept).bit_length()))]
        half = len(steps) // 2
        for stage, some in (("coarse", steps[:half]), ("round", steps[half:])):
            for step in some:
                left = kept + step - 1
                large = wire(m, f"shifts_by_{step}", value[left:].any())
                shifted = Cat(value[: step + 1].any(), value[step + 1 :])
                value = wire(m, f"within_{left}", Mux(large, shifted, value[:left]), unsigned(left))
                shifts = Cat(large, shifts)
            value = delayed(m, f"mantissa_after_{stage}", value)
            shifts = delayed(m, f"shifts_after_{stage}", shifts)
        square = lookup([code * code for code in range(1 << kept)], value, 2 * kept)
        square = delayed(m, "square_after_square", square)
        if steps:
            shifts = delayed(m, "shifts_after_square", shifts)
            square = wire(m, "scaled", square << Cat(0, shifts), unsigned(2 * bits - 1))
        return delayed(m, "square_after_scale", square[: 2 * bits - 1])


def _nth(codes: list[Value], place: Value) -> Value:
    if len(codes) == 1:
        return codes[0]
    bit = (len(codes) - 1).bit_length() - 1
    return Mux(place[bit], _nth(codes[1 << bit :], place), _nth(codes[: 1 << bit], place))
