"""Progress and notices on stderr. Bars show on a terminal only."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

_console = Console(stderr=True)
_bars = Progress(
    SpinnerColumn(),
    TextColumn("{task.description}", markup=False),
    BarColumn(),
    TimeElapsedColumn(),
    console=_console,
    transient=True,
    redirect_stdout=False,
    disable=not _console.is_terminal,
)


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Show a bar while the block runs; yields a function that advances it. Bars may nest."""
    task = _bars.add_task(description, total=total)
    if not _bars.disable:
        _bars.start()
    try:
        yield lambda amount: _bars.advance(task, amount)
    finally:
        _bars.remove_task(task)
        if not _bars.disable and not _bars.tasks:
            _bars.stop()


def notice(text: str) -> None:
    """Tell the user something now, without disturbing stdout."""
    _console.print(text, markup=False, highlight=False, soft_wrap=True)
