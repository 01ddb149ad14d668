"""The lines in a modulated signal's spectrum that give away its carrier and its symbol clock."""

import numpy as np

from .iq import Values, squares

# A line's power over the median of its neighbours. Noise alone reaches about 20.
_CLEAR = 40
_NEIGHBOURS = 2048
_MOST_SAMPLES = 1 << 18
_MOST_SAMPLES_A_SYMBOL = 40


def strongest_line(values: Values, lowest: float = -0.5) -> float | None:
    """In cycles a sample, from `lowest` to a half; None if no line stands clear."""
    values = values[:_MOST_SAMPLES]
    size = 8 << len(values).bit_length()
    frequencies = np.fft.fftshift(np.fft.fftfreq(size))
    power = np.fft.fftshift(squares(np.fft.fft(values, size)))
    if lowest > 0:
        # A real signal's line at a half is listed at minus a half.
        frequencies, power = np.r_[frequencies, 0.5], np.r_[power, power[0]]
    frequencies, power = frequencies[frequencies >= lowest], power[frequencies >= lowest]
    peak = int(power.argmax())
    around = power[max(peak - _NEIGHBOURS, 0) : peak + _NEIGHBOURS]
    return float(frequencies[peak]) if power[peak] > _CLEAR * np.median(around) else None


def blind_carrier_offset(x: Values) -> float | None:
    """In cycles a sample, within ±1/8. The fourth power of square QAM has a mean."""
    line = strongest_line((x - x.mean()) ** 4)
    return None if line is None else line / 4


def samples_a_symbol(x: Values) -> float | None:
    """From the ripple in the power of x, which shows at two samples a symbol or more."""
    power = squares(x - x.mean())
    line = strongest_line(power - power.mean(), 1 / _MOST_SAMPLES_A_SYMBOL)
    return None if line is None else 1 / line
