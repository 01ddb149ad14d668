"""From a design and a recording to the fitted design."""

from collections.abc import Collection

from ...common.errors import InputError
from ...common.progress import progress
from ...design import Design
from ...jobs import job_of
from ...jobs.fit import diagnoses
from ...jobs.fit.capture import FEWEST_SAMPLES, FINEST_BITS, Capture
from ...jobs.fit.choose import NOT_FITTED, fitter_for
from ...signals.files import Recording
from .results import FitResult


def fit_design(design: Design, recording: Recording, keep: Collection[str] = ()) -> FitResult:
    """Raises `InputError` if no design can do its job on these signals."""
    job_of(design).require_open_loop("fitting")
    if recording.d_samples < FEWEST_SAMPLES:
        raise InputError(
            f"{recording.paths[-1]} has {recording.d_samples} samples: fitting needs "
            f"{FEWEST_SAMPLES}, and some hundreds for each tap"
        )
    with progress("Fitting the design to the signals"):
        capture = Capture(recording)
        bits = design.sample_bits if capture.fixed_bits or "sample_bits" in keep else FINEST_BITS
        if silence := diagnoses.silence(capture, bits):
            raise InputError(silence.message)
        if not (fitter := fitter_for(design, capture, keep)):
            raise InputError(NOT_FITTED)
        if fitter.obstacle:
            raise InputError(fitter.obstacle.message)
        changes = fitter.fitted()
        fitted = fitter.changed(changes)
        return FitResult(
            given=design,
            design=fitted,
            changes=tuple(change.advice for change in changes),
            findings=tuple(fitter.findings(fitted, fitted)),
            before=fitter.performance(fitter.baseline),
            after=fitter.performance(fitted),
            designs_tried=fitter.designs_tried,
            files=tuple(path.name for path in recording.paths),
        )
