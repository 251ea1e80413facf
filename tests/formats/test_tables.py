from zipfile import ZipFile

import pytest

from beliefgraph.errors import InputError, LimitError
from beliefgraph.formats import text
from beliefgraph.formats.tables import read_tables
from tests.ingest.inputs.reading import write


def table(tmp_path, content):
    (found,) = read_tables(write(tmp_path / "a.csv", content), "a.csv")
    return found


@pytest.mark.parametrize("title", ["", "Cars, by colour\n\n", "Cars;;\n;;\n"])
def test_the_header_is_found_without_knowing_its_names(tmp_path, title):
    found = table(tmp_path, title + "make;colour;price\nAlto;red;1,5\nBrio;;2,25\n")
    assert found.columns == ["make", "colour", "price"]
    cells = [list(map(found.typed, cells)) for _, cells in found.rows()]
    assert cells == [["Alto", "red", 1.5], ["Brio", None, 2.25]]


def test_rows_are_padded_numbered_and_can_be_read_again(tmp_path):
    found = table(tmp_path, ",a,b\n0,1,2\n\n1,3\n")
    assert found.columns == ["column_1", "a", "b"]
    assert list(found.rows()) == list(found.rows()) == [(2, ["0", "1", "2"]), (4, ["1", "3", ""])]


def test_a_row_that_is_too_long_raises_and_is_not_taken_for_the_header(tmp_path):
    with pytest.raises(InputError, match="row 2: has 3 cells"):
        list(table(tmp_path, "a,b\n1,2,3\n").rows())


def test_an_opendocument_sheet(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(f"<table:table-row>{cell.format(word)}</table:table-row>" for word in "ab")
    with ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="S">{rows}</table:table>')
    (found,) = read_tables(tmp_path / "a.ods", "a.ods")
    assert (found.header, list(found.rows())) == (["a"], [(2, ["b"])])


def test_an_endless_line_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "MAX_LINE", 100)
    with pytest.raises(LimitError, match="line 2"):
        table(tmp_path, "a,b\n" + "x" * 200)
