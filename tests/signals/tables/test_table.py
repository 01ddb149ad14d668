import pytest
from ssslms.common.errors import InputError
from ssslms.signals.files import open_recording, read_pair, read_signal


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def pair(path, x, d):
    return [signal.values.tolist() for signal in read_pair(f"{path}:{x}", f"{path}:{d}")]


@pytest.mark.parametrize(
    "content",
    [
        "x,d\n0.5,-0.25\n0,1e-3\n",
        "\ufeffX , D\r\n0.5, -0.25\r\n0, 1E-03",
        "x,d\r0.5,-0.25\r0,0.001\r",
        "sep=;\nx;d\n0,5;-0,25\n0;0,001\n",
        "x\td\n0,5\t−0,25\n0\t1,0E-3\n",
        "x   d\n 0.5  -0.25\n 0\t    0.001\n",
        "x d\n0,5 -0,25\n0,0 0,001\n",
        '"x","d"\n"0,5","-0,25"\n"0","0,001"\n',
        "Bench capture 7,,\nrate,8000,\n,,\nx,d,\n0.5,-0.25,\n,,\n\n0,0.001,\n,,\n",
        "Scope\nx,d\nVolt,Volt\n０．５,-0.25\n0,0.001\n",
        "x,d\n-,-\n0.5,-0.25\n0,0.001\n",
        "Take two, left\nx,d\n0.5,-0.25\n0,0.001\n",
        "# x d\n5e-01 -2.5e-01\n# pause\n#1 1\n0 1e-3\n",
        "#X,D\n0.5,-0.25\n0,0.001\n",
        "#CAPTURE OF TODAY\n#x,d\n0.5,-0.25\n0,0.001\n",
        ",x,d\n0,0.5,-0.25\n1,0,0.001\n",
        '"x" "d"\n"1" 0.5 -0.25\n"2" 0 0.001\n',
        "x (V),d [V]\n0.5,-0.25\n0,0.001\n",
        "| x | d |\n|---|---|\n| 0.5 | -0.25 |\n| 0 | 0.001 |\n",
        'when,x,d,note\n2024-01-02 10:00,0.5,-0.25,"a;\nb"\n2024-01-02 10:01,0,0.001,\n',
        "x,d,note\n0.5,-0.25,start\n0,0.001\n",
        "x,d\n0.5,-0.25,start\n0,0.001\n",
        "n,x,d\n#N/A,0.5,-0.25\n1,0,0.001\n",
        "Messung µ\nx;d\n0,5;-0,25\n0;0,001\n".encode("cp1252"),
        "x\td\r\n0.5\t-0.25\r\n0\t0.001\r\n".encode("utf-16"),
        "\ufeffx\td\n0.5\t-0.25\n0\t0.001\n".encode("utf-16-be"),
    ],
)
def test_one_table_saved_in_many_ways(saved, content):
    assert pair(saved(content), "x", "d") == [[0.5, 0], [-0.25, 0.001]]


@pytest.mark.parametrize(
    ("content", "column"),
    [
        ("0.5\n-0.25\n", ""),
        ("\ufeff0.5\n-0.25\n", ""),
        ("Take 2, left\n\n0.5\n\n-0.25\n", ""),
        ("12-bit capture\n2024-01-02\nGain: 0.5\n0.5\n-0.25\n", ""),
        ("Gain,0.5\n0.5\n-0.25\n", ""),
        ("0,5\n-0,25\n", ""),
        ("0.5,\n-0.25,\n", ""),
        ("0.5,-0.25\n", ""),
        ("Time (s),Level\n0,0.5\n1,-0.25\n", ""),
        ("# name: x\n# type: matrix\n 0.5\n -0.25\n", ""),
        (",0\n0,0.5\n1,-0.25\n", "1"),
        ("Gain,0.5\nData:,\n,0.5\n,-0.25\n", ""),
        ("X(S),CH1(V)\n0,0.5\n1,-0.25\n", ""),
        ("A title\n7,0.5\n8,-0.25\n", "1"),
        ("Sample Rate,8000\nGain,0.5\n7,0.5\n8,-0.25\n", "1"),
        ("Gain,0.5\n2024-01-02,0.5\n2024-01-03,-0.25\n", "1"),
    ],
)
def test_columns_without_names(saved, content, column):
    assert read_signal(f"{saved(content)}:{column}").values.tolist() == [0.5, -0.25]


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("1334,0658\n0375,0736\n", [[1334, 375], [658, 736]]),
        ("12,5\n3,7\n", [[12, 3], [5, 7]]),
        ("12,05\n3,-7\n", [[12, 3], [5, -7]]),
        ("x,d\n12,05\n3,7\n", [[12, 3], [5, 7]]),
        ("0,1\n1,0.5\n", [[0, 1], [1, 0.5]]),
        ("0.5 " * 30 + "\n" + "0.25 " * 30, [[0.5] * 30, [0.25] * 30]),
    ],
)
def test_two_signals_by_number(saved, content, columns):
    assert pair(saved(content), 0, 1) == columns


