"""One tap by itself, a clock at a time."""

from typing import Any

from cocotb.triggers import Timer

from ..verdict import Outcome, mismatch
from .bench import PERIOD_NS, Bench


async def step_tap(bench: Bench, test: dict[str, Any]) -> Outcome:
    def port(name: str) -> Any:
        return getattr(bench.dut, f"tap_{name}")

    half_period = Timer(PERIOD_NS // 2, "ns")
    for clock, step in enumerate(test["clocks"]):
        port("clk").value = 0
        for name, code in step["inputs"].items():
            port(name).value = code % (1 << len(port(name)))
        await half_period
        for name, code in step["outputs"].items():
            value = port(name).value
            got: object = value
            if value.is_resolvable:
                got = value.to_signed() if len(port(name)) > 1 else int(value)
            if not value.is_resolvable or got != code:
                return Outcome(mismatch(step["sample"], f"the tap's {name}", code, got, clock))
        port("clk").value = 1
        await half_period
        bench.watchdog.feed()
    return Outcome(None)
