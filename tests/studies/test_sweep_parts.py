import numpy as np
import pytest
from ssslms.common.errors import InputError
from ssslms.design import Design
from ssslms.studies.sweep.grid import expand, parse_axes
from ssslms.studies.sweep.journal import NAME, Journal
from ssslms.studies.sweep.results import Row, front


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("taps=8,16", [8, 16]),
        (" TAPS = 8, 16, ", [8, 16]),
        ("taps=[8,16]", [8, 16]),
        ("taps=1..3,8", [1, 2, 3, 8]),
        ("mu_lms=.5,0.25,1e-2", [0.5, 0.25, 0.01]),
        ("update=lms,SSSLMS", ["lms", "ssslms"]),
        ("normalise=False,true", [False, True]),
        ("gear_shifts=[],[100,200]", [(), (100, 200)]),
        ("gear_shifts=[100,200]", [(100, 200)]),
        ("taps=4,4,5", [4, 5]),
    ],
)
def test_values_as_people_type_them(text, values):
    points = expand(Design(), parse_axes([text]))
    assert [getattr(point.design, *point.keys) for point in points] == values


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["taps"], "write KEY=A,B,C"),
        (["tap=1,2"], "did you mean taps"),
        (["taps=1", "Taps=2"], "twice"),
        (["taps=9..3"], "must rise"),
        (["taps=1..4000", "warmup=1..4000"], "16000000 points"),
        (["taps=0,5000"], "no point of the grid"),
    ],
)
def test_bad_grids_are_refused(texts, message):
    with pytest.raises(InputError, match=message):
        expand(Design(), parse_axes(texts))


def test_keys_that_do_not_go_together_spoil_one_point():
    points = expand(Design(), {"architecture": ["parallel", "folded"], "lanes": np.array([1, 2])})
    assert [bool(point.design) for point in points] == [True, False, True, True]
    assert "lanes is for" in points[1].error


def test_front_knows_which_way_is_better():
    pairs = [(30, 100), (20, 50), (20, 60), (30, 100), (10, 200), (None, 10)]
    rows = [Row(n, {}, {"erle_db": q, "luts": a}, (), True) for n, (q, a) in enumerate(pairs)]
    assert [row.point for row in front(rows, ["erle_db", "luts"])] == [0, 1, 3, 5]


def test_journal_survives_a_line_cut_short(tmp_path):
    Journal(tmp_path, "core").record("a", {"luts": 1})
    with (tmp_path / NAME).open("a") as file:
        file.write('{"key": "b", "figu')
    Journal(tmp_path, "core").record("c", {"luts": None})
    assert Journal(tmp_path, "core").figures == {"a": {"luts": 1}, "c": {"luts": None}}


def test_journal_leaves_a_user_s_file_alone(tmp_path):
    (tmp_path / NAME).write_text("mine")
    with pytest.raises(InputError, match="did not write it"):
        Journal(tmp_path, "core")
    assert (tmp_path / NAME).read_text() == "mine"
