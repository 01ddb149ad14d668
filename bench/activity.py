"""The activity engine against Icarus, on one gate netlist: `activity.py [TAPS]`."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from _icarus import Icarus, filter_inputs, own_toggles
from ssslms.design import Design
from ssslms.hdl.export import export
from ssslms.sim.tools import find_simulator
from ssslms.synth.netlist.mapping import synthesise
from ssslms.synth.netlist.words import SIMULATIONS

TARGET = 1000
# Icarus needs minutes for all 64 taps. Its clocks are the first, which favour it: the delay line
# is still filling.
TAPS = int(sys.argv[1]) if sys.argv[1:] else 8
ICARUS_CLOCKS, OWN_CLOCKS = 63, 4032


def main():
    tool = find_simulator("icarus")
    if tool is None:
        print("activity engine: NOT RUN, since Icarus is missing (run `ssslms setup`)")
        return
    design = Design(taps=TAPS)
    netlist = synthesise(export(design))
    inputs = filter_inputs(design, netlist, OWN_CLOCKS + 1, SIMULATIONS)
    first = inputs[: ICARUS_CLOCKS + 1]
    with tempfile.TemporaryDirectory() as folder:
        icarus = Icarus(tool, Path(folder), netlist, first)
        theirs = icarus.toggles()
        baseline = ICARUS_CLOCKS / (icarus.seconds(ICARUS_CLOCKS) - icarus.seconds(0))
    ours = own_toggles(netlist, first)[0]

    print(f"Zero-delay simulation of {netlist.cells:,} cells, in clocks a CPU second")
    print(f"  {f'Icarus {tool.version}, counting nothing':42}{baseline:10,.1f}")
    for stimuli in (1, SIMULATIONS):
        start = time.process_time()
        own_toggles(netlist, inputs, stimuli=stimuli)
        rate = stimuli * OWN_CLOCKS / (time.process_time() - start)
        label = f"ours, counting every net, on {stimuli} at once"
        print(f"  {label:42}{rate:10,.1f}  {rate / baseline:8,.0f}x")
    print(f"target {TARGET:,}x: {'met' if rate >= TARGET * baseline else 'MISSED'}")
    verdict = "equal on every net: met" if np.array_equal(ours, theirs) else "UNEQUAL: MISSED"
    print(
        f"settled toggles in {ICARUS_CLOCKS} clocks: {ours.sum():,} and {theirs.sum():,}, {verdict}"
    )


if __name__ == "__main__":
    main()
