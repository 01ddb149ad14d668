"""`ssslms signoff`: evidence that the core is right, and that the regression would say if not."""

import json
import shlex
import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..common.errors import CheckError, InputError, ToolError
from ..common.output import OutputFolder
from ..common.process import workers
from ..common.progress import notice
from ..design import Design
from ..hdl.export import to_verilog
from ..report.signoff import write_report
from ..signoff.coverage.measure import measure_coverage
from ..signoff.coverage.results import Coverage
from ..signoff.mutation.campaign import MOST_MUTANTS, run_mutants
from ..signoff.mutation.results import MutationResult
from ..signoff.netlists.results import NetlistsResult
from ..signoff.netlists.simulate import simulate_netlists
from ..signoff.proofs.prove import prove
from ..signoff.proofs.results import ProofsResult
from ..signoff.random_designs import check as random_check
from ..signoff.results import RandomDesigns, SignoffResult, Soak, Stage, Status
from ..signoff.soak.run import soak
from ..sim import cost
from ..sim.harness import Harness
from ..sim.regression import choose_simulator
from ..sim.results import VerifyResult
from ..sim.scenarios import catalogue
from ..sim.tools import Simulator, find_simulator
from .folders import design_record, evidence_folder, note_other_core
from .verify import verify

STAGES = ("icarus", "verilator", "coverage", "mutation", "proofs", "netlists", "designs", "soak")

_SOAK_SAMPLES, _SOAK_SECONDS = 100_000_000, 180
_ICARUS_SECONDS = 90
_WORKERS = 2


def signoff(
    design: Design,
    *,
    seed: int = 0,
    only: Sequence[str] = (),
    mutants: int = 400,
    designs: int = 20,
    soak_samples: int | None = None,
    output: Path | str | None = None,
) -> SignoffResult:
    """Run every stage, or `only` some. A stage whose tool is missing is reported as not run."""
    started = time.monotonic()
    if unknown := set(only) - set(STAGES):
        raise InputError(f"unknown stage {unknown.pop()!r}: choose from {', '.join(STAGES)}")
    if seed < 0 or min(mutants, designs, 1 if soak_samples is None else soak_samples) < 1:
        raise InputError("--seed takes a number from 0 up; --mutants, --designs and --soak from 1")
    if mutants > MOST_MUTANTS:
        raise InputError(f"--mutants takes at most {MOST_MUTANTS}")

    verilog = to_verilog(design)
    note_other_core(design, output, verilog)
    with evidence_folder(design, output, "signoff", verilog) as folder:
        page, summary = folder.file("signoff.html"), folder.file("signoff.json")
        folder.write("signoff/design.toml", design_record(design, verilog))
        folder.withdraw()
        run = _Run(design, seed, folder, mutants, designs, soak_samples)
        with workers(_WORKERS) as pool:
            pending = {
                name: pool.submit(run.stage, name) for name in STAGES if name in (only or STAGES)
            }
            stages = tuple(
                pending[name].result()
                if name in pending
                else Stage(name, "not run", "left out by --only", wanted=False)
                for name in STAGES
            )
        seconds = time.monotonic() - started
        result = SignoffResult(design, seed, stages, seconds, folder.final(page.name))
        summary.write_text(json.dumps(result.to_json(), indent=2, allow_nan=False) + "\n")
        write_report(page, result)
    return result


@dataclass(frozen=True)
class _Run:
    """Each stage is the method of its name."""

    design: Design
    seed: int
    folder: OutputFolder
    mutant_count: int
    design_count: int
    soak_samples: int | None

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
        return prove(self.design, keep=self._keep, workers=_WORKERS)

    def netlists(self) -> NetlistsResult:
        return simulate_netlists(self.design, **self._options)

    def designs(self) -> RandomDesigns:
        result = random_check.check_random_designs(self.design_count, self.seed, _WORKERS)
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
        return {"seed": self.seed, "keep": self._keep, "workers": _WORKERS}

    def _keep(self, name: str) -> Path:
        return self.folder.file(f"signoff/{name}")

    def _simulator(self, preferred: str) -> Simulator:
        return find_simulator(preferred) or choose_simulator(self.design, None, 0)

    def _regression(self, simulator: str, length: str) -> VerifyResult:
        result = verify(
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
