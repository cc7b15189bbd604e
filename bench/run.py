"""Runs cipin beside its peers, checks their outputs, and prints times and ratios. Run scripts/setup first."""

import argparse
import csv
import gzip
import json
import os
import random
import re
import subprocess
import sys
import sysconfig
import tempfile
import time
import timeit
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import make_corpus
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from interfaces import interfaces
from measure import CIPIN, EXAMPLES, PEERS, ROOT, Bench, Command, Run, check, documents, manifest

THREADS = str(os.cpu_count())


def write_sogou(path: Path, bodies: Iterable[str]) -> None:
    record = "<doc>\n<docno>{}</docno>\n<contenttitle></contenttitle>\n<content>{}</content>\n</doc>\n"
    path.write_text("".join(record.format(*pair) for pair in enumerate(bodies)), "gb18030")


def table(path: Path) -> dict[str, int]:
    return {cells[0]: int(cells[1]) for line in path.read_text().split("\n")[1:-1] if (cells := line.split("\t"))}


def check_same_tables(bench: Bench, *names: str) -> None:
    check(len({(bench.out(name) / "body.tsv").read_bytes() for name in names}) == 1, f"{names} give one table")


def beside_tantivy(bench: Bench, title: str, corpus: Path, *tokenizer: str, once: bool = False) -> None:
    commands: dict[str, Command] = {
        "cipin": bench.count(corpus),
        "tantivy": [PEERS / "tantivy_jieba", corpus, bench.out("tantivy"), *tokenizer],
    }
    if not tokenizer:
        commands["floor"] = [PEERS / "floor", corpus]
    bench.compare(title, commands, once)
    # The two mend jieba in different ways, but on common words they must agree.
    theirs = table(bench.out("tantivy") / "body.tsv")
    terms = pq.read_table(bench.out("cipin") / "terms", filters=[("count_title", "=", 0), ("df", ">", 4)]).to_pylist()
    agreeing = sum(abs(theirs.get(row["term"], 0) - row["df"]) <= 0.1 * row["df"] for row in terms)
    check(agreeing > 0.8 * len(terms), f"cipin's and tantivy's dfs agree, but only {agreeing} of {len(terms)} do")


def count(bench: Bench) -> None:
    corpus = bench.corpus(340)
    beside_tantivy(bench, "340 MB of news", corpus)
    bench.compare("Threads", {n: bench.count(corpus, n, "--threads", n) for n in ["2", "1"]})
    check_same_tables(bench, "1", "2")
    beside_tantivy(bench, "1 MB of news", bench.corpus(1))

    def sentences(path: Path) -> None:
        write_sogou(path, (part for row in documents(bench.corpus(68)) for part in row["body"].split("。")))

    beside_tantivy(bench, "68 MB of news, with each sentence a document", bench.file("short.txt", sentences))

    def english(path: Path) -> None:
        # Python's own library is the one large English text that every machine with this benchmark has.
        sources = sorted(Path(os.__file__).parent.glob("*.py"))
        prose = [line for file in sources for line in re.findall(r"(?:[A-Za-z']+[,.]? ){6,}", file.read_text())]
        rng = random.Random(0)
        write_sogou(path, ("".join(rng.choices(prose, k=40)) for _ in range(60_000)))

    beside_tantivy(bench, "English, beside tantivy's own tokenizer", bench.file("english.txt", english), "default")


