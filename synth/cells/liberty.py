"""Picks from a Liberty file one cell for each gate, and a flip-flop."""

import codecs
import contextlib
import gzip
import io
import math
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import permutations
from pathlib import Path

import numpy as np

from ...common.errors import InputError
from .library import Cell, Library, Pin, Reals, Table
from .logic import Gate, truth_table
from .syntax import Group, parse

BUFFER_FANOUT = 16

_GATES = {(len(gate.pins), truth_table(gate.function, gate.pins)): gate for gate in Gate}
_PREFIXES = {"": 1.0, "m": 1e-3, "u": 1e-6, "n": 1e-9, "p": 1e-12, "f": 1e-15}
_SLEW_AXES = ("input_net_transition", "input_transition_time")
_LOAD_AXIS = "total_output_net_capacitance"
_SPECIAL_CELLS = ("dont_use", "pad_cell", "is_level_shifter", "is_isolation_cell", "always_on")


def read_liberty(path: Path | str) -> Library:
    """Read a Liberty file with look-up tables, plain or gzipped. A bad one raises `InputError`."""
    try:
        data = Path(path).read_bytes()
        if data.startswith(b"\x1f\x8b"):
            data = gzip.decompress(data)
        wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = io.TextIOWrapper(io.BytesIO(data), "utf-16" if wide else "utf-8-sig", "replace")
        return _Reader(parse(text.read())).library()
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError(f"cannot use {path}: it is cut short or damaged") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except ValueError as error:
        raise InputError(f"cannot use {path}: {error}") from None


