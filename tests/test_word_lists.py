"""Word lists in every shape, and what the command and Python do with them."""

import json
import pickle

import cipin as package
import openpyxl
import pandas as pd
import pytest
from office_files import saved
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from support import ROOT, articles

ENTRIES = [("大数据", "技术"), ("云计算", "技术"), ("区块链", "技术"), ("碳达峰", "环境"), ("碳中和", "环境")]
WORDS = [word for word, _ in ENTRIES]
BY_CATEGORY = {"技术": WORDS[:3], "环境": WORDS[3:]}


def lines(template):
    return "".join(template.format(*entry, n=n + 1) + "\r\n" for n, entry in enumerate(ENTRIES))


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return saved(book)


WITH_CATEGORIES = {
    "commas.txt": lines("{0},{1}"),
    "tabs.txt": lines("{0}\t{1}"),
    "spaces.txt": lines("{0} {1}"),
    "turned.csv": lines("{1},{0}"),
    "quoted.csv": '"","词语","类别"\n' + lines('"{n}","{0}","{1}"'),
    "wide.csv": "序号,词语,词性种类,词义数,情感分类,强度,极性\n" + lines("{n},{0},noun,1,{1},5,0"),
    "other-names.csv": "名称,方向,权重\n" + lines("{0},{1},{n}"),
    "cells.csv": "类别,关键词\n技术,大数据、云计算、区块链\n环境,碳达峰、碳中和\n",
    "records.json": json.dumps([{"word": word, "class": category} for word, category in ENTRIES]),
    "rows.xlsx": workbook([["词语", "类别"], *ENTRIES]),
    "merged.xlsx": workbook(
        [["维度", "特征词"], ["技术", WORDS[0]], [None, WORDS[1]], [None, WORDS[2]]]
        + [["环境", WORDS[3]], [None, WORDS[4]]]
    ),
    "lists.json": json.dumps(BY_CATEGORY),
    "titled.xlsx": workbook([["表1 特征词"], [], ["词语", "类别"], *ENTRIES]),
}
ONLY_LEXICONS = {
    "columns.xlsx": workbook([["技术", "环境"], ["大数据", "碳达峰"], ["云计算", "碳中和"], ["区块链"]]),
    "columns.csv": "技术,环境\n大数据,碳达峰\n云计算,碳中和\n区块链,\n",
    "titled-columns.csv": "表1 特征词,\n技术,环境\n大数据,碳达峰\n云计算,碳中和\n区块链,\n",
    "headed.txt": "技术：大数据、云计算、区块链\n环境：碳达峰、碳中和\n",
}
WITHOUT_CATEGORIES = {
    "lines.txt": lines(" {0} "),
    "jieba.txt": lines("{0} {n} nz"),
    "hanlp.txt": lines("{0} nz {n} v 1"),
    "figures.csv": lines("{0},{n}"),
    "spaces.txt": "大数据 云计算　区块链\n碳达峰 碳中和",
    "commas.txt": "大数据，云计算, 区块链\n碳达峰、碳中和、",
    "array.json": json.dumps(WORDS, indent=1),
    "header.csv": "word\n" + lines("{0}"),
}


def settings(cipin, name, content, option):
    cipin.write(name, content, "gbk" if name.endswith("csv") else "utf-8-sig")
    return package.Analyzer(**{option: cipin.folder / name}).settings


@pytest.mark.parametrize(
    ("name", "content"), (WITH_CATEGORIES | ONLY_LEXICONS).items(), ids=lambda value: ascii(value)[:16]
)
def test_lexicons_with_categories(cipin, name, content):
    assert [tuple(entry.values()) for entry in settings(cipin, name, content, "lexicon")["lexicon"]] == ENTRIES


@pytest.mark.parametrize(
    ("name", "content"), [*WITH_CATEGORIES.items(), *WITHOUT_CATEGORIES.items()], ids=lambda value: ascii(value)[:16]
)
def test_every_kind_of_list_takes_every_shape(cipin, name, content):
    assert [entry["word"] for entry in settings(cipin, name, content, "user_dict")["dict"]] == WORDS
    assert settings(cipin, name, content, "stop_words")["stop_words"] == sorted(WORDS)
    if WITHOUT_CATEGORIES.get(name) == content:
        assert settings(cipin, name, content, "lexicon")["lexicon"] == [{"word": word} for word in WORDS]


