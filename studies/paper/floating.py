"""Section 4.1, Figs. 2 and 3: ensembles in floating point."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...golden import theory
from ...golden.references import Lms, Reference, Ssslms
from ...signals.channels import through
from ...signals.metrics import finite, ratio_db
from ...signals.stimuli import Reals
from .results import Claim, Figure, Line, Panel, verdict

RUNS = 200
TAPS = 11
FIG2_STEP = 0.14
FIG2_NOISE = 0.01
FIG3_CHANNEL = np.array([0.1, -3, 3, 0.1, -0.1, 0.1, -0.2, 3.2, 0.2, -0.3, 0.1])
FIG3_NOISE = 0.001
FIG3_STEPS = (0.001, 0.003, 0.01, 0.03)
AGREEMENT_DB = 0.3
_FIG3_WARMUP = 200


@dataclass(frozen=True)
class _Ensemble:
    """Mean squares at each sample."""

    error: Reals
    excess: Reals


def _ensemble(
    make: Callable[[], Reference],
    channel: Reals,
    variance: float,
    noise: float,
    samples: int,
) -> _Ensemble:
    error, excess = np.zeros(samples), np.zeros(samples)
    for run in range(RUNS):
        rng = np.random.default_rng(run)
        x = rng.normal(0, variance**0.5, samples)
        clean = through(x, channel)
        # Some of these filters are meant to diverge.
        with np.errstate(over="ignore", invalid="ignore"):
            y, e = make().process(x, clean + rng.normal(0, noise**0.5, samples))
            error += e**2 / RUNS
            excess += (clean - y) ** 2 / RUNS
    return _Ensemble(error, excess)


def _level_db(squares: Reals) -> float:
    """The mean over the last half. An overflow counts as infinite."""
    with np.errstate(over="ignore"):
        late = float(np.mean(squares[len(squares) // 2 :]))
    return ratio_db(np.inf if np.isnan(late) else late, 1)


def _line(label: str, squares: Reals, edges: np.ndarray, predicted: float | None = None) -> Line:
    means = np.add.reduceat(squares, edges[:-1]) / np.diff(edges)
    return Line(label, edges[1:], 10 * np.log10(means), predicted)


def _said(level_db: float) -> str:
    return f"{level_db:+.1f} dB".replace("-", "−") if level_db < 300 else "overflow"


def figure_2() -> Figure:
    filters: dict[str, Callable[[], Reference]] = {
        "LMS": partial(Lms, TAPS, FIG2_STEP, initial_weights=0.01),
        "SSSLMS": partial(Ssslms, TAPS, FIG2_STEP, 0, lms_period=0, initial_weights=0.01),
    }
    readings = {
        "as_printed": ("As printed: h = [3 1 3], variance 0.001", 3.0, 0.001, 100_000),
        "as_read": ("As we read it: h = [.3 1 .3], variance 1", 0.3, 1.0, 2_000),
        "printed_channel": ("h = [3 1 3], variance 1", 3.0, 1.0, 2_000),
    }
    panels, levels, rows = {}, {}, []
    bounds = {}
    for key, (title, outer, variance, samples) in readings.items():
        channel = np.pad([outer, 1, outer], (0, TAPS - 3))
        squares = {
            name: _ensemble(make, channel, variance, FIG2_NOISE, samples).error
            for name, make in filters.items()
        }
        levels[key] = [_level_db(values) for values in squares.values()]
        bounds[key] = theory.step_bound(variance, channel)
        rows.append((title, *map(_said, levels[key]), f"{2 / variance:.4g}", f"{bounds[key]:.4g}"))
        if key != "printed_channel":
            edges = np.linspace(0, samples, 401).astype(int)
            panels[key] = Panel(title, tuple(_line(*pair, edges) for pair in squares.items()))

    def claim(key: str, reading: str) -> Claim:
        lms, ssslms = levels[key]
        return Claim(
            f"{reading}: at μ = {FIG2_STEP} LMS does not converge, and SSSLMS reaches −18 dB",
            f"LMS ends at {_said(lms)}, and SSSLMS at {_said(ssslms)}",
            verdict(lms > 0 and ssslms <= -18),
        )

    past_bound = Claim(
        "Eq. 14: SSSLMS converges for μ up to 2/λmax(R·W₀)",
        f"With h = [3 1 3] and variance 1 the bound is {bounds['printed_channel']:.2f}, and "
        f"μ = {FIG2_STEP} ends in {_said(levels['printed_channel'][1])}",
        verdict(levels["printed_channel"][1] < 0),
    )
    return Figure(
        number=2,
        title="A step at which LMS diverges",
        method=(
            f"{RUNS} runs of 11 taps on white Gaussian input. The paper gives no noise level or "
            f"starting point: we use a noise variance of {FIG2_NOISE}, and weights that start at "
            "0.01. We take the printed channel to have lost two decimal points, and the input "
            "to have unit variance."
        ),
        quantity="Mean square error (dB)",
        panels=tuple(panels.values()),
        claims=(claim("as_printed", "As printed"), claim("as_read", "As we read it"), past_bound),
        measured={
            "runs": RUNS,
            **{
                key: {"lms_mse_db": finite(lms), "ssslms_mse_db": finite(ssslms)}
                for key, (lms, ssslms) in levels.items()
            },
        },
        table=(("Reading", "LMS", "SSSLMS", "2/λmax(R)", "Bound of eq. 14"), *rows),
    )


def figure_3() -> Figure:
    lines, points = [], []
    for mu in FIG3_STEPS:
        # Twelve time constants of the smallest tap, of which the last six are measured.
        samples = round(12 / (mu * np.abs(FIG3_CHANNEL).min()))
        make = partial(Ssslms, TAPS, mu, 0.05, warmup=_FIG3_WARMUP, lms_period=0)
        excess = _ensemble(make, FIG3_CHANNEL, 1, FIG3_NOISE, samples).excess
        eq_15, closer = (
            ratio_db(form(mu, 1, FIG3_CHANNEL, FIG3_NOISE), 1)
            for form in (theory.excess_mse, theory.excess_mse_gaussian)
        )
        edges = np.unique(np.geomspace(_FIG3_WARMUP, samples, 120).round().astype(int))
        lines.append(_line(f"μ = {mu}", excess, edges, eq_15))
        points.append(
            {"mu": mu, "simulated_db": _level_db(excess), "eq_15_db": eq_15, "closer_db": closer}
        )

    gaps = {point["mu"]: abs(point["simulated_db"] - point["eq_15_db"]) for point in points}
    small = max(gap for mu, gap in gaps.items() if mu <= 0.003)
    closer_gap = max(abs(point["simulated_db"] - point["closer_db"]) for point in points)
    last = FIG3_STEPS[-1]
    claim = Claim(
        "Eq. 15 predicts the excess MSE, for small μ",
        f"Within {small:.2f} dB at μ ≤ 0.003, and {gaps[last]:.2f} dB at {last}. "
        f"The closer form is within {closer_gap:.2f} dB throughout",
        verdict(small <= AGREEMENT_DB),
    )
    rows = [
        (str(mu), *(f"{level:.2f}".replace("-", "−") for level in levels))
        for mu, *levels in map(dict.values, points)
    ]
    return Figure(
        number=3,
        title="Excess mean square error against theory",
        method=(
            f"{RUNS} runs on the paper's channel, with unit input variance and a noise variance "
            f"of {FIG3_NOISE}. {_FIG3_WARMUP} LMS steps first give the weights their signs. Dotted "
            "lines are eq. 15. The closer form is Jmin·c/(1 − c), with "
            "c = Σ (μ·|h|/2)/(1 − μ·|h|): it keeps the input's fourth moments."
        ),
        quantity="Excess MSE (dB)",
        panels=(Panel("", tuple(lines), log_time=True),),
        claims=(claim,),
        measured={"runs": RUNS, "steps": points, "largest_gap_at_small_steps_db": small},
        table=(("μ", "Simulated (dB)", "Eq. 15 (dB)", "Closer form (dB)"), *rows),
    )
