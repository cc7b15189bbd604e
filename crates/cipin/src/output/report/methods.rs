//! How a corpus was counted, in sentences that can go into a paper.

use cipin_text::{Kind, Match, Settings, TermFilter, TermKind};

use super::language::{Both, both};
use crate::output::wording::clip;
use crate::{Manifest, NoticeGroup, grouped, plural};

/// Of the fields, so many are named.
const NAMED_FIELDS: usize = 10;

fn list(items: Vec<Both>) -> Both {
    let (english, chinese): (Vec<_>, Vec<_>) = items
        .into_iter()
        .map(|[english, chinese]| (english, chinese))
        .unzip();
    [english.join("; "), chinese.join("；")]
}

/// A sentence around a list, if that has any items.
fn sentence(items: Vec<Option<Both>>, around: impl Fn(Both) -> Both) -> Option<Both> {
    let items: Vec<_> = items.into_iter().flatten().collect();
    (!items.is_empty()).then(|| around(list(items)))
}

pub(super) fn paragraph(manifest: &Manifest, filter: &TermFilter) -> Both {
    let sentences = [
        Some(size(manifest)),
        subset(manifest),
        Some(segmenting(manifest)),
        preparing(manifest.settings()),
        word_lists(manifest.settings()),
        Some(dropping(manifest.settings())),
        Some(weights(manifest)),
        Some(reading(manifest)),
        filtering(filter),
    ];
    let (english, chinese): (Vec<_>, String) = sentences
        .into_iter()
        .flatten()
        .map(|[english, chinese]| (english, chinese))
        .unzip();
    [english.join(" "), chinese]
}

fn size(manifest: &Manifest) -> Both {
    let (version, documents, count, distinct) = (
        clip(&manifest.cipin, 20),
        manifest.documents,
        manifest.count(),
        grouped(manifest.terms),
    );
    both(
        format!(
            "Terms were counted with cipin {version} in {}, giving {} of {distinct} distinct terms.",
            plural(documents, "document"),
            plural(count, "occurrence")
        ),
        format!(
            "本文使用 cipin {version} 对 {} 篇文档进行词频统计，共得到 {} 词次、{distinct} 个不同的词。",
            grouped(documents),
            grouped(count)
        ),
    )
}

pub(super) fn subset(manifest: &Manifest) -> Option<Both> {
    let conditions = |and| clip(&manifest.subset.join(and), 300);
    (!manifest.subset.is_empty()).then(|| {
        both(
            format!(
                "Only the documents where {} were taken.",
                conditions(" and ")
            ),
            format!("仅选取满足 {} 的文档。", conditions(" 且 ")),
        )
    })
}

fn segmenting(manifest: &Manifest) -> Both {
    let settings = manifest.settings();
    let [english, chinese] = match &settings.name {
        Kind::Jieba if settings.hmm => both(
            "by jieba's method and dictionary, with its HMM for unknown words",
            "采用 jieba 的分词算法和词典，并用 HMM 识别未登录词",
        ),
        Kind::Jieba => both(
            "by jieba's method and dictionary, without its HMM",
            "采用 jieba 的分词算法和词典，未启用 HMM",
        ),
        Kind::Standard => both(
            "at Unicode word boundaries, with each Han character a term",
            "按 Unicode 词边界切分，每个汉字计为一个词",
        ),
        Kind::Whitespace => both("at spaces", "按空格切分"),
        Kind::Tagged => both(
            "as its own part-of-speech tags give it",
            "沿用语料自带的分词和词性标注",
        ),
        Kind::Custom(name) => both(
            format!("by {}", clip(name, 60)),
            format!("采用 {} 分词", clip(name, 60)),
        ),
    };
    let version = clip(&manifest.analyzer.version, 20);
    both(
        format!("Text was segmented {english} (analyzer version {version})."),
        format!("文本{chinese}（分析器版本 {version}）。"),
    )
}

fn preparing(settings: &Settings) -> Option<Both> {
    let Settings {
        keep_case,
        simplify,
        stem,
        keep_markup,
        emoji,
        remove,
        ngram: (low, high),
        ..
    } = settings;
    let patterns = clip(&remove.join("  "), 300);
    let steps = vec![
        (!remove.is_empty()).then(|| {
            both(
                format!("matches of {patterns} were removed"),
                format!("删除与 {patterns} 匹配的内容"),
            )
        }),
        (!keep_markup).then(|| {
            both(
                "HTML tags were dropped, and stickers and @mentions kept whole",
                "去除 HTML 标签，表情文字和 @用户名各计为一个词",
            )
        }),
        Some(if *keep_case {
            both("width was folded", "统一全角与半角")
        } else {
            both(
                "width and letter case were folded",
                "统一全角与半角及大小写",
            )
        }),
        simplify.then(|| both("Traditional characters were simplified", "繁体字转为简体字")),
        stem.as_ref().map(|language| {
            both(
                format!("words were reduced to Snowball stems ({language})"),
                format!("提取 Snowball 词干（{language}）"),
            )
        }),
        emoji.then(|| both("emoji were counted", "统计 emoji")),
        (*high > 1).then(|| {
            both(
                format!("runs of {low} to {high} adjacent words were the terms"),
                format!("以 {low} 至 {high} 个相邻的词为统计单位"),
            )
        }),
    ];
    sentence(steps, |[english, chinese]| {
        both(
            format!("In processing, {english}."),
            format!("处理时{chinese}。"),
        )
    })
}

