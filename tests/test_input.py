"""Every format, encoding and container gives the same documents, and bad input gives a clear error."""

import bz2
import csv
import gzip
import io
import json
import lzma
import os
import tarfile
import zipfile
from xml.sax.saxutils import escape, quoteattr

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import Cipin, articles, jsonl, sogou

RECORDS = [*articles(1500), {"id": "q", "label": "甲", "title": 'A "B", C', "body": '一行\n"两行", R&D'}]
COLUMNS = list(RECORDS[0])


def table(delimiter=",", header=COLUMNS, above=(), newline="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=newline).writerows(
        [*above, *([header] if header else []), *(r.values() for r in RECORDS), [], [""] * 4]
    )
    return text.getvalue()


def xml():
    def record(r):
        return f"<DOC ID={quoteattr(r['id'])}><label>{r['label']}</label><title>{escape(r['title'])}</title>"

    records = "".join(f"{record(r)}<text><p><![CDATA[{r['body']}]]></p></text></DOC>" for r in RECORDS)
    return f'<?xml version="1.0"?>\n<!-- news -->\n<docs>{records}</docs>'


def workbook():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [["新闻表"], [], ["ID", "类别", "标题", "正文"], *(list(r.values()) for r in RECORDS)]:
        book.active.append(row)
    book.create_sheet("notes").append(["written on a Monday"])
    book.save(file)
    return file.getvalue()


def parquet():
    file = io.BytesIO()
    columns = pa.Table.from_pylist(RECORDS)
    pq.write_table(columns.set_column(1, "label", columns["label"].dictionary_encode()), file, row_group_size=400)
    return file.getvalue()


def tar(files):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w", format=tarfile.GNU_FORMAT) as archive:
        for name, data in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return file.getvalue()


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def in_two(compress):
    data = jsonl(RECORDS).encode()
    return compress(data[:1000]) + compress(data[1000:])


FORMS = {
    "bom.csv": lambda: table(newline="\r\n").encode("utf-8-sig"),
    "gbk.CSV": lambda: table().encode("gb18030"),
    "semicolons.csv": lambda: table(";", above=[["sep=;"]]),
    "pipes.csv": lambda: table("|").encode("gb18030"),
    "titled.csv": lambda: table(header=["ID", " Category", "TITLE", "Content "], above=[["新闻, 2020"], [""] * 4]),
    "excel.txt": lambda: table("\t", newline="\r\n").encode("utf-16"),
    "no-extension": table,
    "mac.tsv": lambda: table("\t", newline="\r").replace("一行\n", "一行 "),
    "big-endian.jsonl": lambda: ("\ufeff" + jsonl(RECORDS)).encode("utf-16-be"),
    "escaped.jsonl": lambda: "\n\n".join(json.dumps(r) for r in RECORDS),
    "array.json": lambda: json.dumps(RECORDS, ensure_ascii=False, indent=2).encode("gb18030"),
    "one-line.xml": xml,
    "book.xlsx": workbook,
    "table.parquet": parquet,
    "members.gz": lambda: in_two(gzip.compress),
    "members.bz2": lambda: in_two(bz2.compress),
    "members.xz": lambda: in_two(lzma.compress),
    "members.zst": lambda: in_two(lambda data: pa.compress(data, "zstd", asbytes=True)),
    "nested.tar.gz": lambda: gzip.compress(tar({"a.zip": zipped({"x/b.parquet": parquet()})})),
}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    cipin = Cipin(tmp_path_factory.mktemp("clean"))
    return cipin.count(cipin.write("clean.jsonl", jsonl(RECORDS)))


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_clean_files_result(cipin, clean, name):
    cipin.write(name, FORMS[name]())
    for result in [cipin.count(name), cipin.count("-", stdin=(cipin.folder / name).read_bytes())]:
        assert result.counts == clean.counts
        assert [result.column(c) for c in ["id", "label", "title"]] == [
            clean.column(c) for c in ["id", "label", "title"]
        ]


def test_sogou_needs_no_root_and_no_escapes(cipin, clean):
    result = cipin.count(cipin.write("news.dat", sogou(RECORDS).replace("\n", "\r\n"), "gb18030"))
    assert (result.counts, result.column("id")) == (clean.counts, clean.column("id"))


def test_a_table_without_a_header_can_have_its_columns_named(cipin, clean):
    cipin.write("bare.csv", table(header=None))
    assert cipin.count("bare.csv", "--columns", ",".join(COLUMNS)).counts == clean.counts
    raw = cipin.write("raw.txt", '甲\t"他说, 好\n乙\t她说 "不好"\n')
    assert cipin.count(raw, "--columns", "label,body").column("label") == ["甲", "乙"]


