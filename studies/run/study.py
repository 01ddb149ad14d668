"""One recording through one design: the output files, and then all that the job makes of them."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from ...common.progress import progress
from ...jobs import Job
from ...jobs.fit.link.proposals import in_words
from ...jobs.results import Wording
from ...jobs.run.advice import review
from ...jobs.run.loop_advice import review_loop
from ...jobs.run.playback import Playback
from ...signals.metrics import finite
from ...signals.writer import open_output
from . import compare as references
from .results import Comparison, RunResult, Traces


class Study:
    def __init__(self, job: Job, playback: Playback) -> None:
        self._job, self._playback = job, playback
        self.scores = job.scores(job.design, playback)

    def filter(self, paths: Mapping[str, Path]) -> None:
        """Writes the `output` file, and the job's own tables."""
        recording = self._playback.recording
        with (
            progress("Filtering", recording.samples) as advance,
            open_output(paths["output"], recording) as write,
            self._job.open_tables(paths) as write_tables,
        ):
            for block in self.scores.blocks():
                write(block.outputs.y, block.outputs.e)
                write_tables(block)
                advance(len(block.d))

    def conclude(self, compare: bool, files: dict[str, Path]) -> RunResult:
        job, scores, playback = self._job, self.scores, self._playback
        formats, protected = scores.design.formats, scores.design.structure.step.protects
        power = formats.sample.lsb**2
        errors = {"core": scores.residual.means * power}
        with progress("Trying other settings"):
            found = (review_loop if job.closes_loop else review)(job, scores)
        comparisons: tuple[Comparison, ...] = ()
        if compare:
            with progress("Running the references", playback.samples) as advance:
                comparisons, others = references.compare(scores, found.level, advance)
            errors |= others
        bins, delay = scores.reference.about_mean, found.delay
        verdict = job.verdict(found.performance) if found.performance else ()
        if (offset := found.carrier_offset) is not None:
            words = in_words(offset, playback.recording.rate) if offset else "none"
            verdict += (("carrier offset", words),)
        return RunResult(
            design=scores.design,
            samples=playback.samples,
            rate=playback.recording.rate,
            full_scale=playback.recording.full_scale,
            erle_db=finite(scores.erle_db),
            frozen_erle_db=finite(scores.frozen_erle_db),
            performance=found.performance,
            saturations=asdict(scores.model.saturations),
            diverged=scores.diverged,
            protected_share=scores.protecting.mean if protected else None,
            level=found.level,
            delay=delay,
            link=scores.link,
            comparisons=comparisons,
            advice=found.advice,
            advised=found.advised,
            weights=scores.weights,
            feedback_weights=scores.feedback_weights,
            carrier_offset=found.carrier_offset,
            traces=Traces(
                centres=bins.starts + bins.counts / 2,
                reference=bins.means * power,
                errors=errors,
                protecting=scores.protecting.means if protected else None,
                eye=scores.eye,
                panel=found.panel,
            ),
            wording=Wording(
                scores.lines() + verdict, job.describe(delay) if delay else None, scores.figure
            ),
            files=files,
        )
