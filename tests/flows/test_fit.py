import json

import numpy as np
import pytest
from scipy.signal import lfilter
from ssslms.common.errors import InputError
from ssslms.design import load_design
from ssslms.flows.fit import fit
from ssslms.golden.compiled import CompiledModel
from ssslms.report.fit import design_file
from ssslms.signals import channels, links, stimuli
from ssslms.signals.coding import Coding
from ssslms.studies.fit.hardware import Hardware
from ssslms.synth.fpga.parts import find_part

TINY, SAMPLES = load_design("tiny"), 20_000


def task(seed, level_db=-20, pole=0.0, delay=0, taps=16, gain_db=0):
    """x, d and the RMS of the noise, 30 dB down. Only the path is the same for every seed."""
    rng = np.random.default_rng(seed)
    x = lfilter([1], [1, -pole], rng.normal(size=SAMPLES + 5000))
    x *= 10 ** (level_db / 20) / x.std()
    path = channels.dispersive(np.random.default_rng(taps), taps, 10 ** (gain_db / 20))
    echo = channels.through(x, path)[2500 - delay :][:SAMPLES]
    noise = echo.std() / 10**1.5
    return x[2500:][:SAMPLES], echo + rng.normal(0, noise, SAMPLES), noise


@pytest.fixture
def files(tmp_path):
    def save(x, d, name="pair.npy"):
        np.save(tmp_path / name, np.c_[x, d])
        return f"{tmp_path / name}:0", f"{tmp_path / name}:1"

    return save


