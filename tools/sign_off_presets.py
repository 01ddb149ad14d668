"""Signs off every preset. Name presets or stages to run only those. Reports go to build/signoff/.

Mutants are drawn with two seeds, and the presets share a soak of 10⁹ samples. The random designs
are the same for any preset, so `make signoff-designs` checks them once.
"""

import math
import sys
from pathlib import Path

from ssslms.design import PRESETS, load_design
from ssslms.flows.signoff import signoff
from ssslms.sim.cost import stream_seconds

FOLDER = Path("build", "signoff")
SOAK_SAMPLES = 10**9
# A long folded core takes a clock for each tap, so the slow stages get it with fewer.
FEWER_TAPS = {"echo": 32, "room": 40, "noise": 32, "anc": 32, "crosstalk": 16}
# Each is its stages, its seed, and whether it has all of the taps.
RUNS = (
    (("coverage", "verilator", "proofs", "soak"), 0, True),
    (("icarus", "netlists"), 0, False),
    (("mutation",), 0, False),
    (("mutation",), 1, False),
)
STAGES = {stage for stages, _, _ in RUNS for stage in stages}


def soak_shares():
    """So that each preset soaks for about as long."""
    rates = {name: 1 / stream_seconds(load_design(name), "verilator", 16) for name in PRESETS}
    total = sum(rates.values())
    return {name: math.ceil(SOAK_SAMPLES * rate / total) for name, rate in rates.items()}


def failures(preset, wanted, soak_samples):
    for stages, seed, whole in RUNS:
        if not (only := [stage for stage in stages if stage in wanted]):
            continue
        design = load_design(preset)
        if not whole:
            design = design.replace(taps=FEWER_TAPS.get(preset, design.taps))
        folder = FOLDER / preset / "-".join([*only, str(seed)])
        result = signoff(design, seed=seed, only=only, soak_samples=soak_samples, output=folder)
        for stage in (stage for stage in result.stages if stage.wanted):
            label = f"{preset}, {design.taps} taps, {stage.name}, seed {seed}"
            print(f"{label}: {stage.status} in {stage.seconds:.0f} s: {stage.summary}", flush=True)
            if stage.status != "passed":
                yield label


if __name__ == "__main__":
    names, shares = sys.argv[1:], soak_shares()
    if unknown := set(names) - {*PRESETS, *STAGES}:
        sys.exit(f"{unknown.pop()!r} is neither a preset nor one of {', '.join(sorted(STAGES))}")
    presets, wanted = [name for name in names if name in PRESETS], STAGES & set(names)
    failed = [
        label
        for preset in presets or PRESETS
        for label in failures(preset, wanted or STAGES, shares[preset])
    ]
    if failed:
        sys.exit(f"did not pass: {'; '.join(failed)}")
