"""Whether a core fits a part, and if not, what would."""

import bisect
import math
import tempfile
from pathlib import Path

from ...common.errors import InputError
from ...design import Design, valid
from ...design.build import Sharing
from ...hdl.export import to_verilog
from .harness import harness_flip_flops
from .nextpnr import run_nextpnr
from .parts import Part
from .results import Fit, Resources, Usage
from .synthesis import NETLIST_JSON, estimate

DSPS, RAMS = "DSP blocks", "block RAMs"
_PACKED = {
    "ecp5": {
        "LUTs": "TRELLIS_COMB",
        "flip-flops": "TRELLIS_FF",
        DSPS: "MULT18X18D",
        RAMS: "DP16KD",
    },
    "ice40": {"logic cells": "ICESTORM_LC", DSPS: "ICESTORM_DSP", RAMS: "ICESTORM_RAM"},
}
# An estimate maps each module alone, which can cost this much more logic than the flat core.
_ESTIMATE_MARGIN = 1.3
# Up to this many lanes, real synthesis is as quick as an estimate.
_FEW_LANES = 4
_MAX_LANES = 4096
# The share of an iCE40's flip-flops that find no LUT to share a logic cell with, at most.
_LONE_FLIP_FLOPS = 0.8


def refuse_early(design: Design, part: Part) -> None:
    """Raises `InputError` if the core clearly cannot fit, before the time goes into synthesis."""
    needs = _least(design, part)
    if _load(needs) <= 1 and design.timing.lanes > _FEW_LANES:
        total = _estimate(design, part)
        needs = _hard_blocks(total, part)
        needs["LUTs"] = Usage(int(total.lut_equivalents / _ESTIMATE_MARGIN), part.luts)
    if _load(needs) > 1:
        raise InputError(_refusal(design, part, needs, "at least "))


def pack(design: Design, part: Part, folder: Path, *, for_routing: bool) -> Fit:
    """Packs the netlist that `synthesise` left in `folder`. One too big raises `InputError`."""
    options = ["--pack-only", *["--out-of-context"] * (part.family.target == "ecp5")]
    packed = run_nextpnr(part, NETLIST_JSON, options, cwd=folder)["utilization"]
    limits = {DSPS: part.multipliers, RAMS: part.block_rams}
    needs = {
        label: Usage(packed[cell]["used"], limits.get(label, part.luts))
        for label, cell in _PACKED[part.family.target].items()
        if limits.get(label, part.luts)
    }
    if _load(needs) > 1:
        raise InputError(_refusal(design, part, needs))
    if for_routing:
        label = "flip-flops" if "flip-flops" in needs else "logic cells"
        with_ports = Usage(needs[label].used + harness_flip_flops(design), part.luts)
        if with_ports.used > part.luts:
            needs = {f"{label}, with the registers on its ports that routing adds,": with_ports}
            raise InputError(_refusal(design, part, needs))
    return Fit(part.name, needs)


def fits_hard_blocks(design: Design, part: Part) -> bool:
    """Whether the part has its multipliers, which is known without synthesis."""
    return _load(_least(design, part)) <= 1


def folded(design: Design, lanes: int) -> Design:
    return design.replace(architecture="folded", lanes=lanes, samples_per_clock=1)


def can_fold(design: Design) -> bool:
    return valid(lambda: folded(design, 1)) is not None


def most_lanes(design: Design, part: Part, at_most: int) -> int | None:
    """The most lanes on which, by an estimate, `design` fits in `part`."""
    if not can_fold(design):
        return None
    options = range(1, min(at_most, _MAX_LANES) + 1)
    lanes = bisect.bisect(options, 1.0, key=lambda n: _load(_least(folded(design, n), part)))
    while lanes:
        candidate = folded(design, lanes)
        lanes, total = candidate.timing.lanes, _estimate(candidate, part)
        logic = total.lut_equivalents + total.ram_luts
        flip_flops = total.flip_flops + harness_flip_flops(candidate)
        if part.family.target == "ice40":
            logic += _LONE_FLIP_FLOPS * flip_flops
        needs = _hard_blocks(total, part) | {"logic": Usage(int(max(logic, flip_flops)), part.luts)}
        if _load(needs) <= 1:
            return lanes
        # Some of each resource is shared, so this step never passes a count that fits.
        lanes = min(lanes - 1, math.ceil(lanes / _load(needs)))
    return None


def fewest_lanes(design: Design, clocks_per_sample: float) -> int | None:
    """The fewest lanes on which a sample takes no more clocks than that."""
    if not can_fold(design):
        return None
    taps = design.total_taps
    options = range(math.ceil(taps / clocks_per_sample), min(taps, _MAX_LANES) + 1)
    quick = (n for n in options if folded(design, n).timing.clocks_per_sample <= clocks_per_sample)
    return next(quick, None)


def path_limit(design: Design) -> str:
    """Why more lanes do not speed up a core with a secondary path."""
    clocks = folded(design, min(design.total_taps, _MAX_LANES)).timing.clocks_per_sample
    return f"with this secondary_path a sample takes at least {clocks} clocks, on any lanes"


def lanes_option(design: Design, lanes: int) -> str:
    folding = "" if design.build.array.time_shared else "--set architecture=folded "
    narrowing = " --set samples_per_clock=1" * (design.timing.samples_per_clock > 1)
    return f"{folding}--set lanes={lanes}{narrowing}"


def least_multipliers(design: Design) -> int:
    """The DSP blocks of the taps and of μ·e, whatever the tools do."""
    update, parts = design.structure.update, design.structure.parts
    product = 1 if parts == 1 else 4 if update.proportionate else 3
    updates = not (update.uses_signs or isinstance(design.build.array, Sharing))
    in_a_lane = product * (design.timing.samples_per_clock + updates)
    return design.timing.lanes * in_a_lane + parts * (not update.uses_signs)


def _least(design: Design, part: Part) -> dict[str, Usage]:
    multipliers, formats = least_multipliers(design), design.formats
    if part.multipliers:
        return {DSPS: Usage(multipliers, part.multipliers)}
    luts = multipliers // 2 * formats.coefficient.bits * formats.sample.bits
    return {"LUTs": Usage(luts, part.luts)}


def _estimate(design: Design, part: Part) -> Resources:
    with tempfile.TemporaryDirectory() as scratch:
        return estimate(to_verilog(design), design.name, part.family, Path(scratch)).total


def _hard_blocks(total: Resources, part: Part) -> dict[str, Usage]:
    needs = {RAMS: Usage(int(total.block_rams), part.block_rams)}
    if part.multipliers:
        needs[DSPS] = Usage(int(total.multipliers), part.multipliers)
    return needs


def _load(needs: dict[str, Usage]) -> float:
    return max(usage.used / usage.available for usage in needs.values())


def _refusal(design: Design, part: Part, needs: dict[str, Usage], bound: str = "") -> str:
    short = " and ".join(
        f"{bound}{usage.used:,} {label} of the {usage.available:,} there are"
        for label, usage in needs.items()
        if usage.used > usage.available
    )
    if lanes := most_lanes(design, part, design.timing.lanes - design.build.array.time_shared):
        clocks = folded(design, lanes).timing.clocks_per_sample
        advice = (
            f"Folded, it fits with lanes = {lanes}, at {clocks:,} clocks a sample: "
            f"{lanes_option(design, lanes)}"
        )
    else:
        advice = "No number of lanes fits: use fewer taps, narrower words or a larger part"
    return f"the core does not fit the {part.name}: it needs {short}. {advice}"
