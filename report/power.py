"""The result of `power`, for the terminal and as a section of a page."""

from pathlib import Path

from markupsafe import Markup

from ..synth.power.results import PAPER_RATIO, Figures, Measurement, PowerResult, Spread
from .page import render_page, write_page
from .terminal import print_fields, print_note, print_table

Table = tuple[list[str], list[list[str]]]

_ENERGIES = ("functional pJ", "glitch pJ", "clock, leak pJ", "total pJ")


def show(result: PowerResult) -> None:
    print_fields([*headlines(result), *_conditions(result)], title=f"Power of {result.design.name}")
    print_table(*_by_block(result), title="By block, per sample")
    print_table(*_by_mode(result), title="By mode, per sample")
    if ratio := _ratio(result):
        print_note(ratio)
    print_note(_check(result), "pass")
    print_note(_limits(result))
    for warning in result.warnings:
        print_note(warning, "warn")
    print_fields(
        (role.replace("_", " "), path) for role, path in result.files.items() if role != "log"
    )


def section(result: PowerResult) -> Markup:
    from . import power_plots

    return Markup(
        render_page(
            "power_section.html.j2",
            title="Power",
            result=result,
            cards=_cards(result),
            conditions=[*headlines(result)[:3], *_conditions(result)],
            by_block=_by_block(result),
            by_mode=_by_mode(result),
            ratio=_ratio(result),
            check=_check(result),
            limits=_limits(result),
            plots=power_plots,
        )
    )


def write_report(path: Path, result: PowerResult) -> None:
    title = f"Power of {result.design.name}"
    write_page(path, "power.html.j2", title=title, result=result, section=section(result))


def headlines(result: PowerResult) -> list[tuple[str, str]]:
    headline, rates = result.headline, result.toggle_rates
    total = headline.total
    toggles = (
        "toggles",
        f"{_number(total.toggles)} a sample {_sure(result, headline.toggle_spread)}",
    )
    rate = f"{rates['registers']:.1%} of registers and {rates['nets']:.1%} of nets, each clock"
    if not result.has_energy:
        return [toggles, ("toggle rate", rate)]
    parts = ("functional", "glitch", "clock", "leakage")
    kinds = ("switching", "internal", "clock", "leakage")
    area = result.area.total
    return [
        ("energy", f"{_number(total.energy)} pJ a sample {_sure(result, headline.energy_spread)}"),
        ("by cause", ", ".join(f"{p} {_number(getattr(total, p))}" for p in parts)),
        ("by kind", ", ".join(f"{k} {_number(getattr(total, k))}" for k in kinds)),
        ("power", f"{_number(result.power_mw)} mW at {_clock(result)}"),
        toggles,
        ("toggle rate", rate),
        ("area", f"{area.area_um2:,.0f} µm² in {area.cells:,} cells"),
    ]


def _cards(result: PowerResult) -> list[tuple[str, str]]:
    total = result.headline.total
    cards = [("Toggles a sample", _number(total.toggles))]
    if result.has_energy:
        cards = [
            ("Energy a sample", f"{_number(total.energy)} pJ"),
            (f"Power at {result.clock_mhz:g} MHz", f"{_number(result.power_mw)} mW"),
            ("Cell area", f"{_number(result.area.total.area_um2 / 1e6)} mm²"),
            *cards,
        ]
    else:
        cards.append(("Register toggle rate", f"{result.toggle_rates['registers']:.1%}"))
    if result.experiment:
        cards.append(
            (f"{_mode_name(result)} ÷ LMS toggles", f"{result.experiment.toggle_ratio:.2f}")
        )
    return cards


def _conditions(result: PowerResult) -> list[tuple[str, str]]:
    headline = result.headline
    window = f"{headline.first:,} to {headline.end:,}, on the design's own schedule"
    if result.misalignment_db is not None:
        window += f"; misalignment {result.misalignment_db:.1f} dB"
    conditions = [("signals", result.workload), ("samples", window)]
    if result.has_energy:
        cells = f"{result.area.library} at {result.voltage:g} V"
        conditions.append(("cells", f"{cells}; longest path {result.area.longest_path_ns:.1f} ns"))
    return conditions


def _by_block(result: PowerResult) -> Table:
    headline = result.headline
    blocks = {**headline.blocks, "total": headline.total}
    if not result.has_energy:
        return ["block", "toggles", "share"], [
            [
                _words(name),
                _number(part.toggles),
                f"{part.toggles / (headline.total.toggles or 1):.0%}",
            ]
            for name, part in blocks.items()
        ]
    areas = {name: size.area_um2 for name, size in result.area.blocks.items()}
    areas["total"] = result.area.total.area_um2
    headers = ["block", "µm²", "toggles", *_ENERGIES, "share"]
    return headers, [
        [
            _words(name),
            f"{areas.get(name, 0):,.0f}",
            *_cells(part),
            f"{part.energy / headline.total.energy:.0%}",
        ]
        for name, part in blocks.items()
    ]


def _by_mode(result: PowerResult) -> Table:
    rows: dict[str, Measurement] = {
        "own schedule, whole run": result.whole_run,
        "own schedule, second half": result.steady_state,
    }
    if result.experiment:
        rows["LMS steps only"] = result.experiment.lms
        rows[f"{_mode_name(result)} steps only"] = result.experiment.ssslms
    if not result.has_energy:
        return ["mode", "toggles"], [[name, _number(m.total.toggles)] for name, m in rows.items()]
    return ["mode", "toggles", *_ENERGIES, "±"], [
        [name, *_cells(m.total), _number(m.energy_spread.margin, 2)] for name, m in rows.items()
    ]


def _cells(part: Figures) -> list[str]:
    idle = part.clock + part.leakage
    return [_number(n) for n in (part.toggles, part.functional, part.glitch, idle, part.energy)]


def _ratio(result: PowerResult) -> str:
    if not result.experiment:
        return ""
    text = f"{_mode_name(result)} ÷ LMS: {result.experiment.toggle_ratio:.2f} in toggles"
    if result.has_energy:
        text += f", {result.experiment.energy_ratio:.2f} in energy"
    return f"{text}. For SSSLMS the paper found about {PAPER_RATIO:g}."


def _check(result: PowerResult) -> str:
    return f"all {result.results_checked:,} results of the gate netlist equal the model's"


def _limits(result: PowerResult) -> str:
    if not result.has_energy:
        return (
            f"No milliwatts for {result.target}: give the SAIF file, or the register toggle rate, "
            "to the vendor's power tool. Toggles of nets are those of generic gates, not of LUTs."
        )
    text = f"Left out: {', '.join(result.left_out)}."
    if result.area.ram_bits:
        text += f" A sample reads or writes {result.ram_bits_accessed:,.0f} bits of RAM."
    return text


def _sure(result: PowerResult, spread: Spread) -> str:
    over = "parts of the run" if result.stimuli == 1 else "stimuli"
    return (
        f"(±{_number(spread.margin, 2)} at 95%; {_number(spread.low)} to {_number(spread.high)} "
        f"over {spread.count} {over})"
    )


def _clock(result: PowerResult) -> str:
    return f"{result.clock_mhz:g} MHz, which is {_number(result.sample_rate_mhz * 1e6)} samples/s"


def _mode_name(result: PowerResult) -> str:
    return result.design.structure.update.label


def _words(name: str) -> str:
    return name.replace("_", " ")


def _number(value: float, digits: int = 3) -> str:
    """At least `digits` significant figures, and no exponent."""
    exponent = int(f"{value:.{digits - 1}e}".partition("e")[2])
    return f"{value:,.{max(digits - 1 - exponent, 0) if value else 0}f}"
