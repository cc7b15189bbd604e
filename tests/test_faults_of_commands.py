"""The commands after a count, and the readers of documents, meet faults under a cap on memory and time."""

import gzip
import io
import random
import shutil
import signal
import time
import zipfile

import pandas as pd
import pptx
import pytest
import xlwt
from office_files import pdf, saved, word
from support import Cipin, Result, articles, dated_articles, in_own_mounts, jsonl

# Each one's arguments, which end with what it writes.
WRITERS = {
    "top": "top result --by month -n 3000 --overwrite -o out.csv",
    "term": "term result 的 --overwrite -o out.xlsx",
    "table": "table result --words 熊猫,芯片 --overwrite -o out.xlsx",
    "table as Parquet": "table result --words 熊猫,芯片 --where likes>0 --overwrite -o out.parquet",
    "keywords": "keywords result --overwrite -o out.tsv",
    "cloud": "cloud result -n 400 --overwrite -o out.svg",
    "report": "report result --overwrite -o out.html",
    "discover": "discover corpus.jsonl --overwrite -o out.txt",
    "pairs": "pairs corpus.jsonl -n 5000 --overwrite -o out.csv",
    "context": "context corpus.jsonl --word 的 --overwrite -o out.csv",
}


@pytest.fixture(scope="module")
def counted(tmp_path_factory):
    cipin = Cipin(tmp_path_factory.mktemp("counted"))
    cipin.write("more.jsonl", jsonl(dated_articles(5000, seed=1)))
    cipin.run("count", cipin.write("corpus.jsonl", jsonl(dated_articles(10_000))), "--keep", "likes", "-o", "result")
    return cipin.folder


@pytest.fixture
def cipin(counted, tmp_path):
    shutil.copytree(counted, tmp_path / "work")
    (tmp_path / "temp").mkdir()
    # The allocator reserves addresses a gigabyte at a time, so this cap is not tight.
    caps = ["prlimit", f"--as={4 << 30}", "--cpu=60"]
    return Cipin(tmp_path / "work", prefix=caps, env={"PATH": "/usr/bin:/bin", "TMPDIR": str(tmp_path / "temp")})


def content(path):
    # A workbook also holds the time when it was written.
    return zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml") if path.suffix == ".xlsx" else path.read_bytes()


def timed(cipin, args):
    start = time.monotonic()
    cipin.run(*args)
    return time.monotonic() - start


def stop_after(job, seconds, stop):
    time.sleep(seconds)
    job.send_signal(stop)
    assert b"panicked" not in job.communicate()[1]
    return job.returncode


@pytest.mark.parametrize("name", WRITERS)
def test_a_stopped_command_leaves_the_old_file_or_the_new(cipin, name):
    args = WRITERS[name].split()
    duration, output = timed(cipin, args), cipin.folder / args[-1]
    whole, names, stopped = content(output), sorted(cipin.folder.iterdir()), 0
    for share in [0.1, 0.5, 0.9]:
        for stop in [signal.SIGINT, signal.SIGKILL]:
            output.write_text("old")
            status = stop_after(cipin.start(*args), share * duration, stop)
            stopped += status != 0
            assert (status != 0 and output.read_bytes() == b"old") or content(output) == whole
    assert stopped
    cipin.run(*args)
    assert sorted(cipin.folder.iterdir()) == names


def test_a_killed_add_leaves_the_old_result_or_the_new(cipin, counted):
    args = ["add", "result", "more.jsonl"]
    duration = timed(cipin, args)
    for share in [0.1, 0.3, 0.5, 0.7, 0.9]:
        shutil.rmtree(cipin.folder / "result")
        shutil.copytree(counted / "result", cipin.folder / "result")
        stop_after(cipin.start(*args), share * duration, signal.SIGKILL)
        cipin.run("top", "result")
        assert Result(cipin.folder / "result").manifest["documents"] in [10_000, 15_000]


