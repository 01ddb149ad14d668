import json
import tarfile
from pathlib import Path

import numpy as np
import pytest
import soundfile
from scipy.io import savemat
from ssslms.common.errors import InputError
from ssslms.signals.agreement import LayoutError
from ssslms.signals.files import open_recording
from ssslms.signals.writer import open_output, output_name

PAIRS = np.column_stack([np.arange(40) - 7, 20 - np.arange(40)])
IQ, CODES = PAIRS / 128, PAIRS * 16
Z = IQ[:, 0] + 1j * IQ[:, 1]


def sigmf(name, datatype, data, captures=(), **keys):
    whole = {"core:datatype": datatype} | {f"core:{key}": value for key, value in keys.items()}
    Path(f"{name}.sigmf-meta").write_text(json.dumps({"global": whole, "captures": captures}))
    Path(keys.get("dataset", f"{name}.sigmf-data")).write_bytes(bytes(data))


def opened(x, d=None, **options):
    return open_recording([x], d, **{"sample_bits": 12, "parts": 2, "short_d": True} | options)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("z.npy", Z)
    np.save("pairs.npy", IQ)
    savemat("z.mat", {"z": Z})
    soundfile.write("iq.wav", IQ, 8000)
    np.savetxt("bare.csv", IQ, delimiter=",")
    np.savetxt("named.csv", IQ[:, ::-1], delimiter=",", header="Imag,Real", comments="")
    for name in ("a.cf32", "a.CFILE"):
        IQ.astype("<f4").tofile(name)
    (PAIRS * 256).astype("<i2").tofile("a.sc16")
    PAIRS.astype("i1").tofile("a.cs8")
    (PAIRS + 128).astype("u1").tofile("a.cu8")
    sigmf("float", "cf32_le", IQ.astype("<f4"), sample_rate=2e6)
    sigmf("big", "ci16_be", (PAIRS * 256).astype(">i2"))
    sigmf("two", "cf64_le", np.hstack([-IQ, IQ]), num_channels=2)
    sigmf("real", "rf32_le", IQ.astype("<f4"), num_channels=2)
    wrapped = b"head" + IQ.astype("<f4").tobytes() + b"end"
    headers = [{"core:header_bytes": 4}]
    sigmf("other", "cf32_le", wrapped, headers, dataset="other.bin", trailing_bytes=3)
    with tarfile.open("all.sigmf", "w") as archive:
        for name in ("float.sigmf-data", "float.sigmf-meta"):
            archive.add(name, f"float/{name}")


@pytest.mark.parametrize(
    "spec",
    [
        *("z.npy", "z.npy:I,Q", "pairs.npy", "z.mat", "iq.wav", "iq.wav:I,Q", "bare.csv"),
        *("named.csv", "a.cf32", "a.CFILE", "a.sc16", "a.cs8", "a.cu8", "float.sigmf-meta"),
        *("float.sigmf-data", "big.sigmf-meta", "two.sigmf-meta:1", "real.sigmf-meta"),
        *("other.sigmf-meta", "all.sigmf"),
    ],
)
def test_each_form_gives_the_same_codes_in_blocks_of_any_size(spec):
    xs, ds = zip(*opened(spec, spec).blocks(7), strict=True)
    np.testing.assert_array_equal([np.concatenate(xs), np.concatenate(ds)], [CODES, CODES])


def test_codes_are_the_stored_integers_and_one_part_is_a_real_signal():
    np.testing.assert_array_equal(opened("a.cs8", codes=True).read()[0], PAIRS)
    x, d = opened("a.cf32:Q", "z.npy:i", parts=1).read()
    np.testing.assert_array_equal([x[:, 0], d], CODES.T[::-1])


def test_a_row_has_a_symbols_samples_oldest_first_then_by_input_then_i_before_q():
    np.save("symbols.npy", Z[:5])
    options = {"inputs": 2, "parts": 2, "samples_per_symbol": 3, "short_d": True}
    recording = open_recording(["two.sigmf-meta:0,1"], "symbols.npy", sample_bits=12, **options)
    x, d = recording.excerpt(2, 100).read()
    assert (recording.samples, recording.d_samples) == (13, 5)
    np.testing.assert_array_equal(x, np.hstack([-CODES, CODES])[6:39].reshape(11, 12))
    np.testing.assert_array_equal(d, np.pad(CODES[2:5], ((0, 8), (0, 0))))


def test_the_rate_is_that_of_the_symbols_and_only_audio_gives_audio():
    recording = opened("float.sigmf-meta", samples_per_symbol=2)
    assert (recording.rate, output_name(recording)) == (1_000_000, "output.csv")
    with open_output(Path("output.csv"), recording) as write:
        write(CODES, -CODES)
    y, e = opened("output.csv:y_i,y_q", "output.csv:e_i,e_q").read()
    np.testing.assert_array_equal([y, e], [CODES, -CODES])


@pytest.mark.parametrize(
    ("x", "d", "parts", "settings"),
    [
        ("a.cf32", "z.npy", 1, {"complex": True}),
        ("bare.csv:0,1", "bare.csv:0,1", 1, {"complex": True}),
        ("bare.csv:0", "bare.csv:1", 2, {"complex": False}),
        ("float.sigmf-meta", "slow.sigmf-meta", 2, {"samples_per_symbol": 4}),
    ],
)
def test_files_for_another_design_name_its_key(x, d, parts, settings):
    sigmf("slow", "cf32_le", IQ[:10].astype("<f4"), sample_rate=5e5)
    with pytest.raises(LayoutError, match=f"set {next(iter(settings))} = ") as refusal:
        opened(x, d, parts=parts)
    assert refusal.value.settings == settings


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cut.cf32", bytes(20), "ends 4 byte"),
        ("nan.cf32", np.array([0, 0, 0, np.nan], "<f4").tobytes(), "sample 1: nan"),
        ("a.iq", bytes(16), "such as .cf32"),
        ("lone.sigmf-data", bytes(16), "put 'lone.sigmf-meta' beside it"),
        ("float.sigmf-meta", b"{", "which is JSON"),
        ("float.sigmf-meta", b'{"global": {}}', "core:datatype"),
        ("float.sigmf-meta", b'{"global": {"core:datatype": "cf32"}}', "the datatype 'cf32'"),
        (
            "float.sigmf-meta",
            b'{"global": {"core:datatype": "cu8", "core:dataset": "../a.cu8"}}',
            "half of a SigMF",
        ),
        ("cut.sigmf", b"x" * 600, "no SigMF archive"),
        ("pair.csv", b"x,d\n0.1,0.2\n0.3,0.4\n", "name two as pair.csv:I,Q"),
        ("commas.csv", b"0,25\n0,125\n0,5\n", "commas mark decimals"),
        ("text.csv", b" (1.0e-01+2.0e-01j)\n", "two columns"),
    ],
)
def test_a_fault_is_named(name, content, cause):
    Path(name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        opened(name)
