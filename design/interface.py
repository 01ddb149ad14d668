"""One table of a core's fields, controls and status.

From it come the ports, the registers, the templates, the test harness and the model's controls.
"""

from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any, Literal, NamedTuple

from .build import Build
from .formats import Format, low_zeros
from .meter import Meter, meter_of
from .steps import Steps
from .structure import Lines, Microphone, Sliced, Structure

FLAGS = {
    "y": "y clipped",
    "e": "e clipped",
    "gain": "mu * e clipped",
    "weight": "a weight refused an update at its rail",
}
"""The bits of `saturated`, lowest first."""

_BIT = Format(1, 0, signed=False)
_STATUS_BITS = ("locked", "protecting")


class Group(Enum):
    CLOCK = auto()
    STREAM = auto()
    PIN = auto()
    STATUS = auto()
    SETTING = auto()
    EVENT = auto()
    BUS = auto()


@dataclass(frozen=True)
class Port:
    name: str
    direction: Literal["in", "out"]
    width: int
    meaning: str = ""
    default: int = 0
    """For an input, what to tie it to for the design's own settings."""
    group: Group = Group.EVENT


CLOCK_PORTS = (
    Port("clk", "in", 1, "clock", group=Group.CLOCK),
    Port("rst", "in", 1, "synchronous reset, active high; one clock is enough", group=Group.CLOCK),
)


@dataclass(frozen=True)
class Pin:
    """A one-bit input that is sampled with each sample.

    A bit of the control register acts beside it: while that is set, the pin counts as not at its
    `default`.
    """

    name: str
    meaning: str
    default: int
    bit: int
    bit_name: str
    bit_meaning: str

    format = _BIT


@dataclass(frozen=True)
class Setting:
    """A number that is sampled with each sample: a port, or with a bus the register at `offset`."""

    name: str
    meaning: str
    default: int
    format: Format
    offset: int


@dataclass(frozen=True)
class Status:
    """An output that goes with `m_axis_tdata`. The model's outputs have it under the same name."""

    name: str
    meaning: str
    format: Format
    codes: tuple[int, ...] = ()
    """All that it can be, if they are few."""


class Field(NamedTuple):
    """One code of a beat's results: a part of one of its samples of the model's `output`."""

    name: str
    format: Format
    port: str
    low: int
    output: str
    sample: int = 0
    part: int = 0
    codes: tuple[int, ...] = ()

    @property
    def fixed_bits(self) -> int:
        """The low bits that are the same in all of its `codes`, which need no place in a queue."""
        differences = [code - self.codes[0] for code in self.codes[1:]]
        return min(map(low_zeros, differences), default=0)

    @property
    def fixed_code(self) -> int:
        return self.codes[0] % (1 << self.fixed_bits)

    @property
    def is_sample(self) -> bool:
        """Whether it is sign-extended to whole bytes, where the others are single bits."""
        return self.format.signed


