"""The fixed-size commands that the harness plays, and those that carry each kind of event."""

from enum import IntFlag, auto
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...design import Design
from ...golden.expected import Expected
from ...signals.scenario import ClearFlags, Load, Read, Reset, Restart, Samples, Traffic
from .state import kept_state

Commands = NDArray[np.void]


class Do(IntFlag):
    """The bits of a command's `does`. A sample may share its clock with one other action."""

    SAMPLE = auto()
    RESET = auto()
    RESTART = auto()
    LOAD = auto()
    READ = auto()
    CLEAR = auto()
    CHECK_FLAGS = auto()
    CHECK_STATE = auto()
    BUS_WRITE = auto()
    BUS_READ = auto()
    FINISH = auto()
    # How it is done:
    AT_REST = auto()
    NOISE = auto()
    LAST = auto()
    KEEP_CLEARING = auto()
    REFUSED = auto()
    OUTLAST_STROBE = auto()
    """The sample's result is left waiting until the event that follows has been served."""


ACTIONS = Do.AT_REST - 1


def control_ports(design: Design) -> dict[str, int]:
    """The ports that are sampled with each sample, and their widths."""
    controls = design.interface.pins if design.build.bus else design.interface.controls
    return {control.name: control.format.bits for control in controls}


def layout(design: Design) -> np.dtype[np.void]:
    """A command's fields, high byte first as `$fread` takes them. `want_` marks an answer."""

    def holding(bits: int, kind: str = "u") -> str:
        return f">{kind}{next(size for size in (1, 2, 4, 8) if 8 * size >= bits)}"

    interface = design.interface
    sample, bus = holding(interface.sample.bits, "i"), design.build.bus
    fields = {
        "does": ">u4",
        "gap": ">u4",
        "stall": ">u2",
        **dict.fromkeys(interface.fields_in, sample),
        **{f"set_{name}": holding(bits) for name, bits in control_ports(design).items()},
        **{f"want_{field.name}": sample for field in interface.fields_out},
        "address": ">u4" if bus else ">u2",
        # What is written, or expected; and the bytes that are written, or the bits that are known.
        "value": ">u4" if bus else holding(max(design.formats.weight.bits, 16), "i"),
        "mask": ">u4" if bus else ">u1",
    }
    return np.dtype(list(fields.items()))


class PortWriter:
    """Commands for a core whose settings, strobes and flags are ports."""

    def __init__(self, design: Design, traffic: Traffic, seed: int) -> None:
        self._design, self._traffic = design, traffic
        self._layout = layout(design)
        self._pins, self._interface = control_ports(design), design.interface
        self._kept = kept_state(design.structure)
        self._sent_state: NDArray[np.int16] | None = None
        self.rng = np.random.default_rng(seed)

    def blank(self, does: Do, count: int = 1, **fields: Any) -> Commands:
        block = np.zeros(count, self._layout)
        block["does"] = does | Do.NOISE * self._traffic.noise
        for name, values in fields.items():
            block[name] = values
        return block

    def joined(self, *blocks: Commands) -> Commands:
        return np.concatenate(blocks, dtype=self._layout)

    def check_at_rest(self, answer: Expected) -> Commands:
        return self.joined(self.flag_check(answer), self._state_check(answer))

    def _state_check(self, answer: Expected) -> Commands:
        """The words of the state that have changed, or else the first. The last is compared."""
        if not (self._kept and answer.state):
            return self.blank(Do.CHECK_STATE, 0)
        words = np.array([kept.wanted(answer) for kept in self._kept], "<i8").view("<i2")
        changed = words != (~words if self._sent_state is None else self._sent_state)
        changed[0] |= not changed.any()
        self._sent_state, places = words, np.flatnonzero(changed)
        block = self.blank(Do.CHECK_STATE, len(places), address=places, value=words[places])
        block["does"][-1] |= int(Do.LAST)
        return block

    def flag_check(self, answer: Expected) -> Commands:
        return self.blank(Do.CHECK_FLAGS | Do.AT_REST, value=answer.flags, mask=answer.known_flags)

    def may_share_a_clock(self, command: np.void) -> bool:
        return True

    def commands(self, answer: Expected, before: Expected) -> Commands:
        match answer.event:
            case Samples() as samples:
                columns = samples.controls.columns(self._interface, len(samples.d))
                beats = slice(None, None, self._interface.samples_per_beat)
                controls = {name: column[beats] for name, column in columns.items()}
                return self._beats(samples.fields(self._interface), controls, answer)
            case Read():
                addresses, codes = np.reshape(answer.weights, (-1, 2)).T
                return self.blank(Do.READ, len(codes), address=addresses, value=codes)
            case Load(address, code):
                return self.blank(Do.LOAD, address=address, value=code)
            case ClearFlags(held):
                return self.blank(Do.CLEAR | Do.KEEP_CLEARING if held else Do.CLEAR)
            case Restart():
                return self.blank(Do.RESTART)
            case Reset():
                return self.blank(Do.RESET)

    def _beats(
        self, fields: NDArray[np.integer], controls: dict[str, NDArray[np.int64]], answer: Expected
    ) -> Commands:
        assert answer.outputs
        count, traffic, wanted = len(fields), self._traffic, answer.outputs.fields(self._interface)
        block = self.blank(
            Do.SAMPLE,
            count,
            gap=self._pauses(traffic.idle, count),
            stall=np.minimum(self._pauses(traffic.backpressure, count), 0xFFFF),
            **dict(zip(self._interface.fields_in, fields.T, strict=True)),
            **{f"set_{name}": controls[name] for name in self._pins},
            **{f"want_{name}": codes for name, codes in wanted.items()},
        )
        block["does"] |= self.rng.integers(0, 2, count, np.uint16) * np.uint32(Do.LAST)
        return block

    def _pauses(self, share: float, count: int) -> NDArray[np.int64]:
        """Mostly a clock or two; now and then long enough for the core to drain or to fill."""
        pauses = np.zeros(count, np.int64)
        if share:
            places = np.flatnonzero(self.rng.random(count) < share)
            short = self.rng.geometric(0.5, len(places))
            long = self._design.timing.clocks_per_sample + self.rng.integers(-1, 24, len(places))
            pauses[places] = np.where(self.rng.random(len(places)) < 0.25, long, short)
        return pauses