def test_one_column_keeps_its_commas(cipin):
    assert set(cipin.count(cipin.write("a.csv", "review\n好吃,便宜\n")).terms) == {"好吃", "便宜"}


def test_any_fields_can_be_named_and_weighed(cipin):
    corpus = cipin.write("qa.csv", "key,问,答,备注\nk,猫,猫 狗,鱼\n")
    fields = ["--field", "question=问", "--field", "body=答", "--field", "body=备注"]
    result = cipin.count(corpus, *fields, "--weight", "question=3", "--id", "key", "--ngram", "1-2")
    assert result.terms["猫"] == {"df": 1, "tf": 4, "count_title": 0, "count_body": 1, "count_question": 1}
    assert (set(result.terms), result.column("id")) == ({"猫", "狗", "猫 狗", "鱼"}, ["k"])
    assert (result.path / "question.tsv").read_text() == "term\tcount\tfrequency\n猫\t1\t1.0\n"


def test_unclear_columns_are_listed(cipin):
    missing = cipin.refuse(cipin.write("a.csv", "title,words\n猫,狗\n"))
    assert all(part in missing for part in ['"title", "words"', "--field body="])
    assert "--field body=content" in cipin.refuse(
        cipin.write("b.jsonl", '{"content": "猫", "text": "狗"}'), "--skip-bad"
    )
    assert '"nope"' in cipin.refuse(cipin.write("c.csv", "body\n猫\n"), "--label", "nope")


def test_json_keys_may_vary_but_text_is_never_dropped(cipin):
    records = [{"text": "猫"}, {"id": 7, "title": "狗", "url": "x"}, {"Content": ["鱼", "虾"], "label": None}, {}]
    result = cipin.count(cipin.write("a.jsonl", jsonl(records)))
    assert (result.column("length"), result.column("id")[:2]) == ([1, 2, 2, 0], ["a.jsonl:1", "7"])
    assert "early.jsonl:2" in cipin.refuse(cipin.write("early.jsonl", jsonl([{"text": "狗"}, {"words": "猫"}])))
    titled = [{"title": "狗", "text": "狗"}, {"title": "猫", "author": "张三"}, {"title": "猫", "words": "鱼" * 30}]
    assert "titled.jsonl:3" in cipin.refuse(cipin.write("titled.jsonl", jsonl(titled)))
    assert "late.jsonl:1502" in cipin.refuse(cipin.write("late.jsonl", jsonl([*RECORDS, {"words": "猫"}])))


def test_a_long_first_record_is_checked_for_its_body_too(cipin):
    record = {"question": "猫" * 99_999, "answer": "狗" * 99_999}
    assert "--field body=" in cipin.refuse(cipin.write("a.jsonl", jsonl([record] * 2)))


def test_xml_records_may_be_empty_elements_or_begin_with_markup(cipin):
    result = cipin.count(cipin.write("a.xml", '<doc text="猫"/>\n' * 99_999 + "<doc><b>北京</b>是首都</doc>"))
    assert (result.terms["猫"]["df"], result.terms["北京"]["df"]) == (99_999, 1)


@pytest.mark.parametrize(
    "record",
    [
        "<doc><title>猫</title><b>北京</b> 首都</doc>",
        '<DOC title="猫"><DIV>北京</DIV> 首<B>都</B></DOC>',
        "<doc><title>猫</title><br>北京<p>首都</doc>",
        '<doc><title>猫</title><p>北京</p><img src="a"/>首都</doc>',
        "<doc><title>猫</title><br><id>7</id><body>北京 首都</body></doc>",
        '<doc title="猫" content="北京 首都"></doc>',
    ],
)
def test_no_text_of_an_xml_record_is_lost(cipin, record):
    assert set(cipin.count(cipin.write("a.xml", record)).terms) == {"猫", "北京", "首都"}


def test_a_column_may_be_named_like_markup(cipin):
    corpus = cipin.write("a.xml", "<doc><h1>猫</h1>狗</doc>")
    assert cipin.count(corpus, "--field", "title=h1").column("length") == [3]


