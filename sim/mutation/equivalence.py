"""Proofs that a mutant changes no behaviour, so that no test could catch it."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from ...common.model_checker import TO_AIGER, check_models
from ...common.yosys import run_yosys
from ...design import Design
from ...hdl.export import tap_module
from .generated import SELECT, SOUND_CORE, Mutation
from .miter import Circuit, Graph

# The limits count work, not seconds, so a busy machine gives the same verdicts.
_QUESTION = ("read_aiger miter.aig", "scleanup", "scorr -F 2 -C 20000", "pdr -F 40 -C 20000")
_TIMEOUT = 180
# Outputs that mean something only while another is at this level.
_QUALIFIERS = {
    **dict.fromkeys(("m_axis_tdata", "m_axis_tlast", "decision", "protecting"), "m_axis_tvalid"),
    **dict.fromkeys(("s_axil_rdata", "s_axil_rresp"), "s_axil_rvalid"),
    "s_axil_bresp": "s_axil_bvalid",
}


@dataclass(frozen=True)
class Scope:
    """A module with its survivors in it. Whatever is cut out of it must get the same inputs."""

    circuit: Circuit
    excuse: str


def scopes(design: Design, folder: Path, mutations: list[Mutation]) -> dict[int, Scope]:
    """Where each mutation is to be judged, by its number."""
    tap = tap_module(design)
    inside = [m for m in mutations if m.module.startswith(tap)]
    outside = [m for m in mutations if m not in inside]
    found = {}
    if inside:
        excuse = "the tap module's outputs are the same, whatever its inputs"
        scope = Scope(_circuit(folder, tap, ["t:$mem_v2"], inside), excuse)
        found |= {mutation.number: scope for mutation in inside}
    if outside:
        excuse = "after a reset, the core's outputs and every tap's inputs are the same"
        scope = Scope(_circuit(folder, design.name, [f"t:{tap}", "t:$mem_v2"], outside), excuse)
        found |= {mutation.number: scope for mutation in outside}
    return found


def is_equivalent(scope: Scope, mutation: Mutation) -> bool:
    """True only if proved, for any number of clocks from any power-up state that both share."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        _write_miter(scope.circuit, mutation.number, folder / "miter.aig")
        (answer,) = check_models([_QUESTION], folder, _TIMEOUT)
        return answer.rises is False


def _circuit(folder: Path, top: str, boxes: list[str], mutations: list[Mutation]) -> Circuit:
    script = [
        f"read_rtlil {SOUND_CORE}",
        *(mutation.selectable for mutation in mutations),
        "setattr -unset keep",
        f"setattr -set keep_hierarchy 1 {' '.join(boxes)}",
        f"hierarchy -top {top}",
        "flatten",
        *(f"expose -evert {top}/{box}" for box in boxes),
        f"hierarchy -top {top}",
        *TO_AIGER,
        "write_aiger -ascii -zinit -symbols scope.aag",
    ]
    run_yosys(script, cwd=folder)
    return Circuit.read(folder / "scope.aag")


def _write_miter(circuit: Circuit, number: int, path: Path) -> None:
    size = len(circuit.latches)
    graph = Graph(len(circuit.inputs), 2 * size + 1)
    started = graph.latches[-1]
    input_names = [circuit.names.get(("i", n), ("", 0)) for n in range(len(circuit.inputs))]
    output_names = [circuit.names["o", n][0] for n in range(len(circuit.outputs))]

    def inputs(selected: int) -> list[int]:
        return [
            selected >> bit & 1
            if name == SELECT
            else graph.any([free, started ^ 1])
            if name == "rst"
            else free
            for free, (name, bit) in zip(graph.inputs, input_names, strict=True)
        ]

    sound, sound_next = graph.copy(circuit, inputs(0), graph.latches[:size])
    faulty, faulty_next = graph.copy(circuit, inputs(number), graph.latches[size:-1])
    levels = dict(zip(output_names, sound, strict=True))
    differences = [
        graph.both(graph.differ(a, b), levels.get(_QUALIFIERS.get(name, ""), 1))
        for name, a, b in zip(output_names, sound, faulty, strict=True)
    ]
    counts = started if ("rst", 0) in input_names else 1
    graph.write(path, [*sound_next, *faulty_next, 1], graph.both(counts, graph.any(differences)))
