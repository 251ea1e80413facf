import io
import json
import tracemalloc
from datetime import UTC, datetime

import pytest
import xlsxwriter

from beliefgraph.errors import InputError
from beliefgraph.formats import json_stream
from beliefgraph.ingest.inputs import Problems, read_records
from tests.ingest.inputs.reading import read, refusal, write

OBJECTS = [
    {"id": 1, "hypothesis": "strike", "belief": 0.7, "time": "2024-03-25", "who": "José", "n": 3},
    {"id": 2, "hypothesis": "delay", "belief": 0.25, "time": "2024-03-04", "who": "Bo", "n": 1.5},
]
CSV = """id,hypothesis,belief,time,who,n
1,strike,0.7,2024-03-25,José,3
2,delay,0.25,2024-03-04,Bo,1.5
"""
LINES = "".join(json.dumps(row) + "\n" for row in OBJECTS)
SAME = {
    "plain.csv": CSV,
    "bom.csv": "\ufeff" + CSV.replace("\n", "\r\n"),
    "mac.csv": CSV.replace("\n", "\r"),
    "unicode.txt": CSV.replace(",", "\t").encode("utf-16"),
    "german.csv": CSV.replace(",", ";").replace(".", ","),
    "declared.csv": "sep=|\n" + CSV.replace(",", "|"),
    "titled.csv": "Harbour log, March\n,,\n\n" + CSV + ",,,,,\n\n",
    "spaced.csv": CSV.replace(",", ", ").replace("belief", "Belief "),
    "trailing.csv": CSV.replace("\n", ",,\n"),
    "joined.csv": CSV.replace("2,delay", "\ufeffid,hypothesis,belief,time,who,n\n2,delay"),
    "british.csv": CSV.replace("2024-03-25", "25/03/2024").replace("2024-03-04", "04/03/2024"),
    "american.csv": CSV.replace("2024-03-25", "3/25/24").replace("2024-03-04", "3/4/24"),
    "really-text.xls": CSV.replace(",", "\t"),
    "no-ending": CSV,
    "list.json": json.dumps(OBJECTS, indent=2),
    "wrapped.json": json.dumps({"records": OBJECTS}),
    "lines.jsonl": LINES,
    "lines.json": LINES,
    "printed.jsonl": "\n".join(json.dumps(row, indent=2) for row in OBJECTS),
    "windows.json": json.dumps(OBJECTS).encode("utf-16"),
}


def content(records):
    return [(r.id, r.digest, r.belief, r.time, r.answers, r.properties) for r in records]


def workbook(path, **sheets):
    with xlsxwriter.Workbook(
        path, {"default_date_format": "dd/mm/yy", "remove_timezone": True}
    ) as book:
        for name, fill in sheets.items():
            fill(book.add_worksheet(name))
    return path


def rows(*table, at=(0, 0)):
    return lambda sheet: [sheet.write_row(at[0] + n, at[1], row) for n, row in enumerate(table)]


@pytest.mark.parametrize("name", SAME)
def test_every_form_gives_the_same_records(tmp_path, name):
    records = read(tmp_path / name, SAME[name])
    assert content(records) == content(read(tmp_path / "reference.json", OBJECTS))
    assert (records[1].id, records[1].time) == ("2", datetime(2024, 3, 4, tzinfo=UTC))
    assert (records[0].file, records[0].properties) == (name, {"n": 3})


def test_a_workbook_gives_the_same_records(tmp_path):
    dated = [row | {"time": datetime.fromisoformat(row["time"])} for row in OBJECTS]
    table = rows(["Harbour log"], [], list(dated[0]), *(r.values() for r in dated), at=(2, 1))
    hidden = rows(["text"], ["Old."])
    path = workbook(
        tmp_path / "log.xlsx",
        Notes=rows(["Ask Ann"]),
        May=table,
        Old=lambda s: (hidden(s), s.hide()),
    )
    skipped = []
    records = read(path, skipped=skipped)
    assert content(records) == content(read(tmp_path / "reference.json", OBJECTS))
    assert records[0].place.endswith('log.xlsx, sheet "May", row 6')
    assert ["no header row" in skipped[0], "is hidden" in skipped[1]] == [True, True]


