"""The report, in headless Chromium."""

import csv
import io
import json
import re
import struct

import cipin as library
import pymupdf
import pytest
from pages import assert_texts_are_whole_and_apart
from support import ROOT, dated_articles, jsonl

MARKUP = "=</script><!--<img/src=x/onerror=alert(1)>{{1}}\"'&"


@pytest.fixture
def show(browser, cipin):
    problems = []

    def show(result, *options, locale="en-US", **context):
        cipin.run("report", result, "-o", "report.html", "--overwrite", *options)
        page = browser.new_page(locale=locale, **context)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda request: request.url.startswith("http") and problems.append(request.url))
        page.goto((cipin.folder / "report.html").as_uri())
        return page

    yield show
    assert not problems


@pytest.fixture
def dated(cipin):
    """口罩 comes late, 年会 goes early, and one date is a scraper's placeholder."""
    records = dated_articles(1500)
    for record in records:
        record["body"] += "，口罩" if record["date"] > "2020-02" else "，年会" if record["date"] else ""
    records[0]["date"] = "1970-01-01"
    lexicon = cipin.write("lexicon.csv", "词语,类别\n口罩,防护\n熊猫,动物\n")
    return cipin.count(cipin.write("a.jsonl", jsonl(records)), "--keep", "source", "--lexicon", lexicon)


def first_row(page):
    return page.locator("#terms tr").first.locator("td").all_inner_texts()


def look_up(page, word):
    """The first term with its count, and what the page says."""
    page.fill("#search", word)
    return first_row(page)[:2], page.text_content("#why")


def save(figure, kind):
    with figure.page.expect_download() as download:
        figure.get_by_role("button", name=kind).first.click()
    return download.value.path().read_bytes()


def saved_rows(figure):
    content = save(figure, "CSV")
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


def test_the_page_tells_what_the_corpus_is(show, news):
    page = show(news)
    assert page.inner_text("#documents") == "32"
    assert "Nothing was skipped" in page.inner_text(".verdict")
    assert page.locator("#cloud text").all_text_contents()[:2] == ["数据", "游客"]
    assert page.locator(".words").nth(1).locator("td").first.inner_text() == "游客"
    assert "游客" in page.locator(".labels tr", has_text="旅游").inner_text()
    assert page.locator("#groups svg").count() == 4
    survivors = saved_rows(page.locator("figure", has_text="Terms by df"))
    assert survivors[2] == ["2", str(sum(row["df"] >= 2 for row in news.terms.values()))]
    assert re.search(r"cipin \d.* 32 documents.*jieba.*title by 2", page.inner_text("#paragraph"))


def test_the_table_is_searched_and_sorted_by_keyboard(show, news):
    page = show(news)
    assert first_row(page)[0] == "的"
    page.focus("#search")
    page.keyboard.type("熊猫")
    assert first_row(page) == ["熊猫", "4", "2", "1", "3", "去竹林里看熊猫 ｜ 博物馆推出夜游路线"]
    page.fill("#search", "")
    for key in ["Tab", "Space", "Tab", "Tab", "Enter"]:
        page.keyboard.press(key)
    assert page.locator("#vocabulary th").nth(1).get_attribute("aria-sort") == "ascending"
    assert first_row(page)[1] == "1"
    page.fill("#search", "熊猫")
    page.goto("about:blank")
    page.go_back()
    assert first_row(page)[0] == (page.input_value("#search") or "的")


