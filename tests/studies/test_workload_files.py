import numpy as np
import pytest
from ssslms.common.errors import InputError
from ssslms.design import Design, load_design
from ssslms.signals.channels import through
from ssslms.studies.goal import Goal, goal_from
from ssslms.studies.workload_files import WorkloadFiles


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "h.csv").write_text("Echo path\r\n\r\ntap;gain\r\n0;0,5\r\n1;-0,25\r\n")
    np.savetxt("short.txt", [0.1])
    np.savetxt("loud.txt", [3, 1, 3])
    np.savetxt("zeros.txt", np.zeros(500))
    np.savetxt("x.txt", np.random.default_rng(0).uniform(-0.5, 0.5, 500))


def test_channels_for_several_inputs_may_differ_in_length():
    workload, paths = WorkloadFiles(["h.csv:gain", "short.txt"]).open(Design(inputs=2))
    assert workload.response.tolist() == [[0.5, -0.25], [0.1, 0]]
    assert [path.name for path in paths] == ["h.csv", "short.txt"]


def test_a_signal_may_be_passed_through_a_channel():
    workload, _ = WorkloadFiles("h.csv:gain", "x.txt", snr_db=20).open(Design())
    clean = through(workload.x, np.array([0.5, -0.25]))
    assert np.std(workload.d - clean) / np.std(clean) == pytest.approx(0.1, rel=0.1)


@pytest.mark.parametrize(
    ("options", "preset", "message"),
    [
        ({}, "paper", "name the signals"),
        ({"x": "x.txt"}, "paper", "--x needs --d"),
        ({"d": "x.txt"}, "paper", "--d needs --x"),
        ({"x": "x.txt", "d": "x.txt", "snr_db": 3}, "paper", "its own noise"),
        ({"x": "x.txt", "d": "zeros.txt"}, "paper", "d is silent"),
        ({"channel": "zeros.txt"}, "paper", "all zeros"),
        ({"channel": "loud.txt"}, "paper", "would clip"),
        ({"channel": "short.txt"}, "crosstalk", "one --channel for each"),
        ({"channel": "short.txt", "x": "x.txt"}, "equaliser", "needs the symbols"),
        ({"channel": "short.txt", "snr_db": float("nan")}, "paper", "--snr must"),
    ],
)
def test_refusals_name_their_cause(options, preset, message):
    with pytest.raises(InputError, match=message):
        WorkloadFiles(**options).open(load_design(preset))


def test_goals():
    assert goal_from(None, 30) == goal_from(None, -30) == Goal("misalignment", -30)
    assert goal_from(25, None) == Goal("erle", -25)
    for pair in [(20, -30), (-5, None), (float("nan"), None), (None, 0)]:
        with pytest.raises(InputError):
            goal_from(*pair)
