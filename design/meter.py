"""The power meter behind a register bank. docs/integration.md has its arithmetic."""

import math
from dataclasses import dataclass
from typing import ClassVar

from .formats import Format
from .structure import Microphone, Structure

_WORD_BITS = 32
# With two beats and a half between picks, the time constant is 80 ms.
_PICK_SECONDS = 0.032
_AVERAGE_BITS = (9, 12)


@dataclass(frozen=True)
class Meter:
    """Running means of e² and of one other signal's square, over some of the results.

    It picks one code in every second or third beat, so one small squarer serves any core.
    """

    sample: Format
    parts: int
    samples_per_beat: int
    other: str
    """d, which is y + e; or y, where e comes from a microphone and the core has no d."""
    average_bits: int
    """A mean is over 2 to this many picks."""

    fine_bits: ClassVar[int] = 4
    """Those that a mean has below the square of a sample's code."""
    mantissa_bits: ClassVar[int] = 5
    """A magnitude is rounded to so many before it is squared."""
    dice_bits: ClassVar[int] = 15
    """Of the shift register that decides the gaps. Its two top bits are fed back."""

    @property
    def mean(self) -> Format:
        """In a complex core it stands for I² + Q², which is twice the mean of the squares."""
        bits = 2 * self.sample.bits - 1 + self.fine_bits
        return Format(bits, 2 * self.sample.fraction + self.fine_bits - (self.parts - 1), False)

    @property
    def padding(self) -> int:
        """The zeros below a mean, by which a register's first word has one scale in every core."""
        return max(_WORD_BITS - self.mean.bits, 0)

    @property
    def reading(self) -> Format:
        return Format(self.mean.bits + self.padding, self.mean.fraction + self.padding, False)

    @property
    def registers(self) -> tuple[str, str]:
        return "error_power", f"{self.other}_power"


def meter_of(structure: Structure, samples_per_beat: int, rate: float) -> Meter:
    other = "y" if isinstance(structure.error, Microphone) else "d"
    fewest, most = _AVERAGE_BITS
    bits = min(max(round(math.log2(_PICK_SECONDS * rate / samples_per_beat)), fewest), most)
    return Meter(structure.formats.sample, structure.parts, samples_per_beat, other, bits)
