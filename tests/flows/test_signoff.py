import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from ssslms.common.output import ResultFolder
from ssslms.design import Design
from ssslms.flows.signoff import signoff
from ssslms.signoff.stages import STAGES
from ssslms.sim.scenarios import catalogue

TINY = ["--set", "taps=2"]


def test_part_of_a_signoff_is_not_called_one(ssslms, simulator, tmp_path):
    simulator("verilator")
    run = ssslms("signoff", *TINY, "--only", "coverage", "--json", "-o", "a b")
    result = json.loads(run.stdout)
    assert run.returncode == 0 and result["coverage"] == 1
    assert not result["passed"] and result["mutants"] is None
    page = (tmp_path / "a b/signoff.html").read_text()
    assert "not a full sign-off" in page and "weight crosses zero upwards" in page


def test_a_hole_fails_the_run(simulator, monkeypatch, tmp_path):
    icarus = simulator("icarus")
    monkeypatch.setattr("ssslms.signoff.stages.find_simulator", lambda name: icarus)
    monkeypatch.setattr(
        "ssslms.signoff.coverage.measure.catalogue", lambda *_, reach: catalogue(Design(taps=2))[:1]
    )
    result = signoff(Design(taps=2), only=["coverage"], output=tmp_path)
    assert [stage.name for stage in result.having("failed")] == ["coverage"]
    assert "the first hole is" in result.verdict and result.to_json()["coverage"] < 1


def test_a_missing_simulator_is_not_run_and_no_pass(ssslms, tmp_path):
    env = os.environ | {"PATH": "", "SSSLMS_CACHE_DIR": str(tmp_path)}
    run = ssslms("signoff", *TINY, "--only", "icarus", "--only", "soak", env=env)
    assert run.returncode == 2 and "ssslms setup" in run.stderr and "passed" not in run.stdout


def processes_under(folder):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "cwd").resolve().is_relative_to(folder):
                found.append(process)
        except OSError:
            continue
    return found


@pytest.mark.skipif(not Path("/proc").is_dir(), reason="it finds processes through /proc")
def test_ctrl_c_leaves_no_child_and_no_verdict(simulator, tmp_path):
    simulator("icarus"), simulator("verilator")
    temp, output = tmp_path / "temp", tmp_path / "out"
    temp.mkdir()
    output.mkdir()
    with ResultFolder(output, "signoff", "ssslms") as folder:
        folder.write("signoff.html", "passed")
    command = [Path(sys.executable).with_name("ssslms"), "signoff", "-o", output]
    run = subprocess.Popen(command, cwd=output, env=os.environ | {"TMPDIR": str(temp)})
    while run.poll() is None and len(processes_under(temp)) < 2:
        time.sleep(0.1)
    run.send_signal(signal.SIGINT)
    assert run.wait(120) == 130
    assert not processes_under(tmp_path) and not list(temp.glob("ssslms-*"))
    assert not [path for path in output.rglob("*") if path.suffix in (".html", ".xml")]
    assert not (output / "signoff.json").exists()


@pytest.mark.signoff
def test_a_small_design_passes_every_stage(ssslms, simulator, tmp_path):
    simulator("icarus"), simulator("verilator")
    sizes = ["--mutants", "40", "--designs", "2", "--soak", "100000"]
    run = ssslms("signoff", *TINY, *sizes, "--json")
    result = json.loads(run.stdout)
    assert run.returncode == 0 and result["passed"], run.stderr
    assert list(result["stages"]) == list(STAGES) and result["mutants_caught"] > 0
    assert json.loads((tmp_path / "build/ssslms/signoff.json").read_text()) == result
