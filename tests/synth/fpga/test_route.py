import json
from collections import Counter
from types import SimpleNamespace

import pytest
from ssslms.design import Design, load_design
from ssslms.hdl.export import to_verilog
from ssslms.synth.fpga import route as routing
from ssslms.synth.fpga.fit import pack
from ssslms.synth.fpga.harness import harness_flip_flops
from ssslms.synth.fpga.parts import find_part
from ssslms.synth.fpga.synthesis import NETLIST_JSON, synthesise
from ssslms.synth.fpga.timing import read_sdf


def routed(design, device, folder):
    part = find_part(device)
    pytest.importorskip(f"yowasp_nextpnr_{part.family.target}")
    area = synthesise(to_verilog(design), design.name, part.family, folder)
    fit = pack(design, part, folder, for_routing=True)
    route = routing.route(design, part, folder)
    report = json.loads((folder / "report.json").read_bytes())
    claimed = min(clock["achieved"] for name, clock in report["fmax"].items() if "clk" in name)
    return SimpleNamespace(**locals())


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return routed(load_design("tiny"), "iCE40UP5K", tmp_path_factory.mktemp("a folder"))


def test_tiny_is_within_its_size_on_a_up5k(tiny):
    assert tiny.area.total.multipliers <= 4 and tiny.area.cells["SB_LUT4"] <= 700


def test_our_timing_analysis_agrees_with_nextpnr_on_its_own_delays(tiny):
    path = read_sdf((tiny.folder / routing.SDF).read_text()).longest_path()
    assert 1000 / sum(step.ns for step in path) == pytest.approx(tiny.claimed, rel=1e-3)


def test_the_folded_core_keeps_its_products_in_the_dsp_blocks_registers(tiny):
    core = json.loads((tiny.folder / NETLIST_JSON).read_bytes())["modules"]["ssslms"]
    dsps = routing.ice40_dsps(core).values()
    assert sum(dsp.registered for dsp in dsps) >= 2
    assert all(dsp.product_registered or dsp.selects == (1, 1) for dsp in dsps)
    assert tiny.route.fmax_mhz <= min(tiny.claimed, 50)
    clocks = tiny.design.timing.clocks_per_sample
    assert tiny.route.sample_rate_hz == pytest.approx(tiny.route.fmax_mhz * 1e6 / clocks)


def test_the_harness_holds_the_whole_core_and_is_not_counted(tiny):
    modules = json.loads((tiny.folder / "harness.json").read_bytes())["modules"]
    core, harness = (
        Counter(cell["type"] for cell in modules[name]["cells"].values())
        for name in ("ssslms", "ssslms__harness")
    )
    core.pop("$scopeinfo", None)
    assert core == tiny.area.cells
    extra = harness_flip_flops(tiny.design)
    assert sum(count for cell, count in harness.items() if "DFF" in cell) == extra
    used = {cell: usage["used"] for cell, usage in tiny.report["utilization"].items()}
    assert (used["SB_IO"], used["ICESTORM_DSP"]) == (3, core["SB_MAC16"])
    assert used["ICESTORM_LC"] - tiny.fit.utilisation["logic cells"].used == pytest.approx(
        extra, 0.1
    )


def test_the_data_sheet_caps_the_clock(tiny, monkeypatch):
    monkeypatch.setattr(routing, "LIMIT_MHZ", 10.0)
    monkeypatch.setattr(routing, "put_in_harness", lambda *_: "harness.json")
    monkeypatch.setattr(routing, "run_nextpnr", lambda *_, **__: tiny.report)
    capped = routing.route(tiny.design, tiny.part, tiny.folder)
    assert capped.fmax_mhz == 10 and "data sheet" in capped.notes[-1]


def test_a_path_through_unregistered_dsp_blocks_counts_all_three(tmp_path):
    run = routed(Design(taps=1, weight_access=False), "iCE40UP5K", tmp_path)
    path = run.route.critical_path
    assert path.multiplier_ns >= 3 * 9.1
    assert run.route.fmax_mhz == pytest.approx(1000 / path.delay_ns)
    assert run.route.fmax_mhz < run.claimed / 2
    blocks = ["the filter multiplier", "the step stage", "the update multiplier"]
    assert [block for block in path.through if block in blocks] == blocks


@pytest.mark.signoff
@pytest.mark.parametrize("device", ["LFE5U-25F-8", "iCE40HX8K"])
def test_elsewhere_nextpnr_times_the_multipliers_itself(device, tmp_path):
    run = routed(Design(taps=1, sample_bits=8, weight_bits=10), device, tmp_path)
    path = run.route.critical_path
    assert run.route.fmax_mhz == pytest.approx(run.claimed, rel=1e-3)
    assert path.delay_ns == pytest.approx(1000 / run.claimed, rel=1e-3)
    assert {"the error stage", "the weight adder"} <= set(path.through)
    if run.part.multipliers:
        # A product in LUTs has no name, and this step stage is little more than its product.
        products = {"the filter multiplier", "the step stage", "the update multiplier"}
        assert products <= set(path.through)
        assert path.multiplier_ns > 6
    else:
        assert "DSP blocks" not in run.fit.utilisation


@pytest.mark.signoff
def test_1024_taps_on_two_lanes_carry_48_khz_on_a_up5k(tmp_path):
    run = routed(load_design("tiny", ["taps=1024", "lanes=2"]), "iCE40UP5K", tmp_path)
    assert run.route.sample_rate_hz >= 48_000
