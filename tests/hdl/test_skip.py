"""`skip_updates` changes no result, and does skip."""

import itertools

import numpy as np
import pytest
from amaranth import Module, Signal, signed
from amaranth.lib import wiring
from amaranth.sim import Simulator
from ssslms.design import Design, load_design
from ssslms.golden.arithmetic import round_half_even
from ssslms.golden.compiled import CompiledModel
from ssslms.hdl.arrays.skipping import make_skipping
from ssslms.hdl.export import to_verilog
from ssslms.hdl.tap import WeightAdder
from ssslms.signals import channels, metrics, stimuli


class Update(wiring.Component):
    """The path from a regressor and the shared μ·e to the change in a weight of zero."""

    def __init__(self, design):
        self.skipping, operand = (
            make_skipping(design.formats, design.build),
            signed(design.weight_bits),
        )
        self.regressor, self.shared_mu_e = Signal(operand), Signal(operand)
        self.adder = WeightAdder(
            design.formats, 2 * design.weight_bits, design.formats.update_shift
        )
        super().__init__({"mu_e": wiring.Out(operand), **self.skipping.shared})

    def elaborate(self, platform):
        m = Module()
        m.submodules.adder = self.adder
        always = Signal(init=1)
        m.d.sync += always.eq(1)
        shared = self.skipping.share(m, {"mu_e": self.shared_mu_e, "adapt": always})
        m.d.comb += [getattr(self, port).eq(shared[port]) for port in self.signature.members]
        self.block = block = self.skipping.add_multiplier(m, self, stages=(), gated=False)
        m.d.comb += [block.a.eq(self.regressor), block.b.eq(self.mu_e)]
        m.d.comb += self.adder.update.eq(block.product)
        return m


@pytest.mark.parametrize("architecture", ["parallel", "folded"])
@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"guard_bits": 3},
        {"guard_bits": 7},
        {"guard_bits": 10},
        {"update": "blend", "weight_int_bits": 4},
        {"update": "blend", "weight_int_bits": 6, "epsilon": 2**-12},
    ],
    ids=str,
)
def test_the_change_is_exact_at_every_power_of_two(architecture, keys):
    design = Design(taps=1, weight_bits=8, architecture=architecture, skip_updates=True, **keys)
    shift, weight = design.formats.update_shift, design.formats.weight
    edges = {sign * 2**n + step for sign in (1, -1) for n in range(8) for step in (-1, 0, 1)}
    codes = sorted(edges & set(range(-128, 128)))
    update = Update(design)

    async def bench(ctx):
        for regressor, gain in itertools.product(codes, codes[1:]):
            ctx.set(update.regressor, regressor)
            ctx.set(update.shared_mu_e, gain)
            await ctx.tick()
            change = round_half_even(regressor * gain, shift)
            fits = weight.min <= change <= weight.max
            assert ctx.get(update.adder.overflow) != fits
            assert not fits or ctx.get(update.adder.new_w) == change
            if shift > 0 and 0 < abs(regressor * gain) < 2**shift / 8:
                multiplier = update.block.multiplier
                assert (ctx.get(multiplier.a), ctx.get(multiplier.b)) == (0, 0)

    simulator = Simulator(update)
    simulator.add_clock(1e-8)
    simulator.add_testbench(bench)
    simulator.run()


@pytest.mark.parametrize("architecture", ["parallel", "pipelined", "folded"])
def test_nothing_of_it_is_built_when_it_is_off(architecture):
    design = Design(taps=2, architecture=architecture)
    assert "skip_mask" not in to_verilog(design)
    assert "skip_mask" in to_verilog(design.replace(skip_updates=True))


def misalignments(design, seed, flip_at=None):
    """Squared, after every 100 of 20,000 samples on a sparse channel."""
    rng = np.random.default_rng(seed)
    response, x = channels.sparse(rng, design.taps), stimuli.pam(rng, 20_000)
    d = channels.received(rng, x, response, 40)
    if flip_at:
        change = np.where(abs(response) == abs(response).max(), -2 * response, 0)
        d[flip_at:] += channels.through(x, change)[flip_at:]
        response = response + change
    codes = (stimuli.to_codes(signal, design.formats.sample) for signal in (x, d))
    _, weights = CompiledModel(design).trace(*codes, np.arange(100, 20_001, 100))
    misses = weights * design.formats.weight.lsb - response
    return np.sum(misses**2, axis=1) / metrics.energy(response)


def test_lowpower_ends_within_a_decibel_of_lms():
    lowpower, lms = (
        np.mean([misalignments(design, seed)[100:] for seed in range(4)])
        for design in (load_design("lowpower"), Design(update="lms"))
    )
    assert abs(metrics.ratio_db(lowpower, lms)) < 1


@pytest.mark.parametrize("seed", range(4))
def test_lowpower_follows_a_tap_that_changes_sign(seed):
    decibels = 10 * np.log10(misalignments(load_design("lowpower"), seed, flip_at=8000))
    assert decibels[79] > 0
    assert decibels[95:].max() < -20
    assert decibels[140:].max() < -40
