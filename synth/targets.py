"""What a core can be synthesised for, and the part that the options name."""

from ..common.errors import InputError
from .fpga.families import FAMILIES
from .fpga.nextpnr import require_nextpnr
from .fpga.parts import DEFAULT_DEVICES, Part, find_part

TARGETS = (*FAMILIES, "gates")


def choose_target(target: str | None, device: str | None, route: bool) -> tuple[str, Part | None]:
    target = target and target.strip().lower()
    if target is not None and target not in TARGETS:
        raise InputError(f"unknown target {target!r}: choose from {', '.join(TARGETS)}")
    if device is None and not route:
        return target or "ecp5", None
    if target and target not in DEFAULT_DEVICES:
        raise InputError(
            f"--route, --device and --rate are for ecp5 and ice40: for {target}, leave them out"
        )
    part = find_part(DEFAULT_DEVICES[target or "ecp5"] if device is None else device)
    if target and target != part.family.target:
        raise InputError(f"the {part.name} is not an {target} part: leave out --target")
    require_nextpnr(part)
    return part.family.target, part
