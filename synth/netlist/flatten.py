"""Yosys's mapped modules, instanced into one heap of cells."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...common.errors import ToolError
from ...hdl.export.hierarchy import VerilogModule
from ...hdl.roles import Role
from ..cells.logic import PINS, Gate
from .blocks import BLOCKS, SHARED
from .netlist import CLOCK, ONE, ZERO, Nets, Ram, RamPort, Scope

FLOP = len(Gate)
"""A flip-flop's kind. Its data is on the first pin."""
UNDECIDED = -1
"""In place of a block, for a cell that takes the block of what it feeds."""

_CONSTANT_CELLS = {"ZERO": ZERO, "ONE": ONE}


@dataclass(eq=False)
class Heap:
    """Cells in no order, on nets with gaps in their numbers. A net with no driver is low."""

    name: str
    nets: int
    inputs: dict[str, Nets]
    outputs: dict[str, Nets]
    kinds: NDArray[np.uint8]
    fanin: Nets
    """Shape (cells, 3)."""
    driven: Nets
    blocks: NDArray[np.int8]
    taps: NDArray[np.int32]
    rams: list[Ram]
    scopes: list[Scope]

    def renumber(self, new: Nets) -> None:
        self.fanin, self.driven = new[self.fanin], new[self.driven]
        self.rams = [_moved(ram, new.__getitem__) for ram in self.rams]
        for signals in (self.inputs, self.outputs, *(scope.signals for scope in self.scopes)):
            signals.update({name: new[nets] for name, nets in signals.items()})


@dataclass(eq=False)
class _Module:
    """One module's own contents. Nets keep Yosys's numbers, which start at 2."""

    nets: int
    ports: dict[str, tuple[str, Nets]]
    signals: dict[str, Nets]
    cells: NDArray[np.int64] = field(init=False)
    """Rows of kind, three inputs, output and block."""
    constants: list[tuple[int, int]] = field(default_factory=list)
    rams: list[Ram] = field(default_factory=list)
    children: list[tuple[str, str, dict[str, Nets]]] = field(default_factory=list)


def flatten(modules: dict[str, Any], written: VerilogModule) -> Heap:
    """`modules` is what Yosys made of the module `written`."""
    roles, top = {module.name: module.roles for module in written.with_submodules()}, written.name
    templates = {
        name: _read_module(module, modules, roles.get(name, {})) for name, module in modules.items()
    }
    parts: list[tuple[NDArray[Any], ...]] = []
    joins: list[tuple[Nets, Nets]] = []
    rams: list[Ram] = []
    scopes: list[Scope] = []
    nets = 0

    def place(name: str, path: tuple[str, ...], block: int, tap: int) -> Callable[[Any], Nets]:
        nonlocal nets
        module, offset = templates[name], nets
        nets += module.nets

        def moved(local: Any) -> Nets:
            return np.where(local > ONE, local + offset, local).astype(np.uint32)

        cells = module.cells
        blocks = np.where(cells[:, 5] == UNDECIDED, block, cells[:, 5])
        taps = np.full(len(cells), tap, np.int32)
        kinds = cells[:, 0].astype(np.uint8)
        parts.append((kinds, moved(cells[:, 1:4]), moved(cells[:, 4]), blocks.astype("i1"), taps))
        joins.extend((moved(np.array([n])), np.array([c], "u4")) for n, c in module.constants)
        rams.extend(replace(_moved(ram, moved), path=path + ram.path) for ram in module.rams)
        if not name.startswith("$"):
            scopes.append(Scope(path, {key: moved(bits) for key, bits in module.signals.items()}))

        own = roles.get(name, {})
        own_blocks = _blocks(own)
        numbers = {each: n for n, each in enumerate(k for k in own if own[k] == Role.TAP)}
        for instance, kind, connections in module.children:
            inside = place(
                kind, (*path, instance), own_blocks.get(instance, block), numbers.get(instance, tap)
            )
            for port, bits in connections.items():
                direction, pins = templates[kind].ports[port]
                pair = inside(pins[: len(bits)]), moved(bits)
                joins.append(pair if direction == "input" else pair[::-1])
        return moved

    place(top, (), UNDECIDED, SHARED)
    inputs, outputs = (
        {name: bits for name, (way, bits) in templates[top].ports.items() if way == direction}
        for direction in ("input", "output")
    )
    inputs.pop(CLOCK, None)
    kinds, fanin, driven, blocks, taps = (np.concatenate(c) for c in zip(*parts, strict=True))
    heap = Heap(top, nets, inputs, outputs, kinds, fanin, driven, blocks, taps, rams, scopes)
    heap.renumber(_drivers(nets, joins))
    return heap


