"""Where a design's results are written. The files that it came from are inputs to all."""

from pathlib import Path

from ..common.ledger import sha256
from ..common.output import CoreFolder, Inputs, ResultFolder
from ..common.progress import notice
from ..design import Design, to_toml

Output = Path | str | None


def root_of(design: Design, output: Output) -> Path:
    return Path(output or Path("build", design.name))


def core_folder(design: Design, output: Output, verilog: str) -> CoreFolder:
    return CoreFolder(root_of(design, output), design.name, verilog, design.sources)


def result_folder(design: Design, output: Output, owner: str, inputs: Inputs = ()) -> ResultFolder:
    """For results that hold whichever Verilog lies beside them."""
    return ResultFolder(root_of(design, output), owner, design.name, [*design.sources, *inputs])


def evidence_folder(
    design: Design, output: Output, owner: str, verilog: Path | str, inputs: Inputs = ()
) -> ResultFolder:
    """For results about `verilog`, a file or a text. They go when `generate` writes another."""
    root, read = root_of(design, output), [*design.sources, *inputs]
    return ResultFolder(root, owner, design.name, read, sha256(verilog))


def note_other_core(design: Design, output: Output, verilog: str, advice: str = "") -> None:
    """Evidence is about the design, and could be taken to be about a file that lies beside it."""
    beside = root_of(design, output) / f"{design.name}.v"
    if beside.is_file() and beside.read_text(encoding="utf-8-sig", errors="replace") != verilog:
        notice(f"note: {beside} is not this design's Verilog{advice}")


def design_record(design: Design, verilog: str) -> str:
    """A design file that says which core some evidence is for."""
    heading = f"# The results are for the {design.name}.v of SHA-256 {sha256(verilog)}.\n"
    return heading + to_toml(design)
