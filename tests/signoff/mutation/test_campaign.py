import json

import pytest
from ssslms.common.errors import InputError, ToolError
from ssslms.design import Design, load_design
from ssslms.report import mutation as report
from ssslms.signoff.mutation import campaign
from ssslms.signoff.mutation.campaign import run_mutants
from ssslms.signoff.mutation.results import Mutant, MutationResult
from ssslms.sim.scenarios import catalogue

SMALL = Design(taps=2)


def test_the_scenarios_catch_every_classic_fault_and_the_mutants(simulator, capsys):
    scenarios = catalogue(SMALL, length="quick")
    result = run_mutants(SMALL, scenarios, count=12, simulator=simulator("icarus"))
    assert result.classic_caught == len(result.classic) == 10
    assert len(result.generated) == 12 and result.mutants_caught >= 9
    assert all(m.failure.startswith("sample ") for m in result.generated if m.caught_by)
    summary = json.loads(json.dumps(result.to_json()))
    assert summary["mutants"] == 12 - len(result.excused)
    report.show(result)
    assert "mux B ignores revert_to_lms" in capsys.readouterr().out


def test_weak_scenarios_leave_survivors(simulator):
    silence = [s for s in catalogue(SMALL, length="quick") if s.name == "silence"]
    result = run_mutants(SMALL, silence, count=1, simulator=simulator("icarus"))
    assert result.failed and "a weight wraps" in result.to_json()["survivors"]
    assert "a weight wraps" in report.section(result)


def test_a_core_that_fails_by_itself_catches_nothing(simulator, monkeypatch):
    sound = campaign.with_faults
    monkeypatch.setattr(
        campaign, "with_faults", lambda *a: sound(*a).replace("mutant == 1 ?", "1 ?")
    )
    with pytest.raises(ToolError, match="with no fault turned on"):
        run_mutants(SMALL, catalogue(SMALL, length="quick"), simulator=simulator("icarus"))


def test_without_verilator_nothing_passes(monkeypatch):
    monkeypatch.setattr(campaign, "find_simulator", lambda name: None)
    result = run_mutants(SMALL, [])
    assert not result.passed and not result.failed
    assert "ssslms setup" in report.section(result)
    with pytest.raises(InputError, match="number of mutants"):
        run_mutants(SMALL, [], count=0)


def test_the_verdict_counts_survivors_but_not_the_excused():
    caught, survivor, excused = Mutant("", "freeze"), Mutant("<b>"), Mutant("", excuse="proved")
    assert MutationResult((caught,), (*[caught] * 99, survivor, excused, excused)).passed
    short = MutationResult((caught,), (*[caught] * 98, survivor))
    assert short.failed and "(98.9%)" in short.summary
    assert "&lt;b&gt;" in report.section(short)
    assert MutationResult((survivor,), (caught,)).failed


@pytest.mark.signoff
@pytest.mark.parametrize("preset", ["fast", "tiny", "lowpower", "equaliser", "crosstalk"])
def test_the_classic_faults_in_the_other_presets(preset, simulator):
    design = load_design(preset)
    result = run_mutants(design, catalogue(design), count=20, simulator=simulator("verilator"))
    assert result.classic_caught == len(result.classic) and result.mutants_caught >= 15
