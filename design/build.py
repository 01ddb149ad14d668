"""How a core is made. Nothing here changes a result, but for the update delay of a pipeline.

Clock counts are lengths of lists of named stages, and `hdl/` builds its registers from those lists.
"""

import math
from dataclasses import dataclass, field
from enum import IntEnum
from typing import ClassVar, Literal

INPUT_STAGES = ("input",)
EVENT_STAGES = ("request",)
TREE_LEVELS_PER_STAGE = 2

RamStyle = Literal["auto", "block", "distributed"]


@dataclass(frozen=True)
class Timing:
    update_delay: int
    """Samples filtered with the old weights after the one that caused an update."""
    latency: int
    """Clocks from accepting a sample to offering its output."""
    clocks_per_sample: int
    reset_clocks: int
    """Clocks for which `s_axis_tready` stays low after the last clock of reset."""
    lanes: int
    """Tap sections in the hardware. Lanes that would hold no tap are left out."""
    taps_per_lane: int
    samples_per_clock: int = 1
    """In a beat. `latency` and `clocks_per_sample` are those of a beat."""

    @property
    def sample_period(self) -> float:
        """In clocks, at the full rate."""
        return self.clocks_per_sample / self.samples_per_clock

    def clocks_for(self, samples: int) -> int:
        return -(-samples // self.samples_per_clock) * self.clocks_per_sample


def tree_stages(terms: int) -> tuple[str, ...]:
    """The stages of a registered adder tree."""
    count = math.ceil(math.ceil(math.log2(terms)) / TREE_LEVELS_PER_STAGE)
    return tuple(f"add_{number}" for number in range(1, count + 1))


@dataclass(frozen=True)
class Array:
    """The taps in hardware: so many tap sections, each of which serves so many taps."""

    sections: int
    taps_per_section: int
    ram_style: RamStyle = field(default="auto", kw_only=True)

    name: ClassVar[str]
    registered: ClassVar[bool] = True
    """Whether each stage of the error and of the step ends in a register."""
    overlapped: ClassVar[bool] = False
    """Whether several samples are in those stages at once."""
    time_shared: ClassVar[bool] = False
    """Whether a sample is a pass over RAMs, whose update lands during the next pass."""
    output_stages: ClassVar[tuple[str, ...]] = ("queue", "offer")
    write_stages: ClassVar[tuple[str, ...]] = ("write",)
    """From a restart or a load to its weights' new values, where they are in registers."""
    typical_clock_mhz: ClassVar[float]
    """At or below what its preset reaches on a mid-range part."""

    @property
    def label(self) -> str:
        """The name in a sentence."""
        return self.name

    @property
    def samples_per_beat(self) -> int:
        return 1

    @property
    def sum_stages(self) -> tuple[str, ...]:
        """The registered stages on the way to the sum of the terms."""
        return ()

    @property
    def sum_latency(self) -> int:
        """Clocks from a sample's start to that sum."""
        return len(self.sum_stages)

    @property
    def restart_latency(self) -> int:
        return len(self.write_stages)

    def update_delay(self, loop: int) -> int:
        """For a μ·e that comes `loop` clocks after its sample's start."""
        return 0

    def clocks_per_sample(self, loop: int) -> int:
        return 1

    def samples_during(self, stages: tuple[str, ...]) -> int:
        """The fewest samples after which the outcome of these stages is sure to be there."""
        return len(stages) * self.overlapped + 1

    def timing(self, error_stages: tuple[str, ...], step_stages: tuple[str, ...]) -> Timing:
        """`step_stages` are all those from the result to μ·e."""
        error_at = self.sum_latency + len(error_stages) * self.registered
        loop = error_at + len(step_stages) * self.registered
        return Timing(
            update_delay=self.update_delay(loop),
            latency=len(INPUT_STAGES) + error_at + len(self.output_stages),
            clocks_per_sample=self.clocks_per_sample(loop),
            reset_clocks=len(EVENT_STAGES) + self.restart_latency,
            lanes=self.sections,
            taps_per_lane=self.taps_per_section,
            samples_per_clock=self.samples_per_beat,
        )


@dataclass(frozen=True)
class Parallel(Array):
    """The paper's: a section for every tap, and the whole loop in one clock."""

    name, registered, typical_clock_mhz = "parallel", False, 10.0


@dataclass(frozen=True)
class Linked(Parallel):
    """Its taps' load muxes form a tree, which also carries a weight out for a read."""


@dataclass(frozen=True)
class Pipelined(Array):
    """A section for every tap, and a register after every stage."""

    samples_per_clock: int = 1
    pre_adds: bool = False
    combines: bool = False
    """Whether a complex product's multipliers have adders before them, and after them."""

    name, overlapped, typical_clock_mhz = "pipelined", True, 100.0
    write_stages = ("fan_out", "write")
    queue_stages: ClassVar[tuple[str, ...]] = ("queue",)

    @property
    def samples_per_beat(self) -> int:
        return self.samples_per_clock

    @property
    def filter_stages(self) -> tuple[str, ...]:
        return self._around("filter")

    @property
    def update_stages(self) -> tuple[str, ...]:
        """From μ·e at a tap to its weight adder. Each waits a beat."""
        return (*self._around("update"), "round")

    @property
    def tap_stages(self) -> tuple[str, ...]:
        """A regressor also waits a beat for the filter's product."""
        return ("filter", *self.update_stages)

    @property
    def sum_stages(self) -> tuple[str, ...]:
        return ("fan_out", *self.filter_stages, *tree_stages(self.sections))

    def update_delay(self, loop: int) -> int:
        return (loop + len(self.queue_stages) + len(self.tap_stages)) * self.samples_per_clock

    def _around(self, product: str) -> tuple[str, ...]:
        return (*["pre_add"] * self.pre_adds, product, *["combine"] * self.combines)


@dataclass(frozen=True)
class Wide(Pipelined):
    """Several samples a clock, each with a filter multiplier in every tap."""

    @property
    def label(self) -> str:
        return f"{self.name} at {self.samples_per_clock} samples a clock"


class LaneStage(IntEnum):
    """A tap enters a folded core's lane on every clock, and goes through these."""

    READ_REGRESSOR = 0
    UPDATE_OPERANDS = 1
    UPDATE_PRODUCT = 2
    READ_WEIGHT = 3
    ADD_UPDATE = 4
    """The previous sample's update is added, and x is read."""
    WRITE_BACK = 5
    """The weight and x go to their RAMs and to the filter multiplier."""
    FILTER_PRODUCT = 6
    TERM = 7
    """The term leaves, and the next regressor is written."""


@dataclass(frozen=True)
class Folded(Array):
    """A few sections, the lanes, each time-shared over the taps that its RAMs hold."""

    name, time_shared, typical_clock_mhz = "folded", True, 25.0
    output_stages = ("offer",)
    turn_stages: ClassVar[tuple[str, ...]] = ("ready", *INPUT_STAGES)
    """From one sample's μ·e to the start of the next."""

    @property
    def label(self) -> str:
        return f"folded on {self.sections} lane{'s' * (self.sections > 1)}"

    @property
    def sum_stages(self) -> tuple[str, ...]:
        return (*tree_stages(self.sections), "accumulate")

    @property
    def sum_latency(self) -> int:
        return self.taps_per_section + LaneStage.TERM + len(self.sum_stages)

    @property
    def restart_latency(self) -> int:
        return self.taps_per_section + LaneStage.WRITE_BACK

    def clocks_per_sample(self, loop: int) -> int:
        return loop + len(self.turn_stages)


@dataclass(frozen=True)
class Emphasised(Folded):
    """Lanes that pre-emphasise x, and a sum that is de-emphasised again."""

    @property
    def sum_stages(self) -> tuple[str, ...]:
        return (*super().sum_stages, "de_emphasise")


@dataclass(frozen=True)
class Signed(Folded):
    """Lanes with a second delay line, for the regressors of LMS on signs."""


@dataclass(frozen=True)
class Sharing(Folded):
    """Lanes with one multiplier. After each sample it works out a slice of the last update, which
    is whole by the next sample whose turn it is."""

    update_every: int
    loop_stages: int
    """From the sum to μ·e."""

    @property
    def slice_clocks(self) -> int:
        """What each slice takes after its sample's μ·e. All but the first start sooner, as soon as
        the pass has left the multiplier."""
        idle = LaneStage.TERM - LaneStage.ADD_UPDATE + len(self.sum_stages) + self.loop_stages
        left = self.taps_per_section - idle * (self.update_every - 1)
        return max(math.ceil(left / self.update_every), 0)

    def update_delay(self, loop: int) -> int:
        return self.update_every - 1

    def clocks_per_sample(self, loop: int) -> int:
        return super().clocks_per_sample(loop) + self.slice_clocks


@dataclass(frozen=True)
class Filtered(Folded):
    """Lanes with a second delay line, and beside them the filter that feeds it.

    That filter takes a clock for each of its coefficients, but y does not wait for it.
    """

    path_taps: int

    def clocks_per_sample(self, loop: int) -> int:
        return max(super().clocks_per_sample(loop), len(INPUT_STAGES) + self.path_taps)


@dataclass(frozen=True)
class Skipping:
    """An update multiplier gets zeros when its product must round to zero."""

    late: ClassVar[bool] = False


@dataclass(frozen=True)
class LateSkipping(Skipping):
    """In a parallel array its operands also wait a clock, so that glitches do not reach it."""

    late = True


@dataclass(frozen=True)
class AxiLite:
    """A register bank in place of the settings, event and flag ports."""


@dataclass(frozen=True)
class Build:
    array: Array
    skipping: Skipping | None
    weight_access: bool
    bus: AxiLite | None
    timing: Timing

    @property
    def updates_late(self) -> bool:
        """Whether a weight takes its update a clock after the sample, on its way to the next."""
        return self.skipping is not None and self.skipping.late
