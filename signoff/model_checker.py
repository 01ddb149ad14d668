"""ABC's model checkers, reached through the copy of ABC that is inside Yosys."""

import contextlib
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..synth.yosys import run_yosys

TO_AIGER = (
    "memory_collect",
    "memory_map",
    "opt_expr -keepdc",
    "opt_clean",
    "setundef -anyseq",
    "techmap",
    "dffunmap",
    "opt_clean",
    "aigmap",
    "opt_clean",
)
"""Yosys commands that leave a flat module ready for `write_aiger`. An X may be any value."""

# Yosys calls ABC only to map logic, so it gets one gate, and gets it back after the questions.
_GATE = "module gate(input a, b, output y); assign y = a & b; endmodule\n"


@dataclass(frozen=True)
class Answer:
    """Whether an output of a circuit can ever rise: None if the engine gave up or had no time."""

    rises: bool | None = None
    clocks: int = 0
    """The length of the trace on which it does."""
    inputs: str = ""
    """That trace: a 0 or 1 for each input, clock after clock."""


def check_models(scripts: Sequence[Sequence[str]], folder: Path, timeout: float) -> list[Answer]:
    """Each script reads a circuit from `folder` and ends with an engine. They share `timeout`."""
    lines = ["write_blif gate.blif"]
    statuses = [folder / f"answer_{number}" for number in range(len(scripts))]
    for script, status in zip(scripts, statuses, strict=True):
        status.unlink(missing_ok=True)
        *reading, engine = script
        lines += [*reading, f"write_aiger {status.name}.aig", engine, f"write_status {status.name}"]
    lines += ["read_blif gate.blif", "strash", "map"]
    (folder / "gate.v").write_text(_GATE)
    (folder / "questions.abc").write_text("\n".join(lines) + "\n")
    with contextlib.suppress(subprocess.TimeoutExpired):
        commands = ["read_verilog gate.v", "simplemap", "abc -script questions.abc"]
        run_yosys(commands, cwd=folder, timeout=timeout)
    return [_answer(status) for status in statuses]


def _answer(status: Path) -> Answer:
    verdict, _, trace = (status.read_text() if status.exists() else "").strip().partition("\n")
    match verdict.split():
        case ["snl_UNSAT", *_]:
            return Answer(rises=False)
        case ["snl_SAT", _, _, _, frame]:
            return Answer(rises=True, clocks=int(frame) + 1, inputs=trace.rpartition("\n")[2])
        case ["snl_SAT", *_]:
            return Answer(rises=True)
        case ["snl_UNK", *_] if _is_constant_zero(status.with_suffix(".aig")):
            return Answer(rises=False)
    return Answer()


def _is_constant_zero(circuit: Path) -> bool:
    """PDR gives no answer for a circuit of which the earlier commands have left nothing."""
    header, *lines = circuit.read_bytes().split(b"\n")
    latches, outputs = map(int, header.split()[3:5])
    return outputs == 1 and lines[latches] == b"0"
