"""The same job on one machine, on Spark and on Hadoop."""

import contextlib
import gzip
import os
import re
import shlex
import signal
import subprocess
import sys
from urllib.parse import quote

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from engines import SPARK_HOME, kill_tree, wait_for
from office_files import pdf, word
from support import BUILT, ROOT, Cipin, Result, articles, dated_articles, jsonl, sogou

ODD = 'it\'s "a" 语料, too'
CORPUS = f"hdfs:///{ODD}/news 1.dat"
WORDS = ["--dict", "words.txt", "--stop-words", "en"]
ENGINES = ["spark", "hadoop"]
# A job on YARN takes half a minute to start, so CI runs only `test_tasks_act_as_the_submitter` there.
HADOOP_IS_SLOW = ["spark", pytest.param("hadoop", marks=pytest.mark.slow)]


@pytest.fixture(scope="module")
def cipin(tmp_path_factory, hadoop, spark):
    folder = tmp_path_factory.mktemp("client")
    (folder / f"{ODD} temp").mkdir()
    cipin = Cipin(folder, env=os.environ | hadoop.env | spark.env | {"TMPDIR": str(folder / f"{ODD} temp")})
    # Without ids, the documents table shows whether line numbers carry across splits.
    records = [record | {"id": "", "body": f"{record['body']} x{n} y{n}"} for n, record in enumerate(articles(150_000))]
    cipin.write("up/news 1.dat", sogou(records), "gb18030")
    cipin.write("up/bad.jsonl", jsonl(articles(3000)) + "{oops\n" + jsonl(articles(10)))
    cipin.write("words.txt", "自动驾驶\nAI芯片\n")
    hadoop.shell("-put", folder / "up", f"/{ODD}")
    return cipin


def download(cipin, hadoop, name):
    hadoop.shell("-get", f"/{ODD}/{name}", quote(str(cipin.folder / name)))
    return Result(cipin.folder / name)


@pytest.fixture(scope="module")
def expected(cipin):
    result = cipin.count(CORPUS, *WORDS)
    assert (result.manifest["documents"], result.manifest["inputs"][0]["encodings"]) == (150_000, {"GB18030": 1})
    assert "自动驾驶" in result.terms
    return result.content


@pytest.mark.parametrize("name", ENGINES)
@pytest.mark.slow
def test_pdf_and_word_files(cipin, hadoop, request, name):
    texts = [record["body"] for record in articles(100)]
    cipin.write(f"{name}-reports/a.pdf", pdf(texts, header="年度报告"))
    cipin.write(f"{name}-reports/b.docx", word(texts))
    hadoop.shell("-put", quote(str(cipin.folder / f"{name}-reports")), f"/{ODD}")
    corpus, engine = f"hdfs:///{ODD}/{name}-reports", request.getfixturevalue(name)
    cipin.run("count", corpus, "-o", f"hdfs:///{ODD}/{name}-read", *engine.options)
    assert download(cipin, hadoop, f"{name}-read").content == cipin.count(corpus).content


@pytest.mark.parametrize("name", ENGINES)
@pytest.mark.slow
def test_columns_and_word_lists_travel(cipin, hadoop, request, name):
    cipin.write(f"{name}-dated/000001_2020.jsonl", jsonl(dated_articles(3000)))
    hadoop.shell("-put", quote(str(cipin.folder / f"{name}-dated")), f"/{ODD}")
    lists = [
        "--lexicon",
        cipin.write("lexicon.txt", "自动驾驶\n"),
        "--synonyms",
        cipin.write("same.txt", "游客,旅客\n"),
    ]
    args = [
        f"hdfs:///{ODD}/{name}-dated",
        "--keep",
        "source",
        "--path",
        "{firm}_{year}.jsonl",
        "--drop",
        "numbers",
        *lists,
    ]
    cipin.run("count", *args, "-o", f"hdfs:///{ODD}/{name}-columns", *request.getfixturevalue(name).options)
    result = download(cipin, hadoop, f"{name}-columns")
    assert result.content == cipin.count(*args).content
    assert set(result.column("firm")) == {"000001"} and any(result.column("date")) and "自动驾驶" in result.terms


def busy_task(engine, kind):
    """A task of this engine's that has begun its work."""
    for daemon in filter(psutil.Process.is_running, engine.processes):
        with contextlib.suppress(psutil.Error):
            for process in daemon.children(recursive=True):
                is_task = process.name() == "cipin-worker" and process.cmdline()[1:3] == ["cipin-task", kind]
                if is_task and process.cpu_times().user >= 0.03:
                    return process
    return None


def start_count(cipin, engine, name):
    return cipin.start("count", CORPUS, "-o", f"hdfs:///{ODD}/{name}", *WORDS, *engine.options, "--split-size", "12M")


def finish(job):
    message = job.communicate(timeout=600)[1].decode()
    assert job.returncode == 0, message
    return message


