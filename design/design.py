"""The one parameter object from which the model and the hardware are both built."""

import difflib
import math
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from ..common.errors import InputError
from .blind import centre_spike
from .build import Build, RamStyle, Timing
from .combinations import MAX_TAPS, check_combinations
from .feedback import MOST_FEEDBACK_TAPS
from .formats import Format, Formats, derive_formats
from .interface import Interface, derive_interface
from .kalman import kalman_formats, kalman_guard_bits
from .lowering import lower_build, lower_structure
from .names import check_name
from .precision import MOST_GUARD_BITS, derive_guard_bits
from .secondary_path import MAX_PATH_TAPS, PathFilter, lower_path
from .signs import sign_formats, sign_guard_bits
from .steps import (
    MAX_STEP,
    MIN_STEP,
    Steps,
    StepSizes,
    derive_epsilon_shift,
    derive_step_sizes,
    derive_steps,
)
from .structure import Structure

MAX_STEP_BITS = 36
DEFAULT_SAMPLE_RATE = 16_000
_LEAK_SECONDS = 0.064
_LOUDEST_RMS = 0.35


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("expected a number, not true or false")
    return value


_any_case = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
Whole = Annotated[int, BeforeValidator(_not_boolean)]
Real = Annotated[float, BeforeValidator(_not_boolean)]
Count = Annotated[Whole, Field(ge=0, lt=2**32)]
JobName = Literal["identify", "echo", "equalise", "noise", "enhance", "control"]
Step = Annotated[Real, Field(ge=MIN_STEP, le=MAX_STEP)]


