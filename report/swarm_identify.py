"""An identified model, on the terminal and as a plot."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.signal import freqz, welch

from ..swarm.results import Floats, Identification
from .plotting import BLUE, GREY, VERMILION, new_figure
from .terminal import print_fields, print_note

_SHOWN_COEFFICIENTS, _SHOWN_SAMPLES, _BLOCKS = 12, 300, 200


def _fit(mse_db: float | None, nmse_db: float | None, samples: int) -> str:
    if mse_db is None:
        return "not measured"
    relative = "" if nmse_db is None else f" ({nmse_db:.1f} dB relative to d)"
    return f"{mse_db:.1f} dB{relative} over {samples:,} samples"


def _coefficients(values: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in values.items():
        if isinstance(value, dict):
            yield from _coefficients(value, f"{name} ")
            continue
        shown = [
            f"({','.join(map(str, item))})" if isinstance(item, list) else f"{item:.6g}"
            for item in value[:_SHOWN_COEFFICIENTS]
        ]
        more = f" … ({len(value)} in all)" if len(value) > len(shown) else ""
        yield prefix + name, " ".join(shown) + more


def show_identification(result: Identification) -> None:
    held_out = (result.validation_mse_db, result.validation_nmse_db, result.validation_samples)
    scored = result.training_samples - result.warmup
    fields = [
        ("held-out MSE", _fit(*held_out)),
        ("training MSE", _fit(result.training_mse_db, result.training_nmse_db, scored)),
    ]
    if result.warmup:
        fields.append(("warm-up", f"the first {result.warmup:,} samples were not scored"))
    if result.pole_radius:
        fields.append(("largest pole", f"radius {result.pole_radius:.6f}: stable"))
    fields += [*_coefficients(result.coefficients), *((k, str(p)) for k, p in result.files.items())]
    print_fields(fields, title=f"{result.model}, fitted by {result.method}")
    print_note("These coefficients are rounded: use model.json's, which have every digit.")
    for warning in result.warnings:
        print_note(warning, "warn")


def fit_figure(result: Identification) -> Figure:
    """The signals in time, the error along the recording, their spectra, and the model."""
    figure, ((signals, levels), (spectra, last)) = new_figure(2, 2, width=11, height=7)
    # In units of d's peak, squares neither overflow nor vanish.
    peak = float(np.abs(result.d).max())
    d, error, offset = result.d / peak, (result.d - result.y) / peak, 20 * np.log10(peak)
    _draw_signals(signals, result)
    _draw_levels(levels, result, d, error, offset)
    _draw_spectra(spectra, result, d, error, offset)
    if "b" in result.coefficients:
        _draw_response(last, result)
    else:
        _draw_scatter(last, result)
    held_out = _fit(result.validation_mse_db, result.validation_nmse_db, result.validation_samples)
    figure.suptitle(f"{result.model}, fitted by {result.method}. Held-out MSE: {held_out}")
    return figure


def _judged(result: Identification) -> tuple[slice, str]:
    if result.validation_samples >= 8:
        return slice(result.training_samples, len(result.d)), "held-out samples"
    return slice(result.warmup, len(result.d)), "all scored samples"


def _decibels(power: Floats) -> Floats:
    return 10 * np.log10(np.maximum(power, 1e-32))


def _frequency_label(result: Identification) -> str:
    return "frequency (Hz)" if result.rate else "frequency (cycles per sample)"


def _draw_signals(axes: Axes, result: Identification) -> None:
    span, name = _judged(result)
    centre = span.start + int(np.abs(result.d[span]).argmax())
    first = max(span.start, min(centre - _SHOWN_SAMPLES // 2, span.stop - _SHOWN_SAMPLES))
    n = np.arange(first, min(first + _SHOWN_SAMPLES, span.stop))
    axes.plot(n, result.d[n], color=GREY, linewidth=2.5, alpha=0.5, label="recorded d")
    axes.plot(n, result.y[n], color=BLUE, linewidth=1, label="model y")
    axes.set(title=f"Output, around the peak of the {name.removeprefix('all ')}", xlabel="sample")
    axes.locator_params("x", nbins=5)
    axes.legend(fontsize=9)


def _draw_levels(axes: Axes, result: Identification, d: Floats, e: Floats, offset: float) -> None:
    starts = np.arange(0, len(d), max(len(d) // _BLOCKS, min(8, len(d) // 2)))
    sizes = np.diff(starts, append=len(d))
    for values, colour, label in ((d, GREY, "d"), (e, VERMILION, "error")):
        level = _decibels(np.add.reduceat(values**2, starts) / sizes) + offset
        axes.plot(starts + sizes / 2, level, color=colour, linewidth=1, label=label)
    if result.validation_samples:
        axes.axvspan(result.training_samples, len(d), color=BLUE, alpha=0.1, label="held out")
    if result.warmup:
        axes.axvspan(0, result.warmup, color=GREY, alpha=0.15, label="warm-up")
    axes.set(title="Power along the recording", xlabel="sample", ylabel="dB")
    axes.legend(fontsize=9)


def _draw_spectra(axes: Axes, result: Identification, d: Floats, e: Floats, offset: float) -> None:
    span, name = _judged(result)
    count = span.stop - span.start
    segment = min(count, max(32, min(1024, count // 4)))
    for values, colour, label in ((d, GREY, "d"), (e, VERMILION, "error")):
        cycles, density = welch(values[span][: 2**18], nperseg=segment, detrend=False)
        level = _decibels(density / 2) + offset
        axes.plot(cycles * (result.rate or 1), level, color=colour, linewidth=1, label=label)
    axes.set(title=f"Spectra of {name}", xlabel=_frequency_label(result), ylabel="dB")
    axes.legend(fontsize=9)


def _draw_response(axes: Axes, result: Identification) -> None:
    frequency, response = freqz(result.b, result.a, 2048, fs=result.rate or 1)
    gain = 20 * np.log10(np.maximum(np.abs(response), 1e-300))
    axes.plot(frequency, gain, color=BLUE)
    axes.set_ylim(max(gain.min(), gain.max() - 100) - 3, gain.max() + 3)
    axes.set(title="The model's gain", xlabel=_frequency_label(result), ylabel="dB")


def _draw_scatter(axes: Axes, result: Identification) -> None:
    span, name = _judged(result)
    step = 1 + (span.stop - span.start) // 5000
    d, y = result.d[span][::step], result.y[span][::step]
    axes.plot([d.min(), d.max()], [d.min(), d.max()], color=GREY, linewidth=1)
    axes.plot(d, y, ".", color=BLUE, markersize=3)
    axes.set(title=f"Model against recording, {name}", xlabel="recorded d", ylabel="model y")
