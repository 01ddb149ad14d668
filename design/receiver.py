"""The parts that a slicer may have around it. docs/arithmetic.md has the rules."""

from dataclasses import dataclass
from typing import ClassVar

from .formats import Format

TURN_STAGES = ("pre_add", "turn", "combine", "round_turn")
"""Of a multiplication by the carrier's phasor."""


@dataclass(frozen=True)
class Idle:
    """The step sees no error once `run` symbols in a row have each equalled the one `period`
    before. Such symbols excite few modes, and noise would wear the others away."""

    period: int
    run: int


@dataclass(frozen=True)
class Blind:
    """Until the eye opens, the step takes the constant-modulus error y × (`modulus` − |y|²)."""

    power_shift: int
    """The bits cut off each square. `modulus` and `corner` count what is left."""
    modulus: int
    corner: int
    """Only the constellation's corners have this much power."""
    error_shift: int
    dropped_bits: int
    """The low bits of e that the lock detector ignores."""
    average_bits: int
    opens: int
    closes: int
    """The mean size of e below which the eye counts as open, and from which as closed again."""

    dispersion_bits: ClassVar[int] = 12
    stages: ClassVar[tuple[str, ...]] = ("square", "disperse", "weigh", "choose")


@dataclass(frozen=True)
class LoopGains:
    """The bits by which the phase error is shifted up into the phase, and into the frequency."""

    phase: int
    frequency: int


@dataclass(frozen=True)
class Carrier:
    """A second-order loop turns y back by its phase, of which a turn is 2 to the `phase_bits`."""

    phase_bits: int
    tracking: LoopGains
    acquiring: LoopGains
    leak_shift: int
    """While it acquires, the frequency loses 2 to the minus this, so that it cannot wander off."""
    lag: int
    """A sample is turned by the phase as it was after the sample this many before."""

    table_bits: ClassVar[int] = 9
    phasor: ClassVar[Format] = Format(12, 11)
    stages: ClassVar[tuple[str, ...]] = ("phasor", *TURN_STAGES)
    """From the rounded sum to y."""
    loop_stages: ClassVar[tuple[str, ...]] = ("detect", "integrate")

    @property
    def frequency_bits(self) -> int:
        """They reach ±1/128 of a turn a symbol."""
        return self.phase_bits - 6


@dataclass(frozen=True)
class Feedback:
    """Taps on past symbols, which take LMS steps of their own."""

    taps: int
    multiples: tuple[int, ...]
    """The slicer's levels, without the low bits that are zero in all of them."""
    fine_bits: int
    """The bits that its terms have below those of a sample."""
    term_shift: int
    """The bits cut off a coefficient × a multiple."""
    gain_shift: int
    """The bits rounded off e × the LMS step's code."""
    update_delay: int
    """An update lands at the end of the sample this many after its own."""

    headroom: ClassVar[int] = 2
    """The forward sum has this many more integer bits, for what the feedback will take away."""
    stages: ClassVar[tuple[str, ...]] = ("feed_back", "limit_y")
    gain_stages: ClassVar[tuple[str, ...]] = ("multiply", "round")
    tap_stages: ClassVar[tuple[str, ...]] = ("queue", "select")
    """Each waits a sample."""

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(sorted({abs(multiple) for multiple in self.multiples}))
