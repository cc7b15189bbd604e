"""Stands in for spark-submit, and runs every map task anew for each of two reducers.

The second time, the file in `HIDDEN` cannot be opened.
"""

import io
import os
import subprocess
import sys
from pathlib import Path

program, spec, splits, _, outcomes = sys.argv[-5:]
folder = Path(splits).parent


def task(kind, given):
    return subprocess.check_output([folder / program, "cipin-task", kind, folder / spec], input=given)


def frames(output):
    stream = io.BytesIO(output)

    def sized():
        size = stream.read(4)
        return size + stream.read(int.from_bytes(size, "big"))

    while key := sized():
        yield key, sized()


answers = []
for partition in range(2):
    if partition and os.environ["HIDDEN"]:
        os.chmod(os.environ["HIDDEN"], 0)
    mapped = sorted(frames(task("map", Path(splits).read_bytes())))
    # A key's second byte, after the four of its length, is its partition.
    answers.append(task("reduce", b"".join(key + value for key, value in mapped if key[5] == partition)))
Path(outcomes).write_bytes(b"".join(answers))
