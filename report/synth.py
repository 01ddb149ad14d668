"""What `ssslms synth` prints, and its section of the report."""

from dataclasses import asdict, dataclass

from markupsafe import Markup

from ..synth.fpga.results import FpgaArea, Rate, SynthResult
from ..synth.netlist.results import Area
from .page import render_page
from .terminal import print_fields, print_heading, print_note, print_table

_RESOURCES = {
    "multipliers": "DSP blocks",
    "lut_equivalents": "LUT-equivalents",
    "ram_luts": "LUTs as RAM, on top",
    "flip_flops": "flip-flops",
    "block_rams": "block RAMs",
}


@dataclass(frozen=True)
class _Table:
    headers: list[str]
    rows: list[list[str]]
    left: int = 1


def show(result: SynthResult) -> None:
    print_heading(_title(result))
    for table in _tables(result):
        print_table(table.headers, table.rows, left=table.left)
        print_note("")
    fields = [*_timing(result), ("cells", _cells(result))]
    if result.files:
        fields.append(("files", str(result.files["result"].parent)))
    print_fields(fields)
    for note in _notes(result):
        print_note(note)
    if result.rate:
        print_note(rate_line(result.rate), "pass" if result.rate.carried else "fail")


def rate_line(rate: Rate) -> str:
    needs = f"{hertz(rate.wanted_hz)} needs a clock of {hertz(rate.clock_mhz * 1e6)} or more"
    return f"{needs}. {rate.advice}" if rate.advice else needs


def section(result: SynthResult) -> Markup:
    """The body of the report's section on area and timing."""
    return Markup(
        render_page(
            "synth_section.html.j2",
            title=_title(result),
            cards=cards(result),
            tables=_tables(result),
            fields=[*_timing(result), ("cells", _cells(result))],
            notes=_notes(result) + ([rate_line(result.rate)] if result.rate else []),
        )
    )


def hertz(rate: float) -> str:
    units = (1e9, "GHz"), (1e6, "MHz"), (1e3, "kHz")
    scale, unit = next((each for each in units if rate >= each[0]), (1, "Hz"))
    return f"{rate / scale:.4g} {unit}"


def _title(result: SynthResult) -> str:
    area = result.area
    where = area.family if isinstance(area, FpgaArea) else f"{area.library} gates"
    return f"{result.design.title}, in {result.fit.device if result.fit else where}"


def cards(result: SynthResult) -> list[tuple[str, str]]:
    area, taps = result.area, result.design.total_taps
    if isinstance(area, Area):
        return [("cells", f"{area.total.cells:,}"), ("area", f"{area.total.area_um2:,.0f} µm²")]
    cards = [
        ("DSP blocks", f"{result.multipliers:,}"),
        ("LUT-equivalents", f"{area.total.lut_equivalents:,}"),
        ("LUT-equivalents a tap", f"{area.total.lut_equivalents / taps:,.1f}"),
        ("flip-flops", f"{area.total.flip_flops:,}"),
    ]
    if result.route:
        cards.append(("Fmax", f"{result.route.fmax_mhz:.1f} MHz"))
        cards.append(("sample rate", hertz(result.route.sample_rate_hz)))
    return cards


def _tables(result: SynthResult) -> list[_Table]:
    area, design = result.area, result.design
    shares = {"a tap": design.total_taps}
    if design.build.array.time_shared and design.timing.lanes > 1:
        shares["a lane"] = design.timing.lanes
    if isinstance(area, Area):
        return [_gate_table(area, design.total_taps)]
    rows = [
        [label, area.counted_as[key] or "-", f"{total:,}"]
        + [f"{total / count:,.2f}" for count in shares.values()]
        for key, label in _RESOURCES.items()
        for total in [asdict(area.total)[key]]
    ]
    tables = [_Table(["resource", "counted as", "total", *shares], rows, left=2)]
    if result.fit:
        rows = [
            [name, f"{use.used:,}", f"{use.available:,}", f"{use.used / use.available:.0%}"]
            for name, use in result.fit.utilisation.items()
        ]
        tables.append(_Table([result.fit.device, "used", "available", "share"], rows))
    return tables


def _gate_table(area: Area, taps: int) -> _Table:
    rows = [
        [name.replace("_", " "), f"{size.cells:,}", f"{size.area_um2:,.0f}"]
        + [f"{value / taps:,.1f}" for value in (size.cells, size.area_um2)]
        for name, size in (area.blocks | {"total": area.total}).items()
    ]
    return _Table(["block", "cells", "µm²", "cells a tap", "µm² a tap"], rows)


def _timing(result: SynthResult) -> list[tuple[str, str]]:
    if not result.route:
        return []
    route, clocks = result.route, result.design.timing.clocks_per_sample
    pace = f"{clocks:,} clocks a sample" if clocks > 1 else "one sample a clock"
    if (beat := result.design.timing.samples_per_clock) > 1:
        pace = f"{beat} samples a clock"
    return [
        ("Fmax", f"{route.fmax_mhz:.1f} MHz, with the ports registered (seed {route.seed})"),
        ("sample rate", f"up to {hertz(route.sample_rate_hz)}, at {pace}"),
        ("critical path", str(route.critical_path)),
    ]


def _cells(result: SynthResult) -> str:
    ranked = sorted(result.cells.items(), key=lambda cell: -cell[1])
    return ", ".join(f"{count:,} {cell}" for cell, count in ranked)


def _notes(result: SynthResult) -> list[str]:
    area = result.area
    if isinstance(area, Area):
        left_out = f", nor the {area.ram_bits:,} bits of RAM" if area.ram_bits else ""
        return [f"Standard cells only: no wires or clock tree{left_out}."]
    notes = [f"From Yosys's `{area.command}`. Figures a tap include all that the taps share."]
    return [*notes, *result.route.notes] if result.route else notes