fn word_lists(
    Settings {
        dict,
        lexicon,
        synonyms,
        r#match,
        ..
    }: &Settings,
) -> Option<Both> {
    let [dict, lexicon, synonyms] =
        [dict.len(), lexicon.len(), synonyms.len()].map(|len| len as u64);
    let [how, chinese_how] = match r#match {
        Match::Auto => both(
            "wherever they occur, except that one character had to be a whole word and two could not break into a word",
            "在文中直接匹配，但单字词须独立成词，双字词不得切入相邻的词",
        ),
        Match::Anywhere => both("wherever they occur", "在文中任意位置匹配"),
        Match::Whole => both("as whole words", "按整词匹配"),
    };
    let lists = vec![
        (dict > 0).then(|| {
            both(
                format!("a user dictionary of {}", plural(dict, "word")),
                format!("含 {} 个词的自定义词典", grouped(dict)),
            )
        }),
        (lexicon > 0).then(|| {
            both(
                format!("a lexicon of {}, matched {how}", plural(lexicon, "word")),
                format!("含 {} 个词的词表（{chinese_how}）", grouped(lexicon)),
            )
        }),
        (synonyms > 0).then(|| {
            both(
                format!("{} of synonyms", plural(synonyms, "group")),
                format!("{} 组同义词", grouped(synonyms)),
            )
        }),
    ];
    sentence(lists, |[english, chinese]| {
        both(
            format!("The word lists were {english}."),
            format!("使用了{chinese}。"),
        )
    })
}

/// What a count or a report may leave out.
fn dropped(stop_words: usize, min_length: usize, kinds: &[TermKind]) -> Vec<Option<Both>> {
    let kind = |kind: &TermKind| match kind {
        TermKind::Numbers => both("numbers", "数字"),
        TermKind::Latin => both("Latin words", "拉丁字母词"),
        TermKind::Urls => both("links", "网址"),
        TermKind::Mentions => both("mentions", "@用户名"),
        TermKind::Stickers => both("stickers", "表情文字"),
    };
    let own = [
        (stop_words > 0).then(|| {
            both(
                plural(stop_words as u64, "stop word"),
                format!(" {} 个停用词", grouped(stop_words as u64)),
            )
        }),
        (min_length > 1).then(|| {
            both(
                format!("words of fewer than {min_length} characters"),
                format!("少于 {min_length} 个字的词"),
            )
        }),
    ];
    own.into_iter()
        .chain(kinds.iter().map(kind).map(Some))
        .collect()
}

fn dropping(
    Settings {
        stop_words,
        min_length,
        max_length,
        drop,
        tags,
        ..
    }: &Settings,
) -> Both {
    let (mut items, tags) = (
        dropped(stop_words.len(), *min_length, drop),
        clip(&tags.join(", "), 100),
    );
    items.push(max_length.map(|most| {
        both(
            format!("words of more than {most} characters"),
            format!("多于 {most} 个字的词"),
        )
    }));
    items.push((!tags.is_empty()).then(|| {
        both(
            format!("parts of speech other than {tags}"),
            format!("词性不属于 {tags} 的词"),
        )
    }));
    sentence(items, |[english, chinese]| {
        both(
            format!("The count left out {english}."),
            format!("统计时去除了{chinese}。"),
        )
    })
    .unwrap_or_else(|| both("No word was left out of the count.", "统计时未去除任何词。"))
}

pub(super) fn filtering(filter: &TermFilter) -> Option<Both> {
    let (stop_words, min_length, kinds) = filter.summary();
    sentence(
        dropped(stop_words, min_length, kinds),
        |[english, chinese]| {
            both(
                format!(
                    "This report's lists and clouds of words leave out {english}, but its totals do not."
                ),
                format!("本报告的词语列表和词云去除了{chinese}，但各项总数仍包含这些词。"),
            )
        },
    )
}

fn weights(manifest: &Manifest) -> Both {
    let fields = manifest
        .fields
        .iter()
        .filter(|field| field.count > 0 && field.weight != 1)
        .take(NAMED_FIELDS);
    let weights = fields.map(|field| {
        Some(both(
            format!("{} by {}", field.name, field.weight),
            format!(
                "{} 的权重为 {}",
                super::field_name(&field.name)[1],
                field.weight
            ),
        ))
    });
    sentence(weights.collect(), |[english, chinese]| {
        both(format!("Counts are unweighted; tf, which ranks the words that set groups apart, weights {english}."), format!("词频均未加权；比较各组特征词时使用加权词频，其中{chinese}。"))
    })
    .unwrap_or_else(|| both("Counts are unweighted.", "词频均未加权。"))
}

/// How many notices there are of one kind.
pub(super) fn notices(
    NoticeGroup {
        verb, noun, total, ..
    }: &NoticeGroup,
) -> Both {
    let (chinese_verb, chinese_noun) = match *verb {
        "skipped" => ("跳过", "条有误的记录"),
        "left out" => ("未统计", "处内容"),
        "repaired" => ("修复", "个含无效字节的文件"),
        _ => ("略过", "个文件"),
    };
    both(
        format!("{} {verb}", plural(*total, noun)),
        format!("{chinese_verb} {} {chinese_noun}", grouped(*total)),
    )
}

pub(super) fn reading(manifest: &Manifest) -> Both {
    let groups = manifest.notices.groups();
    let troubles = groups
        .iter()
        .map(|group| (group.total > 0).then(|| notices(group)))
        .collect();
    let [corpus, chinese_corpus] = if manifest.subset.is_empty() {
        ["the corpus", "语料"]
    } else {
        ["the whole corpus", "全部语料"]
    };
    sentence(troubles, |[english, chinese]| {
        both(
            format!("Reading {corpus}: {english}."),
            format!("读取{chinese_corpus}时{chinese}。"),
        )
    })
    .unwrap_or_else(|| {
        both(
            "Nothing was skipped, repaired or passed over.",
            "读取时没有跳过、修复或略过任何内容。",
        )
    })
}
