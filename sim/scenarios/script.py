"""What scenarios are written with: stimuli and events that suit the design."""

import math
import zlib
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...common.errors import InputError
from ...design import Design, Format
from ...design.structure import Lines
from ...jobs.made_up import pam, through_channel
from ...signals import channels, stimuli
from ...signals.scenario import (
    ClearFlags,
    Controls,
    Event,
    Load,
    Read,
    Reset,
    Samples,
    Scenario,
    Traffic,
)

Codes = NDArray[np.int64]

LENGTHS = {"quick": 1 / 8, "normal": 1.0, "long": 4.0}
# A sample costs in proportion to the taps, so longer filters get fewer.
_FULL_LENGTH_TAPS = 256
_FULL_LENGTH_TURN = 8


def check_length(length: str) -> str:
    if length not in LENGTHS:
        raise InputError(f"unknown length {length!r}: choose {', '.join(LENGTHS)}")
    return length


def widened(rng: np.random.Generator, lines: Lines, x: Codes, d: Codes) -> tuple[Codes, Codes]:
    """From a column for each input, and one of d, to all that the core takes. Those given are the
    newest I, and each other column has the same codes in another order."""
    if lines.columns == lines.inputs:
        return x, d
    wide = np.empty((len(x), lines.samples_per_symbol, lines.inputs, lines.parts), np.int64)
    wide[:] = x[:, None, :, None]
    wide = rng.permuted(wide, axis=0)
    wide[:, -1, :, 0] = x
    return wide.reshape(len(x), -1), np.column_stack(
        [d, rng.permutation(d)]
    ) if lines.parts > 1 else d