def test_pythons_nan_is_a_missing_value(cipin):
    records = [{"title": float("nan"), "text": "猫: NaN", "label": float("nan")}, {"text": float("nan"), "x": [-1e999]}]
    for text in [jsonl(records), json.dumps(records, ensure_ascii=False, indent=1)]:
        result = cipin.count(cipin.write("a.json", text))
        assert (result.column("length"), result.column("label")) == ([2, 0], [None, None])


@pytest.mark.parametrize("bad", ['{"text": "5" inch"}', "null", '"x{y"', '{"text": "a\nb", "in": {"text": "c"}}'])
def test_a_bad_item_of_a_json_array_takes_no_other_with_it(cipin, bad):
    items = ['{"text": "猫"}', bad, *['{"text": "狗"}'] * 20_000]
    result = cipin.count(cipin.write("a.json", "[\n" + ",\n".join(items) + "]"), "--skip-bad")
    assert (result.manifest["documents"], [entry["line"] for entry in result.manifest["skipped"]]) == (20_001, [3])


def test_json_that_cannot_be_read_on_says_so(cipin):
    result = cipin.count(cipin.write("a.json", '[{"text":"猫"},{"text":"5" inch"},{"text":"狗"}]'), "--skip-bad")
    assert "nothing after it" in result.summary


def test_a_file_has_its_folders_label_however_it_is_named(cipin):
    assert cipin.count(cipin.write("a.txt", "猫"), "--format", "text").column("label") == [cipin.folder.name]


def test_column_options_on_plain_text_get_a_warning(cipin):
    assert "--columns" in cipin.count(cipin.write("a.txt", "甲\t猫\n"), "--label", "label").summary


def test_urls_are_never_taken_for_folders(cipin):
    corpus = f"file:{cipin.folder / cipin.write('a.txt', '猫')}"
    assert list(cipin.count(corpus).terms) == ["猫"]
    assert "hdfs://" in cipin.run("count", corpus, "-o", "gs://bucket/out", status=1).stderr
    assert not (cipin.folder / "gs:").exists()


def test_globs_reach_into_archives(cipin):
    cipin.write("c/a.zip", zipped({"x/y/1.txt": b"a", "x/y/2.md": b"b", "x/z/3.txt": b"c"}))
    assert list(cipin.count("c", "--include", "*.txt", "--exclude", "x/z").terms) == ["a"]
    assert list(cipin.count("c", "--include", "*.zip").terms) == ["a", "b", "c"]
    assert list(cipin.count(".", "--include", "c", "--exclude", "c/a.zip/x/y").terms) == ["c"]


def test_only_wikiextractor_has_its_title_counted_once(cipin):
    record = {"id": "1", "url": "https://zh.wikipedia.org/wiki?curid=1", "title": "熊猫", "text": "熊猫\n\n竹子"}
    doc = '<doc id="1" url="u" title="熊猫">\n熊猫\n\n竹子 a<b & c\n</doc>\n'
    other = jsonl([record | {"url": "https://example.org"}])
    counts = [cipin.count(cipin.write("wiki_00", t)).terms["熊猫"]["count_body"] for t in [jsonl([record]), doc, other]]
    assert counts == [0, 0, 1]


@pytest.mark.parametrize(
    ("text", "ids", "lengths"),
    [
        ("#猫/n 来/v\n狗/n 15/m\n#/w 鱼/n\n# 虾/n\n", ["t:1", "t:4"], [7, 2]),
        ("19980101-01-001-001/m 猫/n\n\n19980101-01-001-002/m 狗/n\n19980101-01-002-001/m 鱼/n\n",
         ["19980101-01-001", "19980101-01-002"], [2, 1]),
        ("猫/n 摄/Vg\r狗/n Excel/nz //w\r", ["t:1", "t:2"], [2, 2]),
        ("\ufeff#猫/n\n狗/n\n\ufeff#鱼/n\n", ["t:1", "t:3"], [3, 2]),
        ("7\t猫/n\t狗/n\n8\t鱼/n\n", ["7", "8"], [2, 1]),
    ],
)  # fmt: skip
def test_tagged_text_is_found_and_grouped(cipin, text, ids, lengths):
    result = cipin.count(cipin.write("t", text))
    assert (result.column("id"), result.column("length")) == (ids, lengths)
    assert result.manifest["analyzer"]["name"] == "tagged"


@pytest.mark.parametrize(
    "text", ["src/main\nand/or km/h\n", "# 标题\n\n时速120km/h\n", "text, and more\nwords\n", "PAR1\ta"]
)
def test_plain_text_is_not_taken_for_anything_else(cipin, text):
    assert cipin.count(cipin.write("a.txt", text)).manifest["inputs"][0]["formats"] == {"lines": 1}


