"""The module that cocotb loads: one test for each entry of the suite file."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import cocotb

from ..verdict import SUITE_FILE, Outcome, outcome_file
from .axi import stream_with_library
from .bench import Bench, Watchdog
from .tap import step_tap

_suite = json.loads(Path(SUITE_FILE).read_text())
_watchdog = Watchdog(_suite["patience"])


async def play_program(bench: Bench, test: dict[str, Any]) -> Outcome:
    return await bench.play(Path(test["program"]), test["samples"])


_KINDS = {"program": play_program, "library": stream_with_library, "tap": step_tap}


def _make_test(test: dict[str, Any]) -> object:
    async def run(dut: Any) -> None:
        outcome = await _KINDS[test["kind"]](Bench(dut, _suite, _watchdog), test)
        Path(outcome_file(test["name"])).write_text(json.dumps(asdict(outcome)))
        assert outcome.passed, outcome.failure

    return cocotb.test(name=test["name"])(run)


globals().update({f"test_{test['name']}": _make_test(test) for test in _suite["tests"]})
