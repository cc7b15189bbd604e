"""SequenceFiles against real Hadoop, and the library's examples against the count."""

import json
import subprocess

import pytest
from support import BUILT, ROOT, articles, hadoop_class_path, jsonl

GOLDEN = ROOT / "crates/cipin-writable/tests/golden/seq"


def records(cipin, folder):
    lines = cipin.run("seq", "cat", *sorted((cipin.folder / folder).glob("part-*"))).stdout.splitlines()
    return [tuple(json.loads(line).values()) for line in lines]


def vectors(cipin, folder):
    return {term: [(int(doc), tf) for doc, tf in vector.items()] for term, vector in records(cipin, folder)}


def test_hadoop_reads_what_we_write_with_every_codec_it_can_load(cipin):
    # A vector of 25,000 documents is larger than the chunks that Java takes for Snappy and LZ4.
    result = cipin.count(cipin.write("a.txt", "".join(f"猫 w{n % 50}\n" for n in range(25_000))))
    ways = [["--codec", "none"]]
    for codec in ["default", "deflate", "gzip", "bzip2", "snappy", "lz4"]:
        ways += [["--codec", codec], ["--codec", codec, "--by-record"]]
    for number, way in enumerate(ways):
        cipin.run("export", result, "--to", "seq", "-o", f"seq/{number}", *way)
    java = ["java", "-cp", hadoop_class_path(), ROOT / "tests/hadoop/ReadSeq.java"]
    lines = subprocess.check_output([*java, *(cipin.folder / "seq").glob("*/*f/part-*")], encoding="utf-8")
    read = {}
    for file, term, value in (line.split("\t") for line in lines.splitlines() if line.startswith("/")):
        read.setdefault(tuple(file.split("/")[-3:-1]), {})[term] = value
    tf = {term: "{" + ", ".join(f"{d}={n}" for d, n in pairs) + "}" for term, pairs in result.postings.items()}
    df = {term: str(row["df"]) for term, row in result.terms.items()}
    assert read == {(str(n), name): table for n in range(len(ways)) for name, table in [("tf", tf), ("df", df)]}


def test_an_export_in_zstd_reads_back(cipin, news):
    cipin.run("export", news, "--to", "seq", "--codec", "zstd", "-o", "seq")
    assert vectors(cipin, "seq/tf") == news.postings
    assert records(cipin, "seq/documents") == list(enumerate(news.column("id")))
    assert "already exists" in cipin.run("export", news, "--to", "seq", "-o", "seq", status=1).stderr


@pytest.mark.parametrize("name", ["big.block.lz4", "autosync.none", "nullkey.block.snappy", "empty.none"])
def test_cat_gives_hadoops_records(cipin, name):
    expected = (GOLDEN / f"{name.split('.')[0]}.jsonl").read_text().splitlines()
    printed = cipin.run("seq", "cat", GOLDEN / f"{name}.seq").stdout.splitlines()
    assert list(map(json.loads, printed)) == list(map(json.loads, expected))


def test_info_gives_the_header_and_errors_are_one_line(cipin):
    custom = GOLDEN / "terms.record.gzip.seq"
    [info] = cipin.json("seq", "info", custom)
    assert (info["value_class"], info["compression"], info["metadata"]["语料"]) == (
        "oracle.TermValue",
        "record",
        "搜狗 😀",
    )
    assert len(cipin.run("seq", "cat", "--raw", custom).stdout.splitlines()) == 180
    cut = cipin.write("cut.seq", (GOLDEN / "big.block.gzip.seq").read_bytes()[:-9])
    codec = cipin.write("lzop.seq", custom.read_bytes().replace(b"GzipCodec", b"LzopCodec"))
    for file, cause in [(custom, "oracle.TermValue"), (cut, "cut short"), (codec, "LzopCodec")]:
        [message] = cipin.run("seq", "cat", file, status=1).stderr.splitlines()
        assert cause in message


def sequence_file(value_class, pairs):
    def text(data):
        return bytes([len(data)]) + data

    def record(key, value):
        return len(text(key) + value).to_bytes(4, "big") + len(text(key)).to_bytes(4, "big") + text(key) + value

    classes = b"".join(text(f"org.apache.hadoop.io.{name}".encode()) for name in ["Text", value_class])
    return b"SEQ\6" + classes + bytes(6 + 16) + b"".join(record(key, write(text)) for key, write in pairs)


def test_a_sequence_file_is_a_corpus(cipin):
    body = "熊猫喜欢吃竹子".encode("gbk")
    values = {
        "Text": lambda text: text(body),
        "BytesWritable": lambda _: len(body).to_bytes(4, "big") + body,
        "MapWritable": lambda text: b"\0\0\0\0\1\x8c" + text(b"Content") + b"\x8c" + text(body),
    }
    for value_class, write in values.items():
        result = cipin.count(cipin.write("part-00000", sequence_file(value_class, [(b"k1", write)])))
        assert (result.column("id"), set(result.terms)) == (["k1"], {"熊猫", "喜欢", "吃", "竹子"})
    assert "oracle.TermValue" in cipin.refuse(GOLDEN / "terms.none.seq", "--format", "seq")


def example(cipin, name, *args):
    subprocess.run([BUILT / "examples" / name, *args], cwd=cipin.folder, check=True)


def text_output(folder):
    return [line.split("\t") for part in sorted(folder.glob("part-*")) for line in part.read_text().splitlines()]


def test_word_count(cipin):
    example(cipin, "word_count", cipin.write("a.txt", "b a\nb\n"), "out")
    assert text_output(cipin.folder / "out") == [["a", "1"], ["b", "2"]]


def test_term_vectors_equals_the_count(cipin):
    result = cipin.count(cipin.write("a.jsonl", jsonl(articles(8000))))
    example(cipin, "term_vectors", "a.jsonl", "-o", "out", "--memory", "32M")
    assert vectors(cipin, "out/tf") == result.postings
    assert dict(text_output(cipin.folder / "out/df")) == {term: str(row["df"]) for term, row in result.terms.items()}


def test_headline_words_parts_the_fields(cipin):
    text = "#北京/ns 大雪/n\n北京/ns 下/v 了/u 大雪/n 。/w\n#大雪/n 停/v\n15/m 点/q 停/v 了/u\n"
    example(cipin, "headline_words", cipin.write("a.txt", text, "gbk"), "-o", "out")
    assert (cipin.folder / "out/part-r-00000").read_text() == "停\t1\t0.25\n北京\t1\t0.25\n大雪\t2\t0.5\n"
    body = cipin.count("a.txt").path / "body.tsv"
    assert (cipin.folder / "out/part-r-00001").read_text().splitlines() == sorted(body.read_text().splitlines()[1:])
    assert (cipin.folder / "out/_SUCCESS").exists()
