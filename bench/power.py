"""Energy figures, and the checks on them. Name sections to run only those: `power.py lowpower`."""

import functools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import _data
import _opensta
import numpy as np
from _icarus import filter_inputs, own_toggles
from ssslms.design import load_design
from ssslms.hdl.export import export
from ssslms.jobs.made_up import Stimuli
from ssslms.signals import channels, stimuli
from ssslms.synth.cells.liberty import read_liberty
from ssslms.synth.netlist.costs import net_costs
from ssslms.synth.netlist.mapping import synthesise
from ssslms.synth.power.estimate import default_stimuli, estimate

SG13G2 = "liberty/sg13g2_stdcell_typ_1p20V_25C.lib"


def verdict(met):
    return "met" if met else "MISSED"


@functools.cache
def core(preset, *settings, liberty=None):
    design = load_design(preset, settings)
    return design, synthesise(export(design), liberty and read_liberty(liberty))


def measure(design, netlist, modes=False, **stimulus):
    return estimate(design, netlist, default_stimuli(design, netlist, **stimulus), modes=modes)[0]


def speed():
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        command = [Path(sys.executable).with_name("ssslms"), "power", "paper", "--json"]
        _, _, usage = os.wait4(subprocess.Popen(command, cwd=folder, stdout=output).pid, 0)
        seconds, gigabytes = time.perf_counter() - start, usage.ru_maxrss / 1e6
        output.seek(0)
        energy = json.load(output)["energy_pj_per_sample"]
    print(
        f"`ssslms power paper` ({energy:,.0f} pJ): {seconds:.0f} s, "
        f"{usage.ru_utime + usage.ru_stime:.0f} s of CPU, {gigabytes:.2f} GB; "
        f"target 90 s and 2 GB: {verdict(seconds < 90 and gigabytes < 2)}"
    )


def ratios():
    print("SSSLMS mode over LMS mode in `paper`; the paper has about 2")
    print(f"{'':28}{'toggles':>9}{'energy':>8}{'LMS pJ':>9}{'SSSLMS pJ':>11}")
    results = {
        f"PAM-5 at multiples of {step}": measure(*core("paper"), True, pam_spacing=step / 2048)
        for step in (512, 819)
    }
    if _data.available("speech"):
        design, netlist = core("paper", "mu_lms=0.125", "mu_ssslms=1")
        x = np.concatenate(_data.utterances())
        d = channels.received(np.random.default_rng(0), x, _data.echo_path("d2"), 30)
        x, d = (stimuli.to_codes(signal, design.formats.sample)[None] for signal in (x, d))
        speech = Stimuli("speech", x[..., None], d, recorded=True)
        results["speech through G.168 D2"] = estimate(design, netlist, speech)[0]
    for name, result in results.items():
        run = result.experiment
        print(
            f"{name:28}{run.toggle_ratio:9.2f}{run.energy_ratio:8.2f}"
            f"{run.lms.total.energy:9,.0f}{run.ssslms.total.energy:11,.0f}"
        )


def lowpower():
    cores = {
        "paper, update=lms": core("paper", "update=lms"),
        "lowpower": core("lowpower"),
        "lowpower, update=lms": core("lowpower", "update=lms"),
    }
    for channel in ("sparse", "dispersive"):
        print(f"Steady state on PAM-5 through a {channel} channel")
        print(
            f"{'':22}{'pJ':>7}{'±':>5}{'ratio':>7}{'no glitches':>13}"
            f"{'misalignment':>14}{'mm²':>6}{'ns':>6}"
        )
        results = {name: measure(*each, channel=channel) for name, each in cores.items()}
        baseline, low = results["paper, update=lms"], results["lowpower"]
        for name, result in results.items():
            total = result.headline.total
            print(
                f"{name:22}{total.energy:7,.0f}{result.headline.energy_spread.margin:5.0f}"
                f"{total.energy / baseline.headline.total.energy:7.2f}"
                f"{total.energy - total.glitch:10,.0f} pJ{result.misalignment_db:11.1f} dB"
                f"{result.area.total.area_um2 / 1e6:6.2f}{result.area.longest_path_ns:6.1f}"
            )
        if channel == "sparse":
            ratio = low.headline.total.energy / baseline.headline.total.energy
            close = abs(low.misalignment_db - baseline.misalignment_db) <= 1
            print(f"target 0.75 with misalignment within 1 dB: {verdict(ratio <= 0.75 and close)}")


