"""`ssslms run`: users' signals through the bit-exact model."""

from collections.abc import Sequence
from pathlib import Path

from ..design import Design
from ..design.weights_file import write_weights
from ..jobs import job_of
from ..report.folders import result_folder
from ..report.plotting import save_png
from ..report.run_plot import plot
from ..signals.coding import REALS, Coding
from ..signals.files import listed
from ..signals.writer import output_name
from ..studies.run.results import RunResult
from ..studies.run.study import Study


def run(
    design: Design,
    x: str | Path | Sequence[str | Path],
    d: str | Path | None = None,
    *,
    output: str | Path | None = None,
    codes: bool = False,
    coding: Coding = REALS,
    train: int | None = None,
    compare: bool = False,
    true_path: str | Path | None = None,
) -> RunResult:
    """Filter the files `x` and `d`, each `FILE` or `FILE:CHANNEL`, and write the output folder.

    An enhancer or a blind core needs no d. An equaliser trains on the first `train` symbols of d
    (default: all, or none if it is blind), and then follows its own decisions. `compare` adds
    floating-point filters.

    For active noise control, d is the noise while the loudspeaker is silent, and the loop is closed
    through the response in the file `true_path`, or else through the design's `secondary_path`.
    """
    job = job_of(design)
    playback = job.playback(listed(x), d, coding.with_codes(codes), train)
    if true_path:
        playback = job.with_true_path(playback, true_path)
    recording = playback.recording
    inputs = (*recording.paths, *filter(None, [playback.true_path_file]))
    names = {"output": output_name(recording), "weights": "weights.csv", "plot": "run.png"}
    names |= job.tables
    with result_folder(design, output, "run", inputs) as folder:
        paths = {role: folder.file(name) for role, name in names.items()}
        study = Study(job, playback)
        study.filter(paths)
        write_weights(paths["weights"], design, study.scores.model.weights)
        files = {role: folder.final(name) for role, name in names.items()}
        result = study.conclude(compare, files)
        save_png(plot(result), paths["plot"])
    return result
