import re

import pytest
from ssslms.design import Design, load_design
from ssslms.report import netlist_sim as report
from ssslms.signoff.netlists import simulate as netlist_sim
from ssslms.signoff.netlists.play import play_netlist
from ssslms.signoff.netlists.results import NetlistRun, NetlistsResult
from ssslms.sim.scenarios import catalogue
from ssslms.synth.fpga.families import ECP5, ICE40
from ssslms.synth.fpga.synthesis import cell_models

# Small, with block RAM and DSP blocks.
DESIGN = Design(taps=32, architecture="folded", weight_access=False, ram_style="block")
SCENARIOS = [s for s in catalogue(DESIGN, length="quick") if s.name == "zero_crossing"]


def play(simulator, family, netlist, cells):
    run = NetlistRun(family.target, family.title)
    return play_netlist(run, DESIGN, simulator, netlist, cells, cell_models(family), SCENARIOS)


@pytest.mark.parametrize(
    ("family", "stand_ins"),
    [pytest.param(ECP5, ("MULT18X18D", "DP16KD"), marks=pytest.mark.signoff), (ICE40, ())],
    ids=["ecp5", "ice40"],
)
def test_a_netlist_matches_the_model_and_a_spoilt_one_does_not(family, stand_ins, simulator):
    netlist, cells = netlist_sim.mapped_netlist(DESIGN, family)
    # Icarus cannot read Yosys's ECP5 models.
    found = simulator("verilator" if family is ECP5 else "icarus")
    run = play(found, family, netlist, cells)
    assert run.passed, run.failure
    assert (run.samples, run.stand_ins) == (SCENARIOS[0].samples, stand_ins)
    assert ("ours stood in" in report.section(NetlistsResult((run,)))) == bool(stand_ins)

    unsigned = re.sub(r"\.(SIGNEDA|A_SIGNED)\(.*\)", r".\1(1'b0)", netlist)
    spoilt = play(found, family, unsigned, cells)
    assert re.match(r"zero_crossing: sample \d+", spoilt.failure)
    assert NetlistsResult((run, spoilt)).failed


def test_a_cell_with_no_model_is_not_run(simulator):
    run = play(simulator("icarus"), ECP5, "", {"ALU54B": 1, "LUT4": 1})
    assert run.not_run == "Yosys ships no model of ALU54B" and not run.passed


def test_without_verilator_nothing_passes(monkeypatch, capsys):
    monkeypatch.setattr(netlist_sim, "find_simulator", lambda name: None)
    result = netlist_sim.simulate_netlists(DESIGN)
    assert not result.passed and not result.failed
    report.show(result)
    assert "ssslms setup" in capsys.readouterr().out


@pytest.mark.signoff
@pytest.mark.parametrize(
    "case",
    [
        "tiny taps=2 complex=true",
        "fast taps=1 inputs=2 update=lms normalise=true",
        "fast taps=1 complex=true update=lms sample_bits=20 weight_bits=18",
    ],
)
def test_cores_whose_products_yosys_is_apt_to_lose(case, simulator):
    preset, *keys = case.split()
    design = load_design(preset, keys)
    netlist, cells = netlist_sim.mapped_netlist(design, ICE40)
    run, scenarios = NetlistRun(ICE40.target, ICE40.title), catalogue(design, length="quick")
    models = cell_models(ICE40)
    run = play_netlist(run, design, simulator("verilator"), netlist, cells, models, scenarios[:8])
    assert run.passed, run.failure


@pytest.mark.signoff
@pytest.mark.parametrize(
    "preset", ["fast", "tiny", "lowpower", "echo", "noise", "equaliser", "crosstalk", "radio"]
)
def test_the_presets(preset, simulator):
    design, verilator = load_design(preset), simulator("verilator")
    result = netlist_sim.simulate_netlists(design, most_lanes=8, simulator=verilator)
    assert result.passed, result.summary
