"""`cipin table`: its numbers, and the files that it writes."""

from collections import Counter

import openpyxl
import pandas as pd
import pytest
from office_files import pdf
from pages import assert_texts_are_whole_and_apart
from support import Cipin, dated_articles, jsonl

WORDS = ["游客", "芯片", "的"]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """A result, and each record with the terms that `cipin cut` gives for it."""
    cipin, records = Cipin(tmp_path_factory.mktemp("table")), dated_articles(500)
    lines = "".join(f"{record['title']}，{record['body']}\n" for record in records)
    cuts = [Counter(line.split()) for line in cipin.run("cut", stdin=lines).stdout.splitlines()]
    result = cipin.count(cipin.write("a.jsonl", jsonl(records)), "--keep", "source", "--partitions", "3")
    return result, list(zip(records, cuts, strict=True))


def test_each_document_has_a_row_of_unweighted_counts(cipin, corpus):
    result, documents = corpus
    assert cipin.json("table", result, "--words", ",".join([*WORDS, "*车*", "熊熊"])) == [
        {"id": record["id"], "words": terms.total()}
        | {word: terms[word] for word in WORDS}
        | {"*车*": sum(count for term, count in terms.items() if "车" in term), "熊熊": 0}
        for record, terms in documents
    ]


@pytest.mark.parametrize("value", ["count", "df"])
def test_months_have_no_gaps_and_the_undated_have_a_row(cipin, corpus, value):
    result, documents = corpus
    expected = []
    for month in ["2019-11", "2019-12", "2020-01", "2020-02", "2020-03", "2020-04", ""]:
        own = [terms for record, terms in documents if record["date"][:7] == month]
        words = sum(terms.total() for terms in own)
        row = {"month": month or None, "documents": len(own), "words": words}
        for word in WORDS:
            hits = sum(terms[word] if value == "count" else word in terms for terms in own)
            row[word] = pytest.approx(100 * hits / (words if value == "count" else len(own))) if own else None
        expected.append(row)
    args = ["--words", "，".join(WORDS), "--by", "month", "--per", "100", "--value", value]
    assert cipin.json("table", result, *args) == expected


def test_every_kind_of_file_has_the_same_rows(cipin, corpus):
    args = ["table", corpus[0], "--words", ",".join(WORDS), "--by", "source,quarter", "--per", "10000"]
    expected = pd.DataFrame(cipin.json(*args))
    readers = {"xlsx": pd.read_excel, "csv": pd.read_csv, "tsv": pd.read_table, "parquet": pd.read_parquet}
    for kind, read in readers.items():
        cipin.run(*args, "-o", f"t.{kind}")
        pd.testing.assert_frame_equal(
            read(cipin.folder / f"t.{kind}").fillna(""), expected.fillna(""), check_dtype=False
        )
    assert "--overwrite" in cipin.run(*args, "-o", "t.csv", status=1).stderr


def test_a_panel_of_reports(cipin):
    cipin.write("reports/000001_2019.pdf", pdf(["公司推进数字化转型，建设大数据平台。", "大数据和云计算带来增长。"]))
    cipin.write("reports/000001_2020.pdf", pdf(["公司的产品和服务没有变化。"]))
    cipin.write("reports/=1+1_2020.pdf", pdf(["云计算是公司的主业。"]))
    lexicon = pd.DataFrame({"技术": ["大数据", "云计算"], "战略": ["数字化转型", None]})
    lexicon.to_excel(cipin.folder / "digital.xlsx", index=False)
    result = cipin.count("reports", "--path", "{firm}_{year}.pdf", "--lexicon", "digital.xlsx")
    cipin.run("table", result, "--by", "firm,year", "-o", "panel.xlsx")
    header, *rows = openpyxl.load_workbook(cipin.folder / "panel.xlsx").active
    assert [cell.value for cell in header] == ["firm", "year", "documents", "words", "技术", "战略"]
    assert [[row[place].value for place in (0, 1, 4, 5)] for row in rows] == [
        ["000001", "2019", 3, 1],
        ["000001", "2020", 0, 0],
        ["=1+1", "2020", 1, 0],
    ]
    assert {row[0].data_type for row in rows} == {"s"}
    assert "\n=1" not in cipin.run("table", result, "--by", "firm", "--csv").stdout
    assert list(cipin.json("table", result, "--each-word")[0])[2:] == ["大数据", "云计算", "数字化转型"]


@pytest.mark.parametrize("by_sheet", [False, True])
def test_a_workbooks_columns_or_sheets_are_categories(cipin, by_sheet):
    words = {"数字化": ["人工智能", "大数据", "云计算"], "风险": ["亏损", "不确定性", "危机"]}
    sheets = (
        {name: {"词语": own} for name, own in words.items()} | {"说明": {"来源": ["亏损"]}}
        if by_sheet
        else {"a": words}
    )
    with pd.ExcelWriter(cipin.folder / "lexicon.xlsx") as book:
        for name, columns in sheets.items():
            pd.DataFrame(columns).to_excel(book, sheet_name=name, index=False)
    result = cipin.count("-", "--lexicon", "lexicon.xlsx", stdin="大数据和云计算带来亏损")
    assert list(cipin.json("table", result)[0].items())[2:] == [("数字化", 2), ("风险", 1)]
    assert ("说明" in result.summary) == by_sheet


def test_a_word_that_is_cut_apart_is_no_column_of_zeros(cipin, corpus):
    for word in ["脱贫攻坚战略", "*脱贫攻坚战略*"]:
        assert "--lexicon" in cipin.run("table", corpus[0], "--words", word, status=1).stderr
    assert "--words" in cipin.run("table", corpus[0], status=2).stderr


def test_a_table_too_large_for_a_workbook_names_other_formats(cipin):
    result = cipin.count("-", stdin="cat\n" * (1 << 20))
    message = cipin.run("table", result, "--words", "cat", "-o", "t.xlsx", status=2).stderr
    assert ".csv" in message and ".parquet" in message
    assert not (cipin.folder / "t.xlsx").exists()


@pytest.mark.parametrize("by", ["month", "source", "day", "source,month"])
def test_a_charts_texts_are_whole_and_apart(cipin, browser, corpus, by):
    words = WORDS[:1] if "," in by else [*WORDS, "*<*"]
    cipin.run("table", corpus[0], "--words", ",".join(words), "--by", by, "--per", "10000", "-o", "chart.svg")
    page = browser.new_page()
    page.goto((cipin.folder / "chart.svg").as_uri())
    assert_texts_are_whole_and_apart(page.locator("svg"))
    names = page.locator("text").all_text_contents()
    assert {by.split(",")[-1], *(["新华社"] if "," in by else words)} <= set(names)
    assert any("per 10,000 words" in name for name in names)
