"""The commands on a page of the docs, run as a reader would type them."""

import contextlib
import fcntl
import os
import pty
import re
import shutil
import struct
import subprocess
import termios

from support import BUILT, ROOT


def blocks(page, languages):
    return re.findall(rf"^```({languages})\n(.*?)^```", page.read_text(), re.S | re.M)


def shell(script, folder, **streams):
    shutil.copytree(ROOT / "samples", folder / "samples", dirs_exist_ok=True)
    # A dumb terminal gets no colour and no progress bar.
    env = os.environ | {"PATH": f"{BUILT}:{os.environ['PATH']}", "TERM": "dumb"}
    return subprocess.Popen(["bash", "-euo", "pipefail", "-c", script], cwd=folder, env=env, **streams)


def on_screen(command, folder):
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 50, 120, 0, 0))
    process, shown = shell(command, folder, stdout=terminal, stderr=terminal), b""
    os.close(terminal)
    # Reading fails when the command has ended.
    with contextlib.suppress(OSError):
        while chunk := os.read(screen, 4096):
            shown += chunk
    os.close(screen)
    assert process.wait() == 0, shown.decode()
    lines = re.sub(r"in \d+\.\d s", "in 0.0 s", shown.decode()).rstrip().splitlines()
    return "".join(f"{line.rstrip()}\n" for line in lines)


def transcripts(page, folder):
    """Runs a page's `sh` and `console` blocks in order. Gives each of the latter as it stands and as it came out."""
    for language, text in blocks(page, "sh|console"):
        if language == "sh":
            on_screen(text.replace("cargo run --release --", "cipin").replace("scripts/test", "true"), folder)
        else:
            commands = re.findall(r"^\$ (.*)", text, re.M)
            yield text, "".join(f"$ {command}\n{on_screen(command, folder)}" for command in commands)