def formats(bench: Bench) -> None:
    corpus = bench.corpus(68)
    rows = documents(corpus)

    def write_csv(path: Path) -> None:
        with path.open("w", newline="") as file:
            csv.writer(file).writerows([list(rows[0]), *(row.values() for row in rows)])

    inputs = {
        "sogou": corpus,
        "jsonl": bench.file(
            "68.jsonl", lambda p: p.write_text("".join(json.dumps(r, ensure_ascii=False) + "\n" for r in rows))
        ),
        "csv": bench.file("68.csv", write_csv),
        "parquet": bench.file("68.parquet", lambda path: pq.write_table(pa.Table.from_pylist(rows), path)),
        "gzip": bench.file("68.gz", lambda path: path.write_bytes(gzip.compress(corpus.read_bytes(), 6))),
    }
    commands = {name: bench.count(path, name) for name, path in inputs.items()}
    bench.compare("Formats, 68 MB", commands)
    check_same_tables(bench, *inputs)

    common, rng = list(table(bench.out("sogou") / "body.tsv"))[:3000], random.Random(0)
    words = bench.file(
        "dict.txt", lambda p: p.write_text("\n".join("".join(rng.choices(common, k=2)) for _ in range(5000)))
    )

    def write_lexicon(path: Path) -> None:
        import jieba

        known = [line.split()[0] for line in Path(jieba.__file__).with_name("dict.txt").read_text().splitlines()]
        phrases = ["".join(rng.choices(common, k=2)) for _ in range(5000)]
        chinese = [word for word in rng.sample(known, 45_000) + phrases if re.fullmatch("[一-鿿]+", word)]
        path.write_text("\n".join([*chinese, "5G", "AI", "B2B", "互联网+"]))

    options: dict[str, Command] = {
        "default": [],
        "5,000 user words, stop list": ["--dict", words, "--stop-words", "zh"],
        "--keep-markup": ["--keep-markup"],
        "a lexicon of 50,000 words": ["--lexicon", bench.file("lexicon.txt", write_lexicon)],
        **{option: option.split() for option in ["--analyzer standard", "--analyzer whitespace", "--ngram 1-2"]},
        **{option: option.split() for option in ["--tags n,v", "--simplify", "--stem english"]},
    }
    bench.compare("Analyzers, 68 MB", {name: bench.count(corpus, name, *own) for name, own in options.items()})
    for name in options:
        counted = manifest(bench.out(name))
        check(counted["documents"] == len(rows), f"{name} counts every document")
        is_default = counted["analyzer"] == manifest(bench.out("default"))["analyzer"]
        check(is_default == (name == "default") and counted["terms"] > 1000, f"{name} takes effect")


def files(bench: Bench) -> None:
    sys.path.append(str(ROOT / "tests"))
    office, bodies = __import__("office_files"), [row["body"] for row in documents(bench.corpus(68))]

    def page(texts: list[str]) -> bytes:
        menu = "".join(f'<li class="menu"><a href="/{n}">栏目</a></li>' for n in range(100))
        paragraphs = "".join(f"<p>{part}</p>" for text in texts for part in text.split("。"))
        return f"<!doctype html><meta charset=utf-8><script>{'var a;' * 2000}</script>{menu}{paragraphs}".encode()

    def folder(kind: str, make: Callable[[list[str]], bytes], files: int, articles: int) -> Path:
        def write(path: Path) -> None:
            path.mkdir()
            for n in range(files):
                (path / f"{n}.{kind}").write_bytes(make(bodies[n * articles : (n + 1) * articles]))

        return bench.file(kind, write)

    def word(texts: list[str]) -> bytes:
        return bytes(office.word([part for text in texts for part in re.sub(r"[\0-\x1f]", "", text).split("。")]))

    for corpus in [folder("pdf", office.pdf, 100, 40), folder("docx", word, 200, 10), folder("html", page, 3000, 2)]:
        peer: Command = [sys.executable, ROOT / "bench/extract_in_python.py", corpus]
        bench.compare(f"A folder of {corpus.name} files", {"cipin": bench.count(corpus), "Python": peer})
        ours, theirs = table(bench.out("cipin") / "body.tsv")["的"], int(subprocess.check_output(peer))
        check(abs(ours - theirs) < theirs / 100, "both find the commonest word as often")

    text = re.sub(r"\s", "", "".join(bodies))
    pieces = [text[at : at + 300].encode("gb18030") for at in range(0, 300 * 100_000, 300)]

    def write_files(path: Path) -> None:
        for number, piece in enumerate(pieces):
            (path / str(number % 10)).mkdir(parents=True, exist_ok=True)
            (path / f"{number % 10}/{number}.txt").write_bytes(piece)

    one, many = bench.file("lines.txt", lambda p: p.write_bytes(b"\n".join(pieces))), bench.file("gbk", write_files)
    told = ["--format", "lines", "--encoding", "gb18030", "--keep-lines"]
    runs = {"one file, all told": bench.count(one, "told", *told), "one file": bench.count(one, "one")}
    bench.compare("100,000 GBK texts of 300 characters", runs | {"a file for each": bench.count(many)})
    check_same_tables(bench, "told", "one", "cipin")


