"""Each kind of tap and of lane against the model, by itself and in a small core."""

import pytest
from ssslms.design import load_design
from ssslms.sim.regression import Regression

CORES = [
    "radio taps=5 lanes=2 feedback_taps=1",
    "radio taps=2 architecture=pipelined update=ssslms carrier=false",
    "serdes taps=3 feedback_taps=3",
    "wide taps=3 samples_per_clock=2 bulk_delay=3 normalise=true",
    "fast taps=2 signs=error complex=true",
    "tiny taps=4 signs=both samples_per_symbol=2",
    "tiny taps=5 update_every=3 complex=true",
]


@pytest.mark.parametrize("core", CORES)
def test_the_verilog_matches_the_model(core, simulator, tmp_path):
    preset, *sets = core.split()
    names = ["tap_random", "random_events", "power_up", "axi_idle_backpressure"]
    regression = Regression.of(load_design(preset, sets), 0, "quick", (), (), names)
    cases = regression.run(simulator("icarus"), tmp_path / "log")
    assert [(case.name, case.failure, case.skipped) for case in cases if not case.passed] == []
    assert len(cases) == len(names)
