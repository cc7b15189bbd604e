#!/usr/bin/env python3
"""Spark ML with rjieba, on a Sogou-format corpus: spark_ml.py CORPUS"""

import os
import sys
import unicodedata
from collections.abc import Iterator


def documents(path: str) -> Iterator[str]:
    title = ""
    with open(path, encoding="gb18030") as lines:
        for line in lines:
            if line.startswith("<contenttitle>"):
                title = line[14:-16]
            elif line.startswith("<content>"):
                yield f"{title} {title} {line[9:-11]}"


def spark(path: str) -> None:
    import rjieba
    from pyspark.ml.feature import CountVectorizer
    from pyspark.sql import SparkSession
    from pyspark.sql.functions import udf

    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    builder = SparkSession.builder.master("local[*]").config("spark.driver.memory", "12g")
    session = builder.config("spark.driver.host", "127.0.0.1").config("spark.ui.enabled", "false").getOrCreate()
    tokens = udf(
        lambda t: [w for w in rjieba.cut(unicodedata.normalize("NFKC", t).lower()) if w[0].isalnum()], "array<string>"
    )
    rows = session.sparkContext.parallelize([(d,) for d in documents(path)], 16).toDF(["text"])
    rows = rows.select(tokens("text").alias("words")).cache()
    model = CountVectorizer(inputCol="words", outputCol="tf", vocabSize=1 << 24).fit(rows)
    model.transform(rows).select("tf").write.format("noop").mode("overwrite").save()
    print(len(model.vocabulary))


if __name__ == "__main__":
    spark(sys.argv[1])
