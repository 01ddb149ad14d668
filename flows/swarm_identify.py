"""`ssslms swarm identify`: two signal files in; a model, its fit and a plot out."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..common.output import OutputFolder
from ..common.progress import progress
from ..report.plotting import save_png
from ..report.swarm_identify import fit_figure
from ..signals.coding import REALS, Coding
from ..signals.files import read_pair
from ..swarm.identification import identify
from ..swarm.results import Identification
from ..swarm.structures import parse_model

_FILES = {"model": "model.json", "plot": "fit.png"}


def identify_files(
    x: str | Path,
    d: str | Path,
    model: str,
    output: Path | str | None = None,
    *,
    coding: Coding = REALS,
    sample_bits: int | None = None,
    **settings: Any,
) -> Identification:
    """`x` and `d` are FILE or FILE:CHANNEL; `settings` go to `ssslms.swarm.identify`."""
    structure = parse_model(model)
    given, wanted = read_pair(x, d, coding, sample_bits)
    inputs = (given.path, wanted.path)
    with OutputFolder(output or "build/swarm", "swarm identify", inputs) as folder:
        drafts = {key: folder.file(name) for key, name in _FILES.items()}
        with progress(f"Fitting {structure}"):
            result = identify(given.values, wanted.values, structure, **settings)
        result = replace(result, rate=given.rate or wanted.rate)
        save_png(fit_figure(result), drafts["plot"])
        result = replace(result, files={key: folder.final(name) for key, name in _FILES.items()})
        saved = {key: value for key, value in result.to_json().items() if key != "files"}
        drafts["model"].write_text(json.dumps(saved, indent=2, allow_nan=False), encoding="utf-8")
    return result
