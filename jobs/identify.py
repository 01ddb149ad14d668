"""System identification: the weights are what is wanted, and d is x through the unknown path."""

import numpy as np

from ..signals.stimuli import Reals
from .fit.analysis import Analysis
from .fit.judge import Played
from .panels import over_frequency
from .paths import PathJob
from .results import Panel


class Identify(PathJob):
    name = "identify"

    def panel(self, analysis: Analysis, weights: Reals, played: Played) -> Panel | None:
        paths = {"final weights": weights[0]}
        if analysis.is_related:
            paths = {"best fixed filter": analysis.best.weights[0]} | paths
        size = max(1024, *(2 * len(path) for path in paths.values()))
        kept = slice(None if np.iscomplexobj(weights) else size // 2)
        gains = {name: np.abs(np.fft.fft(path, size)[kept]) ** 2 for name, path in paths.items()}
        title = "Frequency response" + " from input 0" * (len(weights) > 1)
        frequencies = np.fft.fftfreq(size)[kept]
        return over_frequency(title, "gain (dB)", analysis.capture.rate, frequencies, gains)