def _drivers(nets: int, joins: list[tuple[Nets, Nets]]) -> Nets:
    """For each net, the one at the head of its chain of port connections."""
    driver = np.arange(nets, dtype=np.uint32)
    for sinks, sources in joins:
        driver[sinks] = sources
    driver[[ZERO, ONE]] = ZERO, ONE
    for _ in range(nets.bit_length()):
        driver, before = driver[driver], driver
        if np.array_equal(driver, before):
            break
    return driver


def _blocks(roles: Mapping[str, Role]) -> dict[str, int]:
    return {name: BLOCKS[role] for name, role in roles.items() if role in BLOCKS}


def _read_module(
    source: dict[str, Any], modules: dict[str, Any], roles: Mapping[str, Role]
) -> _Module:
    wires = {name: _nets(wire["bits"]) for name, wire in source["netnames"].items()}
    ports = {name: (p["direction"], _nets(p["bits"])) for name, p in source["ports"].items()}
    cells = source["cells"]
    stored = {c["connections"]["Q"][0] for c in cells.values() if c["type"] == "$_DFF_P_"}
    registers = {
        name: bits
        for name, bits in wires.items()
        if not name.startswith(("$", "_")) and stored.issuperset(bits[bits > ONE].tolist())
        if bits.max(initial=0) > ONE
    }
    blocks = _blocks(roles)
    register_blocks: dict[int, int] = {
        bit: block
        for name, bits in registers.items()
        # A small RAM has become registers, one for each of its words.
        if (block := blocks.get(name.partition("[")[0])) is not None
        for bit in bits.tolist()
    }
    signals = {name: bits for name, (_, bits) in ports.items() if name != CLOCK} | registers
    module = _Module(
        1 + max([ONE, *(int(w.max(initial=0)) for w in wires.values())]), ports, signals
    )

    rows = []
    for name, cell in cells.items():
        kind, pins = cell["type"], cell["connections"]
        if kind in Gate.__members__:
            fanin = [_net(pins[pin][0]) if pin in pins else ZERO for pin in PINS]
            rows.append((Gate[kind], *fanin, pins["Y"][0], UNDECIDED))
        elif kind == "$_DFF_P_":
            output = pins["Q"][0]
            owner = register_blocks.get(output, UNDECIDED)
            rows.append((FLOP, _net(pins["D"][0]), ZERO, ZERO, output, owner))
        elif kind in _CONSTANT_CELLS:
            module.constants.append((pins["Y"][0], _CONSTANT_CELLS[kind]))
        elif kind == "$mem_v2":
            module.rams.append(_read_ram(name, cell))
        elif kind in modules:
            module.children.append((name, kind, {p: _nets(bits) for p, bits in pins.items()}))
        elif kind != "$scopeinfo":
            raise ToolError(f"Yosys left a cell that the gate netlist cannot hold: {kind}")
    module.cells = np.array(rows, np.int64).reshape(-1, 6)
    return module


def _read_ram(name: str, cell: dict[str, Any]) -> Ram:
    pins = {pin: _nets(bits) for pin, bits in cell["connections"].items()}
    depth, width, address_bits, readers, writers, clocked, transparent = (
        int(cell["parameters"][key], 2)
        for key in (
            *("SIZE", "WIDTH", "ABITS", "RD_PORTS", "WR_PORTS"),
            *("RD_CLK_ENABLE", "RD_TRANSPARENCY_MASK"),
        )
    )
    if clocked != (1 << readers) - 1 or writers != 1 or pins["RD_SRST"].any():
        raise ToolError(f"the gate netlist has no model for the ports of the RAM {name}")

    def port(side: str, n: int, enable: Nets) -> RamPort:
        address = pins[f"{side}_ADDR"][n * address_bits :][:address_bits]
        data = pins[f"{side}_DATA"][n * width :][:width]
        return RamPort(address, data, enable, side == "RD" and bool(transparent >> n & 1))

    reads = tuple(port("RD", n, pins["RD_EN"][n].repeat(width)) for n in range(readers))
    return Ram((name,), depth, width, reads, (port("WR", 0, pins["WR_EN"]),))


def _moved(ram: Ram, new: Callable[[Any], Nets]) -> Ram:
    def ports(old: Iterable[RamPort]) -> tuple[RamPort, ...]:
        return tuple(
            RamPort(new(p.address), new(p.data), new(p.enable), p.transparent) for p in old
        )

    return replace(ram, reads=ports(ram.reads), writes=ports(ram.writes))


def _net(bit: int | str) -> int:
    return bit if isinstance(bit, int) else int(bit == "1")


def _nets(bits: list[int | str]) -> Nets:
    return np.array([_net(bit) for bit in bits], np.uint32)
