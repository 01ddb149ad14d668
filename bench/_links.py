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


def best_db(design, response, noise_power, delays=None):
    """The MSE of the Wiener solution with the design's taps, at the best of `delays`."""
    spacing, power = design.samples_per_symbol, np.mean(np.square(design.slicer_levels))
    cursor = int(np.abs(response).argmax()) // spacing
    keys = {"samples_per_symbol": spacing, "feedback_taps": design.feedback_taps}
    keys |= {"symbol_power": power * design.parts, "noise_power": noise_power}
    delays = delays or range(cursor, cursor + design.taps // spacing)
    return metrics.ratio_db(
        min(wiener_equaliser(response, design.taps, n, **keys).mse for n in delays), 1
    )