@dataclass(frozen=True)
class Interface:
    sample: Format
    lines: Lines
    samples_per_beat: int
    pins: tuple[Pin, ...]
    settings: tuple[Setting, ...]
    status: tuple[Status, ...]
    weight: Format | None
    """What the weight port carries, if there is one."""
    address_bits: int
    last_field: str
    """What the field d carries."""
    weight_order: str
    meter: Meter
    """Only a core with a bus has it."""

    @property
    def field_bits(self) -> int:
        """A stream field is a sample, sign-extended to whole bytes."""
        return -(-self.sample.bits // 8) * 8

    @property
    def status_bits(self) -> dict[str, int]:
        """The one-bit statuses, and their places in a bank's `status` register."""
        return {s.name: _STATUS_BITS.index(s.name) for s in self.status if s.format == _BIT}

    @property
    def controls(self) -> tuple[Pin | Setting, ...]:
        return (*self.pins, *self.settings)

    @property
    def fields_in(self) -> tuple[str, ...]:
        """The codes in `s_axis_tdata`, lowest first: for each sample, the model's x and then d."""
        times, inputs = self.lines.samples_per_symbol, range(self.lines.inputs)
        xs = [f"x{n}" + f"_{time}" * (times > 1) for time in range(times) for n in inputs]
        return tuple(name for name, *_ in self._spread(*xs, "d"))

    @property
    def fields_out(self) -> tuple[Field, ...]:
        """All that the core gives for a beat: `m_axis_tdata`, lowest first, and then the status."""
        fields = self._sample_fields("m_axis_tdata", "y", "e")
        for status in self.status:
            name, last = status.name, self.samples_per_beat - 1
            flag = [Field(name, status.format, name, 0, name, last)]
            samples = [f._replace(codes=status.codes) for f in self._sample_fields(name, name)]
            fields += samples if status.format == self.sample else flag
        return tuple(fields)

    def _sample_fields(self, port: str, *outputs: str) -> list[Field]:
        return [
            Field(name, self.sample, port, place * self.field_bits, *source)
            for place, (name, *source) in enumerate(self._spread(*outputs))
        ]

    def _spread(self, *names: str) -> list[tuple[Any, ...]]:
        """A name for each part of each of these in each sample of a beat, and which that is."""
        parts = ("_i", "_q") if self.lines.parts > 1 else ("",)
        return [
            (name + suffix + f"_s{sample}" * (self.samples_per_beat > 1), name, sample, part)
            for sample in range(self.samples_per_beat)
            for name in names
            for part, suffix in enumerate(parts)
        ]

    @property
    def strobes(self) -> tuple[str, ...]:
        """Of those that come together, the first wins."""
        return ("restart", "weight_load", "weight_read") if self.weight else ("restart",)

    @property
    def ports(self) -> list[Port]:
        """The ports of a core with no bus, less its clock and reset."""
        return [
            *self._stream_ports(),
            *(Port(p.name, "in", 1, p.meaning, p.default, Group.PIN) for p in self.pins),
            *map(self._status_port, self.status),
            *(
                Port(s.name, "in", s.format.bits, s.meaning, s.default, Group.SETTING)
                for s in self.settings
            ),
            *self._event_ports(),
        ]

    def ports_in(self, *groups: Group) -> list[Port]:
        return [port for port in self.ports if port.group in groups]

    def named(self, *names: str) -> list[Port]:
        """Those of these ports that the core has."""
        return [port for port in self.ports if port.name in names]

    def _stream_ports(self) -> list[Port]:
        taken, given = self.field_bits * len(self.fields_in), self._width("m_axis_tdata")
        order = ", I before Q" * (self.lines.parts > 1)
        order += f", for {self.samples_per_beat} samples, oldest lowest" * (
            self.samples_per_beat > 1
        )
        xs = "each x, lowest first"
        if (times := self.lines.samples_per_symbol) > 1:
            xs = f"{times} samples of each x, oldest lowest"
        stream = Group.STREAM
        return [
            Port(
                "s_axis_tdata",
                "in",
                taken,
                f"{xs}, then {self.last_field}{order}",
                0,
                stream,
            ),
            Port("s_axis_tlast", "in", 1, "comes out again with the sample's result", 0, stream),
            Port("s_axis_tvalid", "in", 1, "a sample is offered", 0, stream),
            Port("s_axis_tready", "out", 1, "the core can accept it", 0, stream),
            Port("m_axis_tdata", "out", given, f"y low, e high{order}", 0, stream),
            Port("m_axis_tlast", "out", 1, "the sample's s_axis_tlast", 0, stream),
            Port("m_axis_tvalid", "out", 1, "a result is offered", 0, stream),
            Port("m_axis_tready", "in", 1, "the receiver can take it", 1, stream),
        ]

    def _status_port(self, status: Status) -> Port:
        meaning = f"{status.meaning}; goes with m_axis_tdata"
        return Port(status.name, "out", self._width(status.name), meaning, group=Group.STATUS)

    def _width(self, port: str) -> int:
        return sum(self.width_of(field) for field in self.fields_out if field.port == port)

    def width_of(self, field: Field) -> int:
        return self.field_bits if field.is_sample else field.format.bits

    def _event_ports(self) -> list[Port]:
        ports = [Port("restart", "in", 1, "strobe: adapt again from the initial weights")]
        if weight := self.weight:
            ports += [
                Port("weight_load", "in", 1, "strobe: store weight_wdata at weight_address"),
                Port("weight_read", "in", 1, "strobe: fetch the weight at weight_address"),
                Port("weight_address", "in", self.address_bits, self.weight_order),
                Port("weight_wdata", "in", weight.bits, f"the weight to load, {weight}"),
                Port(
                    "weight_rdata", "out", weight.bits, "the weight last read, once busy has fallen"
                ),
            ]
        return [
            *ports,
            Port("busy", "out", 1, "a reset or strobe is being served; strobes are ignored"),
            Port("saturated", "out", len(FLAGS), f"sticky flags, from bit 0: {', '.join(FLAGS)}"),
            Port("clear_saturated", "in", 1, "clears those flags"),
        ]


REVERT_TO_LMS = Pin(
    "revert_to_lms",
    "this sample takes an LMS step",
    default=0,
    bit=0,
    bit_name="revert_to_lms",
    bit_meaning="take LMS steps, as the pin does",
)
FREEZE = Pin(
    "freeze",
    "this sample causes no update",
    default=0,
    bit=1,
    bit_name="freeze",
    bit_meaning="make no updates, as the pin does",
)
TRAIN = Pin(
    "train",
    "low: the decision replaces d for this sample",
    default=1,
    bit=2,
    bit_name="decide",
    bit_meaning="follow the decisions, as a low train pin does",
)
_BLIND_TRAIN = replace(
    TRAIN,
    meaning="high: this sample trains on d",
    default=0,
    bit_name="train",
    bit_meaning="train on d, as the pin does",
)


def derive_interface(structure: Structure, build: Build, steps: Steps, rate: float) -> Interface:
    formats, lines = structure.formats, structure.lines
    pins, status = [REVERT_TO_LMS, FREEZE], []
    settings = [_step("mu_lms", "LMS", steps.mu_lms, steps.lms_format, 0x20)]
    if structure.update.proportionate:
        rule = structure.update.name
        warmup = "LMS steps after a reset or restart"
        period = "then an LMS step every so many samples; 0 for none"
        settings += [
            _step("mu_ssslms", rule, steps.mu_ssslms, steps.ssslms_format, 0x28),
            Setting("warmup", warmup, steps.warmup, _count(steps.warmup_bits), 0x30),
            Setting("lms_period", period, steps.lms_period, _count(steps.lms_period_bits), 0x34),
        ]
    if isinstance(structure.error, Sliced):
        pins.append(_BLIND_TRAIN if structure.blind else TRAIN)
        levels = structure.error.levels
        status.append(Status("decision", "the level nearest to y", formats.sample, levels))
    if structure.blind:
        status.append(Status("locked", "the eye is open, and decisions drive the core", _BIT))
    if structure.step.protects:
        status.append(Status("protecting", "the step before this result was held down", _BIT))
    return Interface(
        sample=formats.sample,
        lines=lines,
        samples_per_beat=build.array.samples_per_beat,
        pins=tuple(pins),
        settings=tuple(settings),
        status=tuple(status),
        weight=formats.weight if build.weight_access else None,
        address_bits=structure.address_bits,
        weight_order=_weight_order(structure),
        meter=meter_of(structure, build.array.samples_per_beat, rate),
        last_field="the error microphone" if isinstance(structure.error, Microphone) else "d",
    )


def _weight_order(structure: Structure) -> str:
    order = "input x taps + tap" + ", then the feedback taps" * bool(structure.feedback)
    return order + "; twice that for I, and one more for Q" * (structure.parts > 1)


def _step(name: str, rule: str, step: float, fixed: Format, offset: int) -> Setting:
    return Setting(name, f"the {rule} step, {fixed}", fixed.code(step), fixed, offset)


def _count(bits: int) -> Format:
    return Format(bits, 0, signed=False)
