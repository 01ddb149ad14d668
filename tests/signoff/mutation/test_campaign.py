import json

import pytest
from ssslms.common.errors import InputError, ToolError
from ssslms.design import Design, load_design
from ssslms.report import mutation as report
from ssslms.signoff.mutation import campaign
from ssslms.signoff.mutation.campaign import run_mutants
from ssslms.signoff.mutation.generated import Mutation
from ssslms.signoff.mutation.results import ASSUMPTION, Mutant, MutationResult
from ssslms.sim.scenarios import catalogue

SMALL = Design(taps=2)


# Each is a module, an instance in it, a port and its bit, and the fault.
MUST_DIE = {
    "an update never rounds up": ("__tap__skipping", "update_multiplier", "product", 14, "const0"),
    "a weight ignores its overflow": ("__tap", "weight_adder", "overflow", 0, "const0"),
    "a tap never skips a small regressor": ("__array", "tap_1", "skip_mask", 3, "const1"),
    "a tap skips a large regressor": ("__array", "tap_1", "skip_mask", 13, "const0"),
    "a tap multiplies as it skips": ("__tap__skipping", "update_multiplier", "b", 2, "const1"),
    "a delay line outlasts a reset": ("__array", "tap_0", "flush", 0, "const0"),
    "results outlast a reset": ("__output_stage", "output_queue", "rst", 0, "const0"),
    "a restart overtakes a sample": ("", "events", "in_flight", 0, "const0"),
    "a limit of e raises no flag": ("", "flags", "result_e_clipped", 0, "const0"),
    "the step's top bit is lost": ("", "step", "mode_mu", 14, "const0"),
}


def name_the_mutants(monkeypatch, named):
    """In place of Yosys's own picks, which change with every edit of the hardware."""
    pick = campaign.pick_mutations

    def picked(design, folder, count, seed):
        pick(design, folder, 1, seed)
        for number, (name, (module, cell, port, bit, mode)) in enumerate(named.items(), 1):
            place = f"-module {design.name}{module} -cell {cell} -port {port} -portbit {bit}"
            yield Mutation(number, design.name + module, f"mutate -mode {mode} {place}", name)

    monkeypatch.setattr(campaign, "pick_mutations", lambda *given: list(picked(*given)))


def test_the_scenarios_catch_every_classic_fault_and_these_mutants(simulator, monkeypatch, capsys):
    design = SMALL.replace(skip_updates=True)
    name_the_mutants(monkeypatch, MUST_DIE)
    monkeypatch.setattr(campaign, "find_excuses", lambda *given, thorough: {})
    result = run_mutants(design, catalogue(design, length="quick"), simulator=simulator("icarus"))
    assert result.survivors == () and result.passed and len(result.classic) == 10
    failures = {mutant.description: mutant.failure for mutant in result.generated}
    assert failures.keys() == MUST_DIE.keys()
    assert "a tap skips each update" in failures["a tap never skips a small regressor"]
    assert json.loads(json.dumps(result.to_json()))["mutants_caught"] == len(MUST_DIE)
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


def test_the_summary_says_which_excuses_rest_on_an_assumption():
    excused = Mutant("", excuse="proved"), Mutant("", excuse=f"proved; {ASSUMPTION}")
    summary = MutationResult((), (Mutant("", "freeze"), *excused)).summary
    assert summary.endswith("change no result, 1 of them on an assumption about the taps")


@pytest.mark.signoff
@pytest.mark.parametrize(
    "core",
    [
        *("fast", "tiny", "lowpower", "equaliser", "crosstalk", "radio", "serdes", "wide"),
        "fast taps=4 complex=true",
        "fast taps=4 signs=error complex=true",
        "paper taps=4 signs=data",
        "tiny taps=4 signs=both",
        "tiny taps=12 update_every=3",
        "radio taps=4 feedback_taps=2 architecture=pipelined",
    ],
)
def test_the_classic_faults_in_the_other_kinds(core, simulator):
    preset, *keys = core.split()
    design = load_design(preset, keys)
    result = run_mutants(design, catalogue(design), count=1, simulator=simulator("verilator"))
    assert [fault.description for fault in result.classic if fault.survived] == []
