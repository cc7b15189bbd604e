"""At the least budget, the peak stays within 1.25 times the budget plus four times the largest document."""

import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import Cipin, articles, jsonl

MIB = 1 << 20


@pytest.fixture
def within_budget(tmp_path):
    # GNU time stands between, because a child's peak would otherwise begin at this process's.
    cipin = Cipin(tmp_path, prefix=["/usr/bin/time", "-f", "%M", "-o", "peak"])

    def run(*args, largest_document=0, budget=128):
        cipin.run(*args, "--memory", f"{budget}M", "--threads", "4")
        peak = int((tmp_path / "peak").read_text()) << 10
        assert peak <= 1.25 * budget * MIB + 4 * largest_document, f"{args[0]} took {peak // MIB} MiB"

    return run


def prose(size, seed=0):
    """About so many bytes of Chinese text."""
    bodies = [record["body"] for record in articles(200, seed)]
    return "".join(random.Random(seed).choices(bodies, k=size // 100)).encode()[:size].decode(errors="ignore")


def test_an_ordinary_corpus(cipin, within_budget):
    cipin.write("a.jsonl", jsonl(articles(300_000)) * 2)
    within_budget("count", "a.jsonl", "-o", "out")
    within_budget("vectors", "out", "-o", "m.npz")
    within_budget("merge", "out", "out", "-o", "merged")


def test_a_table_of_a_million_documents_by_1000_words(cipin, within_budget):
    cipin.write("a.txt", "".join(f"w{n % 1000} w{n % 997} w{n % 7}\n" for n in range(1_000_000)))
    cipin.run("count", "a.txt", "-o", "out")
    words = ",".join(f"w{n}" for n in range(1000))
    within_budget("table", "out", "--words", words, "-o", "t.parquet")
    table = pq.read_table(cipin.folder / "t.parquet", columns=["w999"])
    assert (len(table), sum(table["w999"].to_pylist())) == (1_000_000, 1000)


def test_large_trees(cipin, within_budget):
    records = articles(1000)
    items = "".join(f"<item><title>{r['title']}</title><text>{r['body']}</text></item>" for r in records)
    cipin.write("a.xml", f"<feed>{items * 800}</feed>")
    cipin.write("a.json", '{"data": {"items": [' + jsonl(records).replace("\n", ",") * 800 + "{}]}}")
    for name in ["a.xml", "a.json"]:
        assert (cipin.folder / name).stat().st_size > 150 * MIB
        within_budget("count", name, "-o", f"{name}.out")


def test_400_000_files(cipin, within_budget):
    for number in range(1000):
        cipin.write(f"class/评论-{number:06}.txt", "熊猫喜欢吃竹子")
    (cipin.folder / "corpus").mkdir()
    for number in range(400):
        (cipin.folder / f"corpus/class-{number}").symlink_to("../class")
    within_budget("count", "corpus", "-o", "out")


def test_parquet_with_large_cells(cipin, within_budget):
    body = prose(157_000)
    table = pa.table({"body": [f"{number} {body}" for number in range(1000)]})
    pq.write_table(table, cipin.folder / "a.parquet", write_batch_size=16)
    within_budget("count", "a.parquet", "-o", "out", largest_document=157_000)


def test_long_titles(cipin, within_budget):
    title = prose(100_000)
    cipin.write("a.jsonl", jsonl({"title": f"{number} {title}", "body": "猫"} for number in range(3000)))
    within_budget("count", "a.jsonl", "-o", "out", largest_document=100_000)
    for command in [["vectors", "out", "-o", "m.npz"], ["merge", "out", "-o", "merged"], ["keywords", "out"]]:
        within_budget(*command, largest_document=100_000)


def test_300_fields(cipin, within_budget):
    names = [f"f{number}" for number in range(300)]
    rows = (",".join(f"w{row}x{column % 100} 猫" for column in range(300)) for row in range(1000))
    cipin.write("a.csv", "\n".join([",".join(names), *rows]))
    within_budget("count", "a.csv", *(f"--field={name}={name}" for name in names), "-o", "out")
    assert (cipin.folder / "out/f299.tsv").read_text().splitlines()[1] == "猫\t1000\t0.5"


def han(size):
    return "".join(c for c in prose(2 * size) if "一" <= c <= "鿿")[: size // 3]


def numbers(size):
    return ",".join(map(str, random.Random(0).choices(range(10**6, 10**7), k=size // 8)))


@pytest.mark.parametrize(
    ("make", "size", "options"),
    [
        (han, 30 * MIB, []),
        (han, 30 * MIB, ["--analyzer", "standard"]),
        (numbers, 30 * MIB, []),
        (han, 3 * MIB, ["--ngram", "1-4"]),
    ],
)
def test_one_document_without_chinese_punctuation(cipin, within_budget, make, size, options):
    cipin.write("a.txt", make(size))
    within_budget("count", "a.txt", "--format", "text", *options, "-o", "out", largest_document=size)


def test_500_000_user_words(cipin, within_budget):
    rng, characters = random.Random(0), [chr(code) for code in range(0x4E00, 0x5E00)]
    cipin.write("words.txt", "\n".join("".join(rng.choices(characters, k=4)) for _ in range(500_000)))
    cipin.write("a.jsonl", jsonl(articles(1000)))
    count = ["count", "a.jsonl", "--dict", "words.txt", "-o", "out"]
    assert "--memory" in cipin.refuse(*count[1:-2], "--memory", "128M", status=2)
    within_budget(*count, budget=256)
    within_budget("vectors", "out", "-o", "m.npz", budget=160)
