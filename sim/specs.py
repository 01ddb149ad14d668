"""What each cocotb test is told: a program to play, frames to send, or a tap's vectors."""

from dataclasses import asdict
from typing import Any

from ..design import Design
from ..design.interface import Port
from ..golden.expected import expect
from ..hdl.registers_map import register_map
from ..hdl.top import top_ports
from ..signals.scenario import Load, Read, Samples, Scenario
from .harness import Program
from .tap_vectors import tap_vectors

Spec = dict[str, Any]

# The other scenarios read every weight; here each costs many clocks of Python.
_WEIGHTS_READ = 16


def program_spec(name: str, program: Program) -> Spec:
    return {
        "name": name,
        "kind": "program",
        "program": str(program.path),
        "samples": program.samples,
    }


def tap_spec(design: Design, ports: list[Port], name: str, seed: int, length: str) -> Spec:
    steps = tap_vectors(design, ports, name, seed, length)
    return {"name": name, "kind": "tap", "clocks": [asdict(step) for step in steps]}


def library_spec(design: Design, scenario: Scenario) -> Spec:
    """For a scenario of loads, then frames at the design's own settings, then a read."""
    field, taps = design.interface.field_bits, design.structure.weight_count
    interface = design.interface
    watched = sorted({0, taps // 2, taps - 1}) * design.build.weight_access
    loads, frames, weights = [], [], []
    rows: list[list[int]] = []
    for answer in expect(design, scenario.events, watched):
        match answer.event:
            case Load(address, code) if address < taps:
                loads.append((address, code))
            case Samples() as samples:
                assert answer.outputs
                words = [
                    sum(code % (1 << field) << place * field for place, code in enumerate(codes))
                    for codes in samples.fields(interface).tolist()
                ]
                results = {
                    n: codes.tolist() for n, codes in answer.outputs.fields(interface).items()
                }
                frames.append({"words": words, "results": results})
                if answer.history is not None:
                    rows += answer.history[:: interface.samples_per_beat][bool(rows) :].tolist()
            case Read():
                weights = answer.weights[:: max(1, taps // _WEIGHTS_READ)]
    bank = []
    if design.build.bus and design.build.weight_access:
        bank = [(word.offset, word.low, word.bits) for word in register_map(design)["weight"].words]
    inputs = [port for port in top_ports(design) if port.direction == "in" and port.name != "clk"]
    return {
        "name": scenario.name,
        "kind": "library",
        "seed": scenario.seed,
        "idle": scenario.traffic.idle,
        "backpressure": scenario.traffic.backpressure,
        "inputs": {port.name: port.default for port in inputs},
        "fields": [(interface.width_of(each), each.is_sample) for each in interface.fields_out],
        "rest_clocks": design.timing.latency + 4,
        "bank": bank,
        "loads": loads,
        "frames": frames,
        "histories": dict(zip(watched, zip(*rows, strict=True), strict=True)),
        "weights": weights,
    }