@pytest.mark.parametrize(("result", "shown"), [("#DIV/0!", "#DIV/0!"), ("", "#NOT CALCULATED")])
def test_a_failed_formula_is_not_an_empty_cell(tmp_path, result, shown):
    def fill(sheet):
        rows(["hypothesis", "disbelief", "belief"], ["strike", 0.1], at=(1, 2))(sheet)
        sheet.write_formula(2, 4, "=1/0", None, result)

    problem = refusal(workbook(tmp_path / "a.xlsx", Log=fill))
    assert problem == f'a.xlsx, row 3: belief "{shown}" is not a number from 0 to 1.'


def test_a_merged_cell_counts_for_each_of_its_rows(tmp_path):
    def fill(sheet):
        rows(["text", "origin"], ["One."], ["Two."], ["Three."], at=(1, 1))(sheet)
        sheet.merge_range(2, 2, 3, 2, "wire-17")

    records = read(workbook(tmp_path / "a.xlsx", Log=fill))
    assert [record.origin for record in records] == ["wire-17", "wire-17", None]


def test_a_stray_far_cell_is_refused_before_it_fills_the_memory(tmp_path):
    def fill(sheet):
        rows(["text"], ["One."])(sheet)
        sheet.write("XFD1048576", "x")

    assert "spans 1,048,576 rows and 16,384 columns" in refusal(
        workbook(tmp_path / "a.xlsx", L=fill)
    )


def test_every_bad_row_is_told_with_its_place(tmp_path):
    table = 'hypothesis,belief,disbelief,text\na,0.7,0.5,"two\nlines"\n\nb,x\nc,0.1\nd,0,0,e,f\n'
    assert sorted(refusal(tmp_path / "a.csv", table).split("\n")) == [
        "a.csv, row 2: belief 0.7 and disbelief 0.5 add to more than 1.",
        'a.csv, row 4: belief "x" is not a number from 0 to 1.',
        "a.csv, row 6: has 5 cells, but the header has 4."
        " Name the column, or put the text in quotes.",
    ]


