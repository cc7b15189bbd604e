"""Records are found, and their body, in tables, JSON and XML that have none of the usual names."""

import io
import json
import zipfile

import cipin as package
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlwt
from support import articles, jsonl

BODIES = [record["body"] for record in articles(200) if len(record["body"]) > 60][:40]
LABELS = ["好评", "差评"] * 20
ROWS = [[f"读者{n}", f"2024-03-{n % 28 + 1:02}", body, f"https://example.com/{n}"] for n, body in enumerate(BODIES)]
NAMES = ["昵称", "日期", "留言", "链接"]
OBJECTS = [dict(zip(NAMES, row, strict=True)) for row in ROWS]


def table(rows, delimiter=","):
    return pd.DataFrame(rows).to_csv(sep=delimiter, header=False, index=False)


def xlsx(rows, change=lambda book: None):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    change(book)
    book.save(out)
    return out.getvalue()


def xls(rows):
    book, out = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("表")
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            sheet.write(number, column, cell)
    book.save(out)
    return out.getvalue()


def ods(rows):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    cells = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in rows)
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        sheet = f'<table:table table:name="表">{cells}</table:table>'
        archive.writestr("content.xml", f"<office:document-content>{sheet}</office:document-content>")
    return out.getvalue()


def elements(tag, records):
    return "".join(f"<{tag}>{''.join(f'<{k}>{v}</{k}>' for k, v in record.items())}</{tag}>\n" for record in records)


NESTED = [{"user": {"name": row[0]}, "content": {"message": row[2]}} for row in ROWS]
FILES = {
    "header.csv": table([NAMES, *ROWS]),
    "banner.csv": table([["留言汇总", "", "", ""], NAMES, *ROWS]),
    "semicolons.csv": table([NAMES, *ROWS], ";"),
    "no-header.csv": table(ROWS),
    "banner-no-header.csv": table([["留言汇总", "", "", ""], *ROWS]),
    "banner.txt": "留言汇总\n" + table([NAMES, *ROWS], "\t"),
    "one-column.csv": table([["留言"], *([body] for body in BODIES)]),
    "one-column-no-header.csv": table([[body] for body in BODIES]),
    "pandas.csv": pd.Series(BODIES).to_csv(),
    "tabs.txt": table([NAMES, *ROWS], "\t"),
    "header.xlsx": xlsx([NAMES, *ROWS]),
    "no-header.xls": xls(ROWS),
    "header.ods": ods([NAMES, *ROWS]),
    "lines.jsonl": jsonl(OBJECTS),
    "nested.jsonl": jsonl(NESTED),
    "array.json": json.dumps(OBJECTS, indent=1),
    "strings.json": json.dumps(BODIES),
    "reply.json": json.dumps({"code": 0, "data": {"page": 1, "replies": NESTED}}, ensure_ascii=False),
    "values.json": json.dumps({f"k{n}": record for n, record in enumerate(OBJECTS)}, indent=1),
    "pandas.json": pd.DataFrame(OBJECTS).to_json(),
    "lists.json": json.dumps(pd.DataFrame(OBJECTS).to_dict("list")),
    "feed.xml": f"<feed><channel><name>留言板</name><!-- <entry/> -->{elements('entry', OBJECTS)}</channel></feed>",
    "comment.xml": f"\ufeff\ufeff<all><!-- {elements('doc', OBJECTS[:1])} -->{elements('doc', OBJECTS)}</all>",
    "split.json": pd.DataFrame(OBJECTS).to_json(orient="split"),
    "groups.xml": f"<all><a>{elements('item', OBJECTS[:30])}</a><b>{elements('item', OBJECTS[30:])}</b></all>",
    "attributes.xml": "<all><html_url/>" + "".join(f'<row said="{body}"/>' for body in BODIES) + "</all>",
    "bare.xml": "<all>"
    + "".join(f'<line at="{n}"><![CDATA[{body}]]></line>' for n, body in enumerate(BODIES))
    + "</all>",
}


def column(cipin, name, *args):
    return [json.loads(line)[name] for line in cipin.run("read", *args).stdout.splitlines()]


@pytest.mark.parametrize("name", FILES)
def test_the_body_is_the_column_of_prose(cipin, name):
    cipin.write(name, FILES[name])
    cipin.write("clean.jsonl", jsonl({"body": body} for body in BODIES))
    assert column(cipin, "body", name) == BODIES
    assert cipin.count(name, "--split-size", "500").counts == cipin.count("clean.jsonl").counts


def test_the_summary_says_what_was_chosen_and_what_was_left_out(cipin):
    cipin.write("a.txt", table(zip(BODIES, LABELS, strict=True), "\t"))
    assert column(cipin, "label", "a.txt") == LABELS
    summary = cipin.count("a.txt").summary
    assert 'the body is the column "1"' in summary and 'the label is the column "2"' in summary
    cipin.write("b.csv", table([["text", "回复"], *zip(BODIES, BODIES[::-1], strict=True)]))
    assert 'the prose in the column "回复"' in cipin.count("b.csv").summary
    cipin.write("c.json", json.dumps({"notice": BODIES[0] * 3, "items": OBJECTS}))
    assert 'the prose under "notice"' in cipin.count("c.json").summary
    cipin.write("d.xml", f"<all><notice>{BODIES[0] * 3}</notice>{elements('item', OBJECTS)}</all>")
    assert "the prose in <notice>" in cipin.count("d.xml").summary


def test_lesser_prose_beside_a_guess_is_reported(cipin):
    cipin.write("a.txt", table(([f"第{n}期图书馆通知", body] for n, body in enumerate(BODIES)), "\t"))
    assert 'the prose in the column "1"' in cipin.count("a.txt").summary
    cipin.write("a.json", json.dumps({"good": OBJECTS, "bad": [{"留言": "太差了"}, {"留言": "不推荐"}]}))
    assert 'the prose under "bad"' in cipin.count("a.json").summary


