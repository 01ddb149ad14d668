"""The core inside another Amaranth design: a canceller that stops adapting while muted.

python embed.py
"""

import numpy as np
from amaranth import Module, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.sim import Simulator
from ssslms.design import Design
from ssslms.hdl.streams import AdaptiveFilter
from ssslms.signals import channels, metrics, stimuli

DESIGN = Design(taps=8)


class Canceller(wiring.Component):
    strobe: In(1)
    loudspeaker: In(signed(12))
    microphone: In(signed(12))
    muted: In(1)
    cleaned: Out(signed(12))

    def elaborate(self, platform):
        m = Module()
        m.submodules.lms = lms = AdaptiveFilter(DESIGN)
        m.d.comb += [
            lms.i.valid.eq(self.strobe),
            lms.i.payload.x[0].eq(self.loudspeaker),
            lms.i.payload.d.eq(self.microphone),
            lms.core.freeze.eq(self.muted),
            lms.o.ready.eq(1),
        ]
        with m.If(lms.o.valid):
            m.d.sync += self.cleaned.eq(lms.o.payload.e)
        return m


rng = np.random.default_rng(1)
x = stimuli.pam(rng, 600)
d = channels.received(rng, x, channels.sparse(rng, DESIGN.taps, large=2), snr_db=40)
x, d = (stimuli.to_codes(signal, DESIGN.formats.sample) for signal in (x, d))
canceller = Canceller()
cleaned = []


async def bench(ctx):
    await ctx.tick().repeat(DESIGN.timing.reset_clocks)
    ctx.set(canceller.strobe, 1)
    for far, near in zip(x.tolist(), d.tolist(), strict=True):
        ctx.set(canceller.loudspeaker, far)
        ctx.set(canceller.microphone, near)
        await ctx.tick()
        cleaned.append(ctx.get(canceller.cleaned))


simulator = Simulator(canceller)
simulator.add_clock(1e-8)
simulator.add_testbench(bench)
simulator.run()
print(f"ERLE over the last 200 samples: {metrics.erle_db(d[-200:], cleaned[-200:]):.1f} dB")
