"""Dates, kept columns, `--where` and `cipin add`."""

import operator
import random
import shutil

import cipin as library
import pandas as pd
import pytest
from support import ROOT, Result, dated_articles, jsonl

OLD = ROOT / "tests/fixtures/format-1"


def csv(records):
    return pd.DataFrame(records).to_csv(index=False)


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        ("2020-01-02", "2020-01-02"),
        ("2020/1/2 08:30", "2020-01-02"),
        ("20200102", "2020-01-02"),
        ("发布于2020年1月2日 上午", "2020-01-02"),
        ("2020-01", "2020-01"),
        ("2020", "2020"),
        ("1577982600", "2020-01-03"),
        ("1577982600000", "2020-01-03"),
        ("2020-01-02T16:30:00Z", "2020-01-03"),
        ("03/04/2020", None),
        ("2020-02-30", None),
        ("昨天", None),
    ],
)
def test_a_date_is_stored_in_one_form_or_reported(cipin, given, stored):
    result = cipin.count(cipin.write("a.jsonl", jsonl([{"body": "猫", "when": given}])), "--date", "when")
    assert result.column("date") == [stored]
    assert stored or given in result.summary


def test_a_date_column_is_found_by_its_name_and_values(cipin):
    rows = [{"阅读时间": "3分钟", "发布时间": f"2021-05-0{n}", "正文": "熊猫喜欢吃竹子"} for n in (1, 2)]
    result = cipin.count(cipin.write("a.csv", csv(rows)))
    assert result.column("date") == ["2021-05-01", "2021-05-02"]
    assert "发布时间" in result.summary


@pytest.mark.parametrize(
    "others",
    [
        {"user_created_at": "2011-01-01"},
        {"上映时间": "2011-01-01"},
        {"time": "2015"},
        {"更新时间": "2023-01-01"},
        {"视频发布时间": "2011-01-01"},
    ],
)
@pytest.mark.parametrize("name", ["createdAt", "评论时间"])
def test_the_date_is_the_one_on_which_the_text_was_written(cipin, others, name):
    assert cipin.count(cipin.write("a.csv", csv([others | {name: "2020-05-06", "body": "猫"}]))).column("date") == [
        "2020-05-06"
    ]


def test_recent_dates_without_a_year_do_not_hide_their_column(cipin):
    times = ["今天 10:20", "3分钟前", "03-05", "03月04日 12:00", "2023-12-01"]
    rows = [{"爬取时间": "2024-07-01", "评论时间": time, "正文": "猫"} for time in times]
    result = cipin.count(cipin.write("a.csv", csv(rows)), "--quiet")
    assert result.column("date") == [None] * 4 + ["2023-12-01"]
    assert "4 dates could not be read" in result.summary
    spans = [{"观看时间": span, "视频时间": "2024-03-01", "正文": "猫"} for span in ["3-5分钟", "10-15分钟"]]
    assert cipin.count(cipin.write("b.csv", csv(spans))).column("date") == ["2024-03-01"] * 2


def test_a_year_in_a_path_is_a_year(cipin):
    for name in ["1_2019年年度报告", "2_2020 (1)", "3_FY2021", "4_2022"]:
        cipin.write(f"r/{name}.txt", "熊猫")
    assert cipin.count("r", "--path", "{firm}_{year}.txt").column("year") == ["2019", "2020", "2021", "2022"]
    cipin.write("other/2_万科A_2020.txt", "熊猫")
    assert "four digits" in cipin.refuse("other", "--path", "{firm}_{year}_*")
    assert "2019-2020" in cipin.refuse(cipin.write("B_2019-2020.txt", "猫"), "--path", "{firm}_{year}.txt")
    assert "braces" in cipin.refuse("r", "--path", "{firm:6}_*", status=2)


def test_second_reports_and_empty_ones_are_named(cipin):
    for name in ["1_2020_年报", "1_2020_摘要", "1_2021_年报", "2_2020_年报"]:
        cipin.write(f"r/{name}.txt", "" if name.startswith("2") else "熊猫")
    twins, empty = cipin.count("r", "--path", "{firm}_{year}_*", "--quiet").summary.splitlines()
    assert "2 files have the same firm and year" in twins and "r/1_2020_摘要.txt" in twins
    assert empty.endswith("r/2_2020_年报.txt")
    assert "the same" not in cipin.count("r", "--path", "{folder}/*").summary


def test_unix_times_are_in_the_stated_time_zone(cipin):
    name = cipin.write("a.jsonl", jsonl([{"body": "猫", "created_at": 1577982600}]))
    assert "+08:00" in cipin.count(name).summary
    assert cipin.count(name, "--timezone", "-05:00").column("date") == ["2020-01-02"]


