"""What `ssslms run` prints."""

from ..jobs.results import Advised, as_options, decibels
from ..studies.run.results import Comparison, RunResult
from .terminal import print_fields, print_note, print_table


def show(result: RunResult) -> None:
    print_fields([*fields(result), *result.files.items()], title=result.design.title)
    if result.comparisons:
        _show_comparisons(result)
    for advice in result.advice:
        print_note(advice.line, "warn")
    if trial := result.advised:
        figure = f"{result.wording.figure} {_figure(result, trial)}"
        if trial.removed_db is not None:
            figure += f", and removed {decibels(trial.removed_db)} of what x explains,"
        elif result.wording.figure == "ERLE":
            figure += f", and {decibels(trial.frozen_erle_db)} frozen,"
        is_part = trial.samples < result.samples and "samples_per_symbol" not in trial.settings
        extent = f" on the first {trial.samples:,} samples" * is_part
        print_note(f"A trial{extent} gave {figure} with: {as_options(trial.settings)}")


def fields(result: RunResult) -> list[tuple[str, object]]:
    seconds = result.samples / (result.rate or 1)
    span = f"{seconds:.1f} s" if seconds >= 0.1 else f"{1000 * seconds:.3g} ms"
    length = f" ({span} at {result.rate} Hz)" if result.rate else ""
    unit = "symbols" if result.design.structure.lines.samples_per_symbol > 1 else "samples"
    rows: list[tuple[str, object]] = [(unit, f"{result.samples:,}{length}")]
    if result.full_scale:
        rows.append(("full scale", f"±{result.full_scale:g}"))
    rows += result.wording.scores
    counts = [f"{kind} {count:,}" for kind, count in result.saturations.items() if count]
    rows.append(("saturations", ", ".join(counts) or "none"))
    if result.protected_share is not None:
        rows.append(("protection", f"acted {result.protected_share:.1%} of the time"))
    level = result.level
    rows.append(("level of x", f"RMS {level.mean:.2g}, and {level.loud:.2g} where it is loud"))
    if result.wording.delay:
        rows.append(("delay", result.wording.delay))
    return rows


def _figure(result: RunResult, row: Comparison | Advised) -> str:
    return decibels({"ERLE": row.erle_db, "MSE": row.mse_db}[result.wording.figure])


def _show_comparisons(result: RunResult) -> None:
    rows, figure = result.comparisons, result.wording.figure
    columns = {
        "filter": ["this core" if r.name == "core" else f"{r.name}, floating point" for r in rows],
        "step": [f"{row.step:.3g}" for row in rows],
    }
    if figure == "ERLE":
        columns["ERLE, first quarter"] = [decibels(row.early_erle_db) for row in rows]
    columns[f"{figure}, last quarter"] = [_figure(result, row) for row in rows]
    print_table(list(columns), zip(*columns.values(), strict=True))
