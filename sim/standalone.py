"""A self-checking plain-Verilog testbench, for simulators that have no cocotb."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Template

from ..design import Design
from ..design.interface import Group
from ..golden.compiled import CompiledModel
from ..hdl.registers_map import WORD_BITS, register_map
from ..hdl.top import top_ports
from ..jobs.made_up import pam, through_channel
from ..signals import channels
from ..signals.scenario import Controls, Samples
from .scenarios.script import widened

# Event-driven simulators take time in proportion to taps × samples.
_MAX_SAMPLES = 1000
_MIN_SAMPLES = 200
_TAP_SAMPLES = 100_000


def _stimulus(design: Design) -> Samples:
    rng, structure, per_beat = (
        np.random.default_rng(0),
        design.structure,
        design.timing.samples_per_clock,
    )
    sample, lines = structure.formats.sample, structure.lines
    count = _TAP_SAMPLES // (structure.weight_count * structure.parts)
    count = min(max(count, _MIN_SAMPLES), _MAX_SAMPLES) + structure.lead
    source = pam(min(design.steps.input_rms / 0.35, 1))
    sparse = partial(channels.sparse, rng, lines.total_taps)
    x, d = through_channel(rng, source, (count, lines.inputs), sparse).codes(sample)
    codes = np.column_stack([x, np.pad(d, (lines.delay, 0))[:count]])
    codes[-40:] = rng.choice([sample.min, sample.max], codes[-40:].shape)
    pins = {pin.name: (rng.random(count) < 0.1) ^ pin.default for pin in design.interface.pins}
    x, d = widened(rng, lines, codes[:, :-1], codes[:, -1])
    return Samples(x, d, Controls(**pins)).in_beats(per_beat)


def standalone_testbench(design: Design) -> str:
    """Convergence, both modes, frozen samples and both rails, with the vectors in the file."""
    interface, field = design.interface, design.interface.field_bits
    samples = _stimulus(design)
    model = CompiledModel(design)
    outputs = model.process(samples.x, samples.d, samples.controls)
    names = [pin.name for pin in interface.pins]
    columns = samples.controls.columns(interface, len(samples.d))
    pins = np.column_stack([columns[name] for name in names])[:: interface.samples_per_beat]
    codes = samples.fields(interface)

    def word(values: np.ndarray, bits: int) -> str:
        digits = (f"{int(value) % (1 << bits):0{-(-bits // 4)}x}" for value in values[::-1])
        return f"{len(values) * bits}'h{'_'.join(digits)}"

    results = list(outputs.fields(interface).values())
    vectors = [
        (word(sent, field), "".join(map(str, pin)), word(result, field))
        for sent, pin, result in zip(codes, pins, np.column_stack(results), strict=True)
    ]
    ports, timing = top_ports(design), design.timing
    weight_bits = design.formats.weight.bits
    weights: list[Any] = [word(code, weight_bits) for code in model.weights[:, None]]
    if design.build.bus and design.build.weight_access:
        register = register_map(design)["weight"]
        weights = [
            [(at, f"{WORD_BITS}'h{value:x}") for at, value in zip(*words, strict=True)]
            for index, code in enumerate(model.weights.tolist())
            for words in [(register.addresses(index), register.split(code))]
        ]
    template = Path(__file__).with_name("standalone.v.j2").read_text(encoding="utf-8")
    return Template(template, trim_blocks=True, keep_trailing_newline=True).render(
        design=design,
        ports=ports,
        pins=names,
        status=design.interface.ports_in(Group.STATUS),
        field=field,
        result_fields=len(results),
        vectors=vectors,
        weights=weights * design.build.weight_access,
        weight_bits=weight_bits,
        patience=8 * (max(timing.latency, timing.clocks_per_sample // 4) + timing.reset_clocks)
        + 100,
    )
