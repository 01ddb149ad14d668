"""Liberty text to a tree of groups.

PyPI's `liberty-parser` and `liberty-tools` are GPL. `eda-liberty-parser` 0.1.1 takes eight times as
long (5.8 against 0.7 CPU seconds for 29 MB), and accepts a file that is cut short.
"""

import re
from dataclasses import dataclass, field

_TOKEN = re.compile(
    r"""(?:\s|\\(?=\s)|/\*.*?\*/|//[^\n]*)*+
    (?: (?P<close>\}) ;?
      | (?P<key>[\w.\[\]]+) \s*
        (?: : \s* (?: "(?P<quoted>[^"]*)" | (?P<bare>(?:[^;\n"{}/]|/(?![*/]))+) ) \s* ;?
          | \( (?P<arguments>(?:[^()"]++|"[^"]*+")*+) \)
            (?:\s|/\*.*?\*/)*+ (?P<open>\{)? ;? )
      | (?P<end>\Z)
      | (?P<stray>.) )""",
    re.VERBOSE | re.DOTALL,
)


@dataclass
class Group:
    """`kind (name) { ... }`. A complex attribute's value is the text between its brackets."""

    kind: str
    name: str
    attributes: dict[str, str] = field(default_factory=dict)
    groups: list["Group"] = field(default_factory=list)

    def all(self, kind: str) -> list["Group"]:
        return [group for group in self.groups if group.kind == kind]

    def get(self, key: str) -> str:
        return self.attributes.get(key, "")


def parse(text: str) -> Group:
    """The first library in `text`. Raises `ValueError`, in words for the user."""
    root = Group("", "")
    stack = [root]
    for token in _TOKEN.finditer(text):
        if token["end"] is not None:
            break
        if len(stack) == 1 and not (token["key"] == "library" and token["open"]):
            raise ValueError("it is not a Liberty file, which starts with library (NAME) {")
        if token["stray"]:
            if "}" not in text[token.end() :]:
                break
            line = text.count("\n", 0, token.end()) + 1
            found = text[token.end() - 1 :][:30].splitlines()[0]
            raise ValueError(f"line {line} is not Liberty syntax: {found!r}")
        if token["close"]:
            stack.pop()
            if len(stack) == 1:
                return root.groups[0]
        elif token["open"]:
            stack.append(Group(token["key"], token["arguments"].replace('"', "").strip()))
            stack[-2].groups.append(stack[-1])
        else:
            value = token["quoted"] or token["bare"] or token["arguments"] or ""
            stack[-1].attributes[token["key"]] = value.strip()
    if len(stack) == 1:
        raise ValueError("it is not a Liberty file: it is empty")
    inside = stack[min(2, len(stack) - 1)]
    raise ValueError(f"it is cut short: it ends inside {inside.kind} ({inside.name[:60]})")
