"""ILA exports and memory files, made up."""

import pytest
from ssslms.common.errors import InputError
from ssslms.signals.coding import Coding
from ssslms.signals.files import open_recording, read_signal

CODES = [-6, 256, 482, -2048]
ILA = "Sample in Buffer,Sample in Window,TRIGGER,top/x[{}:0],valid\n{}"
MIF = "-- x\nWIDTH=12;\nDEPTH = 4;\nADDRESS_RADIX=UNS;\nDATA_RADIX={};\nCONTENT BEGIN\n{}\nEND;\n"
COE = "memory_initialization_radix={};\nmemory_initialization_vector=\n{}\n"


def ila(radix, words, top=11):
    declared = f"Radix - UNSIGNED,UNSIGNED,UNSIGNED,{radix},HEX\n" if radix else ""
    rows = [f"{n},{n},0,{word},1\n" for n, word in enumerate(words.split())]
    return ILA.format(top, declared) + "".join(rows)


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def codes(spec, content, bits=12, codes=True, **coding):
        (tmp_path / spec.partition(":")[0]).write_text(content)
        recording = open_recording([spec], spec, sample_bits=bits, coding=Coding(codes, **coding))
        return recording.read()[1].tolist()

    return codes


@pytest.mark.parametrize(
    ("spec", "content", "options"),
    [
        ("a.csv:x", ila("HEX", "ffa 100 1e2 800"), {}),
        ("a.csv:top/x[11:0]", ila("HEX", "ffa 100 1e2 800"), {"bits": 16}),
        ("a.csv:3", ila("HEX", "fffa 0100 01e2 f800", 15), {"radix": "bin"}),
        ("a.csv:x", ila("HEX", "ffa 100 1e2 800").replace(",", ";"), {}),
        ("a.csv", "x[11:0]\nHEX\nffa\n100\n1e2\n800\n", {}),
        ("a.csv:x", ila("SIGNED", "-6 256 482 -2048"), {}),
        ("a.csv:x", ila("UNSIGNED", "2042 2304 2530 0"), {"offset_binary": True, "bits": 16}),
        ("a.csv:x", ila("OCTAL", "7772 0400 0742 4000"), {}),
        ("a.csv:x", ila("BINARY", "111111111010 100000000 111100010 100000000000"), {}),
        ("a.csv:x", ila(None, "ffa 100 1e2 800"), {"radix": "hex"}),
        ("a.csv:x", ila("HEX", "fffa 0100 01e2 f800", 15), {"codes": False, "full_scale": 2048}),
        ("a.hex", "FFA\n100\n1E2\n800", {}),
        ("a.MEM", "// x\n@10 fFa 1_00 /* two\nlines */ 1e2 // 7\n@13\n800\n", {}),
        ("a.mem", "FFFA 0100 01E2 F800", {}),
        ("a.mem", "0FFA 0100 01E2 0800", {}),
        ("a.mem", "7FA 900 9E2 000", {"offset_binary": True}),
        ("a.mem", "-6 256 482 -2048", {"radix": 10}),
        ("a.dat", "@0\nFFA 100\n1E2 800\n", {}),
        ("a.txt", "FFA\n100\n1E2\n800\n", {"radix": "hex"}),
        ("a.txt:d", "x,d\n0,0xFFA\n1,0x100\n2,0x1e2\n3,0x800\n", {"radix": 16}),
        ("a.txt", "2042\n2304\n2530\n0\n", {"offset_binary": True}),
        ("a.mif", "111111111010\n000100000000\n000111100010\n100000000000\n", {}),
        ("a.coe", COE.format(10, "-6,\n256,\n482,\n-2048;"), {}),
        ("a.coe", "; a=b; c\n" + COE.format(16, "ffa 100\n1e2, 800; the end\n; 1,2"), {}),
        ("a.coe", "Radix = 16; Coefficient_Width = 12;\nCoefData = ffa,100,1e2,800;", {"bits": 14}),
        ("a.mif", MIF.format("HEX", "0 : FFA; 1:100;\n% no\n% 2 : 1E2 800; -- 9"), {"bits": 16}),
        ("a.mif", MIF.format("DEC", "[0..3] : -6 256;\n3 : -2048;\n2 : 482;"), {}),
        ("a.mif", MIF.format("UNS", "0 : 2042 2304 2530 0;").lower(), {"offset_binary": True}),
    ],
)
def test_the_same_codes_in_every_form(read, spec, content, options):
    assert read(spec, content, **options) == CODES


