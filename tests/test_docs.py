"""The commands that the docs and `--help` show, run as they stand."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import unicodedata

import pytest
from support import BUILT, ROOT, on_a_terminal

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def blocks(page, language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M))


def shell(script, folder):
    shutil.copytree(ROOT / "samples", folder / "samples", dirs_exist_ok=True)
    env = os.environ | {"PATH": f"{BUILT}:{os.environ['PATH']}"}
    subprocess.run(["bash", "-euo", "pipefail", "-c", script], cwd=folder, env=env, check=True)


@pytest.mark.parametrize("page", ["README.md", "README.zh-CN.md", "docs/guide.md"])
def test_a_pages_commands_work(page, tmp_path):
    script = blocks(ROOT / page, "sh").replace("cargo run --release --", "cipin").replace("scripts/test", "true")
    assert "cipin count" in script
    shell(script, tmp_path)


def test_the_guide_shows_what_its_commands_print(tmp_path):
    """A block without a language is what the last command before it prints on a terminal."""
    shutil.copytree(ROOT / "samples", tmp_path / "samples")
    shown = re.findall(
        r"^```sh\n((?:[^`]*\n)?)([^`\n]+)\n```\n\n```\n([^`]*)```", (ROOT / "docs/guide.md").read_text(), re.M
    )
    assert len(shown) == 5
    for before, command, output in shown:
        shell(before, tmp_path)
        printed = on_a_terminal(*shlex.split(command)[1:], "--quiet", cwd=tmp_path, NO_COLOR="1")
        assert printed.split() == output.split()


def test_both_guides_have_the_same_commands_and_output():
    pages = [(ROOT / "docs" / name).read_text() for name in ["guide.md", "guide.zh-CN.md"]]
    english, chinese = (page.split("```")[1::2] for page in pages)
    assert english == chinese != []


def test_the_python_pages_code_works(tmp_path):
    (tmp_path / "page.py").write_text(blocks(ROOT / "docs/python.md", "python"))
    shell(f"'{sys.executable}' page.py", tmp_path)


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text())]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []


def test_every_commands_help_has_examples_that_work(cipin):
    commands = re.findall(r"^  (\w+)  ", cipin.run("--help").stdout, re.M)
    assert len(commands) == 19
    for command in set(commands) - {"help"}:
        examples = cipin.run(command, "--help").stdout.split("\nExample")[1].split("\n", 1)[1]
        (cipin.folder / command).mkdir()
        files = (
            "cp samples/news.csv .; cp news.csv new.csv; mkdir classes; echo 猫 | tee words.txt notes.txt > classes/a"
        )
        results = "cipin count news.csv -o result; cp -r result today" if command != "count" else ""
        exported = "cipin export result --to seq -o exported" if command == "seq" else ""
        shell("\n".join([files, results, exported, examples]), cipin.folder / command)


def test_a_terminal_gets_aligned_columns_and_colour_unless_it_is_refused(news):
    assert "\x1b[" in on_a_terminal("top", news)
    lines = on_a_terminal("top", news, NO_COLOR="1").splitlines()
    widths = {sum(1 + (unicodedata.east_asian_width(c) == "W") for c in line) for line in lines}
    assert (len(lines), len(widths)) == (21, 1)
