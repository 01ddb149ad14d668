"""The Verilog holds no dead logic, and tells a reader what each module is."""

import re
import subprocess

import numpy as np
import pytest
from ssslms.common.errors import InputError
from ssslms.design import PRESETS, Design, load_design
from ssslms.hdl.export import export, to_verilog
from ssslms.hdl.roles import Role
from ssslms.signoff.random_designs.draw import random_design

DESIGNS = {name: load_design(name, ["taps=7"]) for name in PRESETS}
DESIGNS["filtered-x LMS"] = load_design("anc", ["taps=7", "lanes=2", "normalise=false"])
DESIGNS |= {f"random-{seed}": random_design(np.random.default_rng(seed), 6) for seed in range(20)}
CONSTANT = r"\d+'[bdh]\w+"
DEAD = (
    rf"\? ({CONSTANT}) : \1\b",
    r"[&|] 1'b[01]\b|\b1'b[01] [&|?]",
    r"if \(1'b[01]\)",
    # Every tap is one module, so its first weight comes in through a port.
    rf"^ +\.(?!initial_weight)\w+\({CONSTANT}\)",
)


@pytest.fixture(scope="module", params=DESIGNS)
def design(request):
    """One design's tests run together, so that its Verilog is written once."""
    return DESIGNS[request.param]


def test_no_operator_or_port_has_a_constant_that_makes_it_idle(design):
    verilog = to_verilog(design)
    assert [found[0] for dead in DEAD for found in re.finditer(dead, verilog, re.M)] == []


def test_every_port_and_net_is_used(design, simulator, tmp_path):
    verilator = simulator("verilator")
    (tmp_path / "core.v").write_text(
        to_verilog(design).replace("lint_off UNUSEDSIGNAL", "lint_save")
    )
    lint = subprocess.run(
        ["verilator", "--lint-only", "-Wall", "core.v"],
        cwd=tmp_path,
        env=verilator.env,
        capture_output=True,
        text=True,
    )
    unused = set(re.findall(r"Signal is not used: '(?:tap_\d+_)?(\w+)'", lint.stderr))
    # The last tap's x goes nowhere, and every core has the same two pins.
    assert unused - {"second_out"} == {"x_out"} | (
        {"revert_to_lms"} if design.update == "lms" else set()
    )


def test_every_module_says_what_it_does(design):
    for module in export(design).top.with_submodules():
        assert 1 <= module.text.partition("\nmodule ")[0].count("// ") <= 2, module.name


@pytest.mark.parametrize(
    "word", ["leak", "train", "decision", "magnitudes", "emphasis", "dc_", "load", "initial"]
)
def test_a_core_has_no_trace_of_a_feature_that_it_lacks(word):
    for architecture in ("parallel", "pipelined", "folded"):
        core = export(Design(taps=4, architecture=architecture, weight_access=False))
        assert not [net for m in core.top.with_submodules() for net in m.widths if word in net]
    keys = {"job": None, "taps": 4, "slicer_levels": [-0.5, 0.5], "initial_weights": [1, 0, 0, 0]}
    everything = load_design("echo").replace(**keys, protect=word != "magnitudes")
    assert [
        net for m in export(everything).top.with_submodules() for net in m.widths if word in net
    ]


def test_parts_are_found_by_role_inside_any_wrapper():
    top = export(Design(taps=3, registers=True, skip_updates=True)).place("dut")
    assert [str(tap) for tap in top.all(Role.TAP)] == [f"dut.core.array.tap_{n}" for n in range(3)]
    multiplier = top[Role.TAP][Role.UPDATE_MULTIPLIER]
    assert (multiplier / "product").width == 32
    assert top.core == top[Role.CORE] != top


@pytest.mark.parametrize("architecture", ["parallel", "pipelined"])
def test_a_core_too_large_to_write_is_refused_with_the_way_out(architecture):
    with pytest.raises(InputError, match=r"65,536 taps is too large.*architecture=folded"):
        to_verilog(Design(taps=4096, inputs=16, architecture=architecture))
    assert "endmodule" in to_verilog(Design(taps=4096, inputs=16, architecture="folded"))
