import re
from pathlib import Path

import pytest
from ssslms.design import PRESETS, Design, load_design
from ssslms.signoff.coverage.measure import measure_coverage
from ssslms.sim.scenarios import ENTRIES, catalogue
from ssslms.sim.tap_vectors import TAP_TESTS

LONG = pytest.mark.signoff


@pytest.mark.parametrize(
    ("name", "preset", "keys"),
    [
        ("icarus", "lowpower", ["taps=3", "warmup=20"]),
        pytest.param("verilator", "equaliser", ["taps=5", "registers=true"], marks=LONG),
        pytest.param("verilator", "echo", ["taps=24", "lanes=2"], marks=LONG),
        pytest.param("verilator", "fast", ["taps=4", "complex=true"], marks=LONG),
        pytest.param("verilator", "fast", ["taps=4", "signs=error", "complex=true"], marks=LONG),
        pytest.param("verilator", "paper", ["taps=4", "signs=data"], marks=LONG),
        pytest.param("verilator", "tiny", ["taps=4", "signs=both"], marks=LONG),
        pytest.param("verilator", "tiny", ["taps=12", "update_every=3"], marks=LONG),
        pytest.param("verilator", "radio", ["taps=4", "feedback_taps=2"], marks=LONG),
    ],
)
def test_small_relatives_of_the_presets_hit_every_point(name, preset, keys, simulator):
    coverage = measure_coverage(load_design(preset, keys), simulator(name))
    assert coverage.passed and coverage.share == 1, coverage.summary


@pytest.mark.signoff
@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_hits_every_point(preset, simulator):
    coverage = measure_coverage(load_design(preset), simulator("verilator"))
    assert coverage.passed and all(point.hits for point in coverage.points), coverage.summary


def test_a_weak_regression_leaves_holes_and_fails(simulator):
    design = Design(taps=2)
    gentle = [s for s in catalogue(design, length="quick") if s.name == "sparse_channel"]
    coverage = measure_coverage(design, simulator("icarus"), scenarios=gentle)
    holes = {point.title for point in coverage.holes}
    assert not coverage.passed and 0 < coverage.share < 0.5
    assert {"saturation: weight at the low rail", "reset: clock 1 of a sample"} <= holes
    assert "stream: samples at the full rate" not in holes


def test_the_plan_names_every_test_and_no_other():
    plan = (Path(__file__).parents[2] / "docs/verification.md").read_text()
    rows = [
        line.split("|")
        for line in plan.partition("## The tests")[2].partition("\n## ")[0].splitlines()
    ]
    named = {name for row in rows if len(row) > 3 for name in re.findall(r"`(\w+)`", row[-2])}
    assert named == {*ENTRIES, *TAP_TESTS, "own_signals"}
