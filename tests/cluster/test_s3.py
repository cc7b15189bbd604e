"""Input and output on a real S3 server."""

import contextlib
import http.client
import http.server
import io
import os
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import ROOT, Cipin, Result, articles, jsonl

RECORDS = articles(40_000)


@pytest.fixture
def cipin(tmp_path, s3):
    return Cipin(tmp_path, env=os.environ | s3.env)


@pytest.fixture(scope="module")
def corpus(s3):
    table = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(RECORDS[:5000]), table, row_group_size=500)
    s3.put("语料 a+b/1.jsonl", jsonl(RECORDS).encode())
    s3.put("语料 a+b/more/2.parquet", table.getvalue())
    return "s3://bucket/语料 a+b"


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    cipin = Cipin(tmp_path_factory.mktemp("expected"))
    return cipin.count(cipin.write("all.jsonl", jsonl(RECORDS + RECORDS[:5000])))


def test_every_command_reads_and_writes_s3(cipin, s3, corpus, expected):
    for scheme in ["s3", "s3a", "s3"]:
        cipin.run("count", corpus, "-o", f"{scheme}://bucket/work/result", "--overwrite")
    remote = "s3://bucket/work/result"
    assert Result(s3.download("work/result", cipin.folder / "got")).counts == expected.counts
    assert "--overwrite" in cipin.run("count", corpus, "-o", remote, status=1).stderr
    for command, *options in [["top"], ["term", "熊猫"], ["keywords", "--by-label"]]:
        assert cipin.run(command, remote, *options).stdout == cipin.run(command, expected, *options).stdout
    # This matrix is larger than one part of an upload.
    cipin.run("vectors", remote, "-o", "s3://bucket/work/m.libsvm")
    cipin.run("vectors", expected, "-o", "m.libsvm")
    matrix = s3.files.open_input_file("bucket/work/m.libsvm").read()
    assert len(matrix) > 8 << 20 and matrix == (cipin.folder / "m.libsvm").read_bytes()
    cipin.run("export", remote, "--to", "seq", "-o", "s3://bucket/work/seq")
    cipin.run("report", remote, "-o", "s3://bucket/work/report.html")
    cipin.run("add", remote, ROOT / "samples/news.csv")
    assert not [key for key in s3.keys("work") if "staging" in key or "replaced" in key]


def test_a_listing_has_many_pages(cipin, s3):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: s3.put(f"many/{n}.txt", f"w{n}".encode()), range(1100)))
    assert len(cipin.count("s3://bucket/many").terms) == 1100


def test_a_result_needs_its_manifest(cipin, s3):
    cipin.run("count", ROOT / "samples/news.csv", "-o", "s3://bucket/headless")
    s3.files.delete_file("bucket/headless/manifest.json")
    assert "no manifest.json" in cipin.run("top", "s3://bucket/headless", status=1).stderr


def test_an_output_has_one_writer(cipin):
    first = cipin.start("count", "-", "-o", "s3://bucket/busy")
    # A pipe holds less than this, so the write returns only once the count is reading.
    first.stdin.write(b"word\n" * 100_000)
    second = cipin.run("count", ROOT / "samples/news.csv", "-o", "s3://bucket/busy", status=1)
    assert "another run is writing it" in second.stderr
    assert first.communicate() and first.returncode == 0


@pytest.mark.parametrize(
    ("change", "path", "cause"),
    [
        ({"AWS_SECRET_ACCESS_KEY": "a-wrong-secret"}, "bucket/ready", "S3 refused it"),
        ({"AWS_ACCESS_KEY_ID": None, "AWS_SECRET_ACCESS_KEY": None}, "bucket/ready", "needs credentials"),
        ({}, "bucket/missing", "no such file"),
        ({}, "missing/a.txt", "no such bucket"),
    ],
)
def test_errors_name_the_cause_and_no_key(cipin, s3, change, path, cause):
    cipin.env = {name: value for name, value in (cipin.env | change).items() if value is not None}
    message = cipin.refuse(f"s3://{path}")
    assert cause in message and s3.key not in message and "secret" not in message


@contextlib.contextmanager
def unsteady_proxy(port, log):
    """Passes requests on, but refuses some as S3 does when it is busy, and breaks off some answers."""
    rng = random.Random(0)

    class Handler(http.server.BaseHTTPRequestHandler):
        def answer(self):
            body, chance = self.rfile.read(int(self.headers.get("Content-Length", 0))), rng.random()
            if chance < 0.1:
                log.append(("refused", self.path))
                return self.send_error(503 if chance < 0.05 else 500)
            server = http.client.HTTPConnection("127.0.0.1", port)
            server.request(self.command, self.path, body, self.headers)
            response = server.getresponse()
            log.append((self.command, self.path))
            self.send_response_only(response.status)
            for name, value in response.getheaders():
                if name != "Transfer-Encoding":
                    self.send_header(name, value)
            self.end_headers()
            content = response.read()
            is_broken = response.status == 206 and chance < 0.3
            log.extend([("broken", self.path)] * is_broken)
            with contextlib.suppress(ConnectionError):
                self.wfile.write(content[: len(content) // 2] if is_broken else content)

        do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = answer

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{proxy.server_port}"
        proxy.shutdown()


def test_requests_are_retried_and_the_manifest_comes_last(cipin, s3, corpus, expected):
    log = []
    with unsteady_proxy(s3.port, log) as endpoint:
        cipin.env["AWS_ENDPOINT_URL"] = endpoint
        cipin.run("count", corpus, "-o", "s3://bucket/retried")
    assert Result(s3.download("retried", cipin.folder / "got")).counts == expected.counts
    assert {"refused", "broken"} <= {what for what, _ in log}
    written = [path for what, path in log if what == "PUT" and path.startswith("/bucket/retried/")]
    assert written[-1].endswith("manifest.json") and len(written) > 5


def holds(file, text):
    # The engine is still clearing the job's files away.
    with contextlib.suppress(FileNotFoundError):
        return file.is_file() and file.stat().st_size < 20 << 20 and text.encode() in file.read_bytes()


@pytest.mark.parametrize("name", ["spark", pytest.param("hadoop", marks=pytest.mark.slow)])
def test_clusters_read_and_write_s3(request, cipin, s3, corpus, expected, name):
    """The engines were started without any AWS variable, so the workers must get them from the client."""
    engine = request.getfixturevalue(name)
    cipin.env |= engine.env
    job, command_lines = cipin.start("count", corpus, "-o", f"s3://bucket/{name}", *engine.options), set()
    while job.poll() is None:
        for top in [psutil.Process(job.pid), *filter(psutil.Process.is_running, engine.processes)]:
            with contextlib.suppress(psutil.Error):
                command_lines.update(" ".join(child.cmdline()) for child in top.children(recursive=True))
        psutil.time.sleep(0.1)
    assert job.returncode == 0, job.stderr.read().decode()
    result = Result(s3.download(name, cipin.folder / "got"))
    assert result.counts == expected.counts
    assert any("cipin-worker" in line for line in command_lines)
    assert s3.secret not in "".join(command_lines) + str(result.manifest)
    # Hadoop keeps the job's own file where only the submitter may read it: in a folder on HDFS, and in a local cache.
    holders = [file for file in engine.folder.rglob("*") if holds(file, s3.secret)]
    assert not [file for file in holders if not {"dfs", "usercache"} & set(file.parts)]
