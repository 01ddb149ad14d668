"""Finding nets in the emitted Verilog by their instance paths, and seeding faults on them."""

import re
from dataclasses import dataclass

from ..common.errors import ToolError
from ..design import Design
from .export import to_verilog
from .ports import Port

_MODULE = re.compile(r"^module (\w+) \(\n.*?^endmodule\n", re.M | re.S)
_PORT = re.compile(r"^  (input|output) +\w+ +(?:\[(\d+):0\] )?(\w+)", re.M)
_CONNECTION = re.compile(r"\.(\w+)\((.*?)\)(?=,\n\s*\.|\n\s*\);)", re.S)


@dataclass(frozen=True)
class Fault:
    """Gives the port or wire at `path` the value of `expression`, in every copy of its module.

    The expression is Verilog, with `{sound}` for the true value and, on a port, `{name}` for what
    is connected to the instance's port of that name. `logic` may declare what it needs.
    """

    description: str
    path: str
    expression: str
    logic: str = ""


class Source:
    """A design's Verilog. Paths start inside the filter, even when a register bank wraps it;
    those with a leading slash start at the top."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.modules = {found[1]: found[0] for found in _MODULE.finditer(to_verilog(design))}

    @property
    def text(self) -> str:
        return "\n".join(self.modules.values())

    def from_top(self, path: str) -> str:
        return path[1:] if path.startswith("/") else "core." * self.design.registers + path

    def module_of(self, path: str) -> str:
        """The name of the module of the instance at `path`."""
        return self._walk(self.from_top(path).split("."))

    def ports(self, module: str) -> list[Port]:
        return [
            Port(name, "in" if direction == "input" else "out", int(top or 0) + 1, "")
            for direction, top, name in _PORT.findall(self.modules[module])
        ]

    def width(self, path: str) -> int:
        """The bits of a net, or of one word of a RAM."""
        *instances, net = self.from_top(path).split(".")
        declared = rf"\b(?:wire|reg) +(?:signed )?(?:\[(\d+):0\] )?{net}\b"
        found = re.search(declared, self.modules[self._walk(instances)])
        if not found:
            raise ToolError(f"the core has no net {path}, which a proof or a seeded fault needs")
        return int(found[1] or 0) + 1

    def seed(self, fault: Fault, when: str = "1'b1") -> None:
        """Puts `fault` in, to act while the Verilog expression `when` is high."""
        *instances, net = self.from_top(fault.path).split(".")
        vector, name = f"[{self.width(fault.path) - 1}:0]", self._walk(instances)
        sound = f"sound_{self.text.count(' sound_')}"
        faulty = sound.replace("sound", "faulty")
        port = next((port for port in self.ports(name) if port.name == net), None)
        names = {"sound": sound}
        if port and instances:
            name = self._walk(instances[:-1])
            old = self._instance(name, instances[-1])[0]
            connected = dict(_CONNECTION.findall(old))
            names |= {each: f"({code})" for each, code in connected.items()}
            inward = port.direction == "in"
            new = old.replace(f".{net}({connected[net]})", f".{net}({faulty if inward else sound})")
            link = f"{sound} = {connected[net]}" if inward else f"{connected[net]} = {faulty}"
        else:
            old, new, link = f"assign {net} =", f"assign {sound} =", f"{net} = {faulty}"
        if old not in self.modules[name]:
            raise ToolError(f"a fault cannot be placed on {fault.path}: it is not a plain wire")
        added = (
            f"  {fault.logic.format_map(names)}\n  assign {link};\n"
            f"  assign {faulty} = {when} ? ({fault.expression.format_map(names)}) : {sound};\n"
        )
        self.modules[name] = (
            self.modules[name]
            .replace(old, new)
            .replace("\n);\n", f"\n);\n  wire {vector} {sound}, {faulty};\n", 1)
            .replace("endmodule\n", f"{added}endmodule\n")
        )

    def _walk(self, instances: list[str]) -> str:
        module = self.design.name
        for instance in instances:
            module = self._instance(module, instance)[1]
        return module

    def _instance(self, module: str, instance: str) -> re.Match[str]:
        found = re.search(rf"^  (\w+) {instance} \(\n.*?^  \);", self.modules[module], re.M | re.S)
        if not found:
            raise ToolError(
                f"{module} has no instance {instance}, which a proof or a seeded fault needs"
            )
        return found
