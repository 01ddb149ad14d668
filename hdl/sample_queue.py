"""From a late stage of the pipeline back to an early one, so that stalls never change a result."""

from amaranth import Module, Signal, Value
from amaranth.lib.memory import Memory
from amaranth.utils import ceil_log2

from .stages import delayed


def sample_queue(m: Module, value: Value, arrives: Value, taken: Value, samples: int) -> Value:
    """Each sample's `value` arrives by the clock and leaves by the sample.

    While `taken` marks a sample, this gives the value of the one `samples` before it, which must
    have arrived on an earlier clock. Until there is such a sample it gives anything.
    """
    if samples == 1:
        return delayed(m, "queued", value, enable=arrives)
    bits = ceil_log2(samples)
    m.submodules.ring = ring = Memory(shape=value.shape(), depth=1 << bits, init=[])
    write, read = ring.write_port(), ring.read_port(domain="comb")
    write_at = Signal(bits)
    read_at = Signal(bits, init=-samples % (1 << bits))
    m.d.comb += [
        write.addr.eq(write_at),
        write.data.eq(value),
        write.en.eq(arrives),
        read.addr.eq(read_at),
    ]
    with m.If(arrives):
        m.d.sync += write_at.eq(write_at + 1)
    with m.If(taken):
        m.d.sync += read_at.eq(read_at + 1)
    return read.data
