import json
import runpy
from pathlib import Path

import numpy as np
import pytest
import soundfile
from ssslms.common.errors import InputError
from ssslms.design import load_design
from ssslms.flows.run import run
from ssslms.golden.compiled import CompiledModel
from ssslms.signals import channels, links, metrics, stimuli
from ssslms.signals.files import BLOCK
from ssslms.signals.scenario import Controls

PAPER = load_design("paper")
LSB = PAPER.formats.sample.lsb


def echo_codes(samples, inputs=1):
    rng = np.random.default_rng(1)
    x = stimuli.pam(rng, (samples, inputs))
    d = channels.received(rng, x, channels.sparse(rng, 64 * inputs), 40)
    return stimuli.to_codes(x, PAPER.formats.sample), stimuli.to_codes(d, PAPER.formats.sample)


def table(path):
    return np.loadtxt(path, delimiter=",", skiprows=1)


def test_the_command_writes_the_models_codes_and_weights_that_load_again(cli, tmp_path):
    x, d = echo_codes(4000, inputs=3)
    np.savetxt(tmp_path / "in.csv", np.c_[x, d], "%d", ",", header="a,b,c,victim")
    files = ["--x", "in.csv:a", "--x", "in.csv:b,c", "--d", "in.csv:victim"]
    done = cli("run", "crosstalk", *files, "--codes", "--compare", "-o", "my out", "--json")
    assert done.returncode == 0, done.stderr

    model = CompiledModel(load_design("crosstalk"))
    expected = model.process(x, d)
    result, folder = json.loads(done.stdout), tmp_path / "my out"
    assert (result["samples"], result["saturations"], result["diverged"]) == (4000, 0, False)
    assert result["erle_db"] == pytest.approx(metrics.erle_db(d[3000:], expected.e[3000:]))
    assert [row["name"] for row in result["comparisons"]] == ["core", "LMS", "NLMS", "IPNLMS"]
    assert np.array_equal(table(folder / "output.csv"), np.c_[expected.y, expected.e])
    again = load_design("crosstalk", [f"initial_weights={folder / 'weights.csv'}"])
    assert again.initial_codes == tuple(model.weights)
    assert (folder / "run.png").read_bytes().startswith(b"\x89PNG")


def test_the_command_says_that_the_filter_diverged_and_what_to_set(cli, tmp_path):
    np.save(tmp_path / "in.npy", np.column_stack(echo_codes(4000)) * LSB)
    done = cli("run", "--x", "in.npy:0", "--d", "in.npy:1", "--set", "input_rms=0.05")
    assert "the filter diverged" in done.stdout
    assert "--set input_rms=0.36" in done.stdout


def test_wav_blocks_join_up_and_references_see_the_delays_of_the_core(tmp_path):
    x, d = echo_codes(BLOCK + 5000)
    d = np.r_[np.zeros(290, int), d[:-290]]
    soundfile.write(tmp_path / "in.wav", np.c_[x, d] * LSB, 8000)
    design = PAPER.replace(bulk_delay=300, reference_delay=10)
    spec = f"{tmp_path}/in.wav"
    result = run(design, f"{spec}:0", f"{spec}:1", output=tmp_path / "out", compare=True)

    expected = CompiledModel(design).process(x, d)
    written, rate = soundfile.read(result.files["output"])
    assert rate == 8000
    assert np.array_equal(written / LSB, np.c_[expected.y, expected.e])
    late = slice(-(len(d) // 4), None)
    assert result.erle_db == pytest.approx(metrics.erle_db(d[:-10][late], expected.e[late]))
    assert all(37 < row.erle_db < 40 for row in result.comparisons)


@pytest.mark.parametrize("symbols_given", [12_000, 3000])
def test_an_equaliser_trains_on_exactly_the_symbols_asked_for(tmp_path, symbols_given):
    rng, design = np.random.default_rng(1), load_design("equaliser")
    sent = stimuli.pam(rng, 12_000, stimuli.PAM4)
    x = channels.received(rng, sent, links.proakis_a(), 30)
    # The last symbol to train on and the first not to are wrong, so that e shows which counted.
    sent[2999:3001] *= -1
    sent[-120] *= -1
    np.save(tmp_path / "x.npy", x)
    np.save(tmp_path / "d.npy", sent[:symbols_given])
    result = run(design, tmp_path / "x.npy", tmp_path / "d.npy", train=3000, output=tmp_path / "o")

    codes = [stimuli.to_codes(signal, design.formats.sample) for signal in (x, sent)]
    expected = CompiledModel(design).process(*codes, Controls(train=np.arange(12_000) < 3020))
    assert np.array_equal(table(result.files["output"])[:, 1] / LSB, expected.e)
    assert np.array_equal(table(result.files["decisions"]) / LSB, expected.decision)
    report = result.to_json()
    scored = symbols_given == 12_000
    miss = sent[8980:-20] - expected.y[9000:] * LSB if scored else expected.e[9000:] * LSB
    assert report["mse_db"] == pytest.approx(10 * np.log10(np.mean(miss**2)))
    assert report["symbol_error_rate"] == (1 / 3000 if scored else None)
    assert report["locked"]


@pytest.mark.parametrize(
    ("preset", "train", "cause"),
    [("paper", 10, "slicer_levels"), ("equaliser", 101, "100 symbols"), ("equaliser", -1, "0 to")],
)
def test_impossible_training_is_refused_before_anything_is_written(tmp_path, preset, train, cause):
    path = tmp_path / "s.npy"
    np.save(path, np.full(100, 0.125))
    with pytest.raises(InputError, match=cause):
        run(load_design(preset), path, path, train=train, output=tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("preset", "values"), [("equaliser", [0.125]), ("echo", [0.0] * 70)])
def test_degenerate_signals_still_give_strict_json(tmp_path, preset, values):
    path = tmp_path / "s.npy"
    np.save(path, values)
    result = run(load_design(preset), path, path, output=tmp_path / "out", compare=True)
    assert json.loads(json.dumps(result.to_json(), allow_nan=False))["erle_db"] is None


@pytest.mark.parametrize("name", ["identify", "equaliser", "crosstalk"])
def test_the_examples_converge_with_nothing_to_warn_of(undrawn, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    result = runpy.run_path(Path(__file__).parents[2] / "examples" / f"{name}.py")["result"]
    assert result.erle_db > 25
    assert not result.advice
