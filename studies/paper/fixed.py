"""Section 4.2, Figs. 4 and 5: the fixed-point core's misalignment."""

from dataclasses import dataclass

import numpy as np

from ...design import Design
from ...golden.theory import equal_excess_steps
from ...jobs.made_up import pam, through_channel
from ...signals import channels, stimuli
from ...signals.metrics import finite
from ...signals.stimuli import Reals
from ..learning import Curve, Ensemble
from .results import Claim, Figure, Line, Panel, verdict

RUNS = 50
SAMPLES = 6000
SNR_DB = 40
_TAPS = 64
_SET_UP = (
    f"The bit-exact core: {_TAPS} taps, 12-bit samples, a 16-bit update path, PAM-5 at 0, ±¼ "
    f"and ±½, and {SNR_DB} dB SNR. The third curve is a control that the paper lacks: LMS with "
    "the step for which theory gives the same excess MSE as SSSLMS's."
)


@dataclass(frozen=True)
class _Run:
    label: str
    curve: Curve

    @property
    def final_db(self) -> float:
        return self.curve.settled_db

    def samples_to(self, level_db: float) -> float:
        return self.curve.samples_short_of(level_db) if self.final_db < level_db else np.inf


def quasi_sparse_channel() -> Reals:
    """Four large taps, over a floor that is 26 dB below them in all."""
    rng = np.random.default_rng(0)
    return channels.sparse(rng, _TAPS) + channels.dispersive(rng, _TAPS, norm=0.025)


def _compare(design: Design, channel: Reals) -> tuple[_Run, _Run, _Run]:
    """LMS with the same `mu_lms`, SSSLMS, and LMS with the same excess error."""
    rngs = (np.random.default_rng([1, run]) for run in range(RUNS))
    trials = [through_channel(rng, pam(), (SAMPLES, 1), channel, SNR_DB) for rng in rngs]
    ensemble = Ensemble(design, trials)

    def measure(name: str, core: Design) -> _Run:
        keys = core.structure.update.step_names
        steps = ", ".join(f"{key} = {getattr(core.steps, key):.3g}" for key in keys)
        return _Run(f"{name}, {steps}", ensemble.learn(core, (channel, 0.0)).curve("misalignment"))

    ssslms = measure("SSSLMS", design)
    # On white input, the misalignment is the excess MSE over the power of d.
    misadjustment = 10 ** ((ssslms.final_db + SNR_DB) / 10)
    matched, _ = equal_excess_steps(misadjustment, np.var(stimuli.PAM5), channel)
    lms = design.replace(update="lms")
    return measure("LMS", lms), ssslms, measure("LMS at equal excess", lms.replace(mu_lms=matched))


def _figure(
    number: int, title: str, method: str, compared: tuple[_Run, ...], claims: tuple[Claim, ...]
) -> Figure:
    lines = [Line(run.label, run.curve.samples, run.curve.level_db) for run in compared]
    figures = [(run.samples_to(-20), run.samples_to(-30), run.final_db) for run in compared]
    names = ("samples_to_20_db", "samples_to_30_db", "final_misalignment_db")
    rows = [
        (run.label, f"{to_20:.0f}", f"{to_30:.0f}", _db(final))
        for run, (to_20, to_30, final) in zip(compared, figures, strict=True)
    ]
    return Figure(
        number=number,
        title=title,
        method=f"{method} {_SET_UP}",
        quantity="Misalignment (dB)",
        panels=(Panel("", tuple(lines)),),
        claims=claims,
        measured={
            key: dict(zip(names, map(finite, values), strict=True))
            for key, values in zip(("lms", "ssslms", "lms_equal_excess"), figures, strict=True)
        },
        table=(("Core", "Samples to −20 dB", "To −30 dB", "Final misalignment"), *rows),
    )


def _db(level: float) -> str:
    return f"{level:.1f} dB".replace("-", "−")


def figure_4() -> Figure:
    design = Design(mu_lms=1 / 8, mu_ssslms=1 / 2, lms_period=8)
    channel = channels.dispersive(np.random.default_rng(0), _TAPS)
    lms, ssslms, matched = compared = _compare(design, channel)
    claim = Claim(
        "On a dispersive channel SSSLMS can reach a better misalignment, since its effective "
        "step is smaller",
        f"{_db(ssslms.final_db)} against {_db(lms.final_db)}, but {ssslms.samples_to(-30):.0f} "
        f"samples to −30 dB against {lms.samples_to(-30):.0f}. LMS with a smaller step ends at "
        f"{_db(matched.final_db)}, and takes {matched.samples_to(-30):.0f}",
        verdict(ssslms.final_db < lms.final_db),
    )
    method = f"{RUNS} runs on 64 Gaussian taps, with an LMS step every 8 samples."
    return _figure(4, "A dispersive channel", method, compared, (claim,))


def figure_5() -> Figure:
    design = Design(mu_lms=1 / 16, mu_ssslms=2)
    lms, ssslms, matched = compared = _compare(design, quasi_sparse_channel())
    times = {level: (ssslms.samples_to(level), lms.samples_to(level)) for level in (-20, -30)}
    faster = Claim(
        "On a sparse channel SSSLMS trains faster than LMS",
        "{:.0f} samples to −20 dB against {:.0f}, and {:.0f} to −30 dB against {:.0f}. ".format(
            *times[-20], *times[-30]
        )
        + f"LMS at equal excess takes {matched.samples_to(-20):.0f} and "
        f"{matched.samples_to(-30):.0f}",
        verdict(*(ours < theirs for ours, theirs in times.values())),
    )
    coarser = Claim(
        "Its misalignment is then larger",
        f"{_db(ssslms.final_db)} against {_db(lms.final_db)}",
        verdict(ssslms.final_db > lms.final_db),
    )
    method = (
        f"{RUNS} runs on four large taps over a floor 26 dB below them, with an LMS step every "
        "2 samples."
    )
    return _figure(5, "A quasi-sparse channel", method, compared, (faster, coarser))