FOLDER = {
    "c/README.txt": b"loose",
    "c/体育/1.txt": "球队赢得了比赛，球迷非常高兴。\0\0\0".encode("gbk"),
    "c/体育/2\n.txt": b"",
    "c/财经/.DS_Store": b"\0\1",
    "c/财经/1.txt": "銀行的利率今天下降了，市場反應很好。".encode("big5"),
    "c/财经/2.rtf": b"{\\rtf1",
    "c/财经/page.txt": b"<!DOCTYPE html><p>page",
    "c/财经/_SUCCESS": b"",
}


@pytest.mark.parametrize("pack", [None, tar, zipped])
def test_folders_give_labels_and_list_what_is_passed_over(cipin, pack):
    for name, data in FOLDER.items():
        cipin.write(name, data)
    corpus = cipin.write("packed", pack(FOLDER)) if pack else "c"
    result = cipin.count(corpus)
    assert result.column("label") == [None, "体育", "体育", "财经", "财经"]
    assert {"球迷", "利率"} < set(result.terms)
    passed = {os.path.basename(entry["file"]) for entry in result.manifest["passed_over"]}
    assert passed == {".DS_Store", "2.rtf", "_SUCCESS"}
    assert "2.rtf" in result.summary
    assert cipin.count(corpus, "--include", "1.*", "--exclude", "体育").column("label") == ["财经"]


def test_folders_named_in_gbk_give_readable_labels(cipin):
    cipin.write(os.fsdecode("c/体育/1.txt".encode("gbk")), "猫")
    assert cipin.count("c").column("label") == ["体育"]


def test_results_and_link_loops_inside_the_input_are_not_read(cipin):
    cipin.write("c/a.txt", "猫")
    for output in ["c/out", "c/out", "c/other"]:
        cipin.run("count", "c", "-o", output, "--overwrite")
    (cipin.folder / "c/loop").symlink_to(".")
    assert cipin.count("c").column("id") == ["c/a.txt"]


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (b"{\\rtf1", "RTF"),
        (zipped({"mimetype": b""}), "e-book"),
        (bytes(range(256)), "binary"),
    ],
)
def test_a_binary_file_that_is_named_is_refused(cipin, data, kind):
    assert kind in cipin.refuse(cipin.write("file", data))


def test_a_few_invalid_bytes_are_repaired_and_many_are_the_wrong_encoding(cipin):
    good = "熊猫喜欢吃竹子。\n" * 50_000
    result = cipin.count(cipin.write("a.txt", good.encode("gbk") + b"\xff\n\xd6\n" + good.encode("gbk")))
    assert (result.manifest["invalid_sequences"], result.terms["熊猫"]["df"]) == (2, 100_000)
    assert "2 invalid byte sequences" in result.summary
    assert "--encoding" in cipin.refuse(cipin.write("mixed.txt", good.encode() + good.encode("gbk")))
    assert "--encoding" in cipin.refuse(cipin.write("ru.txt", "Привет, как дела? Всё хорошо.", "cp1251"))
    assert "привет" in cipin.count("ru.txt", "--encoding", "windows-1251").terms


def test_a_wrong_encoding_never_gives_garbled_terms(cipin):
    cipin.write("c/a.txt", "很好", "gbk")
    cipin.write("c/b.txt", "房间很干净")
    assert set(cipin.count("c", "--encoding", "gbk").terms) == {"很", "好", "房间", "干净"}
    assert "it is UTF-8" in cipin.refuse("c/b.txt", "--encoding", "gbk")
    assert "utf-16le" in cipin.refuse(cipin.write("bare.txt", "今天天气很好\r\n我们去公园\r\n", "utf-16-le"))


def test_stray_quotes_in_tsv_never_swallow_rows(cipin):
    assert "a.tsv:2:" in cipin.refuse(cipin.write("a.tsv", 'id\tbody\n1\t"很差\n2\t一般\n3\t屏幕5"\n4\t再来\n'))
    assert "b.tsv:2:" in cipin.refuse(cipin.write("b.tsv", 'body\tid\n"很差\t1\n一般\t2\n屏幕5"\t3\n再来\t4\n'))


def test_the_encoding_is_found_after_a_long_ascii_start(cipin):
    assert "竹子" in cipin.count(cipin.write("a.txt", "plain words\n" * 100_000 + "熊猫喜欢吃竹子和苹果", "gbk")).terms


