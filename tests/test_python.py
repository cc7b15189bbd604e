"""The installed Python package."""

import csv
import gc
import itertools
import os
import pickle
import signal
import sqlite3
import subprocess
import sys
import threading
from pathlib import Path

import cipin as package
import numpy as np
import pandas
import polars
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction import text as theirs
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from support import ROOT, Result, articles, dated_articles

SAMPLE = ROOT / "samples/news.csv"
NEWS = list(csv.DictReader(SAMPLE.read_text().splitlines()))
TEXTS, LABELS = [r["body"] for r in NEWS], [r["label"] for r in NEWS]


@pytest.mark.parametrize(
    "documents",
    [
        SAMPLE,
        str(SAMPLE),
        [str(SAMPLE)],
        NEWS,
        pandas.DataFrame(NEWS),
        polars.DataFrame(NEWS),
        pa.Table.from_pylist(NEWS),
    ],
    ids=lambda documents: type(documents).__module__,
)
def test_every_kind_of_input_gives_the_commands_result(news, documents):
    result = package.count(documents)
    assert Result(result).counts == news.counts
    assert result.documents()["label"].to_pylist() == LABELS


def test_texts_may_be_missing_and_may_come_from_a_cursor():
    rows = sqlite3.connect(":memory:").execute("values ('猫 猫'), (null), ('狗')")
    for texts in [(text for (text,) in rows), pandas.Series(["猫 猫", None, "狗"]), pa.array(["猫 猫", None, "狗"])]:
        assert package.count(texts).documents()["length"].to_pylist() == [2, 0, 1]


def test_a_result_gives_tables_and_matrices(cipin, news):
    result = package.open(news)
    assert {row.pop("term"): row for row in result.terms().to_pylist()} == news.terms
    assert result.postings().to_pylist() == news.rows("postings")
    assert result.top(1, content_words=True)["term"].to_pylist() == ["数据"]
    assert (result.term("熊猫")["id"].to_pylist(), len(result.term("没有的词"))) == (["n26", "n28"], 0)
    assert result.keywords(n=2).to_pylist() == cipin.json("keywords", news, "-n", "2")
    assert result.keywords(by_label=True).to_pylist() == cipin.json("keywords", news, "--by-label")
    matrix, terms = result.vectors(["熊猫和熊猫"], weighting="tf", min_df=2)
    assert {terms[column]: matrix[0, column] for column in matrix.indices} == {"熊猫": 2, "和": 1}
    with pytest.warns(match="the same files"):
        assert len(package.merge([result, news])) == 64
    assert result.analyzer("T恤") == ["t恤"]


def test_a_temporary_result_goes_with_its_object():
    result = package.count(["猫"])
    path = Path(result.path)
    assert path.exists()
    del result
    gc.collect()
    assert not path.parent.exists()


def test_errors_are_fitting_exceptions(tmp_path, news):
    def failing():
        yield from ["猫"] * 1000
        raise ZeroDivisionError

    cases = {
        FileNotFoundError: lambda: package.count(tmp_path / "missing"),
        FileExistsError: lambda: package.count(["猫"], news),
        package.InputError: lambda: package.count([{"words": "猫"}]),
        package.ResultError: lambda: package.open(news).top(label="无"),
        TypeError: lambda: package.count([3]),
        ValueError: lambda: package.count([str(SAMPLE), "mistyped.csv"]),
        ZeroDivisionError: lambda: package.count(failing(), tmp_path / "out"),
    }
    for exception, call in cases.items():
        with pytest.raises(exception):
            call()
    assert not list(tmp_path.iterdir())


def test_errors_spell_options_as_python_does(news, tmp_path):
    (tmp_path / "bad.jsonl").write_text('{"body": "猫"}\n{')
    cases = {
        "skip_bad=True": lambda: package.count(tmp_path / "bad.jsonl"),
        'fields={"body": "content"}': lambda: package.count([{"content": "猫", "text": "狗"}]),
        "overwrite=True": lambda: package.count(["猫"], news),
        'memory="128M"': lambda: package.count(["猫"], memory="1M"),
        "max_length=100": lambda: package.Analyzer().cut("x" * 70_000),
    }
    for advice, call in cases.items():
        with pytest.raises((ValueError, OSError)) as raised:
            call()
        assert advice in str(raised.value)
        assert "--" not in str(raised.value)


