"""A scenario and the model's answers, as the list of commands that the harness plays."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...design import Design
from ...golden.expected import ALL_FLAGS, Expected, expect
from ...signals.scenario import Event, Reset, Samples, Traffic
from .bank_commands import BankWriter
from .commands import ACTIONS, Commands, Do, PortWriter

_BLOCK = 1 << 14


@dataclass(frozen=True)
class Program:
    path: Path
    samples: int
    """The harness counts a beat as one."""
    clocks: int
    """Roughly how many it takes."""


def write_program(
    path: Path, design: Design, events: Iterable[Event], traffic: Traffic, seed: int
) -> Program:
    samples = clocks = 0
    with path.open("wb") as file:
        for block in commands(design, events, traffic, seed):
            file.write(block.data)
            samples += int(np.count_nonzero(block["does"] & int(Do.SAMPLE)))
            clocks += _clocks(design, block)
    return Program(path, samples, clocks)


def commands(
    design: Design, events: Iterable[Event], traffic: Traffic, seed: int
) -> Iterator[Commands]:
    """A reset, the events and the last checks, block by block so that memory stays flat."""
    writer = (BankWriter if design.build.bus else PortWriter)(design, traffic, seed)
    held = writer.blank(Do.RESET)
    before = Expected(Reset(), 0, ALL_FLAGS)
    for answer in expect(design, _in_blocks(events, design.interface.samples_per_beat)):
        event = answer.event
        after = 1 if isinstance(event, Samples) else getattr(event, "after", None)
        if after is None:
            block = writer.joined(writer.check_at_rest(before), writer.commands(answer, before))
        else:
            block = writer.commands(answer, before)
        if after is not None and not isinstance(event, Samples):
            follows_sample = held["does"][-1] & ACTIONS == Do.SAMPLE
            if follows_sample and traffic.backpressure and writer.rng.random() < 0.5:
                held["does"][-1] |= int(Do.OUTLAST_STROBE)
            block["gap"][0] = max(after - 1, 0)
            if follows_sample and after == 0 and writer.may_share_a_clock(block[0]):
                held["does"][-1] |= block["does"][0]
                for name in ("address", "value", "mask"):
                    held[name][-1] = block[name][0]
                block = block[1:]
        if len(block):
            yield held
            held = block
        before = answer
    yield from (held, writer.check_at_rest(before), writer.blank(Do.FINISH | Do.AT_REST))


def _in_blocks(events: Iterable[Event], per_beat: int) -> Iterator[Event]:
    size = _BLOCK * per_beat
    for event in events:
        if isinstance(event, Samples):
            whole = event.in_beats(per_beat)
            yield from (whole[start : start + size] for start in range(0, len(whole.d), size))
        else:
            yield event


def _clocks(design: Design, block: Commands) -> int:
    timing, does = design.timing, block["does"].astype(np.uint32)
    costs = {
        Do.SAMPLE: timing.clocks_per_sample,
        Do.RESET | Do.RESTART: timing.reset_clocks + 1,
        Do.LOAD | Do.READ: 8 if design.build.array.time_shared else 4,
        Do.BUS_WRITE | Do.BUS_READ: 12,
        Do.CHECK_STATE: 1,
        Do.AT_REST: 16,
    }
    work = sum(cost * np.count_nonzero(does & int(bits)) for bits, cost in costs.items())
    return int(work + block["gap"].sum() + block["stall"].sum())
