"""Routed clock of the pipelined presets on an LFE5UM5G-85F. Each takes about 4 CPU minutes."""

from _synth import measure, verdict
from ssslms.report.terminal import print_table

DEVICE = "LFE5UM5G-85F"
TARGET_MHZ = 140
# What LiteDSP publishes on this part, for 7 complex taps.
LITEDSP_MHZ = 114


def main():
    results = measure({name: name for name in ("fast", "equaliser")}, device=DEVICE, route=True)
    print_table(
        ["design", "MHz", "multipliers", "LUT-equivalents", "RAM LUTs", "flip-flops"],
        [
            [name, f"{result.fmax_mhz:.1f}", result.multipliers]
            + [f"{n:,}" for n in (total.lut_equivalents, total.ram_luts, total.flip_flops)]
            for name, result in results.items()
            for total in [result.area.total]
        ],
        title=f"{DEVICE}, 64 taps, one sample a clock",
    )
    for name, result in results.items():
        print(f"  {name}: {result.route.critical_path}")
    fast, equaliser = results["fast"], results["equaliser"]
    claim = f"fast reaches {TARGET_MHZ} MHz (LiteDSP publishes {LITEDSP_MHZ})"
    verdict(claim, fast.fmax_mhz >= TARGET_MHZ)
    verdict("fast has at most 130 multipliers", fast.multipliers <= 130)
    verdict("equaliser is within 15% of fast", equaliser.fmax_mhz >= 0.85 * fast.fmax_mhz)
    verdict("equaliser has no more multipliers", equaliser.multipliers <= fast.multipliers)


if __name__ == "__main__":
    main()
