"""Runs a cipin-mapreduce job on Spark: spark_driver.py PROGRAM SPEC SPLITS PARTITIONS OUTCOMES [VARIABLE...]

Spark moves the frames that `protocol.rs` describes, and knows nothing of what they hold.
"""

# Spark 3.5 runs on Python 3.8, which cannot evaluate these annotations.
from __future__ import annotations

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, TYPE_CHECKING

from pyspark import SparkConf, SparkContext, SparkFiles

if TYPE_CHECKING:
    Frame = tuple[bytes, bytes]

PROGRAM, SPEC, SPLITS, PARTITIONS, OUTCOMES, *VARIABLES = sys.argv[1:]

# These may be credentials. They travel inside the tasks, because Spark shows its settings and leaves its files about.
ENVIRONMENT = {name: os.environ[name] for name in VARIABLES}

# Spark's own least overhead, and what PySpark's sorter holds before it spills.
JVM_MB, SORTER_MB = 384, 640


@contextlib.contextmanager
def task(kind: str, chunks: Iterable[bytes]) -> Iterator[IO[bytes]]:
    """A task's output. A task reads all its input before it writes, so one thread can do both in turn."""
    program = SparkFiles.get(PROGRAM)
    if not os.access(program, os.X_OK):
        os.chmod(program, 0o755)
    command = [program, "cipin-task", kind, SparkFiles.get(SPEC)]
    with tempfile.TemporaryFile() as log:
        environment = {**os.environ, **ENVIRONMENT}
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, env=environment)
        assert process.stdin and process.stdout
        try:
            # A task that stops reading has failed, and its status says so.
            with contextlib.suppress(BrokenPipeError), process.stdin:
                process.stdin.writelines(chunks)
            yield process.stdout
            if process.wait():
                log.seek(0)
                raise RuntimeError(f"status {process.returncode}: {log.read()[-8000:].decode(errors='replace')}")
        finally:
            process.kill()
            process.wait()


def read_sized(stream: IO[bytes]) -> bytes:
    return stream.read(int.from_bytes(stream.read(4), "big"))


def map_task(split: bytes) -> Iterator[Frame]:
    with task("map", [split]) as output:
        while key := read_sized(output):
            yield key, read_sized(output)


def partition(key: bytes) -> int:
    return 961 + 31 * int.from_bytes(key[:1], "big", signed=True) + key[1]


def reduce_task(frames: Iterable[Frame]) -> list[bytes]:
    chunks = (chunk for frame in frames for part in frame for chunk in (len(part).to_bytes(4, "big"), part))
    with task("reduce", chunks) as output:
        return [output.read()]


def report_progress(spark: SparkContext) -> None:
    tracker = spark.statusTracker()
    with contextlib.suppress(Exception):  # The context has stopped.
        while True:
            for stage in filter(None, map(tracker.getStageInfo, tracker.getActiveStageIds())):
                print("cipin-progress", stage.stageId, stage.numCompletedTasks / stage.numTasks, flush=True)
            time.sleep(0.5)


def settings() -> SparkConf:
    """The user's, with room beside an executor's heap for its tasks. YARN and Kubernetes kill one that takes more."""
    # This starts the JVM, without which SparkConf does not see what spark-submit was given.
    SparkContext.setSystemProperty("spark.ui.showConsoleProgress", "false")
    conf = SparkConf()
    budget_mb = json.loads(Path(SPLITS).with_name(SPEC).read_bytes())["memory"] >> 20
    tasks = int(conf.get("spark.executor.cores", "1"))
    conf.setIfMissing("spark.executor.memoryOverhead", f"{JVM_MB + tasks * (budget_mb + SORTER_MB)}m")
    conf.setIfMissing("spark.executor.extraJavaOptions", "-XX:TieredStopAtLevel=1")  # As in `spark.rs`.
    return conf.setIfMissing("spark.yarn.am.memoryOverhead", "1g")


def main() -> None:
    splits = Path(SPLITS).read_bytes().splitlines(keepends=True)
    with SparkContext(conf=settings()) as spark:
        threading.Thread(target=report_progress, args=[spark], daemon=True).start()
        frames = spark.parallelize(splits, len(splits)).flatMap(map_task)
        shuffled = frames.repartitionAndSortWithinPartitions(int(PARTITIONS), partition)
        Path(OUTCOMES).write_bytes(b"".join(shuffled.mapPartitions(reduce_task).collect()))


if __name__ == "__main__":
    main()
