"""The parts that nextpnr can route, and their names as people write them."""

import re
from dataclasses import dataclass, replace

from ...common.errors import InputError
from .families import ECP5, ICE40, Family

DEFAULT_DEVICES = {"ecp5": "LFE5UM5G-85F", "ice40": "iCE40UP5K"}

# What Lattice sells, which for some parts is less than nextpnr finds on the die:
# LUTs, DSP blocks, block RAMs, and the packages, of which the first is the default.
_ECP5 = {
    "12": (12000, 28, 32, "BG381 BG256 MG285 TG144"),
    "25": (24288, 28, 56, "BG381 BG256 MG285 TG144"),
    "45": (43848, 72, 108, "BG381 BG256 BG554 MG285 TG144"),
    "85": (83640, 156, 208, "BG381 BG554 BG756 MG285"),
}
_ICE40 = {
    "UP5K": (5280, 8, 30, "SG48 UWG30"),
    "UP3K": (2800, 4, 20, "UWG30 SG48"),
    "HX1K": (1280, 0, 16, "TQ144 VQ100 CB132"),
    "HX4K": (3520, 0, 20, "TQ144 CB132 BG121"),
    "HX8K": (7680, 0, 32, "CT256 CM225 CB132 BG121"),
    "LP1K": (1280, 0, 16, "CM121 CM81 CM49 CM36 CB121 CB81 QN84 SWG16"),
    "LP4K": (3520, 0, 20, "CM225 CM121 CM81"),
    "LP8K": (7680, 0, 32, "CM225 CM121 CM81"),
}
_ECP5_PACKAGES = {"BG": "CABGA", "MG": "CSFBGA", "TG": "TQFP"}
# After the package come the temperature range and, for a reel, TR and its size.
_ENDING = r"[CIE]?(TR\w*)?"
_ECP5_NAME = re.compile(
    rf"(ECP5|LFE5)?(?P<kind>UM5G|UM|U)?(?P<size>12|25|45|85)[FK]?(?P<speed>\d)?"
    rf"(?P<package>[A-Z]+\d{{3}})?{_ENDING}"
)
_ICE40_NAME = re.compile(
    rf"(ICE40)?(?P<size>{'|'.join(_ICE40)})(?P<package>[A-Z]{{2,3}}\d+)?{_ENDING}"
)


@dataclass(frozen=True)
class Part:
    name: str
    family: Family
    luts: int
    multipliers: int
    block_rams: int
    options: tuple[str, ...]
    """What selects it in nextpnr."""


def find_part(device: str) -> Part:
    """`device` is an ordering code or the start of one, or nextpnr's name, in any case."""
    letters = re.sub(r"[\s_,/-]", "", device.upper())
    if match := _ICE40_NAME.fullmatch(letters):
        return _ice40(match["size"], match["package"])
    if match := _ECP5_NAME.fullmatch(letters):
        return _ecp5(match["kind"] or "U", match["size"], match["speed"], match["package"])
    raise InputError(
        f"unknown device {device!r}: name an ECP5 (LFE5U-, LFE5UM- or LFE5UM5G-, then 12F, 25F, "
        f"45F or 85F) or an iCE40 ({', '.join(_ICE40)}), as in LFE5U-25F-6BG381C or iCE40UP5K"
    )


def _ecp5(kind: str, size: str, speed: str | None, package: str | None) -> Part:
    name = f"LFE5{kind}-{size}F"
    if size == "12" and kind != "U":
        raise InputError(f"there is no {name}: the 12F comes only as the LFE5U-12F")
    grades = ["8"] if kind == "UM5G" else ["6", "7", "8"]
    speed = speed or grades[0]
    if speed not in grades:
        raise InputError(f"the {name} has no speed grade {speed}: it has {', '.join(grades)}")
    luts, multipliers, block_rams, packages = _ECP5[size]
    for short, long in _ECP5_PACKAGES.items():
        package = package and re.sub(f"^{long}", short, package)
    chosen = _package(name, package, packages)
    options = (
        f"--{size}k" if kind == "U" else f"--{kind.lower()}-{size}k",
        *("--speed", speed),
        *("--package", _ECP5_PACKAGES[chosen[:2]] + chosen[2:]),
    )
    return Part(f"{name}-{speed}{package or ''}", ECP5, luts, multipliers, block_rams, options)


def _ice40(size: str, package: str | None) -> Part:
    name = f"iCE40{size}"
    luts, multipliers, block_rams, packages = _ICE40[size]
    chosen = _package(name, package, packages).lower()
    options = (f"--{size.lower()}", "--package", chosen.replace("swg16", "swg16tr"))
    family = ICE40
    if not multipliers:
        command = f"synth_ice40 -device {size[:2].lower()}"
        family = replace(ICE40, command=command, packs_before=None)
    name += f"-{package}" if package else ""
    return Part(name, family, luts, multipliers, block_rams, options)


def _package(part: str, package: str | None, packages: str) -> str:
    known = packages.split()
    if package not in (None, *known):
        raise InputError(f"the {part} has no package {package}: it has {', '.join(known)}")
    return package or known[0]