def test_a_path_gives_columns_and_roles(cipin):
    cipin.write("r/银行/000001_2019.txt", "熊猫")
    cipin.write("r/地产/000002_2020.txt", "竹子")
    result = cipin.count("r", "--path", "{label}/{firm}_{date}.txt")
    rows = sorted((row["firm"], row["date"], row["label"]) for row in result.rows("documents"))
    assert rows == [("000001", "2019", "银行"), ("000002", "2020", "地产")]
    assert sorted(cipin.count("r", "--path", "{firm}_{period}").column("period")) == ["2019", "2020"]
    cipin.write("r/地产/说明.txt", "猫")
    message = cipin.refuse("r", "--path", "{firm}_{year}.txt")
    assert "说明.txt" in message and "{firm}_{year}.txt" in message


def test_a_kept_column_hides_a_built_in_one_and_loses_nothing(cipin):
    name = cipin.write("a.csv", "date,year,source,body\n2020-05-01,FY19,新华社,熊猫\n")
    result = cipin.count(name, "--keep", "year,source")
    [row] = result.rows("documents")
    assert (row["source"], row["kept_source"], row["year"]) == ("a.csv", "新华社", "FY19")
    [row] = cipin.json("table", result, "--words", "熊猫", "--by", "year,source,month")
    assert (row["year"], row["source"], row["month"]) == ("FY19", "新华社", "2020-05")
    assert "nowhere" in cipin.refuse(name, "--keep", "nowhere")


def test_counts_and_words_are_unweighted_and_words_come_before_filters(cipin):
    name = cipin.write("a.csv", "title,body\n熊猫,熊猫的竹子和熊猫\n")
    result = cipin.count(name, "--stop-words", "zh", "--ngram", "1-2")
    row = next(row for row in result.rows("postings") if row["term"] == "熊猫")
    assert (row["tfs"], row["counts"], row["counts_title"]) == ([4], [3], [1])
    assert result.column("words") == [6]
    assert cipin.json("term", result, "熊猫")[0]["postings"][0]["count"] == 3


def random_condition(rng):
    """A condition as the command takes it, and as a test of a record."""
    column, value_of, values = rng.choice(
        [
            ("label", lambda record: record["label"], ["甲", "乙", "丙"]),
            ("source", lambda record: record["source"], ["新华社", "人民网"]),
            ("likes", lambda record: record["likes"], [2, 9, 10]),
            ("month", lambda record: record["date"][:7], ["2019-12", "2020-03"]),
            ("year", lambda record: record["date"][:4], ["2019", "2020"]),
        ]
    )
    sign, one, other = rng.choice(["=", "!=", "<", "<=", ">", ">=", "either"]), *rng.sample(values, 2)
    if sign == "either":
        return f"{column}={one},{other}", lambda record: value_of(record) in (one, other)
    compare = getattr(operator, {"=": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}[sign])
    return (
        f"{column}{sign}{one}",
        lambda record: compare(value_of(record), one) if value_of(record) != "" else sign == "!=",
    )


@pytest.mark.parametrize("seed", range(8))
def test_where_gives_what_a_count_of_the_subset_gives(cipin, seed):
    rng, records, chosen = random.Random(seed), dated_articles(300, seed), []
    while not 30 < len(chosen) < 300 or len({record["date"][:7] for record in chosen}) < 3:
        conditions = [random_condition(rng) for _ in range(rng.choice([1, 2]))]
        chosen = [record for record in records if all(test(record) for _, test in conditions)]
    where = [f"--where={text}" for text, _ in conditions]
    options = ["--keep", "source,likes", "--partitions", rng.choice([1, 3])]
    whole = cipin.count(cipin.write("all/a.jsonl", jsonl(records)), *options)
    part = cipin.count(cipin.write("part/a.jsonl", jsonl(chosen)), *options)
    for command, *args in [
        ["top", "-n", "5000"],
        ["top", "--field", "title"],
        ["term", "游客", "*车*"],
        ["table", "--words", "游客,*车*"],
        ["table", "--words", "游客,的", "--by", "month,source", "--per", "100"],
        ["keywords", "--min-df", "2"],
        ["keywords", "--by", "month"],
    ]:
        expected = cipin.json(command, part, *args)
        assert expected
        assert cipin.json(command, whole, *args, *where) == expected

    cipin.run("vectors", whole, "-o", "all/m.libsvm", "--max-df", "0.5", *where)
    cipin.run("vectors", part, "-o", "part/m.libsvm", "--max-df", "0.5")
    files = sorted(file.name for file in (cipin.folder / "part").glob("m.*"))
    assert {"m.libsvm", "m.libsvm.rows.tsv", "m.libsvm.terms.txt"} <= set(files)
    for name in files:
        assert (cipin.folder / "all" / name).read_text() == (cipin.folder / "part" / name).read_text()

    cipin.run("report", whole, "-o", "report.html", *where)
    assert f'id="documents">{len(chosen)}<' in (cipin.folder / "report.html").read_text()


