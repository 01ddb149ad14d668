"""The formal proofs, for the terminal and for the report."""

from markupsafe import Markup

from ..signoff.proofs.results import PartResult, ProofResult, ProofsResult, Status, Witness
from .page import render_page
from .terminal import Kind, badge, print_note, print_table

_KINDS: dict[Status, Kind] = {
    "proved": "pass",
    "failed": "fail",
    "undecided": "warn",
    "not applicable": "skip",
}


def show(result: ProofsResult) -> None:
    rows = [
        [
            proof.title,
            badge(_KINDS[proof.status], proof.status),
            _scope(proof),
            _found([fault for part in proof.parts for fault in part.faults]),
            _found([cover for part in proof.parts for cover in part.covers]),
        ]
        for proof in result.proofs
    ]
    headers = ["property", "result", "scope", "faults found", "covers met"]
    print_table(headers, rows, title="Formal proofs", left=3)
    for proof in result.proofs:
        for part in proof.parts:
            if part.detail:
                print_note(f"{proof.title}: {part.detail}", _KINDS[part.status])


def section(result: ProofsResult) -> Markup:
    """The body of the report's section on the proofs."""
    return Markup(
        render_page(
            "proofs_section.html.j2",
            title="Formal proofs",
            result=result,
            kinds=_KINDS,
            reach=_reach,
            scope=_scope,
        )
    )


def _scope(proof: ProofResult) -> str:
    """Each part's reach, unless another's says the same and more."""
    each = dict.fromkeys(map(_reach, proof.parts))
    fullest = (one for one in each if not any(other.startswith(f"{one}, ") for other in each))
    return proof.reason or "; ".join(fullest)


def _reach(part: PartResult) -> str:
    size = f"reduced to {part.size}" if part.size else "full size"
    scope = f"{size}, assuming {part.assumes}" if part.assumes else size
    return f"unbounded, {scope}" if part.status == "proved" else scope


def _found(witnesses: list[Witness]) -> str | None:
    found = sum(bool(witness.found) for witness in witnesses)
    return f"{found} of {len(witnesses)}" if witnesses else None
