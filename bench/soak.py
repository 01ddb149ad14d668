"""The batched soak against per-sample cocotb: `paper` on the same Verilated model."""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from ssslms.common.process import run_logged
from ssslms.design import load_design
from ssslms.golden.compiled import CompiledModel
from ssslms.signoff.soak.run import soak
from ssslms.sim.cocotb_runner import environment
from ssslms.sim.harness import Harness
from ssslms.sim.scenarios.script import Script
from ssslms.sim.tools import find_simulator

SOAK_SAMPLES, COCOTB_SAMPLES, TARGET = 20_000_000, 100_000, 20

# The least that a per-sample test can do: one write, one wait and one comparison a clock.
PER_SAMPLE = """
import json, time
import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge

@cocotb.test()
async def per_sample(dut):
    job = json.load(open("vectors.json"))
    Clock(dut.clk, 10, "ns", impl="gpi").start()
    dut.rst.value = 1
    await ClockCycles(dut.clk, 2)
    dut.rst.value = 0
    await ClockCycles(dut.clk, 8)
    dut.s_axis_tvalid.value = 1
    edge, results = RisingEdge(dut.clk), job["out"]
    source, sink = dut.s_axis_tdata, dut.m_axis_tdata
    started = time.perf_counter()
    for n, word in enumerate(job["in"], -job["latency"]):
        source.value = word
        await edge
        assert n < 0 or int(sink.value) == results[n]
    json.dump(time.perf_counter() - started, open("seconds.json", "w"))
"""


def per_sample_rate(harness: Harness) -> float:
    design = harness.design
    script = Script(design, "bench", 0, "normal")
    x, d = script.echo(COCOTB_SAMPLES, script.sparse())
    outputs = CompiledModel(design).process(x, d)

    def words(low: np.ndarray, high: np.ndarray) -> list[int]:
        return (low.astype(int) % 2**16 | high.astype(int) % 2**16 << 16).tolist()

    job = {"in": words(x[:, 0], d), "out": words(outputs.y, outputs.e)}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "vectors.json").write_text(json.dumps(job | {"latency": design.timing.latency}))
        (folder / "per_sample.py").write_text(PER_SAMPLE)
        env = environment(harness, "per_sample") | {"PYTHONPATH": ":".join([name, *sys.path])}
        run_logged(harness.executables.cocotb, log=folder / "log", cwd=folder, env=env)
        if not (folder / "seconds.json").exists():
            sys.exit((folder / "log").read_text())
        return COCOTB_SAMPLES / json.loads((folder / "seconds.json").read_text())


def main() -> None:
    verilator = find_simulator("verilator")
    if verilator is None:
        print("skipped: Verilator is missing (run `ssslms setup`)")
        return
    with Harness(load_design("paper"), verilator, cocotb=True, optimise=True) as harness:
        baseline = per_sample_rate(harness)
        result = soak(harness, SOAK_SAMPLES)
    if not result.passed:
        sys.exit(result.summary)
    rate = result.samples / result.seconds
    print(f"paper on Verilator {verilator.version}, samples a second")
    print(f"  per-sample cocotb, vectors ready made  {baseline:12,.0f}")
    print(f"  soak, with its stimulus and the model  {rate:12,.0f}")
    print(f"  ratio {rate / baseline:.1f} (target: at least {TARGET})")


if __name__ == "__main__":
    main()