def test_an_unknown_column_or_value_lists_the_known_ones(cipin):
    result = cipin.count(cipin.write("a.jsonl", jsonl(dated_articles(50))), "--keep", "source")
    assert '"source", "label"' in cipin.run("top", result, "--where", "sorce=x", status=1).stderr
    assert "人民网" in cipin.run("top", result, "--where", "source=新华", status=1).stderr


def test_numbers_compare_as_sites_write_them_and_other_values_are_not_lost(cipin):
    rows = [{"id": likes, "likes": likes, "body": "猫"} for likes in ["5", "100", "1,024", "1.2万", "10万+", "赞", ""]]
    args = [
        "table",
        cipin.count(cipin.write("a.csv", csv(rows)), "--keep", "likes"),
        "--words",
        "猫",
        "--where",
        "likes>100",
    ]
    assert "likes!=赞" in cipin.run(*args, status=1).stderr
    assert [row["id"] for row in cipin.json(*args, "--where", "likes!=赞")] == ["1,024", "1.2万", "10万+"]


@pytest.mark.parametrize("rank", ["count", "df", "tf"])
def test_top_by_a_column_gives_what_a_count_of_each_group_gives(cipin, rank):
    records = dated_articles(300)
    result, expected = cipin.count(cipin.write("a.jsonl", jsonl(records))), []
    for month in sorted({record["date"][:7] for record in records}, key=lambda month: (not month, month)):
        alone = cipin.count("-", stdin=jsonl(record for record in records if record["date"][:7] == month))
        words = sum(alone.column("words"))
        for row in cipin.json("top", alone, "--by", rank, "-n", 4, "--content-words"):
            expected.append({"month": month or None, **row, "rate": 10_000 * row["count"] / words})
    assert cipin.json("top", result, "--by", f"month,{rank}", "-n", 4, "--content-words") == expected
    assert library.open(result).top(4, by=[rank, "month"], content_words=True).to_pylist() == expected
    assert "count, df or tf" in cipin.run("top", result, "--by", "freq", status=2).stderr
    assert "one column" in cipin.run("top", result, "--by", "month,label", status=2).stderr


def test_keywords_by_a_column_give_both_sides(cipin):
    name = cipin.write("a.csv", "date,body\n2019,熊猫 熊猫 熊猫 竹子\n2020,熊猫 高铁 高铁 高铁 高铁 竹子 竹子 竹子\n")
    row = cipin.json("keywords", cipin.count(name), "--by", "year", "-n", "1")[0]
    assert (row["year"], row["term"], row["count"], row["other_count"]) == ("2019", "熊猫", 3, 1)
    assert (row["rate"], row["other_rate"], row["log_ratio"]) == pytest.approx((7500, 1250, 2.585), abs=1e-3)


def test_a_matrix_has_its_rows_beside_it(cipin):
    result = cipin.count(cipin.write("a.csv", "id,date,firm,body\nx,2020/1/2,000001,熊猫的\n"), "--keep", "firm")
    cipin.run("vectors", result, "-o", "m.npz", "--content-words")
    rows = pd.read_csv(cipin.folder / "m.npz.rows.tsv", sep="\t", dtype=str, keep_default_na=False)
    assert rows.to_dict("records") == [{"id": "x", "label": "", "date": "2020-01-02", "firm": "000001"}]
    assert "的" not in next(cipin.folder.glob("m.npz.terms*")).read_text()


def test_add_equals_one_count_and_reads_as_the_result_was_read(cipin):
    records = [{"编号": r["id"], "甲": r["body"], "乙": r["date"], "丙": r["source"]} for r in dated_articles(200)]
    options = ["--field", "body=甲", "--id", "编号", "--date", "乙", "--keep", "丙", "--stop-words", "zh"]
    old, new = cipin.write("a.csv", csv(records[:120])), cipin.write("b.csv", csv(records[120:]))
    result = cipin.count(old, *options)
    cipin.run("add", result, new)
    assert result.content == cipin.count(old, new, *options).content


