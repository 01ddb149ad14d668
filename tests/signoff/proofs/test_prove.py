import json
from dataclasses import replace

import pytest
from ssslms.design import PRESETS, Design, load_design
from ssslms.report import proofs as report
from ssslms.signoff import faults
from ssslms.signoff.proofs.properties import proofs
from ssslms.signoff.proofs.prove import prove, prove_part
from ssslms.signoff.proofs.results import ProofResult, ProofsResult

SMALL = Design(taps=2, sample_bits=4, weight_bits=8)


def part_of(design, template):
    return next(p for proof in proofs(design) for p in proof.parts if p.name == template)


def assert_proved(result):
    for proof in result.proofs:
        for part in proof.parts:
            assert part.status == "proved", (part.claim, part.detail)
            assert part.covers and part.faults
            assert all(trace.found for trace in part.covers + part.faults)
    assert result.passed and not result.failed


def test_all_five_hold_and_each_can_fail(tmp_path, capsys):
    def keep(name):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        return tmp_path / name

    result = prove(SMALL.replace(registers=True, skip_updates=True), keep=keep)
    assert_proved(result)
    assert result.summary.startswith("5 of 5 proved, unbounded (bus: assumes that the master")
    assert "wrap: assumes" in result.summary and "skip: assumes" in result.summary
    assert "assert" in (tmp_path / "proofs/bus.v").read_text()
    assert json.loads(json.dumps(result.to_json()))["proofs"][0]["unbounded"]
    report.show(result)
    assert "unbounded, full size" in capsys.readouterr().out
    page = report.section(result)
    assert "freeze is ignored (clock" in page and "allow; unbounded" not in page


def test_what_does_not_apply_is_not_called_proved():
    skipped = [ProofResult(p.name, p.title, (), p.reason) for p in proofs(SMALL) if not p.parts]
    assert [(p.name, p.status) for p in skipped] == [
        ("bus", "not applicable"),
        ("skip", "not applicable"),
    ]
    assert not any(p["unbounded"] for p in ProofsResult(tuple(skipped)).to_json()["proofs"])


def test_a_faulty_core_fails_with_a_trace(monkeypatch, tmp_path):
    sound = faults.FaultyVerilog.text.fget
    broken = property(lambda self: sound(self).replace(".freeze(freeze)", ".freeze(1'b0)"))
    monkeypatch.setattr(faults.FaultyVerilog, "text", broken)
    result = prove_part(SMALL, part_of(SMALL, "freeze"), lambda n: tmp_path / n.split("/")[1])
    assert result.status == "failed"
    assert result.detail.startswith("weights_stand_still fails on clock")
    assert "weight_register" in (tmp_path / "freeze.vcd").read_text()


def test_a_check_that_misses_its_seeded_fault_proves_nothing():
    part = part_of(SMALL, "gain")
    harmless = faults.Fault("nothing", part.subject.step / "lowest_code", "{sound}")
    part = replace(part, faults={"never_the_lowest_code": harmless})
    result = prove_part(SMALL, part)
    assert result.status == "undecided" and "may be empty" in result.detail
    outcome = ProofsResult((ProofResult("wrap", "", (result,)),))
    assert not outcome.passed and "may be empty" in report.section(outcome).partition("<table")[2]


def test_running_out_of_time_proves_nothing():
    assert prove_part(SMALL, part_of(SMALL, "gain"), timeout=0.01).status == "undecided"


@pytest.mark.parametrize(
    ("architecture", "template"),
    [("pipelined", "order"), pytest.param("folded", "wrap", marks=pytest.mark.signoff)],
)
def test_the_other_architectures(architecture, template):
    design = SMALL.replace(architecture=architecture)
    assert prove_part(design, part_of(design, template)).status == "proved"


def test_the_order_of_a_protected_core_whose_status_comes_through_its_step():
    design = SMALL.replace(architecture="folded", normalise=True, protect=True)
    assert prove_part(design, part_of(design, "order")).status == "proved"


@pytest.mark.signoff
@pytest.mark.parametrize(
    "core",
    [
        *PRESETS,
        "fast taps=4 complex=true",
        "fast taps=4 signs=error complex=true",
        "paper taps=4 signs=data",
        "tiny taps=4 signs=both",
        "tiny update_every=3",
        "radio taps=4 feedback_taps=2 architecture=pipelined",
    ],
)
def test_every_preset_and_kind(core):
    preset, *keys = core.split()
    assert_proved(prove(load_design(preset, keys)))


def test_the_proofs_of_a_complex_receiver_speak_of_every_weight():
    design = load_design("radio", ["taps=2", "feedback_taps=2", "architecture=pipelined"])
    parts = {part.name: part for proof in proofs(design) for part in proof.parts}
    assert {"wrap_q", "gain_q", "feedback_wrap", "frequency", "lock"} <= parts.keys()
    frozen = [len(parts[name].context["weights"]) for name in ("freeze", "feedback_freeze")]
    assert sum(frozen) == design.structure.weight_count
    assert prove_part(design, parts["feedback_freeze"]).status == "proved"


def test_no_weight_wraps_as_it_leaks():
    design = SMALL.replace(leak=2**-3)
    assert prove_part(design, part_of(design, "wrap")).status == "proved"