def architectures():
    print("The other architectures on the sparse channel, in pJ a sample; `tiny` less its RAM")
    print(f"{'':6}{'update=lms':>12}{'as it is':>10}{'skip_updates':>14}")
    for preset in ("fast", "tiny"):
        variants = (["update=lms"], [], ["skip_updates=true"])
        lms, plain, skipping = (measure(*core(preset, *v)).headline.total.energy for v in variants)
        print(f"{preset:6}{lms:12,.0f}{plain:10,.0f}{skipping:14,.0f}")


def opensta():
    if not shutil.which("sta"):
        print("OpenSTA: NOT RUN, since `sta` is missing (apt install opensta qflow-tech-osu018)")
        return
    libraries = {"OSU018": _opensta.OSU018}
    if _data.available("OpenSTA with SG13G2"):
        libraries["SG13G2"] = _data.FOLDER / SG13G2
    print(f"16 taps at {_opensta.TOGGLES_PER_CLOCK} toggles a net and clock, at 10 MHz")
    print(f"{'':40}{'leakage µW':>11}{'switching mW':>14}{'internal mW':>13}")
    for name, path in libraries.items():
        if not path.exists():
            print(f"{name}: NOT RUN, since {path} is missing")
            continue
        netlist = core("paper", "taps=16", liberty=path)[1]
        with tempfile.TemporaryDirectory() as folder:
            printed, once = _opensta.opensta_power(Path(folder), netlist, path)
        ours = _opensta.own_power(netlist)
        rows = {"OpenSTA as printed": printed, "OpenSTA, each toggle once": once, "ours": ours}
        for label, watts in rows.items():
            print(
                f"{f'{name}, {label}':40}{watts.leakage * 1e6:11.4f}"
                f"{watts.switching * 1e3:14.3f}{watts.internal * 1e3:13.3f}"
            )
        leakage, dynamic = ours.leakage / once.leakage - 1, ours.dynamic / once.dynamic - 1
        print(
            f"  leakage {leakage:+.2%}, target 1%: {verdict(abs(leakage) <= 0.01)}; dynamic "
            f"{dynamic:+.1%}, target 10%: {verdict(abs(dynamic) <= 0.1)} "
            f"({ours.dynamic / printed.dynamic - 1:+.0%} from its total as printed)"
        )


def table():
    if _data.available("the built-in table against its source"):
        design, netlist = core("paper", "taps=8")
        full = replace(netlist, library=read_liberty(_data.FOLDER / SG13G2))
        ours, theirs = (
            measure(design, each, samples=250).headline.total.energy for each in (netlist, full)
        )
        print(
            f"8 taps take {ours:,.0f} pJ by the built-in table and {theirs:,.0f} by the whole "
            f"file: {ours / theirs - 1:+.1%}, target 5%: {verdict(abs(ours / theirs - 1) <= 0.05)}"
        )


def time_step():
    print("Energy of toggles with delays rounded to a quarter of the time step, over that with it")
    for name in (("paper", "update=lms"), ("paper",), ("lowpower",)):
        design, netlist = core(*name)
        costs, inputs = net_costs(netlist), filter_inputs(design, netlist, 253)
        usual, fine = (
            own_toggles(netlist, inputs, costs.ticks(tick))[0] @ (costs.switching + costs.internal)
            for tick in (netlist.library.tick, netlist.library.tick / 4)
        )
        print(f"{', '.join(name):20}{fine / usual:6.2f}")


SECTIONS = (speed, lowpower, ratios, architectures, opensta, table, time_step)

if __name__ == "__main__":
    for section in SECTIONS:
        if section.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            section()
            print(flush=True)
