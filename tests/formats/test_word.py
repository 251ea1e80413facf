from datetime import UTC, datetime
from zipfile import ZipFile

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from beliefgraph.formats import word
from tests.ingest.inputs.reading import read, refusal, write


def report(path):
    made = docx.Document()
    made.core_properties.title = "Strike"
    made.core_properties.created = datetime(2024, 3, 4, tzinfo=UTC)
    made.sections[0].header.paragraphs[0].text = "TLP:RED"
    made.add_heading("Harbour")
    paragraph = made.add_paragraph()
    for words, struck in (("The cranes are ", False), ("never ", True)):
        paragraph.add_run(words).font.strike = struck
    for change in (
        "<w:del {}><w:r><w:delText>not </w:delText></w:r></w:del>",
        "<w:ins {}><w:r><w:t>idle.</w:t></w:r></w:ins>",
    ):
        paragraph._p.append(parse_xml(change.format(nsdecls("w"))))
    cells = made.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "Berth 4", "closed"
    made.save(path)
    return path


def test_the_text_is_as_it_reads_with_changes_accepted(tmp_path):
    (record,) = read(report(tmp_path / "a.docx"))
    assert record.text == "Harbour\n\nThe cranes are idle.\n\nBerth 4 | closed"
    assert (record.title, record.time.year, record.properties["tlp"]) == ("Strike", 2024, "TLP:RED")
    assert read(report(tmp_path / "no-ending"))[0].text == record.text


def test_an_entity_does_not_bring_in_another_file(tmp_path):
    private = write(tmp_path / "private.txt", "private")
    entity = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{private.as_uri()}">]>'
    with ZipFile(tmp_path / "a.docx", "w") as archive:
        archive.writestr("word/document.xml", f"{entity}<d><p><t>Calm.&e;</t></p></d>")
    assert read(tmp_path / "a.docx")[0].text == "Calm."


def test_what_cannot_be_read_is_named(tmp_path, monkeypatch):
    docx.Document().save(tmp_path / "empty.docx")
    assert "holds no text" in refusal(tmp_path / "empty.docx")
    assert "old format" in refusal(tmp_path / "a.doc", b"\xd0\xcf\x11\xe0....")
    assert "is not a Word document" in refusal(tmp_path / "a.docx", "plain")
    monkeypatch.setattr(word, "MAX_WHOLE_BYTES", 1000)
    assert "unpacks to over" in refusal(report(tmp_path / "a.docx"))
