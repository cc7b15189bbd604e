"""An output is whole, in order, as private as the one that it replaces, and written by one run at a time."""

import json
import os
import shutil
import signal
import time
import zlib

import pandas as pd
import pytest
from support import ROOT, Cipin, Result, articles, in_own_mounts, jsonl, on_a_terminal


@pytest.fixture(scope="module")
def big(tmp_path_factory):
    cipin = Cipin(tmp_path_factory.mktemp("big"))
    return cipin.count(cipin.write("a.jsonl", jsonl(articles(40_000))), "--partitions", "3")


def test_the_parts_of_documents_are_in_doc_order(cipin, big):
    corpus = big.path.parent / "a.jsonl"
    table = cipin.write("a.csv", pd.read_json(corpus, lines=True).to_csv(index=False))
    old = ROOT / "tests/fixtures/format-1"
    for result in [
        big,
        cipin.count(table, "--partitions", "4", "--split-size", "50K"),
        cipin.count("-", "--partitions", "2", stdin=corpus.read_bytes()),
        cipin.count(big, big, command="merge"),
        cipin.count(old, old, command="merge"),
    ]:
        assert list(pd.read_parquet(result.path / "documents").doc) == list(range(result.manifest["documents"]))
    assert all(len(pd.read_parquet(part)) > 5000 for part in (big.path / "documents").iterdir())


def test_merges_into_one_result_lose_no_addition(cipin, big):
    additions = [cipin.count("-", stdin=word) for word in ["aaa", "bbb"]]
    for _ in range(4):
        shutil.copytree(big, cipin.folder / "r")
        jobs = [cipin.start("merge", "r", addition, "-o", "r", "--overwrite") for addition in additions]
        added = [job.wait() == 0 for job in jobs]
        assert any(added)
        assert [word in Result(cipin.folder / "r").terms for word in ["aaa", "bbb"]] == added
        shutil.rmtree(cipin.folder / "r")


@pytest.mark.parametrize("inside", [False, True])
def test_a_second_writer_is_refused_wherever_it_runs_from(cipin, inside):
    cipin.run("count", "-", "-o", "out", stdin="cat")
    first = cipin.start("count", "-", "-o", "out", "--overwrite")
    while not list(cipin.folder.glob(".cipin-staging-*/*")):
        time.sleep(0.01)
    second = Cipin(cipin.folder / "out") if inside else cipin
    message = second.run("count", "-", "-o", cipin.folder / "out", "--overwrite", stdin="dog", status=1).stderr
    assert "another run is writing it" in message
    first.communicate(b"fish")
    assert (first.returncode, list(Result(cipin.folder / "out").terms)) == (0, ["fish"])


def test_a_matrix_keeps_its_own_terms_in_a_race(cipin, big):
    from scipy.sparse import load_npz

    for _ in range(4):
        jobs = [cipin.start("vectors", big, "-o", "m.npz", "--overwrite", "--min-df", df) for df in [1, 50]]
        assert 0 in [job.wait() for job in jobs]
        terms = (cipin.folder / "m.npz.terms.txt").read_text().splitlines()
        assert load_npz(cipin.folder / "m.npz").shape[1] == len(terms)


def test_the_working_folder_can_be_the_output(cipin):
    inode = cipin.folder.stat().st_ino
    for word, options in [("cat", []), ("dog", ["--overwrite"])]:
        cipin.run("count", "-", "-o", ".", *options, stdin=word)
        assert [row["term"] for row in cipin.json("top", ".")] == [word]
    assert cipin.folder.stat().st_ino == inode
    assert sorted(os.listdir(cipin.folder)) == [
        "body.tsv",
        "documents",
        "manifest.json",
        "postings",
        "terms",
        "title.tsv",
    ]


@pytest.mark.parametrize("mount", ["-t tmpfs none", "--bind other"])
def test_a_mount_point_can_be_the_output(cipin, mount):
    script = f"""mkdir disk other; mount {mount} disk; echo cat | "$0" count - -o disk -q
        echo dog | "$0" count - -o disk -q --overwrite; "$0" top disk"""
    assert in_own_mounts(cipin, script).stdout == "term\tcount\tdf\ttf\ndog\t1\t1\t1\n"


def test_what_is_replaced_stays_private(cipin, big):
    small = cipin.count("-", stdin="cat")
    cipin.run("report", small, "-o", "page.html")
    for path in [cipin.folder / "page.html", small.path, *small.path.rglob("*")]:
        path.chmod(0o700 if path.is_dir() else 0o600)
    cipin.run("report", small, "-o", "page.html", "--overwrite")
    cipin.run("merge", big, "-o", small, "--overwrite")
    paths = [cipin.folder / "page.html", small.path, *small.path.rglob("*")]
    assert {(path.is_dir(), path.stat().st_mode & 0o777) for path in paths} == {(True, 0o700), (False, 0o600)}


