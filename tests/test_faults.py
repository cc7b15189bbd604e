"""Whatever goes wrong, an earlier result stays whole and no partial one appears."""

import json
import os
import random
import shutil
import signal
import time

import pytest
from support import ROOT, Cipin, Result, articles, in_own_mounts, jsonl


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "corpus.jsonl"
    path.write_text(jsonl(articles(60_000)))
    return path


def names(folder):
    return sorted(entry.name for entry in folder.iterdir())


def documents(cipin, name):
    """How many documents a result has, once cipin has checked all its files."""
    cipin.run("top", name)
    return Result(cipin.folder / name).manifest["documents"]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_run_that_is_stopped_at_any_moment(cipin, corpus, stop):
    started = time.monotonic()
    cipin.run("count", corpus, "-o", "out")
    duration, rng, stopped = time.monotonic() - started, random.Random(stop), 0
    for _ in range(12):
        cipin.run("count", "-", "-o", "out", "--overwrite", stdin="cat")
        assert names(cipin.folder) == ["out"]
        job = cipin.start("count", corpus, "-o", "out", "--overwrite")
        time.sleep(rng.uniform(0, duration))
        job.send_signal(stop)
        status = job.wait()
        stopped += status != 0
        assert documents(cipin, "out") in {0: [60_000], 130: [1], -stop: [1, 60_000]}[status]
        assert stop == signal.SIGKILL or names(cipin.folder) == ["out"]
    assert stopped


