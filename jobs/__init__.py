"""What a core is for. Every command that needs a stimulus or a score asks the design's job."""

from ..design import Design
from .base import Job
from .blind import Blind
from .control import Control
from .echo import Echo
from .enhance import Enhance
from .equalise import Equalise
from .identify import Identify
from .noise import Noise
from .receive import Receive

__all__ = ["Job", "job_of"]

_JOBS: dict[str, type[Job]] = {
    job.name: job for job in (Identify, Echo, Equalise, Noise, Enhance, Control)
}


def job_of(design: Design) -> Job:
    kind, structure = _JOBS[design.job_name], design.structure
    if structure.blind:
        return Blind(design)
    is_plain = structure.lines.columns == structure.lines.inputs and not structure.feedback
    return Receive(design) if kind is Equalise and not is_plain else kind(design)
