import numpy as np
import pytest
from scipy.signal import butter, lfilter
from ssslms.common.errors import InputError
from ssslms.design import load_design
from ssslms.flows.fit import fit
from ssslms.flows.run import run
from ssslms.flows.sweep import sweep
from ssslms.flows.tune import tune
from ssslms.golden.compiled import CompiledModel
from ssslms.jobs import job_of
from ssslms.signals.channels import through
from ssslms.signals.coding import REALS
from ssslms.signals.files import read_signal
from ssslms.signals.metrics import erle_db
from ssslms.sim.own_files import own_signals
from ssslms.synth.fpga.choose import for_rate

PATH = np.pad([0.3, 0.5, 0.2, -0.1], (6, 0))
DUCT = load_design("anc").replace(taps=48, secondary_path=PATH.tolist())


@pytest.fixture
def signals(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(delay=20, top=0.15):
        x = lfilter(
            *butter(4, (0.01, top), "bandpass"), np.random.default_rng(0).normal(size=24_000)
        )
        x *= 0.06 / x.std()
        d = through(x, np.pad([0.5, 0.3, 0.1], (delay, 0)))
        np.save("x.npy", x), np.save("d.npy", d)
        return x, d

    return write


def topics(result):
    return [advice.topic for advice in result.advice]


def test_run_scores_what_the_microphone_hears_through_the_true_path(signals):
    _, d = signals()
    np.savetxt("true.txt", 1.3 * PATH)
    result = run(DUCT, "x.npy", "d.npy", true_path="true.txt", compare=True)
    y, e = (read_signal(f"{result.files['output']}:{name}").values for name in "ye")
    assert np.abs(e - (d - through(y, 1.3 * PATH))).max() < 1.01 * 2**-15
    assert result.erle_db == pytest.approx(erle_db(d[-6000:], e[-6000:]), abs=0.3)
    assert 28 < result.frozen_erle_db == pytest.approx(result.erle_db, abs=1.5)
    assert result.comparisons[1].erle_db == pytest.approx(result.erle_db, abs=1.5)
    assert (result.to_json()["job"], result.advice) == ("control", ())


def test_frozen_weights_get_no_credit_for_chasing_a_tone_that_x_lacks(signals, undrawn):
    turns = np.arange(24_000)
    np.save("x.npy", 0.1 * np.sin(0.2 * turns)), np.save("d.npy", 0.05 * np.sin(0.203 * turns))
    result = run(DUCT, "x.npy", "d.npy")
    assert result.frozen_erle_db < 1 < 15 < result.erle_db


def test_a_step_that_howls_is_reported_with_one_that_does_not(signals):
    signals()
    result = run(DUCT.replace(mu_lms=1.5), "x.npy", "d.npy")
    assert result.diverged
    assert result.erle_db < 0 < 25 < result.advised.erle_db
    assert list(result.advised.settings) == ["mu_lms"]


def test_a_loudspeaker_wired_the_wrong_way_is_named(signals, undrawn):
    signals()
    np.savetxt("true.txt", -PATH)
    result = run(DUCT, "x.npy", "d.npy", true_path="true.txt")
    assert topics(result) == ["divergence", "phase"]


def test_noise_that_comes_before_y_can_is_named(signals, undrawn):
    signals(delay=1, top=0.8)
    assert "causality" in topics(run(DUCT, "x.npy", "d.npy"))


def test_the_regression_and_power_give_the_core_the_microphone(signals):
    _, d = signals()
    job = job_of(DUCT)
    samples, *_ = own_signals(DUCT, job.playback(["x.npy"], "d.npy", REALS, None)).events
    y = CompiledModel(DUCT).process(samples.x, samples.d).y / 2**15
    assert erle_db(d[-6000:], (d - through(y, PATH))[-6000:]) > 25
    stimuli = job.power_stimuli(6000, 1)
    microphone = job.d_at_the_core(stimuli.x[0], stimuli.d[0])
    assert erle_db(stimuli.d[0, -1000:], microphone[-1000:]) > 20


@pytest.mark.parametrize(
    "study",
    [
        lambda: fit(DUCT, "x.npy", "d.npy"),
        lambda: tune(DUCT, x="x.npy", d="d.npy"),
        lambda: sweep(DUCT, {"taps": [8]}),
        lambda: sweep(DUCT, {"taps": [8]}, x="x.npy", d="d.npy", skip=["quality"]),
    ],
)
def test_studies_with_an_open_loop_refuse(signals, study):
    signals()
    with pytest.raises(InputError, match="cannot close the loop"):
        study()


def test_a_true_path_needs_a_loop(signals):
    signals()
    with pytest.raises(InputError, match="needs a design with a secondary_path"):
        run(load_design("paper"), "x.npy", "d.npy", true_path="x.npy")


def test_a_rate_that_the_path_s_filter_cannot_carry_is_refused():
    with pytest.raises(InputError, match="at least 1001 clocks"):
        for_rate(DUCT.replace(secondary_path=[0.01] * 1000), 96_000, None)