class _Reader:
    def __init__(self, library: Group) -> None:
        self._library = library
        self._templates = {g.name: g for g in library.groups if g.kind.endswith("_template")}

    def library(self) -> Library:
        gates: dict[Gate, list[Cell]] = defaultdict(list)
        flops: list[Cell] = []
        for group in self._library.all("cell"):
            if any(group.get(key) == "true" for key in _SPECIAL_CELLS):
                continue
            try:
                if group.all("ff"):
                    flops += self._as_flop(group)
                else:
                    for gate, cell in self._as_gate(group):
                        gates[gate].append(cell)
            except ValueError as error:
                raise ValueError(f"cell {group.name}: {error}") from None

        needs = {
            "an inverter": Gate.INV in gates,
            "a buffer": Gate.BUF in gates,
            "a two-input NAND": Gate.NAND2 in gates,
            "a rising-edge flip-flop": flops,
        }
        if missing := [what for what, found in needs.items() if not found]:
            raise ValueError(f"it lacks {', '.join(missing)} with delay and power tables")

        chosen = {gate: min(gates[gate], key=_size) for gate in sorted(gates)}
        # Buffers serve only to fan a net out, so the best for that job is taken, not the least.
        load = BUFFER_FANOUT * chosen[Gate.NAND2].inputs[0].capacitance
        chosen[Gate.BUF] = min(
            gates[Gate.BUF], key=lambda cell: cell.area * float(cell.delay.at(0, load))
        )
        library = Library(self._library.name, self._voltage(), chosen, min(flops, key=_size))
        if library.tick <= 0:
            raise ValueError(f"its inverter, {chosen[Gate.INV].name}, has no delay")
        return library

    def _as_gate(self, cell: Group) -> list[tuple[Gate, Cell]]:
        inputs, outputs = _pins(cell, "input"), _pins(cell, "output")
        if len(outputs) != 1 or not 1 <= len(inputs) <= 3 or outputs[0].get("three_state"):
            return []
        for order in permutations(inputs):
            table = _table_or_none(outputs[0].get("function"), [pin.name for pin in order])
            if table is not None and (gate := _GATES.get((len(order), table))) is not None:
                return [(gate, made) for made in self._cell(cell, order, order, outputs, {})]
        return []

    def _as_flop(self, cell: Group) -> list[Cell]:
        state, inputs = cell.all("ff")[0], {pin.name: pin for pin in _pins(cell, "input")}
        data, clock = (inputs.pop(state.get(k).strip("() "), None) for k in _FLOP_ROLES)
        ties = {}
        for expression in (state.get("clear"), state.get("preset")):
            for name in inputs:
                if (table := _table_or_none(expression, [name])) in (0b01, 0b10):
                    ties[name] = table & 1
        stored = state.name.split(",")[0].strip()
        outputs = sorted(
            _pins(cell, "output"), key=lambda pin: pin.get("function").strip("() ") != stored
        )
        if not (data and clock and outputs and set(ties) == set(inputs)):
            return []
        if outputs[0].get("function").strip("() ") != stored:
            return []
        return self._cell(cell, [data, clock], [clock], outputs, ties)

    def _cell(
        self,
        cell: Group,
        inputs: Sequence[Group],
        causes: Sequence[Group],
        outputs: Sequence[Group],
        ties: dict[str, int],
    ) -> list[Cell]:
        """The cell, or nothing if it is not characterised. Only the first output is loaded."""
        arcs = [arc for pin in causes for arc in _related(outputs[0].all("timing"), pin)]
        delays = self._tables(arcs, ("cell_rise", "cell_fall"), self._unit("time_unit"))
        slews = self._tables(arcs, ("rise_transition", "fall_transition"), self._unit("time_unit"))
        if not (delays and slews and outputs[0].all("internal_power")):
            return []

        energies: list[Table] = []
        for output in outputs:
            by_cause = [_related(output.all("internal_power"), pin) for pin in causes]
            energy = _mean([self._energy(groups) for groups in by_cause if groups])
            energies.append(energy.on(energy.slews, np.zeros(1)) if energies else energy)
        pins = tuple(
            Pin(pin.name, self._capacitance(pin), self._energy(pin.all("internal_power")))
            for pin in inputs
        )
        figures = cell.name, _number(cell, "area"), self._leakage(cell)
        tables = _mean(delays), _mean(slews), _sum(energies)
        return [Cell(*figures, pins, outputs[0].name, *tables, ties)]

    def _energy(self, groups: list[Group]) -> Table:
        """Of one toggle. Supply rails add up; the states of other pins are averaged over."""
        unit = self._unit("capacitive_load_unit") * self._unit("voltage_unit") ** 2
        rails = []
        for rail in sorted({group.get("related_pg_pin") for group in groups}):
            own = [group for group in groups if group.get("related_pg_pin") == rail]
            own = [group for group in own if not group.get("when")] or own
            # `power` stands for a rise and for a fall.
            tables = self._tables(own, ("rise_power", "fall_power", "power", "power"), unit)
            rails.append(_sum(tables, 1 / (2 * len(own))))
        return _sum(rails)

    def _tables(self, groups: Iterable[Group], kinds: Sequence[str], unit: float) -> list[Table]:
        return [self._table(t, unit) for group in groups for kind in kinds for t in group.all(kind)]

    def _table(self, table: Group, unit: float) -> Table:
        template = self._templates.get(table.name, Group("", ""))
        variables = [template.get(f"variable_{n}") for n in (1, 2, 3)]
        axes = {
            variable: _numbers(table.get(f"index_{n}") or template.get(f"index_{n}"))
            for n, variable in enumerate(variables, 1)
            if variable
        }
        values, shape = _numbers(table.get("values")), [len(axis) for axis in axes.values()]
        rising = all(np.all(np.diff(axis) > 0) for axis in axes.values())
        if not values.size or values.size != math.prod(shape) or not rising:
            raise ValueError(f"its {table.kind} table does not fit the template {table.name}")

        # Any other axis is the load on a second output, which we leave open.
        kept = [name for name in axes if name in (*_SLEW_AXES, _LOAD_AXIS)]
        values = values.reshape(shape)[tuple(slice(None) if name in kept else 0 for name in axes)]
        slews = next((axes[name] for name in _SLEW_AXES if name in axes), np.zeros(1))
        loads = axes.get(_LOAD_AXIS, np.zeros(1))
        return Table(
            slews * self._unit("time_unit"),
            loads * self._unit("capacitive_load_unit"),
            (values.T if kept[:1] == [_LOAD_AXIS] else values).reshape(len(slews), -1) * unit,
        )

    def _capacitance(self, pin: Group) -> float:
        edges = [key for key in ("rise_capacitance", "fall_capacitance") if pin.get(key)]
        if pin.get("capacitance") or edges:
            keys = ["capacitance"] if pin.get("capacitance") else edges
            value = sum(_number(pin, key) for key in keys) / len(keys)
        else:
            value = _number(self._library, "default_input_pin_cap")
        return value * self._unit("capacitive_load_unit")

    def _leakage(self, cell: Group) -> float:
        states: dict[str, float] = defaultdict(float)
        for group in cell.all("leakage_power"):
            states[group.get("when")] += _number(group, "value")
        if cell.get("cell_leakage_power"):
            value = _number(cell, "cell_leakage_power")
        elif states:
            value = states.get("", sum(states.values()) / len(states))
        else:
            value = _number(self._library, "default_cell_leakage_power")
        return value * self._unit("leakage_power_unit")

    def _voltage(self) -> float:
        for group in self._library.all("operating_conditions"):
            if group.name == self._library.get("default_operating_conditions"):
                return _number(group, "voltage") * self._unit("voltage_unit")
        return _number(self._library, "nom_voltage") * self._unit("voltage_unit")

    def _unit(self, key: str) -> float:
        """The file's unit, in ours."""
        letter, ours, default = _UNITS[key]
        text = (self._library.get(key) or default).lower()
        match = re.fullmatch(rf'"?(\d+\.?\d*)[\s,"]*([munpf]?){letter}"?', text)
        if not match:
            raise ValueError(f"the library's {key} is missing or not understood")
        return float(match[1]) * _PREFIXES[match[2]] / ours


