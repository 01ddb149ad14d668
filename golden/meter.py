"""The register bank's power meter and status. docs/integration.md puts it in words."""

from ..design.interface import Interface
from .results import Outputs


class PowerMeter:
    """From a reset or a restart."""

    def __init__(self, interface: Interface) -> None:
        self._meter, self._status_bits = interface.meter, interface.status_bits
        self._error = self._other = self._status = 0
        self._dice, self._place = 1, 0
        self._beat_at = 0
        """Where the next beat to pick starts, counted in codes from the next to come."""

    @property
    def readings(self) -> dict[str, int]:
        """The code in each of its registers."""
        meter = self._meter
        powers = (t // 2**meter.average_bits * 2**meter.padding for t in (self._error, self._other))
        status = {"status": self._status} if self._status_bits else {}
        return dict(zip(meter.registers, powers, strict=True)) | status

    def hear(self, outputs: Outputs) -> None:
        meter, picks = self._meter, self._picks(outputs.e.size)
        y, e = outputs.y.ravel()[picks], outputs.e.ravel()[picks]
        others, length = y + e if meter.other == "d" else y, 2**meter.average_bits
        for error, other in zip(e.tolist(), others.tolist(), strict=True):
            self._error += self._square(error) - self._error // length
            self._other += self._square(other)
            self._other -= self._other // length
        if len(outputs.e):
            bits = self._status_bits.items()
            self._status = sum(int(getattr(outputs, name)[-1]) * 2**bit for name, bit in bits)

    def _picks(self, codes: int) -> list[int]:
        size, per_beat = 2**self._meter.dice_bits, self._meter.samples_per_beat * self._meter.parts
        picks = []
        while self._beat_at + self._place < codes:
            picks.append(self._beat_at + self._place)
            top, next_to_top = divmod(self._dice * 4 // size, 2)
            self._dice = 2 * self._dice % size + (top != next_to_top)
            self._beat_at += (2 + top) * per_beat
            self._place = (self._place + 1) % per_beat
        self._beat_at -= codes
        return picks

    def _square(self, code: int) -> int:
        unit = 2 ** max(code.bit_length() - self._meter.mantissa_bits, 0)
        mantissa, rest = divmod(abs(code), unit)
        if rest and mantissa % 2 == 0:
            mantissa += 1
        return int((mantissa * unit) ** 2 * 2**self._meter.fine_bits)
