"""What a script needs to know about a generated core."""

import json
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

from ...design import Design, Format
from ...design.secondary_path import PathFilter
from ...design.structure import BackedOff, Structure
from ..registers_map import register_map
from ..top import top_ports
from . import tap_module

MANIFEST_VERSION = 1


def _path_filter(path: PathFilter) -> dict[str, Any]:
    shifts = {"shift": path.shift, "octaves": path.octaves, "floor_shift": path.floor_shift}
    return {"coefficients": list(path.coefficients), **shifts}


def _guards(structure: Structure) -> dict[str, Any]:
    guards = {"idle": asdict(structure.idle)} if structure.idle else {}
    parts = {"blind": structure.blind, "carrier": structure.carrier, "feedback": structure.feedback}
    guards |= {name: json.loads(json.dumps(asdict(part))) for name, part in parts.items() if part}
    if isinstance(step := structure.step, BackedOff):
        names = ("dropped_bits", "average_bits", "hold")
        guards["backoff"] = {name: getattr(step, name) for name in names}
        guards["backoff"] |= {n: list(getattr(step, n)) for n in ("lags", "ages", "thresholds")}
    return guards


def manifest(design: Design) -> dict[str, Any]:
    formats: dict[str, Format] = {
        **vars(design.formats),
        "mu_lms": design.steps.lms_format,
        "mu_ssslms": design.steps.ssslms_format,
    }
    ports = [asdict(port) for port in top_ports(design)]
    for port in ports:
        del port["group"]
        if port["direction"] == "out":
            del port["default"]
    return {
        "manifest_version": MANIFEST_VERSION,
        "generator": f"ssslms {version('ssslms')}",
        "name": design.name,
        "tap_module": tap_module(design),
        "ports": ports,
        "field_bits": design.interface.field_bits,
        "fields_in": list(design.interface.fields_in),
        "fields_out": [f.name for f in design.interface.fields_out if f.port == "m_axis_tdata"],
        "formats": {name: asdict(f) | {"notation": str(f)} for name, f in formats.items()},
        "gain_shift": design.steps.gain_shift,
        "update_shift": design.formats.update_shift,
        **({"path_filter": _path_filter(path)} if (path := design.structure.lines.path) else {}),
        **_guards(design.structure),
        **asdict(design.timing),
        "registers": register_map(design).to_json() if design.build.bus else [],
        "design": design.resolved(),
    }
