"""Our counts against Icarus's, and our costs against OpenSTA's, on the same netlists."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from ssslms.design import Design
from ssslms.hdl.export import Verilog, export
from ssslms.jobs import job_of
from ssslms.synth.cells.liberty import read_liberty
from ssslms.synth.netlist.costs import net_costs
from ssslms.synth.netlist.glitches import GlitchSimulator
from ssslms.synth.netlist.mapping import synthesise
from ssslms.synth.netlist.words import pack
from ssslms.synth.power.estimate import estimate

SMALL = ("paper", "taps=3", "sample_bits=6", "weight_bits=8")


@pytest.fixture
def compare(bench, simulator, tmp_path):
    """Asserts equal toggles on every net, and returns their sum."""
    icarus, tool = bench("_icarus"), simulator("icarus")

    def compare(netlist, inputs, *, timed, slowdown=1):
        delays = net_costs(netlist).ticks(netlist.library.tick)
        period = slowdown * (GlitchSimulator(netlist, delays).longest_path + 2)
        delays = delays if timed else None
        theirs = icarus.Icarus(tool, tmp_path, netlist, inputs, delays, period).toggles()
        assert np.array_equal(icarus.own_toggles(netlist, inputs, delays)[0], theirs)
        return theirs.sum()

    return compare


def sg13g2(test_data):
    return next((test_data / "liberty").glob("sg13g2*.lib"))


def test_one_tap_toggles_as_in_icarus_at_any_clock_period(compare):
    design, rng = Design(), np.random.default_rng(0)
    core = export(design)
    tap = synthesise(Verilog(core.text, core.tap))

    def values(port, bits):
        if port in ("restart", "flush", "load"):
            return rng.random((70, 1)) < 0.1
        return rng.integers(0, 2**bits, (70, 1))

    inputs = np.hstack([pack(values(port, len(n)), len(n)) for port, n in tap.inputs.items()])
    settled, timed = (compare(tap, inputs, timed=timed) for timed in (False, True))
    assert timed > 2 * settled > 20_000
    assert compare(tap, inputs, timed=True, slowdown=7) == timed


@pytest.mark.parametrize("timed", [False, True])
@pytest.mark.parametrize(
    "keys", [SMALL, pytest.param(("paper", "taps=4"), marks=pytest.mark.signoff)], ids=" ".join
)
def test_a_core_toggles_as_in_icarus(bench, core, compare, keys, timed):
    design, netlist = core(*keys)
    inputs = bench("_icarus").filter_inputs(design, netlist, 14)
    assert compare(netlist, inputs, timed=timed) > netlist.cells


@pytest.mark.parametrize("library", ["sg13g2", "osu018"])
def test_power_at_uniform_activity_is_openstas(bench, core, request, tmp_path, library):
    opensta = bench("_opensta")
    path = opensta.OSU018 if library == "osu018" else sg13g2(request.getfixturevalue("test_data"))
    if not (shutil.which("sta") and path.exists()):
        pytest.skip("needs Debian's opensta and qflow-tech-osu018")
    netlist = core("paper", "taps=2", "sample_bits=8", "weight_bits=10", liberty=path)[1]
    ours, (_, theirs) = opensta.own_power(netlist), opensta.opensta_power(tmp_path, netlist, path)
    assert ours.leakage == pytest.approx(theirs.leakage, rel=0.01)
    assert ours.switching == pytest.approx(theirs.switching, rel=0.05)
    assert ours.internal == pytest.approx(theirs.internal, rel=0.1)


def test_the_built_in_table_gives_the_energy_that_its_source_does(core, test_data):
    design, netlist = core(*SMALL)
    full = replace(netlist, library=read_liberty(sg13g2(test_data)))
    signals = job_of(design).power_stimuli(256, 1)
    ours, theirs = (estimate(design, n, signals, modes=False)[0] for n in (netlist, full))
    for kind in ("switching", "internal", "clock", "leakage"):
        expected = getattr(theirs.headline.total, kind)
        assert getattr(ours.headline.total, kind) == pytest.approx(expected, rel=0.05)
