"""maturin, with the native `cipin` command added to the wheel.

maturin builds either a module or a program. A Python entry point could not stand in for the program, because a
cluster's workers are sent the executable itself.
"""

import json
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import maturin

SCRIPTS = Path(__file__).parent / "data" / "scripts"
SCRIPTS.mkdir(parents=True, exist_ok=True)


def with_command(build: Callable[..., str]) -> Callable[..., str]:
    def hook(*args: Any, **kwargs: Any) -> str:
        cargo = [
            "cargo",
            "build",
            "--release",
            "--locked",
            "--bin",
            "cipin",
            "--message-format=json-render-diagnostics",
        ]
        messages = map(json.loads, subprocess.check_output(cargo).splitlines())
        shutil.copy(next(message["executable"] for message in messages if message.get("executable")), SCRIPTS)
        return build(*args, **kwargs)

    return hook


build_wheel = with_command(maturin.build_wheel)
build_editable = with_command(maturin.build_editable)
build_sdist = maturin.build_sdist
prepare_metadata_for_build_wheel = maturin.prepare_metadata_for_build_wheel
prepare_metadata_for_build_editable = maturin.prepare_metadata_for_build_editable
