"""What is wrong with the signals themselves, which no choice of steps will cure."""

from collections.abc import Iterator

import numpy as np

from ..results import Advice
from .analysis import Analysis
from .capture import Capture

_RATE_MULTIPLES = (2, 3, 4, 6, 8)


def silence(capture: Capture, sample_bits: int) -> Advice | None:
    for name, values in [("x", capture.all_x), *[("d", capture.d)] * capture.has_d]:
        if np.abs(values).max() <= 2.0**-sample_bits:
            message = f"{name} is zero throughout at {sample_bits} bits"
            return Advice("silence", f"{message}: check the file, channel and scale", {})
    return None


def unrelated(analysis: Analysis) -> Advice:
    job, x, d = analysis.job, analysis.capture.all_x, analysis.d
    for multiple in _RATE_MULTIPLES if job.may_move_window else ():
        for fast, slow, pair in (("x", "d", (x[::multiple], d)), ("d", "x", (x, d[::multiple]))):
            if job.find_arrivals(*pair):
                message = f"{fast} has {multiple} samples for each of {slow}'s"
                return Advice("rate", f"{message}: resample {fast} to the rate of {slow}", {})
    return Advice("unrelated", job.unrelated, {})


def offsets(analysis: Analysis) -> str | None:
    """An offset that outweighs x's own changes, or all else that is left in e."""
    capture = analysis.capture
    x_offset, d_offset = capture.x.mean(0), capture.d.mean()
    gains = analysis.best.weights.sum(1) * analysis.is_related
    left = np.std(analysis.d - analysis.explained) + np.sqrt(analysis.floor)
    # Rounding towards zero or down, as recorders do, is no offset worth a word.
    least = 2.0 ** (1 - analysis.job.design.sample_bits)
    stays = abs(d_offset - x_offset @ gains) > max(left / 2, least)
    worst = int(np.argmax(np.abs(x_offset) - capture.x.std(0) / 2))
    found = []
    if abs(x_offset[worst]) > capture.x[:, worst].std() / 2 or (
        stays and abs(x_offset @ gains) > abs(d_offset)
    ):
        found.append(f"x sits on an offset of {x_offset[worst]:.2g}")
    if stays and abs(d_offset) > max(left / 2, least):
        found.append(f"d {'' if found else 'sits '}on an offset of {d_offset:.2g}")
    return f"{', and '.join(found)} of full scale" if found else None


def drift(analysis: Analysis) -> Iterator[Advice]:
    if not analysis.drift:
        return
    with_drift, without = analysis.drift_costs_db
    pace = f"{abs(analysis.drift) * 1e6:.3g} ppm {'fast' if analysis.drift > 0 else 'slow'}"
    yield Advice(
        "drift",
        f"clock drift: d's clock runs {pace} against x's, so the path keeps moving. From the "
        f"samples that it is fitted to, a fixed filter removes {max(with_drift, 0):z.0f} dB, and "
        f"would remove {without:z.0f} dB without the drift: sample both from one clock, or "
        "resample d",
        {},
    )
