import functools
import importlib
from pathlib import Path

import pytest
from ssslms.design import load_design
from ssslms.hdl.export import export
from ssslms.synth.cells.liberty import read_liberty
from ssslms.synth.netlist.mapping import synthesise


@pytest.fixture(scope="session")
def core():
    """A design and its netlist, mapped once for all tests."""

    @functools.cache
    def make(preset, *settings, liberty=None):
        design = load_design(preset, settings)
        return design, synthesise(export(design), liberty and read_liberty(liberty))

    return make


@pytest.fixture
def bench(monkeypatch):
    """Imports a helper that the benchmarks use too."""
    monkeypatch.syspath_prepend(Path(__file__).parents[3] / "bench")
    return importlib.import_module
