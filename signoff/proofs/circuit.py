"""One part of a proof as a circuit for the model checker: the core, its harness and its checks."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import jinja2

from ...hdl.export.hierarchy import Place
from ...hdl.roles import Role
from ...synth.yosys import run_yosys
from ..axes import axes
from ..faults import Fault, FaultyVerilog
from ..model_checker import TO_AIGER
from .parts import Part

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
# A cover is reached where the assertion of its opposite fails.
_COVERS_AS_ASSERTIONS = r"""
module \$cover (input A, EN);
  \$assert _TECHMAP_REPLACE_ (.A(!A), .EN(EN));
endmodule
"""


@dataclass(frozen=True)
class Circuit:
    """An AIGER file with an output for each check and cover, which rises if it fails or is met."""

    name: str
    harness: str
    outputs: tuple[str, ...]
    covers: tuple[str, ...]

    @property
    def checks(self) -> tuple[str, ...]:
        return tuple(name for name in self.outputs if name not in self.covers)

    def reading(self, wanted: tuple[str, ...]) -> list[str]:
        """ABC commands that load it, under its assumptions, with only these outputs alive."""
        dropped = [f"zeropo -N {n}" for n, name in enumerate(self.outputs) if name not in wanted]
        return [f"read_aiger {self.name}.aig", "fold", *dropped, "orpos", "scleanup", "addflop"]


def build(
    part: Part, folder: Path, name: str, fault: Fault | None, timeout: float, *, calm: bool = False
) -> Circuit:
    source = FaultyVerilog(part.subject.verilog)
    if fault:
        source.seed(fault)
    harness, rams = _harness(part, calm)
    (folder / "core.v").write_text(source.text)
    (folder / "harness.v").write_text(harness)
    (folder / "covers.v").write_text(_COVERS_AS_ASSERTIONS)
    script = [
        "read_verilog core.v",
        "proc -norom",
        "setattr -unset keep",
        "memory_collect",
        *(f"memory_map {ram}" for ram in rams),
        *_abstraction(part),
        "read_verilog -formal -icells harness.v",
        "hierarchy -check -top proof__harness",
        "proc",
        "flatten",
        *(f"cutpoint w:{_flat_name(part, net)}" for net in part.free_nets),
        "opt_clean",
        "future",
        "chformal -lower",
        "techmap -map covers.v t:$cover",
        "opt_clean",
        *TO_AIGER,
        f"write_rtlil {name}.il",
        f"write_aiger -zinit -ywmap {name}.json {name}.aig",
    ]
    run_yosys(script, cwd=folder, timeout=timeout)
    labels = json.loads((folder / f"{name}.json").read_bytes())["asserts"]
    outputs = tuple(label[-1].lstrip("\\") for label in labels)
    return Circuit(name, harness, outputs, tuple(re.findall(r"(\w+): cover\b", harness)))


def write_trace(circuit: Circuit, check: str, clocks: int, folder: Path, timeout: float) -> Path:
    """The waves of a counterexample that is known to take so many clocks."""
    script = [
        f"read_rtlil {circuit.name}.il",
        f"delete t:$assert c:{check} %d",
        f"sat -seq {clocks} -set-assumes -prove-asserts -show-public -dump_vcd trace.vcd",
    ]
    run_yosys(script, cwd=folder, timeout=timeout)
    return folder / "trace.vcd"


def _abstraction(part: Part) -> list[str]:
    freed = list(dict.fromkeys(f"t:{place.module.name}" for place in part.free_instances))
    freed += ["t:$mem_v2"] * part.free_rams
    return ["setattr -unset init", " ".join(["cutpoint t:$mul", *freed])]


def _flat_name(part: Part, net: Place) -> str:
    return ".".join(["dut", *net.path[len(part.alone.path) if part.alone else 0 :]])


def _harness(part: Part, calm: bool) -> tuple[str, set[str]]:
    """Also the RAMs whose words it looks at."""
    probes: dict[str, int] = {}
    rams: set[str] = set()

    def probe(net: Place, word: int | None = None) -> str:
        name = f"\\{_flat_name(part, net)}{'' if word is None else f'[{word}]'} "
        probes[name] = net.width
        if word is not None:
            rams.add(f"{net.module.name}/{net.name}")
        return name

    subject, design = part.subject, part.subject.design
    module = (part.alone or subject.top).module
    checks = _templates.get_template(f"{part.template}.v.j2").render(
        vars(subject) | dict(part.context),
        formats=design.formats,
        build=design.build,
        ports=module.ports,
        probe=probe,
        Role=Role,
        axes=axes(design.structure.parts),
    )
    frame = _templates.get_template("harness.v.j2")
    tied = dict.fromkeys(
        ("reset", *design.interface.strobes, "s_axil_awvalid", "s_axil_arvalid"), 0
    )
    tied = (tied | {"s_axis_tvalid": 1, "m_axis_tready": 1}) if calm else {}
    text = frame.render(
        module=module, whole=not part.alone, probes=probes, checks=checks, tied=tied
    )
    return text, rams
