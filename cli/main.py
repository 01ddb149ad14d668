"""The `ssslms` entry point."""

import importlib
import pkgutil
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from ..common.errors import SsslmsError
from . import commands
from .supervisor import supervise

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"ssslms {version('ssslms')}")
        raise typer.Exit


@app.callback()
def _root(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Adaptive FIR filter cores: generated, verified bit for bit, and measured."""


for module in pkgutil.iter_modules(commands.__path__):
    command = importlib.import_module(f"{commands.__name__}.{module.name}").command
    if isinstance(command, typer.Typer):
        app.add_typer(command, name=module.name)
    else:
        app.command(module.name)(command)


def _run() -> None:
    try:
        app()
    except SsslmsError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(error.exit_code)


def main() -> None:
    try:
        supervise(_run)
    except OSError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
