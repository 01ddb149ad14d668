"""Runs samples through a core's netlist at full rate, and checks each output against the model."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ...common.errors import CheckError
from ...design import Design
from ...golden.compiled import CompiledModel
from ...hdl.registers_map import register_map
from ...hdl.top import top_ports
from ...signals.scenario import Samples
from ..netlist.netlist import ONE, Netlist
from ..netlist.simulator import CLOCKS_PER_WORD, Simulator
from ..netlist.words import ALL, Words, pack, transpose, unpack

_CLOCKS_AT_ONCE = 32 * CLOCKS_PER_WORD
_WORDS_AT_ONCE = 2**22
_BUS_CLOCKS = 32


def word_edges(clocks: int) -> NDArray[np.int64]:
    """How `clocks` in a row are shared among trace words."""
    words = -(-clocks // CLOCKS_PER_WORD)
    return np.arange(words + 1) * clocks // words


class Drive:
    """Runs side by side, all of one length, from random power-up values and one clock of reset."""

    def __init__(self, design: Design, netlist: Netlist, runs: Sequence[Samples]) -> None:
        self._design, self._netlist, self._runs = design, netlist, runs
        self._simulator = Simulator(netlist)
        interface, self._per_beat = design.interface, design.timing.samples_per_clock
        self._fields = [run.fields(interface) for run in runs]
        self._beats = len(self._fields[0])
        columns = (run.controls.columns(interface, len(run.d)).items() for run in runs)
        self._controls = [{name: c[:: self._per_beat] for name, c in own} for own in columns]
        self._checker = _Checker(design, netlist, runs)
        self._watch = np.append(np.arange(netlist.first_gate, dtype=np.uint32), self._checker.nets)
        self._fed = 0

        self._idle = np.zeros((1, netlist.first_flop - ONE - 1), np.uint64)
        for port in top_ports(design):
            if port.name in netlist.inputs:
                self._set(self._idle, port.name, np.array([[port.default]]))
        start = self._idle.repeat(1 + design.timing.reset_clocks, axis=0)
        self._set(start[:1], "rst", np.array([[1]]))
        self._simulator.run(start[:1], self._watch)
        if design.build.bus:
            self._write_settings()
        self._before = self._simulator.run(start[1:], self._watch)[-1:]

    def advance(self, samples: int) -> Iterator[tuple[Words, NDArray[np.int64]]]:
        """Feed samples. Yields trace words, shaped (runs, words, nets), and their clocks."""
        period, sources = self._design.timing.clocks_per_sample, self._netlist.first_gate
        edges = word_edges(samples // self._per_beat * period) + self._fed * period
        self._fed += samples // self._per_beat
        step = max(min(_CLOCKS_AT_ONCE, _WORDS_AT_ONCE // sources) // CLOCKS_PER_WORD, 1)
        for first in range(0, len(edges) - 1, step):
            part = edges[first : first + step + 1]
            seen = self._simulator.run(self._inputs(part[0], part[-1]), self._watch)
            self._checker.take(seen[:, sources:])
            rows = np.concatenate([self._before, seen])
            self._before = seen[-1:]
            words = [
                transpose(rows[a : b + 1], len(self._runs))[:, :sources]
                for a, b in zip(part[:-1] - part[0], part[1:] - part[0], strict=True)
            ]
            yield np.stack(words, axis=1), np.diff(part)

    def finish(self) -> None:
        """Wait for the last results, and check that there was one for each sample."""
        timing = self._design.timing
        idle = self._idle.repeat(timing.latency + timing.clocks_per_sample, axis=0)
        self._checker.take(self._simulator.run(idle, self._checker.nets))
        if self._checker.taken != self._beats:
            raise CheckError(
                f"the gate netlist gave {self._checker.taken} results for {self._beats} samples"
            )

    def _write_settings(self) -> None:
        """Each run's first settings go over the bus, and hold for the whole run."""
        registers = register_map(self._design)
        for name in (setting.name for setting in self._design.interface.settings):
            register = registers[name]
            words = np.array([register.split(int(run[name][0])) for run in self._controls])
            for address, data in zip(register.addresses(), words.T, strict=True):
                request = self._idle.copy()
                ports = {"awaddr": address, "wdata": data, "awvalid": 1, "wvalid": 1}
                for port, values in ports.items():
                    self._set(request, f"s_axil_{port}", np.atleast_2d(values))
                self._hold_until("s_axil_awready", request)
                self._hold_until("s_axil_bvalid", self._idle)

    def _hold_until(self, port: str, inputs: Words) -> None:
        for _ in range(self._design.timing.reset_clocks + _BUS_CLOCKS):
            if self._simulator.run(inputs, self._netlist.outputs[port])[0, 0] == ALL:
                return
        raise CheckError(f"the gate netlist never raised {port}")

    def _inputs(self, first: int, end: int) -> Words:
        """A sample is offered for one clock, as an ADC would, and its data then stays."""
        design = self._design
        sample, phase = np.divmod(np.arange(first, end), design.timing.clocks_per_sample)
        span = slice(sample[0], sample[-1] + 1)
        words = self._idle.repeat(span.stop - span.start, axis=0)

        fields = np.stack([run[span] for run in self._fields], 2)
        data = [pack(field, design.interface.field_bits) for field in fields.swapaxes(0, 1)]
        words[:, self._columns("s_axis_tdata")] = np.hstack(data)
        for port in self._controls[0].keys() & self._netlist.inputs.keys():
            self._set(words, port, np.column_stack([c[port][span] for c in self._controls]))

        words = words[sample - sample[0]]
        words[phase == 0, self._columns("s_axis_tvalid")] = ALL
        return words

    def _columns(self, port: str) -> NDArray[np.uint32]:
        return self._netlist.inputs[port] - (ONE + 1)

    def _set(self, words: Words, port: str, values: NDArray[np.integer]) -> None:
        columns = self._columns(port)
        words[:, columns] = pack(values, len(columns))


class _Checker:
    def __init__(self, design: Design, netlist: Netlist, runs: Sequence[Samples]) -> None:
        interface = design.interface
        self._results = interface.fields_out
        ports = [netlist.outputs[f.port][f.low :][: interface.width_of(f)] for f in self._results]
        self._edges = np.cumsum([1, *map(len, ports)])
        self.nets = np.concatenate([netlist.outputs["m_axis_tvalid"], *ports])
        self._expected = [
            CompiledModel(design).process(r.x, r.d, r.controls).fields(interface) for r in runs
        ]
        self.taken = 0

    def take(self, seen: Words) -> None:
        results = seen[seen[:, 0] != 0]
        span = slice(self.taken, self.taken + len(results))
        if span.stop > len(self._expected[0][self._results[0].name]) or np.any(
            results[:, 0] != ALL
        ):
            raise CheckError(f"the gate netlist gave a stray result after sample {self.taken}")
        faults = []
        for place, field in enumerate(self._results):
            expected = np.column_stack([run[field.name][span] for run in self._expected])
            got = unpack(results[:, slice(*self._edges[place : place + 2])], signed=field.is_sample)
            # Spare simulations repeat the runs from other power-up values.
            expected = expected[:, np.arange(got.shape[1]) % expected.shape[1]]
            for row, run in np.argwhere(got != expected)[:1]:
                faults.append((span.start + row, place, expected[row, run], got[row, run]))
        if faults:
            sample, place, wanted, given = min(faults)
            raise CheckError(
                f"the gate netlist differs from the model at sample {sample}: "
                f"{self._results[place].name} should be {wanted} and is {given}"
            )
        self.taken = span.stop
