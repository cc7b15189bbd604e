"""A matrix that a cluster writes in parts."""

import os
import subprocess
import sys

import pyarrow.parquet as pq
import pytest
from support import Cipin, dated_articles, jsonl

TRAIN = """
import sys
from pyspark.ml.classification import LogisticRegression
from pyspark.sql import SparkSession

spark = SparkSession.builder.master("local[2]").getOrCreate()
rows = spark.read.format("libsvm").load(sys.argv[1])
right = LogisticRegression(maxIter=10).fit(rows).transform(rows).where("label = prediction")
print(rows.count(), right.count())
"""


@pytest.fixture
def cipin(tmp_path):
    return Cipin(tmp_path, env=dict(os.environ))


@pytest.fixture
def result(cipin):
    records = [record | {"label": "熊猫" in record["body"]} for record in dated_articles(20_000)]
    return cipin.count(cipin.write("a.jsonl", jsonl(records)), "--keep", "source")


def on(request, cipin, name):
    engine = request.getfixturevalue(name)
    cipin.env |= engine.env
    return [*engine.options, "--partitions", "3"]


def assert_lists_are_equal(cipin, extension, endings):
    for ending in endings:
        local, parts = (cipin.folder / f"{name}.{extension}.{ending}" for name in ["local", "parts"])
        assert local.read_text() == parts.read_text()


@pytest.mark.parametrize("name", ["spark", pytest.param("hadoop", marks=pytest.mark.slow)])
def test_libsvm_parts_are_the_local_matrix_and_train_a_model(request, cipin, result, name):
    memory = ["--memory", "128M"] if name == "spark" else []
    cipin.run("vectors", result, "-o", "local.libsvm", "--min-df", "2")
    cipin.run("vectors", result, "-o", "parts.libsvm", "--min-df", "2", *on(request, cipin, name), *memory)
    parts = sorted((cipin.folder / "parts.libsvm").glob("part-*"))
    assert len(parts) > 1 and "".join(part.read_text() for part in parts) == (cipin.folder / "local.libsvm").read_text()
    assert_lists_are_equal(cipin, "libsvm", ["terms.txt", "rows.tsv", "labels.txt"])

    env = cipin.env | request.getfixturevalue("spark").env | {"HADOOP_CONF_DIR": ""}
    printed = subprocess.check_output([sys.executable, "-c", TRAIN, cipin.folder / "parts.libsvm"], env=env)
    rows, right = map(int, printed.split()[-2:])
    commonest = max(map(result.column("label").count, set(result.column("label"))))
    assert rows == 20_000 and right > commonest


@pytest.mark.slow
@pytest.mark.parametrize("name", ["spark", "hadoop"])
@pytest.mark.parametrize("rows", [["--where", "source=新华社"], ["--input", "new.jsonl"]])
def test_parquet_parts_of_a_subset_or_new_text(request, cipin, result, name, rows):
    cipin.write("new.jsonl", jsonl(dated_articles(9000, seed=1)))
    cipin.write("parts.parquet/part-r-00009.parquet", "an earlier matrix")
    options = [result, "--weighting", "bm25", *rows]
    cipin.run("vectors", *options, "-o", "local.parquet")
    cipin.run("vectors", *options, "-o", "parts.parquet", "--overwrite", *on(request, cipin, name))
    assert pq.read_table(cipin.folder / "parts.parquet").equals(pq.read_table(cipin.folder / "local.parquet"))
    assert_lists_are_equal(cipin, "parquet", ["terms.txt", "rows.tsv"])


def test_what_is_refused_before_anything_is_submitted(cipin, result):
    def message(output, *options, status):
        return cipin.run("vectors", result, "-o", output, "--engine", "spark", *options, status=status).stderr

    assert ".libsvm or .parquet" in message("m.npz", status=2)
    cipin.write("m.parquet/notes.txt", "mine")
    assert "never replaced" in message("m.parquet", "--overwrite", status=1)
    dry_run = cipin.run("vectors", result, "-o", "m.libsvm", "--engine", "spark", "--dry-run").stdout
    assert "spark-submit" in dry_run and not list(cipin.folder.glob("m.libsvm*"))
