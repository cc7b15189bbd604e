"""`pairs` beside a naive count."""

import collections
import itertools
import math
import random
import re

import cipin as library
import pytest
from support import articles, jsonl

MEASURES = ["weight", "pmi", "log_dice", "likelihood"]


@pytest.fixture(scope="module")
def corpus():
    """It has more words than are tried first, and some rare ones that are always together."""
    rng = random.Random(1)
    records = articles(1500)
    for record in records:
        rare = " ".join(f"r{rng.randrange(2500)}" for _ in range(4))
        record["body"] = (
            record["body"].replace("，", "。", 2) + f"！{rare}\n" + "twin other " * (rng.random() < 0.01) * 40
        )
    return records


def naive(records, window, content_words):
    """Each pair's weight, and the table of chance that it is measured against."""
    cut, weights, frequencies, units = library.Analyzer().cut, collections.Counter(), collections.Counter(), 0
    for record in records:
        texts = [record["title"], record["body"]]
        if window == "sentence":
            texts = [sentence for text in texts for sentence in re.split("[。！？\n]", text)]
        runs = list(map(cut, texts))
        for terms in filter(None, [sum(runs, [])] if window == "document" else runs):
            if isinstance(window, int):
                near = [(a, b) for at, a in enumerate(terms) for b in terms[at + 1 : at + 1 + window]]
            else:
                near = itertools.combinations(terms := set(terms), 2)
            weights.update(tuple(sorted(pair)) for pair in near if len(set(pair) & content_words) == 2)
            frequencies.update(terms)
            units += len(terms) if isinstance(window, int) else 1
    return weights, frequencies, units


def scores(weight, a, b, units, window):
    chances = 2 * window if isinstance(window, int) else 1
    rows, columns = [a * chances, (units - a) * chances], [b * chances, (units - b) * chances]
    seen = [weight, rows[0] - weight, columns[0] - weight, rows[1] - columns[0] + weight]
    expected = [row * column / sum(rows) for row in rows for column in columns]
    g2 = 2 * sum(o * math.log(o / e) for o, e in zip(seen, expected, strict=True) if o)
    log_dice = 14 + math.log2(2 * weight / (a + b))
    return [weight, math.log2(weight / expected[0]), log_dice, math.copysign(g2, weight - expected[0])]


@pytest.mark.parametrize("window", [1, 5, "sentence", "document"])
def test_pairs_are_those_of_a_naive_count(cipin, corpus, window):
    file = cipin.write("a.jsonl", jsonl(corpus))
    content_words = {row["term"] for row in cipin.json("top", cipin.count(file), "--content-words", "-n", 10**6)}
    weights, frequencies, units = naive(corpus, window, content_words)

    def pairs(*options):
        return cipin.json("pairs", file, "--window", window, *options)

    everything = pairs("-n", 10**7)
    ranked = sorted(weights.items(), key=lambda item: (-item[1], item[0]))
    assert [((row["source"], row["target"]), row["weight"]) for row in everything] == ranked
    for row in everything[::97]:
        expected = scores(row["weight"], frequencies[row["source"]], frequencies[row["target"]], units, window)
        assert [row[name] for name in MEASURES] == pytest.approx(expected, abs=1e-6)

    for n in [0, 3, 2000, 6000]:
        assert pairs("-n", n, "--split-size", "40K", "--partitions", 3, "--memory", "128M") == everything[:n]
    for by in MEASURES[1:]:
        common = [row for row in everything if row["weight"] >= 2]
        best = sorted(common, key=lambda row: (-row[by], row["source"], row["target"]))
        assert pairs("--by", by, "--min-count", 2, "-n", 50) == best[:50]
    own = {a if b == "熊猫" else b: weight for (a, b), weight in weights.items() if "熊猫" in (a, b)}
    found = pairs("--with", "熊猫", "-n", 10**6)
    assert {row["target"]: row["weight"] for row in found} == own and {row["source"] for row in found} == {"熊猫"}


def test_a_long_document_is_clipped_and_says_so(cipin):
    file = cipin.write("a.txt", " ".join(f"w{n}" for n in range(20_000)) + "\nw19998 w19999\n")
    done = cipin.run("pairs", file, "--window", "document", "--by", "pmi", "-n", 1)
    assert "1 window had more than 5,000" in done.stderr
    assert done.stdout.splitlines()[1].split("\t")[:3] == ["w0", "w1", "1"]
    assert len(cipin.json("pairs", file, "--window", "document", "--with", "w7", "-n", 10**6)) == 19_999


def test_a_word_that_is_cut_apart_is_explained(cipin):
    done = cipin.run("pairs", "-", "--with", "区块链", stdin="区块链技术发展很快\n")
    assert "区块 / 链" in done.stderr and "--lexicon" in done.stderr and done.stdout.count("\n") == 1
    assert "from 1 to 100" in cipin.run("pairs", "-", "--window", 0, status=2).stderr


def test_python_gives_the_commands_rows(cipin, corpus):
    rows = cipin.json("pairs", cipin.write("a.jsonl", jsonl(corpus)), "--with", "熊猫,游客", "--by", "pmi")
    assert library.pairs(iter(corpus), with_=["熊猫", "游客"], by="pmi").to_pylist() == rows != []
