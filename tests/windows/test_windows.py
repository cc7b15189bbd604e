"""What only Windows has. `scripts/test-windows` runs these under Wine, whose drive Z: is this machine's root."""

import shutil
import subprocess
import time

import cipin as library
from support import BINARY, ROOT, Cipin, Result
from transcripts import on_screen

NEWS = ROOT / "samples/news.csv"


def with_drive(path):
    return "Z:" + str(path).replace("/", "\\")


def test_a_result_is_the_one_that_linux_gives(cipin):
    assert (BINARY.parent / "cipin.exe").read_bytes().startswith(b"MZ")
    cipin.run("count", with_drive(NEWS), "-o", with_drive(cipin.folder / "结果 1"), "--split-size", "1K")
    ours, linux = Result(cipin.folder / "结果 1"), library.count(NEWS)
    assert ours.counts == Result(linux).counts
    assert library.open(ours).top() == linux.top()
    assert cipin.json("top", ROOT / "tests/fixtures/format-1", "-n", "1")[0]["term"] == "熊猫"


def test_backslashes_and_wildcards(cipin):
    cipin.write("年报/2020/000001.TXT", "熊猫", "gbk")
    cipin.write("年报/2021/000002.txt", "招商银行")
    result = cipin.count(r"年报\*\*.txt", "--path", r"{year}\{firm}.txt")
    assert result.column("source") == ["年报/2020/000001.TXT", "年报/2021/000002.txt"]
    assert result.column("year") == ["2020", "2021"]
    assert cipin.count("年报", "--exclude", r"2020\*").column("label") == ["2021"]
    # A pattern for terms is no pattern for files, even where a file fits it.
    cipin.write("银行.txt", "")
    assert [row["term"] for row in cipin.json("term", result, "*银行*")] == ["招商银行"]


def test_an_output_is_replaced_wherever_it_is(cipin):
    for _ in range(2):
        cipin.run("count", NEWS, "-o", "out", "--overwrite")
        cipin.run("vectors", "out", "-o", "m.npz", "--overwrite")
    cipin.run("merge", "out", "out", "-o", "out", "--overwrite")
    assert Result(cipin.folder / "out").manifest["documents"] == 64
    Cipin(cipin.folder / "out").run("count", NEWS, "-o", ".", "--overwrite")
    assert Result(cipin.folder / "out").manifest["documents"] == 32
    assert [file.name for file in cipin.folder.rglob("*") if file.name.startswith(".") or "replaced" in file.name] == []


def test_a_second_writer_is_refused_until_the_first_is_killed(cipin):
    first = cipin.start("count", "-", "-o", "out")
    while not list(cipin.folder.glob(".cipin-staging-*/*/draft")):
        assert first.poll() is None
        time.sleep(0.05)
    assert "another run" in cipin.run("count", NEWS, "-o", "out", status=1).stderr
    first.kill()
    first.wait()
    cipin.run("count", NEWS, "-o", "out")
    assert [file.name for file in cipin.folder.iterdir()] == ["out"]


def test_cmd_runs_a_command_of_the_guide_and_the_advice_of_an_error(cipin):
    shutil.copytree(ROOT / "samples/reports", cipin.folder / "reports")
    program = with_drive(BINARY.parent / "cipin.exe")
    cipin.write(
        "a.csv", "first text,second text\n" + "".join(f"熊猫喜欢吃竹子{n},高铁通到了县城{n}\n" for n in range(9))
    )
    advice = cipin.refuse("a.csv").split("as in ")[1].strip()
    lines = [f'{program} count reports --path "{{firm}}_{{year}}.txt" -o r', f"{program} count a.csv {advice} -o a"]
    subprocess.run(["wine", "cmd", "/c", cipin.write("run.bat", "\r\n".join(lines))], cwd=cipin.folder, check=True)
    assert Result(cipin.folder / "r").column("year") == ["2022", "2023"] * 2
    assert Result(cipin.folder / "a").manifest["documents"] == 9


def test_clusters_are_refused(cipin):
    assert "from Linux" in cipin.refuse(NEWS, "--engine", "spark")


def test_the_console_shows_chinese(news, tmp_path):
    assert "游客" in on_screen(f"cipin top {news.path} --content-words </dev/stdout", tmp_path)
