"""The presets `equaliser` and `crosstalk`, bit-exact, beside the Wiener solution and the noise."""

import math

import numpy as np
from ssslms.design import load_design
from ssslms.golden.compiled import CompiledModel
from ssslms.golden.theory import wiener_equaliser
from ssslms.signals import channels, links, metrics, stimuli
from ssslms.signals.scenario import Controls

TRAINING, DECISIONS, DRIFTING = 5000, 1_000_000, 100_000
CHANNELS = {
    "Proakis A": links.proakis_a(),
    "raised cosine 2.9": links.raised_cosine(2.9),
    "raised cosine 3.1": links.raised_cosine(3.1),
    "raised cosine 3.5": links.raised_cosine(3.5),
    "multipath": links.multipath({0: 1, 7: 0.4, 19: -0.2}),
    "multipath, precursor": links.multipath({0: 0.3, 5: 1, 12: -0.35}),
}
EQUALISER, CROSSTALK = load_design("equaliser"), load_design("crosstalk")


def verdict(met):
    return "met" if met else "MISSED"


def equalise(x, symbols):
    """The error of y and the wrong decisions, for each symbol after training."""
    sample, delay = EQUALISER.formats.sample, EQUALISER.reference_delay
    sent = stimuli.to_codes(symbols, sample)
    controls = Controls(train=np.arange(len(x)) < TRAINING + delay)
    outputs = CompiledModel(EQUALISER).process(stimuli.to_codes(x, sample), sent, controls)
    sent, after = sent[TRAINING:-delay], slice(TRAINING + delay, None)
    return (sent - outputs.y[after]) * sample.lsb, sent != outputs.decision[after]


