import json
import shlex
from xml.etree import ElementTree

import numpy as np
import pytest
import soundfile
from scipy.signal import resample_poly
from ssslms.common.errors import InputError, ToolError
from ssslms.design import Design, load_design
from ssslms.flows.verify import NoSimulatorError, verify
from ssslms.hdl.export import to_verilog
from ssslms.report.verify import section
from ssslms.sim import cocotb_runner
from ssslms.sim.regression import choose_simulator
from ssslms.synth.yosys import run_yosys

SMALL = Design(taps=2)
FEW = ["tap_random", "freeze", "axi_idle_backpressure"]


@pytest.fixture
def check(simulator, tmp_path):
    """A few tests on Icarus, of the small core with one edit."""

    def run(good="", bad="", tests=FEW, **options):
        text = to_verilog(SMALL)
        assert good in text
        (tmp_path / "core.v").write_text(text.replace(good, bad, 1))
        options |= {"simulator": simulator("icarus").name, "verilog": tmp_path / "core.v"}
        return verify(SMALL, tests=tests, length="quick", output=tmp_path / "out", **options)

    return run


def test_an_edited_core_fails_and_the_printed_command_reruns_it(cli, simulator, tmp_path):
    simulator("icarus")
    cli("generate", "--set", "taps=2", "-o", "my out")
    core = tmp_path / "my out/ssslms.v"
    edited = core.read_text().replace("~mux_d", "-mux_d")
    core.write_text(edited)
    options = ["--set", "taps=2", "--sim", "icarus", "--length", "quick", "--seed", "3"]
    run = cli("verify", *options, "--verilog", "my out/ssslms.v", "-o", "my out", "--json")
    result = json.loads(run.stdout)
    assert run.returncode == 1 and not result["passed"] and core.read_text() == edited
    suite = ElementTree.parse(tmp_path / "my out/verify.xml").find("testsuite")
    assert len(suite.findall("testcase")) == result["tests"]
    assert len(suite.findall("testcase/failure")) == result["failures"] > 1

    case = [case for case in result["cases"] if case["status"] == "failed"][-1]
    again = cli(*shlex.split(case["rerun"])[1:])
    assert again.returncode == 1 and case["message"] in again.stderr
    assert (tmp_path / f"my out/waves/{case['name']}.fst").stat().st_size > 1000


def test_every_kind_of_bench_fails_a_wrong_core_and_no_build_is_reused(check):
    assert check().passed
    result = check("~mux_d", "mux_d")
    assert [case.name for case in result.failed] == FEW
    assert all("expected" in case.failure for case in result.failed)
    assert "failed" in section(result) and "verify.toml" in result.complaint


@pytest.mark.parametrize(
    ("statement", "complaint"),
    [("#9000 $finish", "did not end"), ("#900 $fatal", "did not end"), ("#900 forever $c", "hung")],
)
def test_a_simulation_that_ends_early_or_hangs_fails(check, monkeypatch, statement, complaint):
    if complaint == "hung":
        monkeypatch.setattr(cocotb_runner, "PATIENCE_SECONDS", 1.0)
    block = f"integer n; initial {statement.replace('$c', 'n = 0')};\nendmodule"
    result = check("endmodule", block, tests=["weight_access", "restart", "reset_phases"])
    assert not result.passed and complaint in result.complaint


def test_cocotb_settings_in_the_environment_cannot_drop_tests(check, monkeypatch):
    monkeypatch.setenv("COCOTB_TEST_FILTER", "nothing")
    assert check().tests == len(FEW)


def test_a_file_that_does_not_compile_withdraws_the_last_pass(check, tmp_path):
    assert check(tests=["freeze"]).junit.exists()
    with pytest.raises(ToolError, match=r"core\.v:\d+: syntax error"):
        check("assign", "asign", tests=["freeze"])
    assert not (tmp_path / "out/verify.xml").exists()


