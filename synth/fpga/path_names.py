"""A path through placed cells, told in the names of the Verilog."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from .harness import CORE
from .results import CriticalPath
from .synthesis import SOURCE
from .timing import Step

_MULTIPLIERS = ("MULT18X18D", "SB_MAC16")
# What nextpnr adds to the name of a cell as it packs it.
_PACKED = re.compile(r"(_DFFLC|_LC|_DSP|_RAM|\$\w+)$")
_BLOCKS = {
    "core": "the controller",
    "datapath": "the datapath",
    "error": "the error stage",
    "events": "the event logic",
    "gain_former": "the gain stage",
    "level": "the level meter",
    "registers": "the register bank",
    "tap": "a tap",
}


class Names:
    """Yosys names a cell after any net nearby, so go by the source lines that it records."""

    def __init__(self, module: Mapping[str, Any], verilog: str) -> None:
        self._cells = module["cells"]
        self._lines = verilog.splitlines()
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
            path = max(modules, key=lambda module: module.count("__")).split("__")[1:]
        else:
            *path, signal = self._driven(name, "reg", "wire")
            if not signal:
                return None
        return _block_words(path)

    def _store(self, name: str) -> str:
        """What a path starts or ends at."""
        cell = self._cells[name]
        if cell["type"] in _MULTIPLIERS:
            return f"the DSP block of {self._block(name)}"
        if memory := re.match(r"(.*?)\.\d+\.\d+", name):
            *path, ram = memory[1].split(".")
            return f"the RAM {ram} in {_place(path)}"
        if cell["type"] == "SB_LUT4":
            # An iCE40 logic cell goes by the name of its LUT.
            name = self._flip_flop_at.get(cell["connections"]["O"][0], name)
        *path, register = self._driven(name, "reg")
        if register:
            return f"{register} in {_place(path)}"
        # Yosys may keep only the name of a port that the register feeds.
        fed = ".".join(self._driven(name, "wire", "input"))
        block, tap = self._block(name) or "the core", re.search(r"tap_(\d+)", fed)
        if tap and block == _BLOCKS["tap"]:
            block = f"tap {tap[1]}"
        return f"a register in {block}" + f" ({fed})" * bool(fed)


def _block_words(path: Sequence[str]) -> str:
    block = re.sub(r"_\d+$", "", path[-1]) if path else "core"
    if block == "multiplier" and len(path) > 1:
        return _block_words(path[:-1])
    return _BLOCKS.get(block, f"the {block.replace('_', ' ')}")


def _place(path: Sequence[str]) -> str:
    taps = [part.replace("_", " ") for part in path if re.fullmatch(r"tap_\d+", part)]
    if taps and path[-1].startswith("tap_"):
        return taps[0]
    return " of ".join([_block_words(path), *taps])