def test_a_word_gets_its_counts_or_the_reason(show, cipin):
    lists = ["--stop-words", cipin.write("stop.txt", "竹子\n"), "--synonyms", cipin.write("same.txt", "游客,旅客\n")]
    text = "大熊猫，大熊猫，熊貓，竹子，旅客，长江，running studies\n"
    result = cipin.count("-", "--simplify", "--stem", "english", "--min-length", 2, *lists, stdin=text)
    page = show(result, "--stop-words", cipin.write("hide.txt", "长江\n"))
    assert look_up(page, "熊猫") == (["熊猫", "1"], "")
    assert look_up(page, "熊貓") == (["熊猫", "1"], "熊貓 is counted as 熊猫.")
    assert look_up(page, "旅客") == (["游客", "1"], "旅客 is counted as 游客.")
    assert [look_up(page, word)[0][0] for word in ["Ｒunning", "study"]] == ["run", "studi"]
    assert look_up(page, "长江") == (["长江", "1"], "This report's filters leave 长江 out of its lists.")
    assert "stop word" in look_up(page, "竹子")[1] and "length" in look_up(page, "猫")[1]
    assert "is not a term of these documents" in look_up(page, "黄河")[1]
    assert "leave out 1 stop word, but its totals do not" in page.inner_text("header")
    assert "长江" not in page.text_content("#cloud")


def test_a_vocabulary_too_large_for_the_page_is_cut_at_a_count(show, cipin):
    text = "\n".join(f"word{n}x twice{n // 2}x" for n in range(400_000))
    page = show(cipin.count("-", stdin=text))
    assert 2e6 < (cipin.folder / "report.html").stat().st_size < 5e6
    assert look_up(page, "twice199999x") == (["twice199999x", "2"], "")
    assert "fewer than 2 times" in look_up(page, "word7x")[1]


def test_only_the_fields_with_terms_are_shown(show, cipin):
    file = cipin.write("a.csv", "body,reply\n熊猫很可爱,谢谢熊猫\n")
    headers = show(cipin.count(file)).locator("#vocabulary th")
    assert headers.all_inner_texts() == ["Term", "Count", "df"]
    headers = show(cipin.count(file, "--field", "reply=reply")).locator("#vocabulary th")
    assert headers.all_inner_texts() == ["Term", "Count", "df", "Body", "reply"]


def test_time_and_columns(show, cipin, dated):
    page = show(dated, "--by", "source", "--where", "source!=中新网")
    table = cipin.json("table", dated, "--by", "month", "--per", 10000, "--where", "source!=中新网")
    months = [row for row in table if (row["month"] or "") > "2019-10"]
    documents, rising, rates, falling, _ = map(saved_rows, page.locator("#time figure").all())
    assert documents[1:] == [[row["month"], str(row["documents"])] for row in months]
    assert (rising[0][1], falling[0][1], rates[1][:2]) == ("口罩", "年会", ["口罩", "0"])
    categories = saved_rows(page.locator("#categories figure").last)
    drawn = [float(row[categories[0].index("防护")] or "-1") for row in categories[1:]]
    assert drawn == pytest.approx([-1 if row["防护"] is None else row["防护"] for row in months], abs=0.006)
    assert [row[0] for row in saved_rows(page.locator("#groups figure").last)] == ["source", "人民网", "新华社"]
    assert "source!=中新网" in page.inner_text("header") and "source!=中新网" in page.inner_text("#paragraph")


def test_years_in_file_names_make_a_timeline(show, cipin):
    samples = ROOT / "samples"
    result = cipin.count(samples / "reports", "--path", "{firm}_{year}.txt", "--lexicon", samples / "digital.csv")
    assert [row[0] for row in saved_rows(show(result).locator("#categories figure").last)] == ["Year", "2022", "2023"]


