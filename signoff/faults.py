"""Seeding faults on the nets of the emitted Verilog."""

import re
from dataclasses import dataclass

from ..common.errors import ToolError
from ..hdl.export import Verilog
from ..hdl.export.hierarchy import Place

_CONNECTION = re.compile(r"\.(\w+)\((.*?)\)(?=,\n\s*\.|\n\s*\);)", re.S)


@dataclass(frozen=True)
class Fault:
    """Gives the port or wire `net` the value of `expression`, in every copy of its module.

    The expression is Verilog, with `{sound}` for the true value and, on a port, `{name}` for what
    is connected to the instance's port of that name. `logic` may declare what it needs.
    """

    description: str
    net: Place
    expression: str
    logic: str = ""
    also: tuple[Place, ...] = ()
    """Further nets that get the same fault."""


class FaultyVerilog:
    """A core's modules by name, with the faults that have been seeded so far."""

    def __init__(self, verilog: Verilog) -> None:
        self.modules = {module.name: module.text for module in verilog.top.with_submodules()}
        self._seeded = 0

    @property
    def text(self) -> str:
        return "\n".join(self.modules.values())

    def seed(self, fault: Fault, when: str = "1'b1") -> None:
        """Puts `fault` in, to act while the Verilog expression `when` is high."""
        for net in (fault.net, *fault.also):
            self._seed_on(net, fault, when)

    def _seed_on(self, net: Place, fault: Fault, when: str) -> None:
        _, holder, *outside = net.outwards
        self._seeded += 1
        sound, faulty = f"sound_{self._seeded}", f"faulty_{self._seeded}"
        port = next((port for port in holder.module.ports if port.name == net.name), None)
        names = {"sound": sound}
        if port and outside:
            module = outside[0].module.name
            instance = rf"^  \w+ {holder.name} \(\n.*?^  \);"
            (old,) = re.findall(instance, self.modules[module], re.M | re.S)
            connected = dict(_CONNECTION.findall(old))
            names |= {each: f"({code})" for each, code in connected.items()}
            inward, own = port.direction == "in", connected[net.name]
            new = old.replace(f".{net.name}({own})", f".{net.name}({faulty if inward else sound})")
            link = f"{sound} = {own}" if inward else f"{own} = {faulty}"
        else:
            module = holder.module.name
            old, new, link = f"assign {net.name} =", f"assign {sound} =", f"{net.name} = {faulty}"
        if old not in self.modules[module]:
            raise ToolError(f"a fault cannot be placed on {net}: it is not a plain wire")
        added = (
            f"  {fault.logic.format_map(names)}\n  assign {link};\n"
            f"  assign {faulty} = {when} ? ({fault.expression.format_map(names)}) : {sound};\n"
        )
        self.modules[module] = (
            self.modules[module]
            .replace(old, new)
            .replace("\n);\n", f"\n);\n  wire [{net.width - 1}:0] {sound}, {faulty};\n", 1)
            .replace("endmodule\n", f"{added}endmodule\n")
        )