def test_an_xml_file_may_be_one_record(cipin):
    cipin.write("a.xml", "<article><title>通知</title><content><p>周末照常开放</p><p>欢迎借阅</p></content></article>")
    assert column(cipin, "title", "a.xml") == ["通知"]


def test_two_columns_of_prose_need_a_choice(cipin):
    cipin.write("a.csv", table([["问", "答"], *zip(BODIES, BODIES[::-1], strict=True)]))
    message = cipin.refuse("a.csv")
    assert '"问"' in message and '"答"' in message and "--field body=问" in message
    assert column(cipin, "body", "a.csv", "--field", "body=答") == BODIES[::-1]


def test_a_column_without_a_header_is_named_by_its_number(cipin):
    cipin.write("a.csv", table([3, a, b] for a, b in zip(BODIES, BODIES[::-1], strict=True)))
    assert "--columns" in cipin.refuse("a.csv")
    assert column(cipin, "body", "a.csv", "--field", "body=3") == BODIES[::-1]


def test_the_user_can_say_where_records_are(cipin):
    cipin.write("a.txt", "".join(f"{label}_!_{body}\n" for label, body in zip(LABELS, BODIES, strict=True)), "gbk")
    assert column(cipin, "body", "a.txt", "--delimiter", "_!_") == BODIES
    pattern = ["--pattern", r"^(?P<label>\w\w)_!_(?P<body>.+)"]
    assert column(cipin, "label", "a.txt", *pattern) == LABELS
    assert "matches nothing" in cipin.refuse("a.txt", "--pattern", "(?P<body>@@@)")
    cipin.write("pages.jsonl", jsonl({"data": {"replies": page}} for page in [NESTED[:20], NESTED[20:]]))
    assert column(cipin, "body", "pages.jsonl", "--records", "data.replies") == BODIES
    assert 'no records at "data.none"' in cipin.refuse("pages.jsonl", "--records", "data.none")
    cipin.write("a.xml", f"<all>{elements('new', OBJECTS[:3])}{elements('old', OBJECTS)}</all>")
    assert column(cipin, "body", "a.xml", "--records", "new") == BODIES[:3]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", json.dumps(OBJECTS)[:-1], "never closed"),
        ("a.xml", f"<all>{elements('item', OBJECTS)}", "</all>"),
        ("a.xml", f"<all>{elements('doc', OBJECTS)}", "never closed"),
        ("a.xml", "<a>" * 1000 + "熊猫" + "</a>" * 1000, "limit of 256"),
        ("a.txt", table(zip(LABELS, BODIES, strict=True), "\t") + "好评\t多了\t一格\n", "a.txt:41"),
        ("a.xls", xls(ROWS)[:2000], "damaged"),
        ("a.jsonl", jsonl([{"title": "甲", "body": "熊猫"}, {"title": "乙", "data": {"body": "竹子"}}]), "a.jsonl:2"),
    ],
    ids=["cut array", "open root", "open root of docs", "deep", "stray tab", "cut workbook", "nested body"],
)
def test_text_is_not_lost_in_silence(cipin, name, content, cause):
    cipin.write(name, content)
    assert cause in cipin.refuse(name)
    assert cause in cipin.refuse(name, "--split-size", "500")


def test_prose_that_begins_with_a_columns_name_is_no_table(cipin):
    lines = ["内容,很丰富", "讲解清楚,例子也多", "会再来"]
    cipin.write("a.txt", "\n".join(lines))
    assert column(cipin, "body", "a.txt") == lines


def test_hidden_sheets_are_listed_and_a_merged_label_covers_its_rows(cipin):
    def change(book):
        book.active.merge_cells("A2:A3")
        hidden = book.create_sheet("草稿")
        hidden.append(["body"])
        hidden.append(["竹子"])
        hidden.sheet_state = "hidden"

    cipin.write("a.xlsx", xlsx([["label", "body"], ["甲", "熊猫"], [None, "老虎"], [None, "大象"]], change))
    assert column(cipin, "label", "a.xlsx") == ["甲", "甲", ""]
    assert "草稿: a hidden sheet" in cipin.count("a.xlsx").summary


def test_half_an_emoji_is_no_error(cipin):
    cipin.write("a.jsonl", '{"body": "熊猫\\ud83d"}\n{"body": "\\udc3c竹子"}\n')
    assert set(cipin.count("a.jsonl").terms) == {"熊猫", "竹子"}


def test_parquet_with_a_dictionary_of_bytes_and_a_time_as_the_id(cipin):
    times = pa.array([0], pa.timestamp("ms", "UTC"))
    pq.write_table(pa.table({"id": times, "body": pa.array(["熊猫".encode()]).dictionary_encode()}), cipin.folder / "a")
    assert (column(cipin, "id", "a"), column(cipin, "body", "a")) == (["1970-01-01T00:00:00Z"], ["熊猫"])


def test_python_reads_as_the_command_does(cipin):
    cipin.write("a.json", FILES["reply.json"])
    documents = package.read(cipin.folder / "a.json", 3, fields={"who": "user.name"} | {"body": "content.message"})
    assert [(each["body"], each["who"]) for each in documents] == [(row[2], row[0]) for row in ROWS[:3]]
    assert len(package.read(iter(BODIES * 100), 2)) == 2
    cipin.write("b.csv", table([["text", "回复"], *zip(BODIES, BODIES[::-1], strict=True)]))
    with pytest.warns(UserWarning, match="回复"):
        package.read(cipin.folder / "b.csv")
