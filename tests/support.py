"""Running the real binary, and reading its results with pyarrow."""

import fcntl
import itertools
import json
import os
import pty
import random
import struct
import subprocess
import termios
from pathlib import Path

import pyarrow.parquet as pq

ROOT = Path(__file__).resolve().parent.parent
BUILT = Path(os.environ.get("CIPIN_BUILT", ROOT / "target/release"))
BINARY = BUILT / "cipin"
# gensim has no build for our Python, so scripts/setup installs it for this one.
SYSTEM_PYTHON = "/usr/bin/python3"


class Result:
    def __init__(self, path, summary=""):
        self.path = Path(path)
        self.summary = summary

    def __fspath__(self):
        return str(self.path)

    @property
    def manifest(self):
        return json.loads((self.path / "manifest.json").read_text())

    def rows(self, table):
        rows = pq.read_table(self.path / table).to_pylist()
        return sorted(rows, key=lambda row: next(iter(row.values())))

    @property
    def terms(self):
        return {row.pop("term"): row for row in self.rows("terms")}

    @property
    def postings(self):
        postings = {}
        for row in self.rows("postings"):
            postings.setdefault(row["term"], []).extend(zip(row["docs"], row["tfs"], strict=True))
        return postings

    def column(self, name):
        return [row[name] for row in self.rows("documents")]

    @property
    def counts(self):
        """All that does not depend on how the documents were stored."""
        tables = {file.name: file.read_text() for file in self.path.glob("*.tsv")}
        return self.terms, self.postings, tables, self.column("length")

    @property
    def content(self):
        return self.counts, self.rows("postings"), self.rows("documents")


class Cipin:
    """Runs the command in a scratch folder."""

    def __init__(self, folder, prefix=(), env=None):
        self.folder = folder
        self.prefix = list(prefix)
        self.env = env
        self.numbers = itertools.count()

    def write(self, name, content, encoding="utf-8"):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return name

    def start(self, *args, **options):
        command = [*self.prefix, BINARY, *(arg if isinstance(arg, os.PathLike) else str(arg) for arg in args)]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.PIPE} | options
        return subprocess.Popen(command, cwd=self.folder, env=self.env, **options)

    def run(self, *args, stdin=b"", status=0):
        process = self.start(*args)
        out, err = process.communicate(stdin if isinstance(stdin, bytes) else stdin.encode(), timeout=600)
        assert process.returncode == status, err.decode()
        assert b"panicked" not in err
        return subprocess.CompletedProcess(args, status, out.decode(), err.decode())

    def json(self, *args, stdin=b""):
        return [json.loads(line) for line in self.run(*args, "--json", stdin=stdin).stdout.split("\n") if line]

    def count(self, *args, stdin=b"", command="count"):
        output = f"result{next(self.numbers)}"
        return Result(self.folder / output, self.run(command, *args, "-o", output, stdin=stdin).stderr)

    def refuse(self, *args, stdin=b"", status=1, command="count"):
        """The message of a command that must fail and leave nothing behind."""
        before = sorted(self.folder.iterdir())
        message = self.run(command, *args, "-o", "refused", stdin=stdin, status=status).stderr
        assert sorted(self.folder.iterdir()) == before
        return message


def in_own_mounts(cipin, script):
    """Runs a shell script that may mount things, which nothing else then sees. Its `$0` is the command."""
    command = ["unshare", "--mount", "--map-root-user", "sh", "-ec", script, BINARY]
    return subprocess.run(command, cwd=cipin.folder, capture_output=True, text=True)


def on_a_terminal(*args, cwd=None, **env):
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 50, 120, 0, 0))
    env = {"TERM": "xterm"} | env
    subprocess.run([BINARY, *args], stdout=terminal, stderr=terminal, cwd=cwd, env=env, check=True)
    return os.read(screen, 1 << 16).decode()


def jsonl(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def sogou(records):
    return "".join(
        f"<doc>\n<url>http://example.org/?a=1&b=2</url>\n<docno>{r['id']}</docno>\n"
        f"<contenttitle>{r['title']}</contenttitle>\n<content>{r['body']}</content>\n</doc>\n"
        for r in records
    )


def articles(count, seed=0):
    """Documents made of the sample's clauses, each with a few words of its own."""
    text = (ROOT / "samples/news.csv").read_text()
    clauses = [c for c in text.replace("。", "，").split("，") if not set(c) & set('\n",')]
    rng = random.Random(seed)
    return [
        {
            "id": f"d{n}",
            "label": rng.choice("甲乙丙"),
            "title": rng.choice(clauses),
            "body": "，".join(rng.choices(clauses, k=rng.randrange(12))) + f" w{rng.randrange(count)}",
        }
        for n in range(count)
    ]


def dated_articles(count, seed=0):
    """With a source, a number and, for most, a date in one of five months that leave a gap."""
    rng, months = random.Random(seed), ["2019-11", "2019-12", "2020-01", "2020-03", "2020-04"]
    return [
        record
        | {
            "date": f"{rng.choice(months)}-{rng.randrange(10, 29)}" if rng.random() < 0.9 else "",
            "source": rng.choice(["新华社", "人民网", "中新网"]),
            "likes": rng.choice([0, 2, 9, 10, 100]),
        }
        for record in articles(count, seed)
    ]


def hadoop_class_path():
    """Written by scripts/setup."""
    return (ROOT / "target/hadoop-class-path").read_text().strip()
