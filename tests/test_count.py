"""The count's answers, its result folder, and the commands that read it."""

import csv
import io
import json
import math
import zlib

import duckdb
import polars
import pytest
from support import ROOT, articles, jsonl, sogou

PETS = [
    {"id": "a", "label": "家", "title": "猫 鱼", "body": "猫 吃 鱼 ， 猫 睡"},
    {"id": "b", "label": "外", "title": "", "body": "狗 吃"},
    {"id": "c", "label": "家", "title": "", "body": "。"},
]


@pytest.fixture
def pets(cipin):
    return cipin.count(cipin.write("pets.jsonl", jsonl(PETS)))


def test_df_counts_documents_and_tf_weighs_the_title(pets):
    assert pets.terms["猫"] == {"df": 1, "tf": 4, "count_title": 1, "count_body": 2}
    assert pets.postings == {"猫": [(0, 4)], "鱼": [(0, 3)], "吃": [(0, 1), (1, 1)], "睡": [(0, 1)], "狗": [(1, 1)]}
    assert pets.rows("documents")[2] == {
        "doc": 2, "id": "c", "label": "家", "title": "", "length": 0, "source": "pets.jsonl", "date": None, "words": 0,
    }  # fmt: skip
    assert (pets.manifest["format"], pets.manifest["documents"], pets.manifest["empty_documents"]) == (2, 3, 1)


def test_weights_can_be_set(cipin, pets):
    result = cipin.count("pets.jsonl", "--weight", "title=5", "--weight", "body=2")
    assert result.terms["猫"] == {"df": 1, "tf": 9, "count_title": 1, "count_body": 2}


@pytest.mark.parametrize("field", ["title", "body"])
def test_a_field_table_is_whole_sorted_and_exact(news, field):
    header, *rows = (line.split("\t") for line in (news.path / f"{field}.tsv").read_text().splitlines())
    counts = {term: row[f"count_{field}"] for term, row in news.terms.items() if row[f"count_{field}"]}
    total = sum(counts.values())
    expected = sorted(counts.items(), key=lambda item: (-item[1], item[0].encode()))
    assert header == ["term", "count", "frequency"]
    assert [(term, int(count), float(share)) for term, count, share in rows] == [(t, n, n / total) for t, n in expected]
    assert math.isclose(sum(float(row[2]) for row in rows), 1)
    assert all(any(c.isalnum() for c in term) for term in counts)


def test_other_tools_open_the_tables(cipin):
    result = cipin.count(cipin.write("a.txt", '"quoted word\nword\n'), "--analyzer", "whitespace")
    unnested = f"select term, unnest(docs), unnest(tfs) from '{result.path}/postings/*.parquet' order by all"
    assert duckdb.sql(unnested).fetchall() == [('"quoted', 0, 1), ("word", 0, 1), ("word", 1, 1)]
    assert polars.read_parquet(result.path / "postings/*.parquet")["docs"].to_list() == [[0], [0, 1]]
    assert polars.read_csv(result.path / "body.tsv", separator="\t")["term"].to_list() == ["word", '"quoted']


def test_the_manifest_has_every_files_size_and_checksum(news):
    files = {str(f.relative_to(news.path)): f.read_bytes() for f in news.path.rglob("*") if f.is_file()}
    del files["manifest.json"]
    assert news.manifest["files"] == {name: {"size": len(b), "crc32": zlib.crc32(b)} for name, b in files.items()}


def test_threads_and_memory_do_not_change_the_content(cipin):
    records = [r | {"id": ""} for r in articles(20_000)]
    corpus = cipin.write("big.dat", sogou(records), "gb18030")
    one = cipin.count(corpus, "--threads", "1")
    assert one.column("id") == [f"big.dat:{1 + 6 * n}" for n in range(20_000)]
    assert cipin.count(corpus, "--threads", "5", "--memory", "128M").content == one.content


def test_the_summary_says_what_was_read(news):
    assert "csv, UTF-8, 32 documents" in news.summary
    assert "数据" in news.summary
    assert " 的 " not in news.summary
    assert "\x1b" not in news.summary


def test_an_empty_corpus_is_a_result(cipin):
    result = cipin.count(cipin.write("empty.txt", ""))
    assert (result.manifest["documents"], result.terms, result.postings) == (0, {}, {})
    assert cipin.run("top", result).stdout == "term\tcount\tdf\ttf\n"


def test_only_a_result_is_replaced_and_only_when_asked(cipin, pets):
    other = cipin.write("other.txt", "熊猫\n")
    assert "--overwrite" in cipin.run("count", other, "-o", pets, status=1).stderr
    cipin.run("count", cipin.write("bad.jsonl", '{"body": "x"}\n{'), "-o", pets, "--overwrite", status=1)
    assert "猫" in pets.terms
    cipin.run("count", other, "-o", pets, "--overwrite")
    assert list(pets.terms) == ["熊猫"]

    cipin.write("mine/manifest.json", '{"name": "an app", "format": 1}')
    for target in ["mine", other]:
        assert "not a cipin result" in cipin.run("count", other, "-o", target, "--overwrite", status=1).stderr
    assert (cipin.folder / "mine/manifest.json").exists()


