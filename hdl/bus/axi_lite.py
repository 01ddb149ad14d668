"""The AXI4-Lite register bank."""

from dataclasses import replace
from functools import reduce
from operator import or_
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out, Signature
from amaranth.utils import ceil_log2

from ...design.interface import Group, Interface, Port
from ..fixed import wire
from ..meter import readings
from ..registers_map import WORD_BITS, WORD_BYTES, Register, RegisterMap, Word
from ..signatures import members

SLVERR = 0b10


def bus_ports(registers: RegisterMap) -> list[Port]:
    address = registers.address_bits
    ports = [
        Port("s_axil_awaddr", "in", address, "AXI4-Lite: the byte address to write"),
        Port("s_axil_awvalid", "in", 1, "a write address is offered"),
        Port("s_axil_awready", "out", 1, "it is taken, together with the data"),
        Port("s_axil_wdata", "in", WORD_BITS, "the word to write"),
        Port("s_axil_wstrb", "in", WORD_BYTES, "which of its bytes to write", 0b1111),
        Port("s_axil_wvalid", "in", 1, "write data is offered"),
        Port("s_axil_wready", "out", 1, "it is taken, together with the address"),
        Port("s_axil_bresp", "out", 2, "OKAY, or SLVERR for an address that cannot be written"),
        Port("s_axil_bvalid", "out", 1, "the write is done"),
        Port("s_axil_bready", "in", 1, "the master can take that response", 1),
        Port("s_axil_araddr", "in", address, "the byte address to read"),
        Port("s_axil_arvalid", "in", 1, "a read address is offered"),
        Port("s_axil_arready", "out", 1, "it is taken"),
        Port("s_axil_rdata", "out", WORD_BITS, "the word read"),
        Port("s_axil_rresp", "out", 2, "OKAY, or SLVERR for an address with no register"),
        Port("s_axil_rvalid", "out", 1, "the word is offered"),
        Port("s_axil_rready", "in", 1, "the master can take it", 1),
    ]
    return [replace(port, group=Group.BUS) for port in ports]


