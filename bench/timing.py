"""The receivers' routed clock on an LFE5UM5G-85F, beside LiteDSP's equaliser in the same flow.

It takes about 45 CPU minutes.
"""

import _data
from _routes import AREA_COLUMNS, ONE_SEED, PART, THREE_SEEDS, route_core, route_peer
from _synth import verdict
from ssslms.common.process import workers
from ssslms.report.terminal import print_table

# What LiteDSP's core has: 7 complex taps of 16 bits, for QPSK.
RADIO = (
    "radio architecture=pipelined taps=7 sample_bits=16 samples_per_symbol=1 carrier=false "
    "weight_access=false slicer_levels=[-0.25,0.25]"
)
CORES = {
    "radio, LMS": (f"{RADIO} update=lms", THREE_SEEDS),
    "radio, SSSLMS": (f"{RADIO} update=ssslms", THREE_SEEDS),
    "serdes": ("serdes", THREE_SEEDS),
    "equaliser": ("equaliser", ONE_SEED),
}
MOST_MULTIPLIERS = {"radio, LMS": 50, "radio, SSSLMS": 64, "equaliser": 130}
LEAST_MHZ = {"serdes": 125, "equaliser": 145}


def main():
    with workers(2) as pool:
        jobs = {}
        if _data.available("LiteDSP's equaliser"):
            file = _data.FOLDER / "peers" / "litedsp_equalizer.v"
            jobs["LiteDSP"] = pool.submit(route_peer, file, "sys_clk", THREE_SEEDS)
        jobs |= {name: pool.submit(route_core, *core) for name, core in CORES.items()}
        results = {name: job.result() for name, job in jobs.items()}
    print_table(
        ["design", "MHz", "by seed", *AREA_COLUMNS],
        [
            [name, f"{routed.mhz:.1f}", routed.by_seed, *routed.area_cells]
            for name, routed in results.items()
        ],
        title=f"{PART.name}, one symbol a clock",
    )
    for name, mhz in LEAST_MHZ.items():
        verdict(f"{name} reaches {mhz} MHz", results[name].mhz >= mhz)
    for name, most in MOST_MULTIPLIERS.items():
        verdict(f"{name} has at most {most} multipliers", results[name].area.multipliers <= most)
    if peer := results.get("LiteDSP"):
        for name in ("radio, LMS", "radio, SSSLMS"):
            clock = results[name].mhz / peer.mhz
            luts = results[name].area.lut_equivalents / peer.area.lut_equivalents
            verdict(f"{name} has {clock:.2f} times LiteDSP's clock, for at least 1.5", clock >= 1.5)
            verdict(f"{name} has {luts:.2f} of its LUT-equivalents, for at most half", luts <= 0.5)


if __name__ == "__main__":
    main()
