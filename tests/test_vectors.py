"""Vectors against the real scikit-learn, gensim and Spark ML; keywords; merging."""

import csv
import json
import math
import subprocess
from collections import Counter

import numpy as np
import pyarrow.parquet as pq
import pytest
from scipy.sparse import load_npz
from sklearn.datasets import load_svmlight_file
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from support import ROOT, SYSTEM_PYTHON, articles, jsonl

NEWS = list(csv.DictReader((ROOT / "samples/news.csv").read_text().splitlines()))


def tokens(cipin, records):
    """Each document's terms, with the title's twice."""
    return cipin.json("cut", stdin="".join(f"{r['title']}。{r['title']}。{r['body']}\n" for r in records))


def vectors(cipin, result, *options):
    cipin.run("vectors", result, "-o", "m.npz", "--overwrite", *options)
    return load_npz(cipin.folder / "m.npz"), (cipin.folder / "m.npz.terms.txt").read_text().splitlines()


def assert_close(matrix, expected):
    np.testing.assert_allclose(
        matrix.toarray(), expected.toarray() if hasattr(expected, "toarray") else expected, atol=1e-9
    )


@pytest.mark.parametrize(
    ("weighting", "expected"),
    [
        ("sklearn", [0.794803, 0.522535, 0.308618]),
        ("spark", [0.575364, 0.693147, 0]),
        ("gensim", [0.593876, 0.804557, 0]),
        ("mahout", [1.414214, 1.405465, 0.712318]),
        ("bm25", [0.257536, 0.370124, 0.050389]),
        ("tf", [2, 1, 1]),
    ],
)
def test_the_worked_example(cipin, weighting, expected):
    result = cipin.count("-", stdin="猫 猫 鱼 吃\n狗 吃\n猫 吃\n")
    matrix, terms = vectors(cipin, result, "--weighting", weighting)
    assert [matrix[0, terms.index(term)] for term in "猫鱼吃"] == pytest.approx(expected, abs=1e-6)
    assert matrix.has_canonical_format
    assert all(matrix.data)


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        ([], {}),
        (["--sublinear", "--norm", "l1"], {"sublinear_tf": True, "norm": "l1"}),
        (["--min-df", "2", "--max-df", "0.25", "--norm", "none"], {"min_df": 2, "max_df": 0.25, "norm": None}),
    ],
)
def test_scikit_learn_agrees_on_old_and_new_text(cipin, news, options, settings):
    theirs = TfidfVectorizer(analyzer=list, **settings)
    matrix, terms = vectors(cipin, news, *options)
    assert_close(matrix, theirs.fit_transform(tokens(cipin, NEWS)))
    assert terms == list(theirs.get_feature_names_out())
    new = [*articles(50), {"title": "", "body": "zzz"}]
    matrix, same_terms = vectors(cipin, news, *options, "--input", cipin.write("new.jsonl", jsonl(new)))
    assert_close(matrix, theirs.transform(tokens(cipin, new)))
    assert same_terms == terms


GENSIM = """
import json, sys
from gensim.models import TfidfModel

bags = json.load(sys.stdin)
json.dump(list(TfidfModel(bags)[bags]), sys.stdout)
"""


def test_gensim_agrees(cipin, news):
    matrix, terms = vectors(cipin, news, "--weighting", "gensim")
    bags = [sorted(Counter(map(terms.index, document)).items()) for document in tokens(cipin, NEWS)]
    rows = json.loads(subprocess.check_output([SYSTEM_PYTHON, "-c", GENSIM], input=json.dumps(bags), text=True))
    assert_close(matrix, np.array([[row.get(column, 0) for column in range(len(terms))] for row in map(dict, rows)]))


