"""Builds this system's wheel and an archive of its command into dist/, and tries the wheel in a new environment."""

import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DIST = ROOT / "dist"
IS_WINDOWS = os.name == "nt"

TRIAL = """
import sys, cipin
by_command, by_python = cipin.open("result"), cipin.count(sys.argv[1])
assert len(by_python) == 32 and by_python.terms() == by_command.terms()
"""


def run(*command: str | Path, folder: Path) -> None:
    subprocess.run(command, cwd=folder, check=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", work, ".", folder=ROOT)
        [wheel] = work.glob("*.whl")

        venv.create(work / "venv", with_pip=True)
        programs = work / "venv" / ("Scripts" if IS_WINDOWS else "bin")
        command, sample = programs / ("cipin.exe" if IS_WINDOWS else "cipin"), ROOT / "samples/news.csv"
        run(programs / "python", "-m", "pip", "install", "--quiet", wheel, folder=work)
        run(command, "count", sample, "-o", "result", folder=work)
        run(programs / "python", "-c", TRIAL, sample, folder=work)

        (work / "cipin").mkdir()
        for file in [command, ROOT / "LICENSE", ROOT / "README.md", ROOT / "README.zh-CN.md"]:
            shutil.copy(file, work / "cipin")
        _, version, *_, system = wheel.stem.split("-")
        DIST.mkdir(exist_ok=True)
        shutil.make_archive(str(DIST / f"cipin-{version}-{system}"), "zip" if IS_WINDOWS else "gztar", work, "cipin")
        shutil.copy(wheel, DIST)


if __name__ == "__main__":
    main()
