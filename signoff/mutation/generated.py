"""Faults that Yosys's `mutate` picks, all in one core behind a select input."""

import re
from dataclasses import dataclass
from pathlib import Path

from ...common.errors import ToolError
from ...design import Design
from ...hdl.export import export
from ...hdl.export.verilog.module import SEPARATOR
from ...hdl.top import top_ports
from ...sim.harness.state import kept_state
from ...synth.yosys import run_yosys
from .classic import PLUSARG_READER

SELECT = "mutant"
SELECT_BITS = 16
SOUND_CORE = "core.il"
INNER = "core"
"""The instance of the mutated core, in the module that reads the plusarg."""

# Each operator of the source stays a cell, and each register gets its enable and reset as pins.
_PREPARE = ("proc -norom", "setattr -unset init", "opt", "wreduce", "opt -purge")
# A fault on a clock makes a race, and these pins of Yosys's RAM cell are not in the source.
_LEFT_ALONE = re.compile(r"(\w+_)?CLK|clk|RD_(ARST|SRST|EN)")
_MODES = {
    "const0": "is stuck at 0",
    "const1": "is stuck at 1",
    "inv": "is inverted",
    "cnot0": "is inverted while bit {ctrlbit} is 0",
    "cnot1": "is inverted while bit {ctrlbit} is 1",
}


@dataclass(frozen=True)
class Mutation:
    number: int
    module: str
    recipe: str
    description: str

    @property
    def selectable(self) -> str:
        return f"{self.recipe} -ctrl {SELECT} {SELECT_BITS} {self.number}"


def pick_mutations(design: Design, folder: Path, count: int, seed: int) -> list[Mutation]:
    """Spread evenly over modules, wires and lines. Leaves `SOUND_CORE` in `folder`."""
    verilog = export(design)
    (folder / "core.v").write_text(verilog.text)
    watched = [kept.place(verilog.place()) for kept in kept_state(design.structure)]
    script = [
        "read_verilog core.v",
        f"hierarchy -check -top {design.name}",
        *(f"setattr -set keep 1 {net.module.name}/w:{net.name}" for net in watched),
        *_PREPARE,
        "memory_collect",
        f"write_rtlil {SOUND_CORE}",
        f"mutate -list {count + count // 4 + 8} -seed {seed + 1} -o mutations.ys",
    ]
    run_yosys(script, cwd=folder)
    # RTLIL gives the name that `mutate` uses in a comment.
    cells = re.findall(r"^ +cell (\$\S+) \S+ +# (\S+)", (folder / SOUND_CORE).read_text(), re.M)
    cell_types = {name: kind for kind, name in cells}
    mutations: list[Mutation] = []
    for line in (folder / "mutations.ys").read_text().splitlines():
        words = line.split()[1:]
        options = {key[1:]: value for key, value in zip(words[::2], words[1::2], strict=True)}
        if not _LEFT_ALONE.fullmatch(options["port"]):
            recipe = re.sub(r" -(wire|wirebit|src) \S+", "", line)
            described = _describe(design, options, cell_types, verilog.text.splitlines())
            mutations.append(Mutation(len(mutations) + 1, options["module"], recipe, described))
    if not mutations:
        raise ToolError("Yosys found no place for a mutation")
    return mutations[:count]


def mutated_core(design: Design, folder: Path, mutations: list[Mutation]) -> str:
    """The core, in which the plusarg `+mutant=N` turns on mutation N."""
    inner = f"{design.name}{SEPARATOR}mutants"
    script = [
        f"read_rtlil {SOUND_CORE}",
        *(mutation.selectable for mutation in mutations),
        f"rename {design.name} {inner}",
        "opt_clean -purge",
        "write_verilog -noattr mutants.v",
    ]
    run_yosys(script, cwd=folder)
    ports = top_ports(design)
    declared = ", ".join(f"{p.direction}put [{p.width - 1}:0] {p.name}" for p in ports)
    connected = ", ".join(f".{name}({name})" for name in (SELECT, *(p.name for p in ports)))
    wrapper = (
        f"module {design.name} ({declared});\n{PLUSARG_READER}  {inner} {INNER} ({connected});\n"
    )
    return f"{wrapper}endmodule\n{(folder / 'mutants.v').read_text()}"


def _describe(
    design: Design, options: dict[str, str], cell_types: dict[str, str], lines: list[str]
) -> str:
    module = options["module"].removeprefix(design.name + SEPARATOR).replace(SEPARATOR, ".")
    cell = cell_types.get(options["cell"], options["cell"])
    wire = f" ({options['wire']}[{options.get('wirebit', 0)}])" if "wire" in options else ""
    fault = _MODES[options["mode"]].format_map(options)
    text = f"{module}: bit {options['portbit']} of {cell}.{options['port']}{wire} {fault}"
    if place := re.search(r"core\.v:(\d+)", f"{options['cell']} {options.get('src')}"):
        text += f", near line {place[1]}: {lines[int(place[1]) - 1].strip()[:80]}"
    return text
