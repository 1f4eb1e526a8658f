import csv

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tactree.core import table_files
from tactree.core.errors import InputError
from tactree.core.quantities import ANGLE, LENGTH
from tactree.core.table_files import csv_files, read_table
from tactree.core.table_writing import write_table

CLEAN = "time,x,part,slip\n0,1.2345,red cup,0\n0.5,-0.002,café,1\n"


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "log.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path)

    return read


def everything(table):
    columns = table.times(), table.numbers("x", LENGTH), table.texts("part"), table.flags("slip")
    return [column.tolist() for column in columns]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , ").rstrip(),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", "\n\n,,,\n  \n"),
        "# " + CLEAN,
        "Trial 3, left pad\nRate,60\n\n" + CLEAN,
        "Trial three,,,\nby,Ann,on,Monday\n" + CLEAN,
        "Slip,PART,X [MM],Time (ms)\nno,red cup,1234.5,0\nTRUE,café,−2,500\n",
        "time_ms,x_mm,part,slip\nms,-,-,-\n0,1234.5,red cup,0\n500,-2,café,1\n",
        "Time/ms,x_mm,part,slip\n0,1234.5,red cup,0\n500,-2,café,1\n",
        "time,x,part,slip\ns,cm,-,-\n0,123.45,red cup,0.0\n.5,-2e-1,café,1.0\n",
        'time,x,part,slip\n0,"1,2345","red cup",0\n"0,5","-0,002",café,1\n',
        "t,x,part,slip,note\n1715938200,1.2345,red cup,0,NaN\n1715938200.5,-.002,café,1,\n",
        "time,x,part,slip\n2024-05-17 23:59:59.75,1.2345,red cup,0\n"
        "2024-05-18T00:00:00.25,-0.002,café,1\n",
    ],
    ids=range(18),
)
def test_a_table_reads_the_same_however_it_was_saved(read, text):
    assert everything(read(text)) == [[0, 0.5], [1.2345, -0.002], ["red cup", "café"], [0, 1]]


@pytest.mark.parametrize(
    ("content", "place", "words"),
    [
        (CLEAN + "\n,,,\n1,NaN,a,0\n", "6:2", '"NaN" in column "x" is not finite'),
        ("A title\n" + CLEAN + "1,1e999,a,0\n", "5:2", "not finite"),
        (CLEAN + '1,2,"two\nlines",0\n2,,a,0\n', "6:2", "the empty cell"),
        (CLEAN + "1,3 mm,a,0\n", "4:2", "is not a number"),
        (CLEAN + '1,"1,234",a,0\n', "4:2", "has a comma"),
        (CLEAN + "0.4,1,a,0\n", "4:1", "earlier than the row before"),
        (CLEAN + "1,1,a,2\n", "4:4", "neither yes nor no"),
        (CLEAN + "1,1,,0\n", "4:3", "needs a value"),
        (CLEAN + "1,1,a,0\n2,1", "5:1", "this row has 2"),
        (CLEAN + '1,1,a,"0\n2,1,a,0\n', "4:1", "never closed"),
        ("time;x;part;slip\n0;1.234;a;0\n1;16.080;a;0\n", "2:2", "ambiguous"),
        ("time;x;part;slip\n0,5;1.234;a;0\n", "2:2", "marks decimals with a comma"),
        ("time,x,part,slip\n0,5,1,25,a,0\n0,6,1,25,a,0\n", "2:1", "no header names the 6 columns"),
        ("time,x,part,slip\n1715938200000,1,a,0\n", "2:1", "too large for seconds"),
        (CLEAN.replace("x", "x [N]"), "1:2", "needs a length"),
        (CLEAN.replace("part", "X"), "1:3", "two columns"),
        (CLEAN.replace("slip", "slips"), "1:1", 'did you mean "slips"'),
        (CLEAN.replace("x", "reach"), "1:1", "give that name to one of part, reach"),
        (CLEAN.replace("x", "x_mm [m]"), "1:2", "marked with another"),
        (CLEAN.encode("cp1252"), "3:1", "UTF-8"),
        ("0,1,2\n3,4,5\n", "1:1", "no header"),
        ("time,x\n", "1:1", "no data"),
        ("\n", "1:1", "empty"),
    ],
    ids=range(23),
)
def test_a_mistake_is_named_by_file_line_and_column(read, content, place, words):
    with pytest.raises(InputError, match=f"log.csv:{place}: .*{words}"):
        everything(read(content))


def test_one_late_number_settles_the_decimal_mark(read):
    assert read("x;y\n" + "1,234;1\n" * 2000 + "1;0,5\n").numbers("x")[0] == 1.234


@pytest.mark.parametrize("units", ["s,V,V", "s,counts,mV", "-,-,-"])
def test_a_row_of_a_sensor_s_units_is_not_taken_for_the_header(read, units):
    table = read(f"time,a,b\n{units}\n0,1,2\n1,3,4\n")
    assert table.matrix(["a", "b"]).tolist() == [[1, 2], [3, 4]]


def test_units_become_si_and_others_stay(read):
    table = read("yaw [deg],raw [counts],f [mN]\n180,7,5\n")
    assert table.numbers("yaw", ANGLE) == pytest.approx([np.pi])
    assert table.matrix(["raw", "f"]).tolist() == [[7, 0.005]]


def test_a_part_of_a_table_knows_its_lines(read):
    parts = read("trial,time\na,0\na,1\n\nb,5\nb,4\na,0\n").split("trial")
    assert [len(part) for part in parts] == [2, 2, 1]
    with pytest.raises(InputError, match=r"log\.csv:6:2"):
        parts[1].times()


def test_a_file_over_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(table_files, "MAX_BYTES", 20)
    with pytest.raises(InputError, match="larger than 20 bytes"):
        read(CLEAN)


def test_a_folder_stands_for_its_tables_once(tmp_path):
    for name in "b.CSV", "a.csv", "._a.csv", "~$a.csv", "LICENSE.txt":
        (tmp_path / name).touch()
    assert [file.name for file in csv_files([tmp_path, tmp_path / "a.csv"])] == ["a.csv", "b.CSV"]
    assert csv_files(tmp_path.glob("*.csv")) == [tmp_path / "a.csv"]


def test_written_numbers_come_back_exactly_and_text_is_no_formula(tmp_path):
    numbers, path = np.random.default_rng(0).normal(size=50) * 1e-7, tmp_path / "out.csv"
    write_table(path, ["x", "@note"], ((number, '=1+"a",b') for number in numbers))
    assert read_table(path).numbers("x").tolist() == numbers.tolist()
    header, first, *_ = csv.reader(path.read_text().splitlines())
    assert (header[1], first[1]) == ("'@note", '\'=1+"a",b')


PIECES = [*',,,;\t\n\n\r" .-#[]\0\x1c\xa0:', "1", "0", "time", "x", "mm", "1e5", "nan", "٣"]


@settings(derandomize=True, max_examples=50, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.integers(0, len(CLEAN)), st.lists(st.sampled_from(PIECES), max_size=12))
def test_a_damaged_table_gives_only_clean_errors(read, spot, pieces):
    try:
        times, *_ = everything(read(CLEAN[:spot] + "".join(pieces) + CLEAN[spot:]))
    except InputError as error:
        assert "log.csv:" in str(error)
    else:
        assert times[0] == 0