_FLOP_ROLES = ("next_state", "clocked_on")
_UNITS = {
    "time_unit": ("s", 1e-9, "1ns"),
    "voltage_unit": ("v", 1.0, "1V"),
    "capacitive_load_unit": ("f", 1e-12, ""),
    "leakage_power_unit": ("w", 1e-9, ""),
}


def _size(cell: Cell) -> tuple[float, float, str]:
    return cell.area, sum(pin.capacitance for pin in cell.inputs), cell.name


def _pins(cell: Group, direction: str) -> list[Group]:
    return [
        Group("pin", name.strip(), pin.attributes, pin.groups)
        for pin in cell.all("pin")
        for name in pin.name.split(",")
        if pin.get("direction") == direction
    ]


def _related(groups: list[Group], pin: Group) -> list[Group]:
    return [g for g in groups if pin.name in (g.get("related_pin").split() or [pin.name])]


def _table_or_none(expression: str, pins: Sequence[str]) -> int | None:
    try:
        return truth_table(expression, pins)
    except ValueError:
        return None


def _number(group: Group, key: str) -> float:
    values = _numbers(group.get(key))
    if values.size != 1:
        raise ValueError(f"{key} is missing")
    return float(values[0])


def _numbers(text: str) -> Reals:
    with contextlib.suppress(ValueError):
        values = np.array(re.findall(r'[^\s,"\\]+', text), np.float64)
        if np.isfinite(values).all():
            return values
    raise ValueError(f"{text[:30]!r} is not a finite number, or a list of them")


def _sum(tables: Sequence[Table], scale: float = 1.0) -> Table:
    zero = np.zeros(1)
    slews = np.unique(np.concatenate([zero, *(table.slews for table in tables)]))
    loads = np.unique(np.concatenate([zero, *(table.loads for table in tables)]))
    total = sum((table.on(slews, loads).values for table in tables), 0 * np.outer(slews, loads))
    return Table(slews, loads, total * scale)


def _mean(tables: Sequence[Table]) -> Table:
    return _sum(tables, 1 / max(len(tables), 1))
