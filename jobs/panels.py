"""The curves that a job adds to the plot of a run."""

import numpy as np

from ..signals.iq import Values
from ..signals.stimuli import Reals
from .results import Panel

_SPECTRUM_POINTS = 1024


def spectra(title: str, rate: int | None, signals: dict[str, Reals]) -> Panel | None:
    # It is slow to load, and only `run` needs it.
    from scipy.signal import welch

    samples = min(map(len, signals.values()))
    if samples < 16:
        return None
    size, curves = min(_SPECTRUM_POINTS, samples // 2), {}
    for name, values in signals.items():
        one_side = not np.iscomplexobj(values)
        frequencies, curves[name] = welch(
            values, nperseg=size, scaling="spectrum", return_onesided=one_side
        )
    return over_frequency(title, "power (dB of full scale)", rate, frequencies, curves)


def over_frequency(
    title: str, label: str, rate: int | None, frequencies: Values, powers: dict[str, Reals]
) -> Panel:
    """`frequencies` are in cycles a sample, in any order."""
    order = np.argsort(frequencies)
    axis = "frequency (Hz)" if rate else "frequency (cycles a sample)"
    floor = max(power.max() for power in powers.values()) * 1e-9 + 1e-20
    curves = {name: 10 * np.log10(power[order] + floor) for name, power in powers.items()}
    return Panel(title, axis, label, frequencies[order] * (rate or 1), curves)
