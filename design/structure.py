"""What a core computes, and all that the model sees. docs/arithmetic.md has the rules.

Each kind has a file of its name in `hdl/` and in `golden/`. Its `stages` name the steps that take
a clock each where the hardware registers them.
"""

from dataclasses import dataclass, field
from typing import ClassVar

from .formats import Format, Formats
from .receiver import TURN_STAGES, Blind, Carrier, Feedback, Idle
from .secondary_path import PathFilter
from .steps import Steps


@dataclass(frozen=True)
class Lines:
    """A delay line of `taps` samples for each input, which x enters `delay` symbols late."""

    inputs: int
    taps: int
    delay: int
    path: PathFilter | None = None
    """With one, the update multiplies a filtered copy of the line, and not the line itself."""
    samples_per_symbol: int = 1
    parts: int = 1
    """Of every sample and weight: one, or I and Q."""

    @property
    def adjective(self) -> str:
        """What goes before the update's name in a sentence."""
        return "filtered-x" if self.path else "complex" if self.parts > 1 else ""

    @property
    def total_taps(self) -> int:
        return self.inputs * self.taps

    @property
    def columns(self) -> int:
        """The codes of x in a symbol: oldest sample first, then by input, and I before Q."""
        return self.samples_per_symbol * self.inputs * self.parts


@dataclass(frozen=True)
class ErrorRule:
    """How e follows from y and from the d of `delay` samples ago."""

    delay: int

    @property
    def stages(self) -> tuple[str, ...]:
        """From the sum to the result."""
        return ("round", "subtract")

    @property
    def learning_stages(self) -> tuple[str, ...]:
        """From the result to the error that the step takes."""
        return ()


@dataclass(frozen=True)
class Reference(ErrorRule):
    """e = d − y."""


@dataclass(frozen=True)
class Microphone(ErrorRule):
    """What comes in place of d is e already: the air has done the subtraction."""


@dataclass(frozen=True)
class Sliced(ErrorRule):
    """While `train` is low, the level nearest to y replaces d."""

    levels: tuple[int, ...]
    """Rising sample codes."""
    symbols: tuple[float, ...]
    """The same levels as the design gives them."""
    blind: Blind | None = None
    carrier: Carrier | None = None
    feedback: Feedback | None = None

    @property
    def stages(self) -> tuple[str, ...]:
        return sliced_stages(bool(self.carrier), bool(self.feedback))

    @property
    def learning_stages(self) -> tuple[str, ...]:
        return learning_stages(bool(self.blind), bool(self.carrier))


def sliced_stages(carrier: bool, feedback: bool) -> tuple[str, ...]:
    return ("round", *Carrier.stages * carrier, *Feedback.stages * feedback, "slice", "subtract")


def learning_stages(blind: bool, carrier: bool) -> tuple[str, ...]:
    return Blind.stages * blind + tuple(f"{stage}_back" for stage in TURN_STAGES) * carrier


@dataclass(frozen=True)
class StepRule:
    """How μ·e, which all taps share, follows from e and from a step code of `mu_bits`."""

    mu_bits: int
    shift: int
    """The bits rounded off e × the step's code."""

    stages: ClassVar[tuple[str, ...]]
    follows_level: ClassVar[bool] = False
    """Whether the step suits itself to the level of x."""
    protects: ClassVar[bool] = False
    """Whether it holds itself down in double talk, and says so."""
    adjective: ClassVar[str] = ""
    """What goes before the update's name in a sentence."""

    @property
    def needs_magnitudes(self) -> bool:
        """Whether the taps must also sum |w| and |w·x|."""
        return False


@dataclass(frozen=True)
class Fixed(StepRule):
    """μ·e as it is."""

    stages = ("multiply", "limit")


@dataclass(frozen=True)
class SignedStep(StepRule):
    """μ with the sign of e, or zero."""

    stages = Fixed.stages


@dataclass(frozen=True)
class ErrorSign(StepRule):
    """The sign of e alone, where the regressors hold μ. It is zero if e or μ is."""

    stages = ("sign",)


