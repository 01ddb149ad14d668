"""A delay by samples, and the RAM that a long one needs."""

from typing import Any

from amaranth import Module, Mux, Shape, Signal
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from ..design.build import RamStyle
from .roles import Role, attributes

# Below this depth, registers are the cheaper store.
_MIN_RAM_DEPTH = 8
# Up to this depth the tools choose, and take LUTs where those can be RAM. Twice as deep, a bit of
# a word would take ten LUTs in an ECP5 or a Gowin part, which doubles a lane.
_MOST_LUT_RAM_DEPTH = 32
# Quartus takes blocks unless told otherwise. Where a family has no M20K, it uses what there is.
_IN_QUARTUS = {"auto": "", "block": "M20K, ", "distributed": "MLAB, "}


def ram(word: Shape, depth: int, style: RamStyle, role: Role | None = None) -> Memory:
    """A RAM whose user never reads a word as it is written, nor before it has been."""
    attrs = attributes(role) | {"no_rw_check": 1}
    if style != "auto" or depth > _MOST_LUT_RAM_DEPTH:
        attrs["ram_style"] = "block" if style == "auto" else style
    attrs["ramstyle"] = f"{_IN_QUARTUS[style]}no_rw_check"
    return Memory(shape=word, depth=max(depth, 2), init=[], attrs=attrs)


class SampleDelay(wiring.Component):
    """A delay by whole samples: from the clock after `advance`, `o` holds an earlier `i`, or zero
    if there has been none since reset."""

    def __init__(self, word: Shape, samples: int, style: RamStyle = "auto") -> None:
        self._samples, self._style = samples, style
        super().__init__({"advance": In(1), "i": In(word), "o": Out(word)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        if self._samples < _MIN_RAM_DEPTH:
            line = [Signal.like(self.i, name=f"sample_{n}") for n in range(self._samples)]
            with m.If(self.advance):
                m.d.sync += [b.eq(a) for a, b in zip([self.i, *line], [*line, self.o], strict=True)]
            return m

        # The word that goes in waits a sample in a register, so the ring is `samples` long.
        m.submodules.ring = ring = ram(self.i.shape(), self._samples, self._style)
        write, read = ring.write_port(), ring.read_port()
        newest = Signal(range(self._samples))
        oldest = Signal(range(self._samples), init=1)
        entering = Signal.like(self.i)
        filled = Signal()
        primed = Signal()
        m.d.comb += [
            write.addr.eq(newest),
            write.data.eq(entering),
            write.en.eq(self.advance),
            read.addr.eq(oldest),
            read.en.eq(self.advance),
            self.o.eq(Mux(primed, read.data, 0)),
        ]
        with m.If(self.advance):
            m.d.sync += [
                entering.eq(self.i),
                newest.eq(oldest),
                oldest.eq(Mux(oldest == self._samples - 1, 0, oldest + 1)),
                filled.eq(filled | (oldest == 0)),
                primed.eq(filled),
            ]
        return m
