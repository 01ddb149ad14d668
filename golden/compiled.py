"""The compiled twin of `Model`: its delay lines, and the hand-over to the kernel."""

import numpy as np

from ..design import Design
from ..design.structure import SignError
from .arithmetic import Codes
from .base import BitExactModel, Columns, Integers
from .kernel import backoff, feedback, general_loop, kalman, loop, state
from .kernel.control import OPEN, Air, filter_path
from .kernel.dc_blocker import block_dc
from .kernel.tap import narrowest_word
from .results import Outputs

# Copies of this many samples stay in the cache.
_CHUNK = 1 << 17


class CompiledModel(BitExactModel):
    """Gives the same codes as `Model`, with vector instructions across the taps."""

    _x_history: Integers
    _path_history: Integers
    _filtered_history: Integers
    _d_history: Integers
    _dc_totals: Codes

    def __init__(self, design: Design) -> None:
        structure, lines = design.structure, design.structure.lines
        self._general = None
        if general_loop.is_needed(structure):
            self._core, self._general = general_loop.lower(structure)
        else:
            self._core = state.lower(structure, narrowest_word(structure))
        # The kernel's place for each address: its taps are oldest first, and the inputs in turn.
        places = np.arange(len(self._core.weights)).reshape(lines.taps, lines.inputs, lines.parts)
        fed_back = np.arange(places.size, structure.weight_count)
        self._places = np.append(places[::-1].swapaxes(0, 1), fed_back)
        super().__init__(design)

    @property
    def weights(self) -> Codes:
        return np.concatenate([self._core.weights, self._fed_back.ravel()])[self._places]

    @property
    def protecting(self) -> bool:
        return bool(self._core.state["kalman"]["protecting"][0])

    @property
    def state(self) -> dict[str, int]:
        """The sums and counts that outlive a sample, each under the name of its part."""
        records = [self._core.state[0], *([self._general.state[0]] if self._general else [])]
        found = {
            f"{part}.{name}": int(record[part][name])
            for record in records
            for part in record.dtype.names
            for name in record[part].dtype.names or ()
        }
        found |= {f"offset.{n}": total for n, total in enumerate(self._dc_totals.tolist())}
        found["input.d"] = self._last_d
        return found | {
            f"tone.{signal}.{lag}": total
            for signal, lag, total in backoff.correlations(self._core.backoff)
        }

    @property
    def _fed_back(self) -> Codes:
        """A view of the feedback's weights."""
        parts = self._structure.parts
        return self._general.feedback.weights[:, :parts] if self._general else np.zeros(0, np.int64)

    def _trace(
        self, x: Integers, d: Integers, stops: Integers, controls: Columns
    ) -> tuple[Outputs, Codes]:
        steady = all(column.strides == (0,) for column in controls.values())
        table = np.zeros(min(len(d), 1) if steady else len(d), state.CONTROL)
        for name, column in controls.items():
            table[name] = column[: len(table)]
        y, e, lms_step = (np.empty(shape, np.int32) for shape in (d.shape, d.shape, len(d)))
        # The kernel writes these only for a core that has them: fresh pages take time.
        decision, *status = (np.zeros(shape, np.int32) for shape in (d.shape, len(d), len(d)))
        outputs = (y, e, decision, lms_step, *status)
        counts = np.zeros(len(state.Flag), np.int64)
        weights = np.zeros((len(stops), len(self._places)), np.int64)
        for start in range(0, max(len(d), 1), _CHUNK):
            rows = slice(*stops.searchsorted([start + (start > 0), start + _CHUNK + 1]))
            chunk = slice(start, start + _CHUNK)
            block = state.Block._make(
                [
                    history := self._with_history(x[chunk]),
                    self._filtered(history, len(d[chunk])),
                    *self._reference(d[chunk]),
                    table if steady else table[chunk],
                    *(output[chunk].ravel() for output in outputs),
                    counts,
                    stops[rows] - start,
                    weights[rows],
                ]
            )
            if self._general:
                general_loop.run(self._core, self._general, block)
            else:
                loop.run(self._core, block)
        for name, number in zip(vars(self.saturations), counts.tolist(), strict=True):
            setattr(self.saturations, name, getattr(self.saturations, name) + number)
        return Outputs(*outputs), weights[:, self._places]

    def _with_history(self, x: Integers) -> Integers:
        samples, parts = x.reshape(-1, self._x_history.shape[1]), self._structure.parts
        joined = np.concatenate([self._x_history, samples], dtype=self._x_history.dtype)
        self._block_dc(joined[len(self._x_history) :], self._dc_totals[:-parts])
        self._x_history = joined[len(samples) :]
        return joined.ravel()

    def _filtered(self, history: Integers, count: int) -> Integers:
        """What the update multiplies. For the sign of the error, the kernel fills it in."""
        lines = self._structure.lines
        if not (lines.path or isinstance(self._structure.update, SignError)):
            return history
        entering = np.empty(count * lines.columns, history.dtype)
        joined = np.concatenate([self._filtered_history, entering])
        self._filtered_history = joined[len(entering) :]
        if path := lines.path:
            x = np.concatenate([self._path_history, history[lines.taps :][:count]], dtype=np.int32)
            last_first = np.array(path.coefficients[::-1], np.int32)
            filter_path(x, last_first, path.shift, self._core.sample_max, joined[lines.taps :])
            self._path_history = x[count:]
        return joined

    def _reference(self, d: Integers) -> tuple[Integers, Air]:
        parts = self._structure.parts
        joined = np.concatenate([self._d_history, d.reshape(-1, parts)], dtype=np.int32)
        self._block_dc(joined[len(self._d_history) :], self._dc_totals[-parts:])
        self._d_history = joined[len(d) :]
        if len(d):
            self._last_d = int(joined[len(d) - 1, 0])
        return joined[: len(d)].ravel(), OPEN

    def _block_dc(self, codes: Integers, totals: Codes) -> None:
        if (shift := self._structure.dc_shift) is not None:
            block_dc(codes, totals, shift, self._structure.formats.sample.max)

    def _store(self, address: int, code: int) -> None:
        place, forward = self._places[address], self._core.weights
        if place < len(forward):
            forward[place] = code
        else:
            self._fed_back.flat[place - len(forward)] = code

    def _clear_delay_lines(self) -> None:
        lines, word = self._structure.lines, self._core.weights.dtype
        held, columns = (
            lines.delay * lines.samples_per_symbol + lines.taps,
            lines.inputs * lines.parts,
        )
        self._x_history = np.zeros((held, columns), word)
        self._filtered_history = np.zeros(lines.taps * columns, word)
        if lines.path:
            self._path_history = np.zeros(len(lines.path.coefficients) - 1, np.int32)
        self._d_history = np.zeros((self._structure.error.delay, lines.parts), np.int32)
        self._last_d = 0
        self._dc_totals = np.zeros(columns + lines.parts, np.int64)
        for kept in (self._core.state, self._core.backoff.meters, self._core.idle.symbols):
            kept.fill(0)
        if self._general:
            feedback.reset(self._general.feedback)

    def _restart_adaptation(self) -> None:
        forward = self._structure.forward_weights
        self._core.weights[self._places[: len(forward)]] = forward
        self._core.state["schedule"].fill(0)
        if self._core.kalman:
            kalman.restart(self._core.kalman, self._core.state["kalman"])
        if self._general:
            general_loop.restart(self._general)

    def _drop_updates(self) -> None:
        self._core.in_flight.fill(0)
        if self._general:
            self._general.feedback.in_flight.fill(0)
