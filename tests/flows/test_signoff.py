import json

import pytest
from ssslms.common.output import ResultFolder
from ssslms.design import Design
from ssslms.flows.signoff import signoff
from ssslms.signoff.stages import STAGES, Stages
from ssslms.sim.scenarios import catalogue

TINY = ["--set", "taps=2"]


def test_part_of_a_signoff_is_not_called_one(cli, simulator, tmp_path):
    simulator("verilator")
    run = cli("signoff", *TINY, "--only", "coverage", "--json", "-o", "a b")
    result = json.loads(run.stdout)
    assert run.returncode == 0 and result["coverage"] == 1
    assert not result["passed"] and result["mutants"] is None
    page = (tmp_path / "a b/signoff.html").read_text()
    assert "not a full sign-off" in page and "weight crosses zero upwards" in page


def test_a_hole_fails_the_run(simulator, monkeypatch, tmp_path):
    icarus = simulator("icarus")
    monkeypatch.setattr("ssslms.signoff.stages.find_simulator", lambda name: icarus)
    first = catalogue(Design(taps=2), length="quick")[:1]
    monkeypatch.setattr("ssslms.signoff.coverage.measure.catalogue", lambda *_, reach: first)
    result = signoff(Design(taps=2), only=["coverage"], output=tmp_path)
    assert [stage.name for stage in result.having("failed")] == ["coverage"]
    assert "the first hole is" in result.verdict and result.to_json()["coverage"] < 1


def test_a_missing_simulator_is_not_run_and_no_pass(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("SSSLMS_CACHE_DIR", str(tmp_path))
    run = cli("signoff", *TINY, "--only", "icarus", "--only", "soak")
    assert run.returncode == 2 and "ssslms setup" in run.stderr and "passed" not in run.stdout


def test_ctrl_c_leaves_no_earlier_verdict(monkeypatch, tmp_path):
    def interrupt(*_):
        raise KeyboardInterrupt

    with ResultFolder(tmp_path, "signoff", "ssslms") as folder:
        folder.write("signoff.html", "passed")
    monkeypatch.setattr(Stages, "stage", interrupt)
    with pytest.raises(KeyboardInterrupt):
        signoff(Design(taps=2), output=tmp_path)
    assert not list(tmp_path.glob("signoff.*"))


@pytest.mark.signoff
def test_a_small_design_passes_every_stage(ssslms, simulator, tmp_path):
    simulator("icarus"), simulator("verilator")
    sizes = ["--mutants", "40", "--designs", "2", "--soak", "100000"]
    run = ssslms("signoff", *TINY, *sizes, "--json")
    result = json.loads(run.stdout)
    assert run.returncode == 0 and result["passed"], run.stderr
    assert list(result["stages"]) == list(STAGES) and result["mutants_caught"] > 0
    assert json.loads((tmp_path / "build/ssslms/signoff.json").read_text()) == result