class RegisterBank(wiring.Component):
    """AXI4-Lite registers. An access takes effect on the clock of its address handshake: after a
    sample accepted on that clock, and before the next.

    One access is served at a time, reads and writes in turn, and every bus output is a register.
    To write part of a weight the bank reads it first, and `hold` keeps samples out meanwhile.
    """

    def __init__(self, registers: RegisterMap, interface: Interface) -> None:
        self._map, self._interface = registers, interface
        self._settings = [setting.name for setting in interface.settings]
        self.outer = bus_ports(registers)
        self.banked = interface.ports_in(Group.SETTING, Group.EVENT)
        super().__init__(
            {
                **members(self.outer),
                **Signature(members(self.banked)).flip().members,
                "readings": In(readings(interface)),
                "restarting": Out(1),
                "control": Out(registers["control"].format.bits),
                **({"hold": Out(1)} if "weight" in registers else {}),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        writing = Signal()
        address = Signal(len(self.s_axil_awaddr) - 2, name="word_address")
        # An access passes through these, one at a time. It is `taking` during its handshake.
        decoding, choosing, taking, finishing = (
            Signal(name=name) for name in ("decoding", "choosing", "taking", "finishing")
        )
        fetching = Signal(int("weight" in self._map))
        idle = wire(
            m, "idle", ~Cat(decoding, choosing, fetching, taking, finishing, self.busy).any()
        )
        write_waits = self.s_axil_awvalid & self.s_axil_wvalid & ~self.s_axil_bvalid
        write_waits = wire(m, "write_waits", write_waits)
        read_waits = wire(m, "read_waits", self.s_axil_arvalid & ~self.s_axil_rvalid)
        writes_next = wire(m, "writes_next", write_waits & ~(read_waits & writing))
        starts = wire(m, "starts", idle & (write_waits | read_waits))
        with m.If(starts):
            m.d.sync += [
                writing.eq(writes_next),
                address.eq(Mux(writes_next, self.s_axil_awaddr[2:], self.s_axil_araddr[2:])),
            ]

        chosen = self._decode(m, address)
        writes = wire(m, "writes", taking & writing)
        bytes_written = Cat(bit.replicate(8) for bit in self.s_axil_wstrb)
        written = wire(m, "bits_written", bytes_written)
        ones = wire(m, "ones_written", written & self.s_axil_wdata)

        def merged(register: Register, old: Value) -> tuple[Value, Value]:
            """The register's value after this write, and which of its bits that replaces."""
            words = register.words[::-1]
            mask = Cat(Mux(chosen[word.name], written[: word.bits], 0) for word in words)
            mask = wire(m, f"{register.name}_mask", mask)
            data = Cat(self.s_axil_wdata[: word.bits] for word in words)
            return old & ~mask | data & mask, mask

        values: dict[str, Value] = {"flags": Signal(len(self.saturated), name="flags")}
        for name in ("control", *self._settings):
            values[name] = getattr(self, name)
            for word in self._map[name].words:
                for low in range(0, word.bits, 8):
                    high = min(low + 8, word.bits)
                    with m.If(writes & chosen[word.name] & self.s_axil_wstrb[low // 8]):
                        part = values[name][word.low + low : word.low + high]
                        m.d.sync += part.eq(self.s_axil_wdata[low:high])

        takes: Value = choosing
        if "weight" in self._map:
            weight = self._map["weight"]
            values["weight"] = self.weight_rdata
            new_weight, mask = merged(weight, self.weight_rdata)
            partial = wire(m, "partial", mask.any() & ~mask.all())
            must_fetch = wire(m, "must_fetch", choosing & writing & partial)
            reads = taking & ~writing & Cat(chosen[word.name] for word in weight.words).any()
            m.d.comb += [
                self.weight_address.eq(address),
                self.weight_wdata.eq(new_weight),
                self.weight_load.eq(writes & mask.any()),
                self.weight_read.eq(must_fetch | reads),
            ]
            m.d.sync += [
                self.hold.eq(must_fetch | fetching),
                fetching.eq(must_fetch | fetching & self.busy),
            ]
            takes = wire(m, "takes_next", choosing & ~must_fetch | fetching & ~self.busy)

        finished = wire(m, "finished", finishing & ~self.busy)
        m.d.sync += [
            decoding.eq(starts),
            choosing.eq(decoding),
            taking.eq(takes),
            finishing.eq(taking | finishing & self.busy),
            self.s_axil_awready.eq(takes & writing),
            self.s_axil_arready.eq(takes & ~writing),
        ]
        m.d.comb += self.s_axil_wready.eq(self.s_axil_awready)

        # The core's flags last a clock each, and stick here, so that one can be cleared alone.
        flags, restarting = values["flags"], self.restarting
        cleared = wire(m, "cleared", Mux(writes & chosen["flags"], ones[: len(flags)], 0))
        m.d.comb += [
            self.clear_saturated.eq(1),
            self.restart.eq(writes & chosen["command"] & ones[0]),
        ]
        m.d.sync += [
            restarting.eq(self.restart | restarting & self.busy),
            flags.eq(Mux(restarting, 0, flags & ~cleared | self.saturated)),
        ]
        self._read_meter(m, chosen, values)
        self._respond(m, chosen, values, finished & writing, finished & ~writing)
        return m

    def _read_meter(self, m: Module, chosen: dict[str, Value], values: dict[str, Value]) -> None:
        meter, readings = self._interface.meter, self.readings
        for name in meter.registers:
            value = Cat(Const(0, meter.padding), getattr(readings, name))
            values[name] = wire(m, name, value)
        # To swap the two choices takes less logic than to swap the powers back.
        for words in zip(*(self._map[name].words for name in meter.registers), strict=True):
            pair = [chosen[word.name] for word in words]
            for word, own, other in zip(words, pair, pair[::-1], strict=True):
                chosen[word.name] = wire(m, f"{word.name}_due", Mux(readings.swapped, other, own))
        if "status" in self._map:
            values["status"] = status = Signal(self._map["status"].format.bits)
            for field in self._map["status"].fields:
                m.d.comb += status[field.low].eq(getattr(readings, field.name))

    def _decode(self, m: Module, address: Value) -> dict[str, Value]:
        """For each word of the map, whether it is the one addressed, a clock later."""
        chosen: dict[str, Value] = {}
        for register in self._map:
            index_bits = ceil_log2(register.count)
            for word in register.words:
                hit = address[index_bits:] == word.offset // WORD_BYTES >> index_bits
                if register.count < 1 << index_bits:
                    hit &= address[:index_bits] < register.count
                chosen[word.name] = Signal(name=f"{word.name}_chosen")
                m.d.sync += chosen[word.name].eq(hit)
        return chosen

    def _respond(
        self,
        m: Module,
        chosen: dict[str, Value],
        values: dict[str, Value],
        write_done: Value,
        read_done: Value,
    ) -> None:
        def word_read(register: Register, word: Word) -> Value:
            value = values.get(register.name, Const(register.reset, register.format.bits))
            bits = value[word.low : word.low + word.bits]
            if register.format.signed and word == register.words[0]:
                bits = Cat(bits, bits[-1].replicate(WORD_BITS - word.bits))
            return wire(m, f"{word.name}_read_data", Mux(chosen[word.name], bits, 0))

        words = [(register, word) for register in self._map for word in register.words]
        data = reduce(or_, (word_read(r, word) for r, word in words if r.access != "wo"))
        writable = Cat(chosen[word.name] for r, word in words if r.access != "ro").any()
        with m.If(self.s_axil_bready):
            m.d.sync += self.s_axil_bvalid.eq(0)
        with m.If(write_done):
            m.d.sync += [self.s_axil_bvalid.eq(1), self.s_axil_bresp.eq(Mux(writable, 0, SLVERR))]
        with m.If(self.s_axil_rready):
            m.d.sync += self.s_axil_rvalid.eq(0)
        with m.If(read_done):
            m.d.sync += [
                self.s_axil_rvalid.eq(1),
                self.s_axil_rdata.eq(data),
                self.s_axil_rresp.eq(Mux(Cat(*chosen.values()).any(), 0, SLVERR)),
            ]
