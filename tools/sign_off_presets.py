"""Signs off each preset, or those that are named. The reports go to build/signoff/.

Mutants are drawn with two seeds, and the presets share a soak of 10⁹ samples. The random designs
are the same for any preset, so `make signoff-designs` checks them once.
"""

import math
import sys
from pathlib import Path

from ssslms.design import PRESETS, load_design
from ssslms.flows.signoff import signoff
from ssslms.signoff.stages import STAGES
from ssslms.sim.cost import stream_seconds

FOLDER = Path("build", "signoff")
SEEDS = (0, 1)
SOAK_SAMPLES = 10**9
AT_FULL_SIZE = [stage for stage in STAGES if stage not in ("mutation", "designs")]
# A folded core takes a clock for each tap, and every mutant that is left plays every scenario.
TAPS_FOR_MUTANTS = {"echo": 32, "room": 40, "noise": 32, "anc": 32, "crosstalk": 16}


def soak_shares():
    """So that each preset soaks for about as long."""
    rates = {name: 1 / stream_seconds(load_design(name), "verilator", 16) for name in PRESETS}
    total = sum(rates.values())
    return {name: math.ceil(SOAK_SAMPLES * rate / total) for name, rate in rates.items()}


def passes(label, design, folder, **options):
    result = signoff(design, output=FOLDER / folder, **options)
    stages = [stage for stage in result.stages if stage.wanted]
    for stage in stages:
        print(f"{label}, {stage.name}: {stage.status} in {stage.seconds:.0f} s: {stage.summary}")
    sys.stdout.flush()
    return all(stage.status == "passed" for stage in stages)


def is_signed_off(preset, soak_samples):
    design = load_design(preset)
    outcomes = [passes(preset, design, preset, only=AT_FULL_SIZE, soak_samples=soak_samples)]
    design = design.replace(taps=TAPS_FOR_MUTANTS.get(preset, design.taps))
    for seed in SEEDS:
        label, folder = f"{preset} with {design.taps} taps, seed {seed}", f"{preset}-seed-{seed}"
        outcomes.append(passes(label, design, folder, only=["mutation"], seed=seed))
    return all(outcomes)


if __name__ == "__main__":
    shares = soak_shares()
    if unknown := set(sys.argv[1:]) - set(PRESETS):
        sys.exit(f"unknown preset {unknown.pop()!r}: choose from {', '.join(PRESETS)}")
    if failed := [
        name for name in sys.argv[1:] or PRESETS if not is_signed_off(name, shares[name])
    ]:
        sys.exit(f"not signed off: {', '.join(failed)}")
