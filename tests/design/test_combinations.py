import re
from pathlib import Path

import pytest
from ssslms.common.errors import InputError
from ssslms.design import Design, load_design, to_toml

LEVELS = "slicer_levels=[-0.25,0.25]"
REFUSED = [
    ("paper", ["taps=1", "samples_per_symbol=2"], "at least samples_per_symbol"),
    ("tiny", ["taps=16384", "inputs=3", "complex=true"], "at most 32768"),
    ("paper", ["complex=true", "initial_weights=[1,0]", "taps=2"], "each of which takes I and Q"),
    ("echo", ["complex=true"], "protect needs complex = false"),
    ("anc", ["samples_per_symbol=2"], "secondary_path needs samples_per_symbol = 1"),
    ("lowpower", ["complex=true"], "complex needs skip_updates = false"),
    ("paper", ["signs=error", "update=blend"], 'signs needs update = "lms"'),
    ("paper", ["signs=data", "normalise=true"], "signs needs normalise = false"),
    ("paper", ["samples_per_clock=2"], 'needs architecture = "pipelined"'),
    ("wide", ["update_every=12"], "update_every to be a multiple of 8"),
    ("wide", ["dc_block=true"], "needs dc_block = false, since that loop closes"),
    ("serdes", ["samples_per_clock=2"], "needs feedback_taps = 0, since that loop closes"),
    ("radio", ["architecture=pipelined", "samples_per_clock=2"], "needs carrier = false"),
    ("tiny", ["update_every=2", "skip_updates=true"], "update_every needs skip_updates = false"),
    ("paper", ["feedback_taps=1"], "feedback_taps needs slicer_levels"),
    ("paper", ["blind=true"], "blind needs slicer_levels"),
    ("radio", ["slicer_levels=[0,0.5]"], "mirror about zero"),
    ("paper", [LEVELS, "carrier=true"], "carrier needs complex = true"),
]


@pytest.mark.parametrize(("preset", "sets", "reason"), REFUSED)
def test_keys_that_cannot_go_together_are_refused_with_the_reason(preset, sets, reason):
    with pytest.raises(InputError, match=re.escape(reason)):
        load_design(preset, sets)


def test_the_docs_list_every_key_that_needs_others():
    top = Path(__file__).parents[2]
    page = (top / "docs/arithmetic.md").read_text().partition("refused together")[2]
    keys = re.findall(
        r'^        "(\w+)": \(design', (top / "design/combinations.py").read_text(), re.M
    )
    assert len(keys) >= 9
    assert [key for key in keys if f"\n| `{key}`" not in page] == []


@pytest.mark.parametrize("keys", [{"signs": "both"}, {"samples_per_clock": 4}])
def test_what_these_keys_imply_follows_later_edits_of_a_design_file(keys, tmp_path):
    design = Design(architecture="pipelined", **keys)
    (path := tmp_path / "design.toml").write_text(to_toml(design))
    assert load_design(path).structure == design.structure
    plain = load_design(path, ["signs=none", "samples_per_clock=1"])
    assert plain.structure == load_design("fast").structure


@pytest.mark.parametrize("preset", ["radio", "serdes", "wide"])
def test_the_resolved_keys_give_the_same_core(preset):
    design = load_design(preset)
    assert Design(**design.resolved()).structure == design.structure


def test_a_beat_has_its_oldest_sample_lowest_and_i_before_q():
    interface = load_design("wide", ["complex=true", "samples_per_clock=2"]).interface
    assert interface.fields_in[:5] == ("x0_i_s0", "x0_q_s0", "d_i_s0", "d_q_s0", "x0_i_s1")
    assert [(field.name, field.low) for field in interface.fields_out[2:5]] == [
        ("e_i_s0", 32),
        ("e_q_s0", 48),
        ("y_i_s1", 64),
    ]