def test_spaces_and_signs_that_belong_to_a_word(cipin):
    words = ["Visual Studio", "iPhone 12", "12,500", "1,3-丁二烯", "互联网+", "[doge]"]
    assert [entry["word"] for entry in settings(cipin, "a.txt", "\n".join(words), "lexicon")["lexicon"]] == words
    signs = ["[", '"', "#", "），", "、", "the", "的"]
    assert settings(cipin, "a.txt", "\n".join(signs), "stop_words")["stop_words"] == sorted(signs)


def test_a_wide_table_has_a_category_on_each_row(cipin):
    rows = [[category, *(f"{category}{word}" for word in "甲乙丙丁戊己庚辛")] for category in BY_CATEGORY]
    expected = [{"word": word, "category": row[0]} for row in rows for word in row[1:]]
    with pytest.warns(match="each row is taken for a category"):
        assert settings(cipin, "a.xlsx", workbook(rows), "lexicon")["lexicon"] == expected


def test_one_column_has_no_title(cipin):
    assert settings(cipin, "a.csv", "的\n和\n词\n很\n", "stop_words")["stop_words"] == sorted("的和词很")


def test_python_takes_a_lexicon_from_pandas(cipin):
    columns = pd.DataFrame({category: pd.Series(words) for category, words in BY_CATEGORY.items()})
    for lexicon in [
        columns,
        columns.to_dict("list"),
        pd.DataFrame(ENTRIES),
        pd.DataFrame(ENTRIES, columns=["词", "类"]),
    ]:
        assert [tuple(entry.values()) for entry in package.Analyzer(lexicon=lexicon).settings["lexicon"]] == ENTRIES
    small = package.Analyzer(lexicon=pd.DataFrame({"技术": ["大数据"], "风险": ["亏损"]})).settings["lexicon"]
    assert [tuple(entry.values()) for entry in small] == [("大数据", "技术"), ("亏损", "风险")]
    with pytest.raises(ValueError, match="Path"):
        package.Analyzer(lexicon=[str(cipin.folder / cipin.write("a.txt", "熊猫"))])
    with pytest.warns(match="no word of the lexicon occurs"):
        package.count(["熊猫"], analyzer=package.Analyzer(lexicon=columns))


def test_a_space_between_han_and_latin_does_not_hide_a_word():
    analyzer = package.Analyzer(lexicon=["NFC支付", "EB 级存储", "多C端用户"])
    text = "NFC支付，NFC 支付，EB级存储，EB 级存储，多 C 端用户"
    assert analyzer.cut(text) == ["nfc支付", "nfc支付", "eb 级存储", "eb 级存储", "多c端用户"]
    assert "股东大会" in package.Analyzer(lexicon=["A股"]).cut("方案A 股东大会通过")
    assert package.Analyzer("whitespace", lexicon=["NFC支付"]).cut("NFC 支付") == ["nfc", "支付"]


def test_a_lexicon_among_the_input_is_not_counted(cipin):
    cipin.write("r/a.txt", "熊猫")
    cipin.write("r/other/词表.txt", "高铁")
    result = cipin.count("r", "--lexicon", cipin.write("r/词表.txt", "熊猫\n竹子"))
    assert set(result.terms) == {"熊猫", "高铁"} and "r/词表.txt: a word list" in result.summary
    cipin.write("new/词表.txt", "芯片")
    cipin.run("add", result, "new")
    assert "芯片" in result.terms


def test_a_folder_has_a_file_for_each_category(cipin):
    for category, words in BY_CATEGORY.items():
        cipin.write(f"lexicon/{category}.txt", "\n".join(words))
    cipin.write("a.txt", "大数据中心\n碳达峰和大数据")
    result = cipin.count("a.txt", "--lexicon", "lexicon")
    assert [tuple(entry.values()) for entry in result.manifest["analyzer"]["lexicon"]] == ENTRIES
    assert 'lexicon: 5 words under "技术", "环境", of which 2 occurred' in result.summary


