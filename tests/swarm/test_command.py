import json

import numpy as np
import pytest
import soundfile
from scipy.signal import lfilter
from ssslms.cli.main import app
from ssslms.common.errors import InputError
from ssslms.swarm.paper.experiments import IIR, LNL
from typer.testing import CliRunner

FILES = ("--x", "my x.txt", "--d", "d.npy")


@pytest.fixture
def recording(tmp_path, monkeypatch):
    x, d = IIR.record(np.random.default_rng(2), 400)
    np.savetxt(tmp_path / "my x.txt", 1000 * x)
    np.save(tmp_path / "d.npy", d)
    monkeypatch.chdir(tmp_path)
    return 1000 * x, d


def identify(*arguments):
    return CliRunner().invoke(app, ["swarm", "identify", *arguments], catch_exceptions=False).stdout


def test_json_has_a_model_that_lfilter_confirms(ssslms, recording, tmp_path):
    done = ssslms("swarm", "identify", *FILES, "--model", "iir:5,5", "--json")
    assert (done.returncode, done.stderr) == (0, "")
    found, (x, d) = json.loads(done.stdout), recording
    error = (d - lfilter(found["b"], found["a"], x))[-found["validation_samples"] :]
    assert found["validation_mse_db"] == pytest.approx(10 * np.log10(np.mean(error**2)))
    assert found["validation_mse_db"] < -38
    assert json.loads((tmp_path / "build/swarm/model.json").read_text())["b"] == found["b"]
    assert (tmp_path / "build/swarm/fit.png").read_bytes().startswith(b"\x89PNG")


def test_nonlinear_model_from_two_channels_of_a_wav(recording):
    x, d = LNL.record(np.random.default_rng(2), 600)
    soundfile.write("pair.wav", np.column_stack([x / 8, d / 200]), 8000, "FLOAT")
    text = identify("--x", "pair.wav:0", "--d", "pair.wav:1", "--model", "lnl:3,4,3", "-o", "out")
    assert "held-out MSE" in text and "second a" in text


def test_method_and_its_settings_reach_the_search(recording):
    common = (*FILES, "--model", "iir:5,5", "--json", "--method")
    plain = ("--set", "mutation=false", "--set", "rerandomisation=False")
    modified = identify(*common, "MPSO", *plain, "--set", "adaptive_inertia=false")
    assert json.loads(modified)["b"] == json.loads(identify(*common, "pso"))["b"]
    with pytest.raises(InputError, match="KEY=VALUE"):
        identify(*common, "pso", "--set", "inertia")


def test_a_file_of_the_users_is_never_replaced(recording, tmp_path):
    (tmp_path / "model.json").write_text("mine")
    with pytest.raises(InputError, match="did not write it"):
        identify(*FILES, "--model", "fir:3", "-o", ".")
    assert (tmp_path / "model.json").read_text() == "mine"
