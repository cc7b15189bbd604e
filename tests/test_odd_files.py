"""Files as other programs really write them."""

import gzip
import io
import json
import warnings
import zipfile

import cipin as package
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from office_files import saved
from support import articles, jsonl

BODIES = [record["body"] for record in articles(200) if len(record["body"]) > 60][:40]


def read(cipin, *args, column="body"):
    return [json.loads(line)[column] for line in cipin.run("read", *args).stdout.splitlines()]


def archive(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as zipped, warnings.catch_warnings(action="ignore"):
        for name, content in members:
            zipped.writestr(name, content)
    return out.getvalue()


MANY = [{"id": str(n), "content": {"message": f'{body}"],}}<'}} for n, body in enumerate(BODIES * 1500)]
ITEM = "<item id='{id}'><!-- </item> --><message><![CDATA[{content[message]}]]></message><empty/></item>\n"
TREES = {
    "a.json": lambda: json.dumps({"users": [{"a": 1}], "data": {"replies": MANY, "notice": BODIES[0]}}, indent=1),
    "one-line.json": lambda: json.dumps({"data": {"replies": MANY, "notice": BODIES[0]}}, ensure_ascii=False),
    "values.json": lambda: json.dumps({"data": {f"k{r['id']}": r for r in MANY}, "notice": BODIES[0]}),
    "a.xml": lambda: f"<a><b>{''.join(ITEM.format(**r) for r in MANY)}</b><notice>{BODIES[0]}</notice></a>",
}


@pytest.mark.parametrize("name", TREES)
def test_a_large_tree_is_read_in_blocks(cipin, name):
    text = TREES[name]()
    cipin.write(name, text, "gbk")
    assert read(cipin, name) == [record["content"]["message"] for record in MANY]
    result = cipin.count(name)
    assert result.column("id") == [record["id"] for record in MANY]
    assert result.manifest["left_out_parts"] == 1 and "notice" in result.summary and "--records" in result.summary
    between = text.index("<item" if name == "a.xml" else "{", len(text) * 9 // 10)
    assert name in cipin.refuse(cipin.write(name, text[:between]))


def test_a_large_json_table_of_columns_is_not_taken_for_records(cipin):
    frame = pd.DataFrame({"label": "甲", "text": BODIES * 1500})
    cipin.write("a.json", frame.to_json())
    assert read(cipin, "a.json") == list(frame.text)


def test_text_under_a_new_key_is_never_lost_in_silence(cipin):
    first = [{"title": "通知", "content": body} for body in BODIES * 20]
    cipin.write("a.jsonl", jsonl([*first, {"title": "通知", "msg": "周末闭馆"}, first[0] | {"more": {"a": BODIES[1]}}]))
    assert [notice["what"] for notice in cipin.count("a.jsonl").manifest["left_out"]] == [
        'the prose in the column "msg"',
        'the prose in the column "more"',
    ]


def test_a_name_such_as_scrapers_give_tells_where_the_text_is_short(cipin):
    assert set(cipin.count(cipin.write("a.csv", "用户,时间,短评\n小满,2024-04-01,好看\n")).terms) == {"好看"}
    flags = "".join(f"{record['body']},{'是否'[n % 2]}\n" for n, record in enumerate(articles(9)))
    assert '"文章"' in cipin.count(cipin.write("c.csv", "文章,是否允许评论\n" + flags)).summary
    assert "no column" in cipin.refuse(cipin.write("d.csv", "标题,全文\n熊猫,查看全文\n高铁,查看全文\n"))
    rows = "".join(f"{'热爱生活的普通上班族' * 3}{n}号,好看{n}\n" for n in "一二三四")
    assert "--field body=评论内容" in cipin.refuse(cipin.write("b.csv", "个性签名,评论内容\n" + rows))


def test_replies_inside_a_record_are_reported(cipin):
    comments = [{"content": {"message": record["title"]}, "replies": None} for record in articles(20)]
    comments[3]["replies"] = [{"content": {"message": "楼上说得很有道理，我也这么觉得"}}]
    result = cipin.count(cipin.write("a.json", json.dumps({"data": {"replies": comments}}, ensure_ascii=False)))
    assert result.manifest["documents"] == 20 and 'the prose in the column "replies"' in result.summary


def test_the_summary_names_each_role(cipin):
    cipin.write("a.csv", "ID,标题,类别,正文\n1,通知,公告,周末闭馆\n")
    summary = cipin.count("a.csv").summary
    for role, column in [("id", "ID"), ("title", "标题"), ("label", "类别"), ("body", "正文")]:
        assert f'the {role} is the column "{column}"' in summary


def test_parquet_and_python_find_the_body_by_its_content(cipin):
    frame = pd.DataFrame({"昵称": "读者", "赞": 3, "留言": BODIES})
    frame.to_parquet(cipin.folder / "a.parquet", compression="brotli")
    assert read(cipin, "a.parquet") == BODIES
    for documents in [frame, frame.to_dict("records")]:
        assert [row["body"] for row in package.read(documents)] == BODIES


def test_a_parquet_page_must_fit_its_checksum(cipin):
    options = {"compression": "none", "use_dictionary": False, "write_statistics": False, "write_page_checksum": True}
    pq.write_table(pa.table({"body": ["熊猫吃竹子"]}), cipin.folder / "a.parquet", **options)
    cipin.write("b.parquet", (cipin.folder / "a.parquet").read_bytes().replace("猫".encode(), "狗".encode()))
    assert "checksum" in cipin.refuse("b.parquet")


@pytest.mark.parametrize("names", [["农业"], ["农业", "体育"], ["財經", "體育"]])
def test_gbk_names_in_a_zip(cipin, names):
    zipped = archive((f"{number}XXX/a.txt", "熊猫") for number in range(len(names)))
    for number, name in enumerate(names):
        zipped = zipped.replace(b"%dXXX" % number, name.encode("gbk"))
    assert sorted(read(cipin, cipin.write("a.zip", zipped), column="label")) == sorted(names)


def test_utf_8_names_in_a_zip(cipin):
    for names in [["café"], ["Новости"], ["Да", "农业"]]:
        zipped = archive((f"{name}/a.txt", "熊猫") for name in names)
        assert read(cipin, cipin.write("a.zip", zipped), column="label") == names


def test_short_files_in_an_archive_take_their_neighbours_encoding(cipin):
    texts = ["农业", "小说", *BODIES[:3]]
    cipin.write("a.zip", archive((f"{number}.txt", text.encode("gbk")) for number, text in enumerate(texts)))
    assert read(cipin, "a.zip") == texts


def test_two_members_of_one_name_are_an_error(cipin):
    assert "one name" in cipin.refuse(cipin.write("a.zip", archive([("a.txt", "熊猫"), ("a.txt", "竹子")])))


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
@pytest.mark.parametrize("stray", [b"\xff", b"\xe4"])
def test_an_early_stray_byte_is_repaired(cipin, encoding, stray):
    cipin.write("a.txt", b"1" + stray + b"\n" + "\n".join(BODIES).encode(encoding))
    assert read(cipin, "a.txt")[1:] == BODIES


def test_unusual_compression(cipin):
    text = "\n".join(BODIES).encode()
    cipin.write("a.gz", gzip.compress(text[:99]) + gzip.compress(text[99:]) + bytes(100_000))
    # A frame that asks for a window of 2 GiB, with one block that is stored as it is.
    cipin.write("a.zst", b"\x28\xb5\x2f\xfd\x00\xa8" + (len(text) << 3 | 1).to_bytes(3, "little") + text)
    # A stored block is the same in Deflate64, whose number is 9.
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=0) as zipped:
        zipped.writestr("a.txt", text)
    cipin.write("a.zip", out.getvalue().replace(b"\x14\x00\x00\x00\x08\x00", b"\x14\x00\x00\x00\x09\x00"))
    assert zipfile.ZipFile(cipin.folder / "a.zip").infolist()[0].compress_type == 9
    for name in ["a.gz", "a.zst", "a.zip"]:
        assert read(cipin, name, "--format", "lines") == BODIES


def test_a_formula_without_a_value_is_an_error(cipin):
    book = openpyxl.Workbook()
    for row in [["content", "length"], ["熊猫", "=LEN(A2)"]]:
        book.active.append(row)
    assert read(cipin, cipin.write("a.xlsx", saved(book))) == ["熊猫"]
    book.active.append(['=A2&"吃竹子"'])
    assert "a.xlsx:3" in (message := cipin.refuse(cipin.write("a.xlsx", saved(book)))) and "formula" in message


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_wide_headers(cipin, name):
    cipin.write(name, "id,content,赞,转发\n" + "".join(f"{n},{body}\n" for n, body in enumerate(BODIES)))
    assert read(cipin, name) == BODIES
    names = [f"column{number}" for number in range(9000)]
    cipin.write(name, ",".join([*names, "content"]) + "\n" + ("," * 9000 + "熊猫\n") * 2)
    assert read(cipin, name) == ["熊猫"] * 2


def test_wildcards_need_no_shell(cipin):
    for name in ["[2020]年报/b.txt", "[2020]年报/a.txt", "[2020]年报/._a.txt", "[2020]年报/c.csv", "a?.txt", "ab.txt"]:
        cipin.write(name, "熊猫")
    assert cipin.count("[2020]年报/*.txt").column("source") == ["[2020]年报/a.txt", "[2020]年报/b.txt"]
    assert len(package.count(str(cipin.folder / "*/?.txt"))) == 2
    assert cipin.count("a?.txt").column("source") == ["a?.txt"]
    assert "*.pdf" in cipin.refuse("*.pdf")
    for name in ["g/A/1.txt", "g/.ipynb_checkpoints/1.txt"]:
        cipin.write(name, "熊猫")
    for pattern in ["g/*/*.txt", "g/**/*"]:
        assert cipin.count(pattern).column("source") == ["g/A/1.txt"]
    assert [row["body"] for row in package.read([str(cipin.folder / "g/A/*.txt")])] == ["熊猫"]


def test_python_warns_of_what_a_count_left_out(cipin):
    corpus = cipin.folder / cipin.write("a.jsonl", '{"body": "熊猫", "date": "2020-01-02"}\n{oops\n')
    with pytest.warns(match="skipped 1 record") as caught:
        result = package.count(corpus, skip_bad=True)
    assert caught[0].filename == __file__ and "a.jsonl:2" in result.summary()
    with pytest.warns(match="1 date could not be read"):
        package.add(result, [{"body": "竹子", "date": "昨天"}], date="date")


def test_python_takes_half_an_emoji():
    text = "熊猫\ud83d竹子"
    assert package.Analyzer().cut(text) == ["熊猫", "竹子"]
    assert list(package.CountVectorizer().fit([text]).vocabulary_) == ["熊猫", "竹子"]
    for documents in [[text], pd.DataFrame({"body": [text]}, dtype=object)]:
        assert package.count(documents).terms()["term"].to_pylist() == ["熊猫", "竹子"]


def test_pandas_keeps_its_index_and_periods():
    months = pd.period_range("2020-02", periods=2, freq="M")
    frame = pd.DataFrame({"body": ["熊猫", "竹子"], "label": months}, ["a", "b"])
    assert [(row["id"], row["label"]) for row in package.read(frame)] == [("a", "2020-02"), ("b", "2020-03")]
    assert [row["id"] for row in package.read(frame.body)] == ["a", "b"]
    assert [row["id"] for row in package.read(frame.reset_index(drop=True)[1:])] == ["1"]
    assert [row["label"] for row in package.read(frame.set_index("label"))] == ["2020-02", "2020-03"]


def test_a_string_among_paths_is_not_opened(cipin):
    path = cipin.folder / cipin.write("a.txt", "熊猫")
    with pytest.raises(ValueError, match="mixes"):
        package.count([path, str(path)])
