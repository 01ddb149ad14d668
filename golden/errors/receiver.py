"""All that may lie around a slicer. A core with none of it passes y and e straight through."""

from ...design.structure import Sliced, Structure
from ..schedule import Control
from . import blind
from .carrier import CarrierLoop
from .feedback import DecisionFeedback
from .idle import IdleDetector
from .sliced import nearest


class Receiver:
    """A reset makes a new one, and restarts it. Values are lists of their parts."""

    def __init__(self, structure: Structure) -> None:
        self._structure, self._sample = structure, structure.formats.sample
        self.feedback = DecisionFeedback(structure) if structure.feedback else None
        self._link = IdleDetector(structure.idle, structure.parts) if structure.idle else None

    def restart(self) -> None:
        structure = self._structure
        self._carrier = CarrierLoop(structure.carrier) if structure.carrier else None
        self._detector = blind.LockDetector(structure.blind) if structure.blind else None
        if self.feedback:
            self.feedback.restart()

    @property
    def locked(self) -> bool:
        return bool(self._detector and self._detector.locked)

    def output(self, forward: list[int]) -> list[int]:
        """From the rounded sum to y, before its limit."""
        y = self._carrier.turned(forward, -1) if self._carrier else forward
        return self.feedback.added_to(y) if self.feedback else y

    def learn(
        self, y: list[int], e: list[int], d: list[int], mu_lms: int, control: Control
    ) -> tuple[list[int], int]:
        """Ends the sample. Returns the error for the step, and the feedback weights' refusals."""
        rule = self._structure.blind
        acquiring = rule is not None and not (self.locked or control["train"])
        idle = bool(self._link and self._link.idle)
        error = [0] * len(e) if idle else e
        refusals = self._feed_back(
            d if control.get("train") else y, error, mu_lms, acquiring, control
        )
        if rule and acquiring:
            error = self._limited(blind.constant_modulus_error(rule, y))
        if self._carrier:
            error = self._limited(self._carrier.turned(error, 1))
            if rule and acquiring:
                self._carrier.acquire(y, blind.power(rule, y) >= rule.corner)
            else:
                self._carrier.track(y, e)
        if self._link and control["turn"]:
            self._link.observe([part + rest for part, rest in zip(y, e, strict=True)])
        if self._detector and control["turn"]:
            self._detector.observe(e, idle)
        return error, refusals

    def _feed_back(
        self, heard: list[int], e: list[int], mu: int, acquiring: bool, control: Control
    ) -> int:
        rule = self._structure.error
        if not self.feedback:
            return 0
        assert isinstance(rule, Sliced) and rule.feedback
        symbol = [rule.feedback.multiples[rule.levels.index(nearest(rule, part))] for part in heard]
        update = None if control["freeze"] else self.feedback.learn(e, mu, acquiring)
        return self.feedback.end_sample(symbol, update)

    def _limited(self, value: list[int]) -> list[int]:
        return [min(max(part, self._sample.min), self._sample.max) for part in value]