BAD = {
    "a.jsonl": (jsonl(RECORDS[:-1]), '{"body": "cut\n', 0),
    "a.csv": (table().rsplit("q,", 1)[0], 'x,甲,t,"never closed\n', 1),
    "b.csv": (table().rsplit("q,", 1)[0], "x,甲,t,b,extra\n", 1),
    "c.csv": (table().rsplit("q,", 1)[0], "x,甲\n", 1),
    "a.dat": (sogou(RECORDS[:-1]), "<doc>\n<content>no end\n", 0),
    "b.dat": (sogou(RECORDS[:-1]), "stray words\n", 0),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_record_stops_the_run_or_is_listed(cipin, name):
    good, bad, header_lines = BAD[name]
    again = good.split("\n", header_lines)[-1]
    before = good + again * 5
    cipin.write(name, before + bad + again)
    line = before.count("\n") + 1
    message = cipin.refuse(name)
    assert f"{name}:{line}:" in message
    assert "--skip-bad" in message
    result = cipin.count(name, "--skip-bad")
    assert [(entry["file"], entry["line"]) for entry in result.manifest["skipped"]] == [(name, line)]
    assert result.manifest["documents"] == 7 * 1500


@pytest.mark.parametrize(
    "name", ["members.gz", "members.bz2", "members.xz", "members.zst", "book.xlsx", "table.parquet", "a.tar"]
)
def test_a_cut_file_is_an_error(cipin, name):
    data = FORMS[name]() if name in FORMS else tar({"a.txt": b"a" * 512, "b.txt": b"b" * 512})[:2048]
    for size in [len(data) // 2, len(data) - 9]:
        assert name in cipin.refuse(cipin.write(name, data[:size]))
        assert cipin.count(name, cipin.write("whole.txt", "猫"), "--skip-bad").manifest["skipped_records"] >= 1


def test_an_unreadable_file_is_an_error(cipin):
    cipin.write("c/a.txt", "猫")
    (cipin.folder / "c/dead.txt").symlink_to("nowhere")
    assert "dead.txt" in cipin.refuse("c")
    assert "missing.txt" in cipin.refuse("missing.txt", "--skip-bad")
    assert cipin.count("c", "--skip-bad").manifest["skipped"][0]["file"] == "c/dead.txt"


def test_limits_are_named_with_the_way_round(cipin):
    huge = cipin.write("huge.gz", gzip.compress(b"before\n" + b"a " * (40 << 20) + b"\nafter\n", 1))
    assert "huge.gz:2: the document is over the limit of 64 MiB" in cipin.refuse(huge)
    assert cipin.count(huge, "--skip-bad").column("id") == ["huge.gz:1", "huge.gz:3"]

    long_word = cipin.write("word.txt", "猫\n狗 " + "x" * 70_000)
    assert "--max-length" in cipin.refuse(long_word)
    assert list(cipin.count(long_word, "--skip-bad").terms) == ["猫"]

    nested = b"text"
    for _ in range(9):
        nested = gzip.compress(nested)
    assert "limit of 8" in cipin.refuse(cipin.write("deep.gz", nested))
    assert "nests" in cipin.refuse(cipin.write("deep.jsonl", '{"body":' + "[" * 100_000 + "]" * 100_000 + "}"))
    assert "limit of 4096" in cipin.refuse(cipin.write("deep.tar", tar({"a/" * 15_000 + "b": b"text"})))
    wide = "".join(f"<c{n}>1</c{n}>" for n in range(30_000))
    assert "limit of 1024" in cipin.refuse(cipin.write("wide.xml", f"<doc><text>猫</text>{wide}</doc>"))


@pytest.mark.parametrize("is_damaged", [False, True])
def test_row_groups_are_split_without_a_trace(cipin, is_damaged):
    path, records = cipin.folder / "a.parquet", [{"文字": record["body"]} for record in articles(6000)]
    pq.write_table(pa.Table.from_pylist(records), path, row_group_size=1200)
    if is_damaged:
        content, column = bytearray(path.read_bytes()), pq.read_metadata(path).row_group(2).column(0)
        content[column.dictionary_page_offset : column.dictionary_page_offset + 8] = b"\xff" * 8
        path.write_bytes(content)
    whole, split = (cipin.count(path, "--skip-bad", "--split-size", size) for size in ["64M", "100K"])
    assert whole.content == split.content
    assert whole.manifest["documents"] == (4800 if is_damaged else 6000)
    assert whole.column("id")[-1].endswith(":6000")
