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
    With `axes`, a complex core is used as a real one, so that exact codes stay exact: x and the
    weights each lie on the axis given, 0 for I or 1 for Q, and d on that of their product.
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
        # A long run should not repeat what a normal one has tried.
        self.rng = np.random.default_rng([seed, zlib.crc32(name.encode()) + (length == "long")])
        self.sample, self.weight = design.formats.sample, design.formats.weight
        self.mu = design.steps.lms_format
        self.aligned = True
        self.power_up = False
        self.axes: tuple[int, int] | None = None
        self.per_beat = design.timing.samples_per_clock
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

    def whole_echo(self, turns: int, response: stimuli.Reals) -> tuple[Codes, Codes]:
        """The same for `send_rows`. A complex channel has its own angle in each tap."""
        lines, count = self.lines, turns * self.every
        if lines.columns == lines.inputs:
            return self.echo(count, response)
        rows = count * lines.samples_per_symbol
        x = np.stack([self.echo(rows, response)[0] for _ in range(lines.parts)], axis=-1)
        real = x * np.float64(self.sample.lsb)
        angles = self.rng.uniform(0, math.tau * (lines.parts - 1), len(response))
        heard = sum(
            1j**part * unit * channels.through(real[..., part], response * share(angles))
            for part in range(lines.parts)
            for unit, share in ((1, np.cos), (1j, np.sin))
        )
        newest = np.asarray(heard)[lines.samples_per_symbol - 1 :: lines.samples_per_symbol]
        d = np.column_stack([newest.real, newest.imag][: lines.parts])
        d += self.rng.normal(0, d.std() / 100, d.shape)
        return x.reshape(count, -1), stimuli.to_codes(d, self.sample)

    # Events

    def add(self, event: Event) -> None:
        if self.weight_access or not isinstance(event, Read | Load):
            self._events.append(event)

    def send(self, x: ArrayLike, d: ArrayLike, /, **controls: Any) -> None:
        """One `x` column goes to every input, and one `d` goes with every sample."""
        x, d = self._rows(x, d)
        if self.every > 1:
            # Each takes its turn, and each other place in a turn gets them all in another order.
            rows = self.rng.permuted(np.tile(np.arange(len(d))[:, None], self.every), axis=0)
            rows[:, -1] = np.arange(len(d))
            x, d = x[rows.ravel()], d[rows.ravel()]
        self.send_rows(x, d, **self.for_turns(controls))

    def send_in_order(self, x: ArrayLike, d: ArrayLike, /, **controls: int) -> None:
        """As `send`, but with nothing between the samples. Zeros fill each symbol, and the last
        turn."""
        x, d = self._rows(x, d)
        x = x * (np.arange(x.shape[1]) >= x.shape[1] - self.lines.inputs * self.lines.parts)
        spare = (0, -len(d) % self.every), (0, 0)
        self.send_rows(np.pad(x, spare), np.pad(d.reshape(len(d), -1), spare), **controls)

    def send_rows(self, x: ArrayLike, d: ArrayLike, /, **controls: Any) -> None:
        """Every code of every symbol, as it is. A slicer trains, unless `train` is given."""
        x, d = np.reshape(x, (-1, self.lines.columns)), np.reshape(d, (-1, self.lines.parts))
        pins = Controls(**{"train": 1, **controls})
        self.add(Samples(x, d if self.lines.parts > 1 else d[:, 0], pins))

    def send_noise(self, count: int, **controls: Any) -> None:
        """x and d that use every bit."""
        self.send_rows(*self.noise(count * self.every), **self.for_turns(controls))

    def noise(self, rows: int) -> tuple[Codes, Codes]:
        x = self.uniform(self.sample, (rows, self.lines.columns))
        return x, self.uniform(self.sample, (rows, self.lines.parts))

    def for_turns(self, controls: dict[str, Any]) -> dict[str, Any]:
        """From controls for each turn to those for each of its samples."""
        return {n: np.repeat(c, self.every) if np.ndim(c) else c for n, c in controls.items()}

    def _rows(self, x: ArrayLike, d: ArrayLike) -> tuple[Codes, Codes]:
        columns = np.asarray(x, np.int64).reshape(np.shape(x)[0], -1)
        columns = np.broadcast_to(columns, (len(columns), self.lines.inputs))
        references = np.broadcast_to(np.asarray(d, np.int64), len(columns))
        x, d = widened(self.rng, self.lines, columns, references)
        if self.axes is None:
            return x, d
        of_x, of_d = np.eye(2, dtype=np.int64)[[self.axes[0], sum(self.axes)]]
        return np.kron(x[:, ::2], of_x), np.outer(references, of_d)

    def address_of(self, tap: int) -> int:
        return tap * self.lines.parts + (self.axes[1] if self.axes else 0)

    def load(self, tap: int, code: int) -> None:
        self.add(Load(self.address_of(tap), code))

    def load_all(self, codes: ArrayLike) -> None:
        """Without `axes`, a code goes to both parts. Feedback taps take the first codes again."""
        every = np.resize(np.repeat(codes, self.lines.parts), self.weights)
        if self.axes:
            every[1 - self.axes[1] :: 2] = 0
        for address, code in enumerate(every.tolist()):
            self.add(Load(address, code, after=1 if address else None))

    def address(self) -> int:
        """Any that the port takes, those past the last tap too."""
        return int(self.rng.integers(1 << self.structure.address_bits))

    def read_some(self, after: int | None = None) -> None:
        self.add(Read((self.address_of(0), self.address(), self.weights - 1), after=after))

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