@pytest.mark.parametrize("manifest", [b'{"format": 1, "cip', b"", None])
def test_a_result_with_a_damaged_manifest_can_be_counted_again(cipin, manifest):
    options = ["count", cipin.write("a.csv", "body,note\ncat,dog\n"), "--field", "note=note", "-o", "out"]
    cipin.run(*options)
    (cipin.folder / "out/manifest.json").unlink()
    if manifest is not None:
        cipin.write("out/manifest.json", manifest)
    mine = cipin.write("out/mine.tsv", "term\tcount\tfrequency\n")
    assert mine in cipin.run(*options, "--overwrite", status=1).stderr
    (cipin.folder / mine).unlink()
    cipin.run(*options, "--overwrite")
    cipin.run("top", "out")


def test_settings_of_a_later_cipin_are_kept_and_compared(cipin):
    plain, later = (cipin.count("-", stdin="cat") for _ in range(2))
    manifest = later.manifest
    manifest["analyzer"]["from_the_future"] = True
    blanked = manifest | {"crc32": None, "analyzer": manifest["analyzer"] | {"version": None}}
    manifest["crc32"] = zlib.crc32(json.dumps(blanked, sort_keys=True, separators=(",", ":")).encode())
    (later.path / "manifest.json").write_text(json.dumps(manifest))
    assert cipin.count(later, later, command="merge").manifest["analyzer"] == manifest["analyzer"]
    for pair in [(plain, later), (later, plain)]:
        assert "from-the-future" in cipin.refuse(*pair, command="merge")
    assert "from_the_future" in cipin.run("keywords", later, "--input", "-", stdin="cat", status=1).stderr


def test_users_text_gives_no_orders_to_a_terminal(cipin):
    hostile = "a\x1b[2Jb\x9b2Jc\u202ed\x7fe\rf"
    record = {"id": hostile, "label": hostile, "title": hostile, "body": "cat x\u202ey"}
    result = cipin.count(cipin.write("a.jsonl", jsonl([record, {"body": "dog"}])), "--analyzer", "whitespace")
    cipin.run("export", result, "--to", "seq", "-o", "seq")
    commands = [["seq", "cat", cipin.folder / "seq/documents"]]
    commands.append(["cut", "--analyzer", "whitespace", cipin.folder / cipin.write("a.txt", "x\u202ey")])
    for style in [[], ["--csv"], ["--json"]]:
        commands += [["term", result, "cat", *style], ["keywords", result, "-q", *style], ["top", result, *style]]
    for command in commands:
        shown = on_a_terminal(*command, NO_COLOR="1").replace("\r\r\n", "").replace("\r\n", "")
        assert shown
        assert not set(shown) & set("\x1b\x9b\u202e\x7f\r"), command
    assert cipin.json("term", result, "cat")[0]["postings"][0]["id"] == hostile


@pytest.mark.parametrize("command", ["top", "top --by label", "term 熊猫", "keywords --by label", "pairs", "context"])
def test_a_list_is_saved_as_it_would_be_printed(cipin, news, command):
    name, *options = command.split()
    source = {"pairs": [ROOT / "samples/news.csv"], "context": [ROOT / "samples/news.csv", "--word", "熊猫"]}
    args = [name, *source.get(name, [news]), *options]
    for extension in ["csv", "xlsx"]:
        assert cipin.run(*args, "-o", f"a.{extension}").stdout == ""
    assert (cipin.folder / "a.csv").read_bytes().decode() == cipin.run(*args, "--csv").stdout
    pd.testing.assert_frame_equal(pd.read_excel(cipin.folder / "a.xlsx"), pd.read_csv(cipin.folder / "a.csv"))
    assert "--overwrite" in cipin.run(*args, "-o", "a.csv", status=1).stderr
    assert ".xlsx" in cipin.run(*args, "-o", "a.doc", status=2).stderr


def test_libsvm_marks_no_label_with_a_number_that_is_no_label(cipin):
    result = cipin.count("-", stdin=jsonl({"label": label, "text": "猫"} for label in ["-1", "-2.0", "1", None]))
    cipin.run("vectors", result, "-o", "m.libsvm")
    assert [line.split()[0] for line in (cipin.folder / "m.libsvm").open()] == ["-1", "-2.0", "1", "-3"]


@pytest.mark.parametrize("source", ["-", "pipe"])
def test_ctrl_c_on_a_silent_pipe_leaves_nothing(cipin, source):
    os.mkfifo(cipin.folder / "pipe")
    job = cipin.start("count", source, "-o", "out")
    while not list(cipin.folder.glob(".cipin-staging-*/*")):
        time.sleep(0.01)
    job.send_signal(signal.SIGINT)
    assert (job.wait(), os.listdir(cipin.folder)) == (130, ["pipe"])


def test_any_number_of_threads_is_taken(tmp_path):
    cipin = Cipin(tmp_path, prefix=["sh", "-c", 'ulimit -v 8000000; exec "$@"', "sh"])
    assert cipin.run("cut", "--threads", "50000", stdin="a b\n" * 500_000).stdout == "a b\n" * 500_000
