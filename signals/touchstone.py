"""A link's pulse response, from the S-parameters in a Touchstone file."""

import io
import math
import re
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..common.errors import InputError, ToolError
from .iq import Values
from .stimuli import Reals
from .tables.text import read_text

# Of the pulse, in a symbol. Every number of samples a symbol divides it.
_PHASES = 48
_MOST_SYMBOLS = 1 << 13
_FEWEST_POINTS = 8
_FIRST_ARRIVAL = 0.02  # of the peak
_TAIL_ENERGY = 1e-6
# The two lines of a pair, each from one port to another, as four-port files number them.
_NUMBERINGS = (((1, 2), (3, 4)), ((1, 3), (2, 4)), ((1, 4), (2, 3)))
_BAUD = re.compile(r"([\d.]+(?:e[+-]?\d+)?) *([kmg]?)(?:bd|baud|hz|sps|sym/s)?")


@dataclass(frozen=True, eq=False)
class Pulse:
    """What one symbol of height 1 becomes. It starts just before the symbol arrives."""

    response: Reals
    ports: str
    nyquist_loss_db: float


def is_touchstone(path: Path) -> bool:
    return bool(re.fullmatch(r"\.(s\d+p|ts)", path.suffix.lower()))


def parse_baud(baud: float | str) -> float:
    """In symbols a second, from a number or from text such as "10.3125G" or "25 GBd"."""
    found = _BAUD.fullmatch(str(baud).strip().lower().replace("_", ""))
    try:
        rate = float(found[1]) * 1000.0 ** " kmg".index(found[2] or " ") if found else 0
    except ValueError:
        rate = 0
    if not 0 < rate < math.inf:
        raise InputError(f"--baud {baud}: write the symbols a second, as 10.3125G or 125e6")
    return rate


def read_pulse(path: Path, baud: float, samples_per_symbol: int = 1) -> Pulse:
    """Of a rectangular symbol, with one sample on the peak. Four ports are a differential pair."""
    frequencies, s = _parameters(path)
    _require_band(path, frequencies, baud)
    gain, ports = _transmission(path, s, frequencies <= baud / 2)
    if not np.abs(gain).max() > 1e-9:
        raise InputError(f"{path} passes nothing from {ports}")
    fine = _pulse(frequencies, gain, baud)
    nyquist = np.interp(baud / 2, frequencies, np.abs(gain))
    return Pulse(_sampled(fine, samples_per_symbol), ports, -20 * math.log10(nyquist + 1e-15))


def _parameters(path: Path) -> tuple[Reals, Values]:
    try:
        # Its Network would first try to unpickle the file.
        from skrf.io.touchstone import Touchstone
    except ImportError:
        raise ToolError(
            f"reading {path} needs scikit-rf: pip install 'ssslms[touchstone]'"
        ) from None
    text = io.StringIO(read_text(path))
    text.name = path.name.lower()
    try:
        with warnings.catch_warnings(action="ignore"):
            file = Touchstone(text)
            frequencies, s = file.get_sparameter_arrays()
    # It meets a damaged file with whichever error the next step happens to raise.
    except Exception as error:
        cause = " ".join(str(error).split())[:120]
        raise InputError(
            f"cannot read {path} as Touchstone ({cause}): is it whole, and does its suffix give "
            "its number of ports?"
        ) from None
    if len(frequencies) < _FEWEST_POINTS:
        raise InputError(f"{path} has {len(frequencies)} frequencies: a pulse needs some hundreds")
    if not (np.isfinite(s).all() and frequencies[0] >= 0 and (np.diff(frequencies) > 0).all()):
        raise InputError(f"{path} must have finite values, at rising frequencies")
    if any(mode != "S" for mode in file.port_modes):
        raise InputError(f"{path} has mixed-mode ports: export single-ended ones, or SDD as .s2p")
    return frequencies, s


def _require_band(path: Path, frequencies: Reals, baud: float) -> None:
    band = f"{path} covers {frequencies[0] / 1e9:g} to {frequencies[-1] / 1e9:g} GHz"
    if frequencies[-1] < baud / 2:
        raise InputError(f"{band}, short of half of {baud / 1e9:g} GBd: check --baud")
    if np.count_nonzero(frequencies <= baud / 2) < 4 or frequencies[0] > baud / 8:
        raise InputError(
            f"{band}, with too few points below half of {baud:g} Bd: is --baud missing its G or M?"
        )


def _transmission(path: Path, s: Values, in_band: Values) -> tuple[Values, str]:
    if s.shape[1] == 2:
        return s[:, 1, 0], "port 1 to 2"
    if s.shape[1] != 4:
        raise InputError(
            f"{path} has {s.shape[1]} port(s): export the two of a line, or the four of a pair"
        )

    def between(source: int, sink: int) -> Values:
        return s[:, sink - 1, source - 1]

    (plus, far_plus), (minus, far_minus) = max(
        _NUMBERINGS, key=lambda lines: sum(np.abs(between(*line))[in_band].sum() for line in lines)
    )
    straight = between(plus, far_plus) + between(minus, far_minus)
    crossed = between(plus, far_minus) + between(minus, far_plus)
    return (straight - crossed) / 2, f"ports {plus} and {minus} to {far_plus} and {far_minus}"


def _pulse(frequencies: Reals, gain: Values, baud: float) -> Reals:
    """One period, as long as the file's spacing resolves. Nothing passes above the file's band."""
    spacing = float(np.median(np.diff(frequencies[frequencies <= baud / 2])))
    symbols = min(math.ceil(baud / spacing), _MOST_SYMBOLS)
    grid = np.fft.rfftfreq(symbols * _PHASES, 1 / (baud * _PHASES))
    # Without the line's delay, the phase turns slowly enough to unwrap across uneven steps.
    slope = np.polyfit(frequencies[:4], np.unwrap(np.angle(gain[:4])), 1)[0]
    phase = np.unwrap(np.angle(gain * np.exp(-1j * slope * frequencies)))
    if frequencies[0]:
        # At zero frequency a real line keeps the sign, or swaps it.
        real = np.pi * np.round(phase[0] / np.pi)
        frequencies, phase, gain = np.r_[0, frequencies], np.r_[real, phase], np.r_[gain[0], gain]
    spectrum = np.interp(grid, frequencies, np.abs(gain), right=0) * np.sinc(grid / baud)
    return _PHASES * np.fft.irfft(spectrum * np.exp(1j * np.interp(grid, frequencies, phase)))


def _sampled(fine: Reals, samples_per_symbol: int) -> Reals:
    # A sixteenth of the period lies before the peak, and the rest is the tail.
    lead = max(len(fine) // _PHASES // 16, 2)
    pulse = np.roll(fine, lead * _PHASES - int(np.abs(fine).argmax()))
    pulse = pulse[:: _PHASES // samples_per_symbol]
    arrival = int(np.argmax(np.abs(pulse) > _FIRST_ARRIVAL * np.abs(pulse).max()))
    pulse = pulse[max(arrival // samples_per_symbol - 1, 0) * samples_per_symbol :]
    left = np.cumsum(pulse[::-1] ** 2)[::-1]
    return pulse[left > _TAIL_ENERGY * left[0]]
