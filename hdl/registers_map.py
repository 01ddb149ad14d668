"""The register map. This one table gives the bank's hardware, its C header and its manual."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ..design import Design, Format
from .datapath import address_bits
from .ports import FLAGS, Port, core_ports

WORD_BITS, WORD_BYTES = 32, 4
_SETTINGS_AT = {"mu_lms": 0x20, "mu_ssslms": 0x28, "warmup": 0x30, "lms_period": 0x34}
_PAGE = 0x100
_FLAG_MEANINGS = {
    "y": "y clipped",
    "e": "e clipped",
    "gain": "mu * e clipped",
    "weight": "a weight refused an update at its rail",
}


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
    control = [
        Field("revert_to_lms", 0, 1, "take LMS steps, as the pin does"),
        Field("freeze", 1, 1, "make no updates, as the pin does"),
    ]
    if design.slicer_levels:
        control.append(Field("decide", 2, 1, "follow the decisions, as a low train pin does"))
    shape = [Field("taps", 0, 16, "for each input"), Field("inputs", 16, 8, "delay lines")]
    restart = [Field("restart", 0, 1, "adapt again from the initial weights; clears the flags")]
    flags = [Field(name, bit, 1, _FLAG_MEANINGS[name]) for bit, name in enumerate(FLAGS)]
    registers = [
        _with_fields(
            "shape", 0x04, "ro", "the filter's size", shape, design.inputs << 16 | design.taps
        ),
        _with_fields("control", 0x08, "rw", "each bit acts beside its pin", control),
        _with_fields("command", 0x0C, "wo", "write 1 to act; reads as 0", restart),
        _with_fields("flags", 0x10, "w1c", "sticky saturation flags; write 1 to clear one", flags),
    ]
    ports = {port.name: port for port in core_ports(design)}
    formats = {"mu_lms": design.steps.lms_format, "mu_ssslms": design.steps.ssslms_format}
    for name, code in design.settings.items():
        fixed = formats.get(name, Format(ports[name].width, 0, signed=False))
        registers.append(Register(name, _SETTINGS_AT[name], "rw", fixed, ports[name].meaning, code))
    if design.weight_access:
        weight, span = design.formats.weight, max(_PAGE, WORD_BYTES << address_bits(design))
        meaning = f"the weights, {weight}, in the order input * taps + tap"
        registers.append(
            Register("weight", span, "rw", weight, meaning, count=design.total_taps, span=span)
        )
    layout = [(r.name, r.offset, r.count, str(r.format), r.reset, len(r.fields)) for r in registers]
    checksum = zlib.crc32(repr(layout).encode())
    meaning = "a checksum of this map, by which software can tell that it has the right core"
    return RegisterMap(
        (Register("id", 0x00, "ro", Format(WORD_BITS, 0, False), meaning, checksum), *registers)
    )


def _with_fields(
    name: str, offset: int, access: Any, meaning: str, fields: list[Field], reset: int = 0
) -> Register:
    bits = Format(fields[-1].low + fields[-1].bits, 0, signed=False)
    return Register(name, offset, access, bits, meaning, reset, tuple(fields))


def bus_ports(design: Design) -> list[Port]:
    address = register_map(design).address_bits
    return [
        Port("s_axil_awaddr", "in", address, "AXI4-Lite: the byte address to write"),
        Port("s_axil_awvalid", "in", 1, "a write address is offered"),
        Port("s_axil_awready", "out", 1, "it is taken, together with the data"),
        Port("s_axil_wdata", "in", WORD_BITS, "the word to write"),
        Port("s_axil_wstrb", "in", WORD_BYTES, "which of its bytes to write", 0b1111),
        Port("s_axil_wvalid", "in", 1, "write data is offered"),
        Port("s_axil_wready", "out", 1, "it is taken, together with the address"),
        Port("s_axil_bresp", "out", 2, "OKAY, or SLVERR for an address that cannot be written"),
        Port("s_axil_bvalid", "out", 1, "the write is done"),
        Port("s_axil_bready", "in", 1, "the master can take that response", 1),
        Port("s_axil_araddr", "in", address, "the byte address to read"),
        Port("s_axil_arvalid", "in", 1, "a read address is offered"),
        Port("s_axil_arready", "out", 1, "it is taken"),
        Port("s_axil_rdata", "out", WORD_BITS, "the word read"),
        Port("s_axil_rresp", "out", 2, "OKAY, or SLVERR for an address with no register"),
        Port("s_axil_rvalid", "out", 1, "the word is offered"),
        Port("s_axil_rready", "in", 1, "the master can take it", 1),
    ]
