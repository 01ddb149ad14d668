"""Results for people, on stdout. Text is printed as it is, never read as markup."""

from collections.abc import Iterable, Sequence
from typing import Literal

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

Kind = Literal["pass", "fail", "warn", "skip"]

_BADGES: dict[Kind, tuple[str, str]] = {
    "pass": ("passed", "bold green"),
    "fail": ("FAILED", "bold red"),
    "warn": ("warning", "bold yellow"),
    "skip": ("not run", "bold yellow"),
}


def badge(kind: Kind, text: str | None = None) -> Text:
    """A coloured verdict, for use as a cell. "skip" is for a check that did not run."""
    word, style = _BADGES[kind]
    return Text(text or word, style)


def print_heading(text: str) -> None:
    _console().print(Text(text, "bold"), soft_wrap=True)


def print_note(text: str, kind: Kind | None = None) -> None:
    """One unwrapped line, so that a path or command in it can be copied; `kind` leads it."""
    lead: list[Text | str] = [badge(kind), ": "] if kind else []
    _console().print(Text.assemble(*lead, text), soft_wrap=True)


def print_fields(pairs: Iterable[tuple[str, object]], *, title: str | None = None) -> None:
    """Labels with their values beside them, one unwrapped line each."""
    if title:
        print_heading(title)
    pairs = list(pairs)
    width = max((len(label) for label, _ in pairs), default=0)
    for label, value in pairs:
        _console().print(Text.assemble(f"  {label:{width}}  ", _cell(value)), soft_wrap=True)


def print_table(
    headers: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    title: str | None = None,
    left: int = 1,
) -> None:
    """The first `left` columns hold words; the others hold figures and align right."""
    if title:
        print_heading(title)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for index, header in enumerate(headers):
        table.add_column(Text(header), justify="left" if index < left else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    _console().print(table)


def _cell(value: object) -> Text:
    return value if isinstance(value, Text) else Text("-" if value is None else str(value))


def _console() -> Console:
    console = Console()
    if not console.is_terminal:
        console.width = 160  # a file or pipe has no edge at which to fold figures
    return console
