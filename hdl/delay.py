"""Delays by clocks and by samples, and the RAM that long ones need."""

from typing import Any

from amaranth import Module, Mux, Shape, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from ..design import Design
from .fixed import wire

# Below these depths, registers or LUTs are the cheaper store.
_MIN_RAM_DEPTH = 8
_MIN_BLOCK_RAM_DEPTH = 32


def delayed(
    m: Module, name: str, value: Value, clocks: int = 1, *, enable: Value | None = None
) -> Value:
    """Data, `clocks` later; with `enable`, only clocks on which that is high count."""
    for clock in range(clocks):
        suffix = f"_{clock + 1}" if clocks > 1 else ""
        register = Signal(value.shape(), name=name + suffix, reset_less=True)
        if enable is None:
            m.d.sync += register.eq(value)
        else:
            with m.If(enable):
                m.d.sync += register.eq(value)
        value = register
    return value


def carried(m: Module, design: Design, name: str, value: Value, clocks: int = 1) -> Value:
    """A sample's `value`, `clocks` later. Only a pipelined core has several samples under way, so
    only it needs the registers."""
    return delayed(m, name, value, clocks * (design.architecture == "pipelined"))


def stage(m: Module, name: str, value: Value, registered: bool) -> Value:
    """A pipeline register, or in the parallel core just a named wire."""
    return delayed(m, name, value) if registered else wire(m, name, value)


def strobes(m: Module, name: str, strobe: Value, clocks: int) -> list[Value]:
    """A control bit after 0, 1, … `clocks` clocks. Unlike data, it is cleared by reset."""
    chain = [strobe]
    for clock in range(clocks):
        chain.append(Signal(name=f"{name}_{clock + 1}"))
        m.d.sync += chain[-1].eq(chain[-2])
    return chain


def ram(word: Shape, depth: int) -> Memory:
    """A RAM whose user never reads a word as it is written, nor before it has been."""
    attributes: dict[str, Any] = {"no_rw_check": 1}
    if depth >= _MIN_BLOCK_RAM_DEPTH:
        attributes["ram_style"] = "block"
    return Memory(shape=word, depth=max(depth, 2), init=[], attrs=attributes)


class SampleDelay(wiring.Component):
    """From the clock after `advance`, `o` holds the `i` of `samples` advances earlier, or zero
    if there has been none since reset."""

    def __init__(self, word: Shape, samples: int) -> None:
        self._samples = samples
        super().__init__({"advance": In(1), "i": In(word), "o": Out(word)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        if self._samples < _MIN_RAM_DEPTH:
            line = [Signal.like(self.i, name=f"held_{n}") for n in range(self._samples)]
            with m.If(self.advance):
                m.d.sync += [b.eq(a) for a, b in zip([self.i, *line], [*line, self.o], strict=True)]
            return m

        # The word that goes in waits a sample in a register, so the ring is `samples` long.
        m.submodules.ring = ring = ram(self.i.shape(), self._samples)
        write, read = ring.write_port(), ring.read_port()
        newest = Signal(range(self._samples))
        oldest = Signal(range(self._samples), init=1)
        held = Signal.like(self.i)
        filled = Signal()
        primed = Signal()
        m.d.comb += [
            write.addr.eq(newest),
            write.data.eq(held),
            write.en.eq(self.advance),
            read.addr.eq(oldest),
            read.en.eq(self.advance),
            self.o.eq(Mux(primed, read.data, 0)),
        ]
        with m.If(self.advance):
            m.d.sync += [
                held.eq(self.i),
                newest.eq(oldest),
                oldest.eq(Mux(oldest == self._samples - 1, 0, oldest + 1)),
                filled.eq(filled | (oldest == 0)),
                primed.eq(filled),
            ]
        return m
