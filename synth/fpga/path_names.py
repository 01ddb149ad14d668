"""A path through placed cells, told in the names of the Verilog."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from ...hdl.export import Verilog
from ...hdl.export.hierarchy import Place
from ...hdl.roles import Role
from .harness import CORE
from .results import CriticalPath
from .synthesis import SOURCE
from .timing import Step

_MULTIPLIERS = ("MULT18X18D", "SB_MAC16")
# What nextpnr adds to the name of a cell as it packs it.
_PACKED = re.compile(r"(_DFFLC|_LC|_DSP|_RAM|\$\w+)$")
_WORDS = {
    Role.CORE: "the controller",
    Role.ERROR: "the error stage",
    Role.EVENTS: "the event logic",
    Role.STEP: "the step stage",
    Role.TAP: "a tap",
}


class Names:
    """Yosys names a cell after any net nearby, so go by the source lines that it records."""

    def __init__(self, module: Mapping[str, Any], verilog: Verilog) -> None:
        self._cells = module["cells"]
        self._lines = verilog.text.splitlines()
        top = verilog.place()
        self._instances = {place.path: place for place in top.instances()}
        self._of_module = {place.module.name: place for place in self._instances.values()}
        self._taps = {tap.path: number for number, tap in enumerate(top.all(Role.TAP))}
        self._module_at, current = [], ""
        for line in self._lines:
            current = line.split()[1] if line.startswith("module ") else current
            self._module_at.append(current)
        self._nets: dict[int, list[tuple[str, str]]] = defaultdict(list)
        for name, net in module["netnames"].items():
            lines = (re.findall(r"\w+", self._lines[at]) for at in self._source_lines(net))
            words = next((words for words in lines if name.rpartition(".")[2] in words), None)
            if words:
                kind = next((kind for kind in ("reg", "input") if kind in words), "wire")
                for bit in net["bits"]:
                    self._nets[bit].append((kind, name))
        self._flip_flop_at = {
            cell["connections"]["D"][0]: name
            for name, cell in self._cells.items()
            if cell["type"].startswith("SB_DFF")
        }

    def describe(self, steps: Sequence[Step]) -> CriticalPath:
        spent = {"multiplier_ns": 0.0, "logic_ns": 0.0, "routing_ns": 0.0}
        blocks: list[str] = []
        for step in steps:
            name = self._unpacked(step.cell)
            multiplies = name is not None and self._cells[name]["type"] in _MULTIPLIERS
            kind = "multiplier" if multiplies else "logic" if step.cell else "routing"
            spent[f"{kind}_ns"] += step.ns
            if name and step is not steps[0] and step is not steps[-1]:
                blocks += filter(None, [self._block(name)])
        start, end = (self._unpacked(steps[place].cell) for place in (0, -1))
        return CriticalPath(
            start=self._store(start) if start else "an input port's register",
            through=tuple(dict.fromkeys(blocks)),
            end=self._store(end) if end else "an output port's register",
            **spent,
        )

    def _unpacked(self, placed: str | None) -> str | None:
        """The core's cell in a placed one, if there is one."""
        if not placed or not placed.startswith(f"{CORE}."):
            return None
        name = placed.removeprefix(f"{CORE}.")
        return next((n for n in (name, _PACKED.sub("", name)) if n in self._cells), None)

    def _source_lines(self, item: Mapping[str, Any]) -> list[int]:
        found = re.findall(rf"(?:^|\|){re.escape(SOURCE)}:(\d+)", item["attributes"].get("src", ""))
        return [int(line) - 1 for line in found]

    def _driven(self, name: str, *kinds: str) -> list[str]:
        """The instance path and name of the innermost signal that a cell drives."""
        cell = self._cells[name]
        outputs = (port for port, way in cell["port_directions"].items() if way == "output")
        bits = (bit for port in outputs for bit in cell["connections"].get(port, []))
        nets = [net for bit in bits for kind, net in self._nets.get(bit, []) if kind in kinds]
        return max(nets, key=lambda net: net.count("."), default="").split(".")

    def _block(self, name: str) -> str | None:
        """Arithmetic keeps its source line. A LUT has none, but may drive a named signal."""
        modules = [self._module_at[at] for at in self._source_lines(self._cells[name])]
        if modules:
            return _words(max((self._of_module[m] for m in modules), key=lambda p: len(p.path)))
        *path, signal = self._driven(name, "reg", "wire")
        return _words(self._instances[tuple(path)]) if signal else None

    def _tap(self, path: Sequence[str]) -> str | None:
        inside = (self._taps.get(place.path) for place in self._instances[tuple(path)].outwards)
        return next((f"tap {number}" for number in inside if number is not None), None)

    def _place(self, path: Sequence[str]) -> str:
        block, tap = _words(self._instances[tuple(path)]), self._tap(path)
        return block if not tap else tap if block == _WORDS[Role.TAP] else f"{block} of {tap}"

    def _store(self, name: str) -> str:
        """What a path starts or ends at."""
        cell = self._cells[name]
        if cell["type"] in _MULTIPLIERS:
            return f"the DSP block of {self._block(name)}"
        if memory := re.match(r"(.*?)\.\d+\.\d+", name):
            *path, ram = memory[1].split(".")
            return f"the RAM {ram} in {self._place(path)}"
        if cell["type"] == "SB_LUT4":
            # An iCE40 logic cell goes by the name of its LUT.
            name = self._flip_flop_at.get(cell["connections"]["O"][0], name)
        *path, register = self._driven(name, "reg")
        if register:
            return f"{register} in {self._place(path)}"
        # Yosys may keep only the name of a port that the register feeds.
        *path, port = self._driven(name, "wire", "input")
        block, fed = self._block(name) or "the core", ".".join([*path, port])
        if block == _WORDS[Role.TAP]:
            block = self._tap(path) or block
        return f"a register in {block}" + f" ({fed})" * bool(fed)


def _words(place: Place) -> str:
    """The innermost part with a role."""
    role = next((each.role for each in place.outwards if each.role), Role.CORE)
    return _WORDS.get(role, f"the {role.replace('_', ' ')}")
