"""The same events, carried by a core's AXI4-Lite register bank."""

import numpy as np
from numpy.typing import NDArray

from ...design import Design
from ...golden.expected import ALL_FLAGS, Expected
from ...hdl.registers_map import register_map
from ...signals.scenario import ClearFlags, Load, Read, Reset, Restart, Traffic
from .commands import Commands, Do, PortWriter

_WORD, _ALL_BYTES = 0xFFFF_FFFF, 0b1111
_UNMAPPED = (0x18, 0x1C, 0x38, 0x50, 0x7C, 0xFC)


class BankWriter(PortWriter):
    """Settings are written as they change. With noise, writes come in parts, the control register
    stands in for pins, and each check of the flags also tries one other address.

    A check of the flags reads the meter too, if that should have moved."""

    def __init__(self, design: Design, traffic: Traffic, seed: int) -> None:
        super().__init__(design, traffic, seed)
        self._map = register_map(design)
        self._readings: dict[str, int] = {}
        self._reset_registers()

    def flag_check(self, answer: Expected) -> Commands:
        flags = self._map["flags"].offset
        known = _WORD & ~ALL_FLAGS | answer.known_flags
        check = self.blank(Do.BUS_READ | Do.AT_REST, address=flags, value=answer.flags, mask=known)
        moved = [each for each in answer.readings.items() if each not in self._readings.items()]
        self._readings = answer.readings
        check = self.joined(check, *(self._read(name, code) for name, code in moved))
        return self.joined(check, self._stray_access()) if self._traffic.noise else check

    def may_share_a_clock(self, command: np.void) -> bool:
        """The bank keeps samples out while it fetches a weight of which part is written."""
        partial = command["mask"] != _ALL_BYTES or self._design.formats.weight.bits > 32
        return not (command["does"] & Do.BUS_WRITE and partial)

    def commands(self, answer: Expected, before: Expected) -> Commands:
        match answer.event:
            case Read():
                return self.joined(*(self._read("weight", c, n) for n, c in answer.weights))
            case Load(address, code):
                load = self._write("weight", code, address)
                structure = self._design.structure
                in_flight = structure.schedule.update_delay or structure.feedback
                if address < structure.weight_count or not in_flight:
                    return load
                # The bank refuses this, where the core's port would drop the updates in flight.
                return self.joined(load, self._write("weight", answer.weights[0][1]))
            case ClearFlags():
                first = int(self.rng.integers(ALL_FLAGS + 1)) * self._traffic.noise
                left, known = before.flags & ~first, before.known_flags | first
                return self.joined(
                    self._write("flags", first),
                    self._read("flags", left, known=known),
                    self._write("flags", ALL_FLAGS & ~first),
                )
            case Restart():
                return self._write("command", 1, in_parts=False)
            case Reset():
                self._reset_registers()
        return super().commands(answer, before)

    def _beats(
        self, fields: NDArray[np.integer], controls: dict[str, NDArray[np.int64]], answer: Expected
    ) -> Commands:
        control = np.zeros(len(fields), np.int64)
        for pin in self._interface.pins:
            if self._traffic.noise and self.rng.random() < 0.5:
                active = controls[pin.name] != pin.default
                control |= active.astype(np.int64) << pin.bit
                either = self.rng.integers(0, 2, len(active))
                controls = controls | {pin.name: np.where(active, either, pin.default)}
        places, writes = [], []
        for name in self._held:
            codes = control if name == "control" else controls[name]
            for place in np.flatnonzero(np.diff(codes, prepend=self._held[name])).tolist():
                writes.append(self._write(name, int(codes[place])))
                places += [place] * len(writes[-1])
            self._held[name] = int(codes[-1])
        block = super()._beats(fields, controls, answer)
        return np.insert(block, places, self.joined(*writes)) if writes else block

    def _reset_registers(self) -> None:
        self._held = {"control": 0, **{s.name: s.default for s in self._interface.settings}}

    def _stray_access(self) -> Commands:
        read_only = {name: self._map[name].reset for name in ("id", "shape")} | self._readings
        readable = self._held | read_only | {"command": 0}
        word = int(self.rng.integers(_WORD))
        match self.rng.integers(6):
            case 0:
                address = self.rng.choice([*_UNMAPPED, *(self._map[n].offset for n in read_only)])
                return self.blank(Do.BUS_WRITE | Do.REFUSED, address=address, value=word, mask=15)
            case 1:
                address = self.rng.choice(_UNMAPPED)
                return self.blank(Do.BUS_READ | Do.REFUSED, address=address, mask=_WORD)
            case 2:
                address = self._map["command"].offset
                return self.blank(Do.BUS_WRITE, address=address, value=word & ~1, mask=15)
        name = str(self.rng.choice(list(readable)))
        return self._read(name, readable[name])

    def _access(self, does: Do, name: str, code: int, index: int, mask: int) -> Commands:
        register = self._map[name]
        does |= Do.REFUSED * (index >= register.count)
        addresses, words = register.addresses(index), register.split(code)
        return self.blank(does, len(words), address=addresses, value=words, mask=mask)

    def _read(self, name: str, code: int, index: int = 0, known: int = _WORD) -> Commands:
        return self._access(Do.BUS_READ, name, code, index, known)

    def _write(self, name: str, code: int, index: int = 0, in_parts: bool = True) -> Commands:
        block = self._access(Do.BUS_WRITE, name, code, index, _ALL_BYTES)
        if not (in_parts and self._traffic.noise and self.rng.random() < 0.3):
            return block
        block, first = np.repeat(block, 2), int(self.rng.integers(16))
        for part, strobes in enumerate((first, _ALL_BYTES & ~first)):
            unwritten = sum(0xFF << 8 * byte for byte in range(4) if not strobes >> byte & 1)
            block["mask"][part::2] = strobes
            block["value"][part::2] ^= np.uint32(unwritten)
        return block