@pytest.mark.parametrize("name", HADOOP_IS_SLOW)
def test_killed_attempts_change_nothing(request, cipin, hadoop, expected, name):
    engine = request.getfixturevalue(name)
    job = start_count(cipin, engine, name)
    for kind in ["map", "reduce"]:
        task = wait_for(lambda kind=kind: busy_task(engine, kind) or job.poll() is not None, kind, 400, 0.005)
        assert task is not True, job.stderr.read().decode()
        task.kill()
    assert "map input records: 150,000" in finish(job)
    result = download(cipin, hadoop, name)
    assert result.content == expected
    assert pq.read_table(result.path / "documents")["doc"].to_pylist() == list(range(150_000))
    files = {str(file.relative_to(result.path)) for file in result.path.rglob("*") if file.is_file()}
    assert files == {"manifest.json", *result.manifest["files"]}


@pytest.mark.slow
def test_a_killed_spark_worker_changes_nothing(cipin, hadoop, spark, expected):
    job = start_count(cipin, spark, "lost-worker")
    task = wait_for(lambda: busy_task(spark, "reduce"), "a reduce task", 400, 0.005)
    kill_tree(next(parent for parent in task.parents() if parent.pid in [p.pid for p in spark.processes]))
    spark.add_worker()
    finish(job)
    assert download(cipin, hadoop, "lost-worker").content == expected


@pytest.mark.parametrize("name", HADOOP_IS_SLOW)
def test_a_bad_records_line_reaches_the_terminal(request, cipin, name):
    options = [*request.getfixturevalue(name).options, "--split-size", "400K"]
    once = ["--conf", "spark.task.maxFailures=1", "--conf", "mapreduce.map.maxattempts=1"]
    message = cipin.refuse(f"hdfs:///{ODD}/bad.jsonl", *options, *once)
    assert f"{ODD}/bad.jsonl:3001: invalid JSON" in message
    assert "--skip-bad" in message


@pytest.mark.parametrize("name", HADOOP_IS_SLOW)
def test_ctrl_c_cancels_the_job(request, cipin, hadoop, name):
    engine = request.getfixturevalue(name)
    job = start_count(cipin, engine, "cancelled")
    wait_for(lambda: busy_task(engine, "map"), "a map task", 400, 0.005)
    job.send_signal(signal.SIGINT)
    assert job.wait(60) == 130
    wait_for(lambda: not busy_task(engine, "map"), "the tasks to end", 30)
    if name == "hadoop":
        jobs = [hadoop.folder / "bin/mapred", "job", "-list", "all"]
        wait_for(lambda: b"KILLED" in subprocess.check_output(jobs), "YARN to report the job killed", 60)
    listing = hadoop.shell("-ls", f"/{ODD}")
    assert "cancelled" not in listing
    assert "staging" not in listing


@pytest.mark.parametrize("name", ENGINES)
@pytest.mark.slow
def test_the_examples_run_on_a_cluster(request, cipin, name):
    tagged = cipin.write(f"{ODD}.txt", "#北京/ns 大雪/n\n北京/ns 下/v 了/u 大雪/n\n" * 500, "gbk")
    for example, corpus, table in [("headline_words", tagged, "."), ("term_vectors", ROOT / "samples/news.csv", "df")]:
        outputs = []
        for where, options in [("local", []), ("cluster", request.getfixturevalue(name).options)]:
            output = cipin.folder / f"{ODD} {example} {name} {where}"
            command = [BUILT / "examples" / example, corpus, "-o", output, "--partitions", "2", *options]
            subprocess.run(command, cwd=cipin.folder, env=cipin.env, check=True)
            assert (output / "_SUCCESS").exists()
            outputs.append({part.name: part.read_text() for part in (output / table).glob("part-*")})
        assert outputs[0] == outputs[1]
        assert len(outputs[0]) == 2


@pytest.mark.parametrize("name", ENGINES)
@pytest.mark.slow
def test_a_programs_own_segmenter(request, cipin, name):
    texts = [cipin.write("own.txt", "熊猫吃竹子啊\n"), cipin.write("new.txt", "猫吃竹子\n")]
    command = [BUILT / "examples/own_segmenter", *texts, "-o", f"own-{name}", *request.getfixturevalue(name).options]
    assert subprocess.check_output(command, cwd=cipin.folder, env=cipin.env, text=True).split() == ["猫吃", "竹子"]
    assert set(Result(cipin.folder / f"own-{name}").terms) == {"熊猫", "吃竹", "子啊"}


