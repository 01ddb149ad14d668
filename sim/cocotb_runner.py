"""Runs cocotb tests on a built harness, and believes a pass only when everything agrees."""

import json
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

from cocotb_tools import config as cocotb_config
from find_libpython import find_libpython

from ..common.errors import ToolError
from ..common.process import run_logged
from .harness import Harness
from .harness.harness import crash
from .harness.source import TOP
from .results import Case
from .specs import Spec
from .verdict import SUITE_FILE, outcome_file

# Simulated time may stand still for this long before the simulator counts as hung.
PATIENCE_SECONDS = 120.0
_PAUSE_CLOCKS = {"icarus": 8, "verilator": 256}


def run_cocotb(
    harness: Harness,
    specs: Sequence[Spec],
    folder: Path,
    plusargs: Sequence[str] = (),
    advance: Callable[[float], None] = lambda tests: None,
) -> list[Case]:
    """One process for all `specs`. It works in `folder`, and leaves run.log there."""
    pause = _PAUSE_CLOCKS[harness.simulator.name]
    suite = {"tests": specs, "patience": PATIENCE_SECONDS, "pause_clocks": pause}
    (folder / SUITE_FILE).write_text(json.dumps(suite))
    log, env = folder / "run.log", environment(harness, f"{__package__}.benches.suite")
    with _counting_outcomes(folder, advance):
        code = run_logged([*harness.executables.cocotb, *plusargs], log=log, cwd=folder, env=env)

    recorded = _cocotb_results(folder / "results.xml")
    cases: list[Case] = []
    for name in (spec["name"] for spec in specs):
        path = folder / outcome_file(name)
        seconds, complaint = recorded.get(name, (0.0, None))
        if path.exists():
            outcome = json.loads(path.read_text())
            cases.append(Case(name, outcome["failure"] or complaint, outcome["samples"], seconds))
        elif name in recorded:
            cases.append(Case(name, f"the test did not end: {complaint}", seconds=seconds))
        else:
            rest = (spec["name"] for spec in specs[len(cases) + 1 :])
            unrun = [Case(later, skipped=f"the simulator stopped in {name}") for later in rest]
            return [*cases, Case(name, _why_it_stopped(code, log)), *unrun]
    if all(case.passed for case in cases) and (code or len(recorded) != len(cases)):
        cases[-1] = Case(cases[-1].name, _why_it_stopped(code, log))
    return cases


def environment(harness: Harness, module: str) -> dict[str, str]:
    """The user's own cocotb settings are left out: one of them could filter the tests away."""
    libpython = os.environ.get("LIBPYTHON_LOC") or find_libpython()
    if not libpython:
        raise ToolError("cocotb needs Python's shared library, and this Python has none")
    theirs = ("COCOTB_", "GPI_", "PYGPI_")
    return {k: v for k, v in harness.simulator.env.items() if not k.startswith(theirs)} | {
        "GPI_USERS": f"{libpython};{cocotb_config.pygpi_entry_point()}",
        "PYGPI_PYTHON_BIN": sys.executable,
        "PYTHONPATH": os.pathsep.join(path for path in sys.path if path),
        "TOPLEVEL_LANG": "verilog",
        "COCOTB_TOPLEVEL": TOP,
        "COCOTB_TEST_MODULES": module,
        "COCOTB_RESULTS_FILE": "results.xml",
        "COCOTB_RANDOM_SEED": "0",
        "COCOTB_ANSI_OUTPUT": "0",
        "COCOTB_REWRITE_ASSERTION_FILES": "",
        "COCOTB_TRUST_INERTIAL_WRITES": str(int(harness.simulator.name == "verilator")),
    }


def _cocotb_results(path: Path) -> dict[str, tuple[float, str | None]]:
    """Each test that cocotb saw to its end, with its time and any complaint."""
    try:
        tests = list(ElementTree.parse(path).iter("testcase"))
    except (OSError, ElementTree.ParseError):
        return {}
    results = {}
    for test in tests:
        faults = (node for node in test if node.tag in ("failure", "error", "skipped"))
        complaint = next((node.get("message") or node.tag for node in faults), None)
        results[test.attrib["name"]] = float(test.get("time", 0)), complaint
    return results


def _why_it_stopped(code: int, log: Path) -> str:
    if "Timeout (" in log.read_text(errors="replace"):
        return f"the simulator hung: no clock passed in {PATIENCE_SECONDS:.0f} s"
    return crash(code, log)


@contextmanager
def _counting_outcomes(folder: Path, advance: Callable[[float], None]) -> Iterator[None]:
    ended = threading.Event()

    def count() -> None:
        counted, last = 0, False
        while not last:
            last = ended.wait(0.2)
            finished = len(list(folder.glob(outcome_file("*"))))
            advance(finished - counted)
            counted = finished

    counter = threading.Thread(target=count, daemon=True)
    counter.start()
    try:
        yield
    finally:
        ended.set()
        counter.join()