def settled(design, x, d):
    sample = design.formats.sample
    e = CompiledModel(design).process(stimuli.to_codes(x, sample), stimuli.to_codes(d, sample)).e
    return e[-SAMPLES // 4 :].std() * sample.lsb


TASKS = {
    "late and loud": {"level_db": -32, "delay": 1900, "taps": 4, "gain_db": 16},
    "early and coloured": {"pole": 0.9, "delay": -45, "taps": 30},
    "faint": {"level_db": -40, "delay": 1500, "taps": 12, "gain_db": -26},
    "long": {"level_db": -14, "delay": 300, "taps": 200, "gain_db": -10},
}


@pytest.mark.parametrize("name", TASKS)
def test_the_fitted_design_is_small_settles_at_the_noise_and_stands_more(files, name):
    design = fit(TINY, *files(*task(0, **TASKS[name])[:2])).design
    x, d, noise = task(1, **TASKS[name])
    assert design.taps <= 1.25 * TASKS[name]["taps"] + 6
    assert settled(design, x, d) < 2**0.5 * noise
    assert settled(design, 2 * x, 2 * d) < d.std() / 2


@pytest.mark.parametrize("key", ["taps", "bulk_delay", "sample_bits", "mu_lms", "input_rms"])
def test_a_kept_key_stays_and_the_rest_make_up_for_it(files, key):
    kept = {"taps": 100, "bulk_delay": 250, "sample_bits": 11, "mu_lms": 0.25, "input_rms": 0.2}
    x, d, noise = task(0, delay=300)
    design = fit(TINY.replace(**{key: kept[key]}), *files(x, d), keep=[key]).design
    assert getattr(design, key) == kept[key]
    assert settled(design, x, d) < 2**0.5 * noise


def test_codes_keep_their_width(files):
    x, d, _ = task(0, **TASKS["faint"] | {"gain_db": -10})
    result = fit(TINY, *files(np.rint(2048 * x), np.rint(2048 * d)), coding=Coding(codes=True))
    assert result.design.sample_bits == 12


def test_an_equaliser_gets_its_cursor_and_fewer_taps(files):
    rng = np.random.default_rng(0)
    sent = stimuli.pam(rng, SAMPLES, stimuli.PAM4)
    x = channels.received(rng, sent, np.pad(links.proakis_a(), (150, 0)), 30)
    result = fit(load_design("equaliser"), *files(x, sent))
    assert result.design.taps < 48 and 150 < result.design.reference_delay < 190
    assert result.after.frozen_erle_db > result.after.best_fixed_erle_db - 1.5 > 20


def test_the_file_gives_each_change_its_reason_and_a_name_stays_a_comment(files, tmp_path):
    result = fit(TINY, *files(*task(0, delay=300)[:2], "a\ntaps = 1 \x7f.npy"))
    (tmp_path / "fitted.toml").write_text(text := design_file(result), encoding="utf-8")
    assert load_design(tmp_path / "fitted.toml").resolved() == result.design.resolved()
    assert text.count("# FITTED") == len(result.reasons)
    assert {"taps", "bulk_delay", "input_rms"} <= result.reasons.keys()


def test_the_command_keeps_what_is_set_and_enhances_one_signal(cli, tmp_path):
    tone = 0.1 * np.sin(0.4 * np.arange(SAMPLES))
    np.save(tmp_path / "one.npy", noisy := tone + task(0)[0])
    done = cli(
        "init", "tiny", "--x", "one.npy", "--set", "job=enhance", "--set", "Taps=96", "--json"
    )
    design = TINY.replace(**json.loads(done.stdout))
    codes = stimuli.to_codes(noisy, design.formats.sample)
    y = CompiledModel(design).process(codes, codes).y * design.formats.sample.lsb
    assert design.taps == 96 and np.var((y - tone)[-5000:]) < 0.1**2 / 10


@pytest.mark.parametrize(
    ("x", "d", "cause"),
    [
        (task(0)[0], task(1)[0], "unrelated"),
        (task(0)[0], task(0)[0], "same signal"),
        (task(0)[0], np.zeros(SAMPLES), "zero throughout"),
        (task(0)[0][:100], task(0)[1][:100], "100 samples"),
        (np.full(SAMPLES, 0.25), np.full(SAMPLES, 0.5), "unrelated"),
    ],
)
def test_signals_with_nothing_to_fit_to_are_refused(files, x, d, cause):
    with pytest.raises(InputError, match=cause):
        fit(TINY, *files(x, d))


@pytest.mark.parametrize(
    ("preset", "rate", "keep", "architecture", "lanes"),
    [
        ("paper", 48e3, [], "folded", 1),
        ("paper", 1e6, [], "folded", 3),
        ("tiny", 50e6, [], "pipelined", 1),
        ("paper", 48e3, ["architecture"], "parallel", 1),
        ("tiny", 2e6, ["lanes"], "folded", 1),
    ],
)
def test_the_smallest_hardware_for_a_rate_is_chosen(preset, rate, keep, architecture, lanes):
    design = Hardware(find_part("LFE5U-85F"), rate, keep).shaped(load_design(preset))
    assert (design.architecture, design.lanes) == (architecture, lanes)


@pytest.mark.parametrize(
    ("case", "rate", "keep", "samples_per_clock"),
    [
        ("paper taps=16", 1e9, [], 7),
        ("fast taps=16", 200e6, ["architecture"], 2),
        ("fast taps=16", 200e6, ["samples_per_clock"], 1),
        ("wide", 100e6, [], 1),
        ("wide", 48e3, [], 1),
        ("wide", 48e3, ["samples_per_clock"], 8),
        # The most that the part has multipliers for, and the most that the feedback allows.
        ("paper taps=32", 1e9, [], 3),
        ("serdes", 1e9, [], 1),
    ],
)
def test_a_rate_past_the_clock_takes_several_samples_a_clock(case, rate, keep, samples_per_clock):
    preset, *keys = case.split()
    design = Hardware(find_part("LFE5UM5G-85F"), rate, keep).shaped(load_design(preset, keys))
    assert design.samples_per_clock == samples_per_clock


def test_a_rate_that_no_protected_core_carries_is_refused():
    with pytest.raises(InputError, match="protect=false"):
        Hardware(None, 50e6).shaped(load_design("echo"))
