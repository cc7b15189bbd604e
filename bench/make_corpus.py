#!/usr/bin/env python3
"""Write a benchmark corpus of any size from real articles. The same arguments give the same bytes.

    make_corpus.py OUT --mb 3400 [--format sogou|jsonl] [--source CORPUS]

The source is any corpus that cipin reads. The first pass over it is the real text. Later passes redraw every number
and insert invented names and codes, so that the vocabulary keeps growing as a real crawl's does.
The sogou format imitates the Sogou news corpus: GB18030, full-width ASCII, U+E40C between paragraphs.
"""

import argparse
import itertools
import json
import random
import re
import string
import subprocess
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCE = ROOT / "samples/news.csv"
SURNAMES = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董潘袁蔡蒋余杜叶程魏苏吕丁"
GIVEN = (
    "伟芳娜敏静丽强磊军洋勇艳杰娟涛明超秀霞平刚桂英华玉萍红玲芬燕彬鹏辉琳晨宇浩欣怡轩涵博睿泽瑶琪婷雪梅松柏峰岩斌龙凤"
)
DIGITS = re.compile(r"[0-9]+")
ASCII = re.compile(r"[ -~\xa0\n]+")
WIDE = {c: c + 0xFEE0 for c in range(0x21, 0x7F)} | {0x20: 0x3000, 0xA0: 0x3000, 0x0A: 0xE40C}


def invent(rng: random.Random) -> str:
    if rng.random() < 0.7:
        return rng.choice(SURNAMES) + "".join(rng.choices(GIVEN, k=2))
    return "".join(rng.choices(string.ascii_letters, k=rng.randint(2, 6)))


def vary(text: str, rng: random.Random) -> str:
    text = DIGITS.sub(lambda m: str(rng.randrange(10 ** len(m[0]))), text)
    sentences = text.split("。")
    for i in rng.sample(range(len(sentences)), len(sentences) // 6):
        sentences[i] = f"{invent(rng)}，{sentences[i]}"
    return "。".join(sentences)


def articles(source: Path) -> Iterator[tuple[str, str]]:
    lines = subprocess.check_output([ROOT / "target/release/examples/to_jsonl", source]).splitlines()
    real = [(row["title"], row["body"]) for row in map(json.loads, lines)]
    rng = random.Random(0)
    rng.shuffle(real)
    yield from real
    while True:
        rng.shuffle(real)
        yield from ((vary(title, rng), vary(body, rng)) for title, body in real)


def sogou(number: int, title: str, body: str) -> bytes:
    title, body = (ASCII.sub(lambda m: m[0].translate(WIDE), t.replace("\r", "")) for t in (title, body))
    return (
        f"<doc>\n<url>http://news.example.com/n{number}.shtml</url>\n<docno>{number:032x}</docno>\n"
        f"<contenttitle>{title}</contenttitle>\n<content>{body}</content>\n</doc>\n"
    ).encode("gb18030")


def jsonl(number: int, title: str, body: str) -> bytes:
    return (json.dumps({"id": f"{number:032x}", "title": title, "body": body}, ensure_ascii=False) + "\n").encode()


def write(out: Path, mb: float, source: Path, format: str = "sogou") -> None:
    record, written = {"sogou": sogou, "jsonl": jsonl}[format], 0
    with out.open("wb") as file:
        for number, (title, body) in zip(itertools.count(1), articles(source)):
            written += file.write(record(number, title, body))
            if written >= mb * 1e6:
                return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--mb", type=float, required=True)
    parser.add_argument("--format", choices=["sogou", "jsonl"], default="sogou")
    parser.add_argument("--source", type=Path, default=SOURCE)
    write(**vars(parser.parse_args()))


if __name__ == "__main__":
    main()
