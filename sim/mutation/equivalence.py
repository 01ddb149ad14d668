"""Proofs that a mutant changes no behaviour, so that no test could catch it."""

import tempfile
from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path

from ...common.model_checker import TO_AIGER, check_models
from ...common.progress import progress
from ...common.yosys import run_yosys
from ...design import Design
from ...hdl.export import tap_module
from ...hdl.faults import Source
from ...hdl.skip import waits_a_clock
from .generated import SELECT, SOUND_CORE, Mutation
from .miter import Circuit, Graph

_SWEEP = ("read_aiger miter.aig", "scleanup", "lcorr", "scleanup", "ifraig -C 100", "lcorr")
_SEARCHES = {False: "pdr -F 5 -C 2000", True: "pdr -F 20 -C 20000"}
# So few tap sections can stay inside the core, which shows how it uses them.
_MOST_LANES_INSIDE = 2
_TIMEOUT = 60
_RAM_QUALIFIERS = {"WR_ADDR": "WR_EN", "WR_DATA": "WR_EN"}
_CORE_EXCUSE = (
    "after a reset, the core's outputs are the same, and so is each input of a tap or RAM "
    "on every clock on which it is used"
)


@dataclass(frozen=True)
class Scope:
    """A module with survivors in it, and its taps, trees, RAMs or multipliers cut out as boxes."""

    circuit: Circuit
    excuse: str
    qualifiers: Mapping[str, str]
    """Signals that mean something only while another, of the same box, is high."""
    functions: Mapping[str, str | None]
    """Boxes' outputs that follow an input within the clock; None for a box that is just that."""


def find_excuses(
    design: Design, folder: Path, mutations: list[Mutation], pool: Executor, *, thorough: bool
) -> dict[int, str]:
    """For each mutation that is proved harmless, by its number, what was proved.

    A `thorough` search proves more, but is slow to give up on a mutation that does harm.
    """
    excuses = {}
    with progress("Proving survivors harmless", len(mutations)) as advance:
        whole = thorough and design.timing.lanes <= _MOST_LANES_INSIDE
        scope = _scopes(design, folder, mutations, whole)
        verdicts = pool.map(lambda m: _is_equivalent(scope[m.number], m, thorough), mutations)
        for mutation, equivalent in zip(mutations, verdicts, strict=True):
            if equivalent:
                excuses[mutation.number] = scope[mutation.number].excuse
            advance(1)
    return excuses


def _scopes(
    design: Design, folder: Path, mutations: list[Mutation], whole: bool
) -> dict[int, Scope]:
    """Where each mutation is to be judged, by its number."""
    trees = [name for name in Source(design).modules if name.endswith("_tree")]
    units, ram = [] if whole else [tap_module(design), *trees], "t:$mem_v2"
    groups: dict[str, list[Mutation]] = {}
    for mutation in mutations:
        unit = next((unit for unit in units if mutation.module.startswith(unit)), design.name)
        groups.setdefault(unit, []).append(mutation)

    found: dict[int, Scope] = {}
    for top, group in groups.items():
        if top == design.name:
            boxes = [*(f"t:{unit}" for unit in units), ram, "t:$mul"]
            functions: dict[str, str | None] = {"Y": None}
            if design.architecture == "parallel":
                functions |= {"total": None, "term": "x_in"}
            circuit = _circuit(folder, top, boxes, group)
            scope = Scope(circuit, _CORE_EXCUSE, _qualifiers(design), functions)
        else:
            excuse = f"the outputs of {top} are the same, whatever its inputs"
            scope = Scope(_circuit(folder, top, [ram], group), excuse, _RAM_QUALIFIERS, {})
        found |= dict.fromkeys((mutation.number for mutation in group), scope)
    return found


def _qualifiers(design: Design) -> dict[str, str]:
    results = ("m_axis_tdata", "m_axis_tlast", "decision", "protecting")
    sampled = ("x_in", "revert_to_lms", *["gain"] * (not waits_a_clock(design)))
    folded = design.architecture == "folded"
    return {
        **dict.fromkeys(results, "m_axis_tvalid"),
        **dict.fromkeys(("s_axil_rdata", "s_axil_rresp"), "s_axil_rvalid"),
        "s_axil_bresp": "s_axil_bvalid",
        **_RAM_QUALIFIERS,
        **({"x_in": "inject"} if folded else dict.fromkeys(sampled, "advance")),
        "load_weight": "load",
    }


def _is_equivalent(scope: Scope, mutation: Mutation, thorough: bool) -> bool:
    """True only if proved, for any number of clocks from any power-up state that both share."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        _write_miter(scope, mutation.number, folder / "miter.aig")
        (answer,) = check_models([[*_SWEEP, _SEARCHES[thorough]]], folder, _TIMEOUT)
        return answer.rises is False


def _circuit(folder: Path, top: str, boxes: list[str], mutations: list[Mutation]) -> Circuit:
    script = [
        f"read_rtlil {SOUND_CORE}",
        *(mutation.selectable for mutation in mutations),
        "setattr -unset keep",
        f"setattr -set keep_hierarchy 1 {' '.join(boxes)}",
        f"hierarchy -top {top}",
        "flatten",
        f"rename -enumerate -pattern multiplier_% {top}/t:$mul",
        *(f"expose -evert {top}/{box}" for box in boxes),
        f"hierarchy -top {top}",
        *TO_AIGER,
        "write_aiger -ascii -zinit -symbols scope.aag",
    ]
    run_yosys(script, cwd=folder)
    return Circuit.read(folder / "scope.aag")


def _write_miter(scope: Scope, number: int, path: Path) -> None:
    """Its one output rises if the sound copy and the one with mutation `number` ever differ."""
    circuit, size = scope.circuit, len(scope.circuit.latches)
    inputs, outputs = circuit.ports("i"), circuit.ports("o")
    graph = Graph(2 * len(circuit.inputs), 2 * size + 1)
    shared, spare = graph.inputs[::2], graph.inputs[1::2]
    started = graph.latches[-1]
    for place in inputs.get(("", "rst"), {}).values():
        shared[place] = graph.any([shared[place], started ^ 1])
    own = list(shared)
    for bit, place in inputs["", SELECT].items():
        shared[place], own[place] = 0, number >> bit & 1
    sound, sound_next = graph.copy(circuit, shared, graph.latches[:size])

    def differs(box: str, port: str) -> int:
        return graph.any(graph.differ(sound[n], faulty[n]) for n in outputs[box, port].values())

    # A function of other operands may give anything. One may feed another, so go round again.
    functions = [(box, port) for box, port in inputs if box and port in scope.functions]
    before = None
    while own != before:
        before = list(own)
        faulty, faulty_next = graph.copy(circuit, own, graph.latches[size:-1])
        for box, port in functions:
            operand = scope.functions[port]
            operands = [operand] if operand else [name for at, name in outputs if at == box]
            apart = graph.any(differs(box, name) for name in operands)
            for place in inputs[box, port].values():
                own[place] = graph.differ(shared[place], graph.both(apart, spare[place]))

    stateless = {box for box, port in functions if scope.functions[port] is None}

    def used(box: str, port: str) -> int:
        if box in stateless:
            return 0
        qualifier = outputs.get((box, scope.qualifiers.get(port, "")))
        return graph.any(sound[n] for n in qualifier.values()) if qualifier else 1

    differences = graph.any(graph.both(used(*port), differs(*port)) for port in outputs)
    counts = started if ("", "rst") in inputs else 1
    graph.write(path, [*sound_next, *faulty_next, 1], graph.both(counts, differences))
