"""What the benchmarks of receivers share."""

import numpy as np
from ssslms.golden.compiled import CompiledModel
from ssslms.golden.theory import wiener_equaliser
from ssslms.signals import iq, metrics, stimuli
from ssslms.signals.scenario import Controls

IDLE, AFTER_IDLE, BURST = 10_000, 2000, 10


def receive(design, x, symbols, training=0):
    """y, the decisions and the lock flag. The core is told the first `training` symbols."""
    sample, train = design.formats.sample, training + design.reference_delay if training else 0
    codes = (stimuli.to_codes(values, sample) for values in (x.reshape(len(symbols), -1), symbols))
    outputs = CompiledModel(design).process(*codes, Controls(train=np.arange(len(symbols)) < train))
    y, decided = (iq.joined(values * sample.lsb) for values in (outputs.y, outputs.decision))
    return y, decided, outputs.locked


def best(design, response, noise_power, delay=None):
    """The Wiener solution with the design's taps, and its delay: the one given, or the best."""
    spacing, power = design.samples_per_symbol, np.mean(np.square(design.slicer_levels))
    cursor = int(np.abs(response).argmax()) // spacing
    keys = {"samples_per_symbol": spacing, "feedback_taps": design.feedback_taps}
    keys |= {"symbol_power": power * design.parts, "noise_power": noise_power}
    delays = [delay] if delay else range(cursor, cursor + design.taps // spacing)
    found = [(wiener_equaliser(response, design.taps, n, **keys), n) for n in delays]
    return min(found, key=lambda pair: pair[0].mse)


def best_db(design, response, noise_power, delay=None):
    return metrics.ratio_db(best(design, response, noise_power, delay)[0].mse, 1)