def after_count(bench: Bench, corpus: Path, *options: str) -> dict[str, Command]:
    result = bench.out("cipin")
    return {
        "count": bench.count(corpus, "cipin", *options),
        "vectors npz": [CIPIN, "vectors", result, "-o", bench.out("m.npz"), "--overwrite", *options],
        "keywords": [CIPIN, "keywords", result, *options],
        "merge": [CIPIN, "merge", result, "-o", bench.out("merged"), *options],
        "report": [CIPIN, "report", result, "-o", bench.out("report.html"), *options],
        "top": [CIPIN, "top", result],
        "term": [CIPIN, "term", result, "熊猫"],
    }


def check_after_count(bench: Bench, runs: dict[str, Run]) -> None:
    counted = manifest(bench.out("cipin"))
    shape = tuple(np.load(bench.out("m.npz"))["shape"])
    check(shape == (counted["documents"], counted["terms"]), "the matrix has every document and term")
    check_same_tables(bench, "cipin", "merged")
    check(f"{counted['documents']:,}" in bench.out("report.html").read_text(), "the report has the total")
    [row] = pq.read_table(bench.out("cipin") / "terms", filters=[("term", "=", "熊猫")]).to_pylist() or [{"df": 0}]
    check(f"\n熊猫\t{row['df']}\t".encode() in runs["term"].printed, "term gives the table's df")
    check(runs["top"].printed.count(b"\n") == 21 < runs["keywords"].printed.count(b"\n"), "top and keywords give rows")


def commands(bench: Bench) -> None:
    result = bench.out("cipin")
    others: dict[str, Command] = {
        **{
            f"vectors {kind}": [CIPIN, "vectors", result, "-o", bench.out(f"m.{kind}"), "--overwrite"]
            for kind in ["libsvm", "parquet"]
        },
        "export seq": [CIPIN, "export", result, "--to", "seq", "-o", bench.out("seq")],
    }
    for mb in [1, 340]:
        cut: dict[str, Command] = {
            "cut": [CIPIN, "cut", bench.corpus(mb)],
            "floor": [PEERS / "floor", bench.corpus(mb)],
        }
        runs = bench.compare(f"Commands, {mb} MB", after_count(bench, bench.corpus(mb)) | others | cut)
        check_after_count(bench, runs)
        with bench.out("m.libsvm").open("rb") as lines:
            rows = {sum(1 for _ in lines), pq.read_metadata(bench.out("m.parquet")).num_rows}
        rows.add(subprocess.check_output([CIPIN, "seq", "cat", bench.out("seq/documents")]).count(b"\n"))
        check(rows == {manifest(result)["documents"]}, "each output has every document")
        check(" 的 ".encode() in runs["cut"].printed, "cut gives words")
        postings = [pq.read_table(folder / "postings").sort_by("term") for folder in [result, bench.out("merged")]]
        check(postings[0] == postings[1], "a merge loses nothing")


