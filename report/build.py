"""report.html, and the summary that `ssslms build` prints."""

from pathlib import Path

from markupsafe import Markup

from ..jobs.results import decibels
from ..sim.results import OWN_SIGNALS
from ..studies.build.results import BuildResult, NotRun
from . import fit, learning, power, run, synth, verify
from .page import render_page, write_page
from .terminal import Kind, print_fields, print_heading, print_note


def show(result: BuildResult) -> None:
    print_heading(f"{result.design.title}, {_word_lengths(result)}")
    if result.fit:
        for keys, reason in fit.change_rows(result.fit):
            print_note(f"  fitted {keys}: {reason}")
    print_fields([*(result.run.wording.scores if result.run else ()), *_headlines(result)])
    for warning in _warnings(result):
        print_note(warning, "warn")
    for kind, text in _verdicts(result):
        print_note(text, kind)
    files = [("design", result.generated.get("design")), ("Verilog", result.generated["verilog"])]
    print_fields([*(pair for pair in files if pair[1]), ("report", result.report)])


def write_report(path: Path, result: BuildResult) -> None:
    design = result.design
    keys = dict(result.manifest["design"])
    keys["initial_weights"] = (
        "see the manifest" if any(design.structure.initial_weights) else "zeros"
    )
    if secondary := design.structure.lines.path:
        keys["secondary_path"] = f"{len(secondary.response):,} taps: see the manifest"
    write_page(
        path,
        "build.html.j2",
        title=design.name,
        description=f"{design.description}, {_word_lengths(result)}",
        result=result,
        headlines=_scores(result) + _headlines(result),
        verdicts=_verdicts(result),
        signals=_signals_section(result),
        learning=result.demonstration and learning.section(result.demonstration),
        verify=None if isinstance(result.verify, NotRun) else verify.section(result.verify),
        synth=synth.section(result.synth),
        power=power.section(result.power),
        keys=[(k, str(v).lower() if isinstance(v, bool) else v) for k, v in keys.items()],
    )


def _signals_section(result: BuildResult) -> Markup | None:
    if not result.run:
        return None
    return Markup(
        render_page(
            "signals_section.html.j2",
            fields=run.fields(result.run),
            warnings=_warnings(result),
            plot=result.run.files["plot"],
            summary=result.fit and fit.summary(result.fit),
            changes=result.fit and fit.change_rows(result.fit),
        )
    )


def _scores(result: BuildResult) -> list[tuple[str, str]]:
    if not (ran := result.run):
        return []
    if ran.link:
        link = ran.link
        return [("MSE on your signals", decibels(link.mse_db)), ("EVM", decibels(link.evm_db))]
    if (beside := ran.performance) and beside.has_wanted_signal and beside.removed_db is not None:
        return [("removed, of what x explains", decibels(beside.removed_db))]
    frozen = decibels(ran.frozen_erle_db)
    return [("ERLE on your signals", decibels(ran.erle_db)), ("with frozen weights", frozen)]


def _warnings(result: BuildResult) -> list[str]:
    return [advice.line for advice in result.run.advice] if result.run else []


def _word_lengths(result: BuildResult) -> str:
    formats = result.design.formats
    return f"{formats.sample.bits}-bit samples, {formats.coefficient.bits}-bit weights"


def _headlines(result: BuildResult) -> list[tuple[str, str]]:
    total, family = result.power.headline.total, result.synth.target
    timing = result.design.timing
    return [
        *((f"{label} ({family})", value) for label, value in synth.cards(result.synth)),
        ("samples a clock", f"{timing.samples_per_clock}")
        if timing.samples_per_clock > 1
        else ("clocks a sample", f"{timing.clocks_per_sample:,}"),
        ("energy a sample (gates)", f"{total.energy:,.0f} pJ"),
        ("toggles a sample (gates)", f"{total.toggles:,.0f}"),
    ]


def _verdicts(result: BuildResult) -> list[tuple[Kind, str]]:
    checked = result.power.results_checked
    netlist = f"the gate netlist made from the Verilog matches the model on {checked:,} outputs"
    regression = result.verify
    verdicts: list[tuple[Kind, str]] = []
    if isinstance(regression, NotRun):
        verdicts.append(("skip", f"the cocotb regression was not run: {regression.reason}"))
    else:
        summary = f"the cocotb regression on {regression.simulator}: {regression.summary}"
        if result.run and (own := [c.samples for c in regression.cases if c.name == OWN_SIGNALS]):
            summary += f", with {own[0]:,} of your {result.run.samples:,} samples"
        verdicts.append(("pass" if regression.passed else "fail", summary))
    verdicts.append(("pass", netlist))
    if rate := result.synth.rate:
        verdicts.append(("pass" if rate.carried else "fail", synth.rate_line(rate)))
    return verdicts
