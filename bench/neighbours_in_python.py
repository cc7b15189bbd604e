"""What `discover`, `pairs` and `context` do, with the fastest Python libraries: neighbours_in_python.py JOB JSONL LIB

gensim has no build for our Python, so the system's runs this too. LIB is where that one finds rjieba.
"""

import json
import sys
from collections.abc import Iterator

JOB, CORPUS, LIB = sys.argv[1:]
sys.path.append(LIB)

import rjieba  # noqa: E402


def texts() -> Iterator[list[str]]:
    with open(CORPUS) as file:
        for record in map(json.loads, file):
            yield rjieba.cut(record["title"])
            yield rjieba.cut(record["body"])


if JOB == "discover":
    from gensim.models.phrases import Phrases

    # One pass finds only runs of two words, where cipin finds those of up to four.
    phrases = Phrases(texts(), scoring="npmi", threshold=0.5).export_phrases()
    print(len(phrases))
elif JOB == "pairs":
    from nltk.collocations import BigramCollocationFinder

    words = (word for text in texts() for word in text if len(word) > 1)
    print(*BigramCollocationFinder.from_words(words, window_size=4).ngram_fd.most_common(1)[0][0])
else:
    from nltk.text import ConcordanceIndex

    print(len(ConcordanceIndex([word for text in texts() for word in text]).find_concordance("疫情")))
