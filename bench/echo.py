"""The `echo` preset, bit-exact, beside floating-point IPNLMS on the same signals."""

import itertools
import tempfile
from pathlib import Path

import _data
import _rooms
import numpy as np
from scipy.signal import correlate
from ssslms.design import load_design
from ssslms.golden.compiled import CompiledModel
from ssslms.golden.references import Ipnlms
from ssslms.hdl.export import to_verilog
from ssslms.signals.channels import received
from ssslms.signals.metrics import energy, erle_db, misalignment_db
from ssslms.signals.stimuli import to_codes
from ssslms.synth.fpga.families import FAMILIES
from ssslms.synth.fpga.synthesis import synthesise

ECHO = load_design("echo")
SAMPLE, WEIGHT = ECHO.formats.sample, ECHO.formats.weight
PATHS = ("d2", "d5", "d7")
SECOND = _data.RATE
SNR_DB = 30
PLACEMENTS = 40
ABUSE_SAMPLES = 10_000_000


def path(name, delay=100):
    taps = _data.echo_path(name)
    return np.pad(taps, (delay, ECHO.taps - delay - len(taps)))


def speech(order=(0, 1, 2), rate=SECOND):
    utterances = _data.utterances(rate)
    return np.concatenate([utterances[index] for index in order])


def microphone(x, response, seed=0):
    return received(np.random.default_rng(seed), x, response, SNR_DB)


def cancel(x, d, at=(), model=None):
    """e, where it was protecting, and the weights after `at` samples."""
    model = model or CompiledModel(ECHO)
    outputs, weights = model.trace(to_codes(x, SAMPLE), to_codes(d, SAMPLE), at)
    return outputs.e * SAMPLE.lsb, outputs.protecting, weights * WEIGHT.lsb


def ipnlms():
    return Ipnlms(ECHO.taps, mu=0.45, delta=0.1)


def erle(d, e, start=0, end=None):
    span = slice(start * SECOND, end and end * SECOND)
    return erle_db(d[span], e[span])


def row(label, values, target="", met=None, digits=1):
    cells = "".join(f"{value:9.{digits}f}" for value in values)
    verdict = "" if met is None else f"   {target}: {'met' if np.all(met) else 'MISSED'}"
    print(f"  {label:50}{cells}{verdict}")


def heading(title, columns=PATHS):
    print(f"{title:52}" + "".join(f"{column:>9}" for column in columns))


def white_input():
    stops = np.arange(16, 20_001, 16)
    figures = []
    for name, seed in itertools.product(PATHS, range(5)):
        x, response = np.random.default_rng(100 + seed).normal(0, 0.2, stops[-1]), path(name)
        d, reference = microphone(x, response, seed), ipnlms()
        ours = [misalignment_db(w, response) for w in cancel(x, d, stops)[2]]
        theirs = []
        for stop in stops:
            reference.process(x[stop - 16 : stop], d[stop - 16 : stop])
            theirs.append(misalignment_db(reference.weights, response))
        curves = np.array([ours, theirs])
        figures.append([*stops[np.argmax(curves <= -20, axis=1)], *curves[:, -1]])
    ours, theirs, our_end, their_end = np.reshape(figures, (len(PATHS), -1, 4)).T
    heading("White input, 5 seeds")
    row("samples to -20 dB misalignment, mean", ours.mean(0), digits=0)
    row("  IPNLMS", theirs.mean(0), digits=0)
    row("  worst ratio", (ours / theirs).max(0), "<= 1.15", ours <= 1.15 * theirs, digits=2)
    row("final misalignment, worst, dB", our_end.max(0), "<= -34", our_end <= -34)
    row("  IPNLMS", their_end.max(0))


def single_talk():
    x, figures = speech(), []
    for name in PATHS:
        d = microphone(x, path(name))
        (e, protecting, _), reference = cancel(x, d), ipnlms().process(x, d)[1]
        first, last = (
            [erle(d, error, *span) for error in (e, reference)] for span in [(0, 2), [-3]]
        )
        figures.append(
            [*first, *last, erle(d / 10, cancel(x / 10, d / 10)[0], -3), protecting.mean()]
        )
    first, first_reference, last, last_reference, quiet, share = np.transpose(figures)
    heading("Speech: ERLE in dB")
    row("first 2 s", first, "IPNLMS - 2", first >= first_reference - 2)
    row("  IPNLMS", first_reference)
    row("last 3 s", last, ">= 27", last >= 27)
    row("  IPNLMS", last_reference)
    row("last 3 s, everything 20 dB quieter", quiet, ">= 20", quiet >= 20)
    row("time spent protecting, %", 100 * share)

    def after_two_seconds(x, response):
        d = microphone(x, response)
        return erle(d, cancel(x, d)[0], 2)

    orders = [speech(order) for order in itertools.permutations(range(3))]
    cases = list(itertools.product(orders, (0, 20, 100, 300)))
    worst = np.array(
        [min(after_two_seconds(x, path(n, delay)) for x, delay in cases) for n in PATHS]
    )
    row("after 2 s, worst of 4 delays and 6 orders", worst, ">= 20", worst >= 20)


def near_end(rng, talker, far_end, level):
    """A stretch of `talker` as long as `far_end` that is not an echo of it."""
    while True:
        near = np.roll(talker, rng.integers(len(talker)))[: len(far_end)]
        if abs(correlate(np.pad(far_end, ECHO.taps), near, "valid")).max() < 0.4 * np.sqrt(
            energy(near) * energy(far_end)
        ):
            return near * level / near.std()


