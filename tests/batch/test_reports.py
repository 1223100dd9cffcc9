import csv
import io
import re
import shutil
import sys
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from captioner_app.batch import jobs, journal, spreadsheet
from tests.samples import COFFEE, album

EDIT = 'Zoë\u2019s cat; "Chelsea", aged 3'
LEGACY = {"darwin": "mac-roman"}.get(sys.platform, "cp1252")


def save(folder, rows, separator=",", encoding="utf-8-sig", ending="\r\n", above="", drop=()):
    text = io.StringIO(above, newline="")
    text.seek(len(above))
    names = [name for name in dict.fromkeys(key for row in rows.values() for key in row) if name not in drop]
    writer = csv.DictWriter(text, names, delimiter=separator, lineterminator=ending, extrasaction="ignore")
    writer.writeheader()
    writer.writerows([*reversed(rows.values()), {}, {}])
    (folder / "captions.csv").write_bytes(text.getvalue().encode(encoding, errors="replace"))


def authors(batch):
    return {name: row["caption"] for name, row in batch.rows().items() if row["author"] == "person"}


@pytest.mark.parametrize(
    "way",
    [
        {},
        {"separator": ";", "encoding": LEGACY},
        {"separator": "\t", "encoding": "utf-16"},
        {"encoding": "utf-8", "ending": "\n"},
        {"ending": "\r"},
        {"above": "Holiday photos,,\r\n\r\n"},
        {"separator": ";", "above": "sep=;\r\n"},
        {"drop": ("text", "model", "author", "check")},
    ],
    ids=str,
)
def test_an_edit_survives_every_way_of_saving(batch, folder, way):
    if "drop" not in way:
        (folder / "2.png").rename(folder / "猫.png")  # which an old code page cannot spell
    batch()
    rows = batch.rows()
    edited = "2.png" if "drop" in way else "猫.png"
    rows[edited]["caption"] = EDIT
    save(folder, rows, **way)
    for _ in range(2):
        assert batch().fault == ""
        assert (authors(batch), batch.rows().keys()) == ({edited: EDIT}, rows.keys())


def test_edits_outlive_the_journal_a_move_and_the_picture(batch, folder):
    batch()
    rows = batch.rows()
    rows["1.png"] |= {"caption": EDIT}
    rows["2.png"] |= {"Notes": "=ask Ana", "text": "Lavazza"}
    rows["lost.png"] = {"path": "lost.png", "caption": "A photo that we no longer have."}
    save(folder, rows)
    batch()
    jobs.clear_journal()
    moved = folder.rename(folder.with_name("moved"))
    shutil.copyfile(COFFEE, moved / "10.png")
    batch(top=moved)
    rows = batch.rows(moved)
    assert (rows["1.png"]["caption"], rows["2.png"]["Notes"]) == (EDIT, "'=ask Ana")
    assert rows["2.png"]["text"] == "Lavazza"
    assert rows["lost.png"]["author"] == "person"
    assert (rows["10.png"]["caption"], rows["10.png"]["author"]) == (rows["2.png"]["caption"], "model")


def test_an_old_result_is_not_taken_for_an_edit(batch, folder):
    batch()
    save(folder, batch.rows(), separator=";")
    shutil.copyfile(COFFEE, folder / "1.png")
    batch()
    assert "cup" in batch.rows()["1.png"]["caption"]
    assert authors(batch) == {}


def test_only_overwrite_replaces_an_edit_and_a_copy_is_kept(batch, folder):
    batch()
    rows = batch.rows()
    save(folder, rows | {"1.png": rows["1.png"] | {"caption": EDIT}})
    batch(overwrite=True)
    assert batch.rows() == rows
    assert "aged 3" in next(journal.location().parent.glob("edited-*")).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            lambda text: text.replace("1.png,", "1.png,Mine, and ", 1),
            "Line 2 of captions.csv has cells out of place",
        ),
        (lambda text: text + "1.png,One\r\n1.png,Two\r\n", "Lines 5 and 6"),
        (lambda text: "milk,eggs\r\n", "no row that names the columns"),
    ],
)
def test_a_report_in_doubt_is_named_and_left_alone(batch, folder, change, cause):
    batch()
    report = folder / "captions.csv"
    content = change(report.read_bytes().decode()).encode()
    report.write_bytes(content)
    assert cause in batch().fault
    assert report.read_bytes() == content


def test_other_files_are_never_replaced_by_a_report(batch, folder):
    (folder / "index.html").write_text("<h1>My site</h1>")
    assert "did not write" in batch(out="index.html").fault
    assert (batch.encoded, (folder / "index.html").read_text()) == (0, "<h1>My site</h1>")
    batch()
    assert "another folder" in batch(top=album(folder.with_name("other")), out=folder / "captions.csv").fault


@given(st.text(st.sampled_from("=+-@'\"\t\r\n;, a")))
def test_no_cell_is_a_formula_under_any_separator(text):
    cell = spreadsheet.guarded(text)
    assert not any(re.match(r'["\s]*[=+\-@]', part) for part in re.split(r"[;,\t\r\n]", cell)[:1])
    assert not re.search(r"[;,\t\r\n][=+\-@]", cell)
    assert spreadsheet.unguarded(cell) == text


@pytest.mark.skipif(sys.platform != "linux", reason="other systems forbid these names")
def test_odd_names_stay_text_in_every_report(batch, folder):
    names = ["=1+1.png", '"><script>x<.png', "a\nb#?.png", " spaced .png", "caf\udce9.png"]
    for name in names:
        Image.new("RGB", (9, 9)).save(folder / name, "PNG")
    assert batch(sidecar="txt").failed == 0
    rows = batch.rows()
    assert "'=1+1.png" in rows
    save(folder, {name: row | {"caption": "<i>Mine</i>"} for name, row in rows.items()}, separator=";")
    assert batch(out="captions.csv").fault == batch(out="page.html").fault == ""
    assert authors(batch).keys() == rows.keys()
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed((folder / "page.html").read_text(encoding="utf-8"))
    images = [attributes for tag, attributes in tags if tag == "img"]
    assert not {"script", "i"}.intersection(tag for tag, _ in tags)
    assert [image["alt"] for image in images] == ["<i>Mine</i>"] * 8
    assert {"a%0Ab%23%3F.png", "caf%E9.png"} < {image["src"] for image in images}
