import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from captioner_app.errors import CaptionerError
from captioner_app.tables import read_table

COLUMNS = {"path": ["path"], "caption": ["caption"]}
CELL = st.text(st.sampled_from('abc XYZ,;|"\t\néñü£\u2019'), min_size=1).map(lambda text: f"a{text}z")


@given(
    st.lists(st.tuples(CELL, CELL), min_size=1, max_size=4),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", "My photos\n\n", "sep=;\n"]),
)
def test_every_way_of_saving_reads_the_same(tmp_path_factory, rows, separator, encoding, ending, title):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=ending).writerows(
        [(" Path", "CAPTION"), ("", ""), *rows, ()]
    )
    path = tmp_path_factory.mktemp("table") / "table.csv"
    path.write_bytes((title + text.getvalue()).encode(encoding))
    assert [tuple(row.cells.values()) for row in read_table(path, COLUMNS)] == rows


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a,b\n1,2\n", "no row that names the columns path and caption"),
        (b'path,caption\na.jpg,"never closed\nb.jpg,fine\n', "quotation mark out of place on line 2"),
        (b"path,caption,Caption\n", "two columns called caption"),
    ],
)
def test_what_would_need_a_guess_is_named(content, cause, tmp_path):
    (tmp_path / "table.csv").write_bytes(content)
    with pytest.raises(CaptionerError, match=cause):
        list(read_table(tmp_path / "table.csv", COLUMNS))
