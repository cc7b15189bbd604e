"""PDF and Word files give the terms of their text, or say why they have none."""

import io
import json
import re
import tarfile
import zipfile
import zlib

import cipin as package
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from office_files import FONT, pdf, saved, word
from support import articles, jsonl

PARAGRAPHS = [re.sub("[^一-鿿，]", "", record["body"]) + "。" for record in articles(150) if len(record["body"]) > 60]


def body(cipin, *args):
    return json.loads(cipin.run("read", *args).stdout)["body"]


@pytest.mark.parametrize("columns", [1, 2])
def test_a_pdf_gives_its_paragraphs_without_headers_or_page_numbers(cipin, columns):
    cipin.write("a.pdf", pdf(PARAGRAPHS, columns, header="青山公司年度报告"))
    assert body(cipin, "a.pdf").split("\n") == PARAGRAPHS
    assert "page numbers, headers and footers dropped" in cipin.count("a.pdf").summary
    assert "青山公司年度报告\n" in body(cipin, "a.pdf", "--keep-lines")


def test_pages_that_are_alike_keep_their_text(cipin):
    def draw(canvas):
        for _ in range(4):
            canvas.setFont(FONT, 10)
            for row in range(3):
                canvas.drawString(60, 780 - 16 * row, "熊猫喜欢竹子。")
            canvas.showPage()

    cipin.write("a.pdf", pdf([], draw=draw))
    assert cipin.count("a.pdf").terms["熊猫"]["tf"] == 12


def test_cells_latin_words_and_turned_text(cipin):
    def draw(canvas):
        canvas.setFont(FONT, 10)
        canvas.drawString(60, 700, "北京")
        canvas.drawString(120, 700, "大学")
        canvas.setFont("Helvetica", 10)
        canvas.drawString(60, 600, "The annual report gives all of the infor-")
        canvas.drawString(60, 586, "mation that a reader needs")
        canvas.showPage()
        canvas.rotate(90)
        canvas.setFont(FONT, 10)
        for place, character in enumerate("资产负债表"):
            canvas.drawString(100 + 10 * place, -100, character)

    cipin.write("a.pdf", pdf([], draw=draw))
    sentence = "The annual report gives all of the information that a reader needs"
    assert body(cipin, "a.pdf").split("\n") == ["北京 大学", sentence, "资产负债表"]


def scanned_page(canvas):
    for row in range(100):
        canvas.rect(50, 7 * row, 400, 3)
    canvas.showPage()


def symbols(canvas):
    for row in range(20):
        canvas.drawString(60, 700 - 14 * row, '!"#$%&AB<C>@D*E!"#F')


def test_what_has_no_text_is_said(cipin):
    cipin.write("reports/good.pdf", pdf(PARAGRAPHS[:2], draw=scanned_page))
    cipin.write("reports/scan.pdf", pdf([], draw=scanned_page))
    cipin.write("reports/symbols.pdf", pdf([], draw=symbols))
    cipin.write("reports/empty.docx", word([]))
    cipin.write("reports/failed.pdf", "<html>404 Not Found</html>")
    result = cipin.count("reports")
    assert result.column("id") == ["reports/good.pdf"]
    for said in ["1 of its 2 pages", "no text layer", "give symbols", "empty.docx: a Word", "failed.pdf: text under"]:
        assert said in result.summary
    assert "no text layer" in cipin.refuse("reports/scan.pdf")


def test_a_password_is_named(cipin):
    cipin.write("a.pdf", pdf(PARAGRAPHS[:2], encrypt="secret"))
    assert "password" in cipin.refuse("a.pdf")


def test_a_word_file_gives_its_tables_but_no_headers_or_comments(cipin):
    def change(document):
        document.sections[0].header.paragraphs[0].text = "页眉"
        document.add_comment(document.paragraphs[0].runs, "批注", author="审阅者")
        document.add_paragraph("列表", style="List Number")
        cells = document.add_table(1, 2).rows[0].cells
        cells[0].text, cells[1].text = "北京", "大学"

    cipin.write("a.docx", word(PARAGRAPHS[:3], change))
    assert body(cipin, "a.docx").split() == [*PARAGRAPHS[:3], "列表", "北京", "大学"]


def test_a_word_with_pinyin_above_it_is_kept(cipin):
    def change(document):
        parts = "<w:rt><w:r><w:t>xióng</w:t></w:r></w:rt><w:rubyBase><w:r><w:t>熊</w:t></w:r></w:rubyBase>"
        paragraph = document.add_paragraph("大")
        paragraph.add_run()._r.append(parse_xml(f"<w:ruby {nsdecls('w')}>{parts}</w:ruby>"))
        paragraph.add_run("猫")

    assert body(cipin, cipin.write("a.docx", word([], change))) == "大熊猫"


def test_slides_give_their_titles_text_and_notes(cipin):
    slides = pptx.Presentation()
    slide = slides.slides.add_slide(slides.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = "年度总结", "收入增长"
    slide.notes_slide.notes_text_frame.text = "感谢同事"
    cipin.write("a.pptx", saved(slides))
    assert body(cipin, "a.pptx").split() == ["年度总结", "收入增长", "感谢同事"]


def test_folders_archives_and_python_agree(cipin):
    files = {"甲/1.PDF": pdf(PARAGRAPHS[:40]), "甲/2.docx": word(PARAGRAPHS[40:50]), "甲/3": pdf(PARAGRAPHS[50:])}
    with zipfile.ZipFile(cipin.folder / "a.zip", "w") as archive:
        for name, content in files.items():
            archive.write(cipin.folder / cipin.write(f"c/{name}", content), name)
    with tarfile.open(cipin.folder / "a.tgz", "w:gz") as archive:
        archive.add(cipin.folder / "c/甲", "甲")
    texts = [PARAGRAPHS[:40], PARAGRAPHS[40:50], PARAGRAPHS[50:]]
    clean = cipin.count(cipin.write("clean.jsonl", jsonl({"body": "".join(text)} for text in texts)))
    for name in ["c", "a.zip", "a.tgz"]:
        result = cipin.count(name, "--split-size", "1K")
        assert (result.postings, result.column("label")) == (clean.postings, ["甲"] * 3)
    assert [row["body"].split() for row in package.read(cipin.folder / "c")] == texts


def test_files_that_unpack_past_the_limit_are_refused(cipin):
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(word(["熊猫"]))) as plain, zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as huge:
        for name in plain.namelist():
            huge.writestr(name, plain.read(name) + b" " * (130 << 20) * (name == "word/document.xml"))
    assert "limit" in cipin.refuse(cipin.write("a.docx", out.getvalue()))

    def pages(stream, count):
        kids = b" ".join(b"%d 0 R" % (4 + page) for page in range(count))
        objects = [
            b"<</Type/Catalog/Pages 2 0 R>>",
            b"<</Type/Pages/Count %d/Kids[%s]>>" % (count, kids),
            b"<</Length %d/Filter/FlateDecode>>stream\n%s\nendstream" % (len(stream), stream),
            *[b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 3 0 R>>"] * count,
        ]
        numbered = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
        return b"%PDF-1.4\n" + numbered + b"trailer<</Root 1 0 R>>\n%%EOF"

    for mib in [100, 300]:
        assert "limit" in cipin.refuse(cipin.write("a.pdf", pages(zlib.compress(b" " * (mib << 20), 1), 1000)))
