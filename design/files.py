"""Designs from presets, TOML files and `--set`, and back to TOML."""

import textwrap
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import tomli_w

from ..common.errors import InputError
from ..signals.tables.text import read_text
from .design import Design
from .presets import PRESETS

FORMAT_VERSION = 1


def load_design(source: str | Path = "paper", overrides: Iterable[str] | None = None) -> Design:
    """The preset or TOML file `source`, with `KEY=VALUE` overrides applied."""
    preset = PRESETS.get(source.lower()) if isinstance(source, str) else None
    keys = dict(preset) if preset is not None else _read_file(Path(source))
    keys.update(parse_override(text) for text in overrides or ())
    files = [Path(source)] if preset is None else []
    if isinstance(spec := keys.get("secondary_path"), str | Path):
        from .path_file import read_path

        rate = keys.get("sample_rate")
        found = read_path(spec, rate if isinstance(rate, int | float) else None)
        keys |= {"secondary_path": found.response, "sample_rate": rate or found.rate}
        files.append(found.path)
    weights = keys.get("initial_weights")
    if not isinstance(weights, str | Path):
        return Design(**keys).read_from(*files)

    from .weights_file import read_weights

    design = Design(**{**keys, "initial_weights": None}).read_from(*files, Path(weights))
    return design.replace(initial_weights=read_weights(Path(weights), design))


def parse_override(text: str) -> tuple[str, Any]:
    """`KEY=VALUE`, where VALUE is TOML or else a bare word."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not equals or not key:
        raise InputError(f"--set {text!r}: write KEY=VALUE, such as taps=128")
    try:
        (parsed,) = tomllib.loads(f"value = {value}").values()
    except ValueError:
        parsed = value
    return key.lower(), parsed


def _read_file(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"{str(path)!r} is neither a file nor a preset ({', '.join(PRESETS)})")
    try:
        table = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    if not table:
        raise InputError(f"{path} holds no design keys: `ssslms init` prints a design file")
    keys = {key.lower(): value for key, value in table.items()}
    if len(keys) < len(table):
        raise InputError(f"{path} gives a key twice, in different letter case")
    version = keys.pop("format_version", FORMAT_VERSION)
    if str(version) != str(FORMAT_VERSION):
        raise InputError(
            f"{path} has format_version {version!r}, and this release reads {FORMAT_VERSION}"
        )
    for key in ("initial_weights", "secondary_path"):
        if isinstance(keys.get(key), str):
            keys[key] = path.parent / keys[key]
    return keys


def to_toml(design: Design) -> str:
    """A commented design file. Derived keys are comments, so that they follow later edits."""
    resolved = design.resolved() | {"initial_weights": "weights.csv"}
    entries = [f"# An ssslms design.\nformat_version = {FORMAT_VERSION}\n"]
    for key, value in design.model_dump(mode="json").items():
        description = Design.model_fields[key].description or ""
        comment = textwrap.fill(
            " ".join(description.split()), 100, initial_indent="# ", subsequent_indent="# "
        )
        follows = key == "guard_bits" or (key == "update" and design.uses_signs)
        derived = value is None or (follows and key not in design.model_fields_set)
        line = tomli_w.dumps({key: resolved[key] if derived else value})
        entries.append(f"{comment}\n{'# ' if derived else ''}{line}")
    return "\n".join(entries)