@pytest.mark.parametrize(
    "options",
    [
        ["--memory", "64M"], ["--memory", "lots"], ["--threads", "0"], ["--weight", "title=0"], ["--weight", "x=2"],
        ["--ngram", "3-2"], ["--stem", "klingon"], ["--encoding", "utf-9"], ["--field", "../x=body"],
        ["--analyzer", "standard", "--tags", "n"], ["--include", "["],
    ],
)  # fmt: skip
def test_wrong_usage_exits_with_2(cipin, options):
    assert "error" in cipin.refuse(cipin.write("a.txt", "猫"), *options, status=2)


def test_top_ranks_with_ties_by_bytes(cipin, pets):
    def top(*options):
        return [tuple(row.values()) for row in cipin.json("top", pets, *options)]

    assert top("-n", "3") == [("猫", 3, 1, 4), ("吃", 2, 2, 2), ("鱼", 2, 1, 3)]
    assert top("-n", "2", "--by", "df") == [("吃", 2, 2, 2), ("狗", 1, 1, 1)]
    assert top("--field", "title") == [("猫", 1, 0.5), ("鱼", 1, 0.5)]
    assert top("--label", "外") == [("吃", 1, 1), ("狗", 1, 1)]
    assert top("-n", "1", "--stop-words", cipin.write("stop.txt", "猫\n")) == [("吃", 2, 2, 2)]
    assert top("--min-length", "2") == []
    assert "家" in cipin.run("top", pets, "--label", "无", status=1).stderr
    cipin.run("top", pets, "--field", "title", "--by", "df", status=2)


def test_term_normalizes_the_word_and_lists_documents(cipin, news):
    found, absent = cipin.json("term", news, "Ｔ恤", "没有的词")
    [posting] = found["postings"]
    assert posting == {"doc": 11, "tf": 1, "id": "n12", "label": "体育", "title": "乡村篮球联赛座无虚席", "count": 1}
    assert (found["term"], found["df"], found["count_body"], absent["df"]) == ("t恤", 1, 1, 0)
    rows = list(csv.DictReader(io.StringIO(cipin.run("term", news, "熊猫").stdout), delimiter="\t"))
    assert [(row["id"], row["tf"], row["df"]) for row in rows] == [("n26", "4", "2"), ("n28", "1", "2")]


def test_csv_has_a_bom_and_no_formula(cipin):
    result = cipin.count(cipin.write("a.jsonl", jsonl([{"title": "=1+1", "body": "@x\n"}])), "--analyzer", "whitespace")
    text = cipin.run("term", result, "@x", "--csv").stdout
    row = next(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))
    assert (text[0], row["term"], row["title"]) == ("\ufeff", "'@x", "'=1+1")


def test_cut_answers_each_line(cipin):
    assert (
        cipin.run("cut", stdin="熊猫吃竹子，很好吃\n\n。\r\nA B".encode("gbk")).stdout
        == "熊猫 吃 竹子 很 好吃\n\n\na b\n"
    )


def test_a_closed_pipe_ends_quietly(cipin):
    process = cipin.start("cut", cipin.write("long.txt", "some words\n" * 500_000))
    process.stdout.readline()
    process.stdout.close()
    assert (process.wait(), process.stderr.read()) == (0, b"")


CASES = [json.loads(line) for line in (ROOT / "tests/analyzer_cases.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["case"])
def test_analyzer_case(cipin, case):
    options = list(case["options"])
    for name in ["dict", "stop_words"]:
        if name in case:
            options += ["--" + name.replace("_", "-"), cipin.write(name, case[name])]
    assert cipin.json("cut", *options, stdin=case["text"]) == [case["terms"]]
    result = cipin.count(cipin.write("a.jsonl", jsonl([{"body": case["text"]}])), *options)
    assert {term: row["tf"] for term, row in result.terms.items()} == {t: case["terms"].count(t) for t in case["terms"]}


def test_word_lists_in_gbk_work_and_unusable_lines_are_named(cipin):
    words = cipin.write("words.txt", "蓝鲸云盘\r\r\n★★\r\r\n中华人民共和国的首都\r\r\n", "gbk")
    result = cipin.count(cipin.write("a.txt", "蓝鲸云盘的上线"), "--dict", words, "--stop-words", "zh")
    assert set(result.terms) == {"蓝鲸云盘", "上线"}
    assert "words.txt:2" in result.summary
    assert result.manifest["analyzer"]["dict"][0] == {"word": "蓝鲸云盘"}
    assert "的" in result.manifest["analyzer"]["stop_words"]


def test_a_user_word_without_a_tag_is_a_noun_unless_jieba_knows_better(cipin):
    words = cipin.write("words.txt", "元宇宙\nAI芯片\n研究\n")
    options = ["--dict", words, "--tags", "n"]
    assert cipin.json("cut", *options, stdin="研究，元宇宙和AI芯片") == [["元宇宙", "ai芯片"]]
    assert cipin.count("-", *options, stdin="元宇宙").manifest["analyzer"]["version"].startswith("2 ")


def test_content_words_leave_out_stemmed_stop_words(cipin):
    result = cipin.count("-", "--stem", "english", stdin="because pandas only sleep")
    assert [row["term"] for row in cipin.json("top", result, "--content-words")] == ["panda", "sleep"]
