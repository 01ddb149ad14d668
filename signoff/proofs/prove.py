"""Runs the proofs, and shows that each can fail and that its assumptions can be met."""

import contextlib
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from ...common.process import workers as worker_pool
from ...common.progress import progress
from ...design import Design
from ...design.reduced import reduced_size
from ..model_checker import Answer, check_models
from .circuit import Circuit, build, write_trace
from .parts import REACHABILITY, Part
from .properties import proofs
from .results import PartResult, ProofResult, ProofsResult, Status, Witness

Keep = Callable[[str], Path]

TIMEOUT = 600
"""Seconds for each call to Yosys, far more than any should take."""
_SEARCH_CLOCKS = 200


def prove(
    design: Design, *, keep: Keep | None = None, workers: int = 2, timeout: float = TIMEOUT
) -> ProofsResult:
    """`keep` gives the place for a file of that name: each harness, and any counterexample."""
    planned = proofs(design)
    parts = [part for proof in planned for part in proof.parts]
    with progress("Proving", len(parts)) as advance, worker_pool(workers) as pool:

        def run(part: Part) -> PartResult:
            result = prove_part(design, part, keep, timeout)
            advance(1)
            return result

        results = iter(list(pool.map(run, parts)))
    return ProofsResult(
        tuple(
            ProofResult(p.name, p.title, tuple(next(results) for _ in p.parts), p.reason)
            for p in planned
        )
    )


def prove_part(
    design: Design, part: Part, keep: Keep | None = None, timeout: float = TIMEOUT
) -> PartResult:
    def result(status: Status, detail: str, *traces: tuple[Witness, ...]) -> PartResult:
        size = reduced_size(design, part.subject.design)
        scope = size, part.abstraction, part.assumes
        return PartResult(part.claim, status, *scope, detail, *(traces or ((), ())))

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        try:
            sound = build(part, folder, "sound", None, timeout)
            witness = build(part, folder, "calm", None, timeout, calm=True) if part.calm else sound
            faulty = {
                check: build(part, folder, check, fault, timeout, calm=part.calm)
                for check, fault in part.faults.items()
            }
        except subprocess.TimeoutExpired:
            return result("undecided", f"Yosys did not prepare it within {timeout:.0f} s")
        if keep:
            keep(f"proofs/{part.name}.v").write_text(sound.harness)

        bounded = f"bmc3 -S {part.search_from} -F {part.search_from + _SEARCH_CLOCKS}"
        search = REACHABILITY if part.engine == REACHABILITY else (bounded,)
        questions = [[*sound.reading(sound.checks), *part.engine]]
        questions += [[*witness.reading((cover,)), *search] for cover in sound.covers]
        questions += [[*circuit.reading((check,)), *search] for check, circuit in faulty.items()]
        verdict, *answers = check_models(questions, folder, timeout)
        if verdict.rises:
            return result("failed", _counterexample(part, sound, verdict, folder, keep, timeout))

    names = [name.replace("_", " ") for name in sound.covers]
    names += [fault.description for fault in part.faults.values()]
    traces = tuple(Witness(n, a.rises, a.clocks) for n, a in zip(names, answers, strict=True))
    covers, faults = traces[: len(sound.covers)], traces[len(sound.covers) :]
    if verdict.rises is None:
        return result("undecided", f"the solver gave no answer within {timeout:.0f} s")
    for trace in traces:
        if not trace.found:
            what = "the state" if trace in covers else "a failure from the seeded fault"
            detail = f"the checks hold, but may be empty: no trace shows {what} '{trace.name}'"
            return result("undecided", detail, covers, faults)
    return result("proved", "", covers, faults)


def _counterexample(
    part: Part, circuit: Circuit, verdict: Answer, folder: Path, keep: Keep | None, timeout: float
) -> str:
    search = f"bmc3 -F {verdict.clocks + _SEARCH_CLOCKS}"
    questions = [[*circuit.reading((check,)), search] for check in circuit.checks]
    answers = zip(circuit.checks, check_models(questions, folder, timeout), strict=True)
    failures = [(answer.clocks, check) for check, answer in answers if answer.rises]
    if not failures:
        return f"a check fails on clock {verdict.clocks}"
    clocks, check = min(failures)
    detail = f"{check} fails on clock {clocks}"
    if keep:
        with contextlib.suppress(subprocess.TimeoutExpired):
            name = f"proofs/{part.name}.vcd"
            shutil.copyfile(write_trace(circuit, check, clocks, folder, timeout), keep(name))
            detail += f": see {name}"
    return detail
