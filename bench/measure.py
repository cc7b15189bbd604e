"""Timing commands side by side, and the corpora that they run on."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import make_corpus

ROOT = Path(__file__).resolve().parent.parent
CIPIN = ROOT / "target/release/cipin"
EXAMPLES = ROOT / "target/release/examples"
PEERS = ROOT / "target/peers/release/examples"

Command = Sequence[str | Path]


@dataclass(order=True)
class Run:
    seconds: float
    peak_mib: int
    printed: bytes = field(compare=False)
    """The first megabyte of its standard output."""


def run(command: Command, env: Mapping[str, str] | None = None) -> Run:
    # GNU time stands between, because a child's peak memory would otherwise begin at this process's.
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile() as log, tempfile.TemporaryFile() as out:
        start = time.perf_counter()
        timed = ["/usr/bin/time", "-f", "%M", "-o", peak.name, *command]
        status = subprocess.call(timed, stdout=out, stderr=log, env={**os.environ, **(env or {})})
        seconds = time.perf_counter() - start
        if status:
            log.seek(0)
            raise SystemExit(f"{command} failed:\n{log.read()[-3000:].decode(errors='replace')}")
        out.seek(0)
        return Run(seconds, int(peak.read()) >> 10, out.read(1 << 20))


def documents(corpus: Path) -> list[dict[str, str]]:
    return list(map(json.loads, subprocess.check_output([EXAMPLES / "to_jsonl", corpus]).splitlines()))


def manifest(result: Path) -> Any:
    return json.loads((result / "manifest.json").read_text())


def check(holds: bool, claim: str) -> None:
    if not holds:
        raise SystemExit(f"the outputs are wrong; it should be that {claim}")


@dataclass
class Bench:
    work: Path
    source: Path
    repeats: int

    def out(self, name: str) -> Path:
        """Where a command may write. It is cleared before each run of that command."""
        return self.work / "out" / name

    def file(self, name: str, make: Callable[[Path], object]) -> Path:
        """An input that is made once and kept."""
        path, draft = self.work / name, self.work / f"draft-{name}"
        if not path.exists():
            make(draft)
            draft.rename(path)
        return path

    def corpus(self, mb: float) -> Path:
        return self.file(f"sogou-{mb}.txt", lambda path: make_corpus.write(path, mb, self.source))

    def dated_corpus(self, mb: float) -> Path:
        """The same documents as JSON Lines, with a date in 2020 and one of four sources."""

        def write(path: Path) -> None:
            with path.open("w") as file:
                for number, row in enumerate(documents(self.corpus(mb))):
                    date, source = f"2020-{number % 12 + 1:02}-{number % 28 + 1:02}", f"s{number % 4}"
                    print(json.dumps(row | {"date": date, "source": source}, ensure_ascii=False), file=file)

        return self.file(f"dated-{mb}.jsonl", write)

    def count(self, corpus: Path, name: str = "cipin", *options: str | Path) -> Command:
        return [CIPIN, "count", corpus, "-o", self.out(name), *options]

    def compare(
        self, title: str, commands: Mapping[str, Command], once: bool = False, env: Mapping[str, str] | None = None
    ) -> dict[str, Run]:
        """Runs the commands in turn, several times, and prints each one's best time as a multiple of the first's."""
        runs: dict[str, list[Run]] = {name: [] for name in commands}
        for _ in range(1 if once else self.repeats):
            for name, command in commands.items():
                # cipin's output follows -o, and a peer's has the peer's name.
                output = Path(command[command.index("-o") + 1]) if "-o" in command else self.out(name)
                if output.is_dir():
                    shutil.rmtree(output)
                output.unlink(missing_ok=True)
                runs[name].append(run(command, env))
        best = {name: min(own) for name, own in runs.items()}
        first = next(iter(best.values())).seconds
        print(f"\n{title}")
        for name, each in best.items():
            peak = max(one.peak_mib for one in runs[name])
            print(f"  {name:28} {each.seconds:8.3f} s {each.seconds / first:7.2f}x {peak:6} MiB", flush=True)
        return best
