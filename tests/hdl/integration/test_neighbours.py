"""Our Verilog beside other people's, in three tools, with no word from any."""

import re
import subprocess

import pytest
from ssslms.design import Design
from ssslms.flows.generate import generate

WRAPPERS = ("verilog_template", "vivado_wrapper", "quartus_wrapper")
TIMESCALE = "`timescale 10ns / 1ns\n"
either_order = pytest.mark.parametrize("order", [1, -1], ids=["after", "before"])


@pytest.fixture(params=["slang", "icarus", "verilator"])
def complaints(request, simulator, tmp_path, capfd):
    """What the tool says of some files, each top module among them elaborated."""

    def slang(*arguments):
        driver = pytest.importorskip("pyslang").driver.Driver()
        driver.addStandardArgs()
        assert driver.parseCommandLine(" ".join(f'"{a}"' for a in ["slang", "-Wextra", *arguments]))
        assert driver.processOptions() and driver.parseAllSources()
        passed = driver.runFullCompilation(quiet=True)
        return "".join(capfd.readouterr()) + "failed" * (not passed)

    def other(*arguments):
        command = {
            "icarus": ["iverilog", "-g2005", "-Wall", "-o", "out"],
            "verilator": ["verilator", "--lint-only", "--quiet", "-Wall", "-Wno-MULTITOP"],
        }[request.param]
        options = {"cwd": tmp_path, "env": simulator(request.param).env, "text": True}
        done = subprocess.run([*command, *arguments], capture_output=True, **options)
        return done.stdout + done.stderr + "failed" * bool(done.returncode)

    return slang if request.param == "slang" else other


def neighbour(folder, timescale):
    (folder / "neighbour.v").write_text(f"{timescale}module neighbour;\nendmodule\n")
    return folder / "neighbour.v"


@either_order
def test_the_core_and_its_wrappers_suit_a_timescale(
    design_with, files_of, complaints, order, tmp_path
):
    files = files_of(design_with())
    sources = [neighbour(tmp_path, TIMESCALE), files["verilog"], *map(files.get, WRAPPERS)]
    assert complaints(*sources[::order]) == ""


@pytest.mark.signoff
@either_order
def test_what_litex_makes_of_its_wrapper_does_too(
    design_with, files_of, complaints, litex_wrapper, order, tmp_path, request
):
    files = files_of(design_with())
    platform = pytest.importorskip("litex.build.sim").SimPlatform("SIM", [])
    wrapper = litex_wrapper(files).AdaptiveFilter(platform)
    wrapper.cd_sys = domain = pytest.importorskip("migen").ClockDomain("sys")
    verilog = platform.get_verilog(wrapper, ios={domain.clk, domain.rst}, name="soc")
    (tmp_path / "soc.v").write_text(str(verilog))
    sources = [neighbour(tmp_path, TIMESCALE), files["verilog"], tmp_path / "soc.v"]
    # Style is LiteX's own: it declares every member of a record, and gives each register a value.
    waivers = ["-Wno-UNUSEDSIGNAL", "-Wno-PROCASSINIT"] * ("verilator" in request.node.name)
    assert complaints(*waivers, *sources[::order]) == ""


@either_order
def test_a_macro_suits_them_to_files_with_none(complaints, order, tmp_path, request):
    files = generate(Design(name="verilator", taps=1), output=tmp_path).files
    sources = [neighbour(tmp_path, ""), files["verilog"], *map(files.get, WRAPPERS)]
    macro = [] if "verilator" in request.node.name else ["-DSSSLMS_NO_TIMESCALE"]
    assert complaints(*macro, *sources[::order]) == ""


@pytest.mark.parametrize("complaints", ["slang", "icarus"], indirect=True)
def test_the_testbench_keeps_the_cores_time(complaints, tmp_path):
    files = generate(Design(taps=1), output=tmp_path).files
    assert complaints(files["testbench"], files["verilog"]) == ""


def test_others_files_are_still_held_to_the_rule(complaints, tmp_path):
    (tmp_path / "timed.v").write_text(f"{TIMESCALE}module timed;\nendmodule\n")
    core = generate(Design(taps=1), output=tmp_path).verilog
    said = complaints(core, neighbour(tmp_path, ""), tmp_path / "timed.v")
    assert re.search("(?i)time ?scale", said)
