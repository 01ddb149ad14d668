"""The filter under cocotbext-axi, with the harness still checking the contract on every clock."""

import logging
import random
from collections.abc import Iterator
from typing import Any

import cocotb
from cocotb.triggers import ClockCycles, FallingEdge, RisingEdge
from cocotbext.axi import (
    AxiLiteBus,
    AxiLiteMaster,
    AxiStreamBus,
    AxiStreamFrame,
    AxiStreamSink,
    AxiStreamSource,
)

from ..verdict import Outcome, mismatch
from .bench import Bench


class _MismatchError(Exception):
    pass


async def stream_with_library(bench: Bench, test: dict[str, Any]) -> Outcome:
    dut = bench.dut
    for port, value in test["inputs"].items():
        getattr(dut, port).value = value
    await bench.start(external=True)
    await FallingEdge(dut.clk)
    await RisingEdge(dut.clk)
    dut.rst.value = 1
    await RisingEdge(dut.clk)
    dut.rst.value = 0
    await ClockCycles(dut.clk, 2)
    if bench.stopped:  # the library cannot start on outputs that are X
        return await bench.verdict(0)

    traffic = _Traffic(bench, test)
    task = cocotb.start_soon(traffic.run())
    while not (task.done() or bench.stopped):
        await ClockCycles(dut.clk, 1)
        bench.watchdog.feed()
    failure = task.result() if task.done() else None
    task.cancel()
    traffic.stop()
    dut.external_done.value = 1
    outcome = await bench.verdict(sum(len(frame["words"]) for frame in test["frames"]))
    return Outcome(failure, traffic.compared) if failure else outcome


class _Traffic:
    def __init__(self, bench: Bench, test: dict[str, Any]) -> None:
        dut = self._dut = bench.dut
        self._test = test
        self._rng = random.Random(test["seed"])
        self.compared = 0
        logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.WARNING)
        self._source = AxiStreamSource(
            AxiStreamBus.from_prefix(dut, "s_axis"), dut.clk, byte_lanes=1
        )
        self._sink = AxiStreamSink(AxiStreamBus.from_prefix(dut, "m_axis"), dut.clk, byte_lanes=1)
        dut.s_axis_tdata.value = 0
        dut.s_axis_tlast.value = 0
        for end, share in ((self._source, test["idle"]), (self._sink, test["backpressure"])):
            if share:
                end.set_pause_generator(self._pauses(share))
        self._weights = _Bank(dut, test["bank"]) if test["bank"] else _Strobes(dut)
        self._reader: Any = None

    async def run(self) -> str | None:
        try:
            for address, code in self._test["loads"]:
                await self._weights.load(address, code)
            for frame in self._test["frames"]:
                await self._source.send(AxiStreamFrame(frame["words"]))
            self._reader = cocotb.start_soon(self._read_during_traffic())
            for frame in self._test["frames"]:
                self._compare(frame, await self._sink.recv(compact=False))
            if failure := await self._reader:
                return failure
            for address, code in self._test["weights"]:
                self._require(f"weight[{address}]", code, await self._weights.read(address))
            await ClockCycles(self._dut.clk, self._test["rest_clocks"])
            self._require("results left over", 0, self._sink.count() + self._sink.active)
        except _MismatchError as error:
            return str(error)
        return None

    def stop(self) -> None:
        if self._reader:
            self._reader.cancel()
        self._source.assert_reset(True)
        self._sink.assert_reset(True)

    def _pauses(self, share: float) -> Iterator[bool]:
        """Runs of a clock or two, and now and then one that outlasts a sample."""
        while True:
            longest = self._test["rest_clocks"] if self._rng.random() < 0.1 else 2
            yield from [self._rng.random() < share] * self._rng.randint(1, longest)

    def _compare(self, frame: dict[str, Any], got: AxiStreamFrame) -> None:
        for place, word in enumerate(got.tdata):
            rest = word | (got.tuser[place] << len(self._dut.m_axis_tdata) if got.tuser else 0)
            wanted = zip(frame["results"].items(), self._test["fields"], strict=True)
            for (name, codes), (bits, is_signed) in wanted:
                rest, code = divmod(rest, 1 << bits)
                self._require(name, codes[place], _signed(code, bits) if is_signed else code)
            ends = place + 1 == len(frame["words"])
            self._require("m_axis_tlast", int(ends), int(place + 1 == len(got.tdata)))
            self.compared += 1

    async def _read_during_traffic(self) -> str | None:
        """A read falls between two samples, so it must match the model at some such point."""
        histories = list(self._test["histories"].items())
        while histories and not self._source.idle():
            await ClockCycles(self._dut.clk, self._rng.randint(1, 4 * self._test["rest_clocks"]))
            address, history = self._rng.choice(histories)
            first = int(self._dut.sent.value)
            code = await self._weights.read(int(address))
            if code not in history[first : int(self._dut.sent.value) + 1]:
                return mismatch(first, f"weight[{address}]", history[first], code, self._now)
        return None

    @property
    def _now(self) -> int:
        return int(self._dut.now.value)

    def _require(self, signal: str, expected: int, got: int) -> None:
        if got != expected:
            raise _MismatchError(mismatch(self.compared, signal, expected, got, self._now))


class _Strobes:
    def __init__(self, dut: Any) -> None:
        self._dut = dut

    async def load(self, address: int, code: int) -> None:
        self._dut.weight_wdata.value = code % (1 << len(self._dut.weight_wdata))
        await self._strobe(self._dut.weight_load, address)

    async def read(self, address: int) -> int:
        await self._strobe(self._dut.weight_read, address)
        return int(self._dut.weight_rdata.value.to_signed())

    async def _strobe(self, strobe: Any, address: int) -> None:
        await self._not_busy()
        self._dut.weight_address.value = address
        strobe.value = 1
        await RisingEdge(self._dut.clk)
        strobe.value = 0
        await self._not_busy()

    async def _not_busy(self) -> None:
        await RisingEdge(self._dut.clk)
        while self._dut.busy.value != 0:
            await RisingEdge(self._dut.clk)


class _Bank:
    """`words` lists the byte address, lowest bit and width of each word of weight 0."""

    def __init__(self, dut: Any, words: list[list[int]]) -> None:
        self._master = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axil"), dut.clk)
        self._words = words

    async def load(self, address: int, code: int) -> None:
        for offset, low, _ in self._words:
            await self._master.write_dword(offset + 4 * address, (code >> low) % 2**32)

    async def read(self, address: int) -> int:
        code = 0
        for offset, low, bits in self._words:
            code |= await self._master.read_dword(offset + 4 * address) % (1 << bits) << low
        return _signed(code, sum(bits for _, _, bits in self._words))


def _signed(value: int, bits: int) -> int:
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)
