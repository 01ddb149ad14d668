"""What `ssslms setup` found."""

from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class Tool:
    """A tool with no `version` is missing, and `detail` says how to get it; else, where it is."""

    name: str
    version: str | None
    detail: str
    optional: bool = False


@dataclass(frozen=True)
class SetupResult:
    tools: tuple[Tool, ...]

    @property
    def missing(self) -> tuple[Tool, ...]:
        """The tools that set-up should have supplied and could not."""
        return tuple(tool for tool in self.tools if not (tool.version or tool.optional))

    def to_json(self) -> dict[str, Any]:
        return {"ready": not self.missing, "tools": [asdict(tool) for tool in self.tools]}