def test_bad_lists_and_patterns_are_named(cipin):
    cipin.write("a.txt", "熊猫")
    assert "no word was read from empty.txt" in cipin.refuse("a.txt", "--stop-words", cipin.write("empty.txt", "\n"))
    assert "signs.txt:1" in cipin.refuse("a.txt", "--lexicon", cipin.write("signs.txt", "——\n"))
    assert "a.json:2" in cipin.refuse("a.txt", "--dict", cipin.write("a.json", '["熊猫",\n竹子]'))
    assert "(记者" in cipin.refuse("a.txt", "--remove", "(记者", status=2)
    summary = cipin.count("a.txt", "--dict", cipin.write("many.txt", "熊猫\n" + "——\n" * 100)).summary
    assert summary.count("warning") == 4 and "97 more" in summary


def test_new_settings_treat_new_text_and_are_checked_by_merge(cipin):
    cipin.write("a.txt", "孔明<br>说大数据😂[赞]（记者张三）2020")
    cipin.write("same.txt", "诸葛亮 孔明 卧龙")
    options = {
        "lexicon": ["--lexicon", cipin.write("words.txt", "大数据")],
        "synonyms": ["--synonyms", "same.txt"],
        "match": ["--match", "anywhere"],
        "emoji": ["--emoji"],
        "drop": ["--drop", "numbers"],
        "remove": ["--remove", "（记者.*?）"],
    }
    result = cipin.count("a.txt", *sum(options.values(), []))
    assert set(result.terms) == {"诸葛亮", "说", "大数据", "😂", "[赞]"}
    assert package.open(result).analyzer.cut("卧龙的大数据1") == ["诸葛亮", "的", "大数据"]
    assert cipin.json("term", result, "卧龙")[0]["term"] == "诸葛亮"
    assert "[赞]" not in cipin.run("top", result, "--drop", "stickers").stdout
    assert "[赞]" not in cipin.run("top", result, "--content-words").stdout
    for name in options:
        other = cipin.count("a.txt", *(word for own in options if own != name for word in options[own]))
        assert name in cipin.refuse(result, other, command="merge")
    plain, kept = cipin.count("a.txt"), cipin.count("a.txt", "--keep-markup")
    assert "--keep-markup" in cipin.refuse(plain, kept, command="merge")
    assert "--lexicon" in cipin.run("term", plain, "大数据").stderr


def test_python_takes_lists_as_values():
    analyzer = package.Analyzer(lexicon={"技术": {"大数据"}}, synonyms=[["诸葛亮", "孔明"]], drop="latin", remove="曰")
    assert pickle.loads(pickle.dumps(analyzer)).cut("孔明曰大数据 ok") == ["诸葛亮", "大数据"]
    assert analyzer.settings["lexicon"] == [{"word": "大数据", "category": "技术"}]
    for synonyms in [{"诸葛亮": ["孔明"]}, ["诸葛亮,孔明"]]:
        assert package.Analyzer(synonyms=synonyms).settings["synonyms"] == [["诸葛亮", "孔明"]]


def test_a_vocabulary_that_is_cut_apart_is_warned_of():
    with pytest.warns(UserWarning, match="大 / 数据.*lexicon="):
        assert package.CountVectorizer(vocabulary=["大数据", "熊猫"]).fit_transform(["用大数据"]).sum() == 0
    vectorizer = clone(package.CountVectorizer(vocabulary=["大数据"], lexicon=["大数据"]))
    assert vectorizer.fit_transform(["用大数据"]).sum() == 1


def pairs(text):
    return [text[at : at + 2] for at in range(len(text))] + ["A b", " ", ""]


def test_the_analyzer_may_be_a_function():
    texts = [record["body"] for record in articles(50)]
    ours, theirs = (kind(analyzer=pairs, min_df=2).fit(texts) for kind in [package.TfidfVectorizer, TfidfVectorizer])
    ours = pickle.loads(pickle.dumps(ours))
    assert ours.vocabulary_ == theirs.vocabulary_
    assert abs(ours.transform(texts) - theirs.transform(texts)).max() < 1e-12
    with pytest.warns(UserWarning, match="stop_words had no effect"):
        package.CountVectorizer(analyzer=pairs, stop_words="zh").fit(texts)


def test_a_released_pickle_cuts_as_it_did():
    vectorizer = pickle.loads((ROOT / "tests/fixtures/vectorizer-0.2.0.pickle").read_bytes())
    assert list(vectorizer.inverse_transform(vectorizer.transform(["的熊猫[doge]<br>"]))[0]) == ["br", "doge", "熊猫"]
    assert list(clone(vectorizer).fit(["[doge]"]).vocabulary_) == ["doge"]
