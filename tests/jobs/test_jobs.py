import numpy as np
import pytest
from ssslms.design import load_design
from ssslms.golden.compiled import CompiledModel
from ssslms.jobs import job_of
from ssslms.jobs.made_up import pam, through_channel
from ssslms.signals.metrics import erle_db


@pytest.mark.parametrize(
    ("preset", "keys", "job"),
    [
        ("paper", [], "Identify"),
        ("paper", ["normalise=true"], "Echo"),
        ("echo", [], "Echo"),
        ("equaliser", [], "Equalise"),
        ("equaliser", ["normalise=true"], "Equalise"),
    ],
)
def test_each_design_has_a_job_whose_own_signals_it_learns(preset, keys, job):
    design = load_design(preset, ["taps=32", *keys])
    found = job_of(design)
    assert type(found).__name__ == job
    response = found.built_in_response(32, seed=0)
    trial = found.trial(np.random.default_rng(0), response, 40, 8000)
    assert np.std(trial.x) == pytest.approx(found.x_rms(response), rel=0.05)
    x, d = trial.codes(design.formats.sample)
    assert erle_db(d[-2000:], CompiledModel(design).process(x, d).e[-2000:]) > 20


def test_an_echo_is_shifted_to_undo_the_core_s_delays():
    rng, wire = np.random.default_rng(0), np.ones(1)
    trial = through_channel(rng, pam(), (50, 1), wire, 200, x_delay=5, d_delay=2)
    assert trial.d[3:] == pytest.approx(trial.x[:-3, 0], abs=1e-8)
