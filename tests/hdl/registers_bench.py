"""cocotb tests of the register bank, which test_registers.py runs.

A monitor logs each handshake, and the log is then replayed through the model. So an access must
take effect exactly where docs/integration.md says, however busy the streams are.
"""

import itertools
import json
import logging
import os
import random

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge, gather
from cocotbext.axi import (
    AxiLiteBus,
    AxiLiteMaster,
    AxiResp,
    AxiStreamBus,
    AxiStreamSink,
    AxiStreamSource,
)
from cocotbext.axi.axil_channels import AxiLiteAWTransaction, AxiLiteWTransaction
from ssslms.design import Design
from ssslms.golden.model import Model
from ssslms.hdl.registers_map import register_map
from ssslms.signals.scenario import Controls

DESIGN = Design(**json.loads(os.environ["DESIGN"]))
MAP, FIELD, SAMPLE = register_map(DESIGN), DESIGN.interface.field_bits, DESIGN.formats.sample
WORDS = {
    address: (register, index, place)
    for register in MAP
    for index in range(register.count)
    for place, address in enumerate(register.addresses(index))
}
TIMEOUT = {"timeout_time": 400_000, "timeout_unit": "step"}


def signed(code, bits):
    return (code + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


class Reference:
    """The registers as the manual describes them, around the model."""

    def __init__(self):
        self.model = Model(DESIGN)
        self.values = {register.name: register.reset for register in MAP}

    def sample(self, word):
        *x, d = (signed(word >> FIELD * n, SAMPLE.bits) for n in range(DESIGN.inputs + 1))
        control = self.values["control"]
        settings = {s.name: self.values[s.name] for s in DESIGN.interface.settings}
        controls = Controls(control & 1, control >> 1 & 1, ~control >> 2 & 1, **settings)
        out = self.model.process([x], [d], controls)
        return int(out.y[0]) % (1 << FIELD) | int(out.e[0]) % (1 << FIELD) << FIELD

    def words(self, register, index):
        is_weight = register.name == "weight"
        return register.split(self.model.read(index) if is_weight else self.values[register.name])

    def read(self, address):
        if address not in WORDS:
            return AxiResp.SLVERR, 0
        register, index, place = WORDS[address]
        follows_results = register.name == "flags" or register.live
        return AxiResp.OKAY, None if follows_results else self.words(register, index)[place]

    def write(self, address, data, strobes):
        if address not in WORDS or WORDS[address][0].access == "ro":
            return AxiResp.SLVERR
        register, index, place = WORDS[address]
        word = register.words[place]
        mask = sum(0xFF << 8 * n for n in range(4) if strobes >> n & 1) % (1 << word.bits)
        code = register.join(self.words(register, index))
        code = code & ~(mask << word.low) | (data & mask) << word.low
        if register.name == "weight" and mask:
            self.model.load(index, signed(code, register.format.bits))
        elif register.name == "command" and code:
            self.model.restart()
        elif register.access == "rw":
            self.values[register.name] = code
        return AxiResp.OKAY


class Bench:
    def __init__(self, dut):
        self.dut, self.rng, self.reference = dut, random.Random(1), Reference()
        self.wanted, self.got = ({"m_axis": [], "b": [], "r": []} for _ in range(2))
        self.samples = self.weights_amid_traffic = 0
        logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.ERROR)
        streams = {"clock": dut.clk, "reset": dut.rst, "byte_lanes": 1}
        self.source = AxiStreamSource(AxiStreamBus.from_prefix(dut, "s_axis"), **streams)
        self.sink = AxiStreamSink(AxiStreamBus.from_prefix(dut, "m_axis"), **streams)
        self.bus = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axil"), dut.clk, dut.rst)

    async def start(self):
        dut = self.dut
        dut.rst.value, dut.freeze.value, dut.revert_to_lms.value = 1, 0, 0
        if DESIGN.slicer_levels:
            dut.train.value = 1
        Clock(dut.clk, 2).start(start_high=False)
        await RisingEdge(dut.clk)
        dut.rst.value = 0
        cocotb.start_soon(self.monitor())
        return self

    def stall(self, share):
        write, read = self.bus.write_if, self.bus.read_if
        channels = [write.aw_channel, write.w_channel, write.b_channel]
        for channel in [*channels, read.ar_channel, read.r_channel, self.source, self.sink]:
            channel.set_pause_generator(self.rng.random() < share for _ in itertools.count())

    async def monitor(self):
        def shakes(prefix):
            return value(f"{prefix}valid") and value(f"{prefix}ready")

        def value(name):
            return int(getattr(self.dut, name).value)

        reference = self.reference
        while True:
            await RisingEdge(self.dut.clk)
            if shakes("s_axis_t"):
                self.wanted["m_axis"].append(reference.sample(value("s_axis_tdata")))
            assert shakes("s_axil_aw") == shakes("s_axil_w")
            if shakes("s_axil_aw"):
                address = value("s_axil_awaddr") & ~3
                data, strobes = value("s_axil_wdata"), value("s_axil_wstrb")
                self.wanted["b"].append(reference.write(address, data, strobes))
                self.weights_amid_traffic += address >= 0x100 and value("s_axis_tvalid")
            if shakes("s_axil_ar"):
                self.wanted["r"].append(reference.read(value("s_axil_araddr") & ~3))
            if shakes("m_axis_t"):
                self.got["m_axis"].append(value("m_axis_tdata"))
            if shakes("s_axil_b"):
                self.got["b"].append(value("s_axil_bresp"))
            if shakes("s_axil_r"):
                unchecked = self.wanted["r"][len(self.got["r"])][1] is None
                self.got["r"].append(
                    (value("s_axil_rresp"), None if unchecked else value("s_axil_rdata"))
                )

    def send(self, count, codes=None):
        def word():
            fields = codes or [self.rng.randint(SAMPLE.min, SAMPLE.max) >> 1 for _ in range(17)]
            return sum(c % (1 << FIELD) << FIELD * n for n, c in enumerate(fields))

        self.samples += count
        self.source.send_nowait([word() % (1 << len(self.dut.s_axis_tdata)) for _ in range(count)])

    async def write(self, address, data, strobes=0xF):
        """With any strobes: the master's own `write` gives only runs of bytes."""
        channels = self.bus.write_if
        await channels.aw_channel.send(AxiLiteAWTransaction(awaddr=address))
        await channels.w_channel.send(AxiLiteWTransaction(wdata=data, wstrb=strobes))
        await channels.b_channel.recv()

    async def set(self, name, code, index=0):
        for address, word in zip(MAP[name].addresses(index), MAP[name].split(code), strict=True):
            await self.bus.write_dword(address, word)

    async def get(self, name, index=0):
        return MAP[name].join([await self.bus.read_dword(a) for a in MAP[name].addresses(index)])

    async def check(self):
        while len(self.got["m_axis"]) < self.samples:
            await RisingEdge(self.dut.clk)
        await ClockCycles(self.dut.clk, 12)
        for channel, wanted in self.wanted.items():
            assert self.got[channel] == wanted, channel


