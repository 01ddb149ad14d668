"""The update rules' learning curves in report.html, and what they show."""

import numpy as np
from markupsafe import Markup
from matplotlib.figure import Figure

from ..studies.build.results import Demonstration, LinkDemonstration, Race, RuleCurve
from . import run, run_plot
from .page import render_page
from .plotting import BLUE, GREEN, GREY, PURPLE, VERMILION, new_figure

_COLOURS = {"lms": VERMILION, "ssslms": BLUE, "blend": GREEN}
_EARLY_DB, _NEARLY_DB = -20, 3
_COLUMNS = (
    "channel",
    "update",
    "steps",
    "ends at, dB",
    f"samples to {_EARLY_DB} dB",
    f"to {_NEARLY_DB} dB from its end",
)


def section(shown: Demonstration | LinkDemonstration) -> Markup:
    """The body of the report's section on learning."""
    if isinstance(shown, LinkDemonstration):
        return _link_section(shown)
    return Markup(
        render_page(
            "learning_section.html.j2",
            plot=learning_plot(shown),
            caption=_caption(shown),
            columns=_COLUMNS,
            rows=[_row(race, curve) for race in shown.races for curve in race.curves],
        )
    )


def _link_section(shown: LinkDemonstration) -> Markup:
    caption = (
        f"The bit-exact model on a made-up link: a pulse with a few echoes, at {shown.snr_db:g} dB "
        "SNR. The floating-point filters are told every symbol."
    )
    return Markup(
        render_page(
            "learning_section.html.j2",
            plot=run_plot.plot(shown.run),
            caption=caption,
            columns=None,
            rows=run.fields(shown.run),
        )
    )


def learning_plot(shown: Demonstration) -> Figure:
    figure, axes = new_figure(2, 2, width=10, height=5, height_ratios=(3.5, 1), sharey="row")
    for race, curves, taps in zip(shown.races, *axes, strict=True):
        for curve in race.curves:
            own, update = curve is race.curves[0], curve.design.structure.update
            curves.semilogx(
                curve.samples[1:],
                curve.misalignment_db[1:],
                color=PURPLE if update.uses_signs else _COLOURS[update.name],
                linewidth=2.2 if own else 1.3,
                label=_rule(curve) + " (this core)" * own,
            )
        first, last = max(len(race.response) // 2, 1), race.curves[0].samples[-1]
        curves.set(title=f"A {race.channel} channel", xlabel="samples", xlim=(first, last))
        heights = np.abs(race.response) if np.iscomplexobj(race.response) else race.response
        taps.vlines(np.arange(len(race.response)), 0, heights, color=GREY)
        taps.set(xlabel="tap", xlim=(-1, len(race.response)))
    axes[0, 0].set(ylabel="misalignment (dB)")
    legend = axes[0, 0].get_legend_handles_labels()
    figure.legend(*legend, frameon=False, loc="outside upper center", ncols=3)
    axes[1, 0].set(ylabel="channel")
    return figure


def _caption(shown: Demonstration) -> str:
    runs = f"mean of {shown.trials} runs" if shown.trials > 1 else "one run"
    text = f"The bit-exact model on PAM-5 at the design's level, {shown.snr_db:g} dB SNR, {runs}. "
    if shown.races[0].curves[0].design.structure.lines.path:
        text += (
            "The loop is closed, and the noise comes through the channel and then the secondary "
            "path. The weights learn slowly where that path is weak, which the microphone hardly "
            "hears."
        )
    else:
        text += (
            "The rest is this design with another update: the same word lengths, and steps "
            "scaled to end at the same misalignment."
        )
    return " ".join([text, *(note for race in shown.races for note in _exceptions(race))])


def _row(race: Race, curve: RuleCurve) -> list[str]:
    steps, structure = curve.design.steps, curve.design.structure
    used = [steps.mu_lms] * curve.design.keeps_lms_steps
    used += [steps.mu_ssslms] * structure.update.proportionate
    goals = (_EARLY_DB, curve.final_db + _NEARLY_DB)
    times = (curve.samples_to(goal) for goal in goals)
    return [
        race.channel,
        _rule(curve),
        ", ".join(f"{step:.3g}" for step in used),
        f"{curve.final_db:.1f}",
        *("not reached" if time is None else f"{time:,}" for time in times),
    ]


def _rule(curve: RuleCurve) -> str:
    update, period = curve.design.structure.update, curve.design.steps.lms_period
    if not update.proportionate:
        return f"{curve.design.structure.lines.adjective} {update.label}".lstrip()
    label = update.label if update.vanishes_at_zero else f"{update.label}, the paper's eq. 2"
    if period:
        label += " alternating with LMS" if period == 2 else f" with 1 LMS step in {period}"
    warmup = curve.design.steps.warmup
    return f"{label}, after {warmup:,} of LMS" if warmup else label


def _exceptions(race: Race) -> list[str]:
    return [
        f"On the {race.channel} channel, {curve.design.structure.update.label} {fault}."
        for curve in race.curves
        for fault, applies in (
            (f"had not settled after {curve.samples[-1]:,} samples", not curve.settled),
            ("ends elsewhere", curve.settled and not race.is_matched(curve)),
        )
        if applies
    ]
