"""Whether the link is idle: its symbols repeat, and so teach the weights nothing."""

from collections import deque

from ...design.receiver import Idle


class IdleDetector:
    def __init__(self, rule: Idle, parts: int) -> None:
        self._rule, self._repeats = rule, 0
        self._symbols = deque([[0] * parts] * rule.period)

    @property
    def idle(self) -> bool:
        return self._repeats >= self._rule.run

    def observe(self, symbol: list[int]) -> None:
        self._symbols.append(symbol)
        self._repeats = self._repeats + 1 if symbol == self._symbols.popleft() else 0