def columns(bench: Bench) -> None:
    corpus, result = bench.dated_corpus(240), bench.out("cipin")
    count = bench.count(corpus, "cipin", "--keep", "source")
    subprocess.run([*count, "--overwrite", "--quiet"], check=True)
    words = [word for word in table(result / "body.tsv") if len(word) > 1][:1000:10]
    by_month: Command = [CIPIN, "table", result, "--words", ",".join(words), "--by", "month"]
    runs: dict[str, Command] = {
        "count": count,
        "table, 100 words by month": by_month,
        "table, a row a document": [*by_month[:-2], "-o", bench.out("table.parquet")],
        "top --where, a quarter": [CIPIN, "top", result, "--where", "source=s0"],
        "top --where, three quarters": [CIPIN, "top", result, "--where", "source!=s0"],
        "keywords --by month": [CIPIN, "keywords", result, "--by", "month"],
    }
    bench.compare(f"Columns, {corpus.stat().st_size / 1e6:.0f} MB of JSON Lines", runs)
    months = [json.loads(line) for line in subprocess.check_output([*by_month, "--json"]).splitlines()]
    titles, bodies = table(result / "title.tsv"), table(result / "body.tsv")
    totals = [titles.get(word, 0) + bodies[word] for word in words]
    check([sum(month[word] for month in months) for word in words] == totals, "the months add up to the whole")


def neighbours(bench: Bench) -> None:
    def commands(corpus: Path) -> dict[str, Command]:
        return {
            "count": bench.count(corpus),
            "context": [CIPIN, "context", corpus, "--word", "疫情"],
            "pairs --with": [CIPIN, "pairs", corpus, "--with", "疫情"],
            "pairs": [CIPIN, "pairs", corpus],
            "pairs --by likelihood": [CIPIN, "pairs", corpus, "--by", "likelihood"],
            "pairs --window document": [CIPIN, "pairs", corpus, "--window", "document"],
            "discover": [CIPIN, "discover", corpus],
        }

    for mb in [1, 34, 340]:
        runs = commands(bench.corpus(mb))
        bench.compare(f"Words in order, {mb} MB", runs)
        counted = sum(table(bench.out("cipin") / f"{field}.tsv").get("疫情", 0) for field in ["title", "body"])
        check(subprocess.check_output([*runs["context"], "-q"]).count(b"\n") == counted + 1, "context finds all")

    lines = bench.file("34.jsonl", lambda p: p.write_bytes(subprocess.check_output([CIPIN, "read", bench.corpus(34)])))
    for job in ["discover", "pairs", "context"]:
        python = "/usr/bin/python3" if job == "discover" else sys.executable
        peer: Command = [python, ROOT / "bench/neighbours_in_python.py", job, lines, sysconfig.get_path("platlib")]
        both = bench.compare(f"{job}, 34 MB", {"cipin": commands(lines)[job], "Python": peer}, once=True)
        # The peers define these otherwise, so only the two's finding something can be checked.
        check(both["cipin"].printed.count(b"\n") > 20 and both["Python"].printed.strip() != b"0", "both find some")


