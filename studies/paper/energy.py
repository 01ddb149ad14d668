"""Section 4.3, Fig. 6: the gate netlist's energy in each mode."""

import numpy as np

from ...design import Design
from ...hdl.export import export
from ...jobs import job_of
from ...synth.netlist.mapping import synthesise
from ...synth.power.estimate import estimate
from ...synth.power.results import PAPER_RATIO, Experiment
from .results import Claim, Figure, Line, Panel, verdict

DESIGN = Design()
SAMPLES = 4000
STIMULI = 4
PAM_SPACINGS = (512, 819)
"""In 12-bit codes. The paper does not say which levels it used."""
_ABOUT = 0.25


def figure_6() -> Figure:
    netlist = synthesise(export(DESIGN))
    experiments: dict[int, Experiment] = {}
    for spacing in PAM_SPACINGS:
        stimuli = job_of(DESIGN).power_stimuli(SAMPLES, STIMULI, pam_spacing=spacing / 2048)
        experiment = estimate(DESIGN, netlist, stimuli)[0].experiment
        assert experiment is not None
        experiments[spacing] = experiment

    lines, rows, measured = [], [], {}
    for spacing, experiment in experiments.items():
        label, timeline = f"PAM-5 at multiples of {spacing}", experiment.timeline
        edges, energies = np.array(timeline.edges), [part.energy for part in timeline.total]
        lines.append(Line(label, (edges[:-1] + edges[1:]) // 2, np.array(energies)))
        lms, ssslms = experiment.lms.total.energy, experiment.ssslms.total.energy
        ratios = experiment.energy_ratio, experiment.toggle_ratio
        rows.append((label, f"{lms:.0f}", f"{ssslms:.0f}", *(f"{r:.2f}" for r in ratios)))
        measured[f"pam_{spacing}"] = {
            "lms_pj_per_sample": lms,
            "ssslms_pj_per_sample": ssslms,
            "energy_ratio": ratios[0],
            "toggle_ratio": ratios[1],
        }

    said = (
        f"{e.energy_ratio:.2f}× with levels at multiples of {s}" for s, e in experiments.items()
    )
    claim = Claim(
        "SSSLMS takes about twice the power of LMS",
        f"{', and '.join(said)}: it depends on how few bits of x move in LMS mode",
        verdict(*(abs(e.energy_ratio / PAPER_RATIO - 1) <= _ABOUT for e in experiments.values())),
    )
    switch = experiments[PAM_SPACINGS[0]].switch
    return Figure(
        number=6,
        title="Power in each mode",
        method=(
            f"The whole {DESIGN.total_taps}-tap core in standard cells ({netlist.library.credit}), "
            f"glitches included, on {STIMULI} sparse channels. It trains in LMS mode for "
            f"{switch:,} symbols, and then in SSSLMS mode. The table compares the second half of "
            "the run with the same symbols in LMS mode. “About twice” is taken as 1.5 to 2.5. "
            "Wires and the clock tree are left out."
        ),
        quantity="Energy per sample (pJ)",
        panels=(Panel("", tuple(lines), marker=("SSSLMS mode from here", switch)),),
        claims=(claim,),
        measured=measured,
        table=(("Input", "LMS (pJ)", "SSSLMS (pJ)", "Energy ratio", "Toggle ratio"), *rows),
    )
