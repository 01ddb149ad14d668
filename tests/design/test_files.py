import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ssslms.common.errors import InputError
from ssslms.design import Design, load_design, to_toml
from ssslms.design.weights_file import write_weights
from ssslms.signoff.random_designs.draw import random_design


@given(st.integers(0, 2**32))
def test_a_written_design_reads_back(tmp_path_factory, seed):
    design = random_design(np.random.default_rng(seed))
    path = tmp_path_factory.getbasetemp() / "round-trip.toml"
    path.write_text(to_toml(design))
    assert load_design(path) == design


def test_init_leaves_derived_keys_free_to_follow(ssslms, tmp_path):
    (tmp_path / "mine.toml").write_text(ssslms("init").stdout)
    assert load_design(tmp_path / "mine.toml", ["taps=1024"]) == Design(taps=1024)


def test_overrides_take_toml_or_bare_words():
    overrides = ["Taps = 8", "update=LMS", 'name="mine"', "gear_shifts=[5, 9]", "normalise=true"]
    assert load_design("Fast", overrides) == Design(
        taps=8,
        update="lms",
        name="mine",
        gear_shifts=[5, 9],
        normalise=True,
        architecture="pipelined",
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    text = 'TAPS = 8 # µ\r\n\r\nUpdate = "Blend"\r\n'
    (tmp_path / "a.toml").write_bytes(text.encode(encoding))
    assert load_design(tmp_path / "a.toml") == Design(taps=8, update="blend")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no design keys"),
        (b"taps = ", "not valid TOML"),
        (b"taps = 8\nTaps = 9", "twice"),
        (b"format_version = 2", "format_version 2"),
        (b'initial_weights = "gone.csv"', "gone.csv"),
    ],
)
def test_a_bad_file_names_its_cause(content, message, tmp_path):
    (tmp_path / "a.toml").write_bytes(content)
    with pytest.raises(InputError, match=message):
        load_design(tmp_path / "a.toml")


def test_an_unknown_design_lists_the_presets(ssslms):
    result = ssslms("init", "papr")
    assert (result.returncode, result.stdout) == (2, "")
    assert "paper, fast" in result.stderr and result.stderr.count("\n") == 1


@pytest.mark.parametrize("resave", [str, lambda text: text.replace(",", ";").replace(".", ",")])
def test_a_runs_weights_load_exactly_in_any_row_order(resave, tmp_path):
    design = Design(taps=3, inputs=2, guard_bits=9)
    codes = (design.formats.weight.min, design.formats.weight.max, 1, -1, 0, 12345)
    write_weights(tmp_path / "w.csv", design, codes)
    head, *rows = (tmp_path / "w.csv").read_text().splitlines()
    (tmp_path / "w.csv").write_text(resave("\n".join([head, *rows[::-1]])))
    (tmp_path / "a.toml").write_text('taps=3\ninputs=2\nguard_bits=9\ninitial_weights="w.csv"')
    assert load_design(tmp_path / "a.toml").initial_codes == codes
    with pytest.raises(InputError, match="taps 0 to 5 once"):
        load_design(tmp_path / "a.toml", ["taps=6", "inputs=1"])


def test_a_design_remembers_its_files_and_still_equals_one_without(tmp_path):
    (tmp_path / "w.csv").write_text("weight\n0.5\n0.25\n")
    (tmp_path / "d.toml").write_text('taps = 2\ninitial_weights = "w.csv"\n')
    design = load_design(tmp_path / "d.toml").replace(name="other")
    assert design.sources == (tmp_path / "d.toml", tmp_path / "w.csv")
    typed = Design(taps=2, initial_weights=[0.5, 0.25], name="other")
    assert (design, hash(design), design.resolved()) == (typed, hash(typed), typed.resolved())
    assert load_design("paper").sources == ()


@pytest.mark.parametrize("text", ["0.5\n-0.25\n0\n", "0.5, -0.25, 0\n", "h\n0,5\n-0,25\n0\n"])
def test_weights_may_be_one_column_or_one_row(text, tmp_path):
    (tmp_path / "w.txt").write_text(text)
    design = load_design("paper", ["taps=3", f"initial_weights={tmp_path / 'w.txt'}"])
    assert list(design.initial_weights) == [0.5, -0.25, 0]
