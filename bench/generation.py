"""The time that `generate` takes against the number of taps."""

import tempfile
import time

from _synth import verdict
from ssslms.design import load_design
from ssslms.flows.generate import generate
from ssslms.report.terminal import print_table
from ssslms.sim.standalone import standalone_testbench

TAPS = (64, 256, 1024, 4096)
PRESETS = ("paper", "fast", "tiny")


def seconds(preset, taps):
    design = load_design(preset, [f"taps={taps}"])
    # The model that makes the testbench's vectors is compiled once for each of its word sizes.
    standalone_testbench(design)
    with tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        generate(design, output=folder)
        return time.process_time() - start


def main():
    times = {(preset, taps): seconds(preset, taps) for preset in PRESETS for taps in TAPS}
    print_table(
        ["taps", *PRESETS],
        [[f"{taps:,}", *(f"{times[preset, taps]:.2f}" for preset in PRESETS)] for taps in TAPS],
        title="generate: CPU seconds",
    )
    verdict("4,096 folded taps take under 10 s", times["tiny", 4096] < 10)
    for preset in ("paper", "fast"):
        growth = times[preset, 4096] / times[preset, 1024]
        verdict(
            f"{preset}: 4 times the taps take {growth:.1f} times as long, at most 5", growth <= 5
        )


if __name__ == "__main__":
    main()
