import json
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import soundfile
from ssslms.common.errors import InputError
from ssslms.signals.coding import Coding
from ssslms.signals.files import open_recording, read_pair, read_signal
from ssslms.signals.writer import open_output, output_name


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, values, rate=8000, subtype="DOUBLE", **options):
    if name.endswith(".wav"):
        soundfile.write(name, np.asarray(values), rate, subtype, **options)
    elif name.endswith(".npy"):
        np.save(name, values)
    else:
        np.savetxt(name, values, delimiter=",", **options)
    return name


def opened(x, d=None, bits=12, **options):
    return open_recording([x], d or x, sample_bits=bits, **options)


@pytest.mark.parametrize("name", ["s.wav", "s.npy", "s.csv", "take 10:30.txt"])
def test_reals_round_to_the_nearest_code(name):
    steps = np.array([-2048, -0.6, -0.4, 0.5, 1.5, 2046.6, 2047.6, 2048])
    x, d = opened(save(name, steps / 2048), f"{name}:0").read()
    assert d.tolist() == x[:, 0].tolist() == [-2048, -1, 0, 0, 2, 2047, 2047, 2047]
    assert x.dtype == d.dtype == np.int32


@pytest.mark.parametrize("name", ["s.wav", "s.npy", "s.csv"])
def test_blocks_of_several_inputs_with_a_short_d(name):
    codes = np.arange(30).reshape(10, 3)
    save(name, codes / 2048)
    d = save("d.npy", np.arange(1, 6) / 2048)
    recording = open_recording([f"{name}:2,0", f"{name}:1"], d, sample_bits=12, inputs=3, short_d=1)
    assert (recording.samples, recording.d_samples, recording.is_wav) == (10, 5, False)
    for _ in range(2):
        xs, ds = zip(*recording.blocks(4), strict=True)
        assert [len(x) for x in xs] == [4, 4, 2]
        assert np.array_equal(np.concatenate(xs), codes[:, [2, 0, 1]])
        assert np.concatenate(ds).tolist() == [1, 2, 3, 4, 5, 0, 0, 0, 0, 0]


@pytest.mark.parametrize("names", [("x.wav", "d.csv"), ("x.csv", "d.npy")])
@pytest.mark.parametrize("lengths", [(100, 97), (97, 100)])
def test_lengths_that_differ_a_little_are_cut_to_the_shorter(names, lengths, capsys):
    x, d = (save(name, np.arange(n) / 2048) for name, n in zip(names, lengths, strict=True))
    recording = opened(x, d)
    assert "the first 97 of each are used" in capsys.readouterr().err
    for blocks in zip(*recording.blocks(7), strict=True):
        assert np.concatenate(blocks).ravel().tolist() == list(range(97))
    assert [len(signal.values) for signal in read_pair(x, d)] == [97, 97]


@pytest.mark.parametrize(("given", "used"), [("auto", 4), ("8 V", 8), (4.0, 4)])
def test_volts_share_one_full_scale_in_and_out(tmp_path, given, used, capsys):
    x, d = save("x.csv", [0.5, -0.25]), save("d.csv", [-3.5, 1])
    recording = opened(x, d, coding=Coding(full_scale=given))
    assert ("auto chose 4," in capsys.readouterr().err) == (given == "auto")
    x_codes, d_codes = recording.read()
    assert recording.full_scale == used
    assert (np.r_[x_codes[:, 0], d_codes] * used / 2048).tolist() == [0.5, -0.25, -3.5, 1]
    with open_output(tmp_path / "out.csv", recording) as write:
        write(x_codes[:, 0], d_codes)
    assert (tmp_path / "out.csv").read_text() == "y,e\n0.5,-3.5\n-0.25,1.0\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"offset_binary": True}, "pass --codes too"),
        ({"radix": "hex"}, "pass --codes too"),
        ({"codes": True, "radix": "7"}, "choose from hex"),
        ({"codes": True, "full_scale": "auto"}, "drop one"),
        *(({"full_scale": bad}, "positive number") for bad in (0, "-1", "nan", "inf", "5mV")),
    ],
)
def test_options_that_make_no_sense(options, message):
    with pytest.raises(InputError, match=message):
        Coding(**options)


def test_a_capture_in_millivolts_is_pointed_to_full_scale(capsys):
    opened(save("s.csv", [0.001, -0.002]))
    assert "peak at 4 code(s); --full-scale auto" in capsys.readouterr().err


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_named(tmp_path):
    recording = opened(save("s.wav", np.zeros(4)))
    (tmp_path / "output.wav").symlink_to("/dev/full")
    with pytest.raises(OSError, match=r"output\.wav: No space left on device"):
        with open_output(tmp_path / "output.wav", recording) as write:
            write(np.zeros(4, int), np.zeros(4, int))


def test_a_pair_keeps_its_scale_and_names_take_any_case():
    save("t.csv", [[300, -2.5], [1, 2]], header="Far,Mic")
    x, d = read_pair("t.csv:far", "t.csv:MIC")
    assert (x.values.tolist(), d.values.tolist(), x.rate) == ([300, 1], [-2.5, 2], None)