@cocotb.test(**TIMEOUT)
async def every_address_reads_as_listed_from_the_clock_after_reset(dut):
    bench = await Bench(dut).start()
    for address in range(0, 1 << MAP.address_bits, 4):
        await bench.bus.read(address, 4)
    await bench.check()
    assert len(bench.got["r"]) == 1 << MAP.address_bits - 2
    assert await bench.get("shape") == DESIGN.inputs << 16 | DESIGN.taps


@cocotb.test(**TIMEOUT)
async def values_come_back_as_written(dut):
    bench = await Bench(dut).start()
    for register in (register for register in MAP if register.access == "rw"):
        for code in (register.format.min, register.format.max, register.format.max // 3):
            await bench.set(register.name, code, register.count - 1)
            assert await bench.get(register.name, register.count - 1) == code
    await bench.check()


@cocotb.test(**TIMEOUT)
@cocotb.parametrize(stall=[0, 0.4])
async def accesses_during_traffic_fall_between_samples(dut, stall):
    bench = await Bench(dut).start()
    bench.stall(stall)
    rng = bench.rng

    def address():
        if rng.random() < 0.15:
            return rng.randrange(1 << MAP.address_bits)
        register = rng.choice([*MAP, *[MAP.registers[-1]] * 8])
        return rng.choice(register.addresses(rng.randrange(register.count)))

    async def writer():
        for _ in range(60):
            bench.send(20 // DESIGN.timing.clocks_per_sample + 1)
            at = address()
            # Small steps and little freezing leave the weights moving, so that timing shows.
            name = WORDS[at][0].name if at in WORDS else ""
            data = rng.getrandbits(8 if name.startswith("mu") else 32)
            await bench.write(at, data, rng.choice([0xF, rng.randrange(16)]))
            if name == "control":
                await bench.write(at, 0)

    async def reader():
        for _ in range(60):
            await bench.bus.read(address() & ~3, 4)

    await gather(writer(), reader())
    await bench.check()
    assert bench.weights_amid_traffic > 10 or not DESIGN.weight_access


@cocotb.test(**TIMEOUT)
async def flags_stick_and_clear_one_by_one(dut):
    bench = await Bench(dut).start()

    async def saturate():
        await bench.set("mu_lms", MAP["mu_lms"].format.max)
        for d in (SAMPLE.max, SAMPLE.min) * 3:
            bench.send(6, [SAMPLE.max] * DESIGN.inputs + [d])
        # A folded core applies a sample's update during the next.
        await bench.source.wait()
        await bench.set("control", MAP["control"].mask("freeze"))
        bench.send(1, [0])
        await bench.check()
        await bench.set("control", 0)

    await saturate()
    flags = await bench.get("flags")
    assert flags == bench.reference.model.saturations.flags and flags.bit_count() > 1
    await bench.write(MAP["flags"].offset, 0xF, 0b1110)
    await bench.set("flags", flags & -flags)
    assert await bench.get("flags") == flags & flags - 1
    await bench.set("command", 1)
    assert await bench.get("flags") == 0


@cocotb.test(skip=not DESIGN.weight_access, **TIMEOUT)
async def the_powers_keep_their_places_while_they_move(dut):
    """They take turns in one ring. Here e is 0, so only d has any."""
    bench = await Bench(dut).start()
    await bench.set("control", MAP["control"].mask("freeze"))
    for index in range(MAP["weight"].count):
        await bench.set("weight", DESIGN.formats.weight.code(0.5 * (index == 0)), index)
    bench.send(400 // DESIGN.timing.clocks_per_sample, [600] * DESIGN.inputs + [300])
    powers = []
    while not bench.source.idle():
        await ClockCycles(dut.clk, bench.rng.randint(1, 3))
        assert await bench.get("error_power") == 0
        powers.append(await bench.get("d_power"))
    assert powers[-1] > 3 * powers[0] and len(set(powers)) > 5
    await bench.check()


@cocotb.test(**TIMEOUT)
async def a_stalled_response_blocks_only_its_own_kind(dut):
    bench = await Bench(dut).start()
    write, read = bench.bus.write_if.b_channel, bench.bus.read_if.r_channel
    for stalled, first, second in [
        (write, bench.set("control", 1), bench.get("id")),
        (read, bench.get("id"), bench.set("control", 0)),
    ]:
        stalled.pause = True
        waiting = cocotb.start_soon(first)
        await ClockCycles(dut.clk, 30 + DESIGN.timing.reset_clocks)
        await second
        assert not waiting.done()
        stalled.pause = False
        await waiting
    await bench.check()
