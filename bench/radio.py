"""`radio`, bit-exact and blind, beside the best fixed filter; and a measured amplifier."""

import itertools

import _data
import numpy as np
from _links import AFTER_IDLE, BURST, IDLE, best, best_db, receive
from _table import heading, row
from ssslms.design import Design, load_design
from ssslms.flows.fit import fit
from ssslms.golden.compiled import CompiledModel
from ssslms.signals import iq, links, metrics, stimuli
from ssslms.signals.ambiguity import resolve
from ssslms.signals.coding import Coding
from ssslms.signals.complex import read_capture

RADIO = load_design("radio")
QPSK = RADIO.replace(slicer_levels=[-0.25, 0.25])
QAM64 = RADIO.replace(slicer_levels=[level / 16 for level in range(-7, 8, 2)])
SYMBOLS, SCORED, LOCK_BY, OFFSET = 60_000, 10_000, 20_000, 1e-3


class Link:
    """Echoes of 0.4 and 0.25 within three symbols, at any timing, phase and level."""

    def __init__(self, rng, design, snr_db, offset=None, rms=None):
        start, (near, far) = rng.random(), rng.uniform(0, 3, 2)
        phases = np.exp(2j * np.pi * rng.random(3))
        delays = start + np.array([0, near, far])
        self.rms = rms or rng.uniform(0.125, 0.25)
        axis_rms = np.sqrt(np.mean(np.square(design.slicer_levels)))
        paths = dict(zip(delays, phases * [1, 0.4, 0.25], strict=True))
        self.response = links.radio(paths, 2) * self.rms / axis_rms
        self.offset = rng.uniform(-OFFSET, OFFSET) if offset is None else offset
        self.noise_power = 2 * self.rms**2 * 10 ** (-snr_db / 10)
        self.full_db = metrics.ratio_db(2 * axis_rms**2, 1)
        self.best_db = best_db(design, self.response, self.noise_power) - self.full_db

    def best_errors(self, rng, symbols):
        """Where the best fixed filter decides wrongly, given the carrier."""
        (wiener, delay), x = best(RADIO, self.response, self.noise_power), self.carry(rng, symbols)
        y = np.convolve(x / links.carrier(len(x), self.offset / 2), wiener.weights)[1 : len(x) : 2]
        decided = iq.by_part(lambda part: (np.floor(4 * part).clip(-2, 1) + 0.5) / 4, y)
        return decided != np.roll(symbols, delay)

    def carry(self, rng, symbols):
        x = links.modulated(symbols, self.response, 2)
        noise = rng.normal(0, (self.noise_power / 2) ** 0.5, (len(x), 2))
        return x * links.carrier(len(x), self.offset / 2) + iq.joined(noise)


def scored(design, link, x, symbols, since=0):
    """When lock came for good, and how far the EVM ends above the best. Both are inf without it."""
    y, _, locked = receive(design, x, symbols)
    found = resolve(y[-SCORED:], symbols, len(y) - SCORED)
    if not (found and locked[-SCORED:].all()):
        return np.inf, np.inf
    error = (y - found.applied(symbols, len(y)))[-SCORED:]
    evm_db = metrics.ratio_db(np.mean(iq.squares(error)), 1) - link.full_db
    if evm_db > link.best_db + 6:
        return np.inf, np.inf
    return max(np.flatnonzero(locked == 0)[-1] + 1 - since, 0), evm_db - link.best_db


def summary(label, outcomes, lock_by=LOCK_BY, most_gap_db=None):
    at, gaps = np.transpose(outcomes)
    share = np.mean(at <= lock_by)
    figures = len(at), 100 * share, np.median(at) / 1000, np.median(gaps)
    met = most_gap_db and share >= 0.95 and np.median(gaps) <= most_gap_db
    row(label, figures, "95%" + " and 1 dB" * (most_gap_db == 1), met, 2)


def blind_start(rng, design, snr_db, count, least_db=0, symbols=SYMBOLS, offset=None):
    outcomes = []
    for _ in range(count):
        if (link := Link(rng, design, snr_db, offset)).best_db <= least_db:
            sent = stimuli.qam(rng, symbols, design.slicer_levels)
            outcomes.append(scored(design, link, link.carry(rng, sent), sent))
    return outcomes