class Script:
    """Collects one scenario. Reads and loads are left out for a core with no weight access.

    Write x and d as the taps and the subtractor are to see them. Unless `aligned` is cleared,
    `finish` sends them earlier by the design's delays. `reach` is how many samples a scenario may
    take to get to a count in the design, if that is not to follow from `length`.

    Write them too as if the core were real, and adapted on every sample: `send` adds the rest.
    """

    def __init__(
        self, design: Design, name: str, seed: int, length: str, reach: int | None = None
    ) -> None:
        check_length(length)
        self.design, self.name, self.length, self.reach = design, name, length, reach
        self.structure, self.lines = design.structure, design.structure.lines
        self.weights, self.every = (
            design.structure.weight_count,
            design.structure.schedule.update_every,
        )
        self.weight_access = design.build.weight_access
        self.rng = np.random.default_rng([seed, zlib.crc32(name.encode())])
        self.sample, self.weight = design.formats.sample, design.formats.weight
        self.mu = design.steps.lms_format
        self.aligned = True
        self.power_up = False
        self._events: list[Event] = []

    def scaled(self, count: int) -> int:
        """`count` samples or rounds, for this length of run and of filter."""
        share = min(1.0, _FULL_LENGTH_TAPS / self.lines.total_taps)
        return math.ceil(
            count
            * LENGTHS[self.length]
            * max(share, 1 / 4)
            * min(_FULL_LENGTH_TURN / self.every, 1)
        )

    @property
    def landing(self) -> int:
        """Samples after which an update shows in y."""
        feedback = self.structure.feedback
        delay = max(self.design.timing.update_delay, feedback.update_delay if feedback else 0)
        return -(-delay // self.every) + 2

    # Stimuli

    def pick(self, options: Any, shape: Any = None) -> Any:
        return self.rng.choice(np.asarray(options), shape)

    def chance(self, share: float, count: int) -> NDArray[np.bool_]:
        return self.rng.random(count) < share

    def uniform(self, fixed: Format, shape: Any) -> Codes:
        return self.rng.integers(fixed.min, fixed.max + 1, shape)

    def any_size(self, fixed: Format, shape: Any) -> Codes:
        """Codes of every order of magnitude alike."""
        return self.uniform(fixed, shape) >> self.rng.integers(0, fixed.bits, shape)

    def runs(self, values: Codes, count: int) -> Codes:
        """`count` codes: each of `values` in turn, held for a random while."""
        return values[np.sort(self.rng.integers(0, len(values), count))]

    def steps(self, count: int) -> dict[str, Codes]:
        """Both steps, of any size that their ports take."""
        port = self.mu
        return {name: self.any_size(port, count) for name in ("mu_lms", "mu_ssslms")}

    def sparse(self) -> stimuli.Reals:
        return channels.sparse(self.rng, self.lines.total_taps)

    def echo(self, count: int, response: stimuli.Reals, gain: float = 1) -> tuple[Codes, Codes]:
        """PAM-5 at `gain` times the design's level, and its echo at 40 dB SNR."""
        source = pam(gain * min(self.design.steps.input_rms / 0.35, 1.9))
        trial = through_channel(self.rng, source, (count, self.lines.inputs), response)
        return trial.codes(self.sample)

    # Events

    def add(self, event: Event) -> None:
        if self.weight_access or not isinstance(event, Read | Load):
            self._events.append(event)

    def send(self, x: ArrayLike, d: ArrayLike, /, **controls: Any) -> None:
        """One `x` column goes to every input, and one `d` goes with every sample."""
        columns = np.asarray(x, np.int64).reshape(np.shape(x)[0], -1)
        columns = np.broadcast_to(columns, (len(columns), self.lines.inputs))
        references = np.broadcast_to(np.asarray(d, np.int64), len(columns))
        x, d = widened(self.rng, self.lines, columns, references)
        if self.every > 1:
            # Each takes its turn, after others of the same kind.
            rows = self.rng.integers(len(d), size=(len(d), self.every))
            rows[:, -1] = np.arange(len(d))
            x, d = x[rows.ravel()], d[rows.ravel()]
            controls = {
                n: np.repeat(c, self.every) if np.ndim(c) else c for n, c in controls.items()
            }
        self.add(Samples(x, d, Controls(**controls)))

    def send_noise(self, count: int, **controls: Any) -> None:
        """x and d that use every bit."""
        x = self.uniform(self.sample, (count, self.lines.inputs))
        self.send(x, self.uniform(self.sample, count), **controls)

    def load_all(self, codes: ArrayLike) -> None:
        """A tap's code goes to both of its parts, and the feedback taps take the first again."""
        every = np.resize(np.repeat(codes, self.lines.parts), self.weights)
        for address, code in enumerate(every.tolist()):
            self.add(Load(address, code, after=1 if address else None))

    def address(self) -> int:
        """Any that the port takes, those past the last tap too."""
        return int(self.rng.integers(1 << self.structure.address_bits))

    def read_some(self, after: int | None = None) -> None:
        self.add(Read((0, self.address(), self.weights - 1), after=after))

    def check_flags(self) -> None:
        """Flags are compared whenever the core is at rest. Clearing them keeps the next telling."""
        self.add(ClearFlags())

    def finish(self, traffic: Traffic) -> Scenario:
        self.add(Read())
        events = self._sent_early() if self.aligned else self._events
        seed = int(self.rng.integers(2**31))
        return Scenario(self.name, tuple(events), traffic, seed, self.power_up)

    def _sent_early(self) -> list[Event]:
        lead = self.structure.lead
        if not lead:
            return self._events
        assert not any(isinstance(event, Reset) for event in self._events)
        silence = np.zeros((-(-lead // self.every) * self.every, self.lines.inputs), np.int64)
        x, d = widened(self.rng, self.lines, silence, silence[:, 0])
        events = [Samples(x, d, Controls(freeze=1)), *self._events]
        blocks = {n: event for n, event in enumerate(events) if isinstance(event, Samples)}
        ends = np.cumsum([len(block.d) for block in blocks.values()])[:-1]
        x = np.roll(np.concatenate([b.x for b in blocks.values()]), -self.lines.delay, 0)
        d = np.roll(np.concatenate([b.d for b in blocks.values()]), -self.structure.error.delay, 0)
        for n, x_part, d_part in zip(blocks, np.split(x, ends), np.split(d, ends), strict=True):
            events[n] = replace(blocks[n], x=x_part, d=d_part)
        return events