@pytest.mark.parametrize(
    ("x", "d", "options", "message"),
    [
        ("ok.wav", "fast.wav", {}, "8000 Hz.*16000 Hz: resample"),
        ("ok.wav", "long.npy", {}, "4 samples.*5: trim"),
        ("ok.wav", "long.npy", {"short_d": True}, "4 samples.*5: trim"),
        ("stereo.wav", None, {}, "2 channels: name one, from stereo.wav:0 to"),
        ("stereo.wav:2", None, {}, "no channel '2'"),
        ("stereo.wav:0,1", "ok.wav", {}, "2 channel.*1 input"),
        ("ok.wav", "stereo.wav:0,1", {}, "name just one"),
        ("two.csv", None, {}, "2 columns: name one"),
        ("nan.npy", None, {}, "sample 1: nan is not a finite"),
        ("loud.wav", None, {}, r"sample 1: 1.25 is outside \[-1, 1\]; pass --full-scale 2,"),
        ("codes.csv", None, {}, "line 2: 2048 is outside.*--codes"),
        ("codes.csv", None, {"codes": True}, "2048 is outside the signed 12-bit codes"),
        ("two.csv:0", None, {"codes": True}, "0.5 is not an integer code; drop --codes"),
        ("ok.wav", None, {"codes": True}, "not integer PCM"),
        ("silent.wav", None, {}, "no samples"),
        ("complex.npy", None, {}, "complex = true"),
        ("wide.npy:0", None, {}, "transpose"),
        ("absent.wav:0", None, {}, "no such file"),
        (".", None, {}, "is a folder"),
    ],
)
def test_refusals_name_the_cause_and_the_way_out(x, d, options, message):
    save("ok.wav", np.zeros(4))
    save("fast.wav", np.zeros(4), 16000)
    save("stereo.wav", np.zeros((4, 2)))
    save("loud.wav", [0, 1.25, -1.5])
    save("silent.wav", np.zeros(0))
    save("long.npy", np.zeros(5))
    save("nan.npy", [0, np.nan])
    save("complex.npy", [1j])
    save("wide.npy", np.zeros((20, 100)))
    save("two.csv", np.full((3, 2), 0.5))
    save("codes.csv", [0, 2048])
    with pytest.raises(InputError, match=message) as refusal:
        opened(x, d, **options)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("container", ["WAV", "WAVEX", "RF64", None])
def test_a_file_cut_anywhere_is_refused(tmp_path, container):
    name = "s.wav" if container else "s.npy"
    whole = (tmp_path / save(name, np.zeros(20), subtype="PCM_16", format=container)).read_bytes()
    for length in range(len(whole)):
        (tmp_path / name).write_bytes(whole[:length])
        with pytest.raises(InputError):
            read_signal(name)


def test_a_wav_recorded_into_a_pipe_is_read(tmp_path):
    path = tmp_path / save("s.wav", [0.5, 0.25], subtype="PCM_16")
    wav = bytearray(path.read_bytes())
    wav[4:8] = wav[40:44] = b"\xff" * 4
    path.write_bytes(wav)
    assert read_signal(path).values.tolist() == [0.5, 0.25]


def test_public_wav_files_read_as_scipy_reads_them(test_data):
    expected = json.loads((test_data / "wav" / "expected_by_scipy.json").read_text())
    refused = set()
    for name, truth in expected.items():
        if "first_frames" not in truth:
            continue
        frames = np.array(truth["first_frames"], float).reshape(len(truth["first_frames"]), -1)
        kind = np.dtype(truth["dtype"])
        if kind.kind != "f":
            frames = frames / 2.0 ** (8 * kind.itemsize - 1) - (kind.kind == "u")
        try:
            for channel, column in enumerate(frames.T):
                values = read_signal(f"{test_data / 'wav' / name}:{channel}").values
                assert len(values) == truth["shape"][0]
                assert np.array_equal(values[: len(column)], column), name
        except InputError as error:
            assert "export it again as WAV" in str(error)
            refused.add(name.rsplit("-")[-1])
    assert refused == {"36bit.wav", "45bit.wav", "53bit.wav", "64bit.wav"}


@pytest.mark.parametrize("name", ["s.wav", "s.npy"])
def test_memory_does_not_grow_with_length(name):
    peaks = []
    for samples in (200_000, 2_000_000):
        save(name, np.zeros(samples, np.float32), subtype="PCM_16")
        tracemalloc.start()
        opened(name)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


@pytest.mark.parametrize("name", ["s.wav", "s.csv"])
@pytest.mark.parametrize("bits", [4, 12, 16, 17, 24])
@pytest.mark.parametrize("codes", [False, True])
def test_output_reads_back_bit_for_bit(tmp_path, name, bits, codes):
    recording = opened(save(name, np.zeros(4), subtype="PCM_16"), bits=bits, codes=codes)
    y = np.array([-(1 << bits - 1), -1, 1, (1 << bits - 1) - 1])
    path = tmp_path / output_name(recording)
    with open_output(path, recording) as write:
        write(y[:1], ~y[:1])
        write(y[1:], ~y[1:])
    back = opened(f"{path}:0", f"{path}:1", bits=bits, codes=codes)
    x, d = back.read()
    assert (x[:, 0].tolist(), d.tolist()) == (y.tolist(), (~y).tolist())
    assert (back.rate, path.suffix) == (recording.rate, name[1:])