def random_channels(rng):
    heading(
        "Blind starts; lock counts by 20,000 symbols", ("channels", "lock, %", "at, k", "gap, dB")
    )
    summary(
        "16-QAM at 25 dB, of 100 with a best of -19 dB",
        blind_start(rng, RADIO, 25, 100, -19),
        most_gap_db=1,
    )
    summary(
        "QPSK at 15 dB, with only slicer_levels changed",
        blind_start(rng, QPSK, 15, 100),
        most_gap_db=1,
    )
    outcomes = blind_start(rng, QAM64, 32, 30, -25, 150_000)
    summary("64-QAM at 32 dB, likewise, by 100,000", outcomes, 100_000)
    slower = QAM64.replace(mu_lms=QAM64.steps.mu_lms / 2)
    outcomes = blind_start(rng, slower, 32, 30, -25, 150_000)
    summary("64-QAM, with half of mu_lms", outcomes, 100_000)
    for offset in (2e-3, 5e-3, 7e-3):
        outcomes = blind_start(rng, RADIO, 25, 30, -19, offset=offset)
        summary(f"16-QAM, {offset:g} cycles a symbol off", outcomes)
    outcomes = []
    for _ in range(50):
        first, second = Link(rng, RADIO, 25), Link(rng, RADIO, 25)
        if second.best_db <= -19:
            sent = stimuli.qam(rng, 30_000 + SYMBOLS)
            x = np.r_[first.carry(rng, sent)[:60_000], second.carry(rng, sent)[60_000:]]
            outcomes.append(scored(RADIO, second, x, sent, since=30_000))
    summary("16-QAM, after a jump to another channel", outcomes, most_gap_db=np.inf)


def idle_patterns(rng, count=150):
    print(f"\nWrong decisions in {IDLE:,} idle symbols and the {AFTER_IDLE:,} after them")
    heading("From 1,000 to 20,000 symbols after lock", ("runs", "bursts", "worst", "best too"))
    patterns = {
        "equal": ([3 + 3j], [1 - 1j], [-3 + 1j]),
        "alternating": ([3 + 3j, -3 - 3j], [1 + 1j, -1 - 1j], [3 + 1j, -1 - 3j]),
    }
    channels = (Link(rng, RADIO, 25) for _ in itertools.count())
    usable = list(itertools.islice((link for link in channels if link.best_db <= -21), count))
    for name, kinds in patterns.items():
        errors, best_bursts = [], 0
        for link, pattern in itertools.product(usable, kinds):
            seed, sent = rng.integers(2**32), stimuli.qam(rng, 2 * LOCK_BY + IDLE + AFTER_IDLE)
            x = link.carry(np.random.default_rng(seed), sent)
            locked = receive(RADIO, x[: 2 * LOCK_BY], sent[:LOCK_BY])[2]
            if not locked[-1]:
                continue
            start = np.flatnonzero(locked == 0)[-1] + rng.integers(1000, 20_000)
            sent = sent[: start + IDLE + AFTER_IDLE]
            sent[start : start + IDLE] = np.resize(pattern, IDLE) / 8
            y, decided, _ = receive(RADIO, link.carry(np.random.default_rng(seed), sent), sent)
            found = resolve(y[start - 1000 : start], sent[:start], start - 1000)
            wrong = decided != found.applied(sent, len(sent))
            rows = slice(start, start + IDLE + AFTER_IDLE)
            errors.append(wrong[rows].sum())
            if errors[-1] > BURST:
                best_bursts += link.best_errors(rng, sent)[rows].sum() > BURST
        bursts = sum(count > BURST for count in errors)
        row(
            name,
            (len(errors), bursts, max(errors), best_bursts),
            f"never over {BURST}",
            not bursts,
            0,
        )


def amplifier(taps=8):
    if not _data.available("\nThe amplifier"):
        return
    files = [str(_data.FOLDER / "amplifier" / name) for name in ("input.csv", "output.csv")]
    capture = read_capture(*files, coding := Coding(full_scale="auto"))
    x, d, late = capture.x, capture.d, slice(-len(capture.d) // 4, None)
    lines = np.column_stack([np.pad(x, (tap, 0))[: len(x)] for tap in range(taps)])
    least = metrics.erle_db(d[late], (d - lines @ np.linalg.lstsq(lines, d)[0])[late])
    print()
    heading(
        f"The amplifier, {taps} complex taps: last quarter's ERLE", ("running", "frozen", "best")
    )
    given = Design(complex=True, taps=taps)
    for label, design in {
        "complex = true, and no other key": given,
        "fitted": fit(
            given, *files, keep=["taps", "bulk_delay", "reference_delay"], coding=coding
        ).design,
    }.items():
        model, sample = CompiledModel(design), design.formats.sample
        codes, wanted = stimuli.to_codes(x[:, None], sample), stimuli.to_codes(d, sample)
        model.process(codes[: late.start], wanted[: late.start])
        weights = iq.joined_columns(model.weights * design.formats.weight.lsb, 2)
        e = iq.joined(model.process(codes[late], wanted[late]).e * sample.lsb)
        erles = [metrics.erle_db(d[late], error) for error in (e, (d - lines @ weights)[late])]
        row(
            label,
            (*erles, least),
            "within 1.5 dB",
            None if design is given else min(erles) >= least - 1.5,
        )


if __name__ == "__main__":
    random_channels(np.random.default_rng(1))
    idle_patterns(np.random.default_rng(2))
    amplifier()