def test_a_flattened_copy_passes_with_its_tap_tests_not_run(simulator, tmp_path):
    (tmp_path / "core.v").write_text(to_verilog(SMALL))
    script = "read_verilog core.v; prep -flatten -top ssslms; write_verilog flat.v"
    run_yosys(script, cwd=tmp_path)
    options = {"simulator": simulator("icarus").name, "verilog": tmp_path / "flat.v"}
    result = verify(SMALL, tests=FEW, length="quick", output=tmp_path / "out", **options)
    assert result.passed and [bool(case.skipped) for case in result.cases] == [True, False, False]
    assert not verify(SMALL, tests=FEW[:1], output=tmp_path / "out", **options).passed


def test_verilator_saves_waves_under_paths_with_spaces(cli, simulator, monkeypatch, tmp_path):
    simulator("verilator")
    (tmp_path / "a temp").mkdir()
    options = ["--set", "taps=1", "--sim", "verilator", "--test", "freeze", "--waves"]
    monkeypatch.setenv("TMPDIR", f"{tmp_path}/a temp")
    monkeypatch.setattr("tempfile.tempdir", None)
    run = cli("verify", *options, "-o", "a b")
    assert run.returncode == 0, run.stderr
    assert "weight_register" in (tmp_path / "a b/waves/freeze.vcd").read_text()


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"tests": ["freez"]}, "did you mean freeze"),
        ({"simulator": "vcs"}, "unknown simulator"),
        ({"length": "epic"}, "unknown length"),
        ({"verilog": "missing.v"}, "cannot read"),
        ({"verilog": __file__}, "has no module ssslms"),
        ({"x": "x.wav"}, "--x needs --d"),
        ({"seed": -1}, "--seed"),
    ],
)
def test_bad_options_are_named(options, complaint, tmp_path):
    with pytest.raises(InputError, match=complaint):
        verify(SMALL, output=tmp_path, **{"length": "quick"} | options)


def test_no_simulator_is_not_a_failure_of_the_core(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("SSSLMS_CACHE_DIR", str(tmp_path))
    with pytest.raises(NoSimulatorError, match="ssslms setup"):
        verify(SMALL, length="quick", output=tmp_path)


def test_the_default_simulator_is_the_quicker(simulator):
    simulator("icarus"), simulator("verilator")
    assert choose_simulator(SMALL, None, 7000).name == "icarus"
    assert choose_simulator(load_design("echo"), None, 7000).name == "verilator"


def test_an_equalisers_own_decisions_are_verified(simulator, tmp_path):
    design = load_design("equaliser", ["taps=4"])
    symbols = np.random.default_rng(0).choice(design.slicer_codes, 200)
    np.savetxt(tmp_path / "x.txt", symbols // 2, "%d")
    np.savetxt(tmp_path / "d.txt", symbols[:100], "%d")
    files = {"x": tmp_path / "x.txt", "d": tmp_path / "d.txt", "codes": True}
    icarus = simulator("icarus").name
    result = verify(design, simulator=icarus, tests=["own_signals"], output=tmp_path, **files)
    assert result.passed and result.samples == 200


@pytest.mark.parametrize("preset", ["paper", pytest.param("echo", marks=pytest.mark.signoff)])
def test_speech_through_a_hybrid_is_bit_exact(preset, cli, simulator, test_data, tmp_path):
    simulator("verilator")
    speech = [soundfile.read(path)[0] for path in sorted(test_data.glob("speech/*.wav"))]
    x = resample_poly(np.concatenate(speech), 1, 2)
    echo = np.convolve(x, np.loadtxt(test_data / "g168/d2.txt"))[: len(x)]
    d = echo + np.random.default_rng(0).normal(0, echo.std() * 10 ** (-30 / 20), len(x))
    for name, signal in (("x.wav", x), ("d.wav", d)):
        soundfile.write(tmp_path / name, signal, 8000)
    run = cli("verify", preset, "--x", "x.wav", "--d", "d.wav", "--test", "own_signals", "--json")
    assert run.returncode == 0, run.stderr
    assert json.loads(run.stdout)["samples"] == len(x) > 80_000