def test_spark_ml_agrees_and_spark_reads_results_and_exports(cipin, news, monkeypatch):
    import sys

    from pyspark.ml.feature import IDF, CountVectorizerModel
    from pyspark.sql import SparkSession

    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    matrix, terms = vectors(cipin, news, "--weighting", "spark")
    cipin.run("export", news, "--to", "seq", "-o", "seq")
    builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
    with builder.config("spark.driver.host", "127.0.0.1").getOrCreate() as spark:
        words = spark.createDataFrame([(document,) for document in tokens(cipin, NEWS)], ["words"])
        counts = CountVectorizerModel.from_vocabulary(terms, "words", "tf").transform(words)
        weights = IDF(inputCol="tf", outputCol="weights").fit(counts).transform(counts).collect()
        assert_close(matrix, [row.weights.toArray() for row in weights])
        rows = spark.read.parquet(str(news.path / "postings")).collect()
        assert {row.term: list(zip(row.docs, row.tfs, strict=True)) for row in rows} == news.postings
        exported = spark.sparkContext.sequenceFile(str(cipin.folder / "seq/tf")).collect()
        assert {term: sorted(vector.items()) for term, vector in exported} == news.postings


def test_pruning_is_inclusive_and_ties_go_by_bytes(cipin):
    result = cipin.count("-", stdin="".join(f"all {'seven seven ' * (n < 7)}{'b c' * (n < 3)}\n" for n in range(100)))
    assert vectors(cipin, result, "--min-df", "0.07", "--max-df", "0.07")[1] == ["seven"]
    assert vectors(cipin, result, "--max-terms", "3")[1] == ["all", "b", "seven"]
    assert vectors(cipin, result, "--min-count", "14", "--stop-words", "en")[1] == ["seven"]
    assert vectors(cipin, result, "--min-length", "9")[0].shape == (100, 0)
    for options in [["--min-df", "1.5"], ["--min-df", "5", "--max-df", "2"], ["--label", "x"]]:
        cipin.run("vectors", result, "-o", "x.npz", *options, status=2)
    cipin.run("vectors", result, "-o", "x.txt", status=2)
    assert "--overwrite" in cipin.run("vectors", result, "-o", "m.npz", status=1).stderr


def test_a_matrix_of_many_bands_is_the_same_in_every_format(cipin):
    records = articles(30_000) + [{"label": "甲", "title": "", "body": ""}] * 70_000 + articles(10)
    result = cipin.count(cipin.write("a.jsonl", jsonl(records)), "--threads", "3")
    options = ["--weighting", "tf", "--memory", "128M"]
    matrix, _ = vectors(cipin, result, *options)
    assert (matrix != CountVectorizer(analyzer=list).fit_transform(tokens(cipin, records))).nnz == 0

    cipin.run("vectors", result, "-o", "m.libsvm", *options)
    loaded, numbers = load_svmlight_file(cipin.folder / "m.libsvm")
    names = (cipin.folder / "m.libsvm.labels.txt").read_text().splitlines()
    assert (loaded != matrix).nnz == 0
    assert [names[int(number)] for number in numbers] == [r["label"] for r in records]

    cipin.run("vectors", result, "-o", "m.parquet", *options)
    table = pq.read_table(cipin.folder / "m.parquet").combine_chunks()
    assert table["id"].to_pylist() == result.column("id")
    assert np.array_equal(table["indices"].chunk(0).offsets, matrix.indptr)
    assert np.array_equal(table["indices"].chunk(0).flatten(), matrix.indices)
    assert [table[name].to_pylist() for name in ["doc", "label"]] == [result.column("doc"), result.column("label")]
    assert np.array_equal(table["values"].chunk(0).flatten(), matrix.data)


def test_libsvm_keeps_numeric_labels_and_a_test_set_gets_the_same_numbers(cipin, news):
    result = cipin.count(cipin.write("a.csv", "label,text\n1,猫\n-1,狗\n"))
    cipin.run("vectors", result, "-o", "a.libsvm")
    assert (cipin.folder / "a.libsvm").read_text() == "1 2:1.0\n-1 1:1.0\n"
    cipin.run("vectors", news, "-o", "b.libsvm", "--input", cipin.write("b.csv", "label,text\n财经,zzz\n新,zzz\n"))
    assert (cipin.folder / "b.libsvm").read_text() == "3\n4\n"


def test_keywords_are_the_best_by_tf_idf(cipin, news):
    expected, postings = [], news.postings
    for doc, document in enumerate(tokens(cipin, NEWS)):
        scores = {t: tf * math.log(32 / len(postings[t])) for t, tf in Counter(document).items() if t != "的"}
        best = sorted(scores, key=lambda term: (-scores[term], term.encode()))[:3]
        expected += [(doc, term, pytest.approx(scores[term])) for term in best]
    assert [(row["doc"], row["term"], row["score"]) for row in cipin.json("keywords", news, "-n", "3")] == expected
    new = cipin.json("keywords", news, "--input", "-", stdin="的的的，熊猫zzz")
    assert [(row["term"], row["score"]) for row in new] == [("熊猫", pytest.approx(math.log(16)))]