def test_other_threads_run_and_ctrl_c_stops_a_count(tmp_path):
    batch = pa.RecordBatch.from_pylist(NEWS)
    endless = pa.RecordBatchReader.from_batches(batch.schema, itertools.repeat(batch))
    # A job that a shell starts in the background ignores SIGINT.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for documents in [endless, itertools.cycle(TEXTS)]:
        threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
        with pytest.raises(KeyboardInterrupt):
            package.count(documents, tmp_path / "out")
        assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("CountVectorizer", {}),
        ("CountVectorizer", {"binary": True, "min_df": np.int64(3), "max_df": 0.3}),
        ("CountVectorizer", {"vocabulary": {"熊猫": 1, "zzz": 0}}),
        ("TfidfVectorizer", {}),
        ("TfidfVectorizer", {"sublinear_tf": True, "smooth_idf": False, "norm": "l1", "max_features": 2}),
        ("TfidfVectorizer", {"use_idf": False, "norm": None, "dtype": np.float32}),
    ],
)
def test_the_vectorizers_agree_with_scikit_learns(name, settings):
    texts = [r["body"] for r in articles(3000)]
    ours, expected = getattr(package, name)(**settings), getattr(theirs, name)(analyzer=package.Analyzer(), **settings)
    for a, b in [
        (ours.fit_transform(texts), expected.fit_transform(texts)),
        (ours.transform(TEXTS), expected.transform(TEXTS)),
    ]:
        assert (a.dtype, a.shape) == (b.dtype, b.shape)
        assert abs(a - b).max() < 1e-9
    assert ours.vocabulary_ == expected.vocabulary_
    assert [list(terms) for terms in ours.inverse_transform(a)] == [
        sorted(terms, key=ours.vocabulary_.get) for terms in expected.inverse_transform(b)
    ]
    if hasattr(expected, "idf_"):
        np.testing.assert_allclose(ours.idf_, expected.idf_)


def test_a_vectorizer_works_in_a_grid_search_and_pickles_with_its_dictionary(tmp_path):
    words = tmp_path / "words.txt"
    words.write_text("自动驾驶\n")
    pipeline = make_pipeline(package.TfidfVectorizer(user_dict=words, stop_words="zh"), MultinomialNB())
    search = GridSearchCV(clone(pipeline), {"tfidfvectorizer__ngram_range": [(1, 1), (1, 2)]}, cv=2, n_jobs=2)
    search.fit(TEXTS, LABELS)
    words.unlink()
    model = pickle.loads(pickle.dumps(search.best_estimator_))
    assert list(model.predict(["球队赢了比赛"])) == ["体育"]
    assert list(model[0].inverse_transform(model[0].transform(["自动驾驶"]))[0]) == ["自动驾驶"]


def test_misuse_of_a_vectorizer_is_explained():
    with pytest.raises(ValueError, match="not one string"):
        package.TfidfVectorizer().fit("熊猫")
    with pytest.raises(ValueError, match="document 1"):
        package.TfidfVectorizer().fit(["熊猫", np.nan])
    with pytest.raises(NotFittedError):
        package.TfidfVectorizer().transform(["熊猫"])


def test_the_package_installs_the_native_command():
    command = Path(sys.executable).with_name("cipin")
    assert not command.read_bytes().startswith(b"#!")
    assert subprocess.check_output([command, "--version"], text=True) == f"cipin {package.__version__}\n"


def test_the_example_classifies_and_clusters_a_folder(cipin):
    for record in NEWS:
        cipin.write(f"corpus/{record['label']}/{record['id']}.txt", f"{record['title']}\n{record['body']}")
    example = [sys.executable, ROOT / "python/examples/classify_and_cluster.py", cipin.folder / "corpus"]
    accuracy, *clusters = subprocess.check_output(example, text=True).splitlines()
    assert float(accuracy.split()[1]) > 0.8
    assert len(clusters) == 4
    assert any("游客" in line for line in clusters)


def test_binary_counts_choose_the_features_too():
    texts, settings = ["aa aa aa aa", "bb", "bb"], {"binary": True, "max_features": 1}
    assert package.CountVectorizer(**settings).fit(texts).vocabulary_ == {"bb": 0}


