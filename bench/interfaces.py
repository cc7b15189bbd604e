"""Each feature through the command, Rust and Python. All three must give the same number of rows."""

import shutil
import subprocess
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import cipin
from measure import CIPIN, EXAMPLES, Bench, check, manifest

WORD = "我们"

Times = Iterator[tuple[str, float, int]]
"""Each feature's name, seconds and rows."""


def through_rust(corpus: Path, out: Path) -> Times:
    for line in subprocess.check_output([EXAMPLES / "time_each", corpus, WORD, out], text=True).splitlines():
        name, seconds, rows = line.split("\t")
        yield name, float(seconds), int(rows)


def through_the_command(corpus: Path, out: Path) -> Times:
    commands = {
        "count": f"count {corpus} -o result",
        "read": f"read {corpus}",
        "top": "top result",
        "top by month": "top result --by month",
        "top where": "top result --where month<=2020-06",
        "term": f"term result {WORD}",
        "table": f"table result --words {WORD}",
        "keywords": "keywords result",
        "keywords by month": "keywords result --by month",
        "vectors": "vectors result -o m.npz",
        "cloud": "cloud result -o cloud.svg",
        "report": "report result -o report.html",
        "merge": "merge result -o merged",
        "discover": f"discover {corpus}",
        "pairs": f"pairs {corpus}",
        "context": f"context {corpus} --word {WORD}",
    }

    def rows(name: str, written: Path) -> int:
        if name in ["count", "merge"]:
            return int(manifest(written)["documents"])
        if name in ["cloud", "report"]:
            return written.read_text().count("<text")
        if name == "vectors":
            return (out / "m.npz.terms.txt").read_bytes().count(b"\n")
        return (out / "printed").read_bytes().count(b"\n") - (name != "read")

    for name, command in commands.items():
        with (out / "printed").open("wb") as printed:
            start = time.perf_counter()
            subprocess.run([CIPIN, *command.split()], cwd=out, stdout=printed, stderr=subprocess.DEVNULL, check=True)
        yield name, time.perf_counter() - start, rows(name, out / command.split()[-1])


def through_python(corpus: Path, out: Path) -> Times:
    def result() -> cipin.Result:
        return cipin.open(out / "result")

    def report() -> int:
        result().report(out / "report.html")
        return (out / "report.html").read_text().count("<text")

    features: dict[str, Callable[[], int]] = {
        "count": lambda: len(cipin.count(corpus, out / "result")),
        "read": lambda: len(cipin.read(corpus)),
        "top": lambda: len(result().top()),
        "top by month": lambda: len(result().top(by="month")),
        "top where": lambda: len(result().top(where="month<=2020-06")),
        "term": lambda: len(result().term(WORD)),
        "table": lambda: len(result().table(WORD) or ()),
        "keywords": lambda: len(result().keywords()),
        "keywords by month": lambda: len(result().keywords(by="month")),
        "vectors": lambda: len(result().vectors()[1]),
        "cloud": lambda: result().cloud().count("<text"),
        "report": report,
        "merge": lambda: len(cipin.merge([result()], out / "merged")),
        "discover": lambda: len(cipin.discover(corpus)),
        "pairs": lambda: len(cipin.pairs(corpus)),
        "context": lambda: len(cipin.context(corpus, WORD)),
    }
    for name, feature in features.items():
        start = time.perf_counter()
        with warnings.catch_warnings(record=True):
            rows = feature()
        yield name, time.perf_counter() - start, rows


def interfaces(bench: Bench) -> None:
    ways, out = [through_the_command, through_rust, through_python], bench.out("interfaces")
    for mb in [1, 68]:
        corpus = bench.dated_corpus(mb)
        best: dict[str, list[float]] = {}
        answers: dict[str, set[int]] = {}
        for _ in range(bench.repeats):
            for place, way in enumerate(ways):
                shutil.rmtree(out, ignore_errors=True)
                out.mkdir()
                for name, seconds, rows in way(corpus, out):
                    times = best.setdefault(name, [float("inf")] * len(ways))
                    times[place] = min(times[place], seconds)
                    answers.setdefault(name, set()).add(rows)
        print(f"\n{corpus.stat().st_size / 1e6:.0f} MB of JSON Lines, in ms: the command, Rust, Python; and the rows")
        for name, times in best.items():
            check(len(answers[name]) == 1 and 0 not in answers[name], f"{name} gives some rows, not {answers[name]}")
            print(f"  {name:20}", *(f"{1000 * seconds:7.0f}" for seconds in times), f"{min(answers[name]):10,}")
