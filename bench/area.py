"""Area on an ECP5 beside the plain LMS core, and the folded cores on an iCE40UP5K.

Name `ecp5` or `ice40` to run only that half.
"""

import sys

from _synth import measure, verdict
from ssslms.report.terminal import print_table

ECP5 = {
    "paper": "paper",
    "LMS core": "paper update=lms",
    "paper, no weight access": "paper weight_access=false",
    "LMS core, no weight access": "paper update=lms weight_access=false",
}
ICE40 = {
    "tiny": "tiny",
    "tiny as an LMS core": "tiny update=lms",
    "tiny with registers": "tiny registers=true",
    "tiny, 1,024 taps, 2 lanes": "tiny taps=1024 lanes=2",
    "echo": "echo",
}


def ecp5():
    results = measure(ECP5, target="ecp5")
    a_tap = {name: r.area.total.over(r.design.total_taps) for name, r in results.items()}
    print_table(
        ["design", "multipliers", "LUT-equivalents a tap", "RAM LUTs a tap", "flip-flops a tap"],
        [
            [name, results[name].multipliers]
            + [f"{n:.1f}" for n in (tap.lut_equivalents, tap.ram_luts, tap.flip_flops)]
            for name, tap in a_tap.items()
        ],
        title="ECP5, 64 taps",
    )
    verdict("paper has at most 130 multipliers", results["paper"].multipliers <= 130)
    for name, target in (("paper", 85), ("paper, no weight access", 60)):
        verdict(f"{name}: at most {target} a tap", a_tap[name].lut_equivalents <= target)


def ice40():
    results = measure(ICE40, device="iCE40UP5K", route=True)
    print_table(
        ["design", "DSP", "LUT4", "logic cells", "block RAMs", "MHz", "clocks", "kHz"],
        [
            [
                name,
                result.multipliers,
                result.cells["SB_LUT4"],
                result.fit.utilisation["logic cells"].used,
                result.area.total.block_rams,
                f"{result.fmax_mhz:.1f}",
                result.design.timing.clocks_per_sample,
                f"{result.route.sample_rate_hz / 1e3:.1f}",
            ]
            for name, result in results.items()
        ],
        title="iCE40UP5K, routed",
    )
    tiny = results["tiny"]
    small = tiny.multipliers <= 4 and tiny.cells["SB_LUT4"] <= 700
    verdict("tiny takes at most 4 DSP blocks and 700 LUT4", small)
    for name, khz in (("tiny, 1,024 taps, 2 lanes", 48), ("echo", 16)):
        verdict(f"{name} carries {khz} kHz", results[name].route.sample_rate_hz >= khz * 1e3)


if __name__ == "__main__":
    for half in (ecp5, ice40):
        if half.__name__ in sys.argv or len(sys.argv) == 1:
            half()
