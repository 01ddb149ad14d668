"""Files that the release d3ad0d3 wrote open whole."""

import tomllib
from pathlib import Path

from ssslms.design import load_design

RELEASED = Path(__file__).parents[1] / "fixtures" / "d3ad0d3"


def test_every_key_of_a_released_design_keeps_its_value():
    stored = tomllib.loads((RELEASED / "design.toml").read_text())
    assert stored.pop("format_version") == 1
    loaded = load_design(RELEASED / "design.toml").model_dump(mode="json")
    assert {key: loaded[key] for key in stored} == stored


def test_released_weights_load_exactly():
    design = load_design(RELEASED / "design.toml", [f"initial_weights={RELEASED / 'weights.csv'}"])
    codes = [8191, -4096, 1637, 3279, 2, 1]
    assert list(design.initial_weights) == [code / 2**14 for code in codes]
