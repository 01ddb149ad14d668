"""The stages of a sign-off."""

import shlex
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..common.errors import CheckError, ToolError
from ..common.output import OutputFolder
from ..common.progress import notice
from ..design import Design
from ..sim import cost
from ..sim.harness import Harness
from ..sim.regression import choose_simulator
from ..sim.results import VerifyResult
from ..sim.scenarios import catalogue
from ..sim.tools import Simulator, find_simulator
from .coverage.measure import measure_coverage
from .coverage.results import Coverage
from .mutation.campaign import run_mutants
from .mutation.results import MutationResult
from .netlists.results import NetlistsResult
from .netlists.simulate import simulate_netlists
from .proofs.prove import prove
from .proofs.results import ProofsResult
from .random_designs import check as random_check
from .results import RandomDesigns, Soak, Stage, Status
from .soak.run import soak

STAGES = ("icarus", "verilator", "coverage", "mutation", "proofs", "netlists", "designs", "soak")

_SOAK_SAMPLES, _SOAK_SECONDS = 100_000_000, 180
_ICARUS_SECONDS = 90
WORKERS = 2


@dataclass(frozen=True)
class Stages:
    """Each stage is the method of its name."""

    design: Design
    seed: int
    folder: OutputFolder
    mutant_count: int
    design_count: int
    soak_samples: int | None
    verify: Callable[..., VerifyResult]
    """The `verify` command, which the two regressions are."""

    def stage(self, name: str) -> Stage:
        started, result = time.monotonic(), None
        status: Status
        try:
            result = getattr(self, name)()
            failed = getattr(result, "failed", not result.passed)
            status = "passed" if result.passed else "failed" if failed else "not run"
            summary = result.summary
        except CheckError as error:
            status, summary = "failed", str(error)
        except ToolError as error:
            status, summary = "not run", str(error)
        notice(f"{name}: {status}")
        return Stage(name, status, summary, result, time.monotonic() - started)

    def icarus(self) -> VerifyResult:
        scenarios = catalogue(self.design, self.seed, reach=cost.reach(self.design, "icarus"))
        samples = sum(scenario.samples for scenario in scenarios)
        slow = cost.stream_seconds(self.design, "icarus", samples) > _ICARUS_SECONDS
        return self._regression("icarus", "quick" if slow else "normal")

    def verilator(self) -> VerifyResult:
        return self._regression("verilator", "long")

    def coverage(self) -> Coverage:
        simulator = self._simulator("verilator")
        return measure_coverage(self.design, simulator, self.seed, log=self._keep("coverage.log"))

    def mutation(self) -> MutationResult:
        scenarios = [*catalogue(self.design, self.seed), *catalogue(self.design, self.seed, "long")]
        return run_mutants(self.design, scenarios, count=self.mutant_count, **self._options)

    def proofs(self) -> ProofsResult:
        return prove(self.design, keep=self._keep, workers=WORKERS)

    def netlists(self) -> NetlistsResult:
        return simulate_netlists(self.design, **self._options)

    def designs(self) -> RandomDesigns:
        result = random_check.check_random_designs(self.design_count, self.seed, WORKERS)
        if not result.failure:
            return result
        self._keep("shrunk.toml").write_text(random_check.short_toml(result.failure.design))
        words = ["ssslms", "verify", str(self.folder.final("signoff/shrunk.toml"))]
        words += ["--sim", result.failure.simulator, "--seed", str(self.seed)]
        words += ["--length", random_check.LENGTH]
        return replace(result, failure=replace(result.failure, rerun=shlex.join(words)))

    def soak(self) -> Soak:
        simulator = self._simulator("verilator")
        affordable = _SOAK_SECONDS / cost.stream_seconds(self.design, simulator.name, 1)
        samples = self.soak_samples or min(_SOAK_SAMPLES, int(float(f"{affordable:.0e}")))
        with Harness(self.design, simulator, optimise=True, log=self._keep("soak.log")) as harness:
            return soak(harness, samples, self.seed)

    @property
    def _options(self) -> dict[str, Any]:
        return {"seed": self.seed, "keep": self._keep, "workers": WORKERS}

    def _keep(self, name: str) -> Path:
        return self.folder.file(f"signoff/{name}")

    def _simulator(self, preferred: str) -> Simulator:
        return find_simulator(preferred) or choose_simulator(self.design, None, 0)

    def _regression(self, simulator: str, length: str) -> VerifyResult:
        result = self.verify(
            self.design,
            simulator=simulator,
            seed=self.seed,
            length=length,
            output=self.folder.scratch / simulator,
            arguments=[str(self.folder.final("signoff/design.toml"))],
        )
        for path in (result.junit, result.log):
            shutil.move(path, self._keep(simulator + path.suffix))
        kept = self.folder.final(f"signoff/{simulator}")
        return replace(result, junit=kept.with_suffix(".xml"), log=kept.with_suffix(".log"))