@pytest.mark.parametrize("locale", ["en-US", "zh-CN"])
@pytest.mark.parametrize("width", [320, 1280])
def test_nothing_overprints(show, cipin, dated, locale, width):
    long = cipin.write("long.jsonl", jsonl([{"body": "猫，" * 1_200_000, "date": "2020-01-01", "source": "x"}]))
    cipin.run("add", dated, long)
    page = show(dated, locale=locale, viewport={"width": width, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("td, th, dd").evaluate_all("cells => cells.every(c => c.scrollWidth <= c.clientWidth + 1)")
    pictures = page.locator("svg:visible").all()
    assert len(pictures) == 12 and all(map(assert_texts_are_whole_and_apart, pictures))
    assert page.locator("svg:visible text", has_text="1,000,000").count() > 0


def test_the_language_follows_the_browser_unless_it_is_fixed(show, news, tmp_path):
    page = show(news, locale="zh-TW")
    assert "统计方法" in page.inner_text("main") and "Documents" not in page.inner_text("main")
    assert "文档数".encode() in save(page.locator("figure", has_text="文档的长度"), "SVG")
    page.click("#language")
    assert "统计方法" not in page.inner_text("main") and "shown" in page.inner_text("#found")
    page = show(news, "--lang", "zh")
    assert "统计方法" in page.inner_text("main") and page.locator("#language").count() == 0
    library.open(news).report(tmp_path / "own.html", lang="zh")
    assert (tmp_path / "own.html").read_text() == (tmp_path / "report.html").read_text()


def test_dark_on_a_screen_and_light_when_saved_or_printed(show, cipin, news):
    light, dark = (show(news, color_scheme=scheme) for scheme in ["light", "dark"])
    colour = "getComputedStyle(document.querySelector('#cloud text')).fill"
    assert light.evaluate(colour) != dark.evaluate(colour)
    cipin.run("cloud", news, "-o", "cloud.svg")
    assert save(dark.locator("#cloud"), "SVG").decode() == (cipin.folder / "cloud.svg").read_text().strip()
    picture = save(dark.locator("#cloud"), "PNG")
    assert struct.unpack(">I", picture[16:20]) == (2400,) and pymupdf.Pixmap(picture).pixel(0, 0)[:3] == (255,) * 3

    printed = pymupdf.open(stream=dark.pdf())
    assert re.search(r"Term\s+Count\W+df\s+Title\s+Body", "".join(sheet.get_text() for sheet in printed))
    tint = bytes([0xDC, 0xED, 0xEF])
    assert any(sheet.get_pixmap().samples.count(tint) > 1000 for sheet in printed)


def test_markup_stays_text(show, cipin):
    records = [{"label": MARKUP, "title": MARKUP, "body": MARKUP}, {"label": "b", "title": MARKUP, "body": "plain"}]
    corpus = cipin.write("<img src=x>.jsonl", jsonl(records) + "<img src=x>\n")
    page = show(cipin.count(corpus, "--analyzer", "whitespace", "--keep-markup", "--skip-bad"))
    assert page.locator("img").count() == 0
    assert (first_row(page)[0], page.inner_text("h1")) == (MARKUP, corpus)
    assert MARKUP in page.inner_text(".labels")
    assert "1 record skipped" in page.inner_text(".verdict")
    assert saved_rows(page.locator("#vocabulary"))[1][0] == f"'{MARKUP}"
    assert saved_rows(page.locator("#groups figure").last)[1][0] == f"'{MARKUP}"
    assert b"<img" not in save(page.locator("#cloud"), "SVG")


@pytest.mark.parametrize(("text", "said"), [("", "no documents"), ("。", "No document has a term"), ("猫", "1 of 1")])
def test_the_smallest_results_give_a_sensible_page(show, cipin, text, said):
    page = show(cipin.count("-", stdin=text))
    assert said in page.inner_text("main")
    assert not re.search(r"NaN|\binf\b|undefined", page.inner_html("main"))


def test_long_and_hostile_texts_leave_the_page_under_5_mb(cipin):
    def word(n):
        return "<" * 50 + f"a{n}"

    records = [{"label": "<" * 999 + str(n % 99), "title": "<" * 999, "body": word(n // 2)} for n in range(40_000)]
    stop = cipin.write("stop.json", json.dumps([word(-n) for n in range(1, 20_000)]))
    result = cipin.count("-", "--analyzer", "whitespace", "--keep-markup", "--stop-words", stop, stdin=jsonl(records))
    cipin.run("report", result, "-o", "report.html")
    assert (cipin.folder / "report.html").stat().st_size < 5e6
