"""Building the harness with each simulator, in a folder whose path has no space."""

import hashlib
import os
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from cocotb_tools import config as cocotb_config

from ...common.errors import ToolError
from ...common.process import run_logged, telling_line
from ..tools import Simulator, cache_folder
from .source import TOP

WAVE_FORMATS = {"icarus": "fst", "verilator": "vcd"}
_BUILD_SECONDS = 3600
_HERE = Path(__file__).parent


@dataclass(frozen=True)
class Executables:
    batch: list[str]
    cocotb: list[str]


@dataclass(frozen=True)
class Build:
    simulator: Simulator
    folder: Path
    arguments: Sequence[str]
    """Sources, include folders and defines, which both simulators spell alike."""
    log: Path
    cocotb: bool
    waves: bool
    level: int
    """How hard the C++ compiler optimises."""

    def run(self) -> Executables:
        return self._icarus() if self.simulator.name == "icarus" else self._verilator()

    def _icarus(self) -> Executables:
        self._call("iverilog", "-g2012", "-s", TOP, "-o", "harness.vvp", *self.arguments)
        image = [str(self.folder / "harness.vvp"), "-fst"]
        library = cocotb_config.lib_entry("vpi", "icarus")
        return Executables(["vvp", "-n", *image], ["vvp", "-n", "-m", library, *image])

    def _verilator(self) -> Executables:
        # make cannot quote a path, and the package or cocotb may be installed under a space.
        for name in ("main.cpp", "link.mk"):
            shutil.copy(_HERE / name, self.folder)
        shutil.copy(cocotb_config.share_dir / "lib/verilator/verilator.cpp", self.folder)
        (self.folder / "libs").symlink_to(cocotb_config.libs_dir)
        self._call(
            *("verilator", "--cc", "--vpi", "--no-timing", "--prefix", "Vtop", "--Mdir", "model"),
            *("--top-module", TOP, "-Wno-fatal", "-Wno-lint", "-Wno-style", "--output-split", "0"),
            *("--x-initial", "unique", "--x-assign", "unique", "--timescale", "1ns/1ps"),
            *(["--trace"] if self.waves else []),
            *self.arguments,
        )
        model, store = self.folder / "model", self._runtime_store()
        for kept in store.glob("*.o"):
            shutil.copyfile(kept, model / kept.name)
        settings = [f"OPT_FAST=-O{self.level}", f"WITH_COCOTB={self.cocotb:d}"]
        self._call("make", "-j2", "-C", "model", "-f", "../link.mk", *settings, "harness")
        self._keep_runtime(model, store)
        return Executables([str(model / "harness")], [str(model / "harness")])

    def _runtime_store(self) -> Path:
        """Verilator's own runtime is most of a build, and no design changes it."""
        # Tracing adds an object of its own, and leaves the others as they are.
        flags = "$(CXXFLAGS) $(filter-out -DVM_TRACE%,$(CPPFLAGS)) $(OPT)"
        makefile = f"include Vtop.mk\nkey:;@echo $(VERILATOR_ROOT) {flags}"
        key = subprocess.run(
            ["make", "-s", "-f", "-", "key"],
            input=f"{makefile}; $(CXX) --version; uname -sm; cat $(VERILATOR_ROOT)/include/*.*\n",
            cwd=self.folder / "model",
            env=self.simulator.env,
            capture_output=True,
            text=True,
            errors="replace",
        ).stdout.replace(str(self.folder), "")
        key += (_HERE / "link.mk").read_text() + version("cocotb")
        return cache_folder() / "verilator-runtime" / hashlib.sha256(key.encode()).hexdigest()[:24]

    def _keep_runtime(self, model: Path, store: Path) -> None:
        with suppress(OSError):  # a cache that cannot be written only costs time
            store.mkdir(parents=True, exist_ok=True)
            for built in model.glob("verilated*.o"):
                if not (store / built.name).exists():
                    draft = store / f"{built.name}.{os.getpid()}-{self.folder.name}"
                    shutil.copyfile(built, draft)
                    draft.replace(store / built.name)

    def _call(self, *command: str) -> None:
        try:
            code = run_logged(
                command,
                log=self.log,
                cwd=self.folder,
                # Compilers that are stopped leave their temporary files where we remove them.
                env=self.simulator.env | dict.fromkeys(("TMP", "TMPDIR"), str(self.folder)),
                timeout=_BUILD_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise ToolError(f"{command[0]} did not finish within an hour") from None
        if code:
            raise ToolError(
                f"{self.simulator.name} could not build the core: {telling_line(self.log)}"
            )
