import json
import os
import warnings
from collections.abc import Iterable
from typing import Any

from . import _native

Path = str | os.PathLike[str]
WordList = Path | Iterable[Path] | None
"""A file (for stop words, also "zh", "en" or "zh,en"), or a collection of lines (str) and files (Path)."""


def to_json(**settings: Any) -> str:
    # A grid search hands over NumPy's numbers.
    return json.dumps(settings, default=lambda number: number.item())


def _split(words: WordList) -> tuple[list[Path], list[str]]:
    """A word list's files and its words."""
    if isinstance(words, str | os.PathLike):
        return [words], []
    items = [] if words is None else list(words)
    return [item for item in items if not isinstance(item, str)], [item for item in items if isinstance(item, str)]


def read_word_lists(user_dict: WordList, stop_words: WordList) -> tuple[Any, list[str]]:
    (dicts, lines), (stop_lists, words) = _split(user_dict), _split("en" if _is_english(stop_words) else stop_words)
    entries, listed, problems = _native.word_lists(dicts, "\n".join(lines), stop_lists)
    for problem in problems:
        warnings.warn(problem, stacklevel=3)
    return json.loads(entries), listed + words


def _is_english(stop_words: WordList) -> bool:
    return isinstance(stop_words, str) and stop_words == "english"


class Analyzer:
    """Turns text into terms. The parameters are those of `cipin cut`.

    It can be pickled, with its word lists, and it can be the `analyzer` of scikit-learn's own vectorizers.
    """

    def __init__(
        self,
        name: str = "jieba",
        *,
        user_dict: WordList = None,
        stop_words: WordList = None,
        min_length: int = 1,
        max_length: int | None = None,
        tags: Iterable[str] = (),
        simplify: bool = False,
        stem: str | None = None,
        ngram: tuple[int, int] = (1, 1),
        keep_case: bool = False,
        hmm: bool = True,
    ) -> None:
        entries, stop_list = read_word_lists(user_dict, stop_words)
        settings = to_json(
            name=name,
            dict=entries,
            stop_words=stop_list,
            min_length=min_length,
            max_length=max_length,
            tags=tags.split(",") if isinstance(tags, str) else list(tags),
            simplify=simplify,
            stem=stem,
            ngram=ngram,
            keep_case=keep_case,
            hmm=hmm,
        )
        self._native = _native.Analyzer(settings)

    @property
    def settings(self) -> dict[str, Any]:
        return dict(json.loads(self._native.settings()))

    def cut(self, text: str) -> list[str]:
        """The terms of a text, in order."""
        return self._native.terms(text)

    __call__ = cut

    def spell(self, word: str) -> str:
        """How a word is written as a term: normalized and stemmed, but not segmented."""
        return self._native.spell(word)

    def __repr__(self) -> str:
        return f"<cipin.Analyzer {self.settings['name']}>"
