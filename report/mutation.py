"""Mutation testing, for the terminal and for the report."""

from collections import Counter

from markupsafe import Markup

from ..signoff.mutation.results import MutationResult
from .page import render_page
from .terminal import Kind, badge, print_note, print_table

_SURVIVORS_SHOWN = 12


def show(result: MutationResult) -> None:
    if not result.not_run:
        rows = [
            [fault.description, fault.caught_by or badge("fail", "SURVIVED")]
            for fault in result.classic
        ]
        print_table(["classic fault", "caught by"], rows, title="Mutation testing", left=2)
    for mutant in result.survivors[:_SURVIVORS_SHOWN]:
        print_note(f"survived: {mutant.description}", "warn")
    if more := result.survivors[_SURVIVORS_SHOWN:]:
        print_note(f"{len(more)} more survivors are in the report", "warn")
    print_note(result.summary, _kind(result))


def section(result: MutationResult) -> Markup:
    """The body of the report's section on mutation testing."""
    catches = Counter(mutant.caught_by for mutant in result.generated if mutant.caught_by)
    return Markup(
        render_page(
            "mutation_section.html.j2",
            title="Mutation testing",
            result=result,
            kind=_kind(result),
            catches=catches.most_common(),
        )
    )


def _kind(result: MutationResult) -> Kind:
    return "pass" if result.passed else "fail" if result.failed else "skip"
