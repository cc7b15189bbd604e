"""`context` finds what `count` counts, and shows it as it was written."""

import os
import pty
import random
import re
import subprocess
import unicodedata

import cipin as library
import pytest
from support import BINARY, articles, jsonl

ODD = [
    *["熊猫", "大熊猫", "熊<b>猫</b>", "熊\u200b猫", "&#29066;猫", "＆ａｍｐ；", "&nbsp", "&amp;", "熊貓", "国宝"],
    *["ＡＩ", "ai", "Running", "runs", "ﬁle", "cafe\u0301", "１２，０００", "http://a.cn/x？", "T恤", "👍🏻", "[doge]"],
    *["<p>", "@小明 ", "（记者 小张）", "。", "，", " ", "  \n", "和", "的", "竹子", "自动驾驶", "乾隆", "⼈民", "’"],
]


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--simplify", "--emoji", "--stem", "english"],
        ["--remove", "（记者.*?）", "--remove", "和", "--stop-words", "zh", "--keep-case"],
        ["--lexicon", "words.txt", "--synonyms", "same.txt", "--match", "anywhere"],
        ["--dict", "words.txt", "--tags", "n,eng"],
        ["--ngram", "1-3"],
        ["--ngram", "2-2", "--analyzer", "whitespace"],
        ["--analyzer", "standard", "--keep-markup"],
    ],
)
def test_every_occurrence_that_is_counted_is_found(cipin, options):
    rng = random.Random(0)
    records = [{"title": rng.choice(ODD), "body": "".join(rng.choices(ODD, k=rng.randrange(60)))} for _ in range(300)]
    records.append({"title": "长文", "body": "".join(rng.choices(ODD, k=9000))})
    cipin.write("words.txt", "自动驾驶\n猫和\nai熊猫\n")
    cipin.write("same.txt", "熊猫,国宝,file\n")
    file = cipin.write("a.jsonl", jsonl(records))
    result = cipin.count(file, *options, "--weight", "title=1")
    ids, postings = result.column("id"), result.postings
    speller = library.open(result).analyzer
    terms = [term for term in postings if "," not in term and speller.spell(term) == term]
    for term in sorted(terms, key=lambda term: -len(postings[term]))[:12] + rng.sample(terms, 8):
        rows = cipin.json("context", file, f"--word={term}", "--analyzer-of", result, "--width", 5)
        assert [row["id"] for row in rows] == [ids[doc] for doc, tf in postings[term] for _ in range(tf)], term
        for row in rows:
            record = records[int(row["id"].split(":")[1]) - 1]
            assert any(row["left"] + row["word"] + row["right"] in text for text in record.values())
            if not options:
                assert speller.spell(re.sub("</?b>", "", row["word"])).replace(" ", "") == term


def test_the_original_characters_are_shown(cipin):
    text = "前ＡＩ后，&lt;熊<b>貓</b>&gt;，Ai\n"
    rows = cipin.json("context", "-", "--word", "ai,熊猫", "--simplify", "--width", 2, stdin=text)
    shown = [(row["left"], row["word"], row["right"]) for row in rows]
    assert shown == [("前", "ＡＩ", "后，"), ("t;", "熊<b>貓", "</"), (";，", "Ai", "")]


def test_tagged_text(cipin):
    rows = cipin.json("context", "-", "--word", "大雪", "--format", "tagged", stdin="北京/ns 下/v 大雪/n 。/w\n")
    assert [(row["left"], row["right"]) for row in rows] == [("北京/ns 下/v ", "/n 。/w")]


def test_lines_carry_across_splits_and_n_stops(cipin):
    lines = [record["body"] for record in articles(20_000)]
    file, cut = cipin.write("a.txt", "\n".join(lines)), library.Analyzer().cut
    expected = [f"a.txt:{n}" for n, line in enumerate(lines, 1) for term in cut(line) if term == "游客"]
    assert [row["id"] for row in cipin.json("context", file, "--word", "游客", "--keep-lines")] == expected
    assert library.context(lines, "游客", n=7).num_rows == 7


def test_it_ends_when_its_reader_does(cipin):
    with subprocess.Popen(["yes", "熊猫吃竹子"], stdout=subprocess.PIPE) as endless:
        process = cipin.start("context", "-", "--word", "熊猫", "--format", "lines", stdin=endless.stdout)
        assert process.stdout.readline() == b"id\tleft\tword\tright\n"
        process.stdout.close()
        assert process.wait(30) == 0
        endless.kill()


def test_words_stand_in_one_column_on_a_terminal(cipin):
    file = cipin.folder / cipin.write("a.txt", "熊猫来了\n我们都爱 abc 熊猫\x1b[2J\n")
    screen, terminal = pty.openpty()
    subprocess.run(
        [BINARY, "context", file, "--word", "熊猫", "-q"], stdout=terminal, env={"NO_COLOR": "1"}, check=True
    )
    lines = os.read(screen, 1 << 16).decode().splitlines()
    widths = {sum(1 + (unicodedata.east_asian_width(c) == "W") for c in line.split("熊猫")[0]) for line in lines}
    assert (len(lines), widths) == (2, {41}) and "\x1b" not in "".join(lines)


def test_a_word_that_is_no_term_is_explained(cipin):
    assert "区块 / 链" in cipin.run("context", "-", "--word", "区块链", stdin="区块链\n").stderr
    with pytest.warns(UserWarning, match="is in no document"):
        assert library.context(["竹子很高"], "熊猫").num_rows == 0
