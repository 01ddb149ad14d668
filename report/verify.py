"""What `ssslms verify` prints, and its section of the report."""

from markupsafe import Markup

from ..sim.results import Case, VerifyResult
from .page import render_page
from .terminal import Kind, badge, print_fields, print_note, print_table

_FAILURES_SHOWN = 5


def show(result: VerifyResult) -> None:
    rows = [[case.name, badge(_kind(case)), _samples(case)] for case in result.cases]
    print_table(["test", "result", "samples"], rows, title=_title(result), left=2)
    print_note("")
    for case in result.failed[:_FAILURES_SHOWN]:
        print_note(f"{case.name}: {case.failure}", "fail")
    for reason in dict.fromkeys(case.skipped for case in result.cases if case.skipped):
        print_note(reason, "skip")
    if result.shortfall and not result.passed:
        print_note(result.shortfall, "skip")
    files = [("JUnit XML", result.junit), ("log", result.log)]
    if result.waves:
        files.append(("waves", result.waves[0].parent if result.waves[1:] else result.waves[0]))
    print_fields(files)
    if result.passed:
        print_note(result.summary, "pass")


def section(result: VerifyResult) -> Markup:
    """The body of the report's section on the regression."""
    cards = [
        ("tests passed", f"{result.tests - result.failures} of {result.tests}"),
        ("samples bit-exact", f"{result.samples:,}"),
        ("simulator", f"{result.simulator} {result.version}"),
    ]
    return Markup(
        render_page(
            "verify_section.html.j2",
            title=_title(result),
            result=result,
            cards=cards,
            cases=[(case, _kind(case), _samples(case)) for case in result.cases],
        )
    )


def _title(result: VerifyResult) -> str:
    core = result.verilog or result.design.name
    return f"{core} on {result.simulator} {result.version}, seed {result.seed}"


def _kind(case: Case) -> Kind:
    return "pass" if case.passed else "skip" if case.skipped else "fail"


def _samples(case: Case) -> str | None:
    return f"{case.samples:,}" if case.samples else None