def test_keyness_is_log_likelihood(cipin, news):
    result = cipin.count(cipin.write("a.csv", "label,text\n甲,猫 猫 猫 吃\n乙,猫 狗 吃 吃 吃 吃\n"))
    cat = 2 * (3 * math.log(3 / 1.6) + math.log(1 / 2.4))
    assert cipin.json("keywords", result, "--by-label")[-1] == {
        "label": "甲",
        "term": "猫",
        "tf": 3,
        "score": pytest.approx(cat),
        "count": 3,
        "rate": 7500,
        "other_count": 1,
        "other_rate": pytest.approx(10_000 / 6),
        "log_ratio": pytest.approx(math.log2(4.5)),
    }
    best = {row["label"]: row["term"] for row in cipin.json("keywords", news, "--by-label", "-n", "1")}
    assert best["旅游"] == "游客"
    assert "labels" in cipin.run("keywords", cipin.count("-", stdin="猫"), "--by-label", status=1).stderr


def test_merging_gives_the_result_of_one_count(cipin):
    files = [
        cipin.write("a.jsonl", jsonl(articles(3000)) + "{\n"),
        cipin.write("empty.txt", ""),
        cipin.write("b.txt", "的 猫\n" * 70_000),
    ]
    whole = cipin.count(*files, "--skip-bad")
    parts = [cipin.count(file, "--skip-bad") for file in files]
    cipin.run("merge", *parts, "-o", parts[0], "--overwrite")
    assert parts[0].content == whole.content
    assert parts[0].manifest | {"files": 0, "crc32": 0} == whole.manifest | {"files": 0, "crc32": 0}


@pytest.mark.parametrize(
    ("options", "difference"),
    [
        (["--weight", "title=3"], "title=3"),
        (["--no-hmm"], "hmm"),
        (["--stop-words", "zh"], "stop-words"),
        ([], "version"),
    ],
)
def test_unlike_results_are_not_merged(cipin, news, options, difference):
    other = cipin.count("-", *options, stdin="猫")
    if not options:
        manifest = other.manifest
        manifest["analyzer"]["version"] = "0"
        (other.path / "manifest.json").write_text(json.dumps(manifest))
        assert "version" in cipin.run("keywords", other, "--input", "-", status=1).stderr
    assert difference in cipin.refuse(news, other, command="merge")


def test_libsvm_never_joins_labels_or_leaves_an_old_list(cipin):
    for labels, numbers, listed in [(["1.1", "1.10"], "01", "1.1\n1.10\n"), (["3", "4"], "34", "")]:
        result = cipin.count("-", stdin=jsonl({"label": label, "text": "猫"} for label in labels))
        cipin.run("vectors", result, "-o", "m.libsvm", "--overwrite")
        assert (cipin.folder / "m.libsvm").read_text() == "".join(f"{number} 1:1.0\n" for number in numbers)
        assert (cipin.folder / "m.libsvm.labels.txt").read_text() == listed


def test_tagged_text_goes_with_an_empty_batch_but_not_with_plain_text(cipin, news):
    tagged = cipin.count(cipin.write("tagged.txt", "猫/n 狗/n"))
    merged = cipin.count(cipin.count("-"), tagged, command="merge")
    assert (merged.content, merged.manifest["analyzer"]) == (tagged.content, tagged.manifest["analyzer"])
    assert "title=9" in cipin.refuse(tagged, cipin.count("-", "--weight", "title=9"), command="merge")
    assert "without its tags" in cipin.run("keywords", news, "--input", "tagged.txt", status=1).stderr


def test_jieba_loads_the_idf(cipin, news):
    from jieba.analyse import TFIDF

    cipin.run("export", news, "--to", "jieba-idf", "-o", "idf.txt")
    assert TFIDF(str(cipin.folder / "idf.txt")).extract_tags("熊猫", withWeight=True) == [
        ("熊猫", pytest.approx(math.log(16)))
    ]
