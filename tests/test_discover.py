"""`discover` finds words that are planted in a corpus, with their exact figures."""

import collections
import math
import random

import cipin as library
import pytest
from support import articles, jsonl

PLANTED = ["区块链", "健康码", "元宇宙", "碳中和债券", "5g基站", "谭德塞"]


@pytest.fixture(scope="module")
def corpus():
    """The sample's words in random order, so that only what is planted holds together."""
    rng, cut = random.Random(0), library.Analyzer().cut
    words = sorted({word for record in articles(300) for word in cut(record["body"]) if len(word) == 2})
    words = [word for word in words if word.isalpha() and not word.isascii()]
    pieces = words + PLANTED * 3 + ["的游客", "熊猫 竹子", "老虎　狮子", "，"] * 6
    return [{"title": rng.choice(words), "body": "".join(rng.choices(pieces, k=40))} for _ in range(1500)]


def test_planted_words_come_first_and_are_then_counted(cipin, corpus):
    file = cipin.write("a.jsonl", jsonl(corpus))
    rows = cipin.json("discover", file)
    words = [row["word"] for row in rows]
    assert set(PLANTED) - {"碳中和债券"} <= set(words[:10])
    assert not {"的游客", "熊猫竹子", "老虎狮子", "块链", "区块"} & set(words)
    assert rows == cipin.json("discover", file, "--split-size", "30K", "--partitions", 3, "--memory", "128M")
    assert rows == library.discover(corpus).to_pylist()

    cipin.run("discover", file, "-o", "words.txt")
    assert (cipin.folder / "words.txt").read_text().split() == words
    assert set(words) <= set(cipin.count(file, "--dict", "words.txt").terms)
    assert not set(PLANTED) & {row["word"] for row in cipin.json("discover", file, "--lexicon", "words.txt")}
    assert "--overwrite" in cipin.run("discover", file, "-o", "words.txt", status=1).stderr


def test_the_figures_are_those_of_a_naive_count(cipin, corpus):
    [row] = [row for row in cipin.json("discover", cipin.write("a.jsonl", jsonl(corpus))) if row["word"] == "区块链"]
    cut, terms, sides, documents = library.Analyzer().cut, collections.Counter(), [[], []], set()
    for doc, record in enumerate(corpus):
        for phrase in f"{record['title']} {record['body']}".replace("，", " ").split():
            words = [None, *cut(phrase), None]
            terms.update(filter(None, words))
            for at in [at for at in range(len(words)) if words[at : at + 2] == ["区块", "链"]]:
                documents.add(doc)
                sides[0].append(words[at - 1][-1] if words[at - 1] else object())
                sides[1].append(words[at + 2][0] if words[at + 2] else object())
    count, total = len(sides[0]), terms.total() + 1
    entropies = [-sum(n / count * math.log(n / count) for n in collections.Counter(side).values()) for side in sides]
    npmi = math.log(count * total / (terms["区块"] * terms["链"])) / -math.log(count / total)
    assert (row["cut"], row["count"], row["df"]) == ("区块 链", count, len(documents))
    assert [row["cohesion"], row["freedom"]] == pytest.approx([npmi, min(entropies)])


def test_a_word_that_would_always_lose_is_not_listed(cipin):
    """The sample's clauses repeat, so many runs lie only inside longer ones."""
    file = cipin.write("a.jsonl", jsonl(articles(3000)))
    cipin.run("discover", file, "-o", "words.txt")
    words = (cipin.folder / "words.txt").read_text().split()
    assert words and set(words) <= set(cipin.count(file, "--dict", "words.txt").terms)


@pytest.mark.parametrize("text", ["", "猫\n", "the cat sat\n" * 9])
def test_a_corpus_without_new_words_says_so(cipin, text):
    done = cipin.run("discover", cipin.write("a.txt", text))
    assert "no new word" in done.stderr and done.stdout.count("\n") == 1