def test_a_fixed_vocabulary_is_normalized_but_not_stemmed_again():
    vectorizer = package.CountVectorizer(vocabulary=["T恤", "agre"], stem="english")
    assert vectorizer.fit_transform(["T恤 agreed"]).toarray().tolist() == [[1, 1]]


def test_a_pickle_of_another_analyzer_version_is_refused():
    with pytest.raises(ValueError, match="version 0"):
        pickle.loads(pickle.dumps(package.Analyzer()).replace(b"1 (jieba", b"0 (jieba"))


def test_an_open_result_never_reads_another(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = package.count(iter(["cat"]), "out")
    package.count(iter(["dog"]), "sub/out")
    monkeypatch.chdir("sub")
    assert first.top()["term"].to_pylist() == ["cat"]
    package.count(iter(["dog"]), tmp_path / "out", overwrite=True)
    with pytest.raises(package.ResultError, match="replaced"):
        first.top()


def test_a_forked_child_leaves_a_temporary_result_alone():
    script = "import cipin, os, sys; r = cipin.count(['猫']); os.fork() or sys.exit(); os.wait(); r.top()"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_query_is_never_opened_as_a_file(tmp_path):
    (secret := tmp_path / "a.txt").write_text("猫")
    result = package.count(["猫", "狗"])
    with pytest.raises(ValueError, match="names a file"):
        result.keywords([str(secret)])
    assert result.keywords([secret])["term"].to_pylist() == ["猫"]


def test_values_of_any_kind_give_their_text():
    def terms(documents, **options):
        return package.count(documents, **options).terms()["term"].to_pylist()

    assert terms(pandas.DataFrame({"body": ["猫", 666], "unused": [1, "a"]})) == ["666", "猫"]
    indexed = pandas.DataFrame({"id": ["a", "b"], "body": ["猫", 2**70]}).set_index("id")
    assert package.count(indexed).documents()["id"].to_pylist() == ["a", "b"]
    assert terms([{"body": "猫".encode("gbk"), "title": np.float32("nan")}, pandas.NaT], encoding="gbk") == ["猫"]
    assert terms(["北京/ns 大雪/n"], format="tagged") == ["北京", "大雪"]


@pytest.fixture
def dated():
    return package.count(pandas.DataFrame(dated_articles(200)), keep="source,likes")


def test_a_table_is_the_commands(cipin, dated, tmp_path):
    ours = dated.table(["游客", "*车*"], by="source,month", per=10000, where=["likes>2", "source=新华社,人民网"])
    args = ["--words", "游客,*车*", "--by", "source,month", "--per", "10000"]
    assert ours.to_pylist() == cipin.json("table", dated, *args, "--where=likes>2", "--where=source=新华社,人民网")
    assert dated.table("游客", output=tmp_path / "t.parquet") is None
    assert pandas.read_parquet(tmp_path / "t.parquet").equals(dated.table("游客").to_pandas())
    with pytest.raises(ValueError, match="lexicon="):
        dated.table("脱贫攻坚战略")


def test_where_is_a_count_of_the_subset(dated):
    part, where = package.count([r for r in dated_articles(200) if r["likes"] >= 9]), "likes>=9"
    assert dated.top(50, where=where) == part.top(50)
    assert dated.term("*车*", where=where) == part.term("*车*")
    assert dated.keywords(where=where, content_words=True) == part.keywords(content_words=True)
    assert dated.keywords(by="year", where=where) == part.keywords(by="year")
    (ours, our_terms), (expected, terms) = dated.vectors(where=where), part.vectors()
    assert (our_terms, (ours != expected).nnz) == (terms, 0)


def test_keywords_by_a_column_are_the_commands(cipin, dated):
    assert dated.keywords(by="source").to_pylist() == cipin.json("keywords", dated, "--by", "source")


def test_add_grows_a_result_and_merge_warns_of_a_shared_file():
    result = package.count(SAMPLE)
    assert len(package.add(result, [{"body": "熊猫", "date": "2020/1/2"}])) == len(result) == 33
    assert result.documents()["date"].to_pylist()[-2:] == [None, "2020-01-02"]
    with pytest.raises(package.ResultError, match="already"):
        package.add(result, SAMPLE)
    with pytest.warns(match="news.csv"):
        package.merge([result, result])
