"""Proofs that a mutant changes no behaviour, so that no test could catch it."""

from concurrent.futures import Executor
from pathlib import Path

from ...common.progress import progress
from ...design import Design
from ...design.build import Linked
from ...hdl.export import export, tap_module
from ...hdl.export.verilog.module import SEPARATOR
from ...synth.yosys import run_yosys
from ..model_checker import TO_AIGER
from .generated import SOUND_CORE, Mutation
from .miter import Circuit
from .prover import Scope, is_equivalent
from .results import ASSUMPTION

# So few tap sections can stay inside the core, which shows how it uses them.
_MOST_LANES_INSIDE = 2
_RAM_QUALIFIERS = {"WR_ADDR": "WR_EN", "WR_DATA": "WR_EN"}
_CORE_EXCUSE = "after a reset, the core's outputs are the same"
_TAPS_EXCUSE = f"{_CORE_EXCUSE}, and so is all that a tap uses; {ASSUMPTION}"
# All that the prover knows of a product. It is zero if B is, on which a linked tap relies in a load
# or a read. It is not negative if the signs agree, and its top two bits agree unless both operands
# are at their lowest, when it is a single bit. Bit 1 of a square is clear.
_PRODUCT_FACTS = r"""
(* techmap_celltype = "$mul" *)
module product_facts (A, B, Y);
  parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1;
  input [A_WIDTH-1:0] A;
  input [B_WIDTH-1:0] B;
  output [Y_WIDTH-1:0] Y;
  wire [Y_WIDTH-1:0] product;
  \$mul #(
    .A_SIGNED(A_SIGNED), .B_SIGNED(B_SIGNED),
    .A_WIDTH(A_WIDTH), .B_WIDTH(B_WIDTH), .Y_WIDTH(Y_WIDTH)
  ) multiplier (.A(A), .B(B), .Y(product));
  wire whole = A_SIGNED && B_SIGNED && Y_WIDTH >= A_WIDTH + B_WIDTH;
  wire positive = whole && A[A_WIDTH-1] == B[B_WIDTH-1];
  wire lowest = $unsigned(A) == 1'b1 << A_WIDTH - 1 && $unsigned(B) == 1'b1 << B_WIDTH - 1;
  wire [Y_WIDTH-1:0] with_sign = product & ~(positive << Y_WIDTH - 1);
  wire disagree = whole && !lowest && with_sign[Y_WIDTH-1] != with_sign[Y_WIDTH-2];
  wire [Y_WIDTH-1:0] with_top = with_sign ^ disagree << Y_WIDTH - 2;
  wire square = A_WIDTH == B_WIDTH && A == B;
  wire [Y_WIDTH-1:0] largest = 1'b1 << A_WIDTH + B_WIDTH - 2;
  assign Y = whole && lowest ? largest : B ? with_top & ~(square << 1) : 0;
endmodule
"""


def find_excuses(
    design: Design, folder: Path, mutations: list[Mutation], pool: Executor, *, thorough: bool
) -> dict[int, str]:
    """For each mutation that is proved harmless, by its number, what was proved.

    A `thorough` search proves more, but is slow to give up on a mutation that does harm.
    """
    excuses: dict[int, str] = {}
    timing = design.timing
    clocks = timing.reset_clocks + 2 * (timing.latency + timing.update_delay) + 16

    def attempt(mutations: list[Mutation], units: list[str]) -> None:
        with progress("Proving survivors harmless", len(mutations)) as advance:
            scopes = _scopes(design, folder, mutations, units)
            verdicts = pool.map(lambda n: is_equivalent(scopes[n], n, clocks, thorough), scopes)
            for number, equivalent in zip(scopes, verdicts, strict=True):
                if equivalent:
                    excuses[number] = scopes[number].excuse
                advance(1)

    def left_in(units: list[str]) -> list[Mutation]:
        left = (m for m in mutations if m.number not in excuses)
        return [m for m in left if _unit_of(m, units)]

    tap, trees = [tap_module(design)], export(design).adder_trees
    if timing.lanes <= _MOST_LANES_INSIDE:
        attempt(mutations, [])
        # By itself a tap keeps its multipliers, which some proofs need.
        attempt(left_in(tap), tap)
    else:
        attempt(mutations, tap + trees)
        # Only the core shows that rounding ignores a sum's low bits.
        attempt(left_in(trees) if thorough else [], tap)
    return excuses


