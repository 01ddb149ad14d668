"""The public captures, each against the result that is listed with it."""

import numpy as np
import pytest
from ssslms.common.errors import InputError
from ssslms.signals.coding import Coding
from ssslms.signals.files import open_recording, read_pair, read_signal

CODES = {"codes": True}


@pytest.fixture(autouse=True)
def among_the_captures(test_data, monkeypatch):
    monkeypatch.chdir(test_data / "captures")


def codes(name, channels, bits=12, **coding):
    specs = [f"{name}:{channel}" for channel in channels]
    x, d = open_recording(specs[:1], specs[-1], sample_bits=bits, coding=Coding(**coding)).read()
    return np.column_stack([x, d])[:, : len(channels)]


@pytest.mark.parametrize(
    ("name", "channels", "coding"),
    [
        ("clean.csv", "xd", {}),
        ("unicode_text.txt", "xd", {}),
        ("units_row.csv", ["CH1", "CH2"], {}),
        ("r_table.txt", "xd", {}),
        ("r_table.txt", "01", {}),
        ("settings_first.csv", "01", {}),
        ("pair.mat", "xd", {}),
        ("row_vector.csv", [""], {}),
        ("ila_hex.csv", "xd", CODES),
        ("x.mem", [""], CODES),
        ("x.coe", [""], CODES),
        ("volts.csv", "xd", {"full_scale": 2.5}),
        ("offset_binary.csv", "xd", {"codes": True, "offset_binary": True}),
    ],
)
def test_files_that_repeat_the_clean_samples(name, channels, coding):
    clean = np.loadtxt("clean.csv", delimiter=",", skiprows=1)[:, : len(channels)]
    assert np.array_equal(codes(name, channels, **coding), clean * 2048)


@pytest.mark.parametrize(
    ("name", "channels", "coding", "message"),
    [
        ("volts.csv", "xd", {}, "--full-scale 2, which fits"),
        ("offset_binary.csv", "xd", CODES, "--offset-binary"),
        ("offset_binary.csv", "xd", {}, "--codes --offset-binary"),
        ("numbered_header.csv", "01", {}, "first row may be a header"),
        ("two_variables.txt", [""], {}, "several variables"),
        ("two_variables.txt", "xd", {}, "Octave"),
        ("error_cell.csv", "xd", {}, "line 11"),
        ("missing_cell.txt", "12", {}, "line 10"),
        ("missing_cell.txt", "1", {}, "line 10"),
        ("line.s2p", "13", {}, "Touchstone file, which holds a channel's S-parameters"),
    ],
)
def test_refusals(name, channels, coding, message):
    with pytest.raises(InputError, match=message):
        codes(name, channels, **coding)


def test_words():
    assert codes("ila_digits_only.csv", "x", **CODES).ravel().tolist() == [256, 512, 288, 64]
    letters = codes("letters_first.hex", [""], **CODES).ravel()
    assert letters.tolist() == [-6, -64, 16, 32, 482, 64]
    sine = codes("sine.hex", [""], 16, **CODES).ravel()
    assert sine[:3].tolist() == [141, 282, 422] and sine.min() < 0
    padded = np.loadtxt("padded_codes.csv", delimiter=",")
    assert np.array_equal(codes("padded_codes.csv", "01", **CODES), padded)


@pytest.mark.parametrize(
    ("spec", "samples", "start"),
    [
        ("rigol_ds1054z.csv:CH1", 1200, [3.28, 3.28]),
        ("rigol_ds1054z.csv:CH2", 1200, [0.96, 0.96]),
        ("rigol_ds1052e.csv:1", 8192, [1.72, -4.52]),
        ("rigol_ds1052e.csv:CH1", 8192, [1.72, -4.52]),
        ("keysight.csv:1", 2000, [-0.00040201]),
        ("../systems/WienerHammerBenchMark.mat:uBenchMark", 188_000, []),
        ("../systems/hairdryer.mat:1", 1000, []),
        ("../noise/primary.mat", 512, []),
        ("../noise/ecg50hz.dat", 10_001, [2072, 2135]),
    ],
)
def test_real_captures(spec, samples, start):
    values = read_signal(spec).values
    assert len(values) == samples and values[: len(start)] == pytest.approx(start)


def test_a_real_pair_of_unequal_lengths():
    pair = read_pair("../rooms/laptop_far.wav", "../rooms/laptop_mic.wav")
    assert [len(signal.values) for signal in pair] == [173_920, 173_920]