class Design(BaseModel):
    """A validated, frozen set of design keys. A bad key raises `InputError`.

    Keys left at `None` are derived: `formats`, `steps` and `timing` hold the values in force.
    Other code reads the kinds in `structure`, `build` and `interface`, and tests no key.
    """

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )

    name: Annotated[str, AfterValidator(check_name)] = "ssslms"
    """The Verilog module's name, and the stem of every generated file."""
    job: Annotated[JobName, _any_case] | None = None
    """What the filter is for, which decides its scores and advice and changes no hardware:
    "identify", "echo", "equalise", "noise", "enhance" or "control". Default: "equalise" with
    slicer_levels, "control" with secondary_path, "echo" with protect, and otherwise "identify"."""
    sample_rate: Real | None = Field(None, ge=1, le=1e12)
    """In Hz. The time constants of protect, dc_block and leak follow it. Default: 16000."""
    taps: Whole = Field(64, ge=1, le=MAX_TAPS)
    """Taps for each input, 1 to 4096, or to 16384 in a folded core."""
    inputs: Whole = Field(1, ge=1, le=16)
    """Delay lines that share one sum and one error, 1 to 16."""
    complex: bool = False
    """Every sample and weight is I and Q."""
    samples_per_symbol: Whole = Field(1, ge=1, le=4)
    """Samples of x, 1 to 4, for each d and each result. taps counts samples, and every delay and
    count is in symbols."""
    sample_bits: Whole = Field(12, ge=4, le=24)
    """Width of x, d, y and e, 4 to 24."""
    weight_bits: Whole = Field(16, ge=8, le=32)
    """Width of the weights and of the update path, 8 to 32."""
    weight_int_bits: Whole = Field(2, ge=1, le=8)
    """Integer bits of a weight, sign included, 1 to 8: 2 gives the range [-2, 2)."""
    guard_bits: Whole = Field(0, ge=0, le=MOST_GUARD_BITS)
    """Bits below a weight's LSB, 0 to 16, so that small steps do not stall. Default: derived."""
    initial_weights: tuple[Real, ...] | None = None
    """The weights after a reset or restart: a list, or the weights.csv of a run. Feedback taps come
    last, and I before Q. Default: zeros; with blind, a spike at the centre."""

    update: Annotated[Literal["lms", "ssslms", "blend"], _any_case] = "ssslms"
    """The update rule: "lms", "ssslms" (regressor |w|x) or "blend" (|w|x + epsilon x)."""
    signs: Annotated[Literal["none", "error", "data", "both"], _any_case] = "none"
    """LMS that uses only the sign of the "error", of the "data" or of "both", and so needs no
    update multiplier. With any of them, update is "lms" by default."""
    update_every: Whole | None = Field(None, ge=1, le=256)
    """Adapt on one sample in so many, 1 to 256. warmup, lms_period, gear_shifts and leak_period
    count only those. Default: samples_per_clock."""
    input_rms: Real = Field(0.35, ge=1e-3, le=1)
    """The level of x, as a fraction of full scale, for which omitted steps are derived. With
    complex, that of I or Q alone."""
    mu_lms: Step | None = None
    """The size of an LMS step. Default: derived."""
    mu_ssslms: Step | None = None
    """The size of an SSSLMS or blend step. Default: derived."""
    warmup: Count = 0
    """LMS steps before the first SSSLMS or blend step."""
    lms_period: Count | None = None
    """Then an LMS step every so many samples; 0 for none. Default: 2, or 0 for blend."""
    epsilon: Real | None = Field(None, ge=2**-16, le=1)
    """The blend's epsilon, a power of two. Default: 1 / all taps; unnormalised, its root.
    With protect, epsilon follows the weights, and this is its least."""
    normalise: bool = False
    """Divide the step by the energy in the delay line, so that it follows speech."""
    regularisation: Real | None = Field(None, gt=0)
    """Added to that energy. Default: 1/64 of the energy at input_rms."""
    leak: Real = Field(0, ge=0, le=0.5)
    """The fraction of each weight that a leak removes, rounded to a power of two; 0 for none."""
    leak_period: Annotated[Count, Field(ge=1)] | None = None
    """Samples from one leak to the next. Default: those of 64 ms."""
    gear_shifts: tuple[Annotated[Count, Field(ge=1)], ...] = Field((), max_length=8)
    """The sample counts, at most 8 and rising, at each of which both steps halve."""
    protect: bool = False
    """Hold the step down in double talk, by the filter's own uncertainty. For normalised folded
    cores."""
    path_drift: Real = Field(1, ge=2**-10, le=64)
    """With protect, the process noise: how many times a second the path is expected to change.
    Lower cancels more of a path that stands still, and higher follows one that moves."""

    dc_block: bool = False
    """Take the offset out of x and d, with a corner near 0.6 Hz."""
    bulk_delay: Whole = Field(0, ge=0, le=65536)
    """Samples by which x is delayed ahead of the taps, up to 65536."""
    reference_delay: Whole = Field(0, ge=0, le=65536)
    """Samples by which d is delayed inside the core, up to 65536."""
    slicer_levels: tuple[Annotated[Real, Field(ge=-1, le=1)], ...] = Field((), max_length=64)
    """An equaliser's symbol values: while train is low, the nearest to y replaces d. With
    complex, those of each axis."""
    feedback_taps: Whole = Field(0, ge=0, le=MOST_FEEDBACK_TAPS)
    """Taps, up to 32, on past decisions, or on d while training."""
    blind: bool = False
    """Adapt with no reference until the eye opens, and again if it closes."""
    carrier: bool = False
    """Track a complex signal's phase and frequency, between the filter and the slicer."""
    secondary_path: tuple[Real, ...] = Field((), max_length=MAX_PATH_TAPS)
    """For active noise control, the response from y to the error microphone: a list, the
    weights.csv of an identification run, or a signal file. The update then multiplies x through
    this path, and the core takes that microphone in place of d. For folded LMS cores."""

    architecture: Annotated[Literal["parallel", "pipelined", "folded"], _any_case] = "parallel"
    """The hardware: "parallel" (the paper's), "pipelined" (fast) or "folded" (small)."""
    lanes: Whole = Field(1, ge=1, le=4096)
    """Tap sections that a folded core shares among its taps."""
    samples_per_clock: Whole = Field(1, ge=1, le=16)
    """Samples, 1 to 16, that a pipelined core takes in each beat."""
    ram_style: Annotated[RamStyle, _any_case] = "auto"
    """Where a folded core's lanes and the long delays are kept: "block" RAM, "distributed" RAM, or
    "auto" to choose by size."""
    weight_access: bool = True
    """Ports to read and load single weights."""
    registers: bool = False
    """An AXI4-Lite register bank in place of the settings, event and flag ports."""
    skip_updates: bool = False
    """Save power by idling update multipliers whose product must round to zero."""

    def __init__(self, /, **keys: Any) -> None:
        try:
            super().__init__(**keys)
        except ValidationError as error:
            raise InputError(_explain(error)) from None

    def replace(self, **keys: Any) -> "Design":
        """A design with these keys changed; what is derived is derived afresh."""
        return Design(**{**self.model_dump(exclude_unset=True), **keys}).read_from(*self.sources)

    @cached_property
    def sources(self) -> tuple[Path, ...]:
        """The files that it was loaded from, which no command replaces. Equality ignores them."""
        return ()

    def read_from(self, *files: Path) -> Self:
        """The same design, with `files` among its `sources`."""
        copy = self.model_copy()
        vars(copy)["sources"] = (*self.sources, *(file.absolute() for file in files))
        return copy

    @property
    def job_name(self) -> JobName:
        if self.job:
            return self.job
        if self.secondary_path:
            return "control"
        return "equalise" if self.slicer_levels else "echo" if self.protect else "identify"

    @property
    def rate(self) -> float:
        """The sample rate in force. `sample_rate` is None if the user gave none."""
        return self.sample_rate or DEFAULT_SAMPLE_RATE

    @property
    def total_taps(self) -> int:
        return self.taps * self.inputs

    @property
    def parts(self) -> int:
        return 2 if self.complex else 1

    @property
    def weight_count(self) -> int:
        return (self.total_taps + self.feedback_taps) * self.parts

    @property
    def update_period(self) -> int:
        return self.update_every or self.samples_per_clock

    @property
    def updates_in_flight(self) -> int:
        """How many more are worked out before one lands."""
        return self.timing.update_delay // self.update_period

    @property
    def uses_signs(self) -> bool:
        return self.signs != "none"

    @property
    def sample_format(self) -> Format:
        return Format(self.sample_bits, self.sample_bits - 1)

    @property
    def coefficient_format(self) -> Format:
        return Format(self.weight_bits, self.weight_bits - self.weight_int_bits)

    @property
    def loudest_channel(self) -> float:
        """The gain from x to d, at least 1, for which derived values allow."""
        # Weights get a wider range for a louder channel, but d has to fit its own.
        ranged = min(2.0 ** (self.weight_int_bits - 2), _LOUDEST_RMS / self.input_rms)
        start = sum(map(abs, self.initial_weights or ())) / math.sqrt(self.total_taps)
        return max(1, ranged, start)

    @cached_property
    def path_filter(self) -> PathFilter | None:
        return lower_path(self.secondary_path) if self.secondary_path else None

    @property
    def update_rms(self) -> float:
        """The level of what an LMS step multiplies: x at `input_rms`, or the filtered x."""
        return self.input_rms * (self.path_filter.gain if self.path_filter else 1)

    @property
    def step_octaves(self) -> int:
        """A step acts times 2 to this, which makes up for the scale of the filtered x."""
        octaves = self.path_filter.octaves if self.path_filter else 0
        return -octaves if self.normalise else octaves

    @cached_property
    def step_sizes(self) -> StepSizes:
        """The steps as reals. They come first: the guard bits and the formats follow from them."""
        return derive_step_sizes(self)

    @property
    def keeps_lms_steps(self) -> bool:
        """Whether LMS steps go on after the warm-up."""
        return self.update == "lms" or self.step_sizes.lms_period > 0

    @cached_property
    def formats(self) -> Formats:
        if self.uses_signs:
            return sign_formats(self)
        return kalman_formats(self) if self.protect else derive_formats(self)

    @cached_property
    def steps(self) -> Steps:
        return derive_steps(self)

    @cached_property
    def structure(self) -> Structure:
        return lower_structure(self)

    @cached_property
    def build(self) -> Build:
        return lower_build(self)

    @cached_property
    def interface(self) -> Interface:
        return derive_interface(self.structure, self.build, self.steps, self.rate)

    @property
    def timing(self) -> Timing:
        return self.build.timing

    @property
    def title(self) -> str:
        return f"{self.name}: {self.description}"

    @property
    def description(self) -> str:
        """The core in a few words, for the head of a report."""
        structure = self.structure
        inputs = f"{self.inputs} × " * (self.inputs > 1)
        taps = f"{inputs}{self.taps:,} tap{'s' * (self.taps > 1)}"
        taps += f" and {self.feedback_taps} of feedback" * bool(self.feedback_taps)
        words = (
            "blind" * self.blind,
            structure.step.adjective,
            structure.lines.adjective,
            structure.update.label,
        )
        rule = " ".join(filter(None, words))
        return f"{taps}, {rule}, {self.build.array.label}"

    @property
    def unused_keys(self) -> set[str]:
        """The keys that `resolved` gives a value, and that this core's kinds ignore."""
        used = {
            "regularisation": self.normalise and not self.protect,
            "path_drift": self.protect,
            "sample_rate": bool(self.sample_rate or self.protect or self.dc_block),
            "epsilon": self.update == "blend" or self.protect,
            "mu_ssslms": self.update != "lms",
        }
        return {key for key in used if not used[key]}

    @property
    def epsilon_shift(self) -> int:
        """ε is 2 to the minus this."""
        return round(-math.log2(self.epsilon)) if self.epsilon else derive_epsilon_shift(self)

    @property
    def leak_shift(self) -> int:
        """A leak removes 2 to the minus this; 0 if there is no leak."""
        return round(-math.log2(self.leak)) if self.leak else 0

    @property
    def leak_samples(self) -> int:
        return self.leak_period or min(math.ceil(_LEAK_SECONDS * self.rate), 2**31)

    @property
    def regularisation_code(self) -> int:
        """δ in units of a squared sample code."""
        delta = self.regularisation or self.total_taps * self.parts * self.update_rms**2 / 64
        return max(1, round(delta / self.sample_format.lsb**2))

    @cached_property
    def initial_codes(self) -> tuple[int, ...]:
        """The initial weights as codes, by address."""
        default = centre_spike(self) if self.blind else [0.0] * self.weight_count
        return tuple(map(self.formats.weight.code, self.initial_weights or default))

    @property
    def slicer_codes(self) -> tuple[int, ...]:
        """The slicer's levels as rising codes."""
        return tuple(sorted(map(self.sample_format.code, self.slicer_levels)))

    def resolved(self) -> dict[str, Any]:
        """Every key with the value in force. As a design, it gives the same core."""
        sample, weight = self.formats.sample, self.formats.weight
        return self.model_dump(mode="json") | {
            "job": self.job_name,
            "sample_rate": self.rate,
            "update_every": self.update_period,
            "leak_period": self.leak_samples,
            "initial_weights": [code * weight.lsb for code in self.initial_codes],
            "mu_lms": self.steps.mu_lms,
            "mu_ssslms": self.steps.mu_ssslms,
            "lms_period": self.steps.lms_period,
            "epsilon": 2.0**-self.epsilon_shift,
            "regularisation": self.regularisation_code * sample.lsb**2,
            "leak": 2.0**-self.leak_shift if self.leak else 0.0,
            "slicer_levels": [code * sample.lsb for code in self.slicer_codes],
        }

    @model_validator(mode="after")
    def _check_keys_together(self) -> Self:
        # Derived values go past the frozen model's guard, so that their keys stay unset and follow
        # `replace`.
        if self.uses_signs and "update" not in self.model_fields_set:
            vars(self)["update"] = "lms"
        check_combinations(self)
        if "guard_bits" not in self.model_fields_set:
            derive = kalman_guard_bits if self.protect else derive_guard_bits
            vars(self)["guard_bits"] = (sign_guard_bits if self.uses_signs else derive)(self)
        if self.leak_shift > self.formats.weight.bits - 2:
            raise ValueError(f"leak = {self.leak} is below the weights' precision: add guard_bits")
        if self.steps.lms_format.bits > MAX_STEP_BITS:
            raise ValueError("mu_lms and mu_ssslms are too far apart to share one multiplier")
        return self


def _explain(error: ValidationError) -> str:
    """The first fault, on one line."""
    fault = error.errors()[0]
    reason = fault["msg"].removeprefix("Value error, ").replace("Input should", "should")
    if not fault["loc"]:
        return reason
    key = str(fault["loc"][0])
    if fault["type"] == "extra_forbidden":
        near = difflib.get_close_matches(key, Design.model_fields, n=1)
        hint = f"did you mean {near[0]}?" if near else "`ssslms init` lists the keys"
        return f"unknown design key {key!r}: {hint}"
    if fault["type"] == "tuple_type":
        reason = "should be a list, such as [1, 2]"
    if fault["type"] == "value_error":
        return f"{key}: {reason}"
    return f"{key} = {fault['input']!r:.40}: {reason}"


def valid(make: Callable[[], Design]) -> Design | None:
    """The design, or None where its keys do not go together."""
    try:
        return make()
    except InputError:
        return None
