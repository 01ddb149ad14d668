"""The netlist as flat structural Verilog, for timing and power tools."""

import re
from collections.abc import Iterator

from .costs import cell_groups
from .netlist import CLOCK, ONE, ZERO, Netlist


def net_names(netlist: Netlist) -> list[str]:
    names = [f"n{net}" for net in range(netlist.nets)]
    names[ZERO], names[ONE] = "1'b0", "1'b1"
    for port, nets in netlist.inputs.items():
        for bit, net in enumerate(nets):
            names[net] = f"{port}[{bit}]" if len(nets) > 1 else port
    return names


def structural_verilog(netlist: Netlist) -> Iterator[str]:
    """Lines of text. Cell `gN` drives net `nN`. Each RAM is an instance of a module left to you."""
    names = net_names(netlist)
    yield f"// {netlist.name} in the cells of {_identifier(netlist.library.name)}\n"
    yield f"module {netlist.name}({', '.join([CLOCK, *netlist.inputs, *netlist.outputs])});\n"
    yield f"  input {CLOCK};\n"
    for direction, ports in (("input", netlist.inputs), ("output", netlist.outputs)):
        for port, nets in ports.items():
            yield f"  {direction} {f'[{len(nets) - 1}:0] ' if len(nets) > 1 else ''}{port};\n"
    for name in names[netlist.first_flop :]:
        yield f"  wire {name};\n"

    for cell, driven, fanin in cell_groups(netlist):
        kind, output = _identifier(cell.name), _identifier(cell.output)
        pins = [_identifier(pin.name) for pin in cell.inputs]
        fixed = [f".{_identifier(pin)}(1'b{level})" for pin, level in cell.ties.items()]
        fixed += [f".{pin}({CLOCK})" for pin in pins[len(fanin) :]]
        for net, sources in zip(driven.tolist(), fanin.T.tolist(), strict=True):
            wired = [f".{pin}({names[source]})" for pin, source in zip(pins, sources, strict=False)]
            yield f"  {kind} g{net}({', '.join([*wired, *fixed])}, .{output}({names[net]}));\n"

    for index, ram in enumerate(netlist.rams):
        wired = [f".{CLOCK}({CLOCK})"]
        for side, ram_ports in (("read", ram.reads), ("write", ram.writes)):
            for n, ram_port in enumerate(ram_ports):
                for pin in ("address", "data", "enable"):
                    bits = ", ".join(names[net] for net in getattr(ram_port, pin)[::-1])
                    wired.append(f".{side}{n}_{pin}({{{bits}}})")
        yield f"  ram_{ram.depth}x{ram.width} ram{index}({', '.join(wired)});\n"

    for port, nets in netlist.outputs.items():
        for bit, net in enumerate(nets):
            yield f"  assign {port}{f'[{bit}]' if len(nets) > 1 else ''} = {names[net]};\n"
    yield "endmodule\n"


def _identifier(name: str) -> str:
    if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        return name
    return "\\" + re.sub(r"[^!-~]", "_", name) + " "
