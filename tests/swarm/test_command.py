import json
from pathlib import Path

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
    x, d = IIR.record(np.random.default_rng(2), 400, at_rest=True)
    np.savetxt(tmp_path / "my x.txt", 1000 * x)
    np.save(tmp_path / "d.npy", d)
    monkeypatch.chdir(tmp_path)
    return 1000 * x, d


def swarm(*arguments):
    return CliRunner().invoke(app, ["swarm", *arguments], catch_exceptions=False).stdout


def identify(*arguments):
    return swarm("identify", *arguments)


def test_json_has_a_model_that_lfilter_confirms(cli, recording, tmp_path):
    done = cli("swarm", "identify", *FILES, "--model", "iir:5,5", "--json")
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


def test_method_and_its_settings_reach_the_search(recording, undrawn):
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


def test_by_default_the_orders_are_chosen_and_predict_applies_them(recording):
    rng = np.random.default_rng(3)
    for name in ("one.npy", "two.npy"):
        x = rng.standard_normal(500)
        y = 20 + lfilter([0] * 6 + [1], [1, -0.8], x)
        np.save(name, np.column_stack([x + 5, y + 0.01 * rng.standard_normal(500)])[100:])
    files = ("--x", "one.npy:0", "--d", "one.npy:1")
    text = identify(*files, "--validation-x", "two.npy:0", "--validation-d", "two.npy:1")
    for words in ("iir:0,1 (chosen)", "dead time", "offsets", "95% ±", "over 394 samples"):
        assert words in text
    saved = json.loads(Path("build/swarm/model.json").read_text())
    model = ("predict", "build/swarm/model.json", "--x", "two.npy:0")
    scored = json.loads(swarm(*model, "--d", "two.npy:1", "--json"))
    assert saved["training_samples"] == 400
    assert scored["rmse"] == pytest.approx(saved["validation_rmse"]) and scored["rmse"] < 0.012
    assert "at rest" in swarm(*model, "--samples", "100:")
    predicted = np.loadtxt("build/swarm/prediction.csv", skiprows=1)
    np.testing.assert_allclose(predicted[50:], y[250:], atol=0.01)


def test_a_complex_model_predicts_in_the_files_units_at_its_own_full_scale(recording):
    x = np.random.default_rng(3).standard_normal((300, 2)) @ [1, 1j]
    d = 2j * x - 0.1 * x * abs(x) ** 2
    np.savetxt("x.csv", x[:, None].view(float), delimiter=",", header="I,Q", comments="")
    np.save("d.npy", d)
    np.save("small.npy", x / 10)
    scale = ("--full-scale", "auto")
    identify("--x", "x.csv", "--d", "d.npy", "--model", "mp:0,3", *scale)
    swarm("predict", "build/swarm/model.json", "--x", "small.npy", *scale)
    table = np.genfromtxt("build/swarm/prediction.csv", delimiter=",", names=True)
    expected = 0.2j * x - 1e-4 * x * abs(x) ** 2
    np.testing.assert_allclose(table["y_i"] + 1j * table["y_q"], expected, atol=1e-9)


def test_a_validation_recording_is_given_whole_or_not_at_all(recording):
    with pytest.raises(InputError, match="give both"):
        identify(*FILES, "--validation-d", "d.npy")
    with pytest.raises(InputError, match="drop one"):
        identify(*FILES, "--validation-x", "d.npy", "--validation-d", "d.npy", "--validation", "0")
