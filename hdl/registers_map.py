"""The register map: the interface table at its addresses, for the bank, its header and manual."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from ..design import Design, Format
from ..design.interface import FLAGS, Interface

WORD_BITS, WORD_BYTES = 32, 4
_PAGE = 0x100


@dataclass(frozen=True)
class Field:
    name: str
    low: int
    bits: int
    meaning: str

    @property
    def mask(self) -> int:
        return ((1 << self.bits) - 1) << self.low


@dataclass(frozen=True)
class Word:
    """One address, or for the weights the first of several: `bits` of a value from bit `low`."""

    name: str
    offset: int
    low: int
    bits: int


@dataclass(frozen=True)
class Register:
    name: str
    offset: int
    access: Literal["ro", "rw", "wo", "w1c"]
    format: Format
    meaning: str
    reset: int = 0
    fields: tuple[Field, ...] = ()
    count: int = 1
    span: int = WORD_BYTES
    """From a value's first word to its second, if it needs one."""
    live: bool = False
    """Whether it is read-only and yet changes."""

    @property
    def words(self) -> tuple[Word, ...]:
        """The top 32 bits come first, so that a value is nearly right between its two writes."""
        extra = max(self.format.bits - WORD_BITS, 0)
        top = Word(self.name, self.offset, extra, self.format.bits - extra)
        low = Word(f"{self.name}_low", self.offset + self.span, 0, extra)
        return (top, low) if extra else (top,)

    def mask(self, field: str) -> int:
        return next(each.mask for each in self.fields if each.name == field)

    def addresses(self, index: int = 0) -> list[int]:
        return [word.offset + WORD_BYTES * index for word in self.words]

    def split(self, code: int) -> list[int]:
        """What each of `addresses()` reads as while the register holds `code`."""
        top, *rest = self.words
        return [(code >> top.low) % (1 << WORD_BITS), *(code % (1 << w.bits) for w in rest)]

    def join(self, words: Sequence[int]) -> int:
        top = words[0] - (words[0] >> WORD_BITS - 1 << WORD_BITS) * self.format.signed
        return (top << self.words[0].low) + sum(words[1:])


@dataclass(frozen=True)
class RegisterMap:
    registers: tuple[Register, ...]

    def __iter__(self) -> Iterator[Register]:
        return iter(self.registers)

    def __contains__(self, name: str) -> bool:
        return any(register.name == name for register in self)

    def __getitem__(self, name: str) -> Register:
        return {register.name: register for register in self}[name]

    @property
    def address_bits(self) -> int:
        return max(_PAGE - 1, *(register.words[-1].offset for register in self)).bit_length()

    def to_json(self) -> list[dict[str, Any]]:
        return [
            {
                "name": word.name,
                "offset": word.offset,
                "count": register.count,
                "access": register.access,
                "bits": word.bits,
                "reset": None if register.name == "weight" else reset,
                "meaning": register.meaning,
                "fields": [vars(field) for field in register.fields],
            }
            for register in self
            for word, reset in zip(register.words, register.split(register.reset), strict=True)
        ]


def register_map(design: Design) -> RegisterMap:
    interface, lines = design.interface, design.structure.lines
    control = [Field(pin.bit_name, pin.bit, 1, pin.bit_meaning) for pin in interface.pins]
    shape = [Field("taps", 0, 16, "for each input"), Field("inputs", 16, 8, "delay lines")]
    if feedback := design.structure.feedback:
        shape.append(Field("feedback_taps", 24, 6, "their weights follow those of the inputs"))
    if lines.parts > 1:
        shape.append(Field("complex", 30, 1, "each tap has two weights, I and then Q"))
    size = lines.taps | lines.inputs << 16 | (feedback.taps if feedback else 0) << 24
    size |= (lines.parts - 1) << 30
    restart = [Field("restart", 0, 1, "adapt again from the initial weights; clears the flags")]
    flags = [Field(name, bit, 1, FLAGS[name]) for bit, name in enumerate(FLAGS)]
    registers = [
        _with_fields("shape", 0x04, "ro", "the filter's size", shape, size),
        _with_fields("control", 0x08, "rw", "each bit acts beside its pin", control),
        _with_fields("command", 0x0C, "wo", "write 1 to act; reads as 0", restart),
        _with_fields("flags", 0x10, "w1c", "sticky saturation flags; write 1 to clear one", flags),
    ]
    registers += [
        Register(s.name, s.offset, "rw", s.format, s.meaning, s.default) for s in interface.settings
    ]
    if weight := interface.weight:
        span = max(_PAGE, WORD_BYTES << interface.address_bits)
        order = interface.weight_order.replace(" x ", " * ")
        meaning = f"the weights, {weight}, in the order {order}"
        registers.append(
            Register(
                "weight",
                span,
                "rw",
                weight,
                meaning,
                count=design.structure.weight_count,
                span=span,
            )
        )
    layout = [(r.name, r.offset, r.count, str(r.format), r.reset, len(r.fields)) for r in registers]
    checksum = zlib.crc32(repr(layout).encode())
    meaning = "a checksum of this map, by which software can tell that it has the right core"
    registers.append(Register("id", 0x00, "ro", Format(WORD_BITS, 0, False), meaning, checksum))
    # These follow from the rest, so they are left out of the checksum.
    registers += _meter_registers(interface)
    return RegisterMap(tuple(sorted(registers, key=lambda register: register.offset)))


def _meter_registers(interface: Interface) -> Iterator[Register]:
    meter, meanings = interface.meter, {each.name: each.meaning for each in interface.status}
    if fields := [Field(name, at, 1, meanings[name]) for name, at in interface.status_bits.items()]:
        yield replace(_with_fields("status", 0x14, "ro", "of the last result", fields), live=True)
    for name, offset, signal in zip(meter.registers, (0x40, 0x48), ("e", meter.other), strict=True):
        meaning = f"the smoothed power of {signal}, {meter.reading}"
        yield Register(name, offset, "ro", meter.reading, meaning, live=True)


def _with_fields(
    name: str, offset: int, access: Any, meaning: str, fields: list[Field], reset: int = 0
) -> Register:
    bits = Format(fields[-1].low + fields[-1].bits, 0, signed=False)
    return Register(name, offset, access, bits, meaning, reset, tuple(fields))
