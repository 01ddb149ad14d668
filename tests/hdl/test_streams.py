import re
import runpy
from pathlib import Path

import numpy as np
import pytest
from amaranth.sim import Simulator
from ssslms.design import Design
from ssslms.golden.model import Model
from ssslms.hdl.streams import AdaptiveFilter


def test_the_embedding_example_cancels_its_echo(capsys):
    runpy.run_path(Path(__file__).parents[2] / "examples" / "embed.py")
    assert float(re.search(r"(\S+) dB", capsys.readouterr().out)[1]) > 35


@pytest.mark.parametrize(
    "keys",
    [
        {"complex": True, "inputs": 2, "samples_per_symbol": 2, "architecture": "folded"},
        {"inputs": 2, "samples_per_clock": 3, "architecture": "pipelined"},
        {"complex": True, "samples_per_clock": 2, "architecture": "pipelined", "registers": True},
    ],
    ids=["complex", "wide", "both"],
)
def test_each_field_of_a_payload_is_the_models(keys):
    design, rng = Design(taps=2, update="lms", **keys), np.random.default_rng(0)
    lines, per_beat = design.structure.lines, design.samples_per_clock
    count = 8 * per_beat + design.timing.update_delay
    x = rng.integers(-900, 900, (count, lines.columns))
    d = rng.integers(-900, 900, (count, 2) if design.complex else count)
    wanted, dut, results = Model(design).process(x, d), AdaptiveFilter(design), []

    def in_beats(codes, always_array=False):
        samples = codes.ravel().tolist()
        if design.complex:
            samples = [{"i": i, "q": q} for i, q in codes.reshape(-1, 2).tolist()]
        size = len(samples) * per_beat // count
        beats = [samples[start : start + size] for start in range(0, len(samples), size)]
        return beats if always_array or per_beat > 1 else samples

    async def send(ctx):
        ctx.set(dut.i.valid, 1)
        for xs, ds in zip(in_beats(x, always_array=True), in_beats(d), strict=True):
            ctx.set(dut.i.payload, {"x": xs, "d": ds})
            await ctx.tick().until(dut.i.ready)
        ctx.set(dut.i.valid, 0)

    async def take(ctx):
        ctx.set(dut.o.ready, 1)
        for _ in range(count // per_beat):
            results.extend(await ctx.tick().sample(dut.o.payload).until(dut.o.valid))

    simulator = Simulator(dut)
    simulator.add_clock(1e-8)
    simulator.add_testbench(send)
    simulator.add_testbench(take)
    simulator.run_until(1e-8 * (design.timing.clocks_for(count) + 60))
    beats = zip(in_beats(wanted.y), in_beats(wanted.e), strict=True)
    assert results == [dut.o.payload.shape().const({"y": y, "e": e}) for y, e in beats]
    assert wanted.y.any()