def double_talk():
    rng, x, length, figures = np.random.default_rng(1), speech(), 2 * SECOND, []
    for name, seed in itertools.product(PATHS, range(PLACEMENTS)):
        start, response = rng.integers(3 * SECOND, len(x) - length), path(name)
        end = start + length
        near, d = near_end(rng, x, x[start:end], x.std()), microphone(x, response, seed)[:end]
        d[start:] += near
        e, _, weights = cancel(x[:end], d, np.arange(start, end + 1, 100))
        curve = np.array([misalignment_db(w, response) for w in weights])
        reference = ipnlms().process(x[:end], d)[1]
        through = [erle_db(near, error[start:] - near) for error in (e, reference)]
        figures.append([curve[-1] - curve[0], curve.max() - curve[0], *through])
    cost, worst_cost, through, reference = np.reshape(figures, (len(PATHS), -1, 4)).T
    heading(f"Double talk, {PLACEMENTS} placements")
    kept, always = (100 * np.mean(costs <= 6, axis=0) for costs in (cost, worst_cost))
    row("misalignment ends at most 6 dB worse, %", kept, ">= 90", kept >= 90)
    row("  is never more than 6 dB worse meanwhile, %", always)
    row("near end above the rest, worst, dB", through.min(0), ">= 15", through >= 15)
    row("  median", np.median(through, axis=0))
    row("  IPNLMS, median", np.median(reference, axis=0))


def path_change():
    def fourth_second(before, after, change):
        x = np.tile(speech(), 2)[: change + 4 * SECOND]
        d = np.r_[microphone(x, before)[:change], microphone(x, after)[change:]]
        return erle(d, cancel(x, d)[0], -1), erle(d, ipnlms().process(x, d)[1], -1)

    changes = [4 * SECOND, 6 * SECOND, len(speech())]
    figures = []
    for name in PATHS:
        earlier = [path(other) for other in PATHS if other != name] + [path(name, 140), -path(name)]
        cases = itertools.product(earlier, changes)
        figures.append(np.min([fourth_second(old, path(name), at) for old, at in cases], axis=0))
    ours, theirs = np.transpose(figures)
    heading("After a change to this path: ERLE in dB")
    row("fourth second, worst of 12 changes", ours, ">= 20", ours >= 20)
    row("  IPNLMS", theirs)


def abuse():
    rng, time, x = np.random.default_rng(2), np.arange(ABUSE_SAMPLES), speech()
    signals = {
        "silence": lambda: np.zeros(ABUSE_SAMPLES),
        "dither and microphone noise": lambda: rng.integers(-1, 2, ABUSE_SAMPLES) * SAMPLE.lsb,
        "a tone": lambda: 0.5 * np.sin(2 * np.pi * 1004 / SECOND * time),
        "a full-scale square wave": lambda: np.where(time // 20 % 2, -1.0, 1.0),
    }
    heading(f"After {ABUSE_SAMPLES:,} samples of")
    for label, make in signals.items():
        far, figures = make(), []
        for name in PATHS:
            model, d = CompiledModel(ECHO), microphone(x, path(name))
            noise = rng.normal(0, 0.003 * label.startswith("dither"), ABUSE_SAMPLES)
            cancel(far, microphone(far, path(name)) + noise, model=model)
            largest = abs(model.weights).max() * WEIGHT.lsb
            last = erle(d, cancel(x, d, model=model)[0], -3)
            figures.append([largest, model.saturations.weight, last])
        largest, refused, last = np.transpose(figures)
        row(f"{label}: largest weight", largest, "no rail ever met", refused == 0, digits=2)
        row("  then speech, ERLE over the last 3 s, dB", last, ">= 27", last >= 27)


def rooms():
    heading("Simulated rooms: ERLE in dB, mean of 3", ("IPNLMS", "off", "on", "% acting"))
    unprotected = ECHO.replace(protect=False)
    for name, room in _rooms.ROOMS.items():
        figures = []
        for seed in range(3):
            rng = np.random.default_rng(50 + seed)
            x, d = _rooms.record(rng, room, speech(rng.permutation(3), room.rate))
            e, protecting, _ = cancel(x, d)
            errors = ipnlms().process(x, d)[1], cancel(x, d, model=CompiledModel(unprotected))[0], e
            figures.append([*(erle_db(d, error) for error in errors), 100 * protecting.mean()])
        reference, off, on, _ = np.transpose(figures)
        met = (off >= reference - 3) & (on >= reference - 7)
        row(name, np.mean(figures, axis=0), "within 3 and 7", met)


def multipliers():
    def count(design):
        with tempfile.TemporaryDirectory() as folder:
            area = synthesise(to_verilog(design), design.name, FAMILIES["ice40"], Path(folder))
        return area.total.multipliers

    lanes = np.array([1, 4])
    heading("DSP blocks on an iCE40", ("1 lane", "4 lanes"))
    for protect, each in ((False, 2), (True, 3)):
        counts = np.array([count(ECHO.replace(protect=protect, lanes=int(n))) for n in lanes])
        label, target = f"protection {'on' if protect else 'off'}", f"<= {each} a lane + 3"
        row(label, counts, target, counts <= each * lanes + 3, digits=0)


if __name__ == "__main__" and _data.available("Echo cancellation"):
    for part in (white_input, single_talk, double_talk, path_change, abuse, rooms, multipliers):
        part()