@pytest.mark.parametrize("name", WRITERS)
def test_a_full_disk_leaves_the_old_file(cipin, name):
    args, output = WRITERS[name].replace(">", "\\>").rsplit(" ", 1)
    done = in_own_mounts(
        cipin,
        f"""mkdir disk; mount -t tmpfs -o size=4k none disk; echo old > disk/{output}
        "$0" {args} disk/{output} || echo "status $?"; ls -A disk; cat disk/{output}""",
    )
    assert done.stdout == f"status 1\n{output}\nold\n"
    assert "No space left" in done.stderr and "panicked" not in done.stderr


def test_add_on_a_full_disk_leaves_the_result(cipin):
    size = sum(file.stat().st_size for file in (cipin.folder / "result").rglob("*")) + (100 << 10)
    done = in_own_mounts(
        cipin,
        f"""mkdir disk; mount -t tmpfs -o size={size} none disk; cp -r result disk
        "$0" add disk/result more.jsonl || echo "status $?"; ls -A disk; diff -r result disk/result""",
    )
    assert (done.stdout, "No space left" in done.stderr) == ("status 1\nresult\n", True)


def test_every_command_refuses_a_damaged_result_or_record(cipin):
    part = "postings/part-r-00000.parquet"
    data = (cipin.folder / "result" / part).read_bytes()
    cipin.write(f"result/{part}", data[:99] + bytes([data[99] ^ 1]) + data[100:])
    cipin.write("corpus.jsonl", jsonl(articles(500)) + "{oops\n")
    for command in [*WRITERS.values(), "add result more.jsonl"]:
        cause = part if " result " in command else "corpus.jsonl:501"
        assert cause in cipin.run(*command.split(), status=1).stderr
    assert not list(cipin.folder.glob("out*"))


def sound_files():
    records = articles(30)
    texts, frame = [record["body"] for record in records], pd.DataFrame(records)

    def written(write):
        write(out := io.BytesIO())
        return out.getvalue()

    book, slides = xlwt.Workbook(), pptx.Presentation()
    sheet = book.add_sheet("a")
    for row, text in enumerate(["正文", *texts]):
        sheet.write(row, 0, text)
    slides.slides.add_slide(slides.slide_layouts[0]).shapes.title.text = texts[1]
    cues = [f"{n}\n00:00:01,000 --> 00:00:02,000\n{text}\n\n" for n, text in enumerate(texts, 1)]
    return {
        "pdf": pdf(texts, pageCompression=0),
        "docx": word(texts),
        "pptx": saved(slides),
        "xlsx": written(lambda out: frame.to_excel(out, index=False)),
        "xls": written(book.save),
        "parquet": written(frame.to_parquet),
        "html": frame.to_html().encode(),
        "xml": frame.to_xml().encode(),
        "json": f'{{"data": {{"items": {frame.to_json(orient="records", force_ascii=False)}}}}}'.encode(),
        "md": "\n\n".join(f"# [{text}](a)" for text in texts).encode(),
        "srt": "".join(cues).encode(),
        "csv.gz": gzip.compress(frame.to_csv().encode("gbk"), mtime=0),
    }


def damage(whole, rng):
    damaged = bytearray(whole[: rng.randrange(20, len(whole))] if rng.random() < 0.3 else whole)
    for _ in range(rng.choice([1, 5, 50])):
        damaged[rng.randrange(10, len(damaged))] = rng.randrange(256)
    return bytes(damaged)


def test_each_damaged_file_is_read_or_named(cipin):
    rng, names = random.Random(0), set()
    for kind, whole in sound_files().items():
        assert cipin.count(cipin.write(f"sound.{kind}", whole)).terms
        names |= {cipin.write(f"c/{number}.{kind}", damage(whole, rng)) for number in range(60)}
    result = cipin.count("c", "--skip-bad")
    sources, notices = set(result.column("source")), (result.path / "notices.jsonl").read_text()
    assert [name for name in names - sources if name not in notices] == []