def _unit_of(mutation: Mutation, units: list[str]) -> str | None:
    own = mutation.module + SEPARATOR
    return next((unit for unit in units if own.startswith(unit + SEPARATOR)), None)


def _scopes(
    design: Design, folder: Path, mutations: list[Mutation], units: list[str]
) -> dict[int, Scope]:
    """Where each mutation is to be judged, by its number. The `units` are cut out of the core."""
    ram = "t:$mem_v2"
    groups: dict[str, list[Mutation]] = {}
    for mutation in mutations:
        groups.setdefault(_unit_of(mutation, units) or design.name, []).append(mutation)

    found: dict[int, Scope] = {}
    for top, group in groups.items():
        if top == design.name:
            boxes = [*(f"t:{unit}" for unit in units), ram, "t:$mul"]
            functions: dict[str, str | None] = {"Y": None}
            if not design.build.array.registered:
                functions |= {"total": None, "term": "x_in"}
            circuit = _circuit(folder, top, boxes, group)
            scope = Scope(
                circuit, _TAPS_EXCUSE if units else _CORE_EXCUSE, _qualifiers(design), functions
            )
        else:
            excuse = f"the outputs of {top} are the same, whatever its inputs"
            scope = Scope(_circuit(folder, top, [ram], group), excuse, _RAM_QUALIFIERS, {})
        found |= dict.fromkeys((mutation.number for mutation in group), scope)
    return found


def _qualifiers(design: Design) -> dict[str, str]:
    results = ("m_axis_tdata", "m_axis_tlast", *(each.name for each in design.interface.status))
    # A linked tap needs μ·e to be zero in a load or a read, and passes `load_weight` on.
    linked = isinstance(design.build.array, Linked)
    earlier = [f"earlier_x_in_{n}" for n in range(design.timing.samples_per_clock - 1)]
    sampled = (
        "x_in",
        *earlier,
        "revert_to_lms",
        *["mu_e"] * (not (design.build.updates_late or linked)),
    )
    folded = design.build.array.time_shared
    return {
        **dict.fromkeys(results, "m_axis_tvalid"),
        **dict.fromkeys(("s_axil_rdata", "s_axil_rresp"), "s_axil_rvalid"),
        "s_axil_bresp": "s_axil_bvalid",
        **_RAM_QUALIFIERS,
        **({"x_in": "inject"} if folded else dict.fromkeys(sampled, "advance")),
        **({} if linked else {"load_weight": "load"}),
    }


def _circuit(folder: Path, top: str, boxes: list[str], mutations: list[Mutation]) -> Circuit:
    (folder / "facts.v").write_text(_PRODUCT_FACTS)
    script = [
        f"read_rtlil {SOUND_CORE}",
        *(mutation.selectable for mutation in mutations),
        "setattr -unset keep",
        f"setattr -set keep_hierarchy 1 {' '.join(boxes)}",
        f"hierarchy -top {top}",
        "flatten",
        f"techmap -max_iter 1 -map facts.v {top}/t:$mul",
        f"rename -enumerate -pattern multiplier_% {top}/t:$mul",
        *(f"expose -evert {top}/{box}" for box in boxes),
        f"hierarchy -top {top}",
        *TO_AIGER,
        "write_aiger -ascii -zinit -symbols scope.aag",
    ]
    run_yosys(script, cwd=folder)
    return Circuit.read(folder / "scope.aag")
