import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ssslms.common.errors import InputError
from ssslms.common.tables import read_table


@pytest.fixture
def table(tmp_path):
    def read(content):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path)

    return read


@pytest.mark.parametrize(
    "content",
    [
        "x,d\n0.5,-0.25\n0,1e-3\n",
        "\ufeffX , D\r\n0.5, -0.25\r\n0, 1E-03",
        "x,d\r0.5,-0.25\r0,0.001\r",
        "sep=;\nx;d\n0,5;-0,25\n0;0,001\n",
        "x\td\n0,5\t−0,25\n0\t1,0E-3\n",
        "x   d\n 0.5  -0.25\n 0     0.001\n",
        "x d\n0,5 -0,25\n0,0 0,001\n",
        '"x","d"\n"0,5","-0,25"\n"0","0,001"\n',
        "Bench capture 7,,\nrate,8000,\n,,\nx,d,\n0.5,-0.25,\n,,\n\n0,0.001,\n,,\n",
        "Scope\nx,d\nVolt,Volt\n０．５,-0.25\n0,0.001\n",
        "Take two, left\nx,d\n0.5,-0.25\n0,0.001\n",
        "# x d\n5e-01 -2.5e-01\n# pause\n0 1e-3\n",
        ",x,d\n0,0.5,-0.25\n1,0,0.001\n",
        'when,x,d,note\n2024-01-02 10:00,0.5,-0.25,"a;\nb"\n2024-01-02 10:01,0,0.001,\n',
        "Messung µ\nx;d\n0,5;-0,25\n0;0,001\n".encode("cp1252"),
    ],
)
def test_one_table_saved_in_many_ways(table, content):
    read = table(content)
    assert read.column("x").tolist() == [0.5, 0]
    assert read.column("d").tolist() == [-0.25, 0.001]


@pytest.mark.parametrize(
    ("content", "place"),
    [
        ("0.5\n-0.25\n", 0),
        ("Take 2, left\n\n0.5\n\n-0.25\n", 0),
        ("0,5\n-0,25\n", 0),
        ("0.5,\n-0.25,\n", 0),
        (",0\n0,0.5\n1,-0.25\n", 1),
        ("A title\n7,0.5\n8,-0.25\n", 1),
    ],
)
def test_columns_without_names(table, content, place):
    assert table(content).column(str(place)).tolist() == [0.5, -0.25]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no numbers"),
        ("x,d\n", "holds no numbers"),
        ("x\n0.5\n".encode("utf-16"), "not UTF-8"),
        ("y,d\n1,2\n", r"no column 'x': its columns are 0 \('y'\), 1 \('d'\)"),
        ("x,x\n1,2\n", "2 columns named"),
        ("x\n0.5\nNaN\n", "line 3.*'NaN' is not a finite"),
        ("x\n#N/A\n0.5\n", "line 2.*'#N/A' is not a finite"),
        ("x\n0.5O\n0.5\n", "line 2.*'0.5O' is not a finite"),
        ("x\nabout 0.5\n0.5\n", "line 2.*'about 0.5' is not a finite"),
        ('x\n0.5\n""\n0.5\n', "line 3.*not a finite"),
        ('x\n""\n0.5\n', "line 2.*not a finite"),
        ("x,d\n,1\n2,3\n", "line 2.*empty"),
        ("x,d\n1,1\n,3\n", "line 3.*empty"),
        ("x,d\n0,5,0,25\n", "4 cells in a table of 2"),
        ('x,d\n"1,234",5\n17,6\n', "decimals or thousands"),
        ("d;x\n0,5;1.234\n0,25;17\n", "decimals or thousands"),
        ("n,x\n0,0.5\n1,0.25\nTotal,0.75\n", "line 4.*summary"),
        ('x,note\n1,"open\n2,b\n3,c\n', "line 2.*quotation mark"),
    ],
)
def test_refusals_name_the_cause(table, content, message):
    with pytest.raises(InputError, match=message):
        table(content).column("x")


def test_a_column_may_end_early_but_not_resume(table):
    assert table("x,d\n1,2\n3,\n").column("d", may_end_early=True).tolist() == [2]
    with pytest.raises(InputError, match="line 3"):
        table("x,d\n1,2\n3,\n4,5\n").column("d", may_end_early=True)


def test_rows_past_the_first_thousand(table):
    read = table("title\nx\n" + "".join(f"{n}\n" for n in range(3000)))
    assert read.column("x").tolist() == list(range(3000))
    assert read.lines[-1] == 3002


@settings(max_examples=150)
@given(
    rows=st.lists(st.tuples(*[st.floats(-1, 1)] * 2), min_size=1, max_size=6),
    style=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", " .", " ,", "|."]),
    form=st.sampled_from(["{!r}", "{:g}", "{:.3f}", "{:.18e}"]),
    title=st.sampled_from(["", "Capture\n", "Run 7 of 9\n\n"]),
    header=st.booleans(),
)
def test_any_table_reads_back(tmp_path_factory, rows, style, form, title, header):
    separator, mark = style
    cells = [[form.format(value) for value in row] for row in rows]
    lines = [["x", "d"]] * header + [[cell.replace(".", mark) for cell in row] for row in cells]
    path = tmp_path_factory.getbasetemp() / "random.csv"
    path.write_text(title + "\n".join(separator.join(line) for line in lines))
    try:
        columns = [read_table(path).column(place).tolist() for place in (0, 1)]
    except InputError as error:
        assert mark == "," and "decimals or thousands" in str(error)
    else:
        assert columns == [[float(row[place]) for row in cells] for place in (0, 1)]
