import json
import re
import subprocess

import numpy as np
import pytest
from ssslms.design import PRESETS, Design, load_design
from ssslms.flows.generate import generate
from ssslms.hdl.export import to_verilog
from ssslms.signoff.random_designs.draw import random_design

DESIGNS = {name: load_design(name, ["taps=7"]) for name in PRESETS} | {
    f"random-{seed}": random_design(np.random.default_rng(seed), 6) for seed in range(100, 110)
}


@pytest.fixture(scope="module", params=DESIGNS)
def design(request):
    """One design's tests run together, so that its Verilog is written once."""
    return DESIGNS[request.param]


def run(simulator, *command, cwd):
    return subprocess.run(command, cwd=cwd, env=simulator.env, capture_output=True, text=True)


def simulate(icarus, folder, *options):
    built = run(icarus, "iverilog", *options, "-o", "tb", "ssslms_tb.v", "ssslms.v", cwd=folder)
    assert (built.returncode, built.stderr) == (0, "")
    return run(icarus, "vvp", "tb", cwd=folder)


def test_the_testbench_passes_with_and_without_power_up_values(design, simulator, tmp_path):
    icarus = simulator("icarus")
    verilog = generate(design, output=tmp_path).verilog
    assert "PASS" in simulate(icarus, tmp_path, "-g2012").stdout
    stripped, count = re.subn(r"(?s)initial begin.*?\n  end", "", verilog.read_text())
    assert count
    verilog.write_text(stripped)
    assert "PASS" in simulate(icarus, tmp_path, "-g2005").stdout


def test_verilator_lint_is_silent(design, simulator, tmp_path):
    (tmp_path / "core.v").write_text(to_verilog(design))
    lint = run(simulator("verilator"), "verilator", "--lint-only", "-Wall", "core.v", cwd=tmp_path)
    assert (lint.returncode, lint.stderr) == (0, "")


@pytest.mark.parametrize(
    ("good", "bad"),
    [("~mux_d", "-mux_d"), (", round_up}", ", 1'b0}"), ("serving <= 1'b0", "serving <= 1'b1")],
)
def test_the_testbench_fails_a_wrong_core(good, bad, simulator, tmp_path):
    verilog = generate(Design(taps=8), output=tmp_path).verilog
    assert good in verilog.read_text()
    verilog.write_text(verilog.read_text().replace(good, bad))
    result = simulate(simulator("icarus"), tmp_path)
    assert result.returncode and "FAIL" in result.stdout and "PASS" not in result.stdout


def test_one_tap_module_is_instanced_for_every_tap():
    verilog = to_verilog(Design())
    assert verilog.isascii()
    assert verilog.count("module ssslms__tap (") == 1
    assert len(re.findall(r"^  ssslms__tap tap_\d+ \(", verilog, re.M)) == 64


def test_two_cores_share_no_module_name():
    first, second = (
        set(re.findall(r"^module (\w+)", to_verilog(Design(name=name, taps=2)), re.M))
        for name in ("echo", "echo_tap")
    )
    assert first and not first & second


def test_the_command_writes_the_same_bytes_each_time_and_a_true_manifest(ssslms, tmp_path):
    paths = json.loads(ssslms("generate", "equaliser", "--json", "-o", "a b").stdout)
    manifest = json.loads((tmp_path / paths["manifest"]).read_text())
    verilog = (tmp_path / paths["verilog"]).read_text()
    assert verilog == to_verilog(load_design("equaliser"))
    top = verilog[verilog.index("module ssslms (") :].partition(");")[0]
    declared = re.findall(r"(in|out)put +\w+ +(?:\[(\d+):0\] )?(\w+)", top)
    assert [(p["direction"], p["width"], p["name"]) for p in manifest["ports"]] == [
        (direction, int(high or 0) + 1, name) for direction, high, name in declared
    ]
    again = Design(**manifest["design"])
    assert again.steps == load_design("equaliser").steps
    assert manifest["update_delay"] == again.timing.update_delay > 0