def library(bench: Bench) -> None:
    corpus, classes = bench.corpus(68), bench.work / "classes"
    class_path = (ROOT / "target/hadoop-class-path").read_text().strip()
    subprocess.run(
        ["javac", "-proc:none", "-cp", class_path, "-d", classes, *(ROOT / "bench/java").glob("*.java")], check=True
    )
    java = ["java", "-Xmx4g", "-cp", f"{classes}:{class_path}"]

    def write_tokens(path: Path) -> None:
        text = "".join(" ".join(row[field].split()) + "\n" for row in documents(corpus) for field in ["title", "body"])
        lines = subprocess.check_output([CIPIN, "cut", "--analyzer", "standard"], input=text, text=True).split("\n")
        path.write_text("".join(f"{n}\t{lines[2 * n]}\t{lines[2 * n + 1]}\n" for n in range(len(lines) // 2)))

    ours: Command = [
        EXAMPLES / "term_vectors",
        corpus,
        "-o",
        bench.out("rust"),
        "--analyzer",
        "standard",
        "--memory",
        "256M",
    ]
    theirs: Command = [*java, "TermVectors", bench.file("tokens.txt", write_tokens), bench.out("hadoop"), THREADS]
    bench.compare("A record for each token, 68 MB", {"rust": ours, "hadoop": theirs}, once=True)
    dfs = [
        sorted(b"".join(map(Path.read_bytes, bench.out(n).glob("df/part-*"))).split(b"\n")) for n in ["rust", "hadoop"]
    ]
    check(dfs[0] == dfs[1], "both jobs give the same dfs")

    words = bench.file(
        "words.txt", lambda path: path.write_bytes(subprocess.check_output([CIPIN, "cut", bench.corpus(34)]))
    )
    print("\nSequenceFile of a word and a number, for each word of 34 MB")
    for codec in ["none", "deflate", "snappy"]:
        programs: list[Command] = [[EXAMPLES / "seq_speed"], [*java, "SeqSpeed"]]
        outputs = [
            subprocess.check_output([*p, words, bench.out(f"{n}.seq"), codec], stderr=subprocess.DEVNULL)
            for n, p in enumerate(programs)
        ]
        rust, hadoop = ([float(number) for number in output.split()[-3:]] for output in outputs)
        check(rust[2] == hadoop[2], "both read the same records")
        times = [f"{verb} {rust[i]:.2f} s, Java {hadoop[i] / rust[i]:.1f}x" for i, verb in enumerate(["write", "read"])]
        print(f"  {codec:8} {'; '.join(times)}; sizes {[bench.out(f'{n}.seq').stat().st_size for n in range(2)]}")


def python(bench: Bench) -> None:
    import cipin
    import rjieba
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts = [row["body"] for row in documents(bench.corpus(34))]
    print(f"\nTfidfVectorizer, {sum(len(text.encode()) for text in texts) / 1e6:.0f} MB of strings")
    vectorizers: dict[str, Any] = {
        "cipin": cipin.TfidfVectorizer(),
        "scikit-learn": TfidfVectorizer(analyzer=rjieba.cut),
    }
    for name, vectorizer in vectorizers.items():
        fit = min(timeit.repeat(lambda v=vectorizer: v.fit_transform(texts), number=1, repeat=bench.repeats))  # type: ignore[misc]
        one = min(timeit.repeat(lambda v=vectorizer: v.transform([texts[0][:40]]), number=200)) / 200  # type: ignore[misc]
        check(vectorizer.transform(texts[:1]).nnz > 0, f"{name} knows the first text's words")
        print(f"  {name:14} fit_transform {fit:.2f} s, transform of one short text {one * 1e6:.0f} µs")
    for kind, given in [
        ("strings", texts),
        ("an Arrow table", pa.table({"body": texts})),
        ("a file", bench.corpus(34)),
    ]:
        start = time.perf_counter()
        check(len(cipin.count(given)) == len(texts), "every text is a document")
        print(f"  cipin.count of {kind}: {time.perf_counter() - start:.2f} s")


def spark(bench: Bench) -> None:
    sys.path += [str(ROOT / "tests"), str(ROOT / "tests/cluster")]
    engines, corpus = __import__("engines"), bench.corpus(340)
    empty = bench.file(
        "empty.py", lambda p: p.write_text("import pyspark\npyspark.SparkContext().range(2, numSlices=2).count()")
    )
    (bench.work / "spark").mkdir(exist_ok=True)
    quick_start = [f"--conf=spark.{jvm}.extraJavaOptions=-XX:TieredStopAtLevel=1" for jvm in ["driver", "executor"]]
    with engines.Spark(bench.work / "spark") as cluster:
        submit = [engines.SPARK_HOME / "bin/spark-submit", "--master", cluster.master]
        runs: dict[str, Command] = {
            "--engine spark": bench.count(corpus, "spark", *cluster.options),
            "local": bench.count(corpus),
            "an empty Spark job": [*submit, empty],
            "the same, with cipin's JVM option": [*submit, *quick_start, empty],
        }
        bench.compare("Spark standalone, 340 MB", runs, env=cluster.env)
        runs = {
            "--engine spark": bench.count(corpus, "spark", "--engine", "spark", "--master", "local[*]"),
            "the same, standalone": runs["--engine spark"],
            "Spark ML with rjieba": [sys.executable, ROOT / "bench/spark_ml.py", corpus],
        }
        bench.compare("Spark on local[*], 340 MB", runs, env=cluster.env)
        check_same_tables(bench, "spark", "cipin")
        shuffle = bench.count(corpus, "spark", *cluster.options, "--overwrite", "--partitions", "32")
        summary = subprocess.run(
            shuffle, env=os.environ | cluster.env, capture_output=True, text=True, check=True
        ).stderr
    total, largest = (int(n.replace(",", "")) for n in re.findall(r"(?:shuffle bytes|partition): ([\d,]+)", summary))
    print(f"  shuffle bytes per input byte: {total / corpus.stat().st_size:.2f}")
    print(f"  the largest of 32 partitions: {32 * largest / total:.2f}x the mean")


def s3(bench: Bench) -> None:
    """It needs `weed`, and a network namespace like that of `scripts/test --cluster`."""
    sys.path += [str(ROOT / "tests"), str(ROOT / "tests/cluster")]
    with tempfile.TemporaryDirectory(dir=bench.work) as folder, __import__("engines").S3(Path(folder)) as server:
        for mb in [1, 340]:
            remote = server.put(f"{mb}.txt", bench.corpus(mb).read_bytes())
            runs = {"disk": bench.count(bench.corpus(mb)), "S3": bench.count(remote, "s3")}
            bench.compare(f"Reading {mb} MB from a local S3 server", runs, env=server.env)
            check_same_tables(bench, "s3", "cipin")


def within_budgets(bench: Bench, title: str, commands: Callable[[str], dict[str, Command]]) -> None:
    """`commands` takes a budget, and the first of them counts."""
    tables = set()
    for mib in [1024, 256]:
        runs = bench.compare(f"{title}, --memory {mib}M", commands(f"--memory={mib}M"), once=True)
        check(all(run.peak_mib <= 1.25 * mib for run in runs.values()), "no peak is over 1.25 times the budget")
        tables.add(manifest(bench.out("cipin"))["files"]["body.tsv"]["crc32"])
        if "top" in runs:
            check_after_count(bench, runs)
    check(len(tables) == 1, "both budgets give one table")


def size(bench: Bench) -> None:
    corpus = bench.corpus(3400)
    beside_tantivy(bench, "3,400 MB of news", corpus, once=True)
    bench.compare("Ten times the size", {f"{mb} MB": bench.count(bench.corpus(mb), f"{mb}") for mb in [340, 3400]})
    check_same_tables(bench, "3400", "cipin")
    within_budgets(bench, "3,400 MB", lambda budget: after_count(bench, corpus, budget))


def memory(bench: Bench) -> None:
    lines = bench.file("20m.txt", lambda path: path.write_text("".join(f"w{n} 熊猫\n" for n in range(20_000_000))))
    within_budgets(bench, "20 million documents and distinct terms", lambda budget: after_count(bench, lines, budget))
    bigrams = bench.count(bench.corpus(340), "cipin", "--ngram", "1-2")
    within_budgets(bench, "340 MB", lambda budget: {"count --ngram 1-2": [*bigrams, budget]})


def main() -> None:
    all_parts = [
        count,
        formats,
        files,
        commands,
        columns,
        neighbours,
        interfaces,
        library,
        python,
        spark,
        s3,
        size,
        memory,
    ]
    parts = {part.__name__: part for part in all_parts}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--source", type=Path, default=make_corpus.SOURCE, help="any corpus that cipin reads")
    parser.add_argument(
        "--work", type=Path, default=ROOT / "target/bench", help="one for each source; it keeps the corpora"
    )
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    subprocess.run(["cargo", "build", "--release", "--locked", "--bins", "--examples"], cwd=ROOT, check=True)
    build: Command = ["cargo", "build", "--release", "--examples", "--locked", "--target-dir", PEERS.parent.parent]
    subprocess.run(build, cwd=ROOT / "bench/peers", check=True)
    bench = Bench(args.work.resolve(), args.source, args.repeats)
    bench.out("").mkdir(parents=True, exist_ok=True)
    for name in args.parts:
        parts[name](bench)


if __name__ == "__main__":
    main()