@pytest.mark.parametrize(
    ("content", "column", "message"),
    [
        ("\n", "", "holds no numbers"),
        ("x,d\n", "x", "holds no numbers"),
        ("y,d\n1,2\n", "x", r"no column 'x': its columns are 0 \('y'\), 1 \('d'\)"),
        ("Trigger Source,CH2\nTIME,CH1\n0,1\n1,4\n", "CH2", "no column 'CH2'"),
        ("-1.#IND\n0.5\n0.2\n", "", "line 1.*not a finite"),
        ("  x\n  x\n 12\n -3\n", "", "line 2.*'x' is not a finite"),
        ("x,x\n1,2\n", "x", "2 columns named"),
        ("x\n0.5\nNaN\n", "x", "line 3.*'NaN' is not a finite"),
        ("x\n1\n1_0\n", "x", "line 3.*'1_0' is not a finite"),
        ("x\n#N/A\n0.5\n", "x", "line 2.*'#N/A' is not a finite"),
        ("x;d\n0,5;1\n#NV;1\n0,5;1\n", "x", "line 3.*'#NV' is not a finite"),
        ("0.5\n#ЗНАЧ!\n0.5\n", "", "line 2.*is not a finite"),
        ("x\n0.5O\n0.5\n", "x", "line 2.*'0.5O' is not a finite"),
        ("x\nabout 0.5\n0.5\n", "x", "line 2.*'about 0.5' is not a finite"),
        ("x,d\noops,0.5\n0.5,1\n", "x", "line 2.*'oops' is not a finite"),
        ('x\n0.5\n""\n0.5\n', "x", "line 3.*not a finite"),
        ('x\n""\n0.5\n', "x", "line 2.*not a finite"),
        ("x,d\n,1\n2,3\n", "x", "line 2.*empty"),
        ("x,d\n1,1\n,3\n", "x", "line 3.*empty"),
        ("0 0.5 0.25\n1 0.25\n2 0.5 0.25\n", "1", "line 2.*fewer than 3 cells"),
        ("0.5,0.25\n0.5,0.25\n0.5,0.25\n0.", "0", "line 4.*fewer than 2 cells"),
        ("x,d\n0,5,0,25\n", "x", "4 cells in a table of 2"),
        ('x,d\n"1,234",5\n17,6\n', "x", "decimals or thousands"),
        ("d;x\n0,5;1.234\n0,25;17\n", "x", "decimals or thousands"),
        ("1334,0658\n1375,0736\n", "0", "comma.*is ambiguous"),
        ("0,1\n0.5,0.25\n0.5,0.25\n", "0", "line 1.*may be a header"),
        ("n,x\n0,0.5\n1,0.25\nTotal,0.75\n", "x", "line 4.*summary"),
        ("n,x\n2024-01-02,0.5\n2024-01-03,0.25\nTotal,0.75\n", "x", "line 4.*summary"),
        ("0,0.5\n1,0.5\nGain,0.5\n2,0.5\n", "1", "line 3.*setting"),
        ('x,note\n1,"open\n2,b\n3,c\n', "x", "line 2.*quotation mark"),
        ("# name: x\n# type: scalar\n0.5\n\n# name: d\n0.25\n", "", "Octave.*several variables"),
        ("FFA\nFC0\n010\n020\n", "", "--radix hex"),
        ("010\n1E2\n020\n", "", "--radix hex"),
        ("0x10\n0x20\n", "", "--radix hex"),
        ("00010010\n00000001\n", "", "--radix bin"),
        ("0.5\n9.9E+37\n", "", "line 2.*overload"),
    ],
)
def test_refusals_name_the_cause(saved, content, column, message):
    with pytest.raises(InputError, match=message):
        read_signal(f"{saved(content)}:{column}")


@pytest.mark.parametrize("rest", ["3,\n4,\n5,\n", "3\n4\n5\n"])
def test_symbols_may_end_early_but_not_resume(saved, rest):
    def opened(path):
        return open_recording([f"{path}:x"], f"{path}:d", sample_bits=8, codes=True, short_d=True)

    recording = opened(saved("x,d\n1,2\n" + rest))
    assert [own.ravel().tolist() for own in recording.read()] == [[1, 3, 4, 5], [2, 0, 0, 0]]
    with pytest.raises(InputError, match="line 3"):
        opened(saved("x,d\n1,2\n" + rest + "6,7\n"))


def test_lines_are_counted_past_the_head_and_past_cells_of_two_lines(saved):
    text = 'title\nx,note\n0,"a\nb"\n' + "".join(f"{n},\n\n" for n in range(1, 3000))
    assert read_signal(f"{saved(text)}:x").values.tolist() == list(range(3000))
    path = saved(text + "oops,\n")
    with pytest.raises(InputError, match="line 6003,"):
        read_signal(f"{path}:x")


def test_a_setting_that_could_be_a_sample_is_mentioned(saved, capsys):
    pair(saved("Gain,0.5\n0.5,0.25\n0.5,0.25\n"), 0, 1)
    assert "line 1: 'Gain 0.5' is taken for a setting" in capsys.readouterr().err
