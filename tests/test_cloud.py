"""The word cloud, in headless Chromium."""

import random
from xml.etree import ElementTree

import cipin as library
from pages import assert_texts_are_whole_and_apart
from support import articles, jsonl

MIXED = [
    "👍🏻",
    "👨‍👩‍👧",
    "WWWWWW",
    "illicit",
    "Москва",
    "서울특별시",
    "ありがとう",
    "مرحبا",
    "สวัสดี",
    "a<b>&c",
    "x" * 80,
]


def sizes(svg):
    return {text.text: float(text.get("font-size")) for text in ElementTree.fromstring(svg).findall(".//{*}text")}


def test_words_are_apart_and_as_large_as_their_counts(cipin, browser):
    rng, cut = random.Random(0), library.Analyzer().cut
    lines = [" ".join(cut(record["body"]) + rng.choices(MIXED, range(11, 0, -1))) for record in articles(2000)]
    options = ["--analyzer", "whitespace", "--emoji", "--keep-case", "--keep-markup", "--format", "lines"]
    result = cipin.count("-", *options, stdin="\n".join(lines))
    cipin.run("cloud", result, "-o", "cloud.svg", "-n", 400)
    page = browser.new_page()
    page.goto((cipin.folder / "cloud.svg").as_uri())
    words = assert_texts_are_whole_and_apart(page.locator("svg"))
    assert len(words) == 400 and set(MIXED[:-1]) <= set(words) and "的" not in words

    svg, terms = (cipin.folder / "cloud.svg").read_text(), result.terms
    by_count = sorted((terms[word]["count_body"], size) for word, size in sizes(svg).items() if word in terms)
    assert [size for _, size in by_count] == sorted(size for _, size in by_count)
    assert by_count[-1][1] > 4 * by_count[0][1]
    assert library.open(result).cloud(n=400) == svg


def test_it_takes_the_options_of_top(cipin, news):
    options = ["--label", "旅游", "--by", "df", "-n", 12, "--min-length", 3]
    cipin.run("cloud", news, "-o", "cloud.svg", *options)
    top = cipin.json("top", news, "--content-words", *options)
    assert list(sizes((cipin.folder / "cloud.svg").read_text())) == [row["term"] for row in top]


def test_what_cannot_be_drawn_is_explained(cipin, news):
    assert "PNG" in cipin.run("cloud", news, "-o", "cloud.png", status=2).stderr
    assert "at most 1000" in cipin.run("cloud", news, "-o", "cloud.svg", "-n", 1001, status=2).stderr
    empty = cipin.count("-", stdin=jsonl([{"body": "的 1"}]))
    assert "no content word" in cipin.run("cloud", empty, "-o", "cloud.svg", status=1).stderr
    assert not list(cipin.folder.glob("cloud*"))


def test_a_notebook_shows_a_result(tmp_path):
    result = library.count(["<b>熊猫 熊猫"], tmp_path / "<i>")
    assert "熊猫 2" in result._repr_html_() and "<i>" not in result._repr_html_()
    assert result.cloud(tmp_path / "a.svg")._repr_svg_() == (tmp_path / "a.svg").read_text()