def test_a_run_under_nohup_outlives_its_terminal(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    job = Cipin(tmp_path, prefix=["nohup"]).start("count", "pipe", "-o", "out")
    # The pipe opens only after the job has set its handlers.
    with (tmp_path / "pipe").open("w") as pipe:
        job.send_signal(signal.SIGHUP)
        time.sleep(0.2)
        pipe.write("cat")
    assert job.wait() == 0


def test_overwriting_a_result_loses_no_file_of_the_users(cipin):
    cipin.run("count", "-", "-o", "out", stdin="cat")
    cipin.write("out/.DS_Store", "")
    corpus = cipin.write("out/terms/corpus.txt", "dog\ndog")
    assert corpus in cipin.run("count", corpus, "-o", "out", "--overwrite", status=1).stderr
    (cipin.folder / corpus).rename(cipin.folder / "corpus.txt")
    cipin.run("count", "corpus.txt", "-o", "out", "--overwrite")
    assert documents(cipin, "out") == 2


@pytest.mark.parametrize("size", ["100k", "3m", "7m"])
def test_a_full_disk(cipin, corpus, size):
    done = in_own_mounts(
        cipin,
        f"""mkdir disk; mount -t tmpfs -o size={size} none disk; echo cat | "$0" count - -o disk/out -q
        "$0" count '{corpus}' -o disk/out --overwrite || echo "status $?"; ls -A disk; "$0" top disk/out""",
    )
    assert done.stdout == "status 1\nout\nterm\tcount\tdf\ttf\ncat\t1\t1\t1\n"
    assert "No space left" in done.stderr


def test_an_unwritable_output(cipin):
    done = in_own_mounts(cipin, 'mkdir disk; mount -t tmpfs -o ro none disk; echo cat | "$0" count - -o disk/out')
    assert (done.returncode, "cannot write disk/out: Read-only" in done.stderr) == (1, True)


@pytest.mark.parametrize("options", [[], ["--skip-bad"]])
def test_an_input_that_shrinks_after_it_was_listed(cipin, corpus, options):
    shutil.copy(corpus, cipin.folder / "shrinking.jsonl")
    os.mkfifo(cipin.folder / "first")
    job = cipin.start("count", "first", "shrinking.jsonl", "-o", "out", *options)
    # The pipe opens when the listing is over, and the file is read only after it closes.
    with (cipin.folder / "first").open("w"):
        os.truncate(cipin.folder / "shrinking.jsonl", len(jsonl(articles(60_000)[:30_000]).encode()))
    assert "shrank" in job.communicate()[1].decode()
    assert (job.returncode, (cipin.folder / "out").exists()) == ((0, True) if options else (1, False))


@pytest.mark.parametrize("change", ["shrinks", "is rewritten", "is replaced"])
def test_an_input_that_changes_while_it_is_read(cipin, corpus, change):
    old = corpus.read_bytes() * 12
    new = old.replace(b" w", b" v")
    path = cipin.folder / cipin.write("a.jsonl", old)
    other = cipin.folder / cipin.write("other", new)
    job = cipin.start("count", path, "-o", "out", "--threads", "1")
    # A nameless file of runs shows that the first task has begun.
    while not any(fd.resolve().name.startswith("#") for fd in type(path)(f"/proc/{job.pid}/fd").iterdir()):
        assert job.poll() is None
        time.sleep(0.002)
    job.send_signal(signal.SIGSTOP)
    if change == "shrinks":
        os.truncate(path, 1 << 20)
    elif change == "is rewritten":
        with path.open("r+b") as file:
            file.write(new)
    else:
        other.replace(path)
    job.send_signal(signal.SIGCONT)
    assert ("shrank" if change == "shrinks" else "changed") in job.communicate()[1].decode()
    assert (job.returncode, set(names(cipin.folder)) - {"other"}) == (1, {"a.jsonl"})


@pytest.mark.parametrize("options", [[], ["--overwrite"]])
def test_runs_that_race_into_one_folder(cipin, options):
    for _ in range(10):
        shutil.rmtree(cipin.folder / "out", ignore_errors=True)
        jobs = [cipin.start("count", "-", "-o", "out", *options) for _ in range(3)]
        for lines, job in enumerate(jobs, 1):
            job.stdin.write(b"cat\n" * lines)
        time.sleep(0.02)
        for job in jobs:
            job.stdin.close()
        winners = [lines for lines, job in enumerate(jobs, 1) if job.wait() == 0]
        assert documents(cipin, "out") in winners
        assert options or len(winners) == 1
        assert names(cipin.folder) == ["out"]


def test_few_file_handles_are_enough(tmp_path, corpus):
    cipin = Cipin(tmp_path, prefix=["sh", "-c", 'ulimit -n 64; exec "$@"', "sh"])
    result = cipin.count(corpus, "--memory", "128M", "--threads", "8", "--split-size", "20K")
    cipin.run("vectors", cipin.count(*[result] * 5, command="merge"), "-o", "m.npz")


FILES = ["terms/part-r-00000.parquet", "postings/part-r-00000.parquet", "documents/part-r-00000.parquet", "title.tsv"]


@pytest.mark.parametrize("name", [*FILES, "manifest.json"])
@pytest.mark.parametrize("harm", ["missing", "cut", "altered"])
def test_a_damaged_result_is_refused_by_name(cipin, news, name, harm):
    path = shutil.copytree(news, cipin.folder / "result") / name
    data = path.read_bytes()
    altered = (
        data.replace(b'"weight": 2', b'"weight": 3') if name == "manifest.json" else data[:99] + b"\xee" + data[100:]
    )
    path.unlink()
    if harm != "missing":
        path.write_bytes(data[:-5] if harm == "cut" else altered)
    for command in [["top"], ["term", "猫"], ["vectors", "-o", "m.npz"], ["merge", "-o", "merged"]]:
        assert name in cipin.run(command[0], "result", *command[1:], status=1).stderr


def test_a_newer_format_is_refused(cipin, news):
    cipin.write("result/manifest.json", json.dumps({"format": 3}))
    assert "format 3" in cipin.run("top", "result", status=1).stderr


def test_a_format_1_result_opens_whole(cipin):
    """Every later version must pass this, with the fixture as it is."""
    old = Result(ROOT / "tests/fixtures/format-1")
    assert cipin.json("top", old, "-n", "1") == [{"term": "熊猫", "count": 3, "df": 2, "tf": 4}]
    assert [posting["id"] for posting in cipin.json("term", old, "熊猫")[0]["postings"]] == ["a", "b"]
    assert [row["term"] for row in cipin.json("keywords", old, "-n", "1")] == ["蓝鲸云盘", "睡觉"]
    cipin.run("report", old, "-o", "report.html")
    merged = cipin.count(old, command="merge")
    assert (merged.content, merged.manifest["skipped"]) == (old.content, old.manifest["skipped"])
    assert merged.manifest["analyzer"] == old.manifest["analyzer"]