@dataclass(frozen=True)
class BackedOff(Fixed):
    """The same, but the step is halved once for each threshold that the correlation of x reaches.

    That correlation is the largest mean of x × the sign of an earlier x, over these `lags`.
    It is taken of the newest sample in each turn, and at the first lag also of those at `ages`.
    """

    lags: tuple[int, ...]
    ages: tuple[int, ...]
    dropped_bits: int
    """The low bits of x that it ignores. The thresholds count what is left."""
    average_bits: int
    thresholds: tuple[int, ...]
    hold: int
    """The samples that it takes to undo each halving."""


@dataclass(frozen=True)
class Normalised(StepRule):
    """μ·e over the energy in the delay lines."""

    regularisation: int
    """δ, in units of a squared sample code."""
    epsilon_shift: int | None
    """With a proportionate update the divisor has ε + mean |w| too, and ε is 2 to the minus
    this."""

    stages = ("logarithm", "ratio", "operands", "multiply", "limit")
    follows_level = True
    adjective = "normalised"

    @property
    def needs_magnitudes(self) -> bool:
        return self.epsilon_shift is not None


@dataclass(frozen=True)
class Kalman(StepRule):
    """A step that follows the filter's own uncertainty, on pre-emphasised signals. The step's code
    is the most that it takes.

    Logarithms count 32 to the octave, and an average over so many bits is over 2 to that many
    samples.
    """

    lms_fraction: int
    ssslms_fraction: int
    """The binary points of the two steps' codes."""
    emphasis_shift: int
    """Pre-emphasis is 1 − a·z⁻¹, where a is 1 less 2 to the minus this."""
    average_bits: int
    """For the colour of x, and for the correlation between e and y."""
    attack_bits: int
    release_bits: int
    """For the level of e."""
    fine_bits: int
    """The bits that the uncertainty has below a logarithm's unit."""
    least_epsilon: int
    """ε is at least 2 to this many codes of a coefficient."""
    least_peak: int
    """Delay lines whose peak is below this code count as silent."""
    first: int
    most: int
    """The logarithms of the uncertainty after a restart, and where it stops growing."""
    wanted_offset: int
    learning_offset: int
    change_offset: int
    """The constant terms in the logarithms of the step, and of the uncertainty's fall and rise."""
    drift: int
    """The process noise: the uncertainty's steady rise in a sample, with `fine_bits`."""
    drift_limit: int
    """Drift takes the uncertainty only this far above the mean weight's square."""
    youth: int
    young_floor: int
    """For its first so many steps on a coloured x, the uncertainty stops falling this far above
    that square: one voice teaches only a part of the band."""
    changed: int
    """The least correlation that shows a changed path."""
    blank: int
    """It stands in for the correlation while all weights are zero."""
    protecting: int
    """A step this far below its code counts as held down."""

    logarithms: ClassVar[tuple[str, ...]] = (
        *("mu", "weights", "peak", "regressors", "level", "correlation", "spread"),
    )
    """One unit takes these in turn, a stage each."""
    stages = (*logarithms, "smaller", "ratio", "operands", "multiply", "shift", "limit")
    follows_level = protects = True
    adjective = "protected"


@dataclass(frozen=True)
class UpdateRule:
    """What μ·e multiplies in each tap: the regressor."""

    name: ClassVar[str]
    label: ClassVar[str]
    """The name in a sentence."""
    proportionate: ClassVar[bool] = True
    """Whether it has steps of its own, which follow |w|, between its LMS steps."""
    vanishes_at_zero: ClassVar[bool] = False
    """Whether those steps go as |w| alone, so that only an LMS step can change a weight's sign."""
    uses_signs: ClassVar[bool] = False
    """Whether one factor of an update is a sign. Its regressors have a delay line of their own."""

    @property
    def step_names(self) -> tuple[str, ...]:
        """The fields of `Steps` that it uses."""
        return ("mu_lms", "mu_ssslms") if self.proportionate else ("mu_lms",)

    @property
    def epsilon(self) -> float | None:
        """What its own steps add to |w|."""
        return None

    def main_step(self, steps: Steps) -> float:
        """The step to quote beside another filter's."""
        return steps.mu_lms


@dataclass(frozen=True)
class Lms(UpdateRule):
    """x."""

    name, label, proportionate = "lms", "LMS", False


@dataclass(frozen=True)
class SignData(UpdateRule):
    """The sign of x, or zero."""

    name, label, proportionate, uses_signs = "lms", "sign-data LMS", False, True


