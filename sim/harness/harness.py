"""One build of the harness around one core, and scenarios played on it without cocotb."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Self

from ...common.errors import InputError, ToolError
from ...common.process import run_logged, telling_line
from ...common.work_folders import TEMPORARY, work_folder
from ...design import Design
from ...design.interface import Port
from ...hdl.export import export
from ...signals.scenario import Scenario
from ..cost import patience, run_seconds
from ..tools import Simulator
from ..verdict import PROGRAM_FILE, VERDICT_FILE, Outcome, read_verdict
from .compilers import WAVE_FORMATS, Build
from .points import Point
from .program import Program, write_program
from .source import NO_POWER_UP_VALUES, harness_source, with_optional_power_up


class Harness:
    """Entering builds it in a new temporary folder, so no build is ever stale.

    `verilog` replaces the generated core: its own file first, then any cell models. `points` are
    counted inside the core, and need its hierarchy. `optimise` builds for longer and runs faster;
    `brief` does the opposite.

    Skipping and state are checked only in a core whose hierarchy is known: the
    generated one, or a `verilog` that has it at the path `inside` its top module.
    """

    def __init__(
        self,
        design: Design,
        simulator: Simulator,
        verilog: Sequence[Path] = (),
        *,
        inside: tuple[str, ...] | None = None,
        defines: Sequence[str] = (),
        points: Sequence[Point] = (),
        tap_ports: Sequence[Port] = (),
        cocotb: bool = False,
        waves: bool = False,
        optimise: bool = False,
        brief: bool = False,
        log: Path | None = None,
    ) -> None:
        self.design, self.simulator = design, simulator
        self._verilog = [Path(path) for path in verilog]
        self._defines, self._log = defines, log
        self._options = cocotb, waves, 2 if optimise else 0 if brief else 1
        self._generated, waves_as = export(design), WAVE_FORMATS[simulator.name]
        inside = inside if verilog else ()
        self._source = harness_source(design, self._generated, tap_ports, points, waves_as, inside)

    def __enter__(self) -> Self:
        spaced = re.search(r"[^\w/.+-]", tempfile.gettempdir())
        parent = Path("/tmp" if spaced else tempfile.gettempdir())
        with ExitStack() as stack:
            self.folder = stack.enter_context(work_folder(parent, TEMPORARY))
            log = self._log or self.folder / "build.log"
            build = Build(self.simulator, self.folder, self._write_sources(), log, *self._options)
            try:
                self.executables = build.run()
            except ToolError as error:
                raise ToolError(self._with_own_names(str(error))) from None
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def prepare(self, scenario: Scenario) -> Program:
        path = self.new_folder() / PROGRAM_FILE
        return write_program(path, self.design, scenario.events, scenario.traffic, scenario.seed)

    def play(
        self, program: Program, plusargs: Sequence[str] = (), timeout: float | None = None
    ) -> Outcome:
        """Runs in a process of its own, so threads may share the harness and the program."""
        folder = self.new_folder()
        (folder / PROGRAM_FILE).symlink_to(program.path)
        log, command = folder / "run.log", [*self.executables.batch, "+batch", *plusargs]
        per_beat = self.design.interface.samples_per_beat
        samples = program.samples * per_beat
        seconds = run_seconds(self.design, self.simulator.name, samples, program.clocks)
        limit = timeout or patience(seconds * self._bulk)
        try:
            code = run_logged(command, log=log, cwd=folder, env=self.simulator.env, timeout=limit)
            outcome = read_verdict(folder / VERDICT_FILE, program.samples)
            outcome = replace(outcome, samples=outcome.samples * per_beat)
            if code and (outcome.passed or not outcome.samples):
                return replace(outcome, failure=crash(code, log))
            return outcome
        except subprocess.TimeoutExpired:
            return Outcome(f"the simulator hung, and was stopped after {limit:.0f} s")
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def power_up_plusargs(self, seed: int) -> list[str]:
        """Registers start as X in Icarus. In Verilator they are random, or all ones for seed 0."""
        values = ["+verilator+rand+reset+1"]
        if seed:
            values = ["+verilator+rand+reset+2", f"+verilator+seed+{seed % (2**31 - 1) + 1}"]
        return [f"+{NO_POWER_UP_VALUES}", *values]

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder))

    def _write_sources(self) -> list[str]:
        """Copies are what is built, so that the user's paths never reach a makefile."""
        (self.folder / "harness.v").write_text(self._source)
        arguments = ["harness.v", *(f"-D{define}" for define in self._defines)]
        generated = self._generated.text
        texts = [read_verilog(path) for path in self._verilog] or [generated]
        self._bulk = max(1, len(texts[0]) / len(generated))
        texts[0] = with_optional_power_up(texts[0])
        for number, text in enumerate(texts):
            (self.folder / f"source_{number}.v").write_text(text, encoding="utf-8")
            arguments.append(f"source_{number}.v")
        for number, path in enumerate(self._verilog):
            (self.folder / f"include_{number}").symlink_to(path.absolute().parent)
            arguments.append(f"-Iinclude_{number}")
        return arguments

    def _with_own_names(self, message: str) -> str:
        for number, path in enumerate(self._verilog):
            message = message.replace(f"source_{number}.v", str(path))
        return message


def read_verilog(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def crash(code: int, log: Path) -> str:
    return f"the simulator crashed with exit code {code}: {telling_line(log)}"
