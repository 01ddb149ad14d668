"""The core in Amaranth's own simulator, as a design that embeds it would run it."""

import numpy as np
import pytest
from amaranth.sim import Simulator
from ssslms.golden.model import Model
from ssslms.hdl.core import Core
from ssslms.signals.scenario import Controls, Samples
from ssslms.signoff.random_designs.draw import random_design


def signed(code, bits):
    return (code + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


@pytest.mark.parametrize("seed", [*range(12), 21, 27])  # the last two have a secondary path
def test_the_core_matches_the_model_and_its_stated_timing(seed):
    rng = np.random.default_rng(seed)
    design = random_design(rng, max_taps=5).replace(weight_access=True, registers=False)
    core, model, timing, field = (
        Core(design),
        Model(design),
        design.timing,
        design.interface.field_bits,
    )
    sample, weight = design.formats.sample, design.formats.weight

    async def stream(ctx, stall):
        count = 25
        rows, shift = count * timing.samples_per_clock, rng.integers(0, 3)
        shapes = (rows, design.structure.lines.columns), (rows, 2) if design.complex else rows
        x, d = (rng.integers(sample.min, sample.max + 1, shape) >> shift for shape in shapes)
        codes = Samples(x, d).fields(design.interface)
        pins = {name: rng.random(count) < 0.2 for name in ("freeze", "revert_to_lms", "train")}
        controls = Controls(**{n: pin.repeat(timing.samples_per_clock) for n, pin in pins.items()})
        want = model.process(x, d, controls).fields(design.interface)
        data = [each for each in design.interface.fields_out if each.port == "m_axis_tdata"]
        accepted, taken, got = [], [], []
        for clock in range(count * 8 * timing.clocks_per_sample + 40):
            n = min(len(accepted), count - 1)
            word = sum(int(c) % (1 << field) << field * i for i, c in enumerate(codes[n]))
            ctx.set(core.s_axis_tdata, word)
            for name in pins.keys() & core.signature.members.keys():
                ctx.set(getattr(core, name), int(pins[name][n]))
            ctx.set(core.s_axis_tvalid, len(accepted) < count and rng.random() >= stall)
            ctx.set(core.m_axis_tready, rng.random() >= stall)
            if ctx.get(core.s_axis_tvalid & core.s_axis_tready):
                accepted.append(clock)
            if ctx.get(core.m_axis_tvalid & core.m_axis_tready):
                word = ctx.get(core.m_axis_tdata)
                got.append(tuple(signed(word >> each.low, field) for each in data))
                taken.append(clock)
            await ctx.tick()
            if len(got) == count:
                break
        assert got == list(zip(*(want[each.name] for each in data), strict=True))
        if not stall:
            assert set(np.diff(accepted)) == {timing.clocks_per_sample}
            assert set(np.subtract(taken, accepted)) == {timing.latency}

    async def event(ctx, strobe, address=0, code=0):
        ctx.set(core.weight_address, address)
        ctx.set(core.weight_wdata, code)
        ctx.set(strobe, 1)
        await ctx.tick()
        ctx.set(strobe, 0)
        while ctx.get(core.busy):
            await ctx.tick()

    async def bench(ctx):
        for _ in range(timing.reset_clocks):
            assert not ctx.get(core.s_axis_tready)
            await ctx.tick()
        assert ctx.get(core.s_axis_tready)
        for stall in (0, 0.5):
            await stream(ctx, stall)
            load = int(rng.integers(design.weight_count)), int(rng.integers(weight.min, weight.max))
            model.load(*load)
            await event(ctx, core.weight_load, *load)
            await stream(ctx, stall)
            for address, code in enumerate(model.weights):
                await event(ctx, core.weight_read, address)
                assert signed(ctx.get(core.weight_rdata), weight.bits) == code
            assert ctx.get(core.saturated) == model.saturations.flags
            await stream(ctx, stall)
            model.restart()
            await event(ctx, core.restart)

    simulator = Simulator(core)
    simulator.add_clock(1e-8)
    simulator.add_testbench(bench)
    simulator.run()