@dataclass(frozen=True)
class SignSign(SignData):
    """The same, for a `SignedStep`."""

    label = "sign-sign LMS"


@dataclass(frozen=True)
class SignError(UpdateRule):
    """μ·x, with the μ of the sample in which that x came. One multiplier then serves all taps."""

    name, label, proportionate, uses_signs = "lms", "sign-error LMS", False, True


@dataclass(frozen=True)
class Ssslms(UpdateRule):
    """|w|·x."""

    name, label, vanishes_at_zero = "ssslms", "SSSLMS", True


@dataclass(frozen=True)
class Blend(UpdateRule):
    """|w|·x + ε·x, where ε is 2 to the minus `epsilon_shift`."""

    epsilon_shift: int

    name, label = "blend", "blend"

    @property
    def epsilon(self) -> float:
        return 2.0**-self.epsilon_shift

    def main_step(self, steps: Steps) -> float:
        return steps.mu_ssslms


@dataclass(frozen=True)
class Leak:
    """Every `period` samples, each weight loses 2 to the minus `shift` of itself.

    That is seldom a whole code. So the bits that the shift drops take turns to add one: the top
    bit on every second leak, the next on every fourth, and so on. On average the share is exact
    for the coefficient, which is all that y sees of a weight, so guard bits need no turn.
    """

    shift: int
    period: int
    rounding_bits: int
    """Those that take turns."""

    @property
    def turns(self) -> range:
        """What an update's `leak` can be, other than 0 for none: the bit of 4 × the coefficient
        that adds a code. Bit 1, which is always clear, fills the turn that is left over."""
        return range(1, self.rounding_bits + 2)

    @property
    def turn_bits(self) -> int:
        return self.turns[-1].bit_length()


@dataclass(frozen=True)
class Schedule:
    """When things happen, counted in samples that adapt."""

    warmup: int
    lms_period: int
    """It and `warmup` are what the ports of those names take by default."""
    gear_shifts: tuple[int, ...]
    leak: Leak | None
    update_delay: int
    """Samples, frozen or not, filtered with the old weights after the one that caused an update."""
    update_every: int = 1
    """Of each so many samples since a restart, frozen or not, the last has its turn to adapt."""

    @property
    def settling(self) -> int:
        """The samples after which the steps no longer change."""
        return max((self.warmup, *self.gear_shifts))


@dataclass(frozen=True)
class Structure:
    formats: Formats
    lines: Lines
    error: ErrorRule
    step: StepRule
    update: UpdateRule
    schedule: Schedule
    idle: Idle | None
    dc_shift: int | None
    """The DC blocker, if x and d go through one, averages over 2 to this many samples."""
    initial_weights: tuple[int, ...]
    """Codes, by address."""
    given_weights: tuple[float, ...] | None = field(default=None, compare=False)
    """The same weights as the design gives them, if it does."""

    @property
    def parts(self) -> int:
        return self.lines.parts

    @property
    def weight_count(self) -> int:
        """Their order is each input's taps, newest first, then any feedback taps; I before Q."""
        return len(self.initial_weights)

    @property
    def forward_weights(self) -> tuple[int, ...]:
        """The initial weights of the taps on x."""
        return self.initial_weights[: self.lines.total_taps * self.parts]

    @property
    def address_bits(self) -> int:
        return max((self.weight_count - 1).bit_length(), 1)

    @property
    def blind(self) -> Blind | None:
        return self.error.blind if isinstance(self.error, Sliced) else None

    @property
    def carrier(self) -> Carrier | None:
        return self.error.carrier if isinstance(self.error, Sliced) else None

    @property
    def feedback(self) -> Feedback | None:
        return self.error.feedback if isinstance(self.error, Sliced) else None

    @property
    def forward_format(self) -> Format:
        """What the sum of the terms is rounded and limited to."""
        sample = self.formats.sample
        return Format(sample.bits + Feedback.headroom * bool(self.feedback), sample.fraction)

    @property
    def peak_block(self) -> int:
        """The symbols over which a normalised step gathers each peak. They fill the delay line."""
        every = self.schedule.update_every
        return -(-self.lines.taps // (self.lines.samples_per_symbol * every)) * every

    @property
    def lead(self) -> int:
        """The samples that it takes for both x and d to come through their delays."""
        return max(self.lines.delay, self.error.delay)
