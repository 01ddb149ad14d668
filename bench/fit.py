"""Fitting: made-up identification tasks that no preset suits, real rooms, and the awkward cases.

`python bench/fit.py SEED` draws other tasks.
"""

import sys
import time

import _data
import numpy as np
from scipy.signal import lfilter, oaconvolve, periodogram
from ssslms.design import load_design
from ssslms.flows.fit import fit
from ssslms.golden.compiled import CompiledModel
from ssslms.golden.dc_blocker import dc_blocked
from ssslms.jobs.fit.capture import Capture
from ssslms.jobs.fit.fitter import Fitter
from ssslms.signals.files import read_signal, recording_of
from ssslms.signals.stimuli import to_codes
from ssslms.studies.fit.study import fit_design

TASKS, SAMPLES = 50, 60_000
WITHIN_DB, NEEDED, MOST_SECONDS, ENHANCER_DB, MAINS_DB = 3, 48, 60, 10, 30
LEAD = 3000


class Task:
    """x from −40 to −10 dB, white or coloured; 4 to 500 taps, at a delay of −50 to 2,000 and a
    gain of −26 to +16 dB, as far as d has room; noise 20 to 45 dB down."""

    def __init__(self, rng):
        self.rng, level = rng, rng.uniform(-40, -10)
        self.rms, self.snr_db = 10 ** (level / 20), rng.uniform(20, 45)
        self.pole = rng.choice([0, rng.uniform(0.5, 0.95)])
        self.delay = int(rng.choice([rng.integers(-50, 50), rng.integers(2001)]))
        taps = int(rng.choice([4 * 125 ** rng.random(), rng.integers(4, 501)]))
        shapes = np.ones(taps), np.logspace(0, -1.5, taps), rng.random(taps) < 0.1
        path = rng.normal(size=taps) * shapes[rng.integers(3)] + 0.1 * (np.arange(taps) == 0)
        gain_db = min(rng.uniform(-26, 16), -14 - level)
        self.path = path * 10 ** (gain_db / 20) / np.linalg.norm(path)

    def signals(self):
        """A fresh x and d, from the middle of a run, and the RMS of the noise in d."""
        x = lfilter([1], [1, -self.pole], self.rng.normal(size=SAMPLES + 2 * LEAD))
        x = (x * self.rms / x.std()).clip(-1, 1)
        echo = oaconvolve(x, self.path)[LEAD - self.delay :][:SAMPLES]
        noise = echo.std() * 10 ** (-self.snr_db / 20)
        return x[LEAD:][:SAMPLES], (echo + self.rng.normal(0, noise, SAMPLES)).clip(-1, 1), noise


def outputs(design, x, d):
    sample = design.formats.sample
    found = CompiledModel(design).process(to_codes(x, sample), to_codes(d, sample))
    return (values[design.reference_delay :] * sample.lsb for values in (found.y, found.e))


def decibels(rms, reference):
    return 20 * np.log10(rms / reference)