@pytest.mark.parametrize("name", ENGINES)
@pytest.mark.parametrize("command", [["pairs", "--window", "sentence", "--by", "log_dice"], ["discover"]])
@pytest.mark.slow
def test_pairs_and_new_words(request, cipin, hadoop, name, command):
    printed = cipin.run(*command, CORPUS, *request.getfixturevalue(name).options).stdout
    assert printed == cipin.run(*command, CORPUS).stdout and printed.count("\n") > 5
    assert "staging" not in hadoop.shell("-ls", "/tmp")


@pytest.mark.slow
def test_a_worker_that_cannot_write_says_so(cipin, hadoop):
    """The client gives the job's folder away once it has submitted, so that its tasks are kept out."""
    hadoop.shell("-mkdir", "-p", "/closed", "/staging")
    hadoop.shell("-chmod", "-R", "777", "/closed", "/staging")
    other = Cipin(cipin.folder, prefix=["unshare", "--map-user=65534"], env=cipin.env)
    job = other.start("count", CORPUS, "-o", "hdfs:///closed/r", *hadoop.options, "--conf=mapreduce.map.maxattempts=2")
    wait_for(psutil.Process(job.pid).children, "the job to be submitted")
    desk = "/closed/.cipin-staging-*/*/draft/_cluster"
    wait_for(lambda: "outcomes" in hadoop.shell("-ls", desk), "the job to begin")
    hadoop.shell("-chmod", "555", desk)
    assert "a worker cannot write beside the output" in job.communicate(timeout=300)[1].decode()


@pytest.mark.slow
def test_a_parquet_file_is_split_by_row_group(cipin, spark):
    records = [{"正文": record["body"]} for record in articles(9000)]
    pq.write_table(pa.Table.from_pylist(records), cipin.folder / "groups.parquet", row_group_size=1000)
    result = cipin.count("groups.parquet", *spark.options, "--split-size", "100K")
    assert result.content == cipin.count("groups.parquet").content
    assert int(re.search(r"(\d+) map tasks", result.summary)[1]) > 1


def test_tasks_act_as_the_submitter(cipin, hadoop):
    """In a namespace of its own the client is `nobody`: neither HDFS's superuser nor the NodeManager's user."""
    hadoop.shell("-mkdir", "-p", "/home", "/staging")
    hadoop.shell("-chmod", "-R", "777", "/staging")
    hadoop.shell("-put", ROOT / "samples/news.csv", "/home")
    hadoop.shell("-chown", "-R", "nobody", "/home")
    other = Cipin(cipin.folder, prefix=["unshare", "--map-user=65534"], env=cipin.env)
    other.run("count", "hdfs:///home/news.csv", "-o", "hdfs:///home/result", *hadoop.options)
    listing = hadoop.shell("-ls", "-R", "/home").splitlines()
    assert {line.split()[2] for line in listing if "/home/result" in line} == {"nobody"}


@pytest.mark.slow
def test_spark_on_yarn(cipin, hadoop, expected):
    # The workers have Spark's files where the client has them, so they need not be sent.
    settings = [f"spark.yarn.jars=local:{SPARK_HOME}/jars/*", "spark.executor.instances=1"]
    options = ["--engine", "spark", "--master", "yarn", "--memory", "256M", *(f"--conf={own}" for own in settings)]
    cipin.run("count", CORPUS, "-o", f"hdfs:///{ODD}/on-yarn", *WORDS, *options)
    assert download(cipin, hadoop, "on-yarn").content == expected


@pytest.mark.slow
def test_yarn_kills_a_task_that_reserves_too_much(cipin, hadoop):
    """This shows that the other tests pass checks that are at work."""
    settings = ["java.opts=-Xmx4g", "maxattempts=2"]
    assert "virtual memory" in cipin.refuse(
        CORPUS, *hadoop.options, *(f"--conf=mapreduce.map.{own}" for own in settings)
    )


@pytest.mark.slow
def test_a_task_on_one_large_file_outlives_the_timeout(cipin, hadoop):
    # Blank lines take little room in a result, and about a second for each hundred megabytes.
    member = gzip.compress((jsonl(articles(100)) + "\n" * 20_000_000).encode())
    cipin.write("large.jsonl.gz", member * 100)
    settings = ["mapreduce.task.timeout=8000", "mapreduce.task.timeout.check-interval-ms=1000"]
    result = cipin.count("large.jsonl.gz", *hadoop.options, *(f"--conf={setting}" for setting in settings))
    assert result.manifest["documents"] == 10_000


def test_a_lost_block_is_no_bad_record(cipin, hadoop):
    content = gzip.compress(jsonl(articles(777)).encode())
    cipin.write("lost/a.jsonl.gz", content)
    cipin.write("lost/b.txt", "猫")
    hadoop.shell("-put", quote(str(cipin.folder / "lost")), "/")
    [block] = [file for file in hadoop.folder.rglob("blk_*") if file.stat().st_size == len(content)]
    block.unlink()
    assert "a.jsonl.gz: cannot read it" in cipin.refuse("hdfs:///lost", "--skip-bad")


