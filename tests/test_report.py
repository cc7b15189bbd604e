"""The report, in headless Chromium."""

import pytest
from support import jsonl


@pytest.fixture
def show(browser, cipin):
    problems = []

    def show(result, *options, **context):
        cipin.run("report", result, "-o", "report.html", "--overwrite", *options)
        page = browser.new_page(**context)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda request: request.url.endswith("/report.html") or problems.append(request.url))
        page.goto((cipin.folder / "report.html").as_uri())
        return page

    yield show
    assert not problems


def first_row(page):
    return page.locator("#terms tr").first.locator("td").all_inner_texts()


def test_the_page_tells_what_the_corpus_is(show, news):
    page = show(news)
    assert page.inner_text("#documents") == "32"
    assert "Nothing was skipped" in page.inner_text(".verdict")
    assert page.locator(".words").nth(1).locator("li span").first.inner_text() == "游客"
    assert "游客" in page.locator(".labels div", has_text="旅游").inner_text()
    survivors = page.locator("svg").last.get_attribute("aria-label")
    assert f"2, {sum(row['df'] >= 2 for row in news.terms.values())};" in survivors
    assert page.locator("svg").count() == 3
    assert show(news, "--min-length", "3").locator(".words li", has_text="游客").count() == 0


def test_the_table_is_searched_and_sorted_by_keyboard(show, news):
    page = show(news)
    assert first_row(page)[0] == "的"
    page.focus("#search")
    page.keyboard.type("熊猫")
    assert first_row(page) == ["熊猫", "4", "2", "1", "3", "去竹林里看熊猫 ｜ 博物馆推出夜游路线"]
    page.fill("#search", "")
    for key in ["Tab", "Space", "Tab", "Tab", "Enter"]:
        page.keyboard.press(key)
    assert page.locator("th").nth(1).get_attribute("aria-sort") == "ascending"
    assert first_row(page)[1] == "1"


def test_it_fits_a_phone_and_follows_the_dark_setting(show, news):
    colours = set()
    for scheme in ["light", "dark"]:
        page = show(news, viewport={"width": 360, "height": 700}, color_scheme=scheme)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        colours.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(colours) == 2


def test_markup_stays_text(show, cipin):
    markup = "</script><!--<img/src=x/onerror=alert(1)>{{1}}\"'&"
    records = [{"label": markup, "title": markup, "body": markup}, {"label": "b", "title": markup, "body": "plain"}]
    corpus = cipin.write("<img src=x>.jsonl", jsonl(records) + "<img src=x>\n")
    page = show(cipin.count(corpus, "--analyzer", "whitespace", "--keep-markup", "--skip-bad"))
    assert page.locator("img").count() == 0
    assert (first_row(page)[0], page.inner_text("h1")) == (markup, corpus)
    assert markup in page.inner_text(".labels")
    assert "1 record skipped" in page.inner_text(".verdict")


@pytest.mark.parametrize(("text", "said"), [("", "no documents"), ("。", "No document has a term"), ("猫", "All 1.")])
def test_the_smallest_results_give_a_sensible_page(show, cipin, text, said):
    page = show(cipin.count("-", stdin=text))
    assert said in page.inner_text("main")
    assert not any(junk in page.content() for junk in ["NaN", '"inf', "undefined"])


def test_long_and_hostile_texts_leave_the_page_under_5_mb(cipin):
    records = [{"label": "<" * 999 + str(n), "title": "<" * 999, "body": "<" * 999 + str(n // 3)} for n in range(9000)]
    cipin.run("report", cipin.count("-", "--analyzer", "whitespace", stdin=jsonl(records)), "-o", "report.html")
    assert (cipin.folder / "report.html").stat().st_size < 5e6
