"""The error rules: from the sum of the terms to y and e."""

from ...design import structure as kinds
from ...design.build import Build
from ..stages import StageNames
from .base import Error
from .microphone import Microphone
from .receiver import Receiver
from .reference import Reference
from .sliced import Sliced

_RULES: dict[type[kinds.ErrorRule], type[Error]] = {
    kinds.Reference: Reference,
    kinds.Microphone: Microphone,
    kinds.Sliced: Sliced,
}


def make_errors(structure: kinds.Structure, build: Build, upstream: StageNames) -> list[Error]:
    """One for each sample of a beat. The core learns only from the last."""
    kind = _RULES[type(structure.error)]
    last = Receiver if kind is Sliced else kind
    others = range(build.array.samples_per_beat - 1)
    earlier = [kind(structure, build, upstream, last=False) for _ in others]
    return [*earlier, last(structure, build, upstream)]