def score(rng, response, decisions):
    """MSE over the last quarter, the Wiener solution's, and the wrong decisions."""
    delay, power = EQUALISER.reference_delay, np.mean(np.square(stimuli.PAM4))
    symbols = stimuli.pam(rng, TRAINING + decisions + delay, stimuli.PAM4)
    error, wrong = equalise(channels.received(rng, symbols, response, 30), symbols)
    noise = power * metrics.energy(response) / 1000
    best = wiener_equaliser(response, EQUALISER.taps, delay, symbol_power=power, noise_power=noise)
    mse = np.mean(error[-decisions // 4 :] ** 2)
    return metrics.ratio_db(mse, 1), metrics.ratio_db(best.mse, 1), int(wrong.sum())


def named_channels(rng):
    print(f"equaliser: PAM-4, 30 dB SNR, {TRAINING:,} training symbols, {DECISIONS:,} decisions")
    print(f"{'channel':22} {'gain':>5} {'MSE dB':>7} {'Wiener':>7} {'gap':>5} {'errors':>7}")
    met = True
    for name, response in CHANNELS.items():
        for gain in (0.7, 1, 1.4):
            mse, best, errors = score(rng, gain * response, DECISIONS)
            met &= mse - best <= 1 and errors < DECISIONS / 10_000
            print(f"{name:22} {gain:5} {mse:7.2f} {best:7.2f} {mse - best:5.2f} {errors:7}")
    print(f"target: a gap of at most 1 dB, and under 100 errors: {verdict(met)}\n")


def random_channels(rng, count=100, decisions=200_000):
    rows = []
    for _ in range(count):
        delays = rng.choice(np.arange(25), 4, replace=False)
        paths = {int(delay): rng.uniform(-0.3, 0.3) for delay in delays} | {rng.integers(6): 1}
        rows.append(score(rng, rng.uniform(0.5, 1.4) * links.multipath(paths), decisions))
    mse, best, errors = np.transpose(rows)
    print(f"{count} random multipath channels of gain 0.5 to 1.4, {decisions:,} decisions each")
    print(f"gap: {np.median(mse - best):.2f} dB median, {max(mse - best):.2f} dB worst")
    failing = errors >= decisions / 10_000
    print(f"{count - failing.sum()} have under 1 error in 10,000. The others:")
    for best_db, wrong in zip(best[failing], errors[failing], strict=True):
        # PAM-4's error rate in Gaussian noise, with thresholds 1/8 from each level.
        expected = 0.75 * math.erfc(0.125 / math.sqrt(2) / 10 ** (best_db / 20)) * decisions
        print(
            f"  {wrong:.0f} errors, where the Wiener MSE of {best_db:.1f} dB gives {expected:.0f}"
        )
    print()


def drifting_paths(rng):
    print(f"Wrong decisions while one path's gain drifts over {DRIFTING:,} symbols")
    print(f"{'channel':22} {'path':>5} {'-30%':>6} {'+30%':>6}")
    settled = 4 * TRAINING
    ramp = np.clip((np.arange(settled + DRIFTING) - settled) / DRIFTING, 0, 1)
    worst = 0
    for name in ("Proakis A", "raised cosine 2.9", "multipath", "multipath, precursor"):
        response = CHANNELS[name]
        for path in np.argsort(-np.abs(response))[:2]:
            symbols = stimuli.pam(rng, len(ramp), stimuli.PAM4)
            x = channels.received(rng, symbols, response, 30)
            errors = [
                equalise(x + links.drift(symbols, response, path, change * ramp), symbols)[1].sum()
                for change in (-0.3, 0.3)
            ]
            worst = max(worst, *errors)
            print(f"{name:22} {path:5} {errors[0]:6} {errors[1]:6}")
    print(f"target: lock holds, with under 1 error in 1,000: {verdict(worst < DRIFTING / 1000)}\n")


def couplings(rng, kind, gain):
    return np.concatenate([kind(rng, CROSSTALK.taps, norm=gain) for _ in range(CROSSTALK.inputs)])


def residuals(rng, samples=40_000):
    print("crosstalk: three PAM-5 aggressors at 40 dB SNR; residual above the noise, in dB")
    print(f"{'gain of each coupling':22} {'sparse':>7} {'dispersive':>11}")
    sample, late, worst = CROSSTALK.formats.sample, slice(-samples // 4, None), -np.inf
    for gain in (0.07, 0.1, 0.2, 0.3):
        above = []
        for kind in (channels.sparse, channels.dispersive):
            x = stimuli.pam(rng, (samples, CROSSTALK.inputs))
            clean = channels.through(x, couplings(rng, kind, gain))
            noise = stimuli.noise_below(rng, clean, 40)
            codes = (stimuli.to_codes(signal, sample) for signal in (x, clean + noise))
            e = CompiledModel(CROSSTALK).process(*codes).e * sample.lsb
            above.append(metrics.erle_db(e[late], noise[late]))
        worst = max(worst, *above)
        print(f"{gain:22} {above[0]:7.2f} {above[1]:11.2f}")
    print(f"target: at most 2 dB: {verdict(worst <= 2)}\n")


def degenerate_inputs(rng, blocks=20, block=500_000):
    weight, sample = CROSSTALK.formats.weight, CROSSTALK.formats.sample
    rail = -weight.min * weight.lsb
    print(f"The largest weight in {blocks * block:,} samples; the rail is {rail:g}")
    third_inputs = {
        "one input silent": lambda x, number: 0,
        "one input falls silent": lambda x, number: x[:, 2] * (number == 0),
        "two inputs identical": lambda x, number: x[:, 1],
        "two become identical": lambda x, number: x[:, 1 if number else 2],
    }
    refused = 0
    for name, third in third_inputs.items():
        model, response, largest = CompiledModel(CROSSTALK), couplings(rng, channels.sparse, 0.3), 0
        for number in range(blocks):
            x = stimuli.pam(rng, (block, CROSSTALK.inputs))
            x[-CROSSTALK.taps :] = 0
            x[:, 2] = third(x, number)
            d = channels.received(rng, x, response, 40)
            model.process(stimuli.to_codes(x, sample), stimuli.to_codes(d, sample))
            largest = max(largest, np.abs(model.weights).max() * weight.lsb)
        refused += model.saturations.weight
        print(f"{name:24} {largest:.3f}, against {np.abs(response).max():.3f} in the couplings")
    print(f"target: no update refused at a rail: {verdict(refused == 0)}")


if __name__ == "__main__":
    for part in (named_channels, random_channels, drifting_paths, residuals, degenerate_inputs):
        part(np.random.default_rng(1))
