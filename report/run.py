"""What `ssslms run` prints."""

import json
import shlex
from typing import Any

from ..studies.run.results import Advice, Delay, Link, RunResult
from .terminal import print_fields, print_note, print_table


def show(result: RunResult) -> None:
    design = result.design
    taps = f"{design.inputs} × {design.taps}" if design.inputs > 1 else design.taps
    title = f"{design.name}: {taps} taps, {design.update}, {design.architecture}"
    print_fields(_fields(result), title=title)
    if result.comparisons:
        _show_comparisons(result)
    for advice in result.advice:
        print_note(advice_line(advice), "warn")
    if trial := result.advised:
        figure = f"MSE {_db(trial.mse_db)}" if result.link else f"ERLE {_db(trial.erle_db)}"
        extent = f" on the first {trial.samples:,} samples" * (trial.samples < result.samples)
        print_note(f"A trial{extent} gave {figure} with: {_options(trial.settings)}")


def advice_line(advice: Advice) -> str:
    return advice.message + (f". Try {_options(advice.settings)}" if advice.settings else "")


def _fields(result: RunResult) -> list[tuple[str, object]]:
    length = f" ({result.samples / result.rate:.1f} s at {result.rate} Hz)" if result.rate else ""
    fields: list[tuple[str, object]] = [("samples", f"{result.samples:,}{length}")]
    if result.full_scale:
        fields.append(("full scale", f"±{result.full_scale:g}"))
    if result.link:
        fields += _link_fields(result.link)
    else:
        fields.append(("ERLE", f"{_db(result.erle_db)} over the last quarter"))
    counts = [f"{kind} {count:,}" for kind, count in result.saturations.items() if count]
    fields.append(("saturations", ", ".join(counts) or "none"))
    if result.protected_share is not None:
        fields.append(("protection", f"acted {result.protected_share:.1%} of the time"))
    level = result.level
    fields.append(("level of x", f"RMS {level.mean:.2g}, and {level.loud:.2g} where it is loud"))
    if result.delay:
        fields.append(("delay", _delay(result.delay, is_link=bool(result.link))))
    return fields + list(result.files.items())


def _delay(delay: Delay, *, is_link: bool) -> str:
    found = f"the echo is at {delay.first} to {delay.last} samples, strongest at {delay.peak}"
    if is_link:
        found = f"x lags d by {delay.peak} sample(s)"
    if delay.reference_delay or (is_link and not delay.bulk_delay):
        return f"{found}; reference_delay = {delay.reference_delay} fits"
    return f"{found}; bulk_delay = {delay.bulk_delay} fits"


def _link_fields(link: Link) -> list[tuple[str, object]]:
    errors = "not scored, since d ends before the last quarter"
    if link.symbol_error_rate is not None:
        errors = f"{link.symbol_error_rate:.2g} ({link.symbol_errors:,} in {link.symbols_scored:,})"
    against = "the symbols" if link.symbols_scored else "its own decisions"
    return [
        ("training", f"{link.train:,} symbols"),
        ("MSE", f"{_db(link.mse_db)} over the last quarter, against {against}"),
        ("symbol error rate", errors),
    ]


def _show_comparisons(result: RunResult) -> None:
    last = "MSE, last quarter" if result.link else "ERLE, last quarter"
    rows = [
        (
            "this core" if row.name == "core" else f"{row.name}, floating point",
            f"{row.step:.3g}",
            _db(row.early_erle_db),
            _db(row.mse_db if result.link else row.erle_db),
        )
        for row in result.comparisons
    ]
    headers = ["filter", "step", "ERLE, first quarter", last]
    if result.link:
        print_table([*headers[:2], last], [(*row[:2], row[3]) for row in rows])
    else:
        print_table(headers, rows)


def _db(value: float | None) -> str:
    return "not finite" if value is None else f"{value:z.1f} dB"


def _options(settings: dict[str, Any]) -> str:
    pairs = (f"{key}={json.dumps(value, separators=(',', ':'))}" for key, value in settings.items())
    return " ".join(f"--set {shlex.quote(pair)}" for pair in pairs)
