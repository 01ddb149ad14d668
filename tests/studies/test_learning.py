import numpy as np
import pytest
from ssslms.design import Design
from ssslms.golden import theory
from ssslms.signals import channels
from ssslms.studies.learning import Curve, Ensemble
from ssslms.studies.workloads import Channel, Recorded, Use

RESPONSE = channels.dispersive(np.random.default_rng(0), 16)


def learn(design, workload, runs=8, samples=4000):
    trials = workload.trials(design, Use.SEARCH, runs, samples)
    return Ensemble(design, trials).learn(design, workload.optimum(design))


def test_time_short_of_a_goal_interpolates_and_counts_relapses():
    curve = Curve(np.array([0, 100, 200, 300, 400]), np.array([0.0, -20, -40, -20, -40]), -40)
    assert curve.samples_short_of(-10) == pytest.approx(50)
    assert curve.samples_short_of(-30) == pytest.approx(150 + 100)
    assert curve.samples_short_of(5) == 0


def test_settled_levels_agree_with_lms_theory():
    design = Design(taps=16, update="lms", guard_bits=4, mu_lms=0.25, input_rms=0.2)
    learning = learn(design, Channel(RESPONSE[None], 30))
    misadjustment = theory.lms_excess_mse(0.25, 0.04, 16, 1)
    assert learning.misalignment.settled_db == pytest.approx(
        10 * np.log10(misadjustment) - 30, abs=0.6
    )
    assert learning.error.settled_db == pytest.approx(
        10 * np.log10(1 + misadjustment) - 30, abs=0.3
    )


@pytest.mark.parametrize("delays", [{"bulk_delay": 10}, {"bulk_delay": 13, "reference_delay": 3}])
def test_misalignment_allows_for_the_core_s_delays(delays):
    late = Channel(np.pad(RESPONSE, (10, 0))[None], 40)
    learning = learn(Design(taps=16, **delays), late)
    assert learning.misalignment.settled_db < -40
    assert learning.error.settled_db < -38


def test_a_response_past_the_taps_counts_against_them():
    outside = 10 * np.log10(np.sum(RESPONSE[12:] ** 2) / np.sum(RESPONSE**2))
    learning = learn(Design(taps=12), Channel(RESPONSE[None], 40))
    assert outside < learning.misalignment.settled_db < outside + 1.5


def test_coarse_samples_cannot_hide_the_error():
    learning = learn(Design(taps=16, sample_bits=4), Channel(RESPONSE[None], 60))
    assert learning.error.settled_db > -16


def test_excerpts_for_judging_share_no_sample_with_the_others_and_avoid_silence():
    clock = np.arange(12_000.0)
    x = np.where((clock > 3000) & (clock < 9000), 0.3, 0)[:, None]
    recorded, design = Recorded(x, clock), Design(taps=8)

    def scored(use):
        trials = recorded.trials(design, use, 6, recorded.longest(use))
        return np.concatenate([trial.d[trial.lead :] for trial in trials])

    assert scored(Use.SEARCH).min() > 2900
    assert max(scored(Use.SEARCH).max(), scored(Use.SELECT).max()) < scored(Use.TEST).min()
    assert scored(Use.TEST).max() < 9100


def test_each_use_of_a_channel_has_signals_of_its_own():
    channel = Channel(RESPONSE[None], 40)
    firsts = {channel.trials(Design(), use, 1, 50)[0].d.tobytes() for use in Use}
    assert len(firsts) == len(Use)
