"""What the Verilog of a core holds, so that tools find its parts by role and not by name."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from ...common.errors import ToolError
from ...design.interface import Port
from ..roles import Role


@dataclass(frozen=True, eq=False)
class VerilogModule:
    name: str
    text: str = ""
    ports: tuple[Port, ...] = ()
    widths: Mapping[str, int] = field(default_factory=dict)
    """Of every net, and of a word of every RAM."""
    instances: Mapping[str, "VerilogModule"] = field(default_factory=dict)
    roles: Mapping[str, Role] = field(default_factory=dict)
    """Of the instances, registers and RAMs that have one."""

    def with_submodules(self) -> list["VerilogModule"]:
        """Each once, and each before those that it instances."""
        below = dict.fromkeys(self.instances.values())
        return list(dict.fromkeys([self, *(m for each in below for m in each.with_submodules())]))


@dataclass(frozen=True)
class Place:
    """An instance, or a net or RAM of one. As text it is a hierarchical name."""

    path: tuple[str, ...]
    module: VerilogModule
    """An instance's own module, or the one that declares a net."""
    parent: "Place | None" = None

    def __str__(self) -> str:
        return ".".join(self.path)

    def __truediv__(self, name: str) -> "Place":
        """The instance, net or RAM of this name, just inside."""
        if name in self.module.instances:
            return Place((*self.path, name), self.module.instances[name], self)
        if name not in self.module.widths:
            raise ToolError(f"the module {self.module.name} has no net {name}")
        return Place((*self.path, name), self.module, self)

    def __getitem__(self, role: Role) -> "Place":
        """The outermost part in this role; of several, the first."""
        for place in self.all(role):
            return place
        raise ToolError(f"the module {self.module.name} holds no {role.replace('_', ' ')}")

    def __contains__(self, role: Role) -> bool:
        return any(self.all(role))

    def all(self, role: Role) -> Iterator["Place"]:
        for place in self.instances():
            yield from (place / name for name, own in place.module.roles.items() if own == role)

    def instances(self) -> Iterator["Place"]:
        """This one and all inside it, level by level."""
        level = [self]
        while level:
            yield from level
            level = [place / name for place in level for name in place.module.instances]

    @property
    def outwards(self) -> list["Place"]:
        """This one, and those that hold it."""
        return [self, *(self.parent.outwards if self.parent else [])]

    @property
    def role(self) -> Role | None:
        return self.parent.module.roles.get(self.name) if self.parent else None

    @property
    def name(self) -> str:
        return self.path[-1]

    @property
    def width(self) -> int:
        return self.module.widths[self.name]

    @property
    def core(self) -> "Place":
        """The filter itself, which a register bank may wrap."""
        return self[Role.CORE] if Role.CORE in self.module.roles.values() else self