def test_add_keeps_to_what_was_found_in_the_earlier_files(cipin):
    header = "发布时间,更新时间,昵称,评论\n"
    result = cipin.count(cipin.write("a.csv", f"{header}2020-01-01,2023-01-01,小猫,{'熊猫喜欢吃竹子' * 5}\n"))
    cipin.run("add", result, cipin.write("b.csv", f"{header}今天,2023-01-02,一只很长很长名字的小猫,高铁\n"))
    assert (result.column("date"), "高铁" in result.terms) == (["2020-01-01", None], True)

    cipin.write("reports/2019.txt", "风险。\n收益。\n")
    reports = cipin.count("reports")
    cipin.run("add", reports, cipin.write("reports/2020.txt", "风险。\n收益。\n"))
    assert reports.manifest["documents"] == 2


def test_add_refuses_a_file_that_is_held_and_leaves_the_result_whole(cipin):
    name = cipin.write("a.jsonl", jsonl(dated_articles(50)))
    result = cipin.count(name)
    before = result.content, result.manifest
    shutil.copy(cipin.folder / name, cipin.folder / cipin.write("copy/a.jsonl", ""))
    for again in [name, "copy"]:
        assert "already" in cipin.run("add", result, again, status=1).stderr
    assert "invalid JSON" in cipin.run("add", result, cipin.write("b.jsonl", '{"body": "猫"}\n{x\n'), status=1).stderr
    assert (result.content, result.manifest) == before
    # A scraper writes each day's new rows under the same name.
    cipin.run("add", result, cipin.write(name, jsonl(dated_articles(50, seed=1))))
    assert result.manifest["documents"] == 100
    grown = cipin.write(name, jsonl(dated_articles(50, seed=1) + dated_articles(5, seed=2)))
    assert "already" in cipin.run("add", result, grown, status=1).stderr


def test_merge_warns_of_a_shared_file_and_joins_different_columns(cipin):
    one = cipin.count(cipin.write("a.csv", "firm,body\nA,熊猫\n"), "--keep", "firm")
    other = cipin.count(cipin.write("b.csv", "date,city,body\n2020,成都,竹子\n"), "--keep", "city")
    assert "a.csv" in cipin.count(one, one, command="merge").summary.split("the same file")[1]
    merged = cipin.count(one, other, command="merge")
    assert "the same file" not in merged.summary
    assert [merged.column(name) for name in ["firm", "city", "date"]] == [["A", None], [None, "成都"], [None, "2020"]]


def test_an_export_has_the_columns(cipin):
    result = cipin.count(cipin.write("a.csv", "id,date,firm,body\nx,2020/1/2,000001,熊猫\n"), "--keep", "firm")
    cipin.run("export", result, "--to", "seq", "-o", "exported")
    text = "".join(cipin.run("seq", "cat", part).stdout for part in (cipin.folder / "exported/columns").glob("part*"))
    assert "000001" in text and "2020-01-02" in text


def test_format_1_merges_with_format_2_and_says_what_it_cannot_answer(cipin):
    old = Result(shutil.copytree(OLD, cipin.folder / "old"))
    assert "count them again" in cipin.run("table", old, "--words", "熊猫", status=1).stderr
    assert [row["熊猫"] for row in cipin.json("table", old, "--words", "熊猫", "--value", "df")] == [1, 1, 0]
    cipin.run("add", old, cipin.write("new.csv", "id,date,body\nc,2020,熊猫\n"))
    assert (old.manifest["format"], old.column("date")) == (2, [None, None, None, "2020"])
    assert old.postings["熊猫"] == [*Result(OLD).postings["熊猫"], (3, 1)]
    assert [row["熊猫"] for row in cipin.json("table", old, "--words", "熊猫", "--value", "df", "--by", "year")] == [
        1,
        2,
    ]


def test_a_format_2_result_opens_whole(cipin):
    """Every later version must pass this, with the fixture as it is."""
    stored = Result(ROOT / "tests/fixtures/format-2")
    assert cipin.json("table", stored, "--by", "firm,month", "--where", "likes>9") == [
        {"firm": "000001", "month": "2020-01", "documents": 1, "words": 6, "动物": 3, "技术": 1}
    ]
    assert cipin.json("top", stored, "-n", "1") == [{"term": "熊猫", "count": 4, "df": 2, "tf": 5}]
    assert cipin.count(stored, command="merge").content == stored.content
    assert [row["term"] for row in cipin.json("keywords", stored, "--input", "-", stdin="猫熊用大数据")] == [
        "大数据",
        "熊猫",
    ]
