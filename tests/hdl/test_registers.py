import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from cocotb_tools.runner import get_runner
from ssslms.design import Design, load_design
from ssslms.hdl.export import to_verilog
from ssslms.hdl.export.manifest import manifest
from ssslms.hdl.registers_map import register_map

DESIGNS = {
    "parallel": {"taps": 3},
    "pipelined, with a slicer and two-word values": {
        "taps": 2,
        "architecture": "pipelined",
        "slicer_levels": [-0.5, 0.5],
        "weight_bits": 32,
        "guard_bits": 9,
        "mu_lms": 2**-24,
        "mu_ssslms": 64,
    },
    "folded, with two inputs": {"taps": 3, "inputs": 2, "architecture": "folded", "lanes": 2},
    "lms, with no weight access": {"taps": 1, "update": "lms", "weight_access": False},
}


@pytest.fixture
def failures(simulator, tmp_path, monkeypatch):
    """Runs registers_bench.py on a core with no power-up values, and names the tests that fail."""
    monkeypatch.setenv("PATH", simulator("icarus").env["PATH"])
    monkeypatch.syspath_prepend(Path(__file__).parent)

    def run(keys, edit=lambda verilog: verilog, only=None, cases_run=7):
        # Under pytest the runner exits on a failure, and some of these tests expect one.
        monkeypatch.delenv("PYTEST_CURRENT_TEST")
        keys = keys | {"registers": True}
        verilog = re.sub(r"(?s)initial begin.*?\n  end", "", to_verilog(Design(**keys)))
        (tmp_path / "core.v").write_text(edit(verilog))
        runner = get_runner("icarus")
        runner.build(sources=[tmp_path / "core.v"], hdl_toplevel="ssslms", build_dir=tmp_path)
        results = runner.test(
            "registers_bench", "ssslms", extra_env={"DESIGN": json.dumps(keys)}, test_filter=only
        )
        cases = ElementTree.parse(results).findall(".//testcase")
        assert len(cases) == cases_run
        return [case.get("name") for case in cases if case.find("failure") is not None]

    return run


@pytest.mark.parametrize("name", DESIGNS)
def test_the_bank_behaves_as_its_manual_says(name, failures):
    assert not failures(DESIGNS[name])


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ("hold <= must_fetch | fetching", "hold <= 1'b0"),
        ("weight_read = must_fetch | ", "weight_read = "),
    ],
)
def test_the_bench_catches_a_partial_weight_write_that_is_not_atomic(good, bad, failures):
    def edit(verilog):
        assert good in verilog
        return verilog.replace(good, bad)

    assert failures(DESIGNS["parallel"], edit, "during_traffic", 2)


def test_the_bench_catches_powers_that_are_read_in_each_others_places(failures):
    def edit(verilog):
        return verilog.replace("readings_swapped ?", "1'b0 ?")

    assert failures(DESIGNS["parallel"], edit, "powers_keep", 1)


def test_registers_keep_their_offsets_whatever_the_design():
    listed = manifest(Design(registers=True))["registers"]
    assert {word["name"]: word["offset"] for word in listed} == {
        "id": 0x00,
        "shape": 0x04,
        "control": 0x08,
        "command": 0x0C,
        "flags": 0x10,
        "mu_lms": 0x20,
        "mu_ssslms": 0x28,
        "warmup": 0x30,
        "lms_period": 0x34,
        "error_power": 0x40,
        "d_power": 0x48,
        "weight": 0x100,
    }


@pytest.mark.parametrize("taps", [1, 64, 65, 4096])
@pytest.mark.parametrize("name", DESIGNS)
def test_no_two_words_share_an_address(name, taps):
    registers = register_map(Design(**DESIGNS[name] | {"taps": taps}))
    addresses = [at for r in registers for index in range(r.count) for at in r.addresses(index)]
    assert len(set(addresses)) == len(addresses)
    assert max(addresses) < 1 << registers.address_bits


def test_a_value_past_32_bits_has_its_top_in_the_first_word():
    registers = register_map(Design(**DESIGNS["pipelined, with a slicer and two-word values"]))
    assert len(registers["mu_ssslms"].words) == 2
    weight = registers["weight"]
    assert weight.split(-(1 << 9) + 5) == [0xFFFF_FFFF, 5]
    assert weight.join([0xFFFF_FFFF, 5]) == -(1 << 9) + 5


def test_the_id_of_a_released_design_stays():
    ids = {"paper": 0x5A0A3BB2, "fast": 0xB9F4C040, "equaliser": 0xBF99C6A9}
    assert {name: register_map(load_design(name))["id"].reset for name in ids} == ids


def test_the_shape_tells_of_complex_and_feedback_weights():
    design = load_design("radio", ["feedback_taps=3"])
    assert register_map(design)["shape"].reset == 1 << 30 | 3 << 24 | 1 << 16 | 24
    assert register_map(design)["weight"].count == 2 * (24 + 3)


def test_the_id_changes_with_what_software_depends_on():
    designs = [Design(), Design(taps=63), Design(guard_bits=1), Design(mu_lms=0.1)]
    assert len({register_map(design)["id"].reset for design in designs}) == len(designs)
