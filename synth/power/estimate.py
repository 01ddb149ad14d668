"""A design's activity and energy on some stimuli. It writes no files."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ...common.errors import InputError
from ...common.progress import progress
from ...design import Design
from ...jobs import job_of
from ...jobs.made_up import Stimuli
from ...signals.metrics import energy, finite, ratio_db
from ...signals.scenario import Controls, Samples
from ..cells.library import Reals
from ..netlist.area import area
from ..netlist.costs import net_costs
from ..netlist.glitches import GlitchSimulator
from ..netlist.netlist import Netlist
from .activity import Activity, Counter, Schedule
from .results import Experiment, PowerResult
from .summary import Summary

DEFAULT_CLOCK_MHZ = 10.0
MIN_SAMPLES = 16
MAX_SAMPLES = 2**22

# The effort is set in operations, not seconds, so that a figure is the same on any machine.
_GATE_CLOCKS = 2e10
_GATE_TICKS = 1.5e10
_MOST_WORDS = 16
_STRETCHES, _FEW_STRETCHES = 32, 8
_SAMPLES, _SAMPLES_PER_TAP = 4000, 4000 / 64
# The steady state is called unsettled if its error falls by more than this from half to half.
_SETTLED_DB = 3.0


@dataclass(frozen=True, eq=False)
class NetActivity:
    """Each net's counts over the headline's `clocks`, all stimuli together."""

    clocks: int
    toggles: NDArray[np.int64]
    highs: NDArray[np.int64]
    glitches: NDArray[np.int64]


def affordable_samples(design: Design, netlist: Netlist) -> int:
    """How many samples take about half a minute; always enough to fill the delay lines twice."""
    fill = design.structure.lines.taps + design.structure.lead
    return max(int(_GATE_CLOCKS / netlist.cells / design.timing.sample_period), 2 * fill)


def default_stimuli(
    design: Design,
    netlist: Netlist,
    samples: int | None = None,
    channel: str | None = None,
    pam_spacing: float | None = None,
) -> Stimuli:
    """Long enough for the filter to settle in the first half, if that is affordable."""
    if samples is None:
        schedule = design.structure.schedule
        settling = schedule.settling * schedule.update_every + design.structure.lines.delay
        wanted = max(_SAMPLES, _SAMPLES_PER_TAP * design.total_taps) * schedule.update_every
        wanted = max(wanted, 2 * settling)
        samples = min(int(wanted), affordable_samples(design, netlist), MAX_SAMPLES)
    work = design.timing.clocks_for(samples) * netlist.cells
    count = 8 if work < _GATE_CLOCKS / 4 else 4
    return job_of(design).power_stimuli(samples, count, channel, pam_spacing)


def estimate(
    design: Design,
    netlist: Netlist,
    stimuli: Stimuli,
    *,
    clock_mhz: float = DEFAULT_CLOCK_MHZ,
    target: str = "gates",
    modes: bool = True,
) -> tuple[PowerResult, NetActivity]:
    """Measure the design on its own schedule and, with `modes`, in the paper's experiment.

    Raises `CheckError` if any output of the netlist differs from the model's.
    """
    per_beat = design.timing.samples_per_clock
    if stimuli.samples < (fewest := MIN_SAMPLES * per_beat):
        raise InputError(f"power needs {fewest} samples or more, and has {stimuli.samples}")
    beats = stimuli.samples // per_beat
    stimuli = replace(
        stimuli, x=stimuli.x[:, : beats * per_beat], d=stimuli.d[:, : beats * per_beat]
    )
    costs = net_costs(netlist)
    glitches = GlitchSimulator(netlist, costs.ticks(netlist.library.tick))
    period = design.timing.sample_period

    stretches, glitch_words = _effort(netlist.cells * glitches.longest_path, beats, len(stimuli.d))
    edges = np.arange(stretches + 1) * beats // stretches * per_beat
    steady = stretches // 2
    headline = 0 if stimuli.recorded else steady
    every = design.structure.schedule.update_every
    warmup = min(int(edges[stretches // 4]) // every, 2**design.steps.warmup_bits - 1)

    job = job_of(design)
    taken = [(x, job.d_at_the_core(x, d)) for x, d in zip(stimuli.x, stimuli.d, strict=True)]

    def runs(controls: Controls) -> list[Samples]:
        return [Samples(x, d, controls) for x, d in taken]

    schedules = {"own": Schedule(runs(Controls()), nets_from=headline)}
    if modes and design.structure.update.proportionate:
        schedules["paper"] = Schedule(runs(Controls(warmup=warmup, lms_period=0)))
        schedules["lms"] = Schedule(runs(Controls(lms_period=1)), first=steady)
    counter = Counter(design, netlist, costs, glitches, glitch_words if target == "gates" else 0)
    with progress("Simulating the gates", stretches) as advance:
        activities = counter.count(schedules, edges, advance)

    summary, own = Summary(netlist, costs, edges, period, clock_mhz), activities["own"]
    experiment = None
    if "paper" in activities:
        ssslms, lms = (summary.measurement(activities[name], steady) for name in ("paper", "lms"))
        experiment = Experiment(warmup * every, summary.timeline(activities["paper"]), ssslms, lms)
    samples = len(stimuli.d) * int(edges[-1] - edges[headline])
    nets, glitch_share = _net_activity(own, headline, design.timing.clocks_for(samples))
    size = area(netlist, costs)
    weights, misalignment, warnings = _adaptation(design, stimuli)
    if target == "gates" and clock_mhz * size.longest_path_ns > 1000:
        warnings.append(
            f"the longest path, of {size.longest_path_ns:.1f} ns, is too long for "
            f"{clock_mhz:g} MHz: a netlist that met that clock would take more energy"
        )
    enables = [p.enable for ram in netlist.rams for p in (*ram.reads, *ram.writes)]
    result = PowerResult(
        design=design,
        target=target,
        workload=stimuli.description,
        recorded=stimuli.recorded,
        samples=stimuli.samples,
        stimuli=len(stimuli.d),
        results_checked=len(stimuli.d) * stimuli.samples * len(schedules),
        area=size,
        nets=netlist.nets - 2,
        flops=len(netlist.flop_data),
        voltage=netlist.library.voltage,
        credit=netlist.library.credit,
        clock_mhz=clock_mhz,
        glitch_share=glitch_share,
        ram_bits_accessed=sum(int(nets.highs[bits].sum()) for bits in enables) / samples,
        whole_run=summary.measurement(own),
        steady_state=summary.measurement(own, steady),
        timeline=summary.timeline(own),
        experiment=experiment,
        misalignment_db=misalignment,
        weights=tuple(weights.tolist()),
        warnings=tuple(warnings),
    )
    return result, nets


def _effort(gate_ticks: int, beats: int, stimuli: int) -> tuple[int, int]:
    """The stretches of the run, and the trace words of each on which glitches are counted."""
    words = _GATE_TICKS / gate_ticks
    stretches = _STRETCHES if min(words, beats / 8) >= _STRETCHES else _FEW_STRETCHES
    # The three schedules cover two and a half runs. Each stimulus has a turn in the steady state.
    least = -(-2 * stimuli // stretches)
    return stretches, max(min(int(words / (2.5 * stretches)), _MOST_WORDS), least)


def _net_activity(activity: Activity, first: int, clocks: int) -> tuple[NetActivity, float]:
    share = float(activity.glitches.work[:, first:].sum() / activity.settled.work[:, first:].sum())
    # A glitch is a pulse, so a net's count of them is even.
    glitches = 2 * np.rint(activity.net_glitches / (2 * share or 1)).astype(np.int64)
    return NetActivity(clocks, activity.net_toggles, activity.net_highs, glitches), share


def _adaptation(design: Design, stimuli: Stimuli) -> tuple[Reals, float | None, list[str]]:
    """The first stimulus's last weights, the steady state's misalignment, and what is amiss."""
    samples = stimuli.samples
    at = np.linspace(samples // 2, samples, 9).astype(np.int64)
    traces = [
        job_of(design).model().trace(x, d, at) for x, d in zip(stimuli.x, stimuli.d, strict=True)
    ]
    weights = np.array([trace for _, trace in traces]) * design.formats.weight.lsb
    errors = np.array([outputs.e for outputs, _ in traces])
    earlier, later = (energy(half) for half in np.array_split(errors[:, samples // 2 :], 2, axis=1))

    warnings = []
    if ratio_db(earlier + later, energy(stimuli.d[:, samples // 2 :])) > 3:
        warnings.append(
            "the filter diverged on these signals, so the figures are not those of one at work"
        )
    elif not stimuli.recorded and ratio_db(earlier, later) > _SETTLED_DB:
        warnings.append(
            f"the filter is still converging after {samples:,} samples, and the figures will "
            "move as it settles: raise --samples"
        )
    if stimuli.responses is None:
        return weights[0, -1], None, warnings
    misses = weights - stimuli.responses[:, None]
    return (
        weights[0, -1],
        finite(ratio_db(energy(misses) / len(at), energy(stimuli.responses))),
        warnings,
    )
