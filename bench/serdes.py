"""`serdes`, bit-exact, beside the best fixed equaliser of its size, at its own delay and at any."""

import itertools

import _data
import numpy as np
from _links import AFTER_IDLE, BURST, IDLE, best_db, receive
from _table import heading, row
from ssslms.design import load_design
from ssslms.signals import links, metrics, stimuli
from ssslms.signals.touchstone import read_pulse

SERDES = load_design("serdes")
TRAINING, SYMBOLS, SNR_DB, RMS, BAUD = 20_000, 120_000, 32, 0.28, 10.3125e9
DELAY, NOISE_POWER = SERDES.reference_delay, RMS**2 * 10 ** (-SNR_DB / 10)
# In eighths.
IDLE_PATTERNS = {
    "equal": ([3], [1], [-1], [-3]),
    "alternating": ([3, -3], [1, -1], [3, 1], [3, -1]),
}


def at_level(response):
    return response * RMS / np.std(stimuli.PAM4) / np.linalg.norm(response)


def backplanes(bauds):
    if not _data.available("The backplanes"):
        return {}
    pulses = {
        (name, baud): read_pulse(_data.FOLDER / "links" / f"{name}.s4p", baud)
        for name in ("b12", "t20")
        for baud in bauds
    }
    return {
        f"{name.upper()} at {baud / 1e9:g} GBd, {pulse.nyquist_loss_db:.0f} dB down": pulse.response
        for (name, baud), pulse in pulses.items()
    }


def equalised(rng, response, symbols):
    """y's error, and where the decisions are wrong, symbol by symbol."""
    x = links.modulated(symbols, response) + rng.normal(0, NOISE_POWER**0.5, len(symbols))
    y, decided, _ = receive(SERDES, x, symbols, TRAINING)
    return symbols[:-DELAY] - y[DELAY:], symbols[:-DELAY] != decided[DELAY:]


def figures(rng, response):
    response = at_level(response)
    error, wrong = equalised(rng, response, stimuli.pam(rng, SYMBOLS, stimuli.PAM4))
    soon, end = error[TRAINING : TRAINING + 10_000], error[-SYMBOLS // 4 :]
    mses = [metrics.ratio_db(np.mean(part**2), 1) for part in (soon, end)]
    bests = [best_db(SERDES, response, NOISE_POWER, delay) for delay in (DELAY, None)]
    return *mses, *bests, wrong[TRAINING:].sum()


def channels(rng):
    print(
        f"PAM-4 at {SNR_DB} dB SNR, with {TRAINING:,} training symbols and then 100,000 decisions"
    )
    heading("MSE in dB", ("trained", "end", "best", "any delay", "errors"))
    others = {
        "Proakis A": links.proakis_a(),
        "raised cosine 3.5": links.raised_cosine(3.5),
        "a reflection 7 symbols late": links.multipath({0: 0.2, 1: 1, 2: 0.45, 3: 0.15, 8: -0.3}),
        "a null at half the symbol rate": links.multipath({1: 1, 2: 1}),
    }
    for name, response in (backplanes([BAUD, 6.25e9, 12.5e9]) | others).items():
        _, end, _, best, _ = found = figures(rng, response)
        row(name, found, "within 1.5 dB", end <= best + 1.5)
    rows = []
    for _ in range(50):
        # One to three poles, a precursor, and a reflection.
        poles = [rng.uniform(0.1, 0.6) ** np.arange(24) for _ in range(rng.integers(1, 4))]
        pulse = np.r_[rng.uniform(0, 0.3), 1]
        for pole in [*poles, links.multipath({0: 1, rng.integers(3, 9): rng.uniform(-0.2, 0.2)})]:
            pulse = np.convolve(pulse, pole)
        rows.append(figures(rng, pulse))
    _, end, _, best, errors = np.transpose(rows)
    print(
        f"  50 random lossy lines end {np.median(end - best):.1f} dB above the best at the median "
        f"and {max(end - best):.1f} dB at worst; {np.sum(errors > BURST)} make over {BURST} errors"
    )


def idle_patterns(rng):
    print(f"\nWrong decisions in {IDLE:,} idle symbols and the {AFTER_IDLE:,} after them, at worst")
    waits = (0, 1000, 10_000, 50_000)
    heading("Starting so long after training", [f"{wait:,}" for wait in waits])
    lines = backplanes([BAUD]) | {"raised cosine 3.5": links.raised_cosine(3.5)}
    for (name, response), (kind, patterns) in itertools.product(
        lines.items(), IDLE_PATTERNS.items()
    ):
        worst = dict.fromkeys(waits, 0)
        for wait, pattern in itertools.product(waits, patterns):
            start = TRAINING + wait
            symbols = stimuli.pam(rng, start + IDLE + AFTER_IDLE, stimuli.PAM4)
            symbols[start : start + IDLE] = np.resize(pattern, IDLE) / 8
            wrong = equalised(rng, at_level(response), symbols)[1]
            worst[wait] = max(worst[wait], wrong[start:].sum())
        met = max(worst.values()) <= BURST
        row(f"{name}, {kind}", worst.values(), f"at most {BURST}", met, 0)


if __name__ == "__main__":
    channels(np.random.default_rng(1))
    idle_patterns(np.random.default_rng(2))