def identification(seed):
    tiny, rows = load_design("tiny"), []
    for number in range(TASKS):
        task = Task(np.random.default_rng([seed, number]))
        x, d, _ = task.signals()
        started = time.perf_counter()
        fitted = fit_design(tiny, recording_of(x[:, None], d, tiny.sample_bits)).design
        seconds = time.perf_counter() - started
        x, d, noise = task.signals()
        settled = [[*outputs(each, x, d)][1][-SAMPLES // 4 :].std() for each in (fitted, tiny)]
        _, louder = outputs(fitted, 2 * x, 2 * d)
        peaks = [np.convolve(v**2, np.ones(64), "valid").max() for v in (louder, 2 * d)]
        diverged = peaks[0] > 5 * peaks[1] or louder[-SAMPLES // 4 :].std() > d.std()
        rows.append(
            [*decibels(np.array(settled), noise), diverged, fitted.taps / len(task.path), seconds]
        )
    excess, unfitted, diverged, taps, seconds = np.transpose(rows)
    good = int(np.sum(excess <= WITHIN_DB))
    print(f"{TASKS} identification tasks, judged on fresh signals of {SAMPLES:,} samples")
    good_as_given = np.sum(unfitted <= WITHIN_DB)
    print(f"  within {WITHIN_DB} dB of the noise: {good} fitted, {good_as_given} as `tiny` is")
    print(f"  above the noise: median {np.median(excess):.1f} dB, worst {excess.max():.1f} dB")
    print(f"  diverged 6 dB louder: {int(diverged.sum())}")
    print(f"  median taps over the path's: {np.median(taps):.2f}")
    print(f"  median time for a fit: {np.median(seconds):.1f} s")
    return good >= NEEDED and not diverged.any()


def rooms():
    met = True
    for name in ("laptop", "speaker"):
        far, microphone = (_data.FOLDER / "rooms" / f"{name}_{end}.wav" for end in ("far", "mic"))
        started = time.perf_counter()
        result = fit(load_design("echo"), far, microphone)
        seconds, before, after = time.perf_counter() - started, result.before, result.after
        print(
            f"{name}: {result.design.taps} taps in {seconds:.0f} s; frozen ERLE "
            f"{after.frozen_erle_db:.1f} dB, against {before.frozen_erle_db:.1f} for `echo` and "
            f"{after.best_fixed_erle_db:.1f} for the best fixed filter"
        )
        met &= seconds < MOST_SECONDS
    return met


def cases():
    """The gain in SNR over the second half, against the clean channel after any DC blocker."""
    met = True
    for file, channels, preset, keys in (
        ("noise_under_speech.wav", "012", "paper", []),
        ("noise_under_speech.wav", "012", "echo", []),
        ("noise_under_speech.wav", "012", "tiny", ["job=noise"]),
        ("noise_under_speech.wav", "012", "noise", []),
        ("noise_under_speech.wav", "012", "noise", ["sample_rate=48000"]),
        ("hum.csv", ("ref", "ecg", "clean"), "paper", []),
        ("hum.csv", ("ref", "ecg", "clean"), "noise", []),
        ("hum.csv", ("ref", "ecg", "clean"), "tiny", ["job=noise"]),
        ("tone_in_noise.npy", "001", "paper", ["bulk_delay=1"]),
        ("tone_in_noise.npy", "001", "tiny", ["job=enhance"]),
    ):
        signals = [read_signal(f"{_data.FOLDER}/cases/{file}:{channel}") for channel in channels]
        x, d, clean = (signal.values for signal in signals)
        given = load_design(preset, keys)
        fitter = Fitter(given, Capture(recording_of(x[:, None], d, 16, signals[0].rate)))
        advised = fitter.advised(fitter.judge.outcome(fitter.design).diverged)
        gains = []
        for design in (given, fitter.changed(advised), fitter.changed(fitter.fitted())):
            y, e = outputs(design, x, d)
            rows, wanted = slice(len(d) // 2, len(e)), y if fitter.capture.is_one_signal else e
            left = wanted[rows] - dc_blocked(design, clean)[rows]
            gains.append(decibels((d - clean)[rows].std(), left.std()))
        print(
            f"{file}, {' '.join([preset, *keys])}: as given, advised, fitted",
            *(f"{g:.1f}" for g in gains),
            "dB",
        )
        met &= gains[1] >= gains[0] and (gains[2] >= ENHANCER_DB or "job=enhance" not in keys)
    return met


def mains():
    """A real ECG at 1 kHz, in 12-bit offset binary, beside a made-up 50 Hz reference."""
    d = np.loadtxt(_data.FOLDER / "noise" / "ecg50hz.dat") / 2048 - 1
    x = 0.25 * np.sin(2 * np.pi * 50 / 1000 * np.arange(len(d)))
    given = load_design("noise", ["sample_rate=1000"])
    fitted = fit_design(given, recording_of(x[:, None], d, given.sample_bits), ["sample_rate"])

    def line(values):
        hertz, power = periodogram(values[len(values) // 2 :], 1000, "hann")
        return power[abs(hertz - 50) < 0.5].sum() ** 0.5

    before, after = (
        decibels(line(d), line([*outputs(each, x, d)][1])) for each in (given, fitted.design)
    )
    print(
        f"ecg50hz.dat, within 0.5 Hz of the mains: `noise` {before:.1f} dB, fitted {after:.1f} dB"
    )
    return after >= MAINS_DB


if __name__ == "__main__":
    results = [identification(int(sys.argv[1]) if sys.argv[1:] else 0)]
    if _data.available("Rooms and cases"):
        results += [rooms(), cases(), mains()]
    print("Targets met" if all(results) else "MISSED")