def test_the_name_node_is_found_as_hadoop_finds_it(cipin, hadoop):
    def with_settings(xml):
        cipin.write(
            "site/core-site.xml", f'<configuration xmlns:xi="http://www.w3.org/2001/XInclude">{xml}</configuration>'
        )
        return Cipin(cipin.folder, env=cipin.env | {"HADOOP_CONF_DIR": "site", "NODE": "localhost"})

    setting, path = "<property><name>{}</name><value>{}</value></property>".format, f"/{ODD}/news 1.dat"
    first = cipin.run("read", CORPUS, "-n", "1").stdout.split('"body"')[1]
    assert cipin.run("read", f"hdfs://localhost{path}", "-n", "1").stdout.endswith(first)
    variables = with_settings(setting("fs.defaultFS", "hdfs://${node}") + setting("node", "${env.NODE}"))
    assert variables.run("read", CORPUS, "-n", "1").stdout.endswith(first)
    assert "xi:include" in with_settings('<xi:include href="other.xml"/>').refuse(CORPUS)


def test_a_forked_process_reads_hdfs(cipin, hadoop):
    script = f"""
import multiprocessing, cipin
def first(path):
    return cipin.read(path, 1)
own = first({CORPUS!r})
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply_async(first, [{CORPUS!r}]).get(60) == own
"""
    subprocess.run([sys.executable, "-c", script], env=cipin.env, check=True)


@pytest.mark.parametrize("is_alike", [True, False])
def test_attempts_of_a_map_task_must_agree(tmp_path, is_alike):
    """No real engine can be made to mix attempts, so a script does. One attempt may be unable to open a file."""
    engine = tmp_path / "bin/spark-submit"
    engine.parent.mkdir()
    engine.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{ROOT}/tests/cluster/mix_attempts.py" "$@"\n')
    engine.chmod(0o755)
    env = os.environ | {"SPARK_HOME": str(tmp_path), "HIDDEN": "" if is_alike else "c/a.txt"}
    # Root could read the file whatever its mode.
    cipin = Cipin(tmp_path, prefix=["unshare", "--map-user=65534"], env=env)
    cipin.write("c/a.txt", "熊猫 竹子")
    cipin.write("c/b.txt", "高铁 熊猫")
    args = ["c", "--skip-bad", "--engine", "spark"]
    if is_alike:
        assert cipin.count(*args).content == cipin.count("c").content
    else:
        assert "ran twice" in cipin.refuse(*args)


def test_every_command_reads_and_writes_hdfs(cipin, hadoop):
    local, remote = cipin.count(ROOT / "samples/news.csv"), "hdfs:///work/result"
    for _ in range(2):
        cipin.run("merge", local, "-o", remote, "--overwrite")
    for command, *options in [["top"], ["term", "熊猫"], ["keywords"], ["keywords", "--by-label"]]:
        assert cipin.run(command, remote, *options).stdout == cipin.run(command, local, *options).stdout
    cipin.run("vectors", remote, "-o", "hdfs:///work/m.libsvm")
    cipin.run("export", remote, "--to", "seq", "-o", "hdfs:///work/seq")
    cipin.run("export", remote, "--to", "jieba-idf", "-o", "hdfs:///work/idf.txt")
    cipin.run("report", remote, "-o", "hdfs:///work/report.html")
    assert len(cipin.run("seq", "cat", "hdfs:///work/seq/df/part-m-00000").stdout.splitlines()) == len(local.terms)
    assert cipin.json("cut", "hdfs:///work/m.libsvm.labels.txt") == [["体育"], ["旅游"], ["科技"], ["财经"]]
    assert "no such file" in cipin.refuse("hdfs:///missing")
    assert "staging" not in hadoop.shell("-ls", "/work")


@pytest.mark.slow
def test_a_path_that_workers_cannot_see_is_explained(cipin, spark):
    corpus = cipin.folder / cipin.write("vanishing.txt", "猫")
    job = cipin.start("count", corpus, "-o", "unseen", "--skip-bad", *spark.options)
    wait_for(psutil.Process(job.pid).children, "the job to be submitted")
    corpus.unlink()
    assert "use hdfs:// or s3:// paths" in job.communicate(timeout=300)[1].decode()


@pytest.mark.parametrize(("name", "command"), [("spark", "spark-submit"), ("hadoop", "mapred")])
def test_a_dry_run_and_a_missing_engine(tmp_path, name, command):
    bare = Cipin(tmp_path, env={"PATH": str(tmp_path)})
    arguments = [bare.write("a.txt", "猫"), "--engine", name, "--conf", "a=b c"]
    printed = shlex.split(bare.run("count", *arguments, "-o", "out", "--dry-run").stdout)
    assert (printed[0], "a=b c" in printed) == (command, True)
    assert f"{command} was not found" in bare.refuse(*arguments)
