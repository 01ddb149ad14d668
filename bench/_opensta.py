"""The same gate netlist under OpenSTA and under our own costs, with every net equally active.

Debian's OpenSTA, of 2019, overcounts internal power. For one toggle it charges a rise and a fall
(later releases take their mean), a pin's conditional tables on top of its unconditional one, and
toggles of a pin that is tied off. So besides its total, we add up the energies that it lists having
looked up, one for each toggle. Its loads, slews, tables and units are then still its own.
"""

import re
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from ssslms.synth.netlist.costs import net_costs
from ssslms.synth.netlist.netlist import Netlist
from ssslms.synth.netlist.verilog import structural_verilog

OSU018 = Path("/usr/share/qflow/tech/osu018/osu018_stdcells.lib")
PERIOD_NS = 100
TOGGLES_PER_CLOCK = 0.2

_LOOK_UP = re.compile(r"\^ energy = +(\S+) .*\n.* v energy = +(\S+) .*\npower: +(\w+) -> ")


@dataclass(frozen=True)
class Watts:
    internal: float
    switching: float
    leakage: float

    @property
    def dynamic(self) -> float:
        return self.internal + self.switching


def own_power(netlist: Netlist) -> Watts:
    """As in OpenSTA, the load on the input ports and the clock is left to what drives them."""
    costs, library = net_costs(netlist), netlist.library
    clock_load = len(netlist.flop_data) * library.flop.inputs[1].capacitance * library.voltage**2
    internal = costs.internal.sum() * TOGGLES_PER_CLOCK + costs.clock.sum() - clock_load
    switching = costs.switching[netlist.first_flop :].sum() * TOGGLES_PER_CLOCK
    watts = 1e-3 / PERIOD_NS
    return Watts(internal * watts, switching * watts, costs.leakage.sum() * 1e-9)


def opensta_power(folder: Path, netlist: Netlist, liberty: Path) -> tuple[Watts, Watts]:
    """As OpenSTA prints it, and with each toggle charged once."""
    # We leave wires out, so OpenSTA must not guess them from the library's wire-load models.
    text = re.sub(r"default_wire_load(_selection)?\s*:[^;]*;", "", liberty.read_text())
    (folder / "cells.lib").write_text(text)
    (folder / "gates.v").write_text("".join(structural_verilog(netlist)))
    (folder / "power.tcl").write_text(f"""
        read_liberty cells.lib
        read_verilog gates.v
        link_design {netlist.name}
        create_clock -period {PERIOD_NS} clk
        set_clock_transition {netlist.library.typical_slew} clk
        set_input_delay -clock clk 0 [delete_from_list [all_inputs] [get_ports clk]]
        set_input_transition {netlist.library.typical_slew} [all_inputs]
        set_power_activity -global -activity {TOGGLES_PER_CLOCK}
        sta::set_debug power 3
        report_power -digits 6
        exit
    """)
    command = ["sta", "-no_splash", "-no_init", "power.tcl"]
    done = subprocess.run(
        command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=True
    )
    total = re.search(r"^Total +(\S+) +(\S+) +(\S+)", done.stdout, re.MULTILINE)
    if not total:
        raise RuntimeError(f"OpenSTA reported no power: {done.stdout}")
    printed = Watts(*map(float, total.groups()))
    return printed, Watts(_charged_once(done.stderr, netlist), printed.switching, printed.leakage)


def _charged_once(listing: str, netlist: Netlist) -> float:
    flop, joules = netlist.library.flop, 0.0
    pins = re.split(r"power: internal \w+/(\w+) \((\w+)\)\n", listing)
    for pin, cell, look_ups in zip(pins[1::3], pins[2::3], pins[3::3], strict=True):
        by_cause = defaultdict(list)
        for rise, fall, cause in _LOOK_UP.findall(look_ups):
            if cell != flop.name or cause not in flop.ties:
                by_cause[cause].append((float(rise) + float(fall)) / 2)
        if by_cause:
            is_clock = (cell, pin) == (flop.name, flop.inputs[1].name)
            energy = fmean(fmean(tables) for tables in by_cause.values())
            joules += energy * (2 if is_clock else TOGGLES_PER_CLOCK)
    return joules / (PERIOD_NS * 1e-9)
