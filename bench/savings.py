"""What each way to a faster or a smaller core costs: rate, area, energy and samples to converge.

Routed on an LFE5UM5G-85F. It takes about 50 CPU minutes; name `learning` to leave out the
hardware, which leaves seconds.
"""

import sys
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from _routes import AREA_COLUMNS, ONE_SEED, PART, THREE_SEEDS, design_of, route_core
from _synth import verdict
from convergence import misalignments
from ssslms.common.process import workers
from ssslms.golden.compiled import CompiledModel
from ssslms.golden.lms_variants import LmsVariant
from ssslms.hdl.export import export
from ssslms.report.terminal import print_table
from ssslms.signals import channels, metrics, stimuli
from ssslms.synth.netlist.mapping import synthesise
from ssslms.synth.power.estimate import default_stimuli, estimate

SIGN_ERROR, SHORT = "fast taps=128 update=lms signs=error", "fast taps=16"
# The cores that have a target for their clock get three seeds.
CORES = {
    "fast": THREE_SEEDS,
    "wide": THREE_SEEDS,
    SIGN_ERROR: THREE_SEEDS,
    "paper": ONE_SEED,
    SHORT: ONE_SEED,
    f"{SHORT} update_every=8": ONE_SEED,
    f"{SHORT} update=lms": ONE_SEED,
    **{f"{SHORT} update=lms signs={signs}": ONE_SEED for signs in ("error", "data", "both")},
}
CONVERGED_DB, CHANNELS, SAMPLES = -30, 25, 100_000
AT = np.unique(np.geomspace(1, SAMPLES // 8, 600).round().astype(int)) * 8


class Learning(NamedTuple):
    samples: float
    final_db: float


def learning(case):
    """The medians over some sparse channels."""
    design, found = design_of(case), []
    for seed in range(CHANNELS):
        rng = np.random.default_rng(seed)
        curve = misalignments(design, channels.sparse(rng, design.taps), rng, AT)
        first = min(AT[curve <= CONVERGED_DB], default=np.inf)
        found.append((first, mean_db(curve[AT > SAMPLES / 2])))
    return Learning(*np.median(found, axis=0))


def mean_db(decibels):
    return 10 * np.log10(np.mean(10 ** (np.asarray(decibels) / 10)))


def floating_sign_error(design, x, d, at):
    """The weights after each count of samples in `at`, by w += μ·sign(e)·x with no delay."""
    reference, kept = LmsVariant(design.taps, design.steps.mu_lms, signs="error"), []
    for start, stop in pairwise([0, *at]):
        reference.process(x[start:stop], d[start:stop])
        kept.append(reference.weights)
    return kept


def against_floating_point(case, count=5):
    """Over the second half of each run, the misalignment of the core and of its rule unrounded."""
    design, ends = design_of(case), []
    at = np.linspace(SAMPLES // 2, SAMPLES, 51).astype(int)
    for seed in range(count):
        rng = np.random.default_rng(seed)
        response, x = channels.sparse(rng, design.taps), stimuli.pam(rng, SAMPLES)
        d = channels.received(rng, x, response, 40)
        codes = (stimuli.to_codes(signal, design.formats.sample) for signal in (x, d))
        fixed = CompiledModel(design).trace(*codes, at)[1] * design.formats.weight.lsb
        floating = floating_sign_error(design, x, d, at)
        ends.append(
            [
                mean_db([metrics.misalignment_db(w, response) for w in run])
                for run in (fixed, floating)
            ]
        )
    return np.array(ends)


def energy_pj(case):
    design = design_of(case)
    netlist = synthesise(export(design))
    result, _ = estimate(design, netlist, default_stimuli(design, netlist), modes=False)
    return result.headline.total.energy


def report_learning():
    learnt = {case: learning(case) for case in CORES}
    slowdown = learnt["wide"].samples / learnt[SHORT].samples
    verdict(
        f"wide takes {slowdown:.1f} times the samples of {SHORT}, for at most 10", slowdown <= 10
    )
    fixed, floating = against_floating_point(SIGN_ERROR).T
    gap = max(fixed - floating)
    claim = (
        f"{SIGN_ERROR} ends at {fixed.mean():.1f} dB, and floating point at {floating.mean():.1f}"
    )
    verdict(f"{claim}; at worst {gap:+.1f} dB, for at most 3", gap <= 3)
    return learnt


def main():
    learnt = report_learning()
    columns = [f"samples to {CONVERGED_DB} dB", "final dB"]
    cells = {case: [f"{n:,.0f}", f"{db:.1f}"] for case, (n, db) in learnt.items()}
    if "learning" in sys.argv:
        return print_table(["design", *columns], [[case, *cells[case]] for case in CORES])

    with workers(2) as pool:
        routed = dict(zip(CORES, pool.map(route_core, CORES, CORES.values()), strict=True))
    energies = {case: f"{energy_pj(case):,.0f}" for case in CORES}
    rates = {case: routed[case].mhz / design_of(case).timing.sample_period for case in CORES}
    print_table(
        ["design", "MHz by seed", "MS/s", *AREA_COLUMNS, "pJ a sample", *columns],
        [
            [case, core.by_seed, f"{rate:,.1f}", *core.area_cells, energies[case], *cells[case]]
            for (case, core), rate in zip(routed.items(), rates.values(), strict=True)
        ],
        title=PART.name,
    )
    verdict("wide carries 1,000 MS/s", rates["wide"] >= 1000)
    verdict("fast has at most 9,600 flip-flops", routed["fast"].area.flip_flops <= 9600)
    for case, mhz in (("fast", 170), (SIGN_ERROR, 160)):
        verdict(f"{case} reaches {mhz} MHz", routed[case].mhz >= mhz)
    for case, most in (("wide", 146), ("fast", 130), (SIGN_ERROR, 130)):
        verdict(f"{case} has at most {most} multipliers", routed[case].area.multipliers <= most)


if __name__ == "__main__":
    main()
