"""The whole regression on cores that are right."""

import pytest
from ssslms.design import PRESETS, Design, load_design
from ssslms.flows.verify import verify
from ssslms.sim.tap_vectors import TAP_TESTS

SAMPLE = {
    "parallel-1": ("icarus", "quick", Design(taps=1)),
    "pipelined-2-bank": (
        "icarus",
        "quick",
        Design(taps=2, architecture="pipelined", registers=True),
    ),
    "folded-7-on-3": ("icarus", "quick", Design(taps=7, architecture="folded", lanes=3)),
    "pipelined-9": ("verilator", "normal", load_design("fast", ["taps=9"])),
    "echo-11-on-3-bank": (
        "verilator",
        "quick",
        load_design("echo", ["taps=11", "lanes=3", "registers=true"]),
    ),
}
MATRIX = [
    *(
        Design(taps=taps, architecture=architecture)
        for architecture in ("parallel", "pipelined", "folded")
        for taps in (1, 2, 7, 64, 100)
    ),
    *(
        Design(taps=taps, architecture="folded", lanes=lanes)
        for taps, lanes in ((2, 2), (7, 3), (64, 4), (100, 7), (1024, 1), (1024, 2))
    ),
    load_design("echo", ["taps=100", "lanes=8", "registers=true"]),
]


def passes(design, tmp_path, **options):
    result = verify(design, output=tmp_path, **options)
    assert result.passed, result.complaint
    assert all(case.passed for case in result.cases)
    assert all(case.samples for case in result.cases if case.name not in TAP_TESTS)


@pytest.mark.parametrize("name", SAMPLE)
def test_a_sample_of_the_matrix(name, simulator, tmp_path):
    sim, length, design = SAMPLE[name]
    passes(design, tmp_path, simulator=simulator(sim).name, length=length)


@pytest.mark.parametrize("preset", ["lowpower", "equaliser"])
def test_the_other_taps_alone(preset, simulator, tmp_path):
    icarus = simulator("icarus").name
    passes(load_design(preset, ["taps=2"]), tmp_path, simulator=icarus, tests=list(TAP_TESTS))


@pytest.mark.signoff
@pytest.mark.parametrize("design", MATRIX, ids=lambda d: f"{d.architecture}-{d.taps}-on-{d.lanes}")
def test_the_matrix(design, simulator, tmp_path):
    simulator("icarus"), simulator("verilator")
    passes(design, tmp_path)


@pytest.mark.signoff
@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_through_its_register_bank(preset, simulator, tmp_path):
    simulator("icarus"), simulator("verilator")
    passes(load_design(preset, ["registers=true"]), tmp_path, seed=1)
