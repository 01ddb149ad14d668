"""The meter's model against true mean squares. The regression holds the hardware to the model."""

import numpy as np
import pytest
from scipy.signal import lfilter
from ssslms.design import Design, load_design
from ssslms.golden.expected import expect
from ssslms.golden.meter import PowerMeter
from ssslms.golden.results import Outputs
from ssslms.signals.files import read_signal
from ssslms.signals.scenario import Controls, Load, Restart, Samples

COUNT = 12_000
REAL = Design(taps=1, sample_bits=16, registers=True)
COMPLEX = REAL.replace(complex=True)
WIDE = REAL.replace(architecture="pipelined", samples_per_clock=8)


def heard(design, e, cuts=()):
    """The powers of e and of d in dB after each piece, where y is 0."""
    meter, lsb, rows = PowerMeter(design.interface), design.interface.meter.reading.lsb, []
    for piece in np.split(np.rint(e).astype(np.int32), cuts):
        zeros = np.zeros_like(piece)
        meter.hear(Outputs(zeros, piece, *[zeros] * 4))
        rows.append([code * lsb for code in meter.readings.values()])
    with np.errstate(divide="ignore"):
        return 10 * np.log10(rows)


def true_db(design, e):
    return 10 * np.log10(np.sum((np.rint(e) * design.formats.sample.lsb) ** 2) / len(e))


@pytest.mark.parametrize("rms", [1, 5, 100, 8000])
def test_noise_reads_true_down_to_one_code(rms):
    e = np.random.default_rng(0).normal(0, rms, 10 * COUNT).clip(-32768, 32767)
    errors = heard(REAL, e, range(COUNT, len(e), 2000)) - true_db(REAL, e)
    assert abs(errors.mean(0)).max() < 0.15 and abs(errors).max() < 0.8


@pytest.mark.parametrize("design", [REAL, COMPLEX, WIDE], ids=["real", "complex", "wide"])
@pytest.mark.parametrize("period", [2, 3, 4, 5, 6, 8, 10, 16, 128 / 7, 37.3])
def test_no_tone_falls_in_step_with_the_picks(design, period):
    phase = 2 * np.pi * np.arange(COUNT * design.samples_per_clock) / period + 0.3
    e = 9000 * np.cos(phase)
    e = np.column_stack([e, 3000 * np.sin(phase)]) if design.complex else e
    assert heard(design, e)[0] == pytest.approx([true_db(design, e)] * 2, abs=0.6)


@pytest.mark.parametrize("code", [-32768, -12288, 4096, 20480])
def test_full_scale_and_a_slicers_levels_are_squared_exactly(code):
    e = np.full(2 * COUNT, code)
    assert heard(REAL, e)[0] == pytest.approx([true_db(REAL, e)] * 2, abs=0.01)


def test_silence_comes_to_read_as_zero():
    e = np.repeat([32767, 0], [2000, 3 * COUNT])
    assert (heard(REAL, e) == -np.inf).all()


def test_speech_follows_the_true_running_mean(test_data):
    files = sorted((test_data / "speech").glob("*.wav"))
    e = np.concatenate([read_signal(str(file)).values.ravel() for file in files]) * 2**15
    cuts, share = np.arange(2000, len(e), 500), 1 / 1280
    true = 10 * np.log10(lfilter([share], [1, share - 1], (e / 2**15) ** 2)[cuts - 1])
    errors = heard(REAL, e, cuts)[:-1] - true[:, None]
    assert abs(errors.mean()) < 0.05 and errors.std() < 0.25


def test_the_blocks_of_a_stream_do_not_matter():
    e = np.random.default_rng(0).normal(0, 500, 800)
    assert (heard(WIDE, e)[-1] == heard(WIDE, e, [0, 1, 3, 8, 100, 101])[-1]).all()


def test_d_is_what_the_error_is_formed_from_and_a_restart_clears_it():
    design = REAL.replace(dc_block=True, reference_delay=3)
    x = np.random.default_rng(0).choice([-4096, 4096], 2 * COUNT)
    samples = Samples(x, np.roll(x, -3) // 2 + 20_000, Controls(freeze=1))
    _, run, restart = expect(
        design, [Load(0, design.formats.weight.code(0.25)), samples, Restart()]
    )
    db = 10 * np.log10(np.array([*run.readings.values()]) * design.interface.meter.reading.lsb)
    assert db == pytest.approx(20 * np.log10([1 / 32, 1 / 16]), abs=0.3)
    assert restart.readings == {"error_power": 0, "d_power": 0}


def test_a_core_with_a_microphone_meters_y_in_place_of_d():
    assert load_design("anc").interface.meter.registers == ("error_power", "y_power")
