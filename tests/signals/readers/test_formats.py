import numpy as np
import pytest
import soundfile
from scipy.io import savemat
from ssslms.common.errors import InputError
from ssslms.signals.files import open_recording, read_pair, read_signal

X = np.rint(np.sin(np.arange(3000) / 9) * 60) / 128


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("container", ["FLAC", "AIFF", "AU", "CAF", "W64", "NIST", "VOC", "IRCAM"])
def test_lossless_audio_is_exact_whatever_its_name(container):
    soundfile.write("take", np.column_stack([-X, X]), 8000, "PCM_16", format=container)
    signal = read_signal("take:1")
    assert np.array_equal(signal.values, X) and signal.rate == 8000


@pytest.mark.parametrize("name", ["a.mp3", "a.ogg"])
def test_lossy_audio_read_in_blocks_is_as_read_whole(name):
    soundfile.write(name, np.tile(X, 5), 16000)
    blocks = open_recording([name], name, sample_bits=12).blocks(1000)
    codes = np.concatenate([d for _, d in blocks])
    assert np.abs(codes - soundfile.read(name)[0] * 2048).max() < 0.51


@pytest.mark.parametrize("name", ["a.flac", "a.aiff", "a.au", "a.w64"])
def test_audio_cut_short_is_refused(tmp_path, name):
    soundfile.write(name, np.tile(X, 5), 8000)
    whole = (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(whole[: len(whole) * 3 // 4])
    with pytest.raises(InputError, match=r"cut short|ends before"):
        read_signal(name)


@pytest.mark.parametrize(
    ("variables", "x", "d", "options"),
    [
        ({"x": X, "d": -X[:, None], "fs": 8000}, "x", "D", {}),
        ({"x": X, "d": -X}, "x", "d", {"format": "4"}),
        ({"both": np.column_stack([X, -X]), "fs": 8000}, "0", "both:1", {"do_compression": True}),
        ({"both": np.array([X, -X], np.float32)}, "0", "1", {}),
        ({"log": {"x": X, "d": -X, "name": "run"}}, "log.x", "log.d", {}),
    ],
)
def test_matlab_variables(variables, x, d, options):
    savemat("a.mat", variables, **options)
    pair = read_pair(f"a.mat:{x}", f"a.mat:{d}")
    assert np.array_equal([signal.values for signal in pair], [X, -X])


def test_matlab_refusals(tmp_path):
    savemat("a.mat", {"x": X, "z": X * 1j})
    for spec, message in [("", "name one of x, z"), ("y", "no vector"), ("z", "complex")]:
        with pytest.raises(InputError, match=message):
            read_signal(f"a.mat:{spec}")
    (tmp_path / "a.mat").write_bytes((tmp_path / "a.mat").read_bytes()[:500])
    with pytest.raises(InputError, match="as a MAT-file"):
        read_signal("a.mat:x")


def test_long_rows_are_signals():
    np.save("a.npy", [X, -X])
    np.savetxt("a.csv", [np.tile(X, 60)], delimiter=",")
    assert np.array_equal(read_signal("a.npy:1").values, -X)
    assert np.array_equal(read_signal("a.csv").values, np.tile(X, 60))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.S4P", b"1 0.5 0.5\n", "Touchstone.*S-parameters"),
        ("a.txt", b"! line\n# GHz S RI R 50\n1 0.5 0.5\n", "Touchstone"),
        ("a.mat", b"MATLAB 7.3 MAT-file\0", "save -v7"),
        ("a.xlsx", b"PK\3\4\0", "workbook"),
        ("a.wfm", b"\xa5\xa5\0\0", "oscilloscope"),
        ("a.raw", b"\1\0\2\0", "raw binary"),
        ("a.vcd", b"$date today $end\n#0\n1!\n", "VCD"),
        ("a.dat", b"\1\0\2\0" * 9, "export it again"),
        ("a.wav", b"0.5\n0.25\n", "export it again"),
    ],
)
def test_other_formats_are_refused_by_name(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_signal(name)
