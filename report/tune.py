"""The result of `ssslms tune`, for the terminal and as a before-and-after plot."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from ..studies.tuning.results import Condition, TuneResult, Tuning
from .plotting import BLUE, GREY, VERMILION, new_figure
from .terminal import badge, print_fields, print_note, print_table

_NAMES = {"erle": "ERLE", "misalignment": "Misalignment"}
_PLOTTED = {"as given": "Input level as given", "+6 dB": "6 dB louder", "-6 dB": "6 dB quieter"}


def show(result: TuneResult) -> None:
    print_table(
        (
            "Input",
            "Samples before",
            "after",
            "Settles at (dB) before",
            "after",
            "Stable before",
            "after",
        ),
        [
            (
                before.name,
                *(condition.samples_to_goal for condition in (before, after)),
                *(f"{condition.settled_db:.1f}" for condition in (before, after)),
                *(
                    badge("pass", "yes") if c.stable else badge("fail", "NO")
                    for c in (before, after)
                ),
            )
            for before, after in _pairs(result)
        ],
        title=f"Time to {_level(result, result.goal_db)}, over {result.runs} runs on other data",
    )
    if result.changes:
        changes = [
            (key, f"{_value(old)} -> {_value(new)}") for key, (old, new) in result.changes.items()
        ]
        print_fields(changes, title=f"Changed, after trying {result.designs_tried} designs")
    for note in result.notes:
        print_note(note)
    files = {"Design": result.design_file, "Plot": result.plot}
    print_fields([pair for pair in files.items() if pair[1]], title="Files")
    if result.met:
        print_note(_summary(result), "pass")


def failure(tuning: Tuning) -> str:
    """One line on a goal that was not met."""
    if not tuning.after.stable:
        return "no design that was tried stays stable with this input 6 dB louder"
    return (
        f"{_level(tuning, tuning.goal_db)} was not reached: the best design found settles at "
        f"{tuning.after.settled_db:.1f} dB"
    )


def file_heading(tuning: Tuning) -> str:
    """Comment lines for the top of the design file."""
    outcome = _summary(tuning) if tuning.met else f"GOAL NOT MET: {failure(tuning)}"
    return (
        f"# Written by ssslms tune.\n# {outcome}.\n"
        "# Steps that are set here do not follow other keys: tune again after changing any.\n\n"
    )


def plot(tuning: Tuning) -> Figure:
    pairs = [pair for pair in _pairs(tuning) if pair[0].name in _PLOTTED]
    figure, panels = new_figure(1, len(pairs), width=11, height=3.8, sharey=True)
    for axes, (before, after) in zip(panels, pairs, strict=True):
        _draw(axes, before, "Before", VERMILION)
        _draw(axes, after, "After", BLUE)
        axes.axhline(tuning.goal_db, color=GREY, linestyle=":", label="Goal")
        times = [c.samples_to_goal or c.samples[-1] for c in (before, after)]
        axes.set_xlim(0, min(2.5 * max(*times, 10), after.samples[-1]))
        stressed = tuning.after.design.structure.step.follows_level and before.name == "+6 dB"
        axes.set(title=_PLOTTED[before.name] + ", with larger steps" * stressed, xlabel="Samples")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.legend(fontsize=9, loc="lower right" if tuning.metric == "erle" else "upper right")
    panels[0].set_ylabel(f"{_NAMES[tuning.metric]} (dB)")
    return figure


def _draw(axes: Axes, condition: Condition, name: str, colour: str) -> None:
    if not condition.stable:
        name += ": too near divergence"
    elif condition.samples_to_goal is None:
        name += f": ends at {condition.settled_db:.1f} dB".replace("-", "−")
    else:
        name += f": {condition.samples_to_goal:,} samples"
    axes.plot(condition.samples, condition.curve_db, color=colour, label=name)


def _pairs(tuning: Tuning) -> list[tuple[Condition, Condition]]:
    return list(zip(tuning.before.conditions, tuning.after.conditions, strict=True))


def _level(tuning: Tuning, figure_db: float) -> str:
    return f"{'an ERLE' if tuning.metric == 'erle' else 'a misalignment'} of {figure_db:g} dB"


def _summary(tuning: Tuning) -> str:
    before, after = tuning.before.samples_to_goal, tuning.after.samples_to_goal
    was = "did not reach it" if before is None else f"took {before}"
    return f"It reaches {_level(tuning, tuning.goal_db)} in {after} samples; the design given {was}"


def _value(value: object) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value)