@pytest.mark.parametrize(
    ("spec", "content", "options", "message"),
    [
        ("a.csv:x", ila(None, "100 200"), {}, "no declared radix.*--radix"),
        ("a.csv:x", ila("ASCII", "a b"), {}, "is in ASCII"),
        ("a.csv:x", ila("HEX", "100 1.00E+02"), {}, "line 4.*not a hexadecimal"),
        ("a.csv:x", ila("HEX", "100 200"), {"codes": False}, "pass --codes"),
        ("a.csv:x", ila("HEX", "7000", 15), {}, "line 3.*raise sample_bits"),
        ("a.csv:x", ila("UNSIGNED", "4090 1"), {}, "--offset-binary"),
        ("a.csv:x", ila("HEX", ""), {}, "lacks"),
        ("a.csv:x[7:0]", ila("HEX", "100"), {}, "no column"),
        ("a.hex", "FFA 100", {"bits": 16}, "sign is unclear"),
        ("a.hex", "100\nxxx\n", {}, "line 2: 'xxx'"),
        ("a.hex", "100 /* open\n200", {}, r"line 1: '/\*'"),
        ("a.hex", "100\n@2\n100", {}, "line 2.*not the next address, @1"),
        ("a.hex", "// nothing", {}, "no samples"),
        ("a.mem", "000100000000\n000100000001", {}, "--radix bin or --radix hex"),
        ("a.hex", ":02000000008D71\n:00000001FF\n", {}, "Intel HEX"),
        ("a.txt", "adc\n100\n200\n", {"radix": 16}, "may be a header"),
        ("a.txt", "-1\n2048\n", {"offset_binary": True}, "line 1.*drop --offset-binary"),
        ("a.coe", COE.format(10, "1;\n2;"), {}, "line 4.*follows the semicolon"),
        ("a.coe", COE.format(10, "1,,2;"), {}, "line 3"),
        ("a.coe", "memory_initialization_vector=1,2;", {}, "no radix"),
        ("a.mif", MIF.format("HEX", "0 : 1; 2 : 1;"), {}, "no value for address 1"),
        ("a.mif", MIF.format("HEX", "[0..4] : 1;"), {}, "line 7.*DEPTH"),
        ("a.mif", MIF.format("HEX", "0 : 1\n1 : 1;"), {}, "line 7.*expected"),
        ("a.mif", MIF.format("HEX", "0 : 1000;"), {}, "line 7.*outside the 12-bit words"),
        ("a.mif", MIF.format("HEX", "0 : 1;")[:-5], {}, "END"),
    ],
)
def test_refusals_name_the_cause(read, spec, content, options, message):
    with pytest.raises(InputError, match=message):
        read(spec, content, **options)


def test_words_that_may_be_narrower_than_the_samples_are_mentioned(read, capsys):
    assert read("a.hex", "3FA 100") == [1018, 256]
    assert "no word of a.hex is negative at 12 bits" in capsys.readouterr().err


def test_with_no_design_a_word_is_as_wide_as_it_is_written(tmp_path):
    (path := tmp_path / "a.hex").write_text("FFA 100")
    assert read_signal(path).values.tolist() == [-6, 256]
    path.write_text("FFA 10")
    assert read_signal(path, sample_bits=12).values.tolist() == [-6, 16]
    with pytest.raises(InputError, match="--sample-bits"):
        read_signal(path)
