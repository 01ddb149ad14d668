"""The public test data that benchmarks share."""

import os
from pathlib import Path

import numpy as np
import soundfile
from scipy.signal import resample_poly

RATE = 8000
FOLDER = Path(os.environ["SSSLMS_TEST_DATA"]) if os.environ.get("SSSLMS_TEST_DATA") else None


def available(what):
    if FOLDER is None:
        print(f"{what}: NOT RUN, since SSSLMS_TEST_DATA is not set")
    return FOLDER is not None


def utterances(rate=RATE):
    """The three utterances in name order; they were recorded at 16 kHz."""
    files = sorted((FOLDER / "speech").glob("*.wav"))
    return [resample_poly(soundfile.read(file)[0], rate, 16_000) for file in files]


def echo_path(name):
    """G.168 path "d2", "d5" or "d7"."""
    return np.loadtxt(FOLDER / "g168" / f"{name}.txt")
