"""What a core is for. Every command that needs a stimulus or a score asks the design's job."""

from ..design import Design
from .base import Job
from .echo import Echo
from .equalise import Equalise
from .identify import Identify

__all__ = ["Job", "job_of"]

_JOBS: tuple[type[Job], ...] = (Equalise, Echo, Identify)


def job_of(design: Design) -> Job:
    """The first job that suits the design's structure."""
    return next(job for job in _JOBS if job.suits(design.structure))(design)
