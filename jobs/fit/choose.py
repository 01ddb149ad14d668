"""Which fitter serves a design and its signals."""

from collections.abc import Collection

from ...design import Design
from .. import job_of
from ..equalise import Equalise
from ..receive import Receive
from .base import BaseFitter
from .capture import Capture
from .fitter import Fitter
from .link.fitter import LinkFitter

NOT_FITTED = "with samples_per_symbol above 1, only an equaliser can be fitted: set slicer_levels"


def fitter_for(
    design: Design, capture: Capture, keep: Collection[str] = (), train: int | None = None
) -> BaseFitter | None:
    """None for the reason `NOT_FITTED`. `train` is as in a `Playback`, if the user chose it."""
    job = job_of(design)
    if isinstance(job, Receive):
        return LinkFitter(design, capture, keep, train)
    if job.lines.samples_per_symbol > 1:
        return None
    if isinstance(job, Equalise):
        link = LinkFitter(design, capture, keep, train)
        if link.needs_a_receiver:
            return link
    return Fitter(design, capture, keep)
