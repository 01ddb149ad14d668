"""A fitted design, as a file with the reason beside each change, and in a few lines."""

import json
import re
import textwrap

from ..design import to_toml
from ..jobs.results import Performance, decibels
from ..studies.fit.results import FitResult


def design_file(result: FitResult) -> str:
    before, reasons = result.given.resolved(), result.reasons

    def explained(line: re.Match[str]) -> str:
        key = line[1]
        if key not in reasons:
            return line[0]
        return _comment(f"FITTED, from {json.dumps(before[key])}: {reasons[key]}.") + line[0]

    notes = [f"Fitted to {' and '.join(result.files)}. {summary(result)}."]
    best = f"has an ERLE of {decibels(result.after.best_fixed_erle_db)}"
    if result.after.best_evm_db is not None:
        best = f"of this size has an EVM of {decibels(result.after.best_evm_db)}"
    notes.append(f"The best fixed filter {best}.")
    notes += [f"Warning: {finding.message}." for finding in result.findings]
    keys = re.sub(r"^(\w+) = ", explained, to_toml(result.design), flags=re.MULTILINE)
    return "".join(map(_comment, notes)) + "\n" + keys


def summary(result: FitResult) -> str:
    before, after = _in_words(result.before), _in_words(result.after)
    return f"On samples that it was not fitted on, this design {after}; the one given {before}"


def change_rows(result: FitResult) -> list[tuple[str, str]]:
    """The keys of each change, before and after, and its reason."""
    before = result.given.resolved()

    def keys(settings: dict[str, object]) -> str:
        pairs = ((key, json.dumps(before[key]), json.dumps(v)) for key, v in settings.items())
        return ", ".join(f"{key} {old} → {new}" for key, old, new in pairs)

    altered = (c for c in result.changes if any(before[k] != v for k, v in c.settings.items()))
    return [(keys(change.settings), change.message) for change in altered]


def _in_words(performance: Performance) -> str:
    if performance.diverged:
        return "diverges"
    if performance.locked is not None:
        evm = f"has an EVM of {decibels(performance.evm_db)}"
        return evm if performance.locked else "does not lock"
    if performance.removed_db is not None and performance.has_wanted_signal:
        return f"follows what x explains to {decibels(performance.removed_db)}"
    return f"has a frozen ERLE of {decibels(performance.frozen_erle_db)}"


def _comment(text: str) -> str:
    # A file's name may hold a line end, or another character that TOML allows in no comment.
    printable = "".join(c if c.isprintable() else "?" for c in text)
    return textwrap.fill(printable, 100, initial_indent="# ", subsequent_indent="# ") + "\n"
