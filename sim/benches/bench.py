"""The harness, as a cocotb test sees it."""

import faulthandler
import time
from pathlib import Path
from typing import Any

from cocotb.clock import Clock
from cocotb.triggers import Timer

from ..verdict import PROGRAM_FILE, VERDICT_FILE, Outcome, read_verdict

PERIOD_NS = 10


class Watchdog:
    """Ends the process if simulated time stands still, as in a loop with no delay.

    faulthandler's timer is a C thread, so it fires while the simulator has control.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds, self._fed = seconds, -seconds
        self.feed()

    def feed(self) -> None:
        if time.monotonic() - self._fed > self._seconds / 20:
            self._fed = time.monotonic()
            faulthandler.dump_traceback_later(self._seconds, exit=True, file=2)


class Bench:
    def __init__(self, dut: Any, suite: dict[str, Any], watchdog: Watchdog) -> None:
        self.dut, self.suite, self.watchdog = dut, suite, watchdog

    async def play(self, program: Path, samples: int) -> Outcome:
        """The harness drives the core, at the simulator's own speed."""
        Path(PROGRAM_FILE).unlink(missing_ok=True)
        Path(PROGRAM_FILE).symlink_to(program)
        await self.start(external=False)
        return await self.verdict(samples)

    async def start(self, *, external: bool) -> None:
        await Timer(PERIOD_NS, "ns")
        Path(VERDICT_FILE).unlink(missing_ok=True)
        self._number = int(self.dut.test_number.value) + 1
        self.dut.external.value = int(external)
        self.dut.external_done.value = 0
        self.dut.test_number.value = self._number
        Clock(self.dut.clk, PERIOD_NS, "ns", impl="gpi").start(start_high=True)

    @property
    def stopped(self) -> bool:
        return int(self.dut.finished_number.value) == self._number

    async def pause(self) -> None:
        await Timer(self.suite["pause_clocks"] * PERIOD_NS, "ns")
        self.watchdog.feed()

    async def verdict(self, samples: int) -> Outcome:
        while not self.stopped:
            await self.pause()
        return read_verdict(Path(VERDICT_FILE), samples)
