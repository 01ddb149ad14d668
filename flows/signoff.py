"""`ssslms signoff`: evidence that the core is right, and that the regression would say if not."""

import json
import time
from collections.abc import Sequence
from pathlib import Path

from ..common.errors import InputError
from ..common.process import workers
from ..design import Design
from ..hdl.export import to_verilog
from ..report.folders import design_record, evidence_folder, note_other_core
from ..report.signoff import write_report
from ..signoff.mutation.campaign import MOST_MUTANTS
from ..signoff.results import SignoffResult, Stage
from ..signoff.stages import STAGES, WORKERS, Stages
from .verify import verify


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
        run = Stages(design, seed, folder, mutants, designs, soak_samples, verify)
        with workers(WORKERS) as pool:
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
