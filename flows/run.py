"""`ssslms run`: users' signals through the bit-exact model."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path

from ..common.errors import InputError
from ..common.progress import progress
from ..design import Design
from ..design.weights_file import write_weights
from ..report.plotting import save_png
from ..report.run_plot import plot
from ..signals.coding import REALS, Coding
from ..signals.files import Codes, Recording, open_recording
from ..signals.metrics import finite
from ..signals.writer import open_output, output_name
from ..studies.run import compare as references
from ..studies.run.advice import advise
from ..studies.run.results import Comparison, Link, RunResult, Traces
from ..studies.run.scores import Scores
from ..studies.run.stream import Job
from ..studies.run.survey import Survey
from .folders import result_folder


def run(
    design: Design,
    x: str | Path | Sequence[str | Path],
    d: str | Path,
    *,
    output: str | Path | None = None,
    codes: bool = False,
    coding: Coding = REALS,
    train: int | None = None,
    compare: bool = False,
) -> RunResult:
    """Filter the files `x` and `d`, each `FILE` or `FILE:CHANNEL`, and write the output folder.

    An equaliser trains on the first `train` symbols of d (default: all), and then follows its
    own decisions. `compare` adds floating-point LMS, NLMS and IPNLMS.
    """
    xs = [x] if isinstance(x, str | Path) else x
    job = open_job(design, xs, d, coding.with_codes(codes), train)
    recording = job.recording
    names = {"output": output_name(recording), "weights": "weights.csv", "plot": "run.png"}
    if design.slicer_levels:
        names["decisions"] = "decisions.csv"
    with result_folder(design, output, "run", recording.paths) as folder:
        paths = {role: folder.file(name) for role, name in names.items()}
        scores = Scores(design, job)
        survey = Survey(scores)
        _filter(scores, survey, paths)
        write_weights(paths["weights"], design, scores.model.weights)
        files = {role: folder.final(name) for role, name in names.items()}
        result = _conclude(scores, survey, compare, files)
        save_png(plot(result), paths["plot"])
    return result


def open_job(
    design: Design, xs: Sequence[str | Path], d: str | Path, coding: Coding, train: int | None
) -> Job:
    if train is not None and not design.slicer_levels:
        raise InputError(
            "--train needs a design with slicer_levels: use the preset equaliser, or set them"
        )
    recording = open_recording(
        [str(x) for x in xs],
        str(d),
        sample_bits=design.sample_bits,
        coding=coding,
        inputs=design.inputs,
        short_d=bool(design.slicer_levels),
    )
    symbols = recording.d_samples
    if train is not None and not 0 <= train <= symbols:
        raise InputError(f"--train {train}: {d} has {symbols} symbols, so give 0 to {symbols}")
    return Job(recording, recording.samples, symbols if train is None else train)


def _filter(scores: Scores, survey: Survey, paths: dict[str, Path]) -> None:
    recording = scores.job.recording
    with ExitStack() as stack:
        advance = stack.enter_context(progress("Filtering", recording.samples))
        write = stack.enter_context(open_output(paths["output"], recording))
        write_decisions = None
        if path := paths.get("decisions"):
            write_decisions = stack.enter_context(_open_decisions(path, scores.design, recording))
        for block in scores.blocks():
            survey.add(block)
            write(block.outputs.y, block.outputs.e)
            if write_decisions:
                write_decisions(block.outputs.decision)
            advance(len(block.d))


@contextmanager
def _open_decisions(
    path: Path, design: Design, recording: Recording
) -> Iterator[Callable[[Codes], object]]:
    lines = {code: f"{code * recording.lsb!r}\n" for code in design.slicer_codes}
    with path.open("w", encoding="ascii", newline="") as file:
        file.write("decision\n")
        yield lambda codes: file.write("".join(map(lines.__getitem__, codes.tolist())))


def _conclude(scores: Scores, survey: Survey, compare: bool, files: dict[str, Path]) -> RunResult:
    design, job = scores.design, scores.job
    power = design.formats.sample.lsb**2
    errors = {"core": (scores.miss if scores.decisions else scores.error).means * power}
    comparisons: tuple[Comparison, ...] = ()
    if compare:
        with progress("Running the references", job.samples) as advance:
            comparisons, reference_errors = references.compare(scores, survey.level, advance)
        errors |= reference_errors
    with progress("Trying other settings"):
        advice, advised = advise(scores, survey)
    bins = scores.reference
    return RunResult(
        design=design,
        samples=job.samples,
        rate=job.recording.rate,
        full_scale=job.recording.full_scale,
        erle_db=finite(scores.erle_db),
        saturations=asdict(scores.model.saturations),
        diverged=scores.diverged,
        protected_share=scores.protecting.mean if design.protect else None,
        level=survey.level,
        delay=survey.delay,
        link=_link(scores),
        comparisons=comparisons,
        advice=advice,
        advised=advised,
        weights=scores.model.weights.reshape(design.inputs, -1) * design.formats.weight.lsb,
        traces=Traces(
            centres=bins.starts + bins.counts / 2,
            reference=bins.means * power,
            errors=errors,
            protecting=scores.protecting.means,
            points=survey.points,
        ),
        files=files,
    )


def _link(scores: Scores) -> Link | None:
    decisions = scores.decisions
    if decisions is None:
        return None
    return Link(
        train=scores.job.train,
        mse_db=finite(scores.mse_db),
        symbol_error_rate=decisions.error_rate,
        symbol_errors=int(decisions.wrong.tail),
        symbols_scored=int(decisions.scored.tail),
        locked=not decisions.lost_lock,
    )
