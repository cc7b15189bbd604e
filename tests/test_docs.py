"""The commands that the docs and `--help` show, run as they stand."""

import doctest
import re
import shutil
import unicodedata

import pytest
from support import ROOT, on_a_terminal
from transcripts import blocks, on_screen, transcripts

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "console")], ids=lambda page: page.name)
def test_a_page_shows_what_its_commands_print(page, tmp_path):
    shown, printed = zip(*transcripts(page, tmp_path), strict=True)
    assert "".join(shown) == "".join(printed)


def test_both_guides_have_the_same_commands_and_output():
    pages = [(ROOT / "docs" / name).read_text() for name in ["guide.md", "guide.zh-CN.md"]]
    english, chinese = (page.split("```")[1::2] for page in pages)
    assert english == chinese != []


def test_the_python_page_shows_what_its_code_gives(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "samples", tmp_path / "samples")
    monkeypatch.chdir(tmp_path)
    session = "".join(text for _, text in blocks(ROOT / "docs/python.md", "pycon"))
    examples = doctest.DocTestParser().get_doctest(session, {}, "python.md", None, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples)
    assert outcome.attempted > 0 == outcome.failed


def test_links_lead_somewhere():
    def exists(page, file, anchor):
        target = page.parent / file if file else page
        if not anchor:
            return target.exists()
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
        return anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]

    link = r"\]\((?!https:)([^)#]*)#?([^)]*)\)"
    links = [(page, *parts) for page in PAGES for parts in re.findall(link, page.read_text())]
    assert links
    assert [link for link in links if not exists(*link)] == []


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
        on_screen("\n".join([files, results, exported, examples]), cipin.folder / command)


def test_a_terminal_gets_aligned_columns_and_colour_unless_it_is_refused(news):
    assert "\x1b[" in on_a_terminal("top", news)
    lines = on_a_terminal("top", news, NO_COLOR="1").splitlines()
    widths = {sum(1 + (unicodedata.east_asian_width(c) == "W") for c in line) for line in lines}
    assert (len(lines), len(widths)) == (21, 1)
