"""Pages, notes, subtitles and wrapped text give the terms that a reader would see."""

import io
import json
import textwrap
import zipfile

import pytest
from support import articles, jsonl

FIRST, SECOND = "图书馆周末照常开放", "欢迎读者前来借阅"
PARAGRAPHS = [record["body"].replace(" ", "") for record in articles(200) if len(record["body"]) > 60]

FILES = {
    "a.html": """<!doctype html><title>通知</title><style>b { color: red }</style><script>if (1<b) 弹窗()</script>
        <!-- 页头 --><table><tr><td>图书<b>馆周</b>末照常开放</td><td>&#27426;迎读者前来借阅</td></tr></table>""",
    "a.md": f"# 通知\n\n[{FIRST}](hours/weekend.html)\n\n<div>欢迎读<em>者</em>前来借阅</div>\n",
    "a.srt": f"1\n00:00:01,000 --> 00:00:02,000\n<i>{FIRST}</i>\n\n2\n00:00:03,000 --> 00:00:04,000\n{SECOND}\n",
    "a.vtt": f"WEBVTT\n\nNOTE 草稿\n\nintro\n00:01.000 --> 00:02.000 align:start\n<v 馆长>{FIRST}\n{SECOND}\n",
    "a.ass": f"[Script Info]\n[Events]\nDialogue: 0,0:00:01.00,0:00:02.00,Main,,0,0,0,,{{\\b1}}{FIRST}\\N{SECOND}\n",
}


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16"])
@pytest.mark.parametrize("name", FILES)
def test_a_file_with_markup_is_one_document(cipin, name, encoding):
    cipin.write(f"corpus/公告/{name}", FILES[name].replace("\n", "\r\n"), encoding)
    document = json.loads(cipin.run("read", "corpus").stdout)
    assert document["body"].split() == [FIRST, SECOND]
    assert (document["label"], document["title"]) == ("公告", "通知" if name in ["a.html", "a.md"] else "")


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.md", "网页的 <title> 标签\n\n很重要", ["网页的", "<title>", "标签", "很重要"]),
        ("a.html", '<script src="a.js"/><p><ruby>图<rt>tú</rt>书<rt>shū</ruby>馆</p>', ["图书馆"]),
        ("a.srt", "1\n00:00:01,000 --> 00:00:02,000\n<2012末日> a<b 那么 c>d", ["<2012末日>", "a<b", "那么", "c>d"]),
    ],
)
def test_only_markup_is_left_out(cipin, name, text, words):
    assert bodies(cipin, cipin.write(name, text))[0].split() == words


def bodies(cipin, *args):
    return [json.loads(line)["body"] for line in cipin.run("read", *args).stdout.splitlines()]


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030"])
def test_wrapped_lines_are_put_back_into_paragraphs(cipin, encoding):
    han = ["".join(c for c in text if ord(c) > 0x3000) for text in PARAGRAPHS]
    text = "\r\n".join("　　" + "\r\n".join(textwrap.wrap(paragraph, 24)) for paragraph in han)
    cipin.write("a.txt", text, encoding)
    cipin.write("books/a.txt", text, encoding)
    cipin.write("clean.jsonl", jsonl({"body": paragraph} for paragraph in han))
    clean = cipin.count("clean.jsonl")
    assert bodies(cipin, "a.txt") == han
    assert cipin.count("a.txt", "--split-size", "300").postings == clean.postings
    assert (cipin.count("books").path / "body.tsv").read_text() == (clean.path / "body.tsv").read_text()
    assert len(bodies(cipin, "a.txt", "--keep-lines")) == len(text.splitlines())


def test_wrapped_text_may_have_a_blank_line_after_every_line(cipin):
    text = "".join(PARAGRAPHS[:20])
    cipin.write("a.txt", "\n\n".join(text[at : at + 30] for at in range(0, len(text), 30)))
    assert "".join(bodies(cipin, "a.txt")).replace(" ", "") == text and len(bodies(cipin, "a.txt")) < 10


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.html"])
def test_text_that_is_wrapped_by_its_number_of_characters(cipin, name):
    text = "".join(PARAGRAPHS[:30]).replace("，", "，2024").replace("。", "")
    lines = [text[at : at + 35] for at in range(0, len(text), 35)]
    cipin.write(f"c/{name}", "\n".join(lines))
    assert bodies(cipin, "c")[0].count("\n") < len(lines) / 10


def test_snippets_of_one_length_stay_apart(cipin):
    snippets = [text[:24] for text in PARAGRAPHS]
    cipin.write("a.txt", "\n".join(snippets))
    assert bodies(cipin, "a.txt") == snippets


def test_spaced_characters_are_closed_up_unless_spaces_are_the_cuts(cipin):
    cipin.write("a.txt", f"{' '.join(FIRST)} at once\n{' '.join(SECOND)}\n" * 3)
    assert bodies(cipin, "a.txt") == [f"{FIRST}at once", SECOND] * 3
    assert "馆" in cipin.count("a.txt", "--analyzer", "whitespace").terms


def test_a_count_that_reads_no_file_fails(cipin):
    cipin.write("photos/a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    assert "a.png: a picture" in cipin.refuse("photos")


def test_very_short_files_take_their_neighbours_encoding(cipin):
    texts = ["农业", "小说", "好", *PARAGRAPHS[:3], "等了很久╮"]
    for number, text in enumerate(texts):
        cipin.write(f"reviews/{number}.txt", text, "gbk")
    cipin.write("reviews/8.txt", "熊猫")
    cipin.write("reviews/9.txt", "café")
    assert bodies(cipin, "reviews") == [*texts, "熊猫", "café"]


def test_utf_16_may_hold_replacement_characters(cipin):
    cipin.write("a.txt", "熊猫\ufffd\n" * 9, "utf-16")
    assert set(cipin.count("a.txt").terms) == {"熊猫"}


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_other_kinds_of_zip(cipin, method):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as archive:
        archive.writestr("a.txt", FIRST)
    cipin.write("a.zip", out.getvalue())
    assert bodies(cipin, "a.zip") == [FIRST]