@pytest.mark.parametrize(
    ("name", "given", "problem"),
    [
        ("a.csv", "hypothesis,beleif,text\na,0.2,b\n", 'a.csv, row 1: "beleif" looks like'),
        ("a.csv", "text,text\na,b\n", 'a.csv, row 1: the field "text" is given twice.'),
        ("a.csv", "strike,0.7\n", "a.csv: has no header row"),
        ("a.csv", 'id,text\n1,a\n2,"open\n3,b\n', "a.csv, row 3: a quotation mark is not closed"),
        ("a.csv", "id,text\n1,café\n".encode("cp1252"), "a.csv, line 2: is not UTF-8"),
        ("a.csv", "text,time\na,03/04/2024\n", 'a.csv, row 2: time "03/04/2024" could have'),
        ("a.csv", "text,time\na,13/04/24\nb,04/13/24\nc,03/04/24\n", "a.csv, row 4: time"),
        ("a.csv", "", "a.csv: is empty."),
        ("a.xlsx", b"PK\x03\x04broken", "a.xlsx: is not a workbook, or is damaged."),
        ("a.xls", b"\xd0\xcf\x11\xe0broken", "a.xls: is not a workbook"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n{"text": "c"}\n', "a.jsonl, line 2: is not valid"),
        ("a.jsonl", '{"text": \n{"text": "c"}\n', "a.jsonl, line 1: is not valid"),
        ("a.json", '[{"text": "a"},\n{"text": "b"}', "a.json, line 2: is not valid JSON"),
        ("a.json", '[{"text": "a"}, 3]', "a.json, record 2: 3 is not an object"),
        ("a.json", '[\n{"text": "a", "text": "b"}]', 'a.json, line 2: the key "text" is given'),
        ("a.json", "[" * 100_000, "a.json, line 1: is nested more than 64"),
        ("a.bin", b"\x89PNG\r\n\x1a\n\0\0", "a.bin, line 1: is not UTF-8 text"),
        ("missing.csv", None, "missing.csv: there is no such file or folder."),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, name, given, problem):
    assert refusal(tmp_path / name, given).startswith(problem)


def test_a_date_far_down_the_file_settles_the_first(tmp_path):
    table = "text,time\n" + "a,03/04/2024\n" * 5000 + "b,13/04/2024\n"
    assert read(tmp_path / "a.csv", table)[0].time.month == 4
    lines = [{"text": "a", "time": "03/04/2024"}, {"text": "a", "time": "04/13/2024"}]
    assert read(tmp_path / "a.json", lines)[0].time.month == 3
    assert read(tmp_path / "b.json", lines[:1], day_first=True)[0].time.month == 4


def test_a_column_is_numbers_only_if_all_of_it_is(tmp_path):
    table = "text;code;count;sum\n" + "a;12;3;2\n" * 3000 + "b;007;0,5;1.200\n"
    records = read(tmp_path / "a.csv", table)
    assert records[0].properties == {"code": "12", "count": 3, "sum": "2"}
    assert records[-1].properties == {"code": "007", "count": 0.5, "sum": "1.200"}


def test_bare_quotation_marks_in_tab_separated_text_are_kept(tmp_path):
    (record,) = read(tmp_path / "a.tsv", 'id\ttext\n1\t"We stay out," he said.\n')
    assert record.text == '"We stay out," he said.'


def test_one_column_of_prose_is_not_split_by_chance(tmp_path):
    assert read(tmp_path / "a.csv", "text\nCranes stand; ships wait.\n")[0].text.endswith("wait.")


def test_json_is_the_same_wherever_its_chunks_end(tmp_path, monkeypatch):
    objects = [{"text": f"é😀 \\ {n}", "n": -1.5e10, "t": True} for n in range(30)]
    whole = content(read(tmp_path / "a.json", objects))
    for size in range(1, 40):
        monkeypatch.setattr(json_stream, "CHUNK", size)
        assert content(read(tmp_path / "a.json")) == whole


@pytest.mark.parametrize("name", ["a.csv", "a.json"])
def test_memory_does_not_grow_with_the_file(tmp_path, name):
    def peak(count):
        table = "id,text\n" + "".join(f"{n},{'x' * 400}\n" for n in range(count))
        write(tmp_path / name, table if name == "a.csv" else [{"text": "x" * 400}] * count)
        tracemalloc.start()
        assert sum(map(len, read_records([tmp_path / name], Problems()))) == count
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(24_000) < 1.3 * peak(8000)


def test_a_folder_is_read_in_order_and_says_what_it_passed_over(tmp_path):
    folder = tmp_path / "in"
    for name in ("b.txt", "a/c.md", ".hidden.txt", "~$lock.docx", "photo.png"):
        write(folder / name, f"Words of {name}.")
    (folder / "link.txt").symlink_to(write(tmp_path / "private.txt", "Private."))
    (folder / "loop").symlink_to(folder)
    skipped = []
    assert [record.file for record in read(folder, skipped=skipped)] == ["c.md", "b.txt"]
    names = [reason.split(":")[0].rpartition("/")[2] for reason in skipped]
    assert names == [".hidden.txt", "link.txt", "loop", "photo.png", "~$lock.docx"]


def test_a_folder_with_nothing_to_read_is_a_problem(tmp_path):
    assert "holds no file" in refusal(write(tmp_path / "in/a.png", "x").parent)


@pytest.mark.parametrize(("given", "count"), [(CSV, 2), (LINES, 2), ("Who, what, where?", 1)])
def test_standard_input_is_known_by_its_content(monkeypatch, given, count):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(given.encode())))
    records = read("-")
    assert len(records) == count
    assert records[0].place.startswith("stdin")
    assert records[0].file is None


def test_a_format_can_be_named(tmp_path):
    assert len(read(tmp_path / "a.csv", CSV, format="text")) == 1
    with pytest.raises(InputError, match='Did you mean "jsonl"'):
        read(tmp_path / "a.csv", format="jsonll")
